"""A table's columns by name, and their values as numbers."""

import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from .._columns.cells import Cells
from .._columns.numbers import parse
from .contents import Contents
from .layout import folded
from .options import ReadOptions
from .suspects import missing_codes, summary_row


def _counts_rows(column: pd.Series) -> bool:
    values = pd.to_numeric(column, errors="coerce")
    return bool((values % 1 == 0).all()) and values.is_unique


def _is_plain(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


class Table:
    """Without a header, the columns are named 1, 2 and so on. Rows keep their place in the file.

    `rows` lists every row up to the last that holds anything. Those in `empty_rows` have
    separators alone.
    """

    def __init__(self, source: str, contents: Contents, options: ReadOptions) -> None:
        self.source, self.has_header = source, contents.header is not None
        self._contents, self._options = contents, options
        filled = contents.cells.notna().to_numpy()
        holds = filled.any(axis=1)
        if not holds.any():
            raise self._error("the table has no rows of data")
        index = contents.cells.index
        self.rows = index[: np.flatnonzero(holds)[-1] + 1]
        self.empty_rows = self.rows.difference(index[holds])
        cells = contents.cells if holds.all() else contents.cells[holds]

        header = contents.header or []
        places: dict[str, int] = {}
        for j, used in enumerate(filled.any(axis=0)):
            title = header[j] if j < len(header) else ""
            if not title and not used:
                continue
            if self.has_header and not title:
                if j == 0 and _counts_rows(cells.iloc[:, 0]):  # the index that pandas and R write
                    continue
                if j >= len(header):
                    row = index[filled[:, j].argmax()]
                    raise self._error(f"row {row} has more cells than the header's {len(header)}")
            if places.setdefault(title or str(j + 1), j) != j:
                raise self._error(f"two columns are named {title!r}")
        self._cells = cells.iloc[:, list(places.values())].set_axis(list(places), axis=1)
        self._names = list(places)
        self._unnamed = [str(j + 1) for j, title in enumerate(header) if not title]
        for row in contents.passed_over:
            self._warn(f"row {row} has no numbers, so it is taken for units and left out")
        if contents.footer and options.skip_footer is None:
            self._warn(f"what follows row {self.rows[-1]} is taken for notes and left out")

    def _error(self, message: str) -> ValueError:
        return ValueError(f"{self.source}: {message}")

    def _warn(self, message: str) -> None:
        warnings.warn(f"{self.source}: {message}", stacklevel=3)

    def find(self, names: Sequence[str]) -> list[str]:
        """The columns of these names: exactly, or else but for letter case and spacing."""
        spellings = Counter(map(folded, self._names))
        known = {folded(name): name for name in self._names if spellings[folded(name)] == 1}
        exact = set(self._names)
        found = [name if name in exact else known.get(folded(name)) for name in names]
        if missing := [name for name, match in zip(names, found, strict=True) if match is None]:
            listed = ", ".join(self._names[:30]) + (", ..." if len(self._names) > 30 else "")
            have = (
                "the columns are" if self.has_header else "there is no header, so the columns are"
            )
            wanted = ", ".join(map(repr, missing[:30]))
            raise self._error(f"no column is named {wanted}; {have} {listed}")
        return [name for name in found if name is not None]

    def chosen(self) -> list[str]:
        """The columns that --columns and --drop leave."""
        dropped = set(self.find(self._options.drop))
        names = self.find(self._options.columns) or self._names
        if not self._options.columns:
            for name in set(self._unnamed) & set(names) - dropped:
                raise self._error(f"column {name} has no name: name it, or use --drop {name}")
        return [name for name in names if name not in dropped]

    def numbers(self, names: Sequence[str]) -> pd.DataFrame:
        return self._complete(self._numbers(names))

    def _numbers(self, names: Sequence[str]) -> pd.DataFrame:
        cells = self._cells[list(dict.fromkeys(names))]
        plain = np.array([_is_plain(dtype) for dtype in cells.dtypes], bool)
        values = np.empty(cells.shape, order="F")
        values[:, plain] = cells.loc[:, plain].to_numpy(float)
        if self._options.na:
            values[np.isin(values, parse(self._options.na, self._contents.decimal))] = np.nan
        for j in np.flatnonzero(~plain).tolist():
            column = Cells(cells.iloc[:, j], self._contents.decimal, self._options.na)
            for i in np.flatnonzero(column.words[column.places])[:1].tolist():
                raise self._refusal(cells, i, j, "text or a date, not a number")
            values[:, j] = column.numbers[column.places]
        for i, j in np.argwhere(np.isinf(values))[:1]:
            raise self._refusal(cells, i, j, "infinite")
        return pd.DataFrame(values, cells.index, cells.columns, copy=False)

    def _refusal(self, cells: pd.DataFrame, i: int, j: int, fault: str) -> ValueError:
        return self._error(
            f"row {cells.index[i]}, column {cells.columns[j]!r}: {str(cells.iat[i, j])[:40]!r} is "
            f"{fault}; correct it, name it a gap with --na, or leave the column out with --drop"
        )

    def _complete(self, frame: pd.DataFrame) -> pd.DataFrame:
        gaps = frame.isna()
        incomplete = gaps.any(axis=1)
        short = frame.index.isin(list(self._contents.short))
        shifted = short if not self._contents.aligned else short & incomplete
        if not self._options.drop_incomplete and shifted.any():
            row = frame.index[shifted][0]
            raise self._error(
                f"row {row} has only {self._contents.short[row]} cells, so it is not clear which "
                "is missing: correct it, or use --drop-incomplete to leave out such rows"
            )
        if not self._options.drop_incomplete and incomplete.any():
            row = incomplete.idxmax()
            raise self._error(
                f"row {row}, column {gaps.loc[row].idxmax()!r} is empty: "
                "use --drop-incomplete to leave out such rows"
            )
        if (incomplete | shifted).all():
            raise self._error("no row is complete")
        return frame[~(incomplete | shifted)] if (incomplete | shifted).any() else frame

    def _refuse_totals(self) -> None:
        if self._options.skip_footer is not None:
            return
        plain = np.array([_is_plain(dtype) for dtype in self._cells.dtypes], bool)
        if row := summary_row(self._cells.loc[:, plain], self._cells.loc[:, ~plain]):
            count = (self._cells.index >= row).sum() + self._contents.footer
            raise self._error(
                f"row {row} looks like totals or means: leave it out with --skip-footer {count}, "
                "or keep it with --skip-footer 0"
            )

    def problem(self, target: str | None) -> tuple[pd.DataFrame, pd.Series]:
        """The inputs and the target, which is the last column unless it is named."""
        if target is None:
            dropped = self.find(self._options.drop)
            target = ([name for name in self._names if name not in dropped] or [""])[-1]
        [target] = self.find([target])
        inputs = [name for name in self.chosen() if name != target]
        if not inputs:
            raise self._error(f"there is no input beside the target {target!r}: check --separator")
        self._refuse_totals()
        frame = self.numbers([*inputs, target])
        for name, code, count in missing_codes(frame):
            self._warn(
                f"column {name!r} has {code:g} in {count} rows, far from its other values: "
                f"if it stands for a gap, use --na {code:g}"
            )
        return frame[inputs], frame[target]
