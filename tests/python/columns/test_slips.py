"""Input that is nearly right: it works, or one message says what to mend."""

import numpy as np
import pandas as pd
import polars
import pytest

import semgp
from support import messy_table, small

X, y = messy_table()


@pytest.fixture(scope="module")
def model():
    return small("boosted").fit(X, y)


def test_one_row_of_a_frame_and_a_lazy_frame_are_predicted(model):
    expected = model.predict(X)
    assert [model.predict(X.iloc[i])[0] for i in range(12)] == expected[:12].tolist()
    assert np.array_equal(model.predict(polars.from_pandas(X).lazy()), expected)
    with pytest.raises(ValueError, match=r"(?s)Expected 2D array.*'oak'"):
        model.predict(["oak", 1.5])


def test_several_eval_pairs_are_refused_by_name_and_two_rows_are_not(data):
    for pairs in ([data, data], [list(data), list(data)], [data] * 3):
        with pytest.raises(ValueError, match=r"one pair \(X, y\)"):
            small("boosted").fit(*data, eval_set=pairs)
    two_rows = [data[0][:2].tolist(), data[1][:2]]
    assert "eval_error" in small("boosted").fit(*data, eval_set=two_rows).history_


def test_a_prediction_gives_one_warning_with_the_worst_row_first(model, recwarn):
    new = X.dropna().head(6).reset_index(drop=True)
    new.loc[1, "size"], new.loc[4, "size"], new.loc[2, "size"] = 99, -999, np.nan
    new.loc[3, "kind"] = "elm"
    model.predict(new)
    [far, level, gap] = str(recwarn.pop().message).split(";\n")
    assert "2 of 6 rows lie far outside" in far and "row 4 in 'size', row 1 in 'size' (" in far
    assert "'elm'" in level and "had no gaps" in gap and not recwarn


def test_a_gap_code_in_the_target_is_named_and_a_long_tail_is_not(data, recwarn):
    semgp.KNNRegressor().fit(data[0], np.exp(data[1] / 5).round())
    assert not recwarn
    with pytest.warns(UserWarning, match="y has -9999 in 3 rows"):
        semgp.KNNRegressor().fit(data[0], np.r_[[-9999] * 3, data[1][3:]])


def test_a_target_of_dates_or_durations_is_refused_and_such_weights_are_not():
    waits = X["day"] - pd.Timestamp("2020-01-01")
    for target, cause in ((X["day"], "a date, not a number"), (waits, "y holds times")):
        for form in (target, target.to_numpy(), list(target)):
            with pytest.raises(ValueError, match=cause):
                small("knn").fit(X, form)
    days = waits / pd.Timedelta(days=1)
    by_waits, by_days = (small("knn").fit(X, days, each).predict(X) for each in (waits, days))
    assert np.array_equal(by_waits, by_days)


def test_classes_that_differ_in_letter_case_are_both_named(data, recwarn):
    labels = np.where(data[1] > 45, "high", "low")
    classifier = semgp.BoostedGSGPClassifier(generations=1)
    classifier.fit(data[0], labels)
    assert not recwarn
    with pytest.warns(UserWarning, match="'LOW' and 'low' differ only in letter case"):
        classifier.fit(data[0], ["LOW", *labels[1:]])
