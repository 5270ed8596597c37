"""The panels that compare methods on one data set: curves, box plots and sizes."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ._metrics import Metric

Methods = dict[str, pd.DataFrame]
AXES = ("evaluations", "seconds", "generation")


class Series(NamedTuple):
    name: str  # among a run's arrays
    steps: str  # the array of its generations, or "" if it has them all
    label: str


SERIES = [
    Series("train_error", "generation", "training {}"),
    Series("eval_error", "generation", "test {}"),
    Series("size", "probed_generation", "formula's nodes (double-log scale)"),
    Series("diversity", "probed_generation", "semantic diversity"),
]


_MARKERS = "osvDP*X<>ph"  # one more than the colours, so that the pairs differ too
_STRAGGLER = 2  # times the median run's length. One run beyond that would squeeze every curve.


def style_of(index: int) -> dict[str, Any]:
    """Print has no colour."""
    return {"color": f"C{index}", "marker": _MARKERS[index % len(_MARKERS)], "markersize": 4.5}


def arrays_with(runs: pd.DataFrame, name: str) -> list[dict[str, Any]]:
    return [arrays for arrays in runs["arrays"] if name in arrays]


def _points(curve: dict[str, Any], series: Series, axis: str) -> tuple[Any, Any]:
    """An error that is not finite blew up. Any other such value has no place on an axis."""
    values = np.asarray(curve[series.name])
    steps = np.interp(curve.get(series.steps, range(len(values))), curve["generation"], curve[axis])
    known = np.isfinite(values) | (series.steps == "generation")
    return steps[known], values[known]


def _quartiles(curves: list[tuple[Any, Any]], lasts: bool) -> tuple[Any, Any]:
    """A run that has ended keeps its last value, so that each point is of the same runs. Unless
    that value `lasts` as its model does, the curve ends when half of the runs have.
    """
    by_end = sorted((steps for steps, _ in curves), key=lambda each: each[-1])
    steps = by_end[len(curves) // 2]
    if lasts:
        longest = [each for each in by_end if each[-1] <= _STRAGGLER * steps[-1]][-1]
        steps = np.r_[steps, longest[longest > steps[-1]]]
    with np.errstate(all="ignore"):
        values = np.nan_to_num([np.interp(steps, *curve) for curve in curves], nan=np.inf)
        return steps, np.quantile(values, [0.25, 0.5, 0.75], axis=0)


def _blow_up_limit(errors: Any) -> float:
    """Five times the lower median. An error above it would flatten the others in a plot."""
    return float(5 * np.sort(errors)[(len(errors) - 1) // 2])


def _error_limits(medians: list[Any]) -> tuple[float, float] | None:
    """The first generations, and a method that blew up, would flatten everything else."""
    low = min(np.nan_to_num(values, nan=np.inf).min() for values in medians)
    highs = [np.nan_to_num(values[len(values) // 20 :], nan=np.inf).max() for values in medians]
    top = max(high for high in highs if high <= max(_blow_up_limit(highs), min(highs)))
    return (low - 0.08 * (top - low), top + 0.15 * (top - low)) if low < top < 1e300 else None


def _label_plainly(axis: Any) -> None:
    """A logarithmic scale's usual labels are maths, which stays text here."""
    low, high = axis.get_view_interval()
    if low > 0 and high < 100 * low:  # whole powers of ten would be too few
        places = (1, 2, 5) if high > 10 * low else range(1, 10)
        ticks = np.outer(10 ** np.arange(np.floor(np.log10(low)), np.log10(high)), places)
        axis.set_ticks(ticks[(low <= ticks) & (ticks <= high)])
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter("")


def _label_as_nodes(axis: Any) -> None:
    """For a logarithm of nodes on a logarithmic scale, where 1e18 leaves room for 10 and 100."""
    low, high = axis.get_view_interval()
    counts = [1, 3, 10, 30, 100, 300] if high < 6 else [1, 10, 30, 100]
    places = [*np.log10(counts), 3, 4, 6, 9, 13, 18, 50, 100, 300]
    ticks = [place for place in places if low <= place <= high] or [low, high]
    axis.set_ticks(ticks, [f"{10**at:.0f}" if at < 4 else f"1e{at:.0f}" for at in ticks])


def curves(ax: Any, methods: Methods, series: Series, error: str, axis: str) -> set[str]:
    """Medians, in a band between the quartiles. A triangle marks one that ends above the scale.

    Returns the methods that it drew.
    """
    medians, ends = {}, []
    shade = {"alpha": min(0.2, 0.5 / len(methods)), "linewidth": 0}
    for index, runs in enumerate(methods.values()):
        points = [_points(curve, series, axis) for curve in arrays_with(runs, series.name)]
        if points := [each for each in points if len(each[0])]:
            steps, quartiles = _quartiles(points, series in SERIES)
            lower, medians[index], upper = (
                np.log10(quartiles) if series.name == "size" else quartiles
            )
            spacing = max(1, len(steps) // 5)
            marked = (spacing * (index + 1) // (len(methods) + 1), spacing)  # each at other places
            ax.plot(steps, medians[index], linewidth=1.2, markevery=marked, **style_of(index))
            ax.fill_between(steps, lower, upper, color=f"C{index}", **shade)
            ends += [lower[-1:], upper[-1:]]
        elif series.name == "eval_error" and runs["curve_end"].notna().any():
            medians[index] = np.array([runs["curve_end"].median()])
            ax.axhline(medians[index][0], linewidth=1, linestyle="--", **style_of(index))
    if series.name == "size":
        ax.set_yscale("function", functions=(np.arcsinh, np.sinh))
        _label_as_nodes(ax.yaxis)
    elif series.name == "diversity":  # logarithmic, but for a step down to 0
        values = np.concatenate(list(medians.values()))
        ax.set_yscale(
            "symlog", linthresh=10 ** np.floor(np.log10(values[values > 0].min(initial=1)))
        )
        _label_plainly(ax.yaxis)
    elif series in SERIES and (limits := _error_limits([*medians.values(), *ends])):
        ax.set_ylim(limits)
        above = [index for index, values in medians.items() if not values[-1] <= limits[1]]
        for place, index in enumerate(above):
            spot = {"transform": ax.transAxes, "color": f"C{index}"}
            ax.plot(0.96, 0.96 - 0.07 * place, "^", **spot)
            label = f"ends at {medians[index][-1]:.3g}"
            ax.text(0.93, 0.96 - 0.07 * place, label, ha="right", va="center", **spot)
    ax.set(xlabel=axis, ylabel=series.label.format(error) if series in SERIES else series.label)
    ax.locator_params(axis="x", nbins=4)
    budgets = [
        np.median([arrays[axis][-1] for arrays in traced])
        for runs in methods.values()
        if (traced := arrays_with(runs, "generation"))
    ]
    if max(budgets) > 10 * min(budgets):  # the short runs would vanish
        ax.set_xscale("log", nonpositive="mask")
        _label_plainly(ax.xaxis)
    return {name for index, name in enumerate(methods) if index in medians}


def sizes(ax: Any, methods: Methods, metric: Metric) -> None:
    """A point for each run, and a large one for each method's medians."""
    errors = []
    for index, runs in enumerate(methods.values()):
        if len(runs := runs[runs["size"].notna() & np.isfinite(runs["test"])]):
            nodes, style = np.log10(runs["size"].astype(float)), style_of(index) | {"linestyle": ""}
            ax.plot(nodes, runs["test"], alpha=0.35, **style)
            ax.plot(
                np.log10(runs["size"].astype(float).median()),
                runs["test"].median(),
                markeredgecolor="black",
                zorder=3,
                **style | {"markersize": 9},
            )
            errors.extend(runs["test"])
    if metric.is_error and errors and 0 < min(errors) <= _blow_up_limit(errors) < max(errors):
        ax.set_yscale("log")
        _label_plainly(ax.yaxis)
    ax.set_xscale("function", functions=(np.arcsinh, np.sinh))
    _label_as_nodes(ax.xaxis)
    ax.set(
        xlabel="nodes of the formula, up to 1e18 (double-log scale)", ylabel=f"test {metric.label}"
    )


def boxes(ax: Any, methods: Methods, metric: Metric) -> None:
    errors = [runs["test"][np.isfinite(runs["test"])] for runs in methods.values()]
    drawn = ax.boxplot(
        errors,
        orientation="horizontal",
        tick_labels=list(methods),
        patch_artist=True,
        medianprops={"color": "black"},
    )
    for index, box in enumerate(drawn["boxes"]):
        box.set_facecolor(f"C{index}")
    ax.invert_yaxis()
    ax.locator_params(axis="x", nbins=7)
    ax.set_xlabel(f"final test {metric.label}")

    # Runs that blew up are left off the axis, and counted at its edge.
    everything = np.concatenate(errors)
    limit = _blow_up_limit(everything) if everything.size and metric.is_error else 0
    if limit <= 0 or everything.max() <= limit:
        return
    low, top = everything.min(), everything[everything <= limit].max()
    margin = 0.05 * (top - low or top)
    ax.set_xlim(low - margin, top + margin)
    for row, values in enumerate(errors, 1):
        if beyond := (values > limit).sum():
            label = f"{beyond} more, to {values.max():.3g}"
            ax.text(1.02, row, label, transform=ax.get_yaxis_transform(), va="center")
