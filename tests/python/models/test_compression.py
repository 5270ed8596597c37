"""A short copy stays near its model, and says truly how near."""

import numpy as np
import pandas as pd
import pytest

import semgp
from support import boosted, make_data, rmse, small


def towns(town, seed=0):
    random = np.random.default_rng(seed)
    x, size = random.uniform(size=len(town)), random.lognormal(size=len(town))
    X = pd.DataFrame({"town": [f"t{k}" for k in town], "x": x, "size": size})
    return X, np.cos(town**2) * (1 + x) + np.sin(5 * x) + np.log1p(size)


def test_rows_that_take_turns_teach_every_level():
    X, y = towns(np.arange(16_000) % 16)
    model = boosted(generations=20).fit(X[:3000], y[:3000])
    assert rmse(model.compress(X, 100).predict(X), model.predict(X)) < 0.02 * y.std()


def test_a_few_rows_that_lack_levels_give_a_tame_copy():
    X, y = towns(np.minimum(np.random.default_rng(1).geometric(0.08, 3000), 40))
    model, new = boosted(generations=40).fit(X[:2000], y[:2000]), X[2000:]
    assert X["town"][:50].nunique() < 30
    errors = model.compress(X[:50], 100).predict(new) - model.predict(new)
    assert rmse(errors, 0) < 0.2 * y.std() and np.abs(errors).max() < 2 * y.std()


def test_a_copy_with_more_terms_than_rows_predicts_new_rows_as_well():
    X, y = make_data(340, 8)
    model = semgp.GSGPRegressor(generations=60, population_size=50, random_state=0).fit(
        X[:40], y[:40]
    )
    assert rmse(model.compress(X[:40]).predict(X[40:]), y[40:]) < 1.15 * rmse(
        model.predict(X[40:]), y[40:]
    )


def test_twenty_rows_are_the_fewest(data):
    X, model = data[0], small("boosted").fit(*data)
    with pytest.raises(ValueError, match="at least 20 rows"):
        model.compress(X[:19])
    assert rmse(model.compress(X[:20], 30).predict(X), model.predict(X)) < 0.2 * data[1].std()


@pytest.mark.parametrize("name", ["boosted", "gsgp"])
def test_the_stated_error_is_that_of_fresh_rows(name):
    X, y = make_data(2000, 5)
    model, fresh, ratios = small(name).fit(X[:500], y[:500]), X[1000:], []
    for first in range(0, 1000, 200):
        copy = model.compress(X[first : first + 200], 25)
        ratios.append(copy.compression_error_ / rmse(copy.predict(fresh), model.predict(fresh)))
    assert 2 / 3 < np.median(ratios) < 3 / 2


def test_the_stated_error_of_a_tiny_table_allows_for_rows_past_its_ends():
    ratios = []
    for seed in range(12):
        X, fresh = np.split(np.random.default_rng(seed).uniform(-2, 3, (2024, 2 + seed % 2)), [24])
        model = boosted(generations=15).fit(X, np.sin(2 * X[:, 0]) + X[:, 0] * X[:, 1] / 2)
        copy = model.compress(X, 150)
        ratios.append(rmse(copy.predict(fresh), model.predict(fresh)) / copy.compression_error_)
    assert np.quantile(ratios, 0.25) > 0.5 and np.quantile(ratios, 0.75) < 3


def test_the_stated_error_sees_a_level_that_the_rows_lack():
    X = pd.DataFrame({"kind": np.resize(list("abc"), 600), "x": np.linspace(0, 1, 600)})
    model = boosted(generations=60).fit(X, X["x"] + 20 * np.sin(20 * X["x"]) * (X["kind"] == "c"))
    given, lacking = X[X["kind"] != "c"], X[X["kind"] == "c"]
    copy = model.compress(given, 3)
    own, unseen = (rmse(copy.predict(rows), model.predict(rows)) for rows in (given, lacking))
    # The level counts as one more row.
    assert copy.compression_error_ == pytest.approx(np.hypot(own, unseen / 20), rel=0.4)
    assert copy.compression_error_ > 1.5 * own
