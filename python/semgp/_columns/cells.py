"""A column of any Python values, sorted into numbers, gaps and the rest."""

import datetime
from collections.abc import Collection
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from .numbers import MISSING, evident_decimal, parse


def text_of(value: Any) -> str:
    """The number 3 is one level, whether it comes as a whole number or as a float."""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    if isinstance(value, pd.Period):
        value = value.to_timestamp()
    if isinstance(value, datetime.date):
        return value.isoformat().removesuffix("T00:00:00")
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()


class Cells:
    """Each distinct value is looked at once. `places` gives each row's among them.

    `blanks` are gaps in any column, and `gaps` in a column of numbers or dates.
    """

    def __init__(self, column: pd.Series, decimal: str | None, na: Collection[str]) -> None:
        self.places, distinct = pd.factorize(column.astype(object), use_na_sentinel=False)
        self.values = np.asarray(distinct, object)
        self.counts = np.bincount(self.places, minlength=len(self.values))
        absent = pd.isna(self.values)
        self.texts = np.full(len(self.values), "", object)
        self.texts[~absent] = [text_of(value) for value in self.values[~absent]]
        self.decimal = decimal or evident_decimal(self.texts)

        self.numbers = np.full(len(self.values), np.nan)
        # A spreadsheet's own numbers are never read by the decimal mark of its text.
        native = np.array([isinstance(v, Number | np.bool_) for v in self.values], bool) & ~absent
        self.numbers[native] = self.values[native].astype(float)
        spelt = np.array([text.lower() in MISSING for text in self.texts], bool)
        self.numbers[~native & ~spelt] = parse(
            list(self.texts[~native & ~spelt]), self.decimal or "."
        )
        blank = {"", "NA", *na}
        self.blanks = np.array([text in blank for text in self.texts], bool)
        self.blanks |= np.isin(self.numbers, parse(list(na), "."))
        self.gaps = self.blanks | spelt
        self.numbers[self.gaps] = np.nan
        self.words = np.isnan(self.numbers) & ~self.gaps

    def first_row(self, among: Any) -> int:
        return int(among[self.places].argmax())
