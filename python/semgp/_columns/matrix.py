"""A table as the engine takes it: one matrix of numbers, and what each column's stand for."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from .. import _core
from .._inspect import Kind, columns_of, names_of
from .._support import Floats
from .kinds import BadCell, Reading, Spelling, is_plain, read_column
from .numbers import parse


class BadColumn(ValueError):
    """A cell that cannot be read. Each front end words its place and the remedy in its own way."""

    def __init__(self, column: int, cell: BadCell) -> None:
        super().__init__(str(cell))
        self.column, self.row, self.remedy = column, cell.row, cell.remedy


@dataclass
class Matrix:
    """`readings` has the columns that did not come as plain numbers."""

    values: Floats
    readings: dict[int, Reading] = field(default_factory=dict)

    def described(self) -> list[tuple[int, list[str]]]:
        plain = Reading(Kind.NUMBER, np.empty(0))
        every = (self.readings.get(j, plain) for j in range(self.values.shape[1]))
        return [(reading.kind, list(reading.levels)) for reading in every]

    def frame(self, names: Sequence[str], index: pd.Index) -> pd.DataFrame:
        """With types that leave nothing to be found out again."""
        frame = pd.DataFrame(self.values, index, names, copy=False)
        for j, reading in self.readings.items():
            values = self.values[:, j]
            if reading.kind == Kind.TEXT:
                codes = np.nan_to_num(values, nan=-1).astype(int)
                frame[names[j]] = pd.Categorical.from_codes(codes, reading.levels)
            elif reading.kind == Kind.DATE:
                frame[names[j]] = (values * 86_400e6).round().astype("M8[us]")
        return frame


def read_matrix(
    cells: pd.DataFrame,
    spelling: Spelling,
    kinds: Sequence[int | None] = (),
    levels: Sequence[Sequence[str]] = (),
) -> Matrix:
    kinds = kinds or [None] * cells.shape[1]
    plain = np.array([is_plain(dtype) for dtype in cells.dtypes], bool)
    plain &= np.array([kind in (None, Kind.NUMBER) for kind in kinds], bool)
    matrix = Matrix(np.empty(cells.shape, order="F"))
    numbers = cells.loc[:, plain].to_numpy(float)
    if spelling.na:
        numbers = np.where(np.isin(numbers, parse(list(spelling.na), ".")), np.nan, numbers)
    matrix.values[:, plain] = numbers
    for j in np.flatnonzero(~plain).tolist():
        try:
            reading = read_column(cells.iloc[:, j], spelling, kinds[j], levels[j] if levels else ())
        except BadCell as cell:
            raise BadColumn(j, cell) from None
        matrix.values[:, j] = reading.values
        matrix.readings[j] = reading._replace(values=np.empty(0))
    return matrix


def recoded(values: Floats, own: Sequence[str], levels: Sequence[str]) -> Floats:
    """From places in `own` to places in `levels`. Any other text gets one code more."""
    codes = {level: code for code, level in enumerate(levels)}
    table = np.array([*(codes.get(level, len(codes)) for level in own), np.nan])
    return np.asarray(table[np.nan_to_num(values, nan=-1).astype(int)])


def recode(matrix: Matrix, levels: Sequence[Sequence[str]], names: Sequence[str]) -> None:
    """Gives the text of new rows the codes of these levels."""
    for j, reading in matrix.readings.items():
        if reading.kind != Kind.TEXT:
            continue
        matrix.values[:, j] = recoded(matrix.values[:, j], reading.levels, levels[j])
        if levels[j] and len(reading.levels) > 1 and set(levels[j]).isdisjoint(reading.levels):
            warnings.warn(
                f"column {names[j]!r} has none of the levels that the model knows, such as "
                f"{levels[j][0]!r}: it has {reading.levels[0]!r}",
                stacklevel=2,
            )


def rows_for(model: _core.Model, matrix: Matrix) -> Floats:
    """New rows as the model takes them. A gap in a column that had none is filled, if it may be."""
    columns, values = columns_of(model), matrix.values
    if matrix.readings:
        recode(matrix, [column.levels for column in columns], names_of(model))
    if not np.isnan(values.min(initial=0)) or not _core.summary_of(model)["fills_gaps"]:
        return values
    gaps = np.isnan(values) & [not column.had_gaps for column in columns]
    if not gaps.any():
        return values
    names = names_of(model)
    listed = ", ".join(repr(names[j]) for j in np.flatnonzero(gaps.any(axis=0))[:10])
    warnings.warn(
        f"{listed}: the training rows had no gaps there, so the gaps in {gaps.any(axis=1).sum()} "
        "rows are filled with the median or the commonest level",
        stacklevel=2,
    )
    return np.where(gaps, [column.fill for column in columns], values)
