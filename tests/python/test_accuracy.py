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


def test_dispersion_rescues_gsgp_on_airfoil():
    plain = semgp.preset("oliveira2016-gsgp", random_state=0)
    dispersed = semgp.preset("oliveira2016-gsgp+", dispersion_decay=5, random_state=0)
    # The paper's medians, give or take two of its interquartile ranges: these are single runs.
    assert error_of(plain, "airfoil") == pytest.approx(8.417, abs=2 * 0.757)
    assert error_of(dispersed, "airfoil") == pytest.approx(2.131, abs=2 * 0.243)


@pytest.mark.parametrize(("name", "published"), [("concrete", 8.5), ("energyHeating", 2.8)])
def test_canonical_gp_lands_near_the_paper(name, published):
    model = semgp.preset("oliveira2016-gp", random_state=0)
    assert error_of(model, name) == pytest.approx(published, rel=0.2)


def test_rvm_converges_on_knn():
    rvm = semgp.preset("vanneschi2020-rvm", n_neighbors=20, random_state=0)
    expected = error_of(semgp.KNNRegressor(20), "bioavailability")
    assert error_of(rvm, "bioavailability") == pytest.approx(expected, rel=0.02)


def test_the_defaults_on_concrete():
    assert median_error(semgp.GSGPRegressor(random_state=0), "concrete") < 6
    assert median_error(semgp.BoostedGSGPRegressor(random_state=0), "concrete") < 4.4
    assert error_of(semgp.SLIMRegressor(random_state=0), "concrete") < 6
