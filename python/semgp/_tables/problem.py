"""A table as something to fit: its inputs, its target, and the columns that only split its rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._columns.cells import DATE, NUMBER, TEXT, Style
from .._columns.matrix import Matrix
from .suspects import missing_codes
from .table import Table


@dataclass(frozen=True)
class Problem:
    inputs: pd.DataFrame
    target: pd.Series  # a category, if it is text
    splitters: dict[str, pd.Series]  # `groups` and `order`, if they were asked for
    readings: list[str]  # how each input was read, if it is not plain numbers
    styles: dict[int, Style]  # of the same inputs


def _described(name: str, values: np.ndarray, style: Style) -> str | None:
    parts = ["times, in days"] * style.is_clock
    if style.kind == TEXT:
        shown = ", ".join(repr(level[:20]) for level in style.levels[:4])
        parts.append(
            f"text with {len(style.levels)} levels ({shown}{', ...' * (len(style.levels) > 4)})"
        )
    elif style.kind == DATE:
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
    """The columns from `count` on are the target and the splitters, which may have no gaps."""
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


def _inputs_of(table: Table, target: str, aside: dict[str, str]) -> list[str]:
    """A column that splits the rows is no input, but for an order that is asked for or is all."""
    inputs = [name for name in table.chosen() if name != target]
    others = [name for name in inputs if name not in aside.values()]
    if (order := aside.get("order")) in inputs and order != aside.get("groups"):
        if table.options.columns or not others:
            return [name for name in inputs if name == order or name in others]
        table.warn(f"{order!r} only orders the rows: to make it an input too, name it in --columns")
    if not others:
        raise table.error(f"there is no input beside the target {target!r}: check --separator")
    return others


def problem_of(
    table: Table,
    target: str | None,
    *,
    splitters: dict[str, str] | None = None,
    target_kind: int | None = NUMBER,
    refuse_gaps: bool = False,
    styles: Sequence[Style] = (),
) -> Problem:
    """The target is the last column unless it is named. A kind of None is found from the cells."""
    aside = {role: table.find([name])[0] for role, name in (splitters or {}).items()}
    if target is None:
        dropped = {*table.find(table.options.drop), *aside.values()}
        target = ([name for name in table.names if name not in dropped] or [""])[-1]
    [target] = table.find([target])
    if target in aside.values():
        raise table.error(f"{target!r} is the target, so it cannot split the rows")
    inputs = _inputs_of(table, target, aside)
    table.refuse_totals()

    names, count = [*inputs, target, *aside.values()], len(inputs)
    if len(styles) != count:
        styles = [Style(TEXT if name in table.nominal else None) for name in inputs]
    by = [Style(TEXT) if role == "groups" else Style(zone=[0]) for role in aside]
    matrix = table.read(names, [*styles, Style(target_kind), *by])
    used = _labelled_rows(table, matrix, names, count, refuse_gaps)
    matrix = matrix if used.all() else Matrix(matrix.values[used], matrix.styles)
    special = {*matrix.styles, *np.flatnonzero(np.isnan(matrix.values).any(axis=0)).tolist()}
    described = (
        _described(names[j], matrix.values[:, j], matrix.styles.get(j, Style()))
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
    return Problem(
        frame.iloc[:, :count],
        frame.iloc[:, count],
        {role: frame.iloc[:, j] for j, role in enumerate(aside, count + 1)},
        readings,
        {j: style for j, style in matrix.styles.items() if j < count},
    )
