"""A column of any Python values, sorted into numbers, gaps and the rest."""

from collections.abc import Collection
from numbers import Number

import numpy as np
import pandas as pd

from .numbers import MISSING, parse


class Cells:
    """Each distinct value is looked at once. `places` gives each row's among them."""

    def __init__(self, column: pd.Series, decimal: str = ".", na: Collection[str] = ()) -> None:
        self.places, distinct = pd.factorize(column.astype(object), use_na_sentinel=False)
        self.values = np.asarray(distinct, object)
        absent = pd.isna(self.values)
        self.texts = np.array([str(value).strip() for value in self.values], object)
        self.texts[absent] = ""
        self.numbers = np.full(len(self.values), np.nan)
        # A spreadsheet's own numbers are never read by the decimal mark of its text.
        native = np.array([isinstance(v, Number | np.bool_) for v in self.values], bool) & ~absent
        self.numbers[native] = self.values[native].astype(float)
        self.gaps = np.array([text.lower() in MISSING or text in na for text in self.texts], bool)
        written = ~native & ~self.gaps
        self.numbers[written] = parse(list(self.texts[written]), decimal)
        self.gaps |= np.isin(self.numbers, parse(list(na), decimal))
        self.numbers[self.gaps] = np.nan
        self.words = np.isnan(self.numbers) & ~self.gaps
