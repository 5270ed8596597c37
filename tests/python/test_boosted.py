import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestRegressor

from semgp import BoostedGSGPRegressor
from support import make_data, rmse


def fitted(X, y):
    return BoostedGSGPRegressor(random_state=0).fit(X, y)


def test_it_beats_a_forest_on_a_smooth_problem():
    X, y = make_friedman1(1000, noise=0.5, random_state=0)
    forest = RandomForestRegressor(random_state=0).fit(X[:500], y[:500])
    errors = [rmse(y[500:], model.predict(X[500:])) for model in (fitted(X[:500], y[:500]), forest)]
    assert errors[0] < 0.7 * errors[1]


def test_it_stops_early_on_noise():
    X, _ = make_data(300)
    y = np.random.RandomState(1).normal(size=300)
    model = fitted(X, y)
    assert model.n_generations_ < 100
    assert model.predict(X).std() < 0.3


def test_it_follows_a_trend_past_the_training_rows():
    X, _ = make_data(300)
    model = fitted(X, 2 * X[:, 0] - X[:, 1])
    assert abs(model.predict([[6, 0, 0]])[0] - 12) < 1.5


def test_a_wild_row_gets_a_bounded_prediction():
    X, y = make_data(300)
    wild = fitted(X, y).predict([[1e12, -1e12, 1e12], [1e100] * 3])
    assert np.abs(wild - y.mean()).max() < 200 * y.std()
