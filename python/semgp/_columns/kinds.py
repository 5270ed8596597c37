"""Tells numbers, text and dates apart, and reads a pandas column as one of them."""

import datetime
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._support import Floats
from .cells import DATE, NUMBER, TEXT, UNUSED, BadCell, Style, plain, text_of
from .dates import date_parts, read_days, zone_name
from .levels import Levels, canonical, unknown_levels
from .numbers import duration_of, find_gaps, numbers_of, read_numbers

_CLEAR_MAJORITY = 0.9
_FEW_VALUES = 20  # as levels, so few lose little. More must not silently turn into text.
_MEASUREMENT = re.compile(
    r"[-+(<>=≤≥≈~ $€£¥₹\u2212]*(?:(?:USD|EUR|GBP|CHF) ?)?[.,]?\d[\d.,' \u00a0]*(?:[eE][-+]?\d+)?"
    r"(?:[^\W\d]|[%‰°$€£¥*+/])*[23]?\)?-?"
)


class Reading(NamedTuple):
    """NaN is a gap, and text is places in the style's levels. A notice follows a column's name."""

    values: Floats
    style: Style
    notices: Sequence[str] = ()


def is_plain(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def _is_category(dtype: object) -> bool:
    return isinstance(dtype, pd.CategoricalDtype) or str(dtype).startswith("dictionary<")


def _style_of(cells: list[Any], counts: Any, style: Style) -> tuple[Style, list[str]]:
    """With the kind that the distinct cells suggest, and a notice if that is a close call."""
    texts = list(map(text_of, cells))
    numbers = np.array(numbers_of(cells, texts, style.decimal))
    filled = ~np.array(find_gaps(texts, numbers.tolist(), style.na), bool)
    numeric, words = filled & ~np.isnan(numbers), filled & np.isnan(numbers)

    def where(test: Any, values: Sequence[Any] = texts) -> Any:
        return np.array([word and bool(test(values[i])) for i, word in enumerate(words)], bool)

    def prevail(among: Any) -> bool:
        return bool(counts[among].sum() > _CLEAR_MAJORITY * counts[filled].sum())

    if not words.any():
        padded = next((text for text in texts if re.fullmatch(r"0\d+", text)), None)
        if padded and all(texts[i].isdigit() for i in np.flatnonzero(filled)):
            return style._replace(kind=TEXT), [f"has codes such as {padded!r}, so it is text"]
        return style._replace(kind=NUMBER), []
    dated = where(date_parts) | where(lambda cell: isinstance(cell, datetime.date), cells)
    if prevail(dated) or dated.sum() > _FEW_VALUES:
        return style._replace(kind=DATE), []
    timed = where(lambda cell: duration_of(cell) is not None, cells)
    if not numeric.any() and (prevail(timed) or timed.sum() > _FEW_VALUES):
        return style._replace(kind=NUMBER, is_clock=True), []
    measured = numeric | where(_MEASUREMENT.fullmatch)
    if numeric.sum() > _FEW_VALUES or (prevail(measured) and measured.sum() > _FEW_VALUES):
        return style._replace(kind=NUMBER), []
    if not prevail(numeric):
        return style._replace(kind=TEXT), []
    if counts[words].min() == 1:  # a category recurs, and a stray cell is refused
        return style._replace(kind=NUMBER), []
    notice = f"has {texts[words.argmax()][:40]!r} among few distinct numbers, so it is text"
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
    unknown = {
        text_of(cells[i]): int(counts[i]) for i in np.flatnonzero(codes == len(style.levels))
    }
    return Reading(codes, style, [unknown_levels(unknown)] if unknown and style.levels else [])


def _typed_days(column: pd.Series, style: Style) -> Reading | None:
    """The quick way for a column of times, if one zone or none settles it."""
    is_period = isinstance(column.dtype, pd.PeriodDtype)
    times = pd.DatetimeIndex(column.dt.to_timestamp() if is_period else column.array)
    zone = style.zone
    if times.tz is not None:
        zone = zone_name(times.tz) if zone is None else zone
        if not isinstance(zone, str) and len(zone or ()) != 1:
            return None
        minutes = None if isinstance(zone, str) or not zone else datetime.timedelta(minutes=zone[0])
        times = times.tz_convert(zone if minutes is None else datetime.timezone(minutes))
    since = times.tz_localize(None).to_numpy("M8[us]") - np.datetime64(0, "us")
    return Reading(since / np.timedelta64(1, "D"), style._replace(kind=DATE, zone=zone or []))


def _typed(column: pd.Series, style: Style) -> Reading | None:
    """For a column whose type says all."""
    if style.kind == UNUSED:
        return Reading(np.full(len(column), np.nan), style)
    if style.kind in (None, DATE) and (
        column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype)
    ):
        return _typed_days(column, style)
    if style.kind in (None, NUMBER) and column.dtype.kind == "m":
        days = pd.TimedeltaIndex(column.array).to_numpy("m8[us]") / np.timedelta64(1, "D")
        return Reading(days, style._replace(kind=NUMBER, is_clock=True))
    if style.kind in (None, NUMBER) and column.dtype.kind in "biuf" and not style.na:
        return Reading(column.to_numpy(float, na_value=np.nan), style._replace(kind=NUMBER))
    return None


def read_column(column: pd.Series, style: Style, levels: Levels | None = None) -> Reading:
    """`levels` are a model's. Without them, text gets levels of its own."""
    if typed := _typed(column, style):
        return typed
    places, distinct = pd.factorize(column.astype(object), use_na_sentinel=False)
    cells, counts = list(map(plain, distinct)), np.bincount(places, minlength=len(distinct))
    notices: list[str] = []
    if style.kind is None and _is_category(column.dtype):
        style = style._replace(kind=TEXT)
    elif style.kind is None:
        style, notices = _style_of(cells, counts, style)
    try:
        if style.kind == NUMBER:
            found = Reading(np.array(read_numbers(cells, style), float), style)
        elif style.kind == DATE:
            days = read_days(cells, style)
            found = Reading(np.array(days.values, float), days.style, days.notices)
        elif levels:
            found = _known_levels(cells, counts, style, levels)
        else:
            found = _new_levels(cells, counts, style, _is_category(column.dtype))
    except BadCell as error:
        error.place = int((places == error.place).argmax())
        raise
    return Reading(found.values[places], found.style, [*notices, *found.notices])
