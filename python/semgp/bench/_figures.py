"""The figures of a report."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from .. import plot
from .._support import require
from ._curves import SERIES, Methods, arrays_with, draw_boxes, draw_curves, style_of
from ._statistics import MOST_COMPARED

# Fonts go into a PDF as TrueType, which journals ask for.
_STYLE = {"text.parse_math": False, "text.usetex": False, "font.size": 9, "pdf.fonttype": 42}


def _panels(count: int, height: float = 3.4, rows: int = 1) -> Any:
    figure = require("matplotlib.figure", "bench").Figure(
        (4.2 * count, height), layout="constrained"
    )
    return figure, figure.subplots(rows, count, squeeze=False).ravel()


def _curves(methods: Methods) -> Any:
    traced = [
        each for each in SERIES if any(arrays_with(runs, each.name) for runs in methods.values())
    ]
    if not traced:
        return None
    rows = -(-len(traced) // 2)
    figure, axes = _panels(2, 2.8 * rows + 0.2 * -(-len(methods) // 2), rows)
    for ax, series in zip(axes, traced, strict=False):
        draw_curves(ax, methods, series)
    for ax in axes[len(traced) :]:
        ax.remove()
    line = require("matplotlib.lines", "bench").Line2D
    figure.legend(
        [line([], [], **style_of(index)) for index in range(len(methods))],
        list(methods),
        loc="outside lower center",
        ncols=max(1, min(4, 90 // max(map(len, methods)))),
        frameon=False,
    )
    return figure


def _boxes(methods: Methods) -> Any:
    figure, [ax] = _panels(1, 1 + 0.3 * len(methods))
    figure.set_figwidth(6.5)
    draw_boxes(ax, methods)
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


def figures(
    title: str, compared: pd.DataFrame, fits: pd.DataFrame
) -> Iterator[tuple[str, str, bytes]]:
    """Each of one data set's figures: its name, a format, and its bytes in that format.

    `compared` has the methods as the tables do, and `fits` as they ran.
    """
    grouped = compared.groupby("method", sort=False)
    shown = grouped["test_rmse"].median().nsmallest(MOST_COMPARED).index
    methods = {str(method): runs for method, runs in grouped if method in shown}
    if grouped.ngroups > len(shown):
        fits = fits[fits["method"].isin(shown)]
        title += f": the best {len(shown)} of {grouped.ngroups} methods"
    with require("matplotlib", "bench").rc_context(_STYLE):
        drawn = {"curves": _curves(methods), "errors": _boxes(methods)}
        for name, draw in (("mdd", _mdd), ("mutation_changes", _changes)):
            if recorded := _recorded(fits, name):
                drawn[name] = draw(recorded)
        for name in filter(drawn.get, drawn):
            drawn[name].suptitle(title)
            for form in ("png", "pdf", "svg"):
                file = io.BytesIO()
                drawn[name].savefig(file, format=form, dpi=100 if form == "png" else 300)
                drawn[name].set_layout_engine("none")  # once is enough, and it is slow
                yield name, form, file.getvalue()
