"""How a model reads new rows: what it stores of its training columns, and what it warns of."""

import math
import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from .. import _core
from .._inspect import Column, columns_of, names_of, note_of, with_note
from .._support import Floats
from .cells import DATE, NUMBER, TEXT, UNUSED, Style
from .dates import zone_text
from .levels import Levels
from .numbers import parse
from .rows import new_gaps_notice

_UTC = (0,)
_STORED = ("is_clock", "date_order", "zone")
_DAYS_PER_YEAR = 365.2425
_POSIX_FIRST_YEAR = 1969


def first_year_around(low: float, high: float) -> int | None:
    """Two digits stand for a year of the century around the training range, in days."""
    years = (low + high) / 2 / _DAYS_PER_YEAR
    return None if math.isnan(years) else round(1970 + years) - 50


class Reader:
    """The style of each column, and the levels of each that is text."""

    def __init__(self, styles: Sequence[Style]) -> None:
        self.styles = styles
        self.levels = {j: Levels(s.levels) for j, s in enumerate(styles) if s.kind == TEXT}
        self.is_plain = all(s.kind == NUMBER and not s.na for s in styles)


def _style_of(column: Column, is_used: bool, stored: Mapping[str, Any]) -> Style:
    if not is_used and column.had_gaps and not column.levels and math.isnan(column.low):
        return Style(UNUSED, na=stored["na"])
    first_year = first_year_around(column.low, column.high) if column.kind == DATE else None
    return Style(column.kind, column.levels, first_year=first_year, **stored)


# Every prediction needs one, and a model never changes.
_READERS: WeakKeyDictionary[_core.Model, Reader] = WeakKeyDictionary()


def reader_of(model: _core.Model) -> Reader:
    if model not in _READERS:
        # The two notes, and days in UTC, are how release 0.2.0 stored its reading.
        na = _core.summary_of(model)["gap_codes"] or note_of(model, "na", ())
        usual = {"na": tuple(na), "date_order": note_of(model, "date_order"), "zone": _UTC}
        own, used = note_of(model, "reading", {}), set(model.used_features)
        styles = [
            _style_of(column, j in used, usual | own.get(str(j), {}))
            for j, column in enumerate(columns_of(model))
        ]
        _READERS[model] = Reader(styles)
    return _READERS[model]


def zones_of(model: _core.Model) -> dict[str, str]:
    """By name, the columns of dates that count days by a zone's clock."""
    styles = zip(names_of(model), reader_of(model).styles, strict=True)
    return {name: zone for name, s in styles if s.kind == DATE and (zone := zone_text(s.zone))}


def with_styles(model: _core.Model, styles: Mapping[int, Style]) -> _core.Model:
    """Stores what the engine does not know of the training rows' reading."""
    own = {
        str(j): {name: getattr(style, name) for name in _STORED}
        for j, style in styles.items()
        if style.kind == DATE or style.is_clock
    }
    return with_note(model, "reading", own) if own else model


def with_gap_codes(model: _core.Model, na: Sequence[str]) -> _core.Model:
    numbers = [number for number in parse(na, ".") if not math.isnan(number)]
    return _core.with_gap_codes(model, list(na), numbers) if na else model


def styles_to_go_on(model: _core.Model | None) -> list[Style]:
    """A fit that goes on from a model reads as it did, but finds the levels anew."""
    styles = reader_of(model).styles if model else ()
    return [s._replace(levels=(), kind=None if s.kind == UNUSED else s.kind) for s in styles]


def styles_of_saved_run(state: bytes, path: str | None) -> list[Style]:
    """A run that release 0.2.0 saved resumes only on rows that are read by that release's rules."""
    start = b"SEMGPRUN" + (2).to_bytes(4, "little")
    if not state and path and os.path.isfile(path):
        with open(path, "rb") as file:
            state = start + file.read() if file.read(len(start)) == start else b""
    try:
        columns = _core.columns_of_saved_run(state) if state.startswith(start) else []
    except ValueError:  # the fit reports it, with the file's name
        return []
    return [Style(kind, first_year=_POSIX_FIRST_YEAR, zone=_UTC) for kind, _ in columns]


def rows_for(model: _core.Model, values: Floats, names: Sequence[str] = ()) -> Floats:
    """Warns of rows far from the training rows, and fills new gaps if the model may."""
    has_gaps, far_rows, far_cells = _core.survey(model, values)
    if far_rows:
        warnings.warn(
            f"{far_rows} of {len(values)} rows lie far outside the training range, most often in "
            f"{(names or names_of(model))[int(np.argmax(far_cells))]!r}",
            stacklevel=4,
        )
    if not has_gaps or not _core.summary_of(model)["fills_gaps"]:
        return values
    columns = columns_of(model)
    gaps = np.isnan(values) & [not column.had_gaps for column in columns]
    if not gaps.any():
        return values
    names = names or names_of(model)
    gapped = [names[j] for j in np.flatnonzero(gaps.any(axis=0)).tolist()]
    warnings.warn(new_gaps_notice(gapped, gaps.any(axis=1).sum()), stacklevel=4)
    return np.where(gaps, [column.fill for column in columns], values)
