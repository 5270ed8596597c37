"""What the benchmarks share."""

import subprocess
import time

import numpy as np

import semgp

REAL_SETS = ["airfoil", "bioavailability", "concrete", "cpu", "energyCooling", "energyHeating"]
REAL_SETS += ["forestfires", "ppb", "towerData", "wineRed", "wineWhite"]


def first_fold(name):
    data = semgp.datasets.load(name)
    train, test = data.folds[0]
    return data.X[train], data.y[train], data.X[test], data.y[test]


def friedman(rows, columns=20, noise=0, seed=0):
    """Friedman's first problem, column-major so that no fit copies it."""
    random = np.random.default_rng(seed)
    X = random.random((columns, rows)).T
    y = 10 * np.sin(np.pi * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2
    return X, y + 10 * X[:, 3] + 5 * X[:, 4] + noise * random.normal(size=rows)


def rmse_of(model, X, y):
    return np.sqrt(np.mean((model.predict(X) - y) ** 2))


def geometric_mean(ratios):
    return np.exp(np.log(ratios).mean())


def real_folds():
    """Each fold of the 2016 paper's real sets: its set's name, and its training and test rows."""
    for name in REAL_SETS:
        data = semgp.datasets.load(name)
        for train, test in data.folds:
            yield name, (data.X[train], data.y[train]), (data.X[test], data.y[test])


def model_timer(model, X, y):
    return lambda seed: seconds(model.set_params(random_state=seed).fit, X, y)


def seconds(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def latency(program, rows, model):
    """The nanoseconds of one row from C++: see latency.cpp."""
    numbers = " ".join(map(str, [*rows.shape, *np.ravel(rows).tolist()]))
    return float(subprocess.check_output([program, model], input=numbers, text=True))


def fit_timer(preset, X, y, **params):
    """A function from a seed to the seconds of one fit, on one thread unless told otherwise."""
    params = {"n_jobs": 1} | params
    return lambda seed: seconds(semgp.preset(preset, random_state=seed, **params).fit, X, y)


def race(label, theirs, ours, pairs):
    """Each pair runs back to back, so that a change in the machine's speed affects both alike."""
    times = np.array([(theirs(seed), ours(seed)) for seed in range(1, pairs + 1)])
    ratios = times[:, 0] / times[:, 1]
    other, own = np.median(times, axis=0)
    print(
        f"{label:44}{other:9.4f} s against {own:7.4f} s: {np.median(ratios):6.2f}x"
        f" ({ratios.min():.2f} to {ratios.max():.2f})",
        flush=True,
    )
