"""A column's kind, its levels, and new cells that do not match them."""

import numpy as np
import pandas as pd
import pyarrow
import pytest
from column_reader import reader

import semgp
from support import small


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
        ([f"{k} kg" for k in range(21)] * 2, "number"),
        ([f"{k} kg" for k in range(21)] * 2 + ["5 lb"], "refused"),
        ([f"{k}k" for k in range(1, 30)] + ["900"], "refused"),
        ([f"${k}{'KM'[k % 2]}" for k in range(1, 30)], "refused"),
        (["$51M", "$900K", "$2M"] * 9, "text"),
        (["2WD", "4WD"] * 9, "text"),
        (["3d", "6m", "1d"] * 9, "text"),
        ([f"{k} Market 20" for k in range(1, 29)] * 2, "text"),
    ],
)
def test_the_kind_of_a_column_that_could_be_numbers(cells, kind):
    if kind == "refused":
        with pytest.raises(ValueError, match="not a number"):
            reader(cells)
    else:
        assert reader(cells)[0].columns_.loc["c", "kind"] == kind


@pytest.mark.parametrize("stray", ["-", "unknown", "0000-00-00", 44400])
def test_a_stray_cell_among_dates_is_named_and_a_date_among_words_is_not(stray, recwarn):
    days = list(pd.date_range("2021-01-01", periods=30))
    assert reader([*days[:8], "n/a", "?"] * 2)[0].columns_.loc["c", "kind"] == "date"
    assert reader([days[0], stray, "oak", "ash"] * 2)[0].columns_.loc["c", "kind"] == "text"
    assert not recwarn
    with pytest.raises(ValueError, match=f"row 30 .*'{stray}' is no date"):
        reader([*days, *[stray] * 9])
    with pytest.warns(UserWarning, match=f"'{stray}' among few distinct dates, so it is text"):
        reader([*days[:8], stray, stray] * 2)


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


@pytest.mark.parametrize(
    "spelling", ["{} cc", "{}km/h", "${}", "{} €", "{} m²", "{} sq ft", "{}°C"]
)
def test_one_unit_in_every_cell_leaves_numbers(spelling):
    values = [-3.5, 0.25, 1, 2, 40, 1200]
    model, read = reader([*map(spelling.format, values), "n/a"])
    assert model.training_rows_[:6, 0].tolist() == values
    assert read([spelling.format(7), "8", 9]).tolist() == [7, 8, 9]
    with pytest.raises(ValueError, match=r"row 1 .*'2 yd' is not a number in"):
        read(["1", "2 yd"])


def test_a_percentage_is_a_share_and_a_model_of_bare_numbers_takes_no_unit():
    assert reader([f"{k}%" for k in range(0, 90, 10)])[1](["25%", 0.5]).tolist() == [0.25, 0.5]
    with pytest.raises(ValueError, match="'1 kg' is text"):
        reader(np.arange(9.0))[1]([f"{k} kg" for k in range(1, 9)])


def test_a_long_number_is_not_taken_for_the_level_beside_it():
    read = reader(pd.Categorical([str(10**18), "5"] * 9))[1]
    assert read([10**18, 10**18 + 1]).tolist() == [0, 2]
