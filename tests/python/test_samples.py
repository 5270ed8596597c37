"""What each release stored still opens whole. Never change a sample: migrate it on reading."""

import contextlib
import json
import pickle
import shutil

import numpy as np
import pandas as pd
import pytest

import semgp
from support import FOLDED, SAMPLES, make_data, rmse

EXPECTED = {
    path.parent.name: json.loads(path.read_text()) for path in SAMPLES.glob("*/expected.json")
}
MODELS = [(release, name) for release in EXPECTED for name in EXPECTED[release]["models"]]


def rows_of(release):
    table = np.loadtxt(SAMPLES / release / "rows.csv", delimiter=",")
    return table[:, :-1], table[:, -1]


def test_the_first_release_and_this_one_have_their_samples():
    assert len(EXPECTED["0.1.0"]["models"]) == 8 and semgp.__version__ in EXPECTED


@pytest.mark.parametrize("release", sorted(EXPECTED)[1:])
def test_a_classifier_of_text_dates_and_gaps_predicts_as_it_did(release):
    model = semgp.load(SAMPLES / release / "classes.semgp")
    chances = model.predict_proba(pd.read_csv(SAMPLES / release / "table.csv"))
    assert chances == pytest.approx(np.loadtxt(SAMPLES / release / "classes.csv", delimiter=","))
    assert model.classes_.tolist() == [0, 10, 20]


@pytest.mark.parametrize("release", sorted(EXPECTED)[2:])
def test_effects_of_levels_predict_as_they_did(release):
    model, folder = semgp.load(SAMPLES / release / "levels.semgp"), SAMPLES / release
    predicted = model.predict(pd.read_csv(folder / "shops.csv")[["shop", "price"]])
    assert predicted == pytest.approx(np.loadtxt(folder / "levels.csv"))


@pytest.mark.filterwarnings("ignore:the saved run used the baseline kernels")
@pytest.mark.parametrize("release", sorted(EXPECTED)[2:])
def test_a_folded_run_resumes(release, scratch):
    shutil.copyfile(SAMPLES / release / "folded.checkpoint", "run")
    model, data = semgp.GSGPRegressor(**FOLDED, generations=20), make_data(100)
    unbroken = model.fit(*data).history_["train_error"]
    assert model.fit(*data, checkpoint="run").history_["train_error"] == pytest.approx(unbroken)


@pytest.mark.parametrize(("release", "name"), MODELS)
def test_a_model_and_a_pickle_predict_as_they_did(release, name):
    expected, path = EXPECTED[release]["models"][name], SAMPLES / release / name
    for model in (
        semgp.load(f"{path}.semgp"),
        pickle.loads(path.with_suffix(".pickle").read_bytes()),
    ):
        assert type(model).__name__ == expected["estimator"]
        assert json.loads(json.dumps(model.get_params())).items() >= expected["params"].items()
        predicted = model.predict(rows_of(release)[0] + 0.1)
        assert predicted == pytest.approx(expected["predictions"], rel=1e-9)


@pytest.mark.filterwarnings("ignore:the saved run used the baseline kernels")
@pytest.mark.filterwarnings("ignore:population_size has no effect")
@pytest.mark.parametrize(("release", "name"), [each for each in MODELS if each[1] != "knn"])
def test_a_checkpoint_resumes(release, name, scratch):
    expected = EXPECTED[release]["models"][name]
    shutil.copyfile(SAMPLES / release / f"{name}.checkpoint", "run")
    model = getattr(semgp, expected["estimator"])(**expected["params"]).set_params(generations=40)
    seen = []
    X, y = rows_of(release)
    renewed = (name, release) in {("boosted", "0.1.0"), ("slim", "0.1.0"), ("boosted", "0.2.0")}
    with pytest.warns(match="earlier release") if renewed else contextlib.nullcontext():
        model.fit(X, y, checkpoint="run", callback=lambda at: seen.append(at.generation))
    errors = model.history_["train_error"]
    assert seen == list(range(5, 41))[: len(errors) - 5 if name == "law" else None] != []
    assert errors[:5].tolist() == expected["train_error"]
    # Two searches have a short form of the target by generation 4, and nothing more to find.
    settled = {"slim": np.sqrt(1 / 12), "law": 0.1 * y.std()}
    assert errors[-1] < settled.get(name, errors[4])
    if not name.startswith("rvm"):
        assert rmse(y, model.predict(X)) == pytest.approx(errors[-1])


@pytest.mark.parametrize("release", EXPECTED)
def test_a_study_opens_grows_and_reports(release, tmp_path):
    folder = shutil.copytree(SAMPLES / release / "study", tmp_path / "study")
    study = SAMPLES / release / "study.toml"
    assert semgp.bench.run(study, folder, repeats=2, backend=semgp.bench.Local(1)).done == 4
    runs = semgp.bench.results(folder)
    assert runs["test_rmse"][:2].tolist() == EXPECTED[release]["study"]
    assert runs["arrays"][0]["mdd"].shape == (6, 6)
    assert "RVMRegressor (k=3)" in semgp.bench.report(folder).read_text()
