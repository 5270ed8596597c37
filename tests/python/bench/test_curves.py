"""What a study traces of a run, and the axes that it draws that against."""

from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from studying import TABLE, method, noise, studied

import semgp
from semgp import bench
from semgp.bench import _curves
from semgp.bench._metrics import Metric

pytestmark = pytest.mark.usefixtures("scratch")
RANDOM = TABLE + 'splits.kind = "random"\n'
OWN = r"""
import time
class Counter:
    calls = 0
    def __init__(self, every=1):
        self.every = every
    def __call__(self, first, count=None, rng=None):
        if count:
            self.calls += 1
            first.record("size", -1)
            return rng.integers(len(first), size=count)
        if first.generation % self.every == 0:
            first.record(r"calls/{0} $\x{", self.calls)
        return first.generation == 250
class Echo:
    def on_fit_start(self, X, y):
        self.rows = len(y)
    def __call__(self, progress):
        progress.record("seen", progress.train_error)
        progress.record("rows", self.rows)
class Prepared(Counter):
    def on_fit_start(self, X, y):
        time.sleep(0.4)
def nap(progress):
    time.sleep(0.4)
"""


def test_a_run_is_one_fit_which_tracing_does_not_change():
    names = "GSGP", "GP", "SLIMGSGP", "SLIM", "BoostedGSGP", "RVM"
    methods = "".join(method(f"{name}Regressor", "params.generations = 4") for name in names)
    bare = studied(RANDOM + "curves = false\n" + methods, out="bare")
    with mock.patch.object(semgp._core, "fit", wraps=semgp._core.fit) as fit:
        traced = studied(RANDOM + methods)
    assert fit.call_count == len(names)
    for run, other in zip(traced.itertuples(), bare["arrays"], strict=True):
        assert np.array_equal(run.arrays["test_predictions"], other["test_predictions"])
        assert np.array_equal(run.arrays["evaluations"], other["evaluations"])
        assert run.arrays["eval_error"][-1] == pytest.approx(run.test_rmse)
        assert (np.diff(run.arrays["seconds"]) > 0).all()
        assert run.arrays["seconds"][-1] < run.fit_seconds
    for run in traced[:3].itertuples():
        assert run.arrays["size"][-1] == run.size
    assert "size" not in traced["arrays"][names.index("RVM")]  # which has no formula


def test_tracing_counts_neither_in_the_time_nor_against_its_limit():
    Path("own.py").write_text(OWN)
    params = "params = { population_size = 4, generations = 2, max_time = 0.39 }"
    run = studied(RANDOM + method("GPRegressor", params, 'callback = "own.py:nap"')).iloc[0]
    assert run["arrays"]["generation"].tolist() == [0, 1, 2] and run["fit_seconds"] < 0.39


def test_what_a_hook_prepares_counts_in_the_time_and_against_its_limit():
    Path("own.py").write_text(OWN)
    params = "params = { population_size = 4, generations = 2, max_time = 0.39 }"
    with pytest.warns(UserWarning, match="max_time ran out"):
        runs = studied(RANDOM + method("GPRegressor", params, 'selection = "own.py:Prepared"'))
    assert runs["arrays"][0]["generation"].tolist() == [0]
    assert runs["arrays"][0]["seconds"][0] >= 0.4


def test_what_a_hook_or_a_callback_records_reaches_the_results_and_a_figure():
    Path("own.py").write_text(OWN)
    hooks = 'selection = "own.py:Counter"', 'callback = "own.py:Counter"'
    params = "params = { population_size = 4, generations = 300, callback.every = 7 }"
    run = studied(RANDOM + method("GPRegressor", params, *hooks)).iloc[0]
    calls = run["arrays"][r"recorded.calls/{0} $\x{"]
    assert calls[::7].tolist() == list(range(0, 251, 7)) and np.isfinite(calls).sum() == 36
    assert run["arrays"]["recorded.size"][-1] == -1 and run["arrays"]["size"][-1] == run["size"]
    drawn = bench.report("out", axis="seconds").with_name("1-t-recorded.svg").read_text()
    assert r"calls/{0} $\x{" in drawn and "<!-- seconds -->" in drawn
    with pytest.raises(ValueError, match="axis must be one of"):
        bench.report("out", axis="days")
    with pytest.raises(ValueError, match="evolving estimators take a callback"):
        studied(RANDOM + method("KNNRegressor", hooks[1]), out="other")


@pytest.mark.parametrize(("dearer", "scale"), [(2, "linear"), (100, "log")])
def test_each_curve_lies_at_its_own_evaluations(dearer, scale):
    def runs(cost):
        steps = np.array([0, 2, 4])
        own = np.array([np.nan, 5, np.nan, 7, np.nan])
        arrays = {"generation": steps, "evaluations": cost * steps, "recorded.own": own}
        return pd.DataFrame({"arrays": [arrays]})

    ax, series = Figure().subplots(), _curves.Series("recorded.own", "", "own")
    _curves.curves(ax, {"a": runs(1), "b": runs(dearer)}, series, "RMSE", "evaluations")
    assert ax.lines[1].get_xydata().tolist() == [[dearer, 5], [3 * dearer, 7]]
    assert ax.get_xscale() == scale


def test_each_point_of_a_curve_is_of_the_same_runs():
    def run(last, value):
        values = np.full(last + 1, value)
        return {"generation": np.arange(last + 1), "train_error": values, "recorded.own": values}

    methods = {"a": pd.DataFrame({"arrays": [run(1, 1.0), run(2, 3.0), run(3, 9.0)]})}
    own = _curves.Series("recorded.own", "", "own")
    for series, medians in ((_curves.SERIES[0], [3, 3, 3, 3]), (own, [3, 3, 3])):
        _curves.curves(ax := Figure().subplots(), methods, series, "RMSE", "generation")
        assert ax.lines[0].get_ydata().tolist() == medians


@pytest.mark.parametrize(("delay", "steps"), [(1.5, [1, 2, 3, 3.5, 4.5]), (50, [1, 2, 3])])
def test_one_late_run_neither_moves_a_curve_nor_stretches_it_far(delay, steps):
    def run(late):
        seconds = np.arange(1.0, 4) + late
        return {
            "generation": np.arange(3),
            "seconds": seconds,
            "train_error": np.array([9.0, 5, 4]),
        }

    methods = {"a": pd.DataFrame({"arrays": [run(0), run(delay), run(0)]})}
    _curves.curves(ax := Figure().subplots(), methods, _curves.SERIES[0], "RMSE", "seconds")
    assert ax.lines[0].get_xdata().tolist() == steps
    assert ax.lines[0].get_ydata().tolist() == [9, 5, 4, 4, 4][: len(steps)]


def test_an_infinite_record_leaves_the_others_their_axis():
    run = {"generation": np.arange(3), "recorded.own": np.array([1, np.inf, 3])}
    methods, own = {"a": pd.DataFrame({"arrays": [run]})}, _curves.Series("recorded.own", "", "")
    _curves.curves(ax := Figure().subplots(), methods, own, "RMSE", "generation")
    assert ax.lines[0].get_ydata().tolist() == [1, 3] and ax.get_ylim()[1] < 4


@pytest.mark.parametrize(
    ("name", "params"),
    [("GSGP", {"metric": "mae"}), ("BoostedGSGP", {"loss": "absolute_error"})],
)
def test_a_callback_sees_the_methods_own_error_and_the_curve_has_the_rmse(name, params):
    Path("own.py").write_text(OWN)
    lines = [f'params.{key} = "{value}"' for key, value in params.items()]
    lines += ["params.generations = 9", 'callback = "own.py:Echo"']
    run = studied(RANDOM + method(f"{name}Regressor", *lines)).iloc[0]
    arrays, table = run["arrays"], pd.read_csv("t.csv")
    rows = table.iloc[arrays["rows_trained"]]
    alone = getattr(semgp, f"{name}Regressor")(generations=9, random_state=run["seed"], **params)
    alone.fit(rows[["a", "b"]], rows["y"])
    assert arrays["recorded.seen"][:-1] == pytest.approx(alone.history_["train_error"][:-1])
    assert arrays["train_error"][-1] == pytest.approx(run["train_rmse"])
    assert (arrays["train_error"] > arrays["recorded.seen"]).all()
    assert arrays["test_target"] == pytest.approx(table["y"][arrays["rows_tested"]])
    assert (arrays["recorded.rows"] == len(rows)).all()


def test_class_weights_leave_the_curves_unweighted():
    table = noise(90).assign(y=lambda rows: np.where(rows["a"] + rows["y"] > 1.3, "rare", "usual"))
    params = "params = { generations = 9, class_weight = { rare = 9 } }"
    text = RANDOM + 'metric = "neg_log_loss"\n' + method("BoostedGSGPClassifier", params)
    run = studied(text, table).iloc[0]
    for curve, score in (("train_error", "train_score"), ("eval_error", "test_score")):
        assert run["arrays"][curve][-1] == pytest.approx(run[score], rel=1e-5)


def test_a_huge_size_leaves_room_for_small_ones_and_a_diversity_of_0_leaves_no_gap():
    sizes = {str(size): pd.DataFrame({"size": [size], "test": [1.0]}) for size in (10, 1e3, 1e18)}
    _curves.sizes(ax := Figure().subplots(), sizes, Metric("rmse"))
    left, middle, right = ax.transData.transform([(1, 1), (3, 1), (18, 1)])[:, 0]
    assert middle - left > (right - left) / 4
    run = {"generation": [0, 2], "probed_generation": [0, 1, 2], "diversity": [3.0, 0, 0.1]}
    methods = {"a": pd.DataFrame({"arrays": [run]})}
    _curves.curves(ax := Figure().subplots(), methods, _curves.SERIES[3], "RMSE", "generation")
    assert len(drawn := ax.lines[0].get_xydata()) == 3 and ax.get_ylim()[0] <= 0
    assert np.isfinite(ax.transData.transform(drawn)).all()
