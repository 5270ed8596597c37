"""Each guard of boosted GSGP: the bad input that it is for, and good input that looks like it."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeCV

import semgp
from generated_tables import (
    boosting_peer,
    error_ratio,
    generate,
    linear_peer,
    mean_peer,
    within_range,
)
from semgp import _core
from support import bytes_of, make_data, rmse


def boosted(**params):
    return semgp.BoostedGSGPRegressor(random_state=0, **params)


def folds_of(X, y, levels=None, classes=()):
    """`levels` gives the count of the first column's, if it is text."""
    columns = [(0, [])] * X.shape[1]
    columns[0] = (1, list(map(str, range(levels)))) if levels else columns[0]
    return _core.deal_folds(X, y, columns, list(classes), np.empty(0), 5, 0)


def stay_together(folds, groups):
    return pd.Series(folds).groupby(groups).nunique().eq(1)


@pytest.mark.parametrize(("times", "together"), [(2, True), (12, True), (13, False)])
def test_a_table_that_was_entered_several_times_keeps_its_copies_together(times, together):
    X, y = make_data(50)
    rows = np.arange(50 * times) % 50
    assert stay_together(folds_of(X[rows], y[rows]), rows).mean() == together


@pytest.mark.parametrize(("size", "together"), [(4, True), (5, False), (60, False)])
def test_a_lone_block_of_equal_rows_is_a_regime_and_not_copies(size, together):
    X, y = make_data(300)
    X[:size], y[:size] = 0, 0
    assert (len(set(folds_of(X, y)[:size])) == 1) == together


@pytest.mark.parametrize(("distinct", "together"), [(9, False), (10, True)])
def test_a_few_distinct_rows_are_settings_and_not_copies(distinct, together):
    X, y = make_data(distinct)
    rows = np.arange(8 * distinct) % distinct
    assert stay_together(folds_of(X[rows], y[rows]), rows).mean() == together


@pytest.mark.parametrize("times", [1, 3])
def test_cells_that_recur_are_spread_but_their_copies_are_not(times):
    random = np.random.RandomState(0)
    cell, y = random.randint(40, size=400), random.randint(2, size=400) * 1.0
    rows = np.arange(400 * times) % 400
    folds = folds_of(cell[rows, None] * 1.0, y[rows], 40, "ab")
    assert stay_together(folds, cell[rows]).mean() == 0
    sizes = pd.Series(folds).groupby([cell[rows], y[rows], folds]).size()
    assert (sizes % times == 0).all()
    assert np.ptp(pd.Series(y[rows]).groupby(folds).mean()) < 0.02


@pytest.mark.parametrize("measured", [True, False])
def test_a_few_copies_among_cells_that_recur_are_known_by_their_target(measured):
    random = np.random.RandomState(0)
    cell, y = random.randint(20, size=400) * 1.0, random.normal(size=400)
    rows = np.r_[np.arange(400), np.arange(50)]
    folds = folds_of(cell[rows, None], (y if measured else y.round())[rows])
    assert stay_together(folds, rows)[:50].all() == measured


@pytest.mark.parametrize(("shops", "rows"), [(64, 40), (65, 40), (300, 4)])
def test_a_class_that_the_shop_decides_is_learnt(shops, rows):
    shop = np.arange(shops * rows) % shops
    X = pd.DataFrame({"shop": [f"s{k}" for k in shop]})
    assert semgp.BoostedGSGPClassifier(random_state=0).fit(X, shop % 2).score(X, shop % 2) == 1


def test_cross_validation_learns_noisy_shops(cli):
    random = np.random.RandomState(0)
    shop = random.randint(80, size=3000)
    sold = random.uniform(size=3000) < np.where(shop % 2, 0.8, 0.2)
    pd.DataFrame({"shop": [f"s{k}" for k in shop], "sold": sold}).to_csv("t.csv", index=False)
    printed = cli("fit", "t.csv", "--classify", "--cv", 3, "--seed", 0)[1]
    assert 0.48 < float(re.search(r"boosted +(\S+)", printed)[1]) < 0.55


def test_an_idle_plant_is_predicted_and_spoils_nothing():
    X, y = make_data(1500)
    idle = np.arange(1500) % 4 == 0
    X[idle], y[idle] = 0, 0
    assert rmse(y[600:], boosted().fit(X[:600], y[:600]).predict(X[600:])) < 1


def test_copies_cost_no_accuracy():
    X, y = make_data(2300)
    y += np.random.RandomState(1).normal(0, 3, 2300)
    once, often = (boosted().fit(np.tile(X[:300], (k, 1)), np.tile(y[:300], k)) for k in (1, 4))
    assert rmse(y[300:], often.predict(X[300:])) < 1.04 * rmse(y[300:], once.predict(X[300:]))


def test_a_rare_regime_is_fitted():
    random = np.random.RandomState(0)
    x = np.r_[random.normal(20, 1, 3000), random.uniform(100, 900, 25)][:, None]
    hot = np.array([[200.0], [500], [800]])
    assert boosted().fit(x, np.sqrt(x[:, 0])).predict(hot) == pytest.approx(
        np.sqrt(hot[:, 0]), rel=0.05
    )


@pytest.mark.parametrize(
    "size", [1.05, 1.2, 2.5, 30, 1e6, -1e12]
)  # of the cell, in its column's widths
def test_a_mistyped_cell_decides_nothing_however_far_out(size):
    X, y = make_data(1400)
    wild = X[:400].copy()
    wild[7, 0] = 5 * size
    errors = [
        [
            rmse(
                y[400:], boosted().set_params(random_state=seed).fit(rows, y[:400]).predict(X[400:])
            )
            for seed in range(3)
        ]
        for rows in (X[:400], wild)
    ]
    assert np.median(errors[1]) < 1.3 * np.median(errors[0])


@pytest.mark.parametrize("jump", [1, 1.7, 2.5, 50])  # of the last rows, over the rest of the tail
def test_a_line_on_skewed_inputs_is_as_good_as_a_ridge_regression(jump):
    random = np.random.RandomState(0)
    X = random.lognormal(0, 1.5, (3000, 4))
    X[[5, 6, 2000], 0] = jump * X[:, 0].max() * np.array([1, 1.3, 1.1])
    y = X @ [3, -2, 1, 0.5] + random.normal(size=3000)
    ours, ridge = (
        rmse(y[1000:], model.fit(X[:1000], y[:1000]).predict(X[1000:]))
        for model in (boosted(), RidgeCV())
    )
    assert ours < 1.1 * ridge


@pytest.mark.parametrize("wild", [1e4, 1e20, -1e150])
@pytest.mark.parametrize("loss", ["huber", "absolute_error", "quantile"])
def test_a_robust_loss_survives_any_one_target(loss, wild):
    x = np.random.RandomState(0).uniform(size=(500, 1))
    y = np.where(np.arange(500) == 3, wild, 8 * x[:, 0] ** 2)
    assert boosted(loss=loss).fit(x, y).predict([[0.1], [0.9]]) == pytest.approx(
        [0.08, 6.48], abs=0.1
    )


@pytest.mark.parametrize("height", [300, 3000, 1e6])  # on both sides of the cap on a residual
def test_a_robust_loss_still_fits_a_regime_of_huge_targets(height):
    X = np.random.RandomState(0).uniform(size=(1000, 2))
    y = X[:, 0] + height * (X[:, 1] > 0.9)
    predicted = boosted(loss="absolute_error").fit(X, y).predict([[0.5, 0.4], [0.5, 0.96]])
    assert predicted == pytest.approx([0.5, height], rel=0.05, abs=1e-6 * height)


@pytest.mark.parametrize("quantile", [0.02, 0.99])
def test_an_extreme_quantile_covers_its_share_of_new_rows(quantile):
    random = np.random.RandomState(0)
    X = random.uniform(size=(9000, 3))
    y = 15 * np.cos(4 * X[:, 0]) + (1 + 2 * X[:, 2]) * random.normal(size=9000)
    model = boosted(loss="quantile", quantile=quantile).fit(X[:1500], y[:1500])
    assert np.mean(y[1500:] <= model.predict(X[1500:])) == pytest.approx(quantile, abs=0.01)
    assert model.semantics_ == pytest.approx(model.predict(X[:1500]))


def test_a_fit_that_has_learnt_nothing_says_so_and_another_does_not(data):
    with pytest.warns(UserWarning, match="max_time ran out before"):
        boosted(max_time=1e-9).fit(*data)
    with pytest.warns(UserWarning, match="better than a constant"):
        boosted().fit(np.arange(200.0)[:, None], np.arange(200) % 2)
    with warnings.catch_warnings(action="error"):
        boosted(max_time=100, generations=2).fit(*data)


@pytest.mark.parametrize("stop", [0, 7, 30])  # before the ridge path, on it, and after it
def test_a_wide_table_learns_before_its_ridge_path_and_resumes_on_it(stop, tmp_path):
    X = np.random.RandomState(0).normal(size=(400, 130))
    y = X @ np.r_[9, np.ones(129)]
    model = boosted(generations=60)
    whole, errors = bytes_of(model.fit(X, y)), model.history_["validation_error"]
    assert errors[60] < 0.1 * errors[5] < 0.1 * errors[0]
    model.fit(X, y, checkpoint=tmp_path / "run", callback=lambda at: at.generation == stop)
    assert bytes_of(model.fit(X, y, checkpoint=tmp_path / "run")) == whole


@pytest.mark.parametrize(
    ("flags", "best"),
    [(["gamma"], 0.21), (["poisson"], 0.33), (["quantile", "--quantile", 0.9], 0.2)],
)
def test_the_linear_baseline_minimises_the_loss_that_it_is_scored_by(flags, best, cli):
    random = np.random.RandomState(0)
    x = random.normal(size=1500)
    y = 10 + x + random.normal(size=1500) if "quantile" in flags else random.gamma(5, np.exp(x) / 5)
    pd.DataFrame({"x": x, "y": y}).to_csv("t.csv", index=False)
    printed = cli("fit", "t.csv", "--cv", 3, "--seed", 0, "--generations", 1, "--loss", *flags)[1]
    assert float(re.search(r"linear baseline +(\S+)", printed)[1]) < 1.1 * best


def quick_tables(seeds):
    return [table for table in map(generate, seeds) if table.X.size <= 6000]


def test_generated_tables_are_never_far_behind_the_better_peer():
    ratios = {}
    for table in quick_tables(range(50)):
        make = semgp.BoostedGSGPClassifier if table.has_classes else semgp.BoostedGSGPRegressor
        ratios[table.kind] = error_ratio(make(random_state=0), table, [linear_peer, boosting_peer])
    behind = {kind: ratio for kind, ratio in ratios.items() if ratio > 1.25}
    assert len(behind) <= 1 and max(ratios.values()) < 2, behind


@pytest.mark.parametrize(
    ("model", "peers"),
    [
        (semgp.SLIMRegressor(generations=111), [mean_peer, linear_peer]),
        (semgp.GSGPRegressor(generations=200), [mean_peer]),
    ],
    ids=["slim", "gsgp"],
)
def test_slim_and_gsgp_are_never_far_behind_a_line_or_the_mean_within_the_range(model, peers):
    for table in quick_tables(range(25)):
        if not table.has_classes:
            ratio = error_ratio(model.set_params(random_state=0), within_range(table), peers)
            assert ratio < 2, table.kind
