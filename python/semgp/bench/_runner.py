"""Plans a study's runs, and hands those that are missing to a back end."""

import contextlib
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from .._migrate.studies import recognised
from .._support import PathLike
from . import _store
from ._backends import Dask, Local
from ._data import Source, digest, seed_of
from ._job import Job, weights_by_class
from ._slurm import Slurm
from ._store import Status, runs_of, write_manifest
from ._study import Study, read_study

_MAX_RUNS = 1_000_000
_Cells = dict[tuple[str, str], dict[str, Any]]


def _chosen_sources(study: Study, names: Sequence[str] | None) -> list[Source]:
    known = {source.name.casefold() for source in study.sources}
    if unknown := [name for name in names or () if name.casefold() not in known]:
        choices = ", ".join(source.name for source in study.sources)
        raise ValueError(f"the study has no data set {unknown[0]!r}; choose from {choices}")
    wanted = {name.casefold() for name in names} if names else known
    return [source for source in study.sources if source.name.casefold() in wanted]


def _check_target(study: Study, source: Source) -> None:
    data = source.load()
    values = len(set(data.y.tolist()))
    study.metric.check(data.y, source.classes)
    for method in study.methods:
        weights_by_class(method.params_for(source.name), data.labels, data.labels)
    hooked = [method.label for method in study.methods if "fitness" in method.code]
    if values == 2 and hooked and not source.classes and not study.names_its_metric:
        raise ValueError(
            f"the target has two values, and the fitness of {hooked[0]} may not take outputs for "
            'predictions: make the method a classifier, or say metric = "rmse" if they are'
        )


def _earlier(directory: Path) -> dict[str, Any]:
    if _store.manifest_path(directory).exists():
        return _store.read_manifest(directory)
    return {"cells": [], "datasets": {}}


def _plan(study: Study, sources: list[Source], repeats: int, directory: Path) -> tuple[_Cells, Any]:
    """The cells, and what a report says of each data set."""
    folds = sum(source.splits.folds for source in sources)
    if not 1 <= folds * len(study.methods) * repeats <= _MAX_RUNS:
        raise ValueError(f"repeats: a study must have between 1 and {_MAX_RUNS:,} runs")
    cells, facts, codes = {}, {}, {method.label: method.code_digest() for method in study.methods}
    begun = {
        cell["dataset"]: cell["parts"]["rule for copies"] for cell in _earlier(directory)["cells"]
    }
    for source in sources:
        splits = asdict(source.splits)
        if (together := splits.pop("copies_together")) is None:
            together = begun.get(source.name, True)
        protocol = digest(study.seed, splits, source.name in study.curves)
        try:
            data, shuffle = source.load(), seed_of(study.seed, source.name, 0)
            _check_target(study, source)
            shared = {"data": source.fingerprint(), "rule for copies": together}
            copies = _store.copies_of(data, directory, shared)
            facts[source.name] = source.splits.described(data, copies, shuffle)
            dealt = (source.splits.rows(data, copies, shuffle, k) for k in range(splits["folds"]))
            if not any(study.metric.has_value(data.y[test], data.labels) for _, test in dealt):
                raise ValueError(
                    f"{study.metric.name} has a value on none of the splits, whose test rows are "
                    "too few or lack a class: use fewer folds, or another metric"
                )
        except ValueError as error:
            raise ValueError(f"datasets[{study.sources.index(source)}]: {error}") from error
        for method in study.methods:
            parts = shared | {
                "method": method.fingerprint(source.name),
                "seed, splits or curves": protocol,
                "code": codes[method.label],
            }
            cells[source.name, method.label] = {
                "dataset": source.name,
                "method": method.label,
                "family": method.family,
                "repeats": repeats,
                "folds": source.splits.folds,
                "parts": parts,
                "fingerprint": digest(parts),
                "idle": method.idle,
            }
    return cells, facts


def _merged_with_earlier(study: Study, planned: _Cells, directory: Path, keep_runs: bool) -> _Cells:
    """A study may grow. Any other change to what has results is refused, or kept if it is code."""
    cells = {}
    datasets = {source.name for source in study.sources}
    methods = {method.label: method for method in study.methods}
    absent = set(study.families) - {method.family for method in study.methods}
    for old in _earlier(directory)["cells"]:
        key = old["dataset"], old["method"]
        new, before = planned.get(key, old), old["parts"]
        done = next(filter(Path.exists, (run.path(directory) for run in runs_of(old))), None)
        if key in planned:
            ran = _store.read_run(done, with_arrays=False)["params"] if done else {}
            before = recognised(old, new["parts"], methods[key[1]], ran)
        changed = [part for part in before if before[part] != new["parts"][part]]
        removed = key[0] not in datasets or (key[1] not in methods and old["family"] not in absent)
        if not removed and (not changed or (keep_runs and changed == ["code"])):
            repeats = max(old["repeats"], new["repeats"])
            cells[key] = new | {"repeats": repeats, "fingerprint": old["fingerprint"]}
        elif done:
            what = "the study no longer has that name" if removed else f"the {changed[0]} changed"
            remedy = "--keep-runs, or " * (changed == ["code"]) + "the name, or " * removed
            raise ValueError(
                f"{directory} holds results of {key[1]} on {key[0]}, and {what}: "
                f"use {remedy}another folder"
            )
    return planned | cells


def _register(
    study: Study, planned: _Cells, facts: Any, directory: Path, keep_runs: bool
) -> _Cells:
    place = {source.name: i for i, source in enumerate(study.sources)}
    with _store.locked(directory):
        cells = _merged_with_earlier(study, planned, directory, keep_runs)
        write_manifest(
            directory,
            {
                "name": study.name,
                "published": study.published,
                "report": study.report,
                "datasets": _earlier(directory)["datasets"] | facts,
                "cells": sorted(cells.values(), key=lambda cell: place[cell["dataset"]]),
            },
        )
    return cells


@contextlib.contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """By default SIGTERM would end this process alone, and leave its workers running."""
    main = threading.current_thread() is threading.main_thread()
    if not main or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def run(
    study: PathLike,
    out: PathLike,
    *,
    repeats: int | None = None,
    datasets: Sequence[str] | None = None,
    backend: Local | Slurm | Dask | None = None,
    shard: tuple[int, int] | None = None,
    progress: bool = True,
    keep_runs: bool = False,
) -> Status:
    """Make the runs that `out` still lacks, failed ones included, and return their status.

    Parameters
    ----------
    study
        A TOML file, or the name of a bundled study.
    repeats, datasets
        Cut the study down. A later call can add the rest.
    shard
        `(i, n)` makes only the i-th of n equal shares, counting from 1.
    keep_runs
        Keep the finished runs after an edit to the study's Python files.
    """
    index, shards = shard or (1, 1)
    if not 1 <= index <= shards:
        raise ValueError(f"shard I/N needs I between 1 and N, got {index}/{shards}")
    spec, directory = read_study(study), Path(out).resolve()
    sources = _chosen_sources(spec, datasets)
    planned, facts = _plan(spec, sources, spec.repeats if repeats is None else repeats, directory)
    cells = _register(spec, planned, facts, directory, keep_runs)
    jobs = [
        Job(
            str(directory),
            run_id,
            cells[source.name, method.label],
            source,
            method,
            spec.seed,
            source.name in spec.curves,
            spec.metric,
            spec.keep_predictions,
            spec.max_model_bytes,
        )
        for source in sources
        for method in spec.methods
        for run_id in runs_of(planned[source.name, method.label])
    ][index - 1 :: shards]
    missing = [job for job in jobs if not job.id.path(directory).exists()]
    for job in missing:
        job.id.failure_path(directory).unlink(missing_ok=True)
    if missing:
        bar = tqdm(
            total=len(jobs), initial=len(jobs) - len(missing), unit="run", disable=not progress
        )
        with bar, _unwinding_on_sigterm():
            (backend or Local())._run(missing, bar.update)
    return _store.status_of(directory, [job.id for job in jobs])
