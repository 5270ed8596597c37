"""Values that read as numbers, but are probably no measurements."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

_LAST_ROWS = 5
_SUMMARY = re.compile(
    r"(grand |column )?(totals?|sums?|means?|averages?|avg|gesamt|summe)\W*", re.I
)
_CODES: list[float] = [sign * code for sign in (-1, 1) for code in (99, 999, 9999, 99999, 999999)]
_CODES += [-99.9, -99.99, -999.9, -999.25, -999.99, -9999.9, 999.9, 9999.9, -32768, 1e20, -1e30]


def summary_row(numbers: pd.DataFrame, labels: pd.DataFrame) -> int | None:
    """The first of the last rows that is labelled as a total or a mean, or is the others' sum."""
    found = [
        row
        for _, column in labels.items()
        for row, cell in column.tail(_LAST_ROWS).items()
        if _SUMMARY.fullmatch(str(cell).strip()) and (column == cell).sum() == 1
    ]
    values = numbers.to_numpy(float)
    for last in range(max(4, len(values) - _LAST_ROWS), len(values)):
        row = values[last]
        # Only a total that outgrows its parts tells, and a lone match could be chance.
        if (np.abs(row) > np.nan_to_num(np.abs(values[last - 4 : last])).max(axis=0)).any():
            sums = np.nansum(values[:last], axis=0)
            filled = ~np.isnan(row) & (sums != 0)
            equal = np.isclose(row, sums, rtol=1e-3, atol=0)[filled]
            if equal.sum() >= 2 and equal.mean() > 0.6:
                found.append(numbers.index[last])
    return min(found, default=None)


def missing_codes(numbers: pd.DataFrame) -> Iterator[tuple[str, float, int]]:
    """Each column that repeats a usual code for a gap, far from its other values; and how often."""
    for ends in (numbers.min(), numbers.max()):
        for name, code in ends[ends.isin(_CODES)].items():
            coded = numbers[name] == code
            rest = numbers[name][~coded].dropna()
            if coded.sum() > 1 and (rest - code).abs().min() > 2 * (rest.max() - rest.min()):
                yield str(name), code, int(coded.sum())
