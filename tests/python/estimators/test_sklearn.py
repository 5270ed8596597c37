"""The scikit-learn contract."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import semgp
from semgp import _core
from semgp._estimators import BY_METHOD
from support import NAMES, every_estimator, small

# Enough to reach the R2 of 0.5 that the checks ask for.
STRONGER = {
    "gsgp": {"generations": 100},
    "gp": {"generations": 60},
    "slim-published": {"generations": 100, "population_size": 100, "max_depth": 1},
    "rvm": {"generations": 400},
    "rvm-offsets": {"generations": 400},
}
CHECKED = [small(name, **STRONGER.get(name, {})) for name in NAMES]
CHECKED += [
    semgp.BoostedGSGPClassifier(generations=20, random_state=0),
    small("law", generations=1),
]


def expected_failures(_):
    reason = "a weight is not a repeated row: draws and neighbours are counted by row"
    return {"check_sample_weight_equivalence_on_dense_data": reason}


@parametrize_with_checks(CHECKED, expected_failed_checks=expected_failures)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("method", BY_METHOD)
def test_python_and_cpp_have_the_same_defaults(method):
    params, defaults = BY_METHOD[method]().get_params(), _core.defaults(method)
    assert {name: params[name] for name in defaults} == defaults


def test_grid_search_over_a_pipeline(data):
    pipeline = make_pipeline(StandardScaler(), small("gsgp"))
    search = GridSearchCV(pipeline, {"gsgpregressor__generations": [0, 100]}, cv=3).fit(*data)
    assert search.best_params_ == {"gsgpregressor__generations": 100}


@every_estimator
def test_a_loaded_model_has_the_names_parameters_and_predictions(name, data, tmp_path):
    X = pd.DataFrame(data[0], columns=["a", "ß", "c d"])
    model = small(name).fit(X, data[1])
    model.save(tmp_path / "m.semgp")
    loaded = semgp.load(tmp_path / "m.semgp")
    assert type(loaded) is type(model)
    assert list(loaded.feature_names_in_) == list(X)
    assert loaded.get_params() == model.get_params()
    assert np.array_equal(loaded.predict(X), model.predict(X))


@pytest.mark.parametrize(
    "params",
    [
        {"population_size": 0},
        {"population_size": 2.5},
        {"generations": -1},
        {"mutation": "loog"},
        {"functions": ["add", "sinh"]},
        {"functions": []},
        {"dispersion": float("nan")},
        {"crossover_rate": 0.9},
        {"max_depth": 1000},
        {"constant_range": (1, -1)},
        {"max_time": 0},
        {"max_time": "1"},
        {"n_jobs": 0},
        {"random_state": -1},
        {"custom_operator": 3},
    ],
)
def test_a_wrong_parameter_is_named_and_the_earlier_fit_stays(params, data):
    model = small("gsgp").fit(*data)
    before = model.predict(data[0])
    with pytest.raises(ValueError, match=next(iter(params))):
        model.set_params(**params).fit(data[0][:, :2], data[1])
    assert np.array_equal(model.set_params(n_jobs=1).predict(data[0]), before)


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("slim-published", {"custom_rate": 0.1}),
        ("gsgp", {"crossover": "euclidean", "crossover_rate": 0}),
        ("gsgp", {"custom_rate": 0.1}),
        ("gp", {"min_depth": 2, "init": "full"}),
        ("rvm", {"eval_neighbors": [3]}),
    ],
)
def test_a_setting_without_effect_gets_a_warning(name, params, data):
    idle = next(iter(params))
    with pytest.warns(UserWarning, match=f"^{idle} has no effect"):
        model = small(name, **params).fit(*data)
    plain = small(name, **{key: value for key, value in params.items() if key != idle})
    assert np.array_equal(model.semantics_, plain.fit(*data).semantics_)


@pytest.mark.parametrize("params", [{"max_nodes": 5}, {"chains": 32}, {"size_penalty": 30}])
def test_each_of_slims_few_parameters_changes_its_model(params, data):
    assert len(semgp.SLIMRegressor().get_params()) <= 14
    usual, changed = (semgp.SLIMRegressor(generations=20, random_state=0) for _ in range(2))
    changed.set_params(**params).fit(*data)
    assert not np.array_equal(changed.semantics_, usual.fit(*data).semantics_)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", _core.preset_names())
def test_no_preset_has_a_setting_without_effect(name, data):
    assert semgp.preset(name, generations=1).fit(*data).n_generations_ == 1


@pytest.mark.parametrize("method", BY_METHOD)
def test_help_describes_every_parameter(method):
    described = re.findall(r"^(\w+(?:, \w+)*)\n    \S", BY_METHOD[method].__doc__, re.MULTILINE)
    assert set(", ".join(described).split(", ")) >= set(BY_METHOD[method]().get_params())


def test_the_public_names_are_the_documented_ones():
    submodules = {"bench", "datasets", "plot", "srbench"}
    public = {name for name in dir(semgp) if not name.startswith("_")} - submodules
    assert public == set(semgp.__all__) - {"__version__"}
