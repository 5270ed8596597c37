"""Text, gaps and dates, from any kind of frame and through every way out of the library."""

import ctypes
import io
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest
import sympy

import semgp
from support import (
    as_exported,
    bytes_of,
    compiled,
    every_estimator,
    exported,
    messy_table,
    rmse,
    small,
)

X, y = messy_table()
NEW, NEW_Y = messy_table(40, seed=1)
NEW.loc[3, "kind"] = "elm"


@pytest.fixture(scope="module")
def model():
    return semgp.BoostedGSGPRegressor(random_state=0).fit(X, y)


def as_numbers(frame, code_of):
    days = (frame["day"] - pd.Timestamp(0)).dt.days
    codes = frame["kind"].map(code_of, na_action="ignore")
    return np.ascontiguousarray(frame.assign(kind=codes, day=days), float)


def test_every_kind_of_column_is_learnt(model):
    usual = NEW.notna().all(axis=1) & (NEW["kind"] != "elm")
    assert rmse(NEW_Y[usual], model.predict(NEW[usual])) < 1.2
    assert model.used_features_ == list(X)
    assert model.feature_importances_.argmax() == 0 and model.feature_importances_.min() > 0.05


@every_estimator
def test_every_estimator_takes_them_and_saves_them(name, tmp_path):
    fitted = small(name).fit(X, y)
    fitted.save(tmp_path / "m")
    assert np.isfinite(fitted.predict(NEW)).all()
    assert np.array_equal(semgp.load(tmp_path / "m").predict(NEW), fitted.predict(NEW))


@pytest.mark.parametrize(
    "convert",
    [
        polars.from_pandas,
        lambda frame: pyarrow.Table.from_pandas(frame, preserve_index=False),
        lambda frame: frame.astype({"kind": "category", "day": "M8[ms]", "depth": "Float64"}),
    ],
)
def test_other_frames_and_types_give_the_same_model(convert):
    plain, other = small("boosted").fit(X, y), small("boosted").fit(convert(X), y)
    assert bytes_of(other) == bytes_of(plain)
    assert np.array_equal(plain.predict(convert(NEW)), plain.predict(NEW))


def test_dates_as_text_give_the_same_predictions():
    def spelt(frame):
        return frame.assign(day=frame["day"].dt.strftime("%d %B %Y"))

    plain, other = small("boosted").fit(X, y), small("boosted").fit(spelt(X), y)
    assert np.array_equal(plain.predict(spelt(NEW)), other.predict(NEW))


def test_masked_cells_and_missing_times_are_gaps(data):
    masked = np.ma.masked_greater(data[0], 2.5)
    filled = small("slim").fit(masked.filled(np.nan), data[1])
    assert bytes_of(small("slim").fit(masked, data[1])) == bytes_of(filled)
    undated = X[["day"]].mask(X[["day"]] == X["day"][0])
    with pytest.raises(ValueError, match=r"NaN at row 0.*'day'"):
        small("slim", missing="error").fit(undated, y)
    with pytest.raises(ValueError, match="order contains NaN at row 0"):
        small("boosted").fit(X, y, order=undated["day"])


def test_a_new_gap_is_filled_with_a_warning_in_an_export_too(model):
    rows = NEW.head(2).assign(size=[np.nan, X["size"].sort_values().iloc[150]])
    rows.iloc[1, 1:] = rows.iloc[0, 1:]
    for predict in (model.predict, exported(model)["predict"]):
        with pytest.warns(UserWarning, match="'size': the training rows had no gaps"):
            assert len(set(predict(rows))) == 1


def test_a_stray_cell_is_named_and_a_column_of_names_is_left_out():
    stray = X.astype({"size": object})
    stray.loc[7, "size"] = "<0.1"
    with pytest.raises(ValueError, match=r"row 7 .*'size': '<0.1'"):
        small("boosted").fit(stray, y)
    with pytest.warns(UserWarning, match="'id' has a new text in nearly every row"):
        fitted = small("boosted").fit(X.assign(id=[f"tree {k}" for k in X.index]), y)
    assert "id" not in fitted.used_features_


def test_python_the_command_line_and_the_code_predict_alike(model, cli, scratch):
    X.assign(mass=y).to_csv("t.csv", index=False)
    NEW.assign(id=[f"0{k}" for k in NEW.index]).to_csv("new.csv", index=False)
    notices = cli("fit", "t.csv", "--seed", 0, "-o", "m")[2]
    assert "'kind': text with 3 levels" in notices and "'day': dates from 2021" in notices
    expected = pytest.approx(model.predict(NEW), rel=1e-10)
    output = pd.read_csv(io.StringIO(cli("predict", "m", "new.csv", "--keep", "id")[1]), dtype=str)
    assert output["prediction"].astype(float).to_numpy() == expected and output["id"][2] == "02"
    expected = as_exported(model, model.predict(NEW), y.std())
    for language in ("python", "numpy"):
        assert exported(model, language)["predict"](NEW.to_numpy()) == expected
    library = compiled(model, scratch)
    rows = as_numbers(NEW, lambda level: library.semgp_level_code(1, level.encode()))
    assert [library.semgp_predict(row.ctypes) for row in rows] == expected
    assert ctypes.c_char_p.in_dll(library, "semgp_features").value == b"size"


@pytest.mark.parametrize("language", ["python", "numpy"])
def test_an_export_keeps_a_level_that_is_spelt_like_a_gap(language):
    breads = pd.DataFrame({"bread": ["nan", "roti", "pita", None] * 25})
    fitted = small("boosted").fit(breads, [9, 0, 2, 4] * 25)
    rows = np.array([["nan"], [" nan "], [np.nan], ["NA"], [None]], object)
    expected = fitted.predict(pd.DataFrame(rows, columns=["bread"]))
    assert expected[0] == expected[1] > expected[2]
    assert exported(fitted, language)["predict"](rows) == pytest.approx(expected, rel=1e-10)


def test_cpp_predicts_alike(model, cpp_examples, scratch):
    model.save("m")
    rows = as_numbers(NEW, len)
    for i in (0, 1, 3, 5):
        cells = [*map(str, rows[i])]
        cells[1] = "" if pd.isna(NEW["kind"][i]) else NEW["kind"][i]
        printed = subprocess.check_output([cpp_examples / "predict_file", "m", *cells])
        assert float(printed) == model.predict(NEW)[i]


def test_a_formula_speaks_of_levels_and_predicts_alike():
    slim = semgp.SLIMRegressor(max_nodes=60, generations=111, random_state=0).fit(X, y)
    formula, row = slim.to_sympy(), NEW.dropna().query("kind == 'oak'").head(1)
    assert sum(1 for _ in sympy.preorder_traversal(formula)) == slim.formula_size_ <= 60
    values = dict(zip(X, as_numbers(row, len)[0], strict=True)) | {"kind=oak": 1}
    value = formula.subs({symbol: values.get(symbol.name, 0) for symbol in formula.free_symbols})
    assert float(value) == pytest.approx(slim.predict(row)[0], rel=1e-9)
    assert r"{[\text{kind=oak}]}" in slim._repr_mimebundle_()["text/latex"]


def test_the_command_line_groups_orders_and_notices(cli):
    table = X.assign(site=np.arange(300) // 30, mass=y.mask(y.index == 4))
    table.to_csv("t.csv", index=False)
    assert "--drop-unlabelled" in cli("fit", "t.csv")[2]
    for flag, inputs in (("--order-by", 5), ("--group", 4)):
        flags = [
            flag,
            "site",
            "--drop-unlabelled",
            "--cv",
            3,
            "--generations",
            50,
            "--seed",
            0,
            "-o",
            "m",
        ]
        lines = cli("fit", "t.csv", *flags)[1].splitlines()
        assert lines[0] == f"299 rows, {inputs} inputs, target 'mass'"
        assert float(lines[2].split()[1]) < float(lines[3].split()[2])
    NEW.assign(size=NEW["size"].mask(NEW.index < 2, 99)).to_csv("new.csv", index=False)
    assert "2 of 40 rows lie far outside" in cli("predict", "m", "new.csv")[2]
    assert "target: 'mass'" in cli("show", "m")[1] and "inputs: 'size' " in cli("show", "m")[1]


def test_a_study_takes_them_and_knows_them_by_value(scratch):
    Path("s.toml").write_text(
        'datasets = [{ file = "t.csv" }]\nmethods = [{ estimator = "KNNRegressor" }]'
    )
    for separator in ",;":
        X.assign(mass=y).to_csv("t.csv", index=False, sep=separator)
        assert semgp.bench.run("s.toml", "out", backend=semgp.bench.Local(1)).done == 5


def test_the_plots_show_the_users_columns(model):
    labels = semgp.plot.importances(model).get_yticklabels()
    assert labels[-1].get_text() == "size"
    [ax] = semgp.plot.effects(model, X, ["size"])
    assert np.polyfit(*ax.lines[0].get_data(), 1)[0] == pytest.approx(2, abs=0.1)
    assert len(semgp.plot.effects(model, X)) == 4
