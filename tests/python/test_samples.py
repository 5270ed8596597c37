"""What each release stored still opens whole. Never change a sample: migrate it on reading."""

import io
import json
import shutil
import warnings

import numpy as np
import pandas as pd
import pytest

import semgp
from samples import (
    SAMPLES,
    as_json,
    class_of,
    estimator_of,
    fit_arguments,
    new_rows,
    params_of,
    report_on,
)
from support import FOLDED, exported, make_data, rmse, run_python

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # those that matter are asserted

EXPECTED = {
    path.parent.name: json.loads(path.read_text()) for path in SAMPLES.glob("*/expected.json")
}
RELEASES = sorted(EXPECTED)
BASICS = [(release, name) for release in RELEASES for name in EXPECTED[release]["models"]]


def records(kind):
    paths = sorted(SAMPLES.glob(f"*/*.{kind}.json"))
    return {(p.parent.name, p.name.split(".")[0]): json.loads(p.read_text()) for p in paths}


MODELS, RUNS, COMMANDS = records("model"), records("run"), records("command")
# GSGP, GP, RVM and published SLIM search as they always did. The others may search in a new way.
REPEATED = [key for key in RUNS if "ended" in RUNS[key]]
RVM_RUNS = [key for key in REPEATED if RUNS[key]["estimator"] == "RVMRegressor"]
SEARCHING = [key for key in RUNS if "ended" not in RUNS[key]]
# These had a short form of their target when they were saved, and nothing more to find.
SETTLED = ("slim", "law", "law-exact", "law-guesses")


def each(keys):
    return pytest.mark.parametrize(("release", "name"), list(keys))


def assert_reports(model, X, expected, tolerance=1e-9):
    found = report_on(model, X)
    for name, value in expected.items():
        if np.asarray(value).dtype == float:
            value = pytest.approx(value, rel=tolerance, abs=tolerance)
        assert found[name] == value, name


def assert_is_the_estimator(model, record):
    assert type(model) is class_of(record)
    assert json.loads(as_json(model.get_params())).items() >= params_of(record, model).items()


def tolerance_of(model):
    """Other kernels round a float32 otherwise. A boosted run goes on in single precision."""
    return 1e-5 if model._model.is_single else 1e-9


def near(model, expected):
    return pytest.approx(expected, rel=tolerance_of(model), abs=tolerance_of(model))


def resumed(release, name, **changes):
    """The fitted estimator, the generations that it made, and its warnings."""
    record, made = RUNS[release, name], []
    shutil.copyfile(SAMPLES / release / f"{name}.checkpoint", "run")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        model = estimator_of(record, **changes).fit(
            **fit_arguments(SAMPLES / release, record),
            checkpoint="run",
            callback=lambda at: made.append(at.generation),
        )
    for series, saved in record["saved"]["history"].items():
        *start, last = model.history_[series][: len(saved)].tolist()
        # Some methods measure their model again when a fit ends, which can move the last bit.
        bound = 1e-6 if record["estimator"].startswith("Boosted") else 1e-13
        assert start == saved[:-1] and last == pytest.approx(saved[-1], rel=bound)
    first = len(record["saved"]["history"]["train_error"])
    assert made == list(range(first, model.n_generations_ + 1))
    return model, made, " ".join(str(warning.message) for warning in caught)


def test_every_release_has_its_samples():
    assert semgp.__version__ in EXPECTED
    counts = {
        release: [
            sum(key[0] == release for key in kind) for kind in (BASICS, MODELS, RUNS, COMMANDS)
        ]
        for release in RELEASES[:4]
    }
    assert counts == {
        "0.1.0": [8, 2, 15, 0],
        "0.2.0": [9, 10, 25, 2],
        "0.3.0": [9, 14, 31, 3],
        "0.4.0": [9, 16, 33, 3],
    }


@each(BASICS)
def test_a_model_of_each_estimator_predicts_as_it_did(release, name):
    expected = EXPECTED[release]["models"][name]
    model = semgp.load(SAMPLES / release / f"{name}.semgp")
    assert_is_the_estimator(model, expected)
    X = np.loadtxt(SAMPLES / release / "rows.csv", delimiter=",")[:, :-1]
    assert model.predict(X + 0.1) == near(model, expected["predictions"])


@pytest.mark.parametrize("release", RELEASES[1:])
def test_a_classifier_of_text_dates_and_gaps_predicts_as_it_did(release):
    model = semgp.load(SAMPLES / release / "classes.semgp")
    chances = model.predict_proba(pd.read_csv(SAMPLES / release / "table.csv"))
    assert chances == near(model, np.loadtxt(SAMPLES / release / "classes.csv", delimiter=","))
    assert model.classes_.tolist() == [0, 10, 20]


@pytest.mark.parametrize("release", RELEASES[2:])
def test_effects_of_levels_predict_as_they_did(release):
    model, folder = semgp.load(SAMPLES / release / "levels.semgp"), SAMPLES / release
    predicted = model.predict(pd.read_csv(folder / "shops.csv")[["shop", "price"]])
    assert predicted == near(model, np.loadtxt(folder / "levels.csv"))


@each(MODELS)
def test_a_model_reports_what_it_did_and_still_does_when_saved_again(release, name, tmp_path):
    record, model = MODELS[release, name], semgp.load(SAMPLES / release / f"{name}.semgp")
    model.save(tmp_path / "again.semgp")
    tolerance = tolerance_of(model)
    assert model._model.is_single == (name == "single") or release > "0.3.0"
    for loaded in (model, semgp.load(tmp_path / "again.semgp")):
        assert_is_the_estimator(loaded, record)
        assert_reports(loaded, new_rows(SAMPLES / release, record), record["report"], tolerance)


@each(key for key in MODELS if not MODELS[key].keys() & {"units", "zones", "compress"})
def test_the_command_line_predicts_as_the_model_did(release, name, cli):
    record, folder = MODELS[release, name], SAMPLES / release
    status, output, _ = cli("predict", folder / f"{name}.semgp", folder / record["new"])
    assert status == 0
    predicted = pd.read_csv(io.StringIO(output), dtype=str).iloc[:, -1]
    if "classes" in record["report"]:
        assert predicted.tolist() == list(map(str, record["report"]["predictions"]))
    else:
        assert predicted.astype(float).tolist() == pytest.approx(
            record["report"]["predictions"], rel=1e-6, abs=1e-5 * (release > "0.3.0")
        )


def test_a_model_of_the_first_release_says_that_it_read_dates_as_counts():
    folder, record = SAMPLES / "0.1.0", MODELS["0.1.0", "date-counts"]
    with pytest.warns(UserWarning, match="dates as counts"):
        semgp.load(folder / "date-counts.semgp").predict(new_rows(folder, record))


@each(key for key in MODELS if key[1] == "rare-level")
def test_rare_and_unseen_levels_stay_one_in_a_formula_and_in_a_fit_that_goes_on(release, name):
    record, model = MODELS[release, name], semgp.load(SAMPLES / release / f"{name}.semgp")
    X, expected = new_rows(SAMPLES / release, record), record["report"]["predictions"]
    assert "kind=(other)" in map(str, model.to_sympy().free_symbols)
    assert exported(model)["predict"](X.to_numpy().tolist()) == pytest.approx(expected)
    common = pd.concat([X] * 12)  # so that each level now has a code of its own
    second = semgp.BoostedGSGPRegressor(generations=0).fit(common, common["size"], init_model=model)
    assert second.predict(X) == pytest.approx(expected)


@each(key for key in MODELS if key[1] == "single")
def test_a_model_in_single_precision_stays_so(release, name):
    model = semgp.load(SAMPLES / release / f"{name}.semgp")
    X = new_rows(SAMPLES / release, MODELS[release, name])
    in_double = exported(model)["predict"](X.to_numpy().tolist())
    assert 1e-10 < np.abs(model.predict(X) / in_double - 1).max() < 1e-5


@each(RUNS)
def test_a_checkpoint_holds_the_model_that_was_saved(release, name, scratch):
    record = RUNS[release, name]
    model, made, _ = resumed(release, name)
    assert made == []
    X = new_rows(SAMPLES / release, record)
    assert_reports(model, X, record["saved"]["report"], tolerance_of(model))


def assert_ends_as_it_did(release, name):
    record = RUNS[release, name]
    model, made, warned = resumed(release, name, generations=record["end"])
    assert made[-1] == record["end"] and "earlier release" not in warned
    for series, expected in record["ended"]["history"].items():
        assert model.history_[series] == pytest.approx(expected, rel=1e-9)
    assert_reports(model, new_rows(SAMPLES / release, record), record["ended"]["report"])
    assert ("too old to say" in warned) == ((release, name) == ("0.1.0", "operator"))


@each(key for key in REPEATED if key not in RVM_RUNS)
def test_a_resumed_run_ends_as_it_did_in_its_own_release(release, name, scratch):
    assert_ends_as_it_did(release, name)


def test_a_resumed_rvm_run_ends_as_it_did_under_the_same_kernels(scratch):
    """The last bit of a number can change its path."""
    code = f"import {__name__} as t\nfor key in t.RVM_RUNS: t.assert_ends_as_it_did(*key)"
    run_python(code, SEMGP_KERNELS="baseline")


@each(SEARCHING)
def test_a_resumed_search_gains_on_what_it_had(release, name, scratch):
    record = RUNS[release, name]
    model, made, _ = resumed(release, name, generations=record["end"])
    saved, errors = record["saved"]["history"], model.history_["train_error"]
    # The last has nothing more to find in its twelve rows.
    if name in SETTLED or (release, name) == ("0.4.0", "boosted"):
        assert errors[-1] < 1.1 * saved["train_error"][-1] + 1e-9
    else:
        # Boosting chooses by validation, and may give up some training error for it.
        # Earlier releases validated rows in order on the last of them alone.
        is_comparable = "validation_error" in saved and name != "boosted-order"
        judged = "validation_error" if is_comparable else "train_error"
        later = {series: model.history_[series][made[0] :] for series in ("train_error", judged)}
        first, last = saved[judged][0], saved[judged][-1]
        if name != "boosted-groups":  # which, unbroken too, may next drop its better ensemble
            assert later[judged][0] < last + 0.1 * (first - last), "it began again"
        assert any(later[series].min() < 0.99 * saved[series][-1] for series in later)
    data = fit_arguments(SAMPLES / release, record)
    if hasattr(model, "classes_"):
        truth = data["y"].to_numpy()[:, None] == model.classes_
        error = -np.log(model.predict_proba(data["X"])[truth]).mean()
    else:
        error = rmse(data["y"], model.predict(data["X"]))
    assert error == pytest.approx(errors[-1], abs=1e-9)


@each([("0.1.0", "boosted"), ("0.2.0", "boosted"), ("0.1.0", "slim"), ("0.2.0", "law")])
def test_a_run_that_goes_on_under_a_new_search_says_so(release, name, scratch):
    assert "earlier release" in resumed(release, name)[2]


def test_a_law_search_with_the_default_functions_resumes_with_todays(scratch):
    functions = semgp.LawRegressor().functions
    assert list(functions) != RUNS["0.2.0", "law-unfinished"]["params"]["functions"]
    assert resumed("0.2.0", "law-unfinished", functions=functions, generations=2)[1] == [2]
    with pytest.raises(ValueError, match="cannot resume: functions"):
        resumed("0.2.0", "law-unfinished", functions=["exp"])


@pytest.mark.parametrize(
    ("release", "name", "change"),
    [
        ("0.1.0", "operator", {"fitness": "worst_row"}),
        ("0.2.0", "operator", {"custom_operator": None}),
        ("0.2.0", "hooks", {"selection": "fittest"}),
        ("0.3.0", "hooks", {"fitness": None}),
        ("0.3.0", "survival", {"survival": "better_half"}),
        ("0.3.0", "slim-hook", {"custom_operator": None}),
        ("0.3.0", "boosted-eval", {"early_stopping": True}),
        ("0.3.0", "boosted-watched", {"early_stopping": "eval_set"}),
        ("0.1.0", "boosted-unstopped", {"early_stopping": True}),
    ],
)
def test_a_run_still_knows_its_hooks_and_how_it_stops(release, name, change, scratch):
    with pytest.raises(ValueError, match="cannot resume"):
        resumed(release, name, **change)


@each(COMMANDS)
def test_the_command_line_resumes_and_ends_as_it_did(release, name, cli):
    record, folder = COMMANDS[release, name], SAMPLES / release
    shutil.copyfile(folder / f"{name}.checkpoint", "run")
    # Without --seed, only the saved run can lead to that end.
    flags = [*record["flags"], "--generations", record["end"], "--checkpoint", "run"]
    assert cli("fit", folder / record["table"], "-o", "model.semgp", *flags)[0] == 0
    assert_reports(semgp.load("model.semgp"), new_rows(folder, record), record["report"])


@pytest.mark.parametrize("release", RELEASES[2:])
def test_a_folded_run_resumes(release, scratch):
    shutil.copyfile(SAMPLES / release / "folded.checkpoint", "run")
    model, data = semgp.GSGPRegressor(**FOLDED, generations=20), make_data(100)
    unbroken = model.fit(*data).history_["train_error"]
    assert model.fit(*data, checkpoint="run").history_["train_error"] == pytest.approx(unbroken)


@pytest.mark.parametrize("release", RELEASES)
def test_a_study_opens_grows_and_reports(release, tmp_path):
    folder = shutil.copytree(SAMPLES / release / "study", tmp_path / "study")
    study = SAMPLES / release / "study.toml"
    assert semgp.bench.run(study, folder, repeats=2, backend=semgp.bench.Local(1)).done == 4
    runs = semgp.bench.results(folder)
    assert runs["test_rmse"][:2].tolist() == EXPECTED[release]["study"]
    assert runs["arrays"][0]["mdd"].shape == (6, 6)
    assert "RVMRegressor (k=3)" in semgp.bench.report(folder).read_text()


@pytest.mark.parametrize("release", RELEASES)
def test_a_study_knows_its_operator_and_what_its_curves_measure(release, scratch):
    shutil.copytree(SAMPLES / release / "own-study", "results")
    for name in ("own-study.toml", "own_operator.py", "rows.csv"):
        shutil.copy(SAMPLES / release / name, name)
    assert semgp.bench.run("own-study.toml", "results", backend=semgp.bench.Local(1)).done == 2
    runs = semgp.bench.results("results")
    expected = json.loads((SAMPLES / release / "own-study.json").read_text())
    assert runs["test_rmse"].tolist() == runs["test_score"].tolist() == expected
    assert set(runs["curve_error"]) == {"its own" if release in RELEASES[:2] else "RMSE"}
    operator = scratch / "own_operator.py"
    operator.write_text(operator.read_text().replace("0.5", "0.25"))
    with pytest.raises(ValueError, match=r"the (method|code) changed"):
        semgp.bench.run("own-study.toml", "results")
