"""Tells numbers, text and dates apart, and reads a pandas column as one of them."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .cells import DATE, MISSING, NUMBER, TEXT, UNUSED, BadCell, Reading, Style, plain, text_of
from .dates import ORDERS, read_days, stamps_of, typed_days
from .levels import Levels, canonical, unknown_levels
from .numbers import SPELT_DURATION, duration_of, find_gaps, numbers_of, read_numbers, unit_of

_CLEAR_MAJORITY = 0.9
_FEW_VALUES = 20  # as levels, so few lose little. More must not silently turn into text.
_FEW_LABELS = 5  # such as 2WD and 4WD, or 3G to 5G, which only look like numbers with a unit
_TIMESTAMP = re.compile(r"(?=.*\d{4})(?=.*\d:\d\d).{,40}")  # even one that cannot be read
_FLOAT_DIGITS = 15  # a float holds so many exactly
_MEASUREMENT = re.compile(
    r"[-+(<>=≤≥≈~ $€£¥₹\u2212]*(?:(?:USD|EUR|GBP|CHF) ?)?[.,]?\d[\d.,' \u00a0]*(?:[eE][-+]?\d+)?"
    r"(?:[^\W\d]|[%‰°$€£¥*+/])*[23]?\)?-?"
)


def is_plain(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def _is_category(dtype: object) -> bool:
    return isinstance(dtype, pd.CategoricalDtype) or str(dtype).startswith("dictionary<")


def is_too_long(column: pd.Series) -> bool:
    """Whether it has whole numbers that a float may not tell apart, and that repeat as codes do."""
    if column.dtype.kind not in "iu":
        return False
    is_long = np.abs(column.to_numpy(float, na_value=0)) >= 10**_FLOAT_DIGITS
    return bool(is_long.any()) and not column.dropna().is_unique


def _kinds_of_digits(cells: list[Any], style: Style) -> list[int]:
    """Both, with the likelier first, if the cells are digits that may be codes. Else none."""
    texts = []
    for text in map(text_of, cells):
        if re.fullmatch(r"-?[0-9]+(\.0)?", text):
            texts.append(text)
        elif text.lower() not in MISSING and text not in style.na:
            return []
    if any(re.match(r"0\d", text) for text in texts):
        return [TEXT, NUMBER]
    # Only a file has a decimal mark, and there every number is text.
    is_text = style.decimal is None and not set(texts).isdisjoint(cells)
    is_long = any(len(text) > _FLOAT_DIGITS for text in texts)
    return [NUMBER, TEXT] if is_text or is_long else []


def _dated(texts: Sequence[str]) -> Any:
    dated = np.zeros(len(texts), bool)
    for order in ORDERS:
        left = np.flatnonzero(~dated).tolist()
        dated[left] = stamps_of([texts[i] for i in left], order).time.notna()
    return dated


def _style_of(cells: list[Any], counts: Any, style: Style) -> tuple[Style, list[str]]:
    """With what the distinct cells suggest, and a notice if that is a close call."""
    texts, is_declared = list(map(text_of, cells)), style.kind == NUMBER
    numbers = np.array(numbers_of(cells, texts, style.decimal))
    filled = ~np.array(find_gaps(texts, numbers.tolist(), style.na), bool)
    numeric, words = filled & ~np.isnan(numbers), filled & np.isnan(numbers)
    as_numbers = style._replace(kind=NUMBER)

    def where(test: Any, values: Sequence[Any] = texts) -> Any:
        return np.array([word and bool(test(values[i])) for i, word in enumerate(words)], bool)

    def prevail(among: Any) -> bool:
        return bool(counts[among].sum() > _CLEAR_MAJORITY * counts[filled].sum())

    if not words.any():
        return as_numbers, []
    # A bare 0 is the same in all units.
    units = Counter(unit_of(texts[i]) for i in np.flatnonzero(filled) if texts[i] != "0")
    unit = units.most_common(1)[0][0]
    if unit and len(units) == 1 and (is_declared or filled.sum() > _FEW_LABELS):
        return as_numbers._replace(unit=unit), []
    if is_declared:
        return as_numbers._replace(is_clock=not numeric.any()), []
    dated, stamped = words & _dated(texts), where(_TIMESTAMP.fullmatch)
    if prevail(dated) or (dated | (stamped & prevail(stamped))).sum() > _FEW_VALUES:
        return style._replace(kind=DATE), []
    timed = where(lambda cell: duration_of(cell) is not None, cells)
    clocks = timed & ~where(SPELT_DURATION.fullmatch)  # in a few labels, 6m may be months
    if not numeric.any() and (prevail(clocks) or timed.sum() > _FEW_VALUES):
        return as_numbers._replace(is_clock=True), []
    measured = numeric | where(_MEASUREMENT.fullmatch)
    if numeric.sum() > _FEW_VALUES or (prevail(measured) and measured.sum() > _FEW_VALUES):
        # With the commonest unit, the cell that is refused is one that lacks it.
        return as_numbers._replace(unit="" if numeric.any() else unit), []
    if prevail(numeric):
        if counts[words].min() == 1:  # a category recurs, and a stray cell is refused
            return as_numbers, []
        strays, usual = words, "numbers"
    elif dated.any() and (dated | numeric).sum() > filled.sum() / 2:
        strays, usual = filled & ~dated, "dates"
    else:
        return style._replace(kind=TEXT), []
    notice = f"has {texts[strays.argmax()][:40]!r} among few distinct {usual}, so it is text"
    return style._replace(kind=TEXT), [notice]


def _new_levels(cells: list[Any], counts: Any, style: Style, declared: bool) -> Reading:
    """A level is named by its commonest spelling. A category's NA is a level: it has real gaps."""
    texts = list(map(text_of, cells))
    gaps = np.isnan(Levels(["NA"] * (declared and "NA" not in style.na)).codes_of(cells, style))
    places, keys = pd.factorize(np.where(gaps, None, np.array(list(map(canonical, texts)), object)))  # type: ignore[call-overload]
    names = [""] * len(keys)
    for i in sorted(np.flatnonzero(~gaps).tolist(), key=lambda i: (counts[i], texts[i])):
        names[places[i]] = texts[i]
    return Reading(np.where(gaps, np.nan, places), style._replace(levels=names))


def _known_levels(cells: list[Any], counts: Any, style: Style, levels: Levels) -> Reading:
    codes = np.array(levels.codes_of(cells, style), float)
    unknown = {text_of(cells[i]): int(counts[i]) for i in np.flatnonzero(codes == len(levels))}
    is_news = unknown and len(levels) > 1  # a model with fewer tells no texts apart
    return Reading(codes, style, [unknown_levels(unknown)] if is_news else [])


def _typed(column: pd.Series, style: Style) -> Reading | None:
    """For a column whose type says all."""
    if style.kind == UNUSED:
        return Reading(np.full(len(column), np.nan), style)
    if style.kind in (None, DATE):
        times = column.infer_objects()
        if times.dtype.kind == "M" or isinstance(times.dtype, pd.PeriodDtype):
            return typed_days(times, style)
    if style.kind in (None, NUMBER) and column.dtype.kind == "m":
        days = pd.TimedeltaIndex(column.array).to_numpy("m8[us]") / np.timedelta64(1, "D")
        return Reading(days, style._replace(kind=NUMBER, is_clock=True))
    is_number = style.kind == NUMBER or (style.kind is None and not is_too_long(column))
    if is_number and column.dtype.kind in "biuf" and not style.na:
        return Reading(column.to_numpy(float, na_value=np.nan), style._replace(kind=NUMBER))
    return None


def read_column(column: pd.Series, style: Style) -> Reading:
    if typed := _typed(column, style):
        return typed
    places, distinct = pd.factorize(column.astype(object), use_na_sentinel=False)
    cells, counts = list(map(plain, distinct)), np.bincount(places, minlength=len(distinct))

    def read_as(style: Style, *notices: str) -> Reading:
        try:
            if style.kind == NUMBER:
                found = Reading(np.array(read_numbers(cells, style), float), style)
            elif style.kind == DATE:
                found = read_days(cells, style)
            elif isinstance(style.levels, Levels):
                found = _known_levels(cells, counts, style, style.levels)
            else:
                found = _new_levels(cells, counts, style, _is_category(column.dtype))
        except BadCell as error:
            error.row = int((places == error.row).argmax())
            raise
        return Reading(found.values[places], found.style, [*notices, *found.notices])

    if style.kind in (TEXT, DATE) or (style.kind == NUMBER and style.is_fixed):
        return read_as(style)
    if style.kind is None and _is_category(column.dtype):
        return read_as(style._replace(kind=TEXT))
    if style.kind is None and (kinds := _kinds_of_digits(cells, style)):
        usual, other = (read_as(style._replace(kind=kind)) for kind in kinds)
        return usual._replace(other=other)
    style, notices = _style_of(cells, counts, style)
    return read_as(style, *notices)
