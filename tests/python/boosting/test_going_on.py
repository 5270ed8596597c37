"""A surrogate: where it can be trusted, and how it learns from more rows."""

import warnings

import numpy as np
import pandas as pd
import pytest

import semgp
from support import SAMPLES, bytes_of, make_data, messy_table, rmse, shop_table, small


def boosted(**params):
    return semgp.BoostedGSGPRegressor(random_state=0, **params)


def test_outside_flags_values_past_the_range_unseen_levels_and_new_gaps():
    X, y = messy_table()
    model = small("slim").fit(X, y)
    assert not model.outside(X).any()
    rows = pd.concat([X[1:2]] * 5, ignore_index=True)
    rows.loc[0, "size"], rows.loc[1, "kind"] = np.nextafter(X["size"].max(), 99), "elm"
    rows.loc[2, "size"], rows.loc[3, "day"], rows.loc[4, "depth"] = np.nan, "2020-12-31", np.nan
    assert model.outside(rows).tolist() == [True, True, True, True, False]


@pytest.mark.parametrize("new_first", [False, True])
def test_it_goes_on_beyond_its_old_range_and_validates_on_the_new_rows(new_first, recwarn):
    X, y = make_data(1500)
    old, new = (np.flatnonzero((X[:900, 0] < 1) == side) for side in (True, False))
    first = boosted().fit(X[old], y[old])
    rows = np.r_[new, old] if new_first else np.r_[old, new]
    second = boosted().fit(X[rows], y[rows], init_model=first)
    assert not recwarn
    errors = [
        rmse(y[900:], m.predict(X[900:])) for m in (first, second, boosted().fit(X[:900], y[:900]))
    ]
    assert errors[1] < min(errors[0] / 2, 1.25 * errors[2])
    assert second.history_["validation_error"][-1] > errors[1]
    assert second.semantics_ == pytest.approx(second.predict(X[rows]))


def noisy_data(rows):
    X, truth = make_data(rows)
    return X, truth + np.random.RandomState(1).normal(0, 2, rows), truth


def test_the_old_rows_are_known_in_any_order_and_never_flatter_the_validation():
    X, y, _ = noisy_data(500)
    first, rows = boosted().fit(X[:250], y[:250]), np.random.RandomState(0).permutation(500)
    assert boosted().fit(X[rows], y[rows], init_model=first).history_["validation_error"][-1] > 2
    twice = np.tile(rows, 2)
    assert boosted().fit(X[twice], y[twice], init_model=first).history_["validation_error"][-1] > 2
    with pytest.warns(UserWarning, match="no row is known to be new"):
        boosted().fit(X[249::-1], y[249::-1], init_model=first)


def test_a_few_new_rows_a_day_make_a_model_no_worse():
    X, y, truth = noisy_data(2000)
    model = first = boosted().fit(X[:400], y[:400])
    for end in range(408, 520, 8):
        model = boosted().fit(X[:end], y[:end], init_model=model)
    before, after = (rmse(truth[600:], each.predict(X[600:])) for each in (first, model))
    assert after < 1.05 * before and model.n_nodes_ < 4 * first.n_nodes_


def test_a_quantile_keeps_its_coverage_after_a_few_new_rows():
    X, y, _ = noisy_data(3000)
    first = boosted(loss="quantile", quantile=0.9).fit(X[:600], y[:600])
    model = boosted(loss="quantile", quantile=0.9).fit(X[:604], y[:604], init_model=first)
    assert np.mean(y[1000:] < model.predict(X[1000:])) > 0.86


@pytest.mark.parametrize("known", [2, 3])
def test_a_new_class_is_taken(known):
    X = np.random.RandomState(0).uniform(0, known + 1, (500, 2))
    labels, make = np.array(list("dacb"))[X[:, 0].astype(int)], semgp.BoostedGSGPClassifier
    old = X[:, 0] < known
    first = make(generations=20, random_state=0).fit(X[old], labels[old])
    model = make(generations=30, random_state=0).fit(X, labels, init_model=first)
    assert model.score(X, labels) > 0.97


def test_the_new_rows_alone_forget_no_level():
    X, y, truth = shop_table(40, 20, effect=5)
    is_old = X["shop"].str[1:].astype(int) < 20
    first = boosted().fit(X[is_old], y[is_old])
    with pytest.warns(UserWarning, match="init_model has learnt are not in X"):
        model = boosted().fit(X[~is_old], y[~is_old], init_model=first)
    assert rmse(truth, model.predict(X)) < 1


@pytest.mark.parametrize("name", ["boosted", "slim"])
def test_a_few_rows_alone_are_refused_and_so_are_columns_in_another_order(name):
    X, y = messy_table()
    first = small(name).fit(X[:250], y[:250])
    with pytest.raises(ValueError, match="has learnt 250 rows, and X has only 124"):
        small(name).fit(X[-124:], y[-124:], init_model=first)
    with warnings.catch_warnings(action="ignore"):
        assert small(name).fit(X[-125:], y[-125:], init_model=first).score(X, y) > 0.5
    with pytest.raises(ValueError, match="same order"):
        small(name).fit(X.iloc[:, ::-1], y, init_model=first)


def test_it_starts_exactly_as_the_model_whose_levels_and_gaps_have_moved():
    X, y, _ = shop_table(150, 4)
    X.loc[::7, "price"], X.loc[::11, "shop"] = np.nan, None
    first = boosted(generations=60).fit(X[:300], y[:300])
    X.loc[300:, "price"] += 1
    second = boosted(generations=0).fit(X, y, init_model=first)
    assert second.predict(X) == pytest.approx(first.predict(X), abs=1e-5 * y.std())


def test_classes_and_a_model_of_the_first_release_go_on_and_resume(data, tmp_path):
    X, labels = data[0], np.digitize(data[1], [40, 50])
    first = semgp.BoostedGSGPClassifier(generations=2).fit(X[:30], labels[:30])
    model, given = semgp.BoostedGSGPClassifier(random_state=0), {"checkpoint": tmp_path / "run"}
    whole = bytes_of(model.fit(X, labels, init_model=first))
    assert model.score(X, labels) > first.score(X, labels)
    model.fit(X, labels, init_model=first, **given, callback=lambda at: at.generation == 5)
    with pytest.raises(ValueError, match="the data differs"):
        model.fit(X, labels, **given)
    assert bytes_of(model.fit(X, labels, init_model=first, **given)) == whole
    oldest = semgp.load(SAMPLES / "0.1.0/boosted.semgp")
    start = boosted(generations=0).fit(X[:, :2], data[1], init_model=oldest)
    assert start.predict(X[:, :2]) == pytest.approx(oldest.predict(X[:, :2]))


def test_a_compressed_loop_stays_bounded():
    X, y = make_data(1200)
    model, sizes = boosted(generations=40).fit(X[:200], y[:200]), []
    for end in range(300, 1201, 100):
        model = (
            boosted(generations=40).fit(X[:end], y[:end], init_model=model).compress(X[:end], 40)
        )
        sizes.append(model.n_nodes_)
    assert max(sizes[3:]) < 1.3 * max(sizes[:3]) and rmse(y, model.predict(X)) < 1


@pytest.mark.parametrize(
    ("model", "first", "cause"),
    [
        (small("slim"), small("boosted"), "only from a model of SLIMRegressor"),
        (small("boosted"), small("knn"), "training rows"),
        (small("boosted"), small("boosted", loss="gamma"), "a loss of another kind"),
    ],
)
def test_what_cannot_go_on_is_refused(model, first, cause, data):
    with pytest.raises(ValueError, match=cause):
        model.fit(*data, init_model=first.fit(*data))


def test_the_command_line_goes_on(cli):
    X, y = messy_table()
    X.assign(mass=y)[:100].to_csv("old.csv", index=False)
    X.assign(mass=y).to_csv("all.csv", index=False)
    cli("fit", "old.csv", "--generations", 10, "--seed", 0, "-o", "m")
    before = semgp.load("m").score(X, y)
    status, _, notices = cli("fit", "all.csv", "--init-model", "m", "--seed", 0, "-o", "m")
    assert status == 0 and "warning" not in notices and semgp.load("m").score(X, y) > before
