"""The reading of whole rows in a Python export. The library itself goes through pandas."""

import math
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

from .cells import DATE, NUMBER, UNUSED, BadCell, Style, plain, text_of
from .dates import read_days
from .levels import Levels, unknown_levels
from .numbers import read_numbers


def new_gaps_notice(names: Sequence[str], rows: int) -> str:
    return (
        f"{', '.join(map(repr, names[:10]))}: the training rows had no gaps there, so the gaps in "
        f"{rows} rows are filled with the median or the commonest level"
    )


class RowReader:
    """`fills` has the columns that had no gaps, each with what fills a new one or with None."""

    def __init__(
        self, names: Sequence[str], styles: Sequence[Style], fills: dict[int, Any], is_named: bool
    ) -> None:
        self.names, self.styles, self.fills, self.is_named = names, styles, fills, is_named
        self.levels = [Levels(style.levels) for style in styles]

    def _by_name(self, row: Any) -> list[Any]:
        if missing := [name for name in self.names if name not in list(row.keys())]:
            raise ValueError(f"no column is named {', '.join(map(repr, missing))}")
        return [row[name] for name in self.names]

    def _row(self, row: Any) -> list[Any]:
        if hasattr(row, "keys") and (self.is_named or isinstance(row, dict)):
            return self._by_name(row)
        if len(cells := list(row)) != len(self.names):
            raise ValueError(f"expected {len(self.names)} inputs, got {len(cells)}")
        return cells

    def _columns(self, rows: Any) -> list[Any]:
        if hasattr(rows, "to_pydict"):  # Arrow
            rows = rows.to_pydict()
        elif hasattr(rows, "get_columns"):  # Polars
            rows = rows.to_dict(as_series=False)
        if not hasattr(rows, "keys"):
            cells = list(map(self._row, rows))
            return [[row[j] for row in cells] for j in range(len(self.names))]
        if self.is_named and any(isinstance(key, str) for key in rows):
            return self._by_name(rows)
        return self._row([rows[key] for key in rows])

    def _column(self, given: Any, j: int) -> list[float]:
        style = self.styles[j]
        notices: list[str] = []
        if style.kind == UNUSED:
            return [math.nan] * len(given)
        # The library looks at each distinct cell once, and a majority must be the same one here.
        rows = Counter(cells := list(map(plain, given)))
        distinct = list(rows)
        try:
            if style.kind == NUMBER:
                values = read_numbers(distinct, style)
            elif style.kind == DATE:
                values, _, notices = read_days(distinct, style)
            else:
                values = self.levels[j].codes_of(distinct, style)
                new = [c for k, c in enumerate(distinct) if values[k] == len(style.levels) > 0]
                notices = [unknown_levels({text_of(c): rows[c] for c in new})] if new else []
        except BadCell as error:
            place = f"row {cells.index(distinct[error.place])} (counting from 0)"
            raise ValueError(f"{place}, column {self.names[j]!r}: {error}") from None
        for notice in notices:
            warnings.warn(f"column {self.names[j]!r} {notice}", stacklevel=2)
        value_of = {cell: values[k] for k, cell in enumerate(distinct)}
        return [value_of[cell] for cell in cells]

    def read(self, rows: Any) -> list[list[float]]:
        """A list of numbers for each column."""
        columns = [self._column(given, j) for j, given in enumerate(self._columns(rows))]
        filled: dict[str, list[int]] = {}
        for j, fill in self.fills.items():
            for i in (i for i, value in enumerate(columns[j]) if math.isnan(value)):
                if fill is None:
                    raise ValueError(
                        f"row {i} (counting from 0), column {self.names[j]!r} is a gap"
                    )
                columns[j][i] = fill
                filled.setdefault(self.names[j], []).append(i)
        if filled:
            count = len({i for each in filled.values() for i in each})
            warnings.warn(new_gaps_notice(list(filled), count), stacklevel=2)
        return columns
