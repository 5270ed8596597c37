"""A study's folder: a manifest, and a file for each run. docs/formats.md specifies them."""

import contextlib
import fcntl
import json
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._files import write_text, writing
from .._migrate.studies import FORMAT, current_manifest, current_run
from .._support import Floats, PathLike, qualified_name
from ._data import digest
from ._splits import Rows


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

    def model_path(self, directory: PathLike) -> Path:
        return self.path(directory, ".semgp")

    def failure_path(self, directory: PathLike) -> Path:
        return self.path(directory, ".failed.txt")


@contextlib.contextmanager
def locked(directory: PathLike) -> Iterator[None]:
    """One process at a time plans or submits in a study's folder."""
    Path(directory, "runs").mkdir(parents=True, exist_ok=True)
    with Path(directory, ".lock").open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX)
        except OSError:  # some cluster file systems are mounted without locks
            warnings.warn(f"{directory} cannot be locked: start one run at a time", stacklevel=1)
        yield


def manifest_path(directory: PathLike) -> Path:
    return Path(directory, "study.json")


def read_manifest(directory: PathLike) -> dict[str, Any]:
    path = manifest_path(directory)
    if not path.is_file():
        raise ValueError(f"{directory}: no study has been run there")
    try:
        manifest = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path}: the file is corrupt: {error}") from error
    return current_manifest(manifest, path)


def write_manifest(directory: PathLike, manifest: dict[str, Any]) -> None:
    write_text(manifest_path(directory), json.dumps({"format": FORMAT} | manifest, indent=1))


def copies_of(data: Rows, directory: PathLike, parts: dict[str, Any]) -> Any:
    """A number for each row, which copies share. It is kept, so that the splits never change."""
    if not parts["rule for copies"] or not data.has_equal_rows:
        return np.arange(len(data.y))
    path = Path(directory, "runs", f"copies_{parts['data'][:16]}.npy")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with writing(path) as file:
            np.save(file, data.copies())
    return np.load(path)


def runs_of(cell: dict[str, Any]) -> Iterator[RunId]:
    """A cell is one method on one data set."""
    for repeat in range(cell["repeats"]):
        for fold in range(cell["folds"]):
            yield RunId(cell["dataset"], cell["method"], repeat, fold)


def write_run(path: Path, record: dict[str, Any], arrays: dict[str, Any]) -> None:
    def name_of(value: Any) -> str:
        return qualified_name(value) if callable(value) else repr(value)

    text = json.dumps({"format": FORMAT} | record, default=name_of)
    with writing(path) as file:
        np.savez_compressed(file, record=np.frombuffer(text.encode(), np.uint8), **arrays)


def read_run(path: Path, with_arrays: bool = True) -> dict[str, Any]:
    try:
        with np.load(path, allow_pickle=False) as file:
            record: dict[str, Any] = json.loads(file["record"].tobytes())
            names = [name for name in file if name != "record"]
            arrays: dict[str, Floats] = {name: file[name] for name in names if with_arrays}
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"{path}: the file is corrupt; delete it and run the study again"
        ) from error
    return current_run(record, names, path) | {"arrays": arrays}


def results(directory: PathLike) -> pd.DataFrame:
    """Return a row for each finished run.

    Its columns are:

    - `dataset`, `method`, `family`, `repeat`, `fold` and `seed`;
    - `train_rmse`, `test_rmse` and `test_rmse_by_k`, which classifiers lack;
    - `train_score`, `test_score` and `test_score_by_k`, by the run's `metric`;
    - `fit_seconds`, `predict_seconds`, `size`, `nodes`, and whether it was `timed_with_curves`;
    - `model`: the path of its model, for `semgp.load`, if one was kept;
    - `params`, `versions`, and `code`, a hash of the study's own;
    - `arrays`: test predictions, diagnostics and curves, whose error `curve_error` names.
      What a hook recorded as NAME is `"recorded.NAME"`, with a value for each generation.
    """
    rows = []
    for cell in read_manifest(directory)["cells"]:
        for run in runs_of(cell):
            path, model = run.path(directory), run.model_path(directory)
            if not path.exists():
                continue
            rows.append(read_run(path) | {"model": str(model) if model.exists() else None})
            if rows[-1].pop("fingerprint") != cell["fingerprint"]:
                raise ValueError(f"{path}: this run belongs to another version of the study")
    return pd.DataFrame(rows)


@dataclass(frozen=True)
class Status:
    """Counts of runs, the cause of each failure, and how runs that should be alike differ."""

    done: int
    failed: int
    missing: int
    failures: list[str]
    differences: list[str] = field(default_factory=list)


def _differences(records: list[dict[str, Any]]) -> list[str]:
    """A study may be resumed with another release, whose defaults or searches differ."""
    releases = Counter(record["versions"]["semgp"] for record in records)
    counts = ", ".join(f"{count} with {release}" for release, count in sorted(releases.items()))
    found = [f"the runs were made with different releases: {counts}"] * (len(releases) > 1)
    values: dict[tuple[str, str, str], set[str]] = {}
    for record in records:
        code = {"their code": record["code"][:8]} if record["code"] else {}
        for name, value in (record["params"] | code | {"their metric": record["metric"]}).items():
            # An object is stored as its repr, which may hold an address or the run's seed.
            is_the_studys = name.endswith(("random_state", "n_jobs"))
            if not is_the_studys and not re.search(
                " at 0x|random_state=", text := json.dumps(value)
            ):
                values.setdefault((record["method"], record["dataset"], name), set()).add(text)
    return found + [
        f"the runs of {method} on {dataset} differ in {name}: {' and '.join(sorted(texts))}"
        for (method, dataset, name), texts in values.items()
        if len(texts) > 1
    ]


def status_of(directory: PathLike, runs: list[RunId]) -> Status:
    unfinished = [run for run in runs if not run.path(directory).exists()]
    failures = [
        f"{run.dataset}, {run.method}, repeat {run.repeat}, fold {run.fold}: "
        + run.failure_path(directory).read_text(encoding="utf-8").partition("\n")[0]
        for run in unfinished
        if run.failure_path(directory).exists()
    ]
    paths = filter(Path.exists, (run.path(directory) for run in runs))
    differences = _differences([read_run(path, with_arrays=False) for path in paths])
    done, missing = len(runs) - len(unfinished), len(unfinished) - len(failures)
    return Status(done, len(failures), missing, failures, differences)


def status(directory: PathLike) -> Status:
    """Count the runs that are done, failed and missing."""
    cells = read_manifest(directory)["cells"]
    return status_of(directory, [run for cell in cells for run in runs_of(cell)])
