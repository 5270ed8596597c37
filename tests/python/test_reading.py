"""Cells and files that could be read in more than one way."""

import datetime
import io
import signal
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest

import semgp
from support import SAMPLES, SEMGP, compiled, exported, small, wait_until


def reader(cells):
    """A model that has read these cells, and a function that gives its numbers for others."""
    X = cells if hasattr(cells, "columns") else pd.DataFrame({"c": cells})
    model = semgp.KNNRegressor(1).fit(X, np.arange(len(X)))
    return model, lambda new: model._rows_of(pd.DataFrame({"c": new}))[:, 0]


def days(*texts):
    return [(pd.Timestamp(text) - pd.Timestamp(0)) / pd.Timedelta("1D") for text in texts]


@pytest.mark.parametrize("spelling", ["%d/%m/%y", "%d-%b-%y", "%d %B %y"])
@pytest.mark.parametrize("years", [(1931, 1993), (1955, 1966), (1995, 2024), (2030, 2049)])
def test_two_digit_years_get_one_century_which_the_model_keeps(spelling, years):
    dates = pd.date_range(f"{years[0]}-01-23", f"{years[1]}-01-23", periods=70).normalize()
    with pytest.warns(UserWarning, match=f"two-digit years.* {years[0]} to {years[1]}"):
        model, read = reader(dates.strftime(spelling))
    assert model.training_rows_[:, 0].tolist() == days(*dates)
    later = dates[-1:] + pd.DateOffset(years=2)
    assert read(later.strftime(spelling)).tolist() == days(*later)


def test_the_order_of_day_and_month_is_kept_unless_most_cells_cannot_have_it():
    model, read = reader(pd.date_range("2022-01-01", periods=400).strftime("%d/%m/%Y"))
    assert model.columns_.loc["c", "date_order"] == "dmy"
    assert read(["01/07/2022"]).tolist() == days("2022-07-01")
    with pytest.raises(ValueError, match=r"row 1 .*'03/17/2022' is no date in the order dmy"):
        read(["01/07/2022", "03/17/2022"])
    with pytest.warns(UserWarning, match="is read as mdy"):
        assert read(["01/07/2022", "03/17/2022", "03/18/2022"])[0] == days("2022-01-07")[0]


ZONED = pd.Series(pd.date_range("2023-03-20", periods=30, freq="D", tz="Europe/Berlin")).rename("c")


@pytest.mark.parametrize(
    "frame",
    [
        ZONED.to_frame(),
        polars.from_pandas(ZONED.to_frame()),
        pyarrow.table(ZONED.to_frame()).to_pandas(types_mapper=pd.ArrowDtype),
        ZONED.astype(object).to_frame(),
        ZONED.astype(str).to_frame(),
    ],
    ids=["pandas", "polars", "arrow", "objects", "text"],
)
def test_days_are_counted_by_the_columns_own_clock(frame):
    model, read = reader(frame)
    wall = days(*ZONED.dt.tz_localize(None))
    assert model.training_rows_[:, 0].tolist() == wall
    assert read(ZONED).tolist() == read(ZONED.dt.tz_localize(None)).tolist() == wall
    if model.columns_.loc["c", "zone"] == "Europe/Berlin":
        assert read(ZONED.dt.tz_convert("Asia/Tokyo")).tolist() == wall
    else:
        with pytest.warns(UserWarning, match="a time zone that the training rows lacked"):
            read(ZONED.dt.tz_convert("Asia/Tokyo"))


def test_a_model_of_release_two_counts_days_in_utc():
    model, table = semgp.load(SAMPLES / "0.2.0/classes.semgp"), SAMPLES / "0.2.0/table.csv"
    X = pd.read_csv(table, parse_dates=["day"])
    zoned = X.assign(day=X["day"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"))
    assert np.array_equal(model.predict_proba(zoned), model.predict_proba(X))


TIMES = [datetime.time(7, 45), datetime.time(18), datetime.time(0, 30)] * 3


@pytest.mark.parametrize(
    "frame",
    [
        ["07:45", "6:00 PM", "12:30 am"] * 3,
        TIMES,
        polars.DataFrame({"c": TIMES}),
        pd.Series(TIMES, dtype=pd.ArrowDtype(pyarrow.time64("us"))),
    ],
)
def test_a_time_of_day_is_a_fraction_of_a_day(frame):
    model, read = reader(frame)
    assert model.training_rows_[:3, 0] * 24 == pytest.approx([7.75, 18, 0.5])
    assert model.columns_.loc["c", "kind"] == "time" and read(["12:00:00"]) == 0.5
    with pytest.raises(ValueError, match="'1:30' is text"):
        reader(np.arange(9.0))[1](["1:30"])


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["00501", "01002", "90210"] * 9, "text"),
        (["501", "1002", "0", "0.5"] * 9, "number"),
        (
            pd.Series([501, 1002] * 9, dtype=pd.ArrowDtype(pyarrow.dictionary("int8", "int64"))),
            "text",
        ),
        ([f"{1980 + k // 4} Q{k % 4 + 1}" for k in range(80)] * 2, "text"),
        ([*map(str, range(20))] * 2 + ["other"] * 2, "text"),
        ([*map(str, range(21))] * 2 + ["other"] * 2, "refused"),
        ([*map(str, range(20))] * 2 + ["1O"], "refused"),
        ([f"{k} kg" for k in range(21)] * 2, "refused"),
        ([f"{k} Market 20" for k in range(1, 29)] * 2, "text"),
    ],
)
def test_the_kind_of_a_column_that_could_be_numbers(cells, kind):
    if kind == "refused":
        with pytest.raises(ValueError, match="not a number"):
            reader(cells)
    else:
        assert reader(cells)[0].columns_.loc["c", "kind"] == kind


def test_a_level_is_found_in_any_form_and_an_unseen_one_is_named(recwarn):
    model, read = reader(["Zürich", "Zu\u0308rich", "La\u00a0Paz", "0.2", "0.2", "0.2"] * 4)
    assert model.columns_.loc["c", "levels"] == ("0.2", "Zürich", "La\u00a0Paz")
    assert read([np.float32(0.2), "ZU\u0308RICH ", "La  Paz"]).tolist() == [0, 1, 2] and not recwarn
    with pytest.warns(UserWarning, match="2 levels that .* not know, in 3 rows: 'Bern', '0.21'"):
        assert read([0.21, "Bern", "Bern", "Zürich"]).tolist() == [3, 3, 3, 1]


def test_na_is_a_level_only_where_a_category_declares_it():
    cells = ["NA", None, "EU"] * 9
    assert reader(cells)[0].columns_.loc["c", "levels"] == ("EU",)
    assert reader(pd.Categorical(cells))[1](["NA", None])[0] == 1


def test_a_column_that_was_empty_may_hold_anything_later(data):
    X = pd.DataFrame({"x": data[0][:, 0], "note": None})
    model = small("boosted").fit(X, data[1])
    assert np.array_equal(model.predict(X.assign(note="checked")), model.predict(X))


@pytest.mark.parametrize(("value", "far"), [(14.9, False), (15.1, True), (-5.1, True)])
def test_a_row_far_outside_the_training_range_gets_a_warning(value, far, recwarn):
    reader(np.arange(11.0))[1]([value, 3])
    assert ["1 of 2 rows lie far outside" in str(w.message) for w in recwarn] == [True] * far


@pytest.mark.parametrize("dtype", ["Int64", "boolean", "string"])
def test_a_classifier_takes_a_nullable_target(dtype, data):
    y = pd.Series(data[1] > 45).astype(int).astype(dtype)
    assert (semgp.BoostedGSGPClassifier().fit(data[0], y).predict(data[0]) == y).all()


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


def test_exported_c_folds_spaces_reports_unknown_levels_and_refuses_fast_math(scratch):
    model = small("boosted").fit(pd.DataFrame({"job": ["nurse ", "head  cook"] * 9}), [1, 2] * 9)
    strict = compiled(model, scratch).semgp_level_code_strict
    names = [b"head cook", b"\thead   cook ", b"nurse ", b"Nurse", b"nurs", b"nurse x"]
    assert [strict(0, name) for name in names] == [0, 0, 1, -1, -1, -1] and np.isnan(
        strict(0, b" ")
    )
    done = subprocess.run(["cc", "-ffast-math", "-c", "semgp.c"], capture_output=True, text=True)
    assert done.returncode and "without -ffast-math" in done.stderr


def fit(cli, text, *flags, name="t.csv"):
    Path(name).write_text(text)
    status, printed, notices = cli("fit", name, "--generations", 30, "--seed", 0, "-o", "m", *flags)
    return status, printed + notices


ROWS = [(k % 7, k % 5, k % 7 + 2 * (k % 5)) for k in range(40)]
NUMBERS = "".join(f"{a} {b} {y}\n" for a, b, y in ROWS)
ARFF = "@relation r\n@attribute oven {1,2,3}\n@attribute y {good,bad}\n@data\n"


@pytest.mark.parametrize(
    ("text", "flags", "status", "said"),
    [
        ("a b y\n" + "".join(f'"{k + 1}" {line}\n' for k, line in enumerate(NUMBERS.splitlines())),
         [], 0, "40 rows, 2 inputs.*one name too few"),
        ("a y\n" + NUMBERS, [], 1, "cannot tell whether row 1"),
        ("red,keep\nblue,scrap\n" * 9, ["--classify"], 1, "--no-header"),
        ("red,fate\n" + "red,keep\nblue,scrap\n" * 9, ["--classify"], 0, "18 rows"),
        (ARFF + "1,good\n2,bad\n3,?\n" * 9, ["--classify"], 1, "--drop-unlabelled"),
        (ARFF + "1,good\n2,bad\n?,bad\n" * 9, ["--classify"], 0, "text with 2 levels.*9 gaps"),
        ("".join(f"{y} 1:{a} 4:{b}\n" for a, b, y in ROWS), [], 1, "LIBSVM"),
        ("".join(f"{y} 0{a}:30\n" for a, _, y in ROWS), ["--target", 1], 0, "times, in days"),
        ("a;t;c\n1,5;oil;1,2\n2,5;gas;3,2\n3,5;oil;2,2\n;oil;1,2\n", [], 0, "2 inputs"),
        ("kind,a,y\noak,<0.1,3\n" + "".join(f"ash,{k},1\n" for k in range(30)),
         [], 1, "row 2.*'<0.1'"),
        ("".join(f"id{k}z,{k % 9},{k}\n" for k in range(30)), [], 0, "column 1 has a new text"),
        ("x,y\n" + "".join(f"{k / 9 if k % 9 else -200},{k}\n" for k in range(40)),
         [], 0, "--na -200"),
        ("a b y\n" + NUMBERS, ["--order-by", "a"], 0, "1 inputs.*only orders the rows"),
        ("a b y\n" + NUMBERS, ["--order-by", "a", "--columns", "a", "b"], 0, "2 inputs"),
        ("a b y\n" + NUMBERS, ["--order-by", "a", "--drop", "b", "--cv", 2], 0, "1 inputs"),
        ("a b y\n" + NUMBERS,
         ["--order-by", "a", "--group", "b", "--columns", "a", "--cv", 2], 0, "saved"),
    ],
)  # fmt: skip
def test_a_file_is_read_rightly_or_its_cause_is_named(text, flags, status, said, cli):
    found, printed = fit(cli, text, *flags)
    assert found == status and pd.Series(printed).str.contains(f"(?s){said}")[0], printed


@pytest.mark.parametrize("values", [[0, 100, 101], [1, 2, 10]])
def test_a_setting_that_lies_far_from_the_others_is_no_code_for_a_gap(values, cli):
    assert "--na" not in fit(cli, "x,y\n" + "".join(f"{x},1{x}\n" for x in values * 9))[1]


def test_classes_keep_their_spelling(cli):
    text = "x,y\n" + "".join(f"{k},{label}\n" for k, label in enumerate(["1.1", "1.10", "02"])) * 9
    fit(cli, text, "--classify")
    assert cli("predict", "m", "t.csv")[1].split()[1:4] == ["1.1", "1.10", "02"]


def test_a_list_of_one_column_gets_a_line_for_each_row(cli):
    fit(cli, "rank,y\n" + "#1,5\nlast,0\n" * 9)
    Path("new.csv").write_text("rank\n#1\n\nlast\n#1\n")
    lines = pd.read_csv(io.StringIO(cli("predict", "m", "new.csv")[1]), skip_blank_lines=False)
    assert lines["prediction"].tolist() == pytest.approx([5, np.nan, 0, 5], abs=0.1, nan_ok=True)


@pytest.mark.parametrize("names", [("2022", "2023"), ("1", "2")])
def test_columns_whose_names_are_numbers_are_matched_by_name_or_refused(names, cli):
    fit(cli, f"{names[0]} {names[1]} y\n" + NUMBERS, "--target", "y")
    Path("new.csv").write_text(f"{names[1]},{names[0]}\n4,0\n")
    status, printed, notices = cli("predict", "m", "new.csv")
    assert (
        "--header" in notices if status else float(printed.split()[1]) == pytest.approx(8, abs=0.2)
    )
    assert status == (names[0] == "1")


def test_a_named_index_of_a_parquet_file_is_a_column(cli):
    pd.DataFrame(ROWS, columns=["a", "b", "y"]).set_index("a").to_parquet("t.parquet")
    assert "2 inputs" in cli("fit", "t.parquet", "--generations", 1)[1]


@pytest.mark.parametrize(
    ("notes", "count"),
    [
        ("".join(f"Note {k}:   some words about the data (b{k})\n\n" for k in range(30)), 14),
        ("".join(f"setting{k} {k}\n" for k in range(40)), 12),
    ],
)
def test_advice_about_long_notes_works(notes, count, cli):
    text = notes + "a b y\n" + "".join(NUMBERS.splitlines(True)[:count])
    status, printed = fit(cli, text, "--target", "y")
    if status:
        advised = pd.Series(printed).str.extract(r"--skip-rows( \d+)?")[0][0]
        assert "--skip-rows" in printed and (pd.isna(advised) or int(advised) == notes.count("\n"))
        status, printed = fit(cli, text, "--skip-rows", notes.count("\n"))
    assert f"{count} rows, 2 inputs" in printed


def test_show_names_a_fitness_hook(cli, data):
    def worst_row(semantics, target):
        return np.abs(semantics - target).max(axis=1)

    small("gsgp", fitness=worst_row).fit(*data).save("m")
    printed = cli("show", "m")[1]
    assert "worst_row: " in printed and "RMSE" not in printed


def test_sigterm_saves_the_model_if_the_checkpoint_cannot_be_written(scratch):
    Path("t.csv").write_text(NUMBERS)
    Path("runs").mkdir()
    flags = ["--method", "gp", "--generations", "9999999", "--checkpoint", "runs/run", "-o", "m"]
    with subprocess.Popen(
        [*SEMGP, "fit", "t.csv", *flags], stderr=subprocess.PIPE, text=True
    ) as job:
        wait_until(Path("runs/run").exists)
        Path("runs").rename("gone")
        job.send_signal(signal.SIGTERM)
        assert "to resume" not in job.communicate()[1]
    with warnings.catch_warnings(action="error"):
        assert job.returncode == 143 and semgp.load("m").n_features_in_ == 2
