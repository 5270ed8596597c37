"""Turns cells of text into numbers, with a decimal point or a decimal comma."""

import re

import pandas as pd

# 1,234 and 1.234 can each be about one or about a thousand.
_EITHER = {mark: rf"[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}" for mark in ".,"}
_OTHER = {".": ",", ",": "."}


def cleaned(column: pd.Series) -> pd.Series:
    return column.astype("string").fillna("").str.strip().str.replace("\u2212", "-")


def _pattern(decimal: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{_OTHER[decimal]}' \u00a0\u202f]\d{{3}})+"
    whole = rf"(?:{grouped}|\d+)"
    return rf"[-+]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"


def _matches(cells: pd.Series, pattern: str) -> pd.Series:
    compiled = re.compile(pattern, re.ASCII)
    return pd.Series([compiled.fullmatch(cell) is not None for cell in cells], cells.index, bool)


def find_decimal(cells: pd.Series, semicolons: bool) -> str:
    """Which mark the cells use. Files with semicolons often come from where it is the comma."""
    cells = cleaned(cells).drop_duplicates()
    fits = {mark: _matches(cells, _pattern(mark)) for mark in ".,"}
    only = {mark: int((fits[mark] & ~fits[_OTHER[mark]]).sum()) for mark in ".,"}
    if only["."] or only[","]:
        return max(only, key=lambda mark: only[mark])
    for mark in ",." if semicolons else ",":
        doubtful = cells[_matches(cells, _EITHER[mark])]
        if len(doubtful):
            raise ValueError(
                f"cannot tell whether the '{mark}' in {doubtful.iloc[0]} marks decimals or "
                "thousands: use --decimal . or --decimal ,"
            )
    return "."


def parse(cells: pd.Series, decimal: str) -> pd.Series:
    """NaN stands for each cell that is not a number."""
    cells = cleaned(cells)
    cells = cells.str.lower().replace({"true": "1", "false": "0"})
    plain = str.maketrans({decimal: "."} | dict.fromkeys(_OTHER[decimal] + "' \u00a0\u202f"))
    valid = _matches(cells, _pattern(decimal))
    values = [
        float(cell.translate(plain)) if good else float("nan")
        for cell, good in zip(cells, valid, strict=True)
    ]
    return pd.Series(values, cells.index, float)
