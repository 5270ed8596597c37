"""Values that read as numbers, but are probably no measurements."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

_LAST_ROWS = 5
_SUMMARY = re.compile(
    r"(grand |column )?(totals?|sums?|means?|averages?|avg|gesamt|summe)\W*", re.I
)
_VARIED = 10  # distinct values. Among fewer, one that is far off may be a setting like the others.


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
    """Each column that repeats a value far from all its others; the value; and how often."""
    values = numbers.to_numpy(float)
    for ends in (np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)):
        counts = (values == ends).sum(axis=0)
        for j in np.flatnonzero((counts > 1) & (ends != 0)).tolist():  # 0 is no code, but "off"
            rest = values[(values[:, j] != ends[j]) & ~np.isnan(values[:, j]), j]
            if not len(rest) or np.abs(rest - ends[j]).min() <= 2 * np.ptp(rest):
                continue
            if f"{abs(ends[j]):f}".startswith("99") or len(np.unique(rest)) >= _VARIED:
                yield str(numbers.columns[j]), ends[j], int(counts[j])
