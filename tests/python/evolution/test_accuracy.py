"""The published figures, on the papers' data."""

import numpy as np
import pytest

import semgp
from semgp import datasets
from support import rmse

pytestmark = pytest.mark.usefixtures("paper_data")


def error_of(model, name, fold=0):
    data = datasets.load(name)
    train, test = data.folds[fold]
    return rmse(data.y[test], model.fit(data.X[train], data.y[train]).predict(data.X[test]))


def median_error(model, name):
    return np.median([error_of(model, name, fold) for fold in range(5)])


def agrees_with(median, spread):
    """The rule of docs/papers.md: within the paper's interquartile range, or 5%."""
    return pytest.approx(median, abs=max(spread, 0.05 * median))


def median_of_runs(preset, name, **params):
    """One of the paper's ten repeats: a run on each fold, with its own seed."""
    models = (semgp.preset(preset, random_state=fold, n_jobs=1, **params) for fold in range(5))
    return np.median([error_of(model, name, fold) for fold, model in enumerate(models)])


def test_dispersion_rescues_gsgp_on_airfoil():
    assert median_of_runs("oliveira2016-gsgp", "airfoil") == agrees_with(8.417, 0.757)
    dispersed = median_of_runs("oliveira2016-gsgp+", "airfoil", dispersion_decay=5)
    assert dispersed == agrees_with(2.131, 0.243)


@pytest.mark.parametrize(
    ("name", "median", "spread"), [("concrete", 8.534, 1.044), ("energyHeating", 2.818, 0.403)]
)
def test_canonical_gp_agrees_with_the_paper(name, median, spread):
    assert median_of_runs("oliveira2016-gp", name) == agrees_with(median, spread)


def test_rvm_converges_on_knn():
    rvm = semgp.preset("vanneschi2020-rvm", n_neighbors=20, random_state=0)
    expected = error_of(semgp.KNNRegressor(20), "bioavailability")
    assert error_of(rvm, "bioavailability") == pytest.approx(expected, rel=0.02)


def test_the_defaults_on_concrete():
    assert median_error(semgp.GSGPRegressor(random_state=0), "concrete") < 6
    assert median_error(semgp.BoostedGSGPRegressor(random_state=0), "concrete") < 4.4
    assert error_of(semgp.SLIMRegressor(random_state=0), "concrete") < 6
