"""Draws the 2020 paper's scatter plots of mutation, and the 2016 paper's MDD maps."""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

import semgp


def training_rows(name: str) -> tuple[np.ndarray, np.ndarray]:
    data = semgp.datasets.load(name)
    train, _ = data.folds[0]
    return data.X[train], data.y[train]


def mutations() -> Figure:
    X, y = training_rows("concrete")
    figure, axes = plt.subplots(1, 3, figsize=(9, 2.8), layout="constrained")
    titles = {"gsgp-nolog": "GSGP-nolog", "gsgp-log": "GSGP-log", "rvm": "RVMGP"}
    for ax, (method, title) in zip(axes, titles.items(), strict=True):
        model = semgp.preset(
            f"vanneschi2020-{method}", generations=1, record_changes=1, random_state=0
        )
        semgp.plot.mutation_changes(model.fit(X, y), ax).set_title(title)
    # These changes span many orders of magnitude, on both sides of 0.
    axes[0].set_yscale("symlog")
    axes[0].set_yticks([-1e16, -1e8, 0, 1e8, 1e16])
    return figure


def dispersion(generations: int, runs: int) -> Figure:
    X, y = training_rows("bioavailability")
    X, y = X[np.argsort(y)], np.sort(y)

    def mean_mdd(rate: float) -> np.ndarray:
        model = semgp.preset(
            "oliveira2016-gsgp+", dispersion=rate, generations=generations, record_mdd=True
        )
        fits = (model.set_params(random_state=seed).fit(X, y).mdd_ for seed in range(runs))
        return sum(fits) / runs

    plain, dispersed = mean_mdd(0), mean_mdd(0.4)
    figure, axes = plt.subplots(2, 2, figsize=(8.5, 5.5), layout="constrained")
    semgp.plot.mdd(plain, axes[0, 0]).set_title("GSGP")
    semgp.plot.mdd(dispersed, axes[0, 1]).set_title("GSGP+")
    semgp.plot.mdd_difference(dispersed, plain, axes[1, 0]).set_title("GSGP+ less GSGP")
    axes[1, 1].plot(plain.mean(axis=1), label="GSGP")
    axes[1, 1].plot(dispersed.mean(axis=1), label="GSGP+")
    axes[1, 1].set(title="mean over the rows", xlabel="generation", ylabel="MDD")
    axes[1, 1].legend()
    return figure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--generations", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=10)
    options = parser.parse_args()
    mutations().savefig(options.folder / "mutations.png")
    dispersion(options.generations, options.runs).savefig(options.folder / "mdd.png")
