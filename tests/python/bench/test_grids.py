"""Points of a grid that differ only in an ignored setting would differ by their seeds alone."""

from pathlib import Path

import pytest
from studying import TABLE, method, reported, studied

pytestmark = pytest.mark.usefixtures("scratch")
HEAD = TABLE + 'splits.kind = "random"\n'
GSGP = HEAD + method("GSGPRegressor", "params.population_size = 4", "params.generations = 2")


@pytest.mark.parametrize(
    "text",
    [
        GSGP + "grid = { downsample = [1.0, 0.5], elites = [0, 1] }",
        GSGP + 'fitness = "own.py:loss"\ngrid.metric = ["rmse", "mae"]',
        GSGP + 'selection = "own.py:loss"\ngrid.tournament_size = [2, 4]',
        GSGP + 'params.selection = "lexicase"\ngrid.tournament_size = [2, 4]',
        GSGP + 'operator = "own.py:loss"\nparams.custom_rate = 1\ngrid.mutation_step = [1, 2]',
        HEAD + method("BoostedGSGPRegressor", "grid.quantile = [0.1, 0.9]"),
    ],
)
def test_a_grid_over_an_ignored_setting_is_refused(text):
    Path("own.py").write_text("def loss(semantics, target):\n    raise RuntimeError")
    with pytest.raises(ValueError, match=r"methods\[0\].grid: \w+ has no effect"):
        studied(text)


def test_a_setting_that_a_data_sets_parameters_bring_into_use_is_not_ignored():
    assert (
        len(studied(GSGP + 'grid.downsample = [1.0, 0.5]\nper_dataset.t.selection = "lexicase"'))
        == 2
    )


def test_an_operator_that_makes_only_some_offspring_leaves_mutation_its_effect():
    Path("own.py").write_text("def same(breeding):\n    return breeding.parent(0)")
    text = GSGP + 'operator = "own.py:same"\nparams.custom_rate = 0.9\ngrid.mutation_step = [1, 2]'
    assert len(studied(text)) == 2


@pytest.mark.filterwarnings("ignore:dispersion_decay has no effect")
def test_the_report_names_the_points_at_which_a_setting_is_ignored():
    studied(GSGP + "grid = { dispersion = [0, 0.4], dispersion_decay = [1, 3] }")
    assert len(reported("errors")) == 4
    assert Path("out/report/index.html").read_text().count("dispersion_decay has no effect") == 2
