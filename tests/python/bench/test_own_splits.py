"""A data set's own splits, by group and by time."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from studying import method, noise, reported, studied

import semgp
from semgp.bench._data import Source

pytestmark = pytest.mark.usefixtures("scratch")
# Its target is the row's number, and it predicts the set of the rows that it learnt from.
SPY = """
from sklearn.dummy import DummyRegressor
class Spy(DummyRegressor):
    def fit(self, X, y):
        assert X.shape[1] == 2
        return super().fit(X, 0 * y + (2**y).sum())
"""


def splits_of(keys):
    Path("spy.py").write_text(SPY)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(48) // 4, "D")
    table = (
        noise(48).assign(y=range(48), shop=list("pqrstu") * 8, day=days).sample(48, random_state=0)
    )
    keys += ', columns = ["a", "b"]'
    text = f'repeats = 2\ndatasets = [{{ file = "t.csv", target = "y", {keys} }}]\n'
    for run in studied(text + method("spy.py:Spy"), table)["arrays"]:
        learnt = round(run["test_predictions"][0])
        yield np.array([i for i in range(48) if learnt >> i & 1]), run["test_target"]


@pytest.mark.parametrize("splits", ['{ kind = "kfold", folds = 3 }', '{ kind = "random" }'])
@pytest.mark.parametrize(
    "keys", ['group = "shop"', 'order_by = "day"', 'group = "shop", order_by = "day"']
)
def test_test_rows_are_of_other_groups_or_later_days(keys, splits):
    found = list(splits_of(f"{keys}, splits = {splits}"))
    assert len(found) == (6 if "kfold" in splits else 2)
    for train, test in found:
        assert bool(set(train % 6) & set(test % 6)) == ("day" in keys)
        assert "day" not in keys or train.max() // 4 < test.min() // 4
    assert reported("splits")["splits"][0] == len(found) / (2 if "day" in keys else 1)


def test_too_few_groups_are_refused():
    with pytest.raises(ValueError, match="too few rows, groups or times"):
        list(splits_of('group = "shop", splits = { kind = "kfold", folds = 7 }'))


@pytest.mark.filterwarnings("ignore:.*'shop' is left out")
def test_boosting_holds_out_whole_groups_too(monkeypatch):
    seen, fit = [], semgp.BoostedGSGPRegressor.fit
    monkeypatch.setattr(
        semgp.BoostedGSGPRegressor, "fit", lambda *a, **k: (seen.append(k), fit(*a, **k))
    )
    text = 'curves = false\ndatasets = [{ file = "t.csv", target = "y", group = "shop" }]\n'
    studied(
        text + method("BoostedGSGPRegressor", "params.generations = 2"),
        noise().assign(shop=list("pqrst") * 12),
    )
    assert [len(set(each["groups"])) for each in seen] == [4] * 5


def test_a_data_set_declares_the_kinds_of_its_columns():
    noise(48).assign(zip=np.arange(48) % 4).to_csv("t.csv", index=False)
    keys = {"file": "t.csv", "target": "y", "types": ["zip=text"]}
    assert Source.parse(keys, "datasets", Path(), {}).load().X["zip"].dtype == "category"
