"""Copies and files of a fitted model, and its size."""

import copy
import pickle
import re

import joblib
import numpy as np
import pytest
from sklearn.base import clone, is_classifier

import semgp
from support import NAMES, bytes_of, messy_table, run_python, small


def test_a_file_that_is_no_whole_model_is_named(data, tmp_path):
    path = tmp_path / "m.semgp"
    whole = bytes_of(small("gsgp").fit(*data))
    for contents, cause in (
        (whole[:-9], "cut short"),
        (whole[:99] + bytes([whole[99] ^ 1]) + whole[100:], "corrupt"),
        (whole[:8] + b"\x09" + whole[9:], "version 9"),
        (b"x,y\n1,2\n" * 9, "not a semgp model"),
    ):
        path.write_bytes(contents)
        with pytest.raises(ValueError, match=f"m.semgp: .*{cause}"):
            semgp.load(path)
    with pytest.raises(FileNotFoundError, match="absent"):
        semgp.load(tmp_path / "absent")


def test_copies_of_every_kind_predict_bit_for_bit(data, scratch):
    X, y = data
    from_workers = joblib.Parallel(2)(joblib.delayed(small(name).fit)(X, y) for name in NAMES)
    for name, returned in zip(NAMES, from_workers, strict=True):
        model = small(name).fit(X, y)
        for other in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model), returned):
            assert np.array_equal(other.predict(X), model.predict(X))
        model.save(name)
    run_python("np.save('all', [semgp.load(name).predict(make_data()[0]) for name in NAMES])")
    assert np.array_equal(np.load("all.npy"), [model.predict(X) for model in from_workers])


# What describes a run or a compression, and not the model.
NOT_IN_A_FILE = {"history_", "semantics_", "n_generations_", "n_terms_", "compression_error_"}
KEPT = {name: small(name) for name in [*NAMES, "law"]} | {
    "quantile": small("boosted", loss="quantile", quantile=0.8, patience=7),
    "classes": semgp.BoostedGSGPClassifier(generations=20, random_state=0, class_weight={2: 3}),
}


def facts_of(model, left_out=()):
    names = (name for name in dir(model) if re.fullmatch("[a-z].*_", name) and name not in left_out)
    found = {name: getattr(model, name) for name in names if hasattr(model, name)}
    frames = {name: found[name].to_csv() for name in found.keys() & {"columns_", "constants_"}}
    return model.get_params() | found | frames


@pytest.mark.parametrize("name", KEPT)
def test_parameters_and_attributes_outlast_a_pickle_and_a_file(name, scratch):
    X, y = messy_table(60)
    model = clone(KEPT[name]).set_params(columns={"kind": "text", "day": "date"})
    model.fit(X, np.digitize(y, [9, 15]) if is_classifier(model) else y)
    for each in (model, model.compress(X, 5)) if hasattr(model, "compress") else (model,):
        np.testing.assert_equal(facts_of(pickle.loads(pickle.dumps(each))), facts_of(each))
        each.save("m")
        np.testing.assert_equal(facts_of(semgp.load("m")), facts_of(each, NOT_IN_A_FILE))


@pytest.mark.parametrize(
    ("labels", "weights"),
    [((3, 7), {7: 9}), ((False, True), {True: 9}), (("7", 'é"'), {"7": 0.2}), ((3, 7), "balanced")],
)
def test_a_loaded_classifier_goes_on_with_its_class_weights(labels, weights, data, scratch):
    X, y = data[0], np.take(labels, data[1] > 50)
    model = clone(KEPT["classes"]).set_params(class_weight=weights).fit(X, y)
    model.set_params(class_weight=None).save("m")  # a file has the parameters of the fit
    loaded = semgp.load("m")
    assert loaded.class_weight == weights
    expected = clone(model).set_params(class_weight=weights).fit(X, y, init_model=model)
    assert bytes_of(clone(loaded).fit(X, y, init_model=loaded)) == bytes_of(expected)


def test_a_very_long_lineage_is_freed_and_a_neighbour_model_does_not_grow(data):
    drifting = {"population_size": 2, "elites": 0, "dispersion": 0, "step_mode": "relative"}
    deep = small("gsgp", generations=200_000, **drifting).fit(*data)
    assert deep.n_nodes_ > 200_000
    short, long = (small("rvm", generations=count).fit(*data) for count in (100, 20_000))
    assert len(bytes_of(long)) - len(bytes_of(short)) == len("20000") - len("100")
