"""Turns cells of text into numbers, with a decimal point or a decimal comma."""

import contextlib
import re
from collections.abc import Iterable, Sequence

import numpy as np

from .._support import Floats

# In lower case: what stands for a gap among numbers.
MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "#n/a", "<na>", "nat", "?"})

_OTHER = {".": ",", ",": "."}
_GROUPING = "' \u00a0\u202f"
_WORDS = {"true": 1.0, "false": 0.0} | {
    sign + word: float(sign + word) for sign in ("", "+", "-") for word in ("inf", "infinity")
}
# 1,234 and 1.234 can each be about one or about a thousand.
_EITHER = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}") for mark in ".,"}
_NOT_PLAIN = {mark: re.compile(rf"[^-+0-9eE\n{mark}]") for mark in ".,"}


def _pattern(decimal: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{_OTHER[decimal]}{_GROUPING}]\d{{3}})+"
    digits = rf"(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+"
    # Fortran writes D for E. Without the sign that it gives, 3D4 is more likely a label.
    return re.compile(rf"[-+\u2212]?(?:{digits})(?:(?:[eE][-+\u2212]?|[dD][-+])\d+)?", re.ASCII)


_NUMBER = {mark: _pattern(mark) for mark in ".,"}


def is_number(cell: str) -> bool:
    """With either decimal mark."""
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


def evident_decimal(cells: Iterable[str]) -> str | None:
    """The mark that most cells require, if any requires one."""
    marked = {cell.strip() for cell in cells if "." in cell or "," in cell}
    fits = {mark: set(filter(_NUMBER[mark].fullmatch, marked)) for mark in ".,"}
    only = {mark: len(fits[mark] - fits[_OTHER[mark]]) for mark in ".,"}
    return max(only, key=lambda mark: only[mark]) if any(only.values()) else None


def is_doubtful(cell: str, mark: str) -> bool:
    return _EITHER[mark].fullmatch(cell.strip()) is not None


def find_decimal(cells: Sequence[str], semicolons: bool) -> str:
    """Which mark the cells use. Files with semicolons often come from where it is the comma."""
    if evident := evident_decimal(cells):
        return evident
    for mark in ",." if semicolons else ",":
        if doubtful := next((cell.strip() for cell in cells if is_doubtful(cell, mark)), None):
            raise ValueError(
                f"cannot tell whether the '{mark}' in {doubtful} marks decimals or "
                "thousands: use --decimal . or --decimal ,"
            )
    return "."


def parse(cells: Sequence[str], decimal: str) -> Floats:
    """NaN stands for each cell that is not a number. The cells have no spaces around them."""
    joined = "\n".join(cells)
    if not _NOT_PLAIN[decimal].search(joined):
        with contextlib.suppress(ValueError):  # a date, say, has the same characters
            return np.array(joined.replace(decimal, ".").split("\n"), float).reshape(len(cells))
    spelling = {decimal: ".", "\u2212": "-", "d": "e", "D": "e"}
    plain = str.maketrans(spelling | dict.fromkeys(_OTHER[decimal] + _GROUPING))
    matches = _NUMBER[decimal].fullmatch
    return np.array(
        [
            float(cell.translate(plain)) if matches(cell) else _WORDS.get(cell.lower(), np.nan)
            for cell in cells
        ]
    )
