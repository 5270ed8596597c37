"""A study's data sets."""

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
from .._tables import OPTION_NAMES, ReadOptions, in_study_terms, problem_of, read_table
from ..datasets._catalogue import canonical_name
from ._section import Section
from ._splits import Rows, Splits

_OPTION_KINDS = {
    "header": bool,
    "drop_incomplete": bool,
    "drop_unlabelled": bool,
    "text": list,
    "types": list,
    "skip_rows": int,
    "skip_footer": int,
    "columns": list,
    "drop": list,
    "na": list,
}
_SPLITTERS = {"group": "groups", "order_by": "order"}  # each key, with its argument of `fit`


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def seed_of(*identity: Any) -> int:
    return int(digest(*identity)[:8], 16) >> 1  # some libraries take only 31 bits


@dataclass(frozen=True)
class Source:
    name: str
    splits: Splits
    file: str | None = None
    target: str | None = None
    options: ReadOptions = dataclasses.field(default_factory=ReadOptions)
    splitters: tuple[tuple[str, str], ...] = ()  # an argument of `fit`, and its column
    generated: tuple[int, int | None] | None = None
    classes: bool = False  # the target's values are then numbered in their sorted order
    modified: int = 0  # of the file, so that a worker that outlives a study doesn't keep old rows

    @classmethod
    def parse(cls, values: Any, where: str, folder: Path, usual: dict[str, Any]) -> "Source":
        values = {"name": values} if isinstance(values, str) else values
        own = (
            {"file", "target", *_SPLITTERS, *OPTION_NAMES}
            if isinstance(values, dict) and "file" in values
            else {"n_train", "n_test", "file"}
        )
        section = Section(values, where, {"name", "splits", *own})
        splits = Splits.parse(usual | section.get("splits", dict, {}), section.path("splits"))
        if "file" not in values:
            rows = section.whole("n_train", None, 1, 10**9), section.whole("n_test", None, 1, 10**9)
            if rows[1] and not rows[0]:
                raise section.error("n_train", "this key is needed beside n_test")
            name = section.get("name", str)
            with section.blaming("name"):
                return cls(canonical_name(name), splits, generated=rows if rows[0] else None)
        file = (folder / section.get("file", str)).resolve()
        kinds = {key: _OPTION_KINDS.get(key, str) for key in OPTION_NAMES if key in values}
        options = {key: section.get(key, kind) for key, kind in kinds.items()}
        options |= {key: tuple(map(str, options[key])) for key in kinds if kinds[key] is list}
        name, target = section.get("name", str, file.stem), section.get("target", str, None)
        by = tuple(
            (role, section.get(key, str)) for key, role in _SPLITTERS.items() if key in values
        )
        with section.blaming("file"):
            reading, modified = ReadOptions(**options), file.stat().st_mtime_ns
        return cls(name, splits, str(file), target, reading, by, modified=modified)

    def load(self) -> Rows:
        return _load(self)

    def fingerprint(self) -> str:
        data = self.load()
        if isinstance(data.X, pd.DataFrame):  # by value, whatever the codes and the time unit
            matrix = data.matrix()
            cells = matrix.values.tobytes() + json.dumps(matrix.described()).encode()
        else:
            cells = np.where(np.isnan(data.X), np.nan, data.X).tobytes()
        cells += b"".join(values.tobytes() for values in data.by.values())
        content = hashlib.sha256(cells + data.y.tobytes()).hexdigest()
        return digest(data.X.shape, content, [len(test) for _, test in data.folds])


@functools.lru_cache(maxsize=2)
def _load(source: Source) -> Rows:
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
    if labels.dtype.kind == "f" and (labels % 1 == 0).all():
        labels = labels.astype(np.int64)
    return dataclasses.replace(data, y=codes, labels=labels)


def _read(source: Source) -> Rows:
    if source.generated:
        return Rows(**vars(datasets.generate(source.name, *source.generated)))
    if source.file is None:
        return Rows(**vars(datasets.load(source.name)))
    splitters, kind = dict(source.splitters), None if source.classes else NUMBER
    expected = list(filter(None, [source.target, *splitters.values()]))
    try:
        with warnings.catch_warnings(record=True) as notices:
            table = read_table(source.file, source.options, expected)
            problem = problem_of(table, source.target, splitters=splitters, target_kind=kind)
            numbers = [n for n in problem.inputs.select_dtypes("number") if n not in table.declared]
            table.keep_codes(numbers)
            for name, cells in table.cells[numbers].select_dtypes(exclude="number").items():
                if cells.astype(str).str.fullmatch(r"0\d+").any():
                    advice = "if they are codes, use --as NAME=text, and else NAME=number"
                    table.warn(f"column {name!r} has leading zeros, but is numbers: {advice}")
    except ValueError as error:
        raise ValueError(in_study_terms(str(error))) from error
    for notice in notices:
        warnings.warn(in_study_terms(str(notice.message)), stacklevel=1)
    X: Any = problem.inputs
    X = X.to_numpy() if all(map(is_plain, X.dtypes)) else X
    if "order" in splitters and problem.splitters["order"].dtype == "category":
        raise ValueError(f"order_by needs numbers or dates, and {splitters['order']!r} is text")
    by = {
        role: pd.factorize(values)[0] if role == "groups" else np.asarray(values.values)
        for role, values in problem.splitters.items()
    }
    names, target = list(problem.inputs), str(problem.target.name) * table.has_header
    return Rows(source.name, X, problem.target.to_numpy(), names, [], "", by, target_name=target)
