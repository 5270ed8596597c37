"""Fitting: in single precision, on long data, for long, and against the clock."""

import importlib.util
from collections import defaultdict
from functools import partial

import numpy as np
from scale import fit_job, measured
from timing import (
    first_fold,
    fit_timer,
    friedman,
    geometric_mean,
    model_timer,
    race,
    real_folds,
    rmse_of,
    seconds,
)

import semgp

PRECISIONS = ("double", "single")


def single_precision(options):
    """Double precision against single, on one thread"""
    X, y, _, _ = first_fold("concrete")
    timers = [
        fit_timer("oliveira2016-gsgp", X, y, generations=500, precision=p) for p in PRECISIONS
    ]
    race("2016 GSGP on concrete", *timers, options.pairs)
    models = [semgp.GSGPRegressor(generations=200, precision=p, n_jobs=1) for p in PRECISIONS]
    X, y = friedman(100_000)
    race("GSGP on 100,000 rows", *(model_timer(model, X, y) for model in models), 3)
    double, single = (measured(fit_job, model, 100_000)[1] for model in models)
    print(
        f"its peak memory: {double / 1e6:.0f} MB against {single / 1e6:.0f}, {single / double:.2f}"
    )
    errors = defaultdict(list)
    for seed, (name, train, test) in enumerate(real_folds()):
        models = (semgp.GSGPRegressor(precision=p, random_state=seed) for p in PRECISIONS)
        errors[name].append([rmse_of(model.fit(*train), *test) for model in models])
    double, single = np.median(list(errors.values()), axis=1).T
    ratio = geometric_mean(single / double)
    print(f"median test error on 11 sets, single over double: {ratio:.3f}")


def long_data(_):
    """Boosted GSGP against CatBoost on Friedman 1 (20 inputs, a noise of 1), on one thread"""
    test = friedman(100_000, noise=1, seed=1)
    for rows in (200_000, 1_000_000):
        X, y = friedman(rows, noise=1)
        model = semgp.BoostedGSGPRegressor(random_state=0, n_jobs=1)
        time, error = seconds(model.fit, X, y), rmse_of(model, *test)
        print(f"{rows:,} rows: {time:.1f} s, RMSE {error:.4f}", end="", flush=True)
        if importlib.util.find_spec("catboost"):
            peer = importlib.import_module("catboost").CatBoostRegressor(
                thread_count=1, verbose=False, allow_writing_files=False
            )
            theirs, their_error = seconds(peer.fit, X, y), rmse_of(peer, *test)
            print(f"; CatBoost {theirs:.1f} s, {their_error:.4f}", end="")
            print(f"; ratios {time / theirs:.2f} and {error / their_error:.4f}", end="")
        print()


def folded_rows(_):
    """GSGP with a pool of 500 on Friedman 1 (20 inputs), on one thread: folded rows against real"""

    def pooled(**params):
        return semgp.preset(
            "vanneschi2020-gsgp-log", tree_pool=500, random_state=0, n_jobs=1, **params
        )

    def generation_seconds(rows):
        stamps = []
        pooled().fit(*friedman(rows), callback=lambda progress: stamps.append(progress.seconds))
        return (stamps[-1] - stamps[0]) / (len(stamps) - 1)

    X, y = friedman(200_000)
    # Recording one generation's changes needs the real rows, and costs next to nothing.
    folded, plain = (seconds(pooled(record_changes=count).fit, X, y) for count in (0, 1))
    print(f"200,000 rows: {folded:.1f} s against {plain:.1f} s, {plain / folded:.1f} times as fast")
    long, short = (np.median([generation_seconds(n) for _ in range(3)]) for n in (10**6, 10**4))
    print(f"a generation on 1,000,000 rows, over one on 10,000: {long / short:.2f}")
    print(f"peak memory on 1,000,000 rows: {measured(fit_job, pooled(), 10**6)[1] / 1e6:.0f} MB")


def published_slim(options):
    """Published SLIM on concrete: 4000 generations against 500, and a crossover against none"""
    X, y, _, _ = first_fold("concrete")
    timers = [fit_timer("vanneschi2024-slim", X, y, generations=count) for count in (4000, 500)]
    race("vanneschi2024-slim", *timers, options.pairs)

    def swap_blocks(breeding):
        first, second = breeding.blocks(breeding.select()), breeding.blocks(breeding.select())
        cut = 1 + int(breeding.uniform() * min(len(first), len(second)))
        return first[:cut] + second[cut:]

    for limit in (150, None):
        hooks = {"custom_operator": swap_blocks, "custom_rate": 0.2}, {}
        timers = [fit_timer("vanneschi2024-slim", X, y, max_nodes=limit, **each) for each in hooks]
        race(f"a fifth by crossover, max_nodes={limit}", *timers, options.pairs)


def going_on(options):
    """Boosted GSGP with 10% more rows: going on over a fresh fit, as medians on the 11 sets"""
    ratios = defaultdict(list)
    for seed, (name, (X, y), test) in enumerate(real_folds()):
        order = np.random.default_rng(seed).permutation(len(y))
        X, y, old = X[order], y[order], round(len(y) / 1.1)
        first, fresh, more = (
            semgp.BoostedGSGPRegressor(random_state=seed, n_jobs=1) for _ in "abc"
        )
        first.fit(X[:old], y[:old])
        time = seconds(partial(more.fit, X, y, init_model=first)) / seconds(fresh.fit, X, y)
        ratios[name].append((time, rmse_of(more, *test) / rmse_of(fresh, *test)))
    time, error = np.median([np.median(each, axis=0) for each in ratios.values()], axis=0)
    print(f"time {time:.2f}, test error {error:.3f}")


def deadlines(_):
    """Seconds that a fit takes under max_time=0.5"""
    X, y = friedman(50)
    for params in ({"init": "full", "max_depth": 17}, {"tree_pool": 10**7}):
        print(f"{params}: {seconds(semgp.GSGPRegressor(max_time=0.5, **params).fit, X, y):.2f}")
