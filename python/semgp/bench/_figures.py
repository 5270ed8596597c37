"""The figures of a report, as PNG."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from .. import plot
from .._support import require
from ._statistics import MOST_COMPARED

_Methods = dict[str, pd.DataFrame]


def _panels(count: int, height: float = 3.4) -> Any:
    figure = require("matplotlib.figure", "bench").Figure(
        (4.2 * count, height), layout="constrained"
    )
    return figure, figure.subplots(1, count, squeeze=False)[0]


def _arrays(runs: pd.DataFrame, name: str) -> list[dict[str, Any]]:
    return [arrays for arrays in runs["arrays"] if name in arrays]


def _median_curve(curves: list[dict[str, Any]], name: str) -> tuple[Any, Any]:
    """A run that stopped early keeps its last error."""
    steps = max((curve["generation"] for curve in curves), key=lambda each: each[-1])
    return steps, np.median(
        [np.interp(steps, curve["generation"], curve[name]) for curve in curves], axis=0
    )


def _blow_up_limit(errors: Any) -> float:
    """Five times the lower median. An error above it would flatten the others in a plot."""
    return float(5 * np.sort(errors)[(len(errors) - 1) // 2])


def _draw_curves(ax: Any, methods: _Methods, name: str, final: str) -> None:
    lows, highs = [], []
    for index, runs in enumerate(methods.values()):
        if curves := _arrays(runs, name):
            steps, values = _median_curve(curves, name)
            ax.plot(steps, values, color=f"C{index}", linewidth=1.2)
        elif final == "test_rmse":
            values = np.array([runs[final].median()])
            ax.axhline(values[0], color=f"C{index}", linewidth=1, linestyle="--")
        else:
            continue
        lows.append(values.min())
        highs.append(values[len(values) // 20 :].max())
    # The first generations, and a method that blew up, would flatten everything else.
    if lows and np.isfinite(min(lows)):
        limit = _blow_up_limit(highs)
        top = max(high for high in highs if high <= limit)
        if min(lows) < top < np.inf:
            ax.set_ylim(min(lows) - 0.05 * (top - min(lows)), top + 0.15 * (top - min(lows)))
    ax.set(xlabel="generation")
    ax.locator_params(axis="x", nbins=5)


def _draw_boxes(ax: Any, methods: _Methods) -> None:
    errors = [runs["test_rmse"][np.isfinite(runs["test_rmse"])] for runs in methods.values()]
    boxes = ax.boxplot(
        errors,
        orientation="horizontal",
        tick_labels=list(methods),
        patch_artist=True,
        medianprops={"color": "black"},
    )
    for index, (box, label) in enumerate(zip(boxes["boxes"], ax.get_yticklabels(), strict=True)):
        box.set_facecolor(f"C{index}")
        label.set_color(f"C{index}")  # the labels are the curves' legend too
    ax.invert_yaxis()
    ax.locator_params(axis="x", nbins=5)
    ax.set_title("test RMSE")
    # Runs that blew up are left off the axis, and counted at its edge.
    everything = np.concatenate(errors)
    limit = _blow_up_limit(everything) if everything.size else 0
    if limit <= 0 or everything.max() <= limit:
        return
    low, top = everything.min(), everything[everything <= limit].max()
    margin = 0.05 * (top - low or top)
    ax.set_xlim(low - margin, top + margin)
    for row, values in enumerate(errors, 1):
        if beyond := (values > limit).sum():
            label = f"{beyond} more, to {values.max():.3g}"
            ax.text(1.02, row, label, transform=ax.get_yaxis_transform(), va="center")


def _overview(methods: _Methods) -> Any:
    traced = [
        (name, final, title)
        for name, final, title in (
            ("train_error", "train_rmse", "training"),
            ("eval_error", "test_rmse", "test"),
        )
        if any(_arrays(runs, name) for runs in methods.values())
    ]
    figure, axes = _panels(len(traced) + 1, max(3.0, 0.3 * len(methods)))
    for ax, (name, final, title) in zip(axes, traced, strict=False):
        _draw_curves(ax, methods, name, final)
        ax.set_title(f"median {title} error")
    _draw_boxes(axes[-1], methods)
    return figure


def _recorded(runs: pd.DataFrame, name: str) -> dict[str, list[dict[str, Any]]]:
    first_split = runs[runs["fold"] == 0]
    groups = first_split.groupby("method", sort=False)
    return {str(method): found for method, group in groups if (found := _arrays(group, name))}


def _mdd(recorded: dict[str, list[dict[str, Any]]]) -> Any:
    """The mean over the first fold's runs, and the difference of the first two methods."""
    means, step = {}, 1.0
    for method, runs in recorded.items():
        means[method] = np.mean(
            [run["mdd"] for run in runs if run["mdd"].shape == runs[0]["mdd"].shape], axis=0
        )
        step = runs[0]["generation"][-1] / max(1, len(runs[0]["generation"]) - 1)
    pair = list(means)[:2]
    differs = len(pair) == 2 and means[pair[0]].shape == means[pair[1]].shape
    figure, axes = _panels(len(means) + differs)
    for ax, (method, mean) in zip(axes, means.items(), strict=False):
        plot.mdd(mean, ax, step=step).set_title(method)
    if differs:
        plot.mdd_difference(means[pair[0]], means[pair[1]], axes[-1], step=step).set_title(
            " less ".join(pair)
        )
    return figure


def _changes(recorded: dict[str, list[dict[str, Any]]]) -> Any:
    figure, axes = _panels(len(recorded))
    for ax, (method, runs) in zip(axes, recorded.items(), strict=True):
        plot.mutation_changes(runs[0]["mutation_changes"], ax).set_title(method)
    return figure


def figures(compared: pd.DataFrame, fits: pd.DataFrame) -> Iterator[bytes]:
    """One data set's figures. `compared` has the methods as the tables do, `fits` as they ran."""
    grouped = compared.groupby("method", sort=False)
    shown = grouped["test_rmse"].median().nsmallest(MOST_COMPARED).index
    methods = {str(method): runs for method, runs in grouped if method in shown}
    if grouped.ngroups > len(shown):
        fits = fits[fits["method"].isin(shown)]
    with require("matplotlib", "bench").rc_context(
        {"text.parse_math": False, "text.usetex": False, "font.size": 9}
    ):
        drawn = [_overview(methods)]
        if grouped.ngroups > len(shown):
            drawn[0].suptitle(f"the best {len(shown)} of {grouped.ngroups} methods")
        for name, draw in (("mdd", _mdd), ("mutation_changes", _changes)):
            if recorded := _recorded(fits, name):
                drawn.append(draw(recorded))
        for figure in drawn:
            file = io.BytesIO()
            figure.savefig(file, format="png", dpi=100)
            yield file.getvalue()
