"""Tells numbers, text and dates apart, and reads a column as one of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._inspect import Kind
from .._support import Floats
from .cells import Cells
from .dates import AmbiguousOrder, days_of, is_date, parse_dates
from .numbers import is_doubtful, parse

_CLEAR_MAJORITY = 0.9
_MANY_MEASUREMENTS = 20
_MEASUREMENT = re.compile(
    r"[-+(<>=≤≥≈~ $€£¥₹\u2212]*(?:(?:USD|EUR|GBP|CHF) ?)?[.,]?\d[\d.,' \u00a0]*(?:[eE][-+]?\d+)?"
    r"(?:[^\W\d]|[%‰°$€£¥*+/])*[23]?\)?-?"
)


@dataclass(frozen=True)
class Spelling:
    """How cells are written, where they don't show it themselves."""

    decimal: str | None = None
    na: Sequence[str] = ()
    date_order: str | None = None
    usual_date_order: str | None = None  # that of the training rows


class Reading(NamedTuple):
    """NaN is a gap. Text is given as places in `levels`, and dates as days since 1970."""

    kind: Kind
    values: Floats
    levels: Sequence[str] = ()
    date_order: str | None = None


class BadCell(ValueError):
    """`remedy` is "number", "date", "date order" or "decimal"."""

    def __init__(self, row: int, cell: object, fault: str, remedy: str) -> None:
        super().__init__(f"{str(cell)[:40]!r} {fault}")
        self.row, self.remedy = row, remedy


def is_plain(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def _kind_of(cells: Cells) -> Kind:
    filled, words = cells.counts[~cells.gaps].sum(), cells.counts[cells.words].sum()
    if not words or filled - words > _CLEAR_MAJORITY * filled:
        return Kind.NUMBER
    dated = np.array(list(map(is_date, cells.values, cells.texts)), bool) & cells.words
    if cells.counts[dated].sum() > _CLEAR_MAJORITY * filled or dated.sum() > _MANY_MEASUREMENTS:
        return Kind.DATE
    measurements = sum(_MEASUREMENT.fullmatch(text) is not None for text in cells.texts)
    return Kind.NUMBER if measurements > _MANY_MEASUREMENTS else Kind.TEXT


def _refuse(cells: Cells, wrong: np.ndarray, fault: str, remedy: str) -> None:
    if wrong.any():
        row = cells.first_row(wrong)
        raise BadCell(row, cells.texts[cells.places[row]], fault, remedy)


def _as_numbers(cells: Cells) -> Reading:
    _refuse(cells, cells.words, "is text or a date, not a number", "number")
    if cells.decimal is None:
        doubtful = np.array([is_doubtful(text, ",") for text in cells.texts], bool)
        _refuse(cells, doubtful, "may have decimals or thousands", "decimal")
    return Reading(Kind.NUMBER, cells.numbers[cells.places])


def _as_dates(cells: Cells, spelling: Spelling) -> Reading:
    try:
        days, order = parse_dates(list(cells.texts), spelling.date_order, spelling.usual_date_order)
    except AmbiguousOrder as error:
        doubtful = np.arange(len(cells.texts)) == error.args[0]
        _refuse(cells, doubtful, "does not show which is the day and which the month", "date order")
    _refuse(cells, np.isnan(days) & ~cells.gaps, "is no date", "date")
    return Reading(Kind.DATE, np.where(cells.gaps, np.nan, days)[cells.places], date_order=order)


def _as_text(cells: Cells, known: Sequence[str]) -> Reading:
    """A known level always wins. Failing that, one matches by its value or in any letter case."""
    texts, exact = cells.texts.copy(), set(known)
    alike: dict[object, str | None] = {}
    for level, number in zip(known, parse(list(known), "."), strict=True):
        key = level.casefold() if np.isnan(number) else number
        alike[key] = None if key in alike else level
    for i, text in enumerate(texts if known else ()):
        if text not in exact:
            texts[i] = alike.get(cells.numbers[i]) or alike.get(text.casefold()) or text
    texts[cells.blanks & np.array([text not in exact for text in texts], bool)] = None
    codes, levels = pd.factorize(texts)
    return Reading(Kind.TEXT, np.where(codes < 0, np.nan, codes)[cells.places], list(levels))


def read_column(
    column: pd.Series, spelling: Spelling, kind: int | None = None, known: Sequence[str] = ()
) -> Reading:
    """`kind` and the `known` levels are those of the training rows, or else they are found."""
    timed = column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype)
    if timed and kind in (None, Kind.DATE):
        return Reading(Kind.DATE, days_of(column))
    if column.dtype.kind == "m" and kind in (None, Kind.NUMBER):
        return Reading(Kind.NUMBER, days_of(column))
    if column.dtype.kind in "biuf" and kind in (None, Kind.NUMBER) and not spelling.na:
        return Reading(Kind.NUMBER, column.to_numpy(float, na_value=np.nan))
    cells = Cells(column, spelling.decimal, spelling.na)
    if kind is None:
        kind = Kind.TEXT if isinstance(column.dtype, pd.CategoricalDtype) else _kind_of(cells)
    if kind == Kind.TEXT:
        return _as_text(cells, known)
    return _as_numbers(cells) if kind == Kind.NUMBER else _as_dates(cells, spelling)
