"""Time and memory as the job grows."""

import ctypes
import multiprocessing
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from timing import first_fold, fit_timer, friedman, seconds

import semgp

USUAL = {"rows": 1000, "population_size": 1000, "generations": 500}
FACTORS = (1, 2, 5, 10)


def time_at(size):
    sizes = USUAL | size
    timer = fit_timer("oliveira2016-gsgp", *friedman(sizes.pop("rows"), 8), **sizes)
    return np.median([timer(seed) for seed in range(3)])


def draw(curves, path):
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(1, 3, figsize=(9, 2.8), sharey=True, layout="constrained")
    for ax, (name, times) in zip(axes, curves.items(), strict=True):
        sizes = USUAL[name] * np.array(FACTORS)
        ax.plot(sizes, times[0] * np.array(FACTORS), "--", color="grey", label="proportional")
        ax.plot(sizes, times, "o-", label="measured")
        ax.set(xlabel=name.replace("_", " "), xlim=0)
    axes[0].set(ylabel="seconds", ylim=0)
    axes[0].legend()
    figure.savefig(path, dpi=100)


def scaling(options):
    """Seconds for the 2016 GSGP at 1, 2, 5 and 10 times the usual size, on one thread"""
    curves = {}
    for name, usual in USUAL.items():
        times = curves[name] = [time_at({name: usual * factor}) for factor in FACTORS]
        listed = "".join(f"{each:8.2f}" for each in times)
        print(f"{f'{name} from {usual}':28}{listed}   {times[-1] / times[0]:.1f}x", flush=True)
    if options.plot:
        draw(curves, options.plot)


def resident_bytes(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def seconds_and_peak(action, *arguments):
    """The peak is what the action adds to the memory that was resident before it."""
    ctypes.CDLL(None).malloc_trim(0)  # or the action would reuse freed pages unseen
    Path("/proc/self/clear_refs").write_text("5")  # resets VmHWM
    before = resident_bytes("VmRSS")
    return seconds(action, *arguments), resident_bytes("VmHWM") - before


def measured(job, *arguments):
    """In a new process, which has no freed memory to reuse."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def fit_job(model, rows):
    return seconds_and_peak(model.fit, *friedman(rows))


def predict_job(model, rows):
    X = first_fold("concrete")[0]
    return seconds_and_peak(model.predict, X[np.arange(rows) % len(X)])


def on_linux(section):
    def skipped(_):
        print("left out: it reads the peak memory from Linux")

    skipped.__doc__ = section.__doc__
    return section if sys.platform == "linux" else skipped


@on_linux
def memory(_):
    """Peak memory of a fit, beside the data, on all threads"""
    rows, population = 1_000_000, 100
    model = semgp.GSGPRegressor(population_size=population, generations=50, random_state=0)
    for label, each in (
        ("GSGP with dispersion", model),
        ("2016 GSGP", semgp.preset("oliveira2016-gsgp", population_size=100, generations=50)),
        ("2020 RVMGP", semgp.preset("vanneschi2020-rvm", generations=50)),
    ):
        time, peak = measured(fit_job, each, rows)
        print(
            f"{label}, {rows:,} x 20, P = {population}, 50 generations: {time:.1f} s, "
            f"{peak / 1e6:.0f} MB = {peak / (population * rows * 8):.2f} x P x rows x 8",
            flush=True,
        )
    time, peak = measured(fit_job, semgp.BoostedGSGPRegressor(generations=50, random_state=0), rows)
    print(f"boosted GSGP, {rows:,} x 20, 50 generations: {time:.1f} s, {peak / 1e6:.0f} MB")
    for preset in ("oliveira2016-gsgp", "vanneschi2020-rvm"):
        for generations in (100, 20_000):
            model = semgp.preset(preset, population_size=100, generations=generations)
            peak = measured(fit_job, model.set_params(random_state=0), 1000)[1]
            print(f"{preset}, 1,000 rows, {generations:,} generations: {peak / 1e6:.1f} MB")


@on_linux
def predict(_):
    """Predicting 100,000 rows with a full 2016 model of concrete"""
    X, y, _, _ = first_fold("concrete")
    model = semgp.preset("oliveira2016-gsgp", random_state=0).fit(X, y)
    for label, n_jobs in (("one thread", 1), ("all threads", None)):
        time, peak = measured(predict_job, model.set_params(n_jobs=n_jobs), 100_000)
        print(f"{model.n_nodes_:,} nodes, {label}: {time:.1f} s, {peak / 1e6:.1f} MB", flush=True)
