"""Cells as days since 1970, by the clock of the column's own zone."""

import datetime
import math
import re
import zoneinfo
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from .cells import BadCell, Style, text_of
from .numbers import DAY, duration_of, find_gaps, parse

ORDERS = ("dmy", "mdy", "ymd")
_EPOCH = datetime.datetime(1970, 1, 1)
_LAST_SHORT_YEAR = 2049  # the latest that a training column's two-digit years are taken to reach
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}
_MONTH = rf"(?P<m>{'|'.join([*_MONTHS.split(), 'sept', *_MONTH_NUMBERS])})\.?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?"
_WEEKDAY = r"(?:[a-z]{3,9}, )?"
_TIME = (
    r"(?:[T ,]+(?P<clock>[012]?\d:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?)"
    r"(?: ?(?P<zone>Z|UTC|[-+](?:[01]\d|2[0-3])(?::?[0-5]\d)?))?)?"
)
_SPELLINGS = [
    re.compile(pattern + _TIME, re.IGNORECASE)
    for pattern in (
        r"(?P<y>\d{4})([-/.])(?P<m>\d\d?)\2(?P<d>\d\d?)",
        # A version such as 1.2.10 is no date, so points need a whole year or two digits throughout.
        r"(?=\d+[-/]|\d+\.\d+\.\d{4}|\d\d\.\d\d\.)(?P<a>\d\d?)([-/.])(?P<b>\d\d?)\2(?P<c>\d{4}|\d\d)",
        r"(?P<y>(?:19|20)\d\d)-(?P<m>0[1-9]|1[0-2])",
        rf"{_WEEKDAY}{_DAY}[- ]?{_MONTH}[- ,]*(?P<y>\d{{4}}|\d\d)",
        rf"{_WEEKDAY}{_MONTH} (?:{_DAY},? )?(?P<y>\d{{4}})",
    )
]
_Parts = dict[str, Any]


class Days(NamedTuple):
    values: list[float]
    style: Style  # with what the cells settled
    notices: list[str]


def date_parts(text: str) -> _Parts | None:
    """y, m and d; or a, b and c if only their column can tell which is which."""
    for spelling in _SPELLINGS:
        if match := spelling.fullmatch(text):
            return match.groupdict()
    return None


def _in_order(parts: _Parts, order: str) -> _Parts:
    return {**parts, **{order[k]: parts[name] for k, name in enumerate("abc")}}


def _moment(parts: _Parts, first_year: int) -> datetime.datetime | None:
    """None if there is no such date."""
    year, month, day, zone = int(parts["y"]), parts["m"], parts.get("d") or "1", parts["zone"]
    if len(parts["y"]) == 2:
        year = first_year + (year - first_year) % 100
    number = int(month) if month.isdigit() else _MONTH_NUMBERS[month[:3].lower()]
    clock = duration_of(parts["clock"]) if parts["clock"] else datetime.timedelta()
    try:
        if len(parts["y"]) == 1 or clock is None or clock > DAY:
            return None
        moment = datetime.datetime(year, number, int(day)) + clock
    except (ValueError, OverflowError):
        return None
    if not zone:
        return moment
    digits = re.sub(r"\D", "", zone).ljust(4, "0")
    offset = datetime.timedelta(hours=int(digits[:2]), minutes=int(digits[2:]))
    return moment.replace(tzinfo=datetime.timezone(-offset if zone[0] == "-" else offset))


def _order_of(open_parts: dict[int, _Parts], texts: Sequence[str], style: Style) -> str:
    """The training rows' order, unless most cells cannot have it. Else the one that fits best."""

    def dates_in(order: str) -> list[Any]:
        return [_moment(_in_order(parts, order), 1950) for parts in open_parts.values()]

    usual = style.date_order
    if usual and (style.insists or 2 * dates_in(usual).count(None) <= len(open_parts)):
        return usual
    dates = {order: dates_in(order) for order in ORDERS}
    fewest = min(each.count(None) for each in dates.values())
    first, *others = (order for order in ORDERS if dates[order].count(None) == fewest)
    for k, i in enumerate(open_parts):
        if any(dates[other][k] != dates[first][k] for other in others):
            fault = "does not show which is the day and which the month"
            raise BadCell(i, texts[i], fault, "date order")
    return first


def _first_year(short_years: set[int]) -> int:
    """The century turns in the longest run of years that no cell has."""
    years = sorted(short_years)
    last = max(range(-1, len(years) - 1), key=lambda k: (years[k + 1] - years[k] - 1) % 100)
    return _LAST_SHORT_YEAR - (_LAST_SHORT_YEAR - years[last]) % 100 - 99


def _minutes(moment: datetime.datetime) -> int:
    return round((moment.utcoffset() or datetime.timedelta()).total_seconds() / 60)


def zone_name(zone: Any) -> str | None:
    return getattr(zone, "key", None) or getattr(zone, "zone", None)


def zone_text(zone: str | Sequence[int] | None) -> str | None:
    if zone is None or isinstance(zone, str):
        return zone
    return " or ".join(f"UTC{offset / 60:+g}" if offset else "UTC" for offset in zone) or None


def _zone_of(zoned: Sequence[datetime.datetime]) -> str | list[int]:
    names = {zone_name(moment.tzinfo) for moment in zoned}
    offsets = Counter(map(_minutes, zoned))
    by_use = sorted(offsets, key=lambda offset: (-offsets[offset], offset))
    return (names.pop() if len(names) == 1 else None) or by_use


def _wall_clock(moment: datetime.datetime, zone: str | Sequence[int]) -> datetime.datetime:
    if moment.tzinfo and isinstance(zone, str):
        moment = moment.astimezone(zoneinfo.ZoneInfo(zone))
    elif moment.tzinfo and not isinstance(zone, str) and _minutes(moment) not in zone:
        usual = datetime.timedelta(minutes=zone[0] if zone else 0)
        moment = moment.astimezone(datetime.timezone(usual))
    return moment.replace(tzinfo=None)


def _moments(cells: Sequence[Any], style: Style, notices: list[str]) -> tuple[list[Any], Style]:
    """None for a gap."""
    texts = list(map(text_of, cells))
    gaps = find_gaps(texts, parse(texts, ".") if style.na else [math.nan] * len(texts), style.na)
    spelt = {
        i: parts
        for i, text in enumerate(texts)
        if not gaps[i] and not isinstance(cells[i], datetime.datetime)
        if (parts := date_parts(text))
    }
    if open_parts := {i: parts for i, parts in spelt.items() if "a" in parts}:
        order = _order_of(open_parts, texts, style)
        if style.date_order not in (None, order):
            example = texts[next(iter(open_parts))]
            notices.append(f"is read as {order}, as in {example!r}, but was {style.date_order}")
        style = style._replace(date_order=order)
        spelt.update({i: _in_order(parts, order) for i, parts in open_parts.items()})
    short_years = {int(parts["y"]) for parts in spelt.values() if len(parts["y"]) == 2}
    if short_years and style.first_year is None:
        first = _first_year(short_years)
        style = style._replace(first_year=first)
        earliest = min(first + (year - first) % 100 for year in short_years)
        notices.append(f"has two-digit years, which are read as {earliest} to {first + 99}")

    moments: list[Any] = []
    for i, cell in enumerate(cells):
        moment = _moment(spelt[i], style.first_year or 0) if i in spelt else None
        moments.append(cell if isinstance(cell, datetime.datetime) else moment)
        if moments[i] is None and not gaps[i]:
            if i in open_parts:
                raise BadCell(i, texts[i], f"is no date in the order {style.date_order}", "date")
            raise BadCell(i, texts[i], "is no date", "date")
    return moments, style


def read_days(cells: Sequence[Any], style: Style) -> Days:
    notices: list[str] = []
    moments, style = _moments(cells, style, notices)
    zoned = [moment for moment in moments if moment and moment.tzinfo]
    zone = _zone_of(zoned) if style.zone is None else style.zone
    if not isinstance(zone, str) and len(zone) != 1 and set(map(_minutes, zoned)) - set(zone):
        usual = zone_text(zone[:1] or [0])
        notices.append(f"has a time zone that the training rows lacked, and is read in {usual}")
    days = [(_wall_clock(each, zone) - _EPOCH) / DAY if each else math.nan for each in moments]
    return Days(days, style._replace(zone=zone), notices)
