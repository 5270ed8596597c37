"""What a table says is what was run."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from studying import TABLE, method, noise, reported, studied

import semgp
from semgp import bench

pytestmark = pytest.mark.usefixtures("scratch")
RANDOM = TABLE + 'splits.kind = "random"\n'
SMALL = "params = { population_size = 4, generations = 3 }"


def test_a_ratio_is_above_1_for_a_larger_error_than_the_references():
    far = method("sklearn.dummy.DummyRegressor", 'params = { strategy = "constant", constant = 9 }')
    runs = studied(RANDOM + 'report.reference = "KNNRegressor"\n' + method("KNNRegressor") + far)
    near, far = runs["test_rmse"]
    assert reported("ratios")["DummyRegressor"][0] == pytest.approx(far / near)


def test_outputs_that_a_scorer_refuses_come_last():
    grid = 'params.strategy = "constant"', "grid.constant = [-1, 1]"
    text = 'repeats = 2\nmetric = "neg_mean_gamma_deviance"\n' + TABLE
    runs = studied(text + method("sklearn.dummy.DummyRegressor", *grid))
    assert np.isinf(runs["test_score"]).tolist() == [True] * 10 + [False] * 10
    assert reported("paired")["verdict"][0] == "worse"
    with pytest.raises(ValueError, match="cannot score a regressor on this target"):
        studied(text + method("KNNRegressor"), noise() - 0.5, "negative")


@pytest.mark.filterwarnings("error::FutureWarning")
def test_a_split_without_a_rare_class_has_its_log_loss():
    table = noise().assign(y=["rare"] * 2 + ["low", "high"] * 29)
    peers = [
        method(f"sklearn.linear_model.{name}") for name in ("LogisticRegression", "RidgeClassifier")
    ]
    runs = studied('metric = "neg_log_loss"\n' + TABLE + "".join(peers), table)
    for run in runs[:5].itertuples():
        chances = run.arrays["test_probabilities"][np.arange(12), run.arrays["test_target"]]
        assert run.test_score == pytest.approx(-np.log(chances).mean())
    assert np.isinf(runs["test_score"][5:]).all()  # it gives no probabilities


@pytest.mark.parametrize(
    ("estimator", "labels"),
    list(
        itertools.product(
            ["BoostedGSGPClassifier", "sklearn.linear_model.RidgeClassifier"], ["xz", (1, 2)]
        )
    ),
)
def test_classes_are_weighted_by_the_tables_labels(estimator, labels):
    table = noise().assign(y=list(labels) * 30)
    quick = "params.generations = 2" if "GSGP" in estimator else ""
    text = RANDOM + method(estimator, quick, f"params.class_weight.{labels[0]} = 1000")
    assert not studied(text, table)["arrays"][0]["test_predictions"].any()
    with pytest.raises(ValueError, match="class_weight has 'w'"):
        studied(RANDOM + method(estimator, "params.class_weight.w = 2"), table, "other")


STEERED = """
import numpy as np
LEVEL = [0.0]
def step(breeding):
    return LEVEL[0]
def survive(population, count, rng):
    LEVEL[0] = 0.5
    return np.arange(count, 2 * count)
class Both:
    level = 0.0
    def __init__(self, to=0.5):
        self.to = to
    def __call__(self, first, count=None, rng=None):
        if count is None:
            return self.level
        self.level = self.to
        return np.arange(count, 2 * count)
"""


@pytest.mark.parametrize(
    ("operator", "survival", "more", "level"),
    [
        ("Both", "Both", "", 0.5),
        ("Both", "Both", ", survival.to = 0.4", 0.4),
        ("step", "survive", "", 0.5),
    ],
)
def test_hooks_share_their_state_as_they_do_in_python(operator, survival, more, level):
    Path("own.py").write_text(STEERED)
    params = SMALL.replace(" }", f", custom_rate = 1, elites = 0, dispersion = 0{more} }}")
    hooks = f'operator = "own.py:{operator}"', f'survival = "own.py:{survival}"'
    arrays = studied(RANDOM + method("GSGPRegressor", params, *hooks))["arrays"][0]
    assert arrays["test_predictions"] == pytest.approx(level)


def test_a_data_sets_parameter_cannot_overrule_a_grid():
    text = RANDOM + method("KNNRegressor", "grid.n_neighbors = [1, 2]")
    with pytest.raises(ValueError, match=r"per_dataset.t: n_neighbors is in the grid"):
        studied(text + "per_dataset.t.n_neighbors = 3")
    assert len(studied(text + "per_dataset.t.scale = true")) == 2


def test_a_hook_that_the_method_lacks_is_named_by_its_key():
    Path("own.py").write_text("def same(breeding):\n    return breeding.parent(0)")
    with pytest.raises(ValueError, match=r"methods\[0\].operator: GPRegressor takes no such hook"):
        studied(TABLE + method("GPRegressor", 'operator = "own.py:same"'))


def test_a_hooks_failure_names_its_line():
    Path("own.py").write_text("def choose(population, count, rng):\n    return [][0]")
    with pytest.raises(AssertionError):
        studied(TABLE + "splits.folds = 1\n" + method("GPRegressor", 'selection = "own.py:choose"'))
    assert "out of range (own.py, line 2)" in bench.status("out").failures[0]


PIPELINE = """
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
def forest():
    return Pipeline([("fill", SimpleImputer()), ("trees", RandomForestRegressor())])
"""


def test_the_steps_of_a_pipeline_get_their_parameters_and_the_runs_seed():
    Path("own.py").write_text(PIPELINE)
    text = TABLE + method("own.py:forest", "params.trees__n_estimators = 2")
    first, second = (studied(text, out=out) for out in "ab")
    assert first["test_rmse"].tolist() == second["test_rmse"].tolist()
    assert first["params"][0]["trees__n_estimators"] == 2 and not bench.status("a").differences


@pytest.mark.parametrize(
    ("metric", "counted"),
    [(name, 3) for name in ("f1", "f1_macro", "balanced_accuracy", "average_precision")]
    + [(name, 5) for name in ("accuracy", "neg_log_loss", "f1_micro")],
)
def test_a_split_of_one_class_counts_only_under_a_mean_over_rows(metric, counted):
    table = noise().assign(y=["yes"] * 3 + ["no"] * 57)
    guess = method("sklearn.dummy.DummyClassifier", 'params.strategy = "uniform"')
    studied(f'metric = "{metric}"\n' + TABLE + guess, table)
    assert reported("errors")["runs"].tolist() == [counted]


def test_a_split_that_lacks_one_class_of_three_counts():
    table = noise().assign(y=["rare"] * 3 + ["yes", "no", "no"] * 19)
    studied('metric = "f1_macro"\n' + TABLE + method("sklearn.dummy.DummyClassifier"), table)
    assert reported("errors")["runs"].tolist() == [5]


def test_an_error_in_numbers_is_of_the_tables_own_values_and_not_of_the_classes_places():
    table, guess = noise().assign(y=[1, 1, 1, 1, 2, 10] * 10), "sklearn.dummy.DummyClassifier"
    runs = studied('metric = "neg_mean_absolute_error"\n' + TABLE + method(guess), table)
    assert runs["test_score"].mean() == pytest.approx(10 / 6)
    studied(TABLE + method(guess), table, out="classes")
    with pytest.raises(ValueError, match="classes have no mean absolute error"):
        bench.report("classes", "neg_mean_absolute_error")


@pytest.mark.parametrize("lost", [0, 2, 5])
def test_a_method_gains_nothing_by_lacking_the_hard_splits(lost):
    twins = "".join(method("sklearn.linear_model.Ridge", f'name = "{name}"') for name in "AB")
    errors = studied(TABLE + twins)["test_rmse"][:5]
    # If 5 are lost, each method lacks those that the other has.
    for rank, fold in enumerate(np.argsort(-errors)[:lost]):
        next(Path("out/runs").glob(f"t-{'AB'[rank < 2]}_0_{fold}_*.npz")).unlink()
    found = reported("comparison").iloc[:, 1:].replace(r" \(.\)", "", regex=True).astype(float)
    expected = [np.median(np.sort(errors)[: 5 - lost])] * 2 if lost < 5 else []
    assert found.to_numpy().ravel() == pytest.approx(expected, rel=1e-3)
    caption = Path("out/report/comparison.md").read_text()
    assert (f"count: {5 - lost} of 5 on t." in caption) == (lost > 0)


def test_a_kept_model_knows_the_names_in_a_table_of_numbers():
    run = studied(RANDOM + method("KNNRegressor")).iloc[0]
    model, rows = semgp.load(run["model"]), noise().iloc[run["arrays"]["rows_tested"]]
    assert model.predict(rows[["a", "b"]]) == pytest.approx(run["arrays"]["test_predictions"])
    with pytest.raises(ValueError, match="same order"):
        model.predict(rows[["b", "a"]])


def test_a_new_report_leaves_no_old_table_and_its_files_say_what_is_amiss():
    text = 'report.reference = "Ridge"\n' + RANDOM + method("sklearn.linear_model.Ridge")
    text += method("KNNRegressor")
    studied(text)
    assert len(reported("ratios")) == 2
    assert "Take care" not in Path("out/report/comparison.md").read_text()
    Path("out/report/mine.csv").touch()
    studied('metric = "r2"\nrepeats = 2\n' + text)
    assert reported("errors")["train"].isna().all()  # the first runs lack theirs
    assert not Path("out/report/ratios.csv").exists() and Path("out/report/mine.csv").exists()
    assert "differ in their metric" in bench.status("out").differences[0]
    assert "Take care" in Path("out/report/comparison.md").read_text()
