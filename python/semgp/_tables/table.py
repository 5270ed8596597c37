"""A table's columns by name, and their values as numbers."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from .layout import MISSING, folded
from .numbers import cleaned, parse
from .options import ReadOptions


def _is_empty(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column.isna()
    return cleaned(column).str.lower().isin(MISSING)


def _counts_rows(column: pd.Series) -> bool:
    values = pd.to_numeric(column, errors="coerce")
    return bool((values % 1 == 0).all()) and values.is_unique


class Table:
    """Without a header, the columns are named 1, 2 and so on. Rows keep their place in the file."""

    def __init__(
        self,
        source: str,
        header: list[str] | None,
        cells: pd.DataFrame,
        decimal: str,
        options: ReadOptions,
    ) -> None:
        self.source, self.has_header = source, header is not None
        self._decimal, self._options = decimal, options
        empty = pd.DataFrame({j: _is_empty(column) for j, (_, column) in enumerate(cells.items())})
        cells = cells.loc[~empty.all(axis=1)]
        if cells.empty:
            raise self._error("the table has no rows of data")

        self.rows = cells.index
        self._columns: dict[str, pd.Series] = {}
        titles = (header or []) + [""] * cells.shape[1]
        for j, (_, column) in enumerate(cells.items()):
            if not titles[j] and empty[j].all():
                continue
            if header is not None and not titles[j]:
                if j == 0 and _counts_rows(column):  # the index that pandas and R write
                    continue
                if j >= len(header):
                    row = empty[j].idxmin()
                    raise self._error(f"row {row} has more cells than the header's {len(header)}")
            self._add(titles[j] or str(j + 1), column)
        self._unnamed = [str(j + 1) for j, title in enumerate(header or []) if not title]

    def _add(self, name: str, column: pd.Series) -> None:
        if name in self._columns:
            raise self._error(f"two columns are named {name!r}")
        self._columns[name] = column

    def _error(self, message: str) -> ValueError:
        return ValueError(f"{self.source}: {message}")

    def find(self, names: Sequence[str]) -> list[str]:
        """The columns of these names: exactly, or else but for letter case and spacing."""
        spellings = Counter(map(folded, self._columns))
        loose = {folded(name): name for name in self._columns if spellings[folded(name)] == 1}
        found = [name if name in self._columns else loose.get(folded(name)) for name in names]
        if missing := [name for name, match in zip(names, found, strict=True) if match is None]:
            known = ", ".join(list(self._columns)[:30]) + (
                ", ..." if len(self._columns) > 30 else ""
            )
            have = (
                "the columns are" if self.has_header else "there is no header, so the columns are"
            )
            raise self._error(f"no column is named {', '.join(map(repr, missing))}; {have} {known}")
        return [name for name in found if name is not None]

    def chosen(self) -> list[str]:
        """The columns that --columns and --drop leave."""
        dropped = self.find(self._options.drop)
        names = self.find(self._options.columns) or list(self._columns)
        if not self._options.columns:
            for name in set(self._unnamed) & set(names) - set(dropped):
                raise self._error(f"column {name} has no name: name it, or use --drop {name}")
        return [name for name in names if name not in dropped]

    def numbers(self, names: Sequence[str]) -> pd.DataFrame:
        frame = pd.DataFrame({name: self._numbers_of(name) for name in dict.fromkeys(names)})
        gaps = frame.isna()
        if not self._options.drop_incomplete and gaps.any(axis=None):
            row = gaps.any(axis=1).idxmax()
            raise self._error(
                f"row {row}, column {gaps.loc[row].idxmax()!r} is empty: "
                "use --drop-incomplete to leave out such rows"
            )
        complete = frame.dropna()
        if complete.empty:
            raise self._error("no row is complete")
        return complete

    def _numbers_of(self, name: str) -> pd.Series:
        column = self._columns[name]
        if pd.api.types.is_numeric_dtype(column):
            values = column.astype(float)
        else:
            # A spreadsheet's own numbers are never read by the decimal mark of its text.
            cells = column.astype(object)
            native = cells.map(lambda cell: isinstance(cell, int | float)).astype(bool)
            values = parse(column, self._decimal).mask(native, cells[native].astype(float))
        wrong = (values.isna() & ~_is_empty(column)) | np.isinf(values)
        if wrong.any():
            row = wrong.idxmax()
            kind = "infinite" if np.isinf(values[row]) else "text or a date, not a number"
            raise self._error(
                f"row {row}, column {name!r}: {str(column[row])[:40]!r} is {kind}; "
                "correct it, or leave the column out with --drop"
            )
        return values

    def problem(self, target: str | None) -> tuple[pd.DataFrame, pd.Series]:
        """The inputs and the target, which is the last column unless it is named."""
        if target is None:
            dropped = self.find(self._options.drop)
            target = ([name for name in self._columns if name not in dropped] or [""])[-1]
        [target] = self.find([target])
        inputs = [name for name in self.chosen() if name != target]
        if not inputs:
            raise self._error(f"there is no input beside the target {target!r}: check --separator")
        frame = self.numbers([*inputs, target])
        return frame[inputs], frame[target]
