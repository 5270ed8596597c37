"""The published methods on concrete's first fold."""

import functools
import shlex
import subprocess

import joblib
import numpy as np
from timing import first_fold, fit_timer, friedman, model_timer, race

import semgp

GSGP = "oliveira2016-gsgp"
# Each has the baseline's arguments, and the preset and parameters that do the same work.
CASES = {
    "GSGP, fresh trees": ("1000 500 10 0 0 {} fresh", GSGP, {"generations": 500}),
    "GSGP+ (0.6, decay 10)": (
        "1000 500 10 0.6 10 {} fresh",
        "oliveira2016-gsgp+",
        {"generations": 500, "dispersion": 0.6, "dispersion_decay": 10},
    ),
    "GSGP, a pool of 500 trees": (
        "1000 500 10 0 0 {} pool",
        GSGP,
        {"generations": 500, "tree_pool": 500},
    ),
    "RVMGP": ("100 20000 4 0 0 {} rvm", "vanneschi2020-rvm", {"generations": 20000}),
}


def reported_seconds(command, arguments, seed):
    words = [*shlex.split(command), "concrete", *arguments.format(seed).split()]
    return float(subprocess.check_output(words, text=True).split()[-1])


def compare(options):
    """The baseline against semgp, on one thread"""
    X, y, _, _ = first_fold("concrete")
    for label, (arguments, preset, params) in CASES.items():
        ours = fit_timer(preset, X, y, **params)
        if options.baseline:
            theirs = functools.partial(reported_seconds, options.baseline, arguments)
            race(label, theirs, ours, options.pairs)
        else:
            median = np.median([ours(seed) for seed in range(options.pairs)])
            print(f"{label:44}{median:9.4f} s (no baseline was given)")


def threads(options):
    """One thread against more"""
    X, y, _, _ = first_fold("concrete")
    cpus = joblib.cpu_count()
    counts = [count for count in sorted({2, 4, 8, 16, cpus}) if 1 < count <= cpus]
    for rows, count in [*((len(y), count) for count in counts), (100, cpus)]:
        one, many = (
            fit_timer(GSGP, X[:rows], y[:rows], generations=500, n_jobs=n) for n in (1, count)
        )
        race(f"GSGP, {rows} rows, {count} threads", one, many, options.pairs)
    one, many = (fit_timer(GSGP, X, y, generations=500, tree_pool=500, n_jobs=n) for n in (1, cpus))
    race(f"GSGP with a pool, {cpus} threads", one, many, options.pairs)
    X, y = friedman(200_000, noise=1)
    one, many = (model_timer(semgp.BoostedGSGPRegressor(n_jobs=n), X, y) for n in (1, cpus))
    race(f"boosted GSGP, 200,000 rows, {cpus} threads", one, many, min(options.pairs, 3))
