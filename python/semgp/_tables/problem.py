"""A table as something to fit: its inputs, its target, and the columns that only split its rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._columns.kinds import Reading
from .._columns.matrix import Matrix
from .._inspect import Kind
from .suspects import missing_codes
from .table import Table


@dataclass(frozen=True)
class Problem:
    inputs: pd.DataFrame
    target: pd.Series  # a category, if it is text
    splitter: pd.Series | None
    readings: list[str]  # how each input was read, if it is not plain numbers
    date_order: str | None


def _described(name: str, values: np.ndarray, reading: Reading | None) -> str | None:
    parts = []
    if reading and reading.kind == Kind.TEXT:
        shown = ", ".join(repr(level[:20]) for level in reading.levels[:4])
        parts.append(
            f"text with {len(reading.levels)} levels ({shown}{', ...' * (len(reading.levels) > 4)})"
        )
    elif reading and reading.kind == Kind.DATE:
        first, last = (
            np.datetime64(int(np.floor(end(values))), "D") for end in (np.nanmin, np.nanmax)
        )
        parts.append(f"dates from {first} to {last}")
    if gaps := np.isnan(values).sum():
        parts = [*(parts or ["numbers"]), f"{gaps} gap{'s' * (int(gaps) > 1)}"]
    return f"{name!r}: {', '.join(parts)}" if parts else None


def _labelled_rows(
    table: Table, matrix: Matrix, names: list[str], count: int, refuse_gaps: bool
) -> np.ndarray:
    """The columns from `count` on are the target and the splitter, which may have no gaps."""
    unlabelled = np.isnan(matrix.values[:, count]) & table.options.drop_unlabelled
    whole = Matrix(
        np.where(unlabelled[:, None], 0, matrix.values) if unlabelled.any() else matrix.values
    )
    used = table.usable_rows(whole, names, refuse_gaps) & ~unlabelled
    for i, k in np.argwhere(np.isnan(matrix.values[:, count:]) & used[:, None])[:1].tolist():
        flag = "--drop-incomplete" if k else "--drop-unlabelled"
        raise table.error(
            f"{table.place(i, names[count + k])} is empty: use {flag} to leave out such rows"
        )
    if not used.any():
        raise table.error(f"no row has a value of {names[count]!r}")
    return np.asarray(used)


def problem_of(
    table: Table,
    target: str | None,
    *,
    splitter: str | None = None,
    splitter_kind: Kind | None = None,
    target_kind: Kind | None = Kind.NUMBER,
    refuse_gaps: bool = False,
) -> Problem:
    """The target is the last column unless it is named. A kind of None is found from the cells."""
    aside = table.find([splitter] if splitter else [])
    if target is None:
        dropped = {*table.find(table.options.drop), *aside}
        target = ([name for name in table.names if name not in dropped] or [""])[-1]
    [target] = table.find([target])
    if target in aside:
        raise table.error(f"{target!r} is the target, so it cannot split the rows")
    inputs = [name for name in table.chosen() if name not in (target, *aside)]
    if not inputs:
        raise table.error(f"there is no input beside the target {target!r}: check --separator")
    table.refuse_totals()

    names, count = [*inputs, target, *aside], len(inputs)
    matrix = table.read(names, [*[None] * count, target_kind, *[splitter_kind] * len(aside)])
    used = _labelled_rows(table, matrix, names, count, refuse_gaps)
    matrix = matrix if used.all() else Matrix(matrix.values[used], matrix.readings)
    special = {*matrix.readings, *np.flatnonzero(np.isnan(matrix.values).any(axis=0)).tolist()}
    described = (
        _described(names[j], matrix.values[:, j], matrix.readings.get(j))
        for j in sorted(special)
        if j < count
    )
    readings = list(filter(None, described))
    frame = matrix.frame(names, table.cells.index[used])
    for name, code, rows in missing_codes(frame.select_dtypes("float")):
        table.warn(
            f"column {name!r} has {code:g} in {rows} rows, far from its other values: "
            f"if it stands for a gap, use --na {code:g}"
        )
    orders = {reading.date_order for reading in matrix.readings.values()} - {None}
    order = orders.pop() if len(orders) == 1 else None
    return Problem(
        frame[inputs], frame[target], frame[aside[0]] if aside else None, readings, order
    )
