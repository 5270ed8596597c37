"""The figures of a report."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from .. import plot
from .._support import require
from . import _curves as draw
from ._curves import SERIES, Methods, Series, arrays_with, style_of
from ._metrics import Metric
from ._statistics import LEVEL, MOST_COMPARED, critical_difference
from ._trace import RECORDED

Saved = tuple[str, str, bytes]  # a figure's name, a format, and its bytes in that format
# Fonts go into a PDF as TrueType, which journals ask for.
_STYLE = {"text.parse_math": False, "text.usetex": False, "font.size": 9, "pdf.fonttype": 42}


def _panels(count: int, height: float = 3.4, rows: int = 1, width: float = 4.2) -> Any:
    size = width * count, height
    figure = require("matplotlib.figure", "bench").Figure(size, layout="constrained")
    return figure, figure.subplots(rows, count, squeeze=False).ravel()


def _add_legend(figure: Any, methods: Methods, shown: list[str]) -> None:
    line, places = require("matplotlib.lines", "bench").Line2D, list(methods)
    figure.legend(
        [line([], [], **style_of(places.index(method))) for method in shown],
        shown,
        loc="outside lower center",
        ncols=max(1, min(4, int(10.7 * figure.get_figwidth()) // max(map(len, methods)))),
        frameon=False,
    )


def _curves(methods: Methods, traced: list[Series], error: str, axis: str) -> Any:
    if not traced:
        return None
    rows = -(-len(traced) // 2)
    figure, axes = _panels(2, 2.8 * rows + 0.2 * -(-len(methods) // 2), rows)
    drawn: set[str] = set()
    for ax, series in zip(axes, traced, strict=False):
        drawn |= draw.curves(ax, methods, series, error, axis)
    for ax in axes[len(traced) :]:
        ax.remove()
    _add_legend(figure, methods, [name for name in methods if name in drawn])
    return figure


def _sizes(methods: Methods, metric: Metric) -> Any:
    sized = [method for method, runs in methods.items() if runs["size"].notna().any()]
    if not sized:
        return None
    figure, [ax] = _panels(1, 3.2 + 0.1 * len(sized), width=6.5)
    draw.sizes(ax, methods, metric)
    _add_legend(figure, methods, sized)
    return figure


def _boxes(methods: Methods, metric: Metric) -> Any:
    figure, [ax] = _panels(1, 1 + 0.3 * len(methods), width=6.5)
    draw.boxes(ax, methods, metric)
    return figure


def _recorded(runs: pd.DataFrame, name: str) -> dict[str, list[dict[str, Any]]]:
    first_split = runs[runs["fold"] == 0]
    groups = first_split.groupby("method", sort=False)
    return {str(method): found for method, group in groups if (found := arrays_with(group, name))}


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


def _critical_differences(ranks: pd.Series, gap: float) -> Any:
    """After Demšar (2006): a bar joins methods whose mean ranks differ by less than the gap."""
    values, count = ranks.to_numpy(), len(ranks)
    reach = np.searchsorted(values, values + gap) - 1
    bars = [
        (values[i], values[j]) for i, j in enumerate(reach) if j > max(i, reach[i - 1] * (i > 0))
    ]
    top, half = 0.4 * len(bars) + 1, -(-count // 2)
    figure, [ax] = _panels(1, 1.1 + 0.24 * (top + half), width=8.4)
    for row, ends in enumerate(bars):
        ax.plot(ends, [0.5 + 0.4 * row] * 2, "k", lw=3, solid_capstyle="projecting", clip_on=False)
    for place, (method, rank) in enumerate(ranks.items()):
        left = place < half
        edge, depth = (0.9, top + place) if left else (count + 0.1, top + count - 1 - place)
        ax.plot([rank, rank, edge], [0, depth, depth], color="0.3", linewidth=0.8, clip_on=False)
        ax.text(
            edge, depth, f" {method} ({rank:.2f}) ", ha="right" if left else "left", va="center"
        )
    ax.set(xlim=(1, count), ylim=(top + half - 0.5, 0), yticks=[])
    ax.locator_params(axis="x", integer=True)
    ax.xaxis.tick_top()
    ax.spines[["left", "right", "bottom"]].set_visible(False)
    return figure


def _saved(drawn: dict[str, Any], title: str) -> Iterator[Saved]:
    for name in filter(drawn.get, drawn):
        drawn[name].suptitle(title)
        for form in ("png", "pdf", "svg"):
            file = io.BytesIO()
            drawn[name].savefig(file, format=form, dpi=100 if form == "png" else 300)
            drawn[name].set_layout_engine("none")  # once is enough, and it is slow
            yield name, form, file.getvalue()


def rank_figure(losses: pd.DataFrame, metric: Metric) -> Iterator[Saved]:
    """From a row for each data set, and a column for each method."""
    datasets, methods = losses.shape
    if datasets < 2 or not 2 <= methods <= MOST_COMPARED:
        return
    gap = critical_difference(methods, datasets)
    title = f"Mean rank by test {metric.label}. Critical difference: {gap:.2f} (Nemenyi, {LEVEL})"
    title += ".\nThe data sets are too few for any ranks to differ by that." * (gap > methods - 1)
    with require("matplotlib", "bench").rc_context(_STYLE):
        ranks = losses.rank(axis=1).mean().sort_values()
        yield from _saved({"critical-difference": _critical_differences(ranks, gap)}, title)


def figures(
    title: str, compared: pd.DataFrame, fits: pd.DataFrame, metric: Metric, axis: str
) -> Iterator[Saved]:
    """One data set's figures.

    `compared` has the methods as the tables do, and `fits` as they ran.
    """
    grouped = compared.groupby("method", sort=False)
    shown = grouped["loss"].median().nsmallest(MOST_COMPARED).index
    methods = {str(method): runs for method, runs in grouped if method in shown}
    if grouped.ngroups > len(shown):
        fits = fits[fits["method"].isin(shown)]
        title += f": the best {len(shown)} of {grouped.ngroups} methods"
    curves = [arrays for runs in methods.values() for arrays in arrays_with(runs, "generation")]
    axis = axis if all(axis in curve for curve in curves) else "generation"
    names = sorted({name for curve in curves for name in curve})
    own = [Series(name, "", name[len(RECORDED) :]) for name in names if name.startswith(RECORDED)]
    with require("matplotlib", "bench").rc_context(_STYLE):
        error = "log loss" if "log loss" in set(compared["curve_error"]) else "RMSE"
        drawn = {
            "curves": _curves(
                methods, [each for each in SERIES if each.name in names], error, axis
            ),
            "recorded": _curves(methods, own[:MOST_COMPARED], error, axis),
            "errors": _boxes(methods, metric),
            "sizes": _sizes(methods, metric),
        }
        for name, figure_of in (("mdd", _mdd), ("mutation_changes", _changes)):
            if recorded := _recorded(fits, name):
                drawn[name] = figure_of(recorded)
        if len(own) > MOST_COMPARED:
            drawn["recorded"].supylabel(f"The first {MOST_COMPARED} of {len(own)} recorded names")
        yield from _saved(drawn, title)
