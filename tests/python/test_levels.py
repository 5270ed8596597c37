"""Columns of many levels, explanations, and control of validation."""

import io

import numpy as np
import pandas as pd
import pytest
import shap
from sklearn import config_context, metrics
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.preprocessing import TargetEncoder

import semgp
from support import bytes_of, make_data, messy_table, rmse, shop_table, small


def boosted(**params):
    return semgp.BoostedGSGPRegressor(random_state=0, **params)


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
    assert bred.predict(X) == pytest.approx(first.predict(X), rel=1e-9)


@pytest.mark.parametrize("extra", [0, 6])  # columns: every set of them is tried, or some are
def test_contributions_add_up_in_the_users_columns(extra):
    X, y = messy_table()
    X = X.assign(**{f"c{k}": np.arange(300) % (k + 2) for k in range(extra)})
    model, state = boosted(generations=60).fit(X, y), np.random.get_state()[1].copy()
    found = semgp.explain(model, X[:8], background=X)
    assert found.values.sum(axis=1) + found.base_values == pytest.approx(model.predict(X[:8]))
    assert found.feature_names == list(X) and (np.random.get_state()[1] == state).all()
    assert np.corrcoef(found.values[:, 0], X["size"][:8])[0, 1] > 0.99
    ax = shap.plots.waterfall(found[1], show=False)
    assert any(X["kind"][1] in label.get_text() for label in ax.figure.axes[0].get_yticklabels())
    shap.plots.beeswarm(found, show=False)


def test_contributions_tell_near_times_apart_and_add_up_to_a_probability():
    X = pd.DataFrame(
        {"at": pd.date_range("2024-05-01", periods=300, freq="s"), "x": np.arange(300) % 2}
    )
    for classes in (2, 3):
        model = semgp.BoostedGSGPClassifier(generations=20).fit(X, np.arange(300) * classes // 300)
        found, chances = semgp.explain(model, X[::70]), model.predict_proba(X[::70])
        total = found.values.sum(axis=1) + found.base_values
        assert total == pytest.approx(chances if classes == 3 else chances[:, 1])


def test_the_command_line_explains_scores_and_keeps_held_out_predictions(cli):
    X, y = messy_table()
    X.assign(mass=y).to_csv("t.csv", index=False)
    X.assign(mass=y)[:5].to_csv("few.csv", index=False)
    flags = ["--generations", 30, "--seed", 0, "--cv", 2, "--cv-output", "held.csv", "-o", "m"]
    reported = float(cli("fit", "t.csv", *flags)[1].splitlines()[2].split()[1])
    assert rmse(y, pd.read_csv("held.csv")["prediction"]) == pytest.approx(reported, rel=0.03)
    lines = pd.read_csv(io.StringIO(cli("predict", "m", "few.csv", "--explain")[1]))
    assert list(lines)[1:3] == ["base", "from size"]
    assert lines.iloc[:, 1:].sum(axis=1).tolist() == pytest.approx(lines["prediction"].tolist())
    words, predicted = cli("score", "m", "t.csv")[1].split(), semgp.load("m").predict(X)
    assert float(words[words.index("R2") + 1]) == pytest.approx(
        metrics.r2_score(y, predicted), 1e-5
    )

    X.assign(mass=np.where(y > 13, "heavy", "light")).to_csv("t.csv", index=False)
    assert cli("fit", "t.csv", "--target", "mass", *flags)[0] == 0
    assert list(pd.read_csv("held.csv")) == ["prediction", "p(heavy)", "p(light)"]
    area = metrics.roc_auc_score(y <= 13, semgp.load("m").predict_proba(X)[:, 1])
    assert float(cli("score", "m", "t.csv")[1].split()[-1]) == pytest.approx(area, 1e-5)
    assert "row 2: the model has no class" in cli("score", "m", "few.csv")[2]


def test_an_effect_gives_its_numbers_and_says_what_it_leaves_out():
    X, y, truth = shop_table(40, 30)
    model = boosted().fit(X, y)
    effects = semgp.plot.effect_values(model, X, "shop")["mean prediction"]
    assert effects.corr(pd.Series(truth).groupby(X["shop"]).mean()) > 0.98 and len(effects) == 40
    assert "12 commonest of 40" in semgp.plot.effects(model, X, ["shop"])[0].get_xlabel()


@pytest.mark.parametrize("population_size", [1, 5])
def test_the_users_rows_can_decide_when_to_stop(population_size, tmp_path):
    X, y = make_data(400)
    new = X[300:], (y[300:] + y.mean()) / 2  # on which half of the fit is best
    model = boosted(early_stopping="eval_set", patience=7, population_size=population_size)
    errors = model.fit(X[:300], y[:300], eval_set=new).history_["eval_error"]
    assert (np.diff(errors) <= 1e-12).all() and len(errors) < 40
    assert rmse(new[1], model.predict(new[0])) == pytest.approx(errors[-1])
    assert errors[-1] < 0.5 * rmse(new[1], boosted().fit(X[:300], y[:300]).predict(new[0]))
    model.save(tmp_path / "m")
    assert semgp.load(tmp_path / "m").get_params() == model.get_params()
    with pytest.raises(ValueError, match="needs an eval_set"):
        model.fit(X, y)


def test_patience_is_the_generations_without_progress():
    X, y = make_data(200)[0], np.random.RandomState(1).normal(size=200)
    short, long = (boosted(patience=n).fit(X, y).n_generations_ for n in (20, 220))
    assert long - short == 200


def test_a_panel_is_judged_on_later_rows_of_other_groups():
    random = np.random.RandomState(0)
    person, year = np.divmod(np.arange(1200), 30)
    X, effects = np.c_[person, year] * 1.0, random.normal(size=(2, 40))

    def error(y, **by):
        return boosted().fit(X, y, **by).history_["validation_error"][-1]

    by_person, by_year = effects[0][person], effects[1][year]
    assert error(by_person, order=year) < 0.2 and error(by_year, groups=person) < 0.2
    assert min(error(y, groups=person, order=year) for y in (by_person, by_year)) > 0.5


def test_groups_reach_the_estimator_inside_a_search():
    X, y, _ = shop_table(30, 10)
    with config_context(enable_metadata_routing=True):
        model = boosted(generations=30).set_fit_request(groups=True)
        search = GridSearchCV(model, {"max_gates": [2]}, cv=GroupKFold(2)).fit(
            X, y, groups=X["shop"]
        )
    assert search.best_estimator_.history_["validation_error"][-1] > 1.5


def test_class_weights_are_row_weights_and_scores_are_log_odds(data):
    X, y = data[0], np.where(data[1] > 55, "rare", "usual")
    share = np.mean(y == "rare")

    def fitted(weights=None, **params):
        return semgp.BoostedGSGPClassifier(generations=9, random_state=0, **params).fit(
            X, y, weights
        )

    weighted = fitted(np.where(y == "rare", (1 - share) / share, 1)).predict_proba(X)
    for class_weight in ("balanced", {"rare": (1 - share) / share}):
        assert fitted(class_weight=class_weight).predict_proba(X) == pytest.approx(weighted, 1e-3)
    chances = fitted().predict_proba(X)
    assert fitted().decision_function(X) == pytest.approx(np.log(chances[:, 1] / chances[:, 0]))
