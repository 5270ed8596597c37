"""A study's folder: a manifest, and a file for each run. docs/formats.md specifies them."""

import json
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._support import Floats, PathLike, replacing, write_text
from ._data import digest

FORMAT = 1


class RunId(NamedTuple):
    dataset: str
    method: str
    repeat: int
    fold: int

    def path(self, directory: PathLike, suffix: str = ".npz") -> Path:
        """Names can hold anything, so the digest identifies the run and the rest is a hint."""
        hint = re.sub(r"[^A-Za-z0-9]+", "-", f"{self.dataset} {self.method}")[:60].strip("-")
        return Path(
            directory, "runs", f"{hint}_{self.repeat}_{self.fold}_{digest(*self)[:16]}{suffix}"
        )

    def failure_path(self, directory: PathLike) -> Path:
        return self.path(directory, ".failed.txt")


def _check_format(contents: Any, path: Path) -> None:
    found = contents.get("format") if isinstance(contents, dict) else None
    if found != FORMAT:
        raise ValueError(f"{path}: its format is {found}, and this release reads format {FORMAT}")


def manifest_path(directory: PathLike) -> Path:
    return Path(directory, "study.json")


def read_manifest(directory: PathLike) -> dict[str, Any]:
    path = manifest_path(directory)
    if not path.is_file():
        raise ValueError(f"{directory}: no study has been run there")
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path}: the file is corrupt: {error}") from error
    _check_format(manifest, path)
    return manifest


def write_manifest(directory: PathLike, manifest: dict[str, Any]) -> None:
    Path(directory, "runs").mkdir(parents=True, exist_ok=True)
    write_text(manifest_path(directory), json.dumps({"format": FORMAT} | manifest, indent=1))


def runs_of(cell: dict[str, Any]) -> Iterator[RunId]:
    """A cell is one method on one data set."""
    for repeat in range(cell["repeats"]):
        for fold in range(cell["folds"]):
            yield RunId(cell["dataset"], cell["method"], repeat, fold)


def write_run(path: Path, record: dict[str, Any], arrays: dict[str, Any]) -> None:
    text = json.dumps({"format": FORMAT} | record, default=repr)
    with replacing(path) as file:
        np.savez_compressed(file, record=np.frombuffer(text.encode(), np.uint8), **arrays)


def _read_run(path: Path, fingerprint: str) -> dict[str, Any]:
    try:
        with np.load(path, allow_pickle=False) as file:
            record: dict[str, Any] = json.loads(file["record"].tobytes())
            arrays: dict[str, Floats] = {name: file[name] for name in file if name != "record"}
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"{path}: the file is corrupt; delete it and run the study again"
        ) from error
    _check_format(record, path)
    if record.pop("fingerprint") != fingerprint:
        raise ValueError(f"{path}: this run belongs to another version of the study")
    del record["format"]
    return record | {"arrays": arrays}


def results(directory: PathLike) -> pd.DataFrame:
    """Return a row for each finished run.

    The columns are `dataset`, `method`, `family`, `repeat`, `fold`, `seed`, `train_rmse`,
    `test_rmse`, `test_rmse_by_k`, `fit_seconds`, `predict_seconds`, `size`, `params`, `versions`,
    and `arrays`, which holds the curves and diagnostics by name.
    """
    rows = [
        _read_run(run.path(directory), cell["fingerprint"])
        for cell in read_manifest(directory)["cells"]
        for run in runs_of(cell)
        if run.path(directory).exists()
    ]
    return pd.DataFrame(rows)


@dataclass(frozen=True)
class Status:
    """Counts of runs, and the cause of each failure."""

    done: int
    failed: int
    missing: int
    failures: list[str]


def status_of(directory: PathLike, runs: list[RunId]) -> Status:
    unfinished = [run for run in runs if not run.path(directory).exists()]
    failures = [
        f"{run.dataset}, {run.method}, repeat {run.repeat}, fold {run.fold}: "
        + run.failure_path(directory).read_text(encoding="utf-8").partition("\n")[0]
        for run in unfinished
        if run.failure_path(directory).exists()
    ]
    return Status(
        len(runs) - len(unfinished), len(failures), len(unfinished) - len(failures), failures
    )


def status(directory: PathLike) -> Status:
    """Count the runs that are done, failed and missing."""
    cells = read_manifest(directory)["cells"]
    return status_of(directory, [run for cell in cells for run in runs_of(cell)])
