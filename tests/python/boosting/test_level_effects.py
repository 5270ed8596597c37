"""Columns of many levels, each of which gets an effect."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn import metrics
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder

import semgp
from support import as_exported, boosted, bytes_of, rmse, shop_table, small


@pytest.mark.parametrize(("shops", "rows"), [(8, 40), (110, 10), (300, 4)])
def test_a_class_that_the_shop_decides_is_learnt(shops, rows):
    shop = np.arange(shops * rows) % shops
    X = pd.DataFrame({"shop": [f"s{k}" for k in shop]})
    model = semgp.BoostedGSGPClassifier(generations=100, random_state=0)
    assert model.fit(X, shop % 2).score(X, shop % 2) == 1


def test_cross_validation_learns_noisy_shops(cli):
    random = np.random.RandomState(0)
    shop = random.randint(80, size=3000)
    sold = random.uniform(size=3000) < np.where(shop % 2, 0.8, 0.2)
    pd.DataFrame({"shop": [f"s{k}" for k in shop], "sold": sold}).to_csv("t.csv", index=False)
    printed = cli("fit", "t.csv", "--classify", "--cv", 3, "--seed", 0)[1]
    assert 0.48 < float(re.search(r"boosted +(\S+)", printed)[1]) < 0.55


def fresh_error(model, X, truth):
    """On the same shops and prices, with new noise."""
    return np.sqrt(1 + rmse(truth, model.predict(X)) ** 2)


@pytest.mark.parametrize("shops", [10, 11, 100, 101])
def test_every_level_is_learnt_and_validation_is_honest(shops):
    X, y, truth = shop_table(shops, max(6, 1200 // shops))
    model = boosted().fit(X, y)
    best = np.sqrt(1 + shops / len(y))
    assert fresh_error(model, X, truth) < 1.04 * best < 1.1 * model.history_["validation_error"][-1]
    assert model.semantics_ == pytest.approx(model.predict(X), rel=1e-9, abs=1e-9)


def test_a_thousand_small_shops_do_as_well_as_behind_a_target_encoder():
    X, y, truth = shop_table(1000, 6)
    encoder = TargetEncoder(target_type="continuous", cv=KFold(5))
    crossed = X.assign(shop=encoder.fit_transform(X[["shop"]], y)[:, 0])
    encoded = X.assign(shop=encoder.transform(X[["shop"]])[:, 0])
    model = boosted().fit(X, y)
    assert fresh_error(model, X, truth) < fresh_error(boosted().fit(crossed, y), encoded, truth)
    assert fresh_error(model, X, truth) < 1.05 * model.history_["validation_error"][-1]


def test_levels_that_mean_nothing_cost_nothing():
    X, y, truth = shop_table(600, 5, effect=0)
    with_them, without = (fresh_error(boosted().fit(T, y), T, truth) for T in (X, X[["price"]]))
    assert with_them < 1.01 * without


@pytest.mark.parametrize("trap", ["weights", "rare class"])
def test_levels_that_mean_nothing_cost_nothing_under_weights_or_for_a_rare_class(trap):
    X, y, truth = shop_table(400, 6, effect=0)
    weights = np.where(np.arange(len(y)) % 9 == 0, 25, 1)

    def error(rows):
        if trap == "weights":
            return rmse(truth, boosted().fit(rows, y, weights).predict(rows))
        chances = semgp.BoostedGSGPClassifier(random_state=0).fit(rows, y > 3).predict_proba(rows)
        return -np.mean(np.log(chances) * norm.cdf(np.c_[3 - truth, truth - 3]))

    assert error(X) < (1.3 if trap == "weights" else 1.1) * error(X[["price"]])


def test_one_wild_target_does_not_shrink_the_effects_under_a_robust_loss():
    X, y, truth = shop_table(150, 10, effect=3)
    y[3] = -1e7
    assert rmse(truth, boosted(loss="absolute_error").fit(X, y).predict(X)) < 0.55


@pytest.mark.parametrize(("common", "few"), [(130, 1), (9, 9), (9, 10)])
def test_a_rare_level_gets_its_own_effect_and_an_unseen_one_the_mean_over_rows(common, few):
    random = np.random.RandomState(0)
    effects = pd.Series(random.normal(0, 50, common + 3), [f"s{k}" for k in range(common + 3)])
    shops = effects.index.repeat([15] * common + [few] * 3)
    y = effects[shops].to_numpy() + random.normal(0, 0.3, len(shops))
    model = boosted().fit(pd.DataFrame({"shop": shops}), y)
    assert model.predict(pd.DataFrame({"shop": effects.index})) == pytest.approx(effects, abs=3)
    with pytest.warns(UserWarning, match="does not know"):
        unseen = model.predict(pd.DataFrame({"shop": ["new"]}))
    # The mean is of 256 rows, so of more than that it has a standard error.
    assert unseen == pytest.approx(y.mean(), abs=3 if len(y) <= 256 else 2 * y.std() / 16)


def test_an_unseen_level_gets_the_classes_shares_however_sure_the_known_ones_are():
    shop = np.arange(400) % 200
    X, labels = pd.DataFrame({"shop": [f"s{k}" for k in shop]}), np.digitize(shop, [120, 170])
    model = semgp.BoostedGSGPClassifier(generations=60, random_state=0).fit(X, labels)
    with pytest.warns(UserWarning, match="does not know"):
        chances = model.predict_proba(pd.DataFrame({"shop": ["new"]}))[0]
    assert chances == pytest.approx([0.6, 0.25, 0.15], abs=0.06)


def test_each_of_many_levels_can_have_its_own_slope():
    X, y, truth = shop_table(160, 25, effect=0)
    slopes = np.random.RandomState(1).normal(0, 10, 160)[X["shop"].str[1:].astype(int)]
    extra = slopes * (X["price"].to_numpy() - 0.5)
    assert rmse(truth + extra, boosted().fit(X, y + extra).predict(X)) < 0.5


def test_too_many_levels_and_classes_are_refused_at_once():
    rows = np.arange(60_000)
    X = pd.DataFrame({"shop": pd.Categorical(rows % 20_000)})
    with pytest.raises(ValueError, match="an effect for each level and class"):
        semgp.BoostedGSGPClassifier().fit(X, rows % 601)


def test_a_level_can_scale_another_column():
    X, y, truth = shop_table(200, 12, effect=4)
    noise, truth = y - truth, (truth - 2 * np.sin(4 * X["price"])) * (1 + 2 * X["price"])
    assert fresh_error(boosted().fit(X, truth + noise), X, truth) < 1.25


def test_a_new_level_is_predicted_by_what_other_columns_explain():
    X, _, _ = shop_table(300, 3)
    X["size"] = X["shop"].str[1:].astype(float)
    model = boosted().fit(X, np.abs(X["size"] - 100))
    with pytest.warns(UserWarning, match="1 level that the model does not know"):
        assert rmse(np.abs(X["size"] - 100), model.predict(X.assign(shop="new"))) < 2


@pytest.mark.parametrize("by", ["groups", "order"])
def test_no_target_reaches_a_held_out_group_or_a_later_row(by):
    X, y, _ = shop_table(200, 8)
    model = boosted().fit(X, y, **{by: X["shop"].str[1:].astype(int)})
    assert model.history_["validation_error"][-1] > 0.9 * np.hypot(2, 1)


def test_classes_get_effects_which_resume_compress_and_have_no_slope(tmp_path):
    X, y, truth = shop_table(300, 8, effect=4)
    labels, model = np.digitize(y, [-2, 2]), semgp.BoostedGSGPClassifier(random_state=0)
    whole = bytes_of(model.fit(X, labels, eval_set=(X[:99], labels[:99])))
    noiseless = np.digitize(truth, [-2, 2])
    assert model.score(X, noiseless) > np.mean(labels == noiseless)
    chances = model.predict_proba(X[:99])
    assert model.history_["eval_error"][-1] == pytest.approx(metrics.log_loss(labels[:99], chances))
    assert not model.predict_gradient(X[:9])[..., 0].any()
    assert model.compress(X, 90).compression_error_ < 0.03
    given = {"eval_set": (X[:99], labels[:99]), "checkpoint": tmp_path / "run"}
    model.set_params(n_jobs=1).fit(X, labels, **given, callback=lambda at: at.generation == 21)
    assert bytes_of(model.set_params(n_jobs=2).fit(X, labels, **given)) == whole


def test_another_estimator_says_how_many_levels_it_pools(recwarn):
    small("slim").fit(*shop_table(100, 12)[:2])
    assert not recwarn
    with pytest.warns(UserWarning, match="'shop' has 130 levels, and the 30 rarest are pooled"):
        small("slim").fit(*shop_table(130, 12)[:2])


def test_a_model_with_effects_can_start_a_population():
    X, y, _ = shop_table(20, 30)
    first = boosted(generations=30).fit(X, y)
    bred = small("gsgp", generations=0, population_size=1, init=lambda *_: [first]).fit(X, y)
    assert bred.predict(X) == as_exported(first, first.predict(X), y.std())


@pytest.mark.parametrize("reliability", [0.85, 0.95])
def test_gates_read_the_levels_means_only_if_those_are_nearly_free_of_noise(reliability):
    # An individual sees about 16 of a level's 20 rows, so the reliability is t / (t + 1 / 16).
    shop = np.arange(2000) % 100
    effects = norm.ppf((shop + 0.5) / 100) * np.sqrt(reliability / (1 - reliability) / 16)
    y = effects + np.random.RandomState(0).normal(size=2000)
    model = boosted(generations=30).fit(pd.DataFrame({"shop": [f"s{k}" for k in shop]}), y)
    inputs = semgp._core.inputs_of(semgp._core.lowered(model._model))
    # One table holds the effects, and each of the five individuals may have one of means.
    assert (sum(table is not None for _, table in inputs) > 1) == (reliability > 0.9)
