"""A study's data sets and their splits."""

import dataclasses
import functools
import hashlib
import json
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .. import datasets
from .._columns.cells import NUMBER
from .._columns.kinds import is_plain
from .._columns.matrix import read_matrix
from .._tables import OPTION_NAMES, ReadOptions, in_study_terms, problem_of, read_table
from ..datasets._catalogue import Dataset, Fold, canonical_name, random_folds
from ._section import Section

_OPTION_KINDS = {
    "header": bool,
    "drop_incomplete": bool,
    "drop_unlabelled": bool,
    "text": list,
    "skip_rows": int,
    "skip_footer": int,
    "columns": list,
    "drop": list,
    "na": list,
}


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def seed_of(*identity: Any) -> int:
    return int(digest(*identity)[:8], 16) >> 1  # some libraries take only 31 bits


@dataclass(frozen=True)
class Source:
    name: str
    file: str | None = None
    target: str | None = None
    options: ReadOptions = dataclasses.field(default_factory=ReadOptions)
    generated: tuple[int, int | None] | None = None
    classes: bool = False  # the target's values are then numbered in their sorted order
    modified: int = 0  # of the file, so that a worker that outlives a study doesn't keep old rows

    @classmethod
    def parse(cls, values: Any, where: str, folder: Path) -> "Source":
        values = {"name": values} if isinstance(values, str) else values
        own = (
            {"file", "target", *OPTION_NAMES}
            if isinstance(values, dict) and "file" in values
            else {"n_train", "n_test", "file"}
        )
        section = Section(values, where, {"name", *own})
        if "file" not in values:
            rows = section.whole("n_train", None, 1, 10**9), section.whole("n_test", None, 1, 10**9)
            if rows[1] and not rows[0]:
                raise section.error("n_train", "this key is needed beside n_test")
            name = section.get("name", str)
            with section.blaming("name"):
                return cls(canonical_name(name), generated=rows if rows[0] else None)
        file = (folder / section.get("file", str)).resolve()
        kinds = {key: _OPTION_KINDS.get(key, str) for key in OPTION_NAMES if key in values}
        options = {key: section.get(key, kind) for key, kind in kinds.items()}
        options |= {key: tuple(map(str, options[key])) for key in kinds if kinds[key] is list}
        name, target = section.get("name", str, file.stem), section.get("target", str, None)
        with section.blaming("file"):
            return cls(
                name, str(file), target, ReadOptions(**options), modified=file.stat().st_mtime_ns
            )

    def load(self) -> Dataset:
        return _load(self)

    def fingerprint(self) -> str:
        data = self.load()
        if isinstance(data.X, pd.DataFrame):  # by value, whatever the codes and the time unit
            matrix = read_matrix(data.X)
            cells = matrix.values.tobytes() + json.dumps(matrix.described()).encode()
        else:
            cells = np.where(np.isnan(data.X), np.nan, data.X).tobytes()
        content = hashlib.sha256(cells + data.y.tobytes()).hexdigest()
        return digest(data.X.shape, content, [len(test) for _, test in data.folds])


@functools.lru_cache(maxsize=2)
def _load(source: Source) -> Dataset:
    data = _read(source)
    if not source.classes:
        return data
    codes: Any
    labels, codes, counts = np.unique(data.y, return_inverse=True, return_counts=True)
    if not 1 < len(labels) <= len(codes) / 2:
        raise ValueError(
            f"the methods are classifiers, but the target has {len(labels)} values "
            f"in {len(codes)} rows"
        )
    if counts.min() == 1:
        raise ValueError(
            f"the class {labels[counts.argmin()]} has one row, too few to learn and test"
        )
    return dataclasses.replace(data, y=codes)


def _read(source: Source) -> Dataset:
    if source.generated:
        return datasets.generate(source.name, *source.generated)
    if source.file is None:
        return datasets.load(source.name)
    try:
        with warnings.catch_warnings(record=True) as notices:
            table = read_table(
                source.file, source.options, [source.target] if source.target else []
            )
            problem = problem_of(
                table, source.target, target_kind=None if source.classes else NUMBER
            )
    except ValueError as error:
        raise ValueError(in_study_terms(str(error))) from error
    for notice in notices:
        warnings.warn(in_study_terms(str(notice.message)), stacklevel=1)
    X: Any = problem.inputs
    X = X.to_numpy() if all(map(is_plain, X.dtypes)) else X
    return Dataset(source.name, X, problem.target.to_numpy(), list(problem.inputs), [], "")


@dataclass(frozen=True)
class Splits:
    kind: str
    folds: int
    test_size: float

    @classmethod
    def parse(cls, values: Any) -> "Splits":
        section = Section(values, "splits", {"kind", "folds", "test_size"})
        kind = section.get("kind", str, "published")
        if kind not in ("published", "kfold", "random"):
            raise section.error("kind", f"expected published, kfold or random, got {kind!r}")
        test_size = section.get("test_size", float, 0.3)
        if not 0 < test_size < 1:
            raise section.error("test_size", f"must be between 0 and 1, got {test_size}")
        folds = section.whole(
            "folds", 5, 1 if kind == "published" else 2, 5 if kind == "published" else 1000
        )
        return cls(kind, 1 if kind == "random" else folds, test_size)

    def rows(self, data: Dataset, seed: int, repeat: int, fold: int) -> Fold:
        """It depends on nothing but the data set and the repeat, so that methods are paired."""
        rows, shuffle = len(data.y), seed_of(seed, data.name, repeat)
        if data.y.dtype.kind == "i" and not (self.kind == "published" and data.folds):
            return self._stratified(data.y, shuffle, fold)
        if self.kind == "random":
            order = np.random.RandomState(shuffle).permutation(rows)
            tested = round(self.test_size * rows)
            return order[tested:], order[:tested]
        if self.kind == "published" and data.folds:
            return data.folds[fold % len(data.folds)]  # a lone split repeats, with other seeds
        return random_folds(rows, self.folds if self.kind == "kfold" else 5, shuffle)[fold]

    def _stratified(self, classes: Any, shuffle: int, fold: int) -> Fold:
        """Each class has its share of the test rows."""
        order = np.random.RandomState(shuffle).permutation(len(classes))
        by_class = order[np.argsort(classes[order], kind="stable")]
        places = np.arange(len(classes))
        if self.kind == "random":
            tested = np.round((places + 1) * self.test_size) > np.round(places * self.test_size)
        else:
            tested = places % (self.folds if self.kind == "kfold" else 5) == fold
        is_test = np.isin(order, by_class[tested])
        return order[~is_test], order[is_test]
