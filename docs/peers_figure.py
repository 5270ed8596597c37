"""Draws each method's test error in a study, relative to one method's."""

import argparse

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import semgp

LOWEST = 0.25  # a ratio below it is written out, so that the rest have room


def draw(runs: pd.DataFrame, reference: str) -> Figure:
    errors = runs.pivot_table("test_rmse", ["dataset", "repeat", "fold"], "method")
    logs = errors.div(errors[reference], axis=0).apply(np.log).groupby("dataset").mean()
    methods = logs.median().sort_values(ascending=False).index
    ratios = logs[methods].apply(np.exp)

    figure, ax = plt.subplots(figsize=(8, 2.9), layout="constrained")
    for method, each in ratios.items():
        shown, beyond = each[each >= LOWEST], each[each < LOWEST]
        ax.plot(shown, [method] * len(shown), "o", color="C0", alpha=0.5)
        if len(beyond):
            label = ", ".join(f"{ratio:.2f}" for ratio in beyond)
            ax.plot(LOWEST, method, "<", color="C0")
            ax.annotate(label, (LOWEST, method), (7, 0), textcoords="offset points", va="center")
    ax.plot(ratios.median(), methods, "|", color="C3", markersize=16, mew=2, label="median")
    ax.axvline(1, color="grey", linewidth=0.8)
    ax.set_xscale("log")
    low, high = ax.get_xlim()
    ticks = [tick for tick in (0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5) if low < tick < high]
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.minorticks_off()
    ax.set_xlabel(f"test RMSE over that of {reference}: a dot for each data set, lower is better")
    ax.margins(y=0.1)
    ax.legend(loc="upper right")
    return figure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", help="the folder of a study")
    parser.add_argument("image")
    parser.add_argument("--reference", default="random forest")
    options = parser.parse_args()
    draw(semgp.bench.results(options.results), options.reference).savefig(options.image)
