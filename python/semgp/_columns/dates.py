"""Dates, as days since 1970 in UTC."""

import contextlib
import datetime
import re
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._support import Floats

ORDERS = ("dmy", "mdy", "ymd")
_ZONE = r"(?: ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?))?"
_TIME = rf"(?:[T ,]+\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?{_ZONE})?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_EVIDENT = re.compile(
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|(?:19|20)\d\d-(?:0[1-9]|1[0-2])"
    rf"|(?:[a-z]{{3,9}}, )?(?:{_DAY}[- ]?{_MONTH}[- ,]*(?:\d\d){{1,2}}"
    rf"|{_MONTH} (?:{_DAY},? )?\d{{4}})){_TIME}",
    re.IGNORECASE,
)
# A version such as 1.2.10 is no date, so points need a whole year or two digits throughout.
_IN_FIGURES = re.compile(
    rf"(?=\d+[-/]|\d+\.\d+\.\d{{4}}|\d\d\.\d\d\.)(\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d)({_TIME})",
    re.IGNORECASE,
)
_EPOCH = np.datetime64(0, "us")


class AmbiguousOrder(ValueError):
    """Its argument is the place of a date that can be read in two ways."""


def is_date(value: Any, text: str) -> bool:
    if isinstance(value, str):
        return bool(_EVIDENT.fullmatch(text) or _IN_FIGURES.fullmatch(text))
    return isinstance(value, datetime.date | np.datetime64 | pd.Period)


def days_of(column: pd.Series) -> Floats:
    """Of a column of times or durations. A time without a zone is taken as UTC."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind == "m":
        return np.asarray(column.to_numpy("m8[us]") / np.timedelta64(1, "D"))
    times = pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy("M8[us]")
    return np.asarray((times - _EPOCH) / np.timedelta64(1, "D"))


def _parse_evident(texts: Sequence[str]) -> Floats:
    cells = pd.Series(texts, dtype=object)
    with contextlib.suppress(ValueError):
        return days_of(pd.to_datetime(cells, format="ISO8601", utc=True))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return days_of(pd.to_datetime(cells, format="mixed", utc=True, errors="coerce"))


def _in_order(match: re.Match[str], order: str) -> str:
    """The date in ISO's spelling, or nothing if it cannot be one in this order."""
    parts = dict(zip(order, match.group(1, 3, 4), strict=True))
    year = int(parts["y"])
    if len(parts["y"]) == 2:
        year += 2000 if year < 69 else 1900  # as POSIX has it
    with contextlib.suppress(ValueError):
        if year >= 1000:
            return f"{datetime.date(year, int(parts['m']), int(parts['d']))}{match[5]}"
    return ""


def parse_dates(
    texts: Sequence[str], given: str | None, usual: str | None
) -> tuple[Floats, str | None]:
    """NaN for what is no date; and the order of day, month and year, if that had to be settled.

    `given` is the order to use. `usual` decides only if the dates leave it open.
    """
    matches = {i: match for i, text in enumerate(texts) if (match := _IN_FIGURES.fullmatch(text))}
    orders = [given] if given else ORDERS
    readings = {order: [_in_order(match, order) for match in matches.values()] for order in orders}
    most = max(sum(map(bool, each)) for each in readings.values())
    fitting = [order for order in orders if sum(map(bool, readings[order])) == most]
    order = usual if usual in fitting else fitting[0]
    for other in fitting if order != usual else ():
        for place, ours, theirs in zip(matches, readings[order], readings[other], strict=True):
            if ours != theirs:
                raise AmbiguousOrder(place)
    evident = [text if _EVIDENT.fullmatch(text) else "" for text in texts]
    for place, text in zip(matches, readings[order], strict=True):
        evident[place] = text
    return _parse_evident(evident), order if matches else None
