"""How exported code takes its columns and levels."""

import ctypes
import datetime
import subprocess

import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest

import semgp
from support import compiled, exported, small


@pytest.mark.parametrize("language", ["python", "numpy"])
def test_an_export_takes_columns_by_name_and_names_a_refused_gap(language, data):
    X = pd.DataFrame(data[0], columns=["a", "b", "c"])
    model = semgp.BoostedGSGPClassifier(generations=9, missing="error").fit(X, data[1] > 45)
    predict, moved = exported(model, language)["predict"], X[["c", "a", "b"]].assign(more=1)
    for rows in (moved, moved.to_dict("records"), polars.from_pandas(moved), pyarrow.table(moved)):
        assert list(predict(rows)) == list(model.predict(X))
    with pytest.raises(ValueError, match="no column is named 'a'"):
        predict(X.rename(columns={"a": "A"}))
    with pytest.raises(ValueError, match=r"row 3 .*column 'a' is a gap"):
        predict(X.mask(X.iat[3, 0] == X))


@pytest.mark.parametrize("language", ["python", "numpy"])
def test_an_export_predicts_one_row(language, data):
    model = small("gp").fit(*data)
    found = exported(model, language)["predict_row"](data[0][3])
    assert found == pytest.approx(model.predict(data[0])[3])


def test_exported_c_folds_spaces_reports_unknown_levels_and_refuses_fast_math(scratch):
    model = small("boosted").fit(pd.DataFrame({"job": ["nurse ", "head  cook"] * 9}), [1, 2] * 9)
    strict = compiled(model, scratch).semgp_level_code_strict
    names = [b"head cook", b"\thead   cook ", b"nurse ", b"Nurse", b"nurs", b"nurse x"]
    assert [strict(0, name) for name in names] == [0, 0, 1, -1, -1, -1] and np.isnan(
        strict(0, b" ")
    )
    done = subprocess.run(["cc", "-ffast-math", "-c", "semgp.c"], capture_output=True, text=True)
    assert done.returncode and "without -ffast-math" in done.stderr


def test_an_export_takes_date_objects_and_iso_text_and_refuses_a_form_that_it_lacks():
    days = pd.date_range("2021-01-01", periods=40)
    model = small("gp").fit(pd.DataFrame({"day": days.strftime("%d/%m/%Y")}), np.arange(40))
    read = exported(model)["read"]
    cells = ["02/01/1970", "1970-01-02", np.datetime64(1, "D"), datetime.date(1970, 1, 2)]
    assert read([[cell] for cell in cells]) == [[1]] * 4
    with pytest.raises(ValueError, match=r"row 0 .*'day' is no date in ISO's form.*'01/17/2021'"):
        read([["01/17/2021"]])


def test_an_export_holds_only_the_reading_that_its_columns_need(data):
    X = pd.DataFrame({"x": data[0][:, 0], "note": None})
    source = small("gp").fit(X, data[1]).to_code("python")
    assert "strptime" not in source and "Levels" not in source and source.isascii()


def test_exported_c_refuses_the_cells_that_the_library_refuses(scratch):
    X = pd.DataFrame({"job": ["nurse", "cook"] * 20, "age": np.arange(40.0)})
    library = compiled(small("boosted").fit(X, X["age"] + 50 * (X["job"] == "cook")), scratch)

    def takes(*row):
        return np.isfinite(library.semgp_predict((ctypes.c_double * 2)(*row)))

    assert takes(0, 1e150) and takes(2, -5)  # the last code is that of unknown levels
    assert not any(takes(code, 5) for code in (-1, 0.5, 3, np.nan))
    assert not any(takes(0, age) for age in (np.inf, -1e151, np.nan))
