"""A table's columns by name, and their values as numbers, text and dates."""

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from .._columns.cells import TEXT, Style
from .._columns.kinds import is_plain
from .._columns.levels import Levels
from .._columns.matrix import BadColumn, Matrix, read_matrix
from .contents import Contents
from .layout import folded
from .options import ReadOptions
from .suspects import summary_row

_REMEDIES = {
    "number": "correct it, name it a gap with --na, read the column with --text, or --drop it",
    "date": "correct it, name it a gap with --na, read the column with --text, or --drop it",
    "date order": "use --date-order dmy, mdy or ymd",
    "decimal": "use --decimal . or --decimal ,",
}


def _counts_rows(column: pd.Series) -> bool:
    values = pd.to_numeric(column, errors="coerce")
    return bool((values % 1 == 0).all()) and values.is_unique


class Table:
    """Without a header, the columns are named 1, 2 and so on. Rows keep their place in the file.

    `rows` lists every row up to the last that holds anything. Those in `empty_rows` have
    separators alone, and `cells` lacks them.
    """

    def __init__(self, source: str, contents: Contents, options: ReadOptions) -> None:
        self.source, self.has_header = source, contents.header is not None
        self._contents, self.options = contents, options
        filled = contents.cells.notna().to_numpy()
        holds = filled.any(axis=1)
        if not holds.any():
            raise self.error("the table has no rows of data")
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
                    raise self.error(f"row {row} has more cells than the header's {len(header)}")
            if places.setdefault(title or str(j + 1), j) != j:
                raise self.error(f"two columns are named {title!r}")
        self.cells = cells.iloc[:, list(places.values())].set_axis(list(places), axis=1)
        self.names = list(places)
        self._unnamed = [str(j + 1) for j, title in enumerate(header) if not title]
        self.nominal = contents.nominal
        for notice in contents.notices:
            self.warn(notice)
        if contents.footer and options.skip_footer is None:
            self.warn(f"what follows row {self.rows[-1]} is taken for notes and left out")

    def error(self, message: str) -> ValueError:
        return ValueError(f"{self.source}: {message}")

    def warn(self, message: str) -> None:
        warnings.warn(f"{self.source}: {message}", stacklevel=3)

    def look_up(self, names: Sequence[str]) -> list[str | None]:
        """The columns of these names: exactly, or else but for letter case and spacing."""
        exact = set(self.names)
        if exact.issuperset(names):
            return list(names)
        spellings = Counter(map(folded, self.names))
        known = {folded(name): name for name in self.names if spellings[folded(name)] == 1}
        return [name if name in exact else known.get(folded(name)) for name in names]

    def find(self, names: Sequence[str]) -> list[str]:
        found = self.look_up(names)
        if missing := [name for name, match in zip(names, found, strict=True) if match is None]:
            listed = ", ".join(self.names[:30]) + (", ..." if len(self.names) > 30 else "")
            have = (
                "the columns are" if self.has_header else "there is no header, so the columns are"
            )
            wanted = ", ".join(map(repr, missing[:30]))
            raise self.error(f"no column is named {wanted}; {have} {listed}")
        return [name for name in found if name is not None]

    def chosen(self) -> list[str]:
        """The columns that --columns and --drop leave."""
        dropped = set(self.find(self.options.drop))
        names = self.find(self.options.columns) or self.names
        if not self.options.columns:
            for name in set(self._unnamed) & set(names) - dropped:
                raise self.error(f"column {name} has no name: name it, or use --drop {name}")
        return [name for name in names if name not in dropped]

    def read(
        self,
        names: Sequence[str],
        styles: Sequence[Style],
        levels: Mapping[int, Levels] | None = None,
    ) -> Matrix:
        """A row for each of `cells`. The options add to the styles, and overrule a date order."""
        options, texts = self.options, set(self.find(self.options.text))
        styles = [
            style._replace(
                kind=TEXT if style.kind is None and name in texts else style.kind,
                na=options.na,
                decimal=self._contents.decimal,
                date_order=options.date_order or style.date_order,
                insists=bool(options.date_order),
            )
            for name, style in zip(names, styles, strict=True)
        ]
        try:
            matrix = read_matrix(self.cells[list(names)], styles, levels)
        except BadColumn as error:
            remedy = _REMEDIES[error.remedy]
            if styles[error.column].kind is not None and error.remedy in ("number", "date"):
                remedy = "correct it, or name it a gap with --na"
            place = self.place(error.row, names[error.column])
            raise self.error(f"{place}: {error}; {remedy}") from None
        for i, j in np.argwhere(np.isinf(matrix.values))[:1].tolist():
            raise self.error(
                f"{self.place(i, names[j])} is infinite: correct it, or name it with --na"
            )
        return matrix

    def place(self, i: int, name: str) -> str:
        return f"row {self.cells.index[i]}, column {name!r}"

    def usable_rows(self, matrix: Matrix, names: Sequence[str], refuse_gaps: bool) -> np.ndarray:
        """Which rows to use: all, or with --drop-incomplete those without a gap."""
        gaps = np.isnan(matrix.values)
        incomplete = gaps.any(axis=1)
        short = self.cells.index.isin(list(self._contents.short))
        shifted = short & incomplete if self._contents.aligned else short
        if self.options.drop_incomplete:
            if (incomplete | shifted).all():
                raise self.error("no row is complete")
            return np.asarray(~(incomplete | shifted))
        if shifted.any():
            row = self.cells.index[shifted][0]
            raise self.error(
                f"row {row} has only {self._contents.short[row]} cells, so it is not clear which "
                "is missing: correct it, or use --drop-incomplete to leave out such rows"
            )
        for i, j in np.argwhere(gaps)[:1].tolist() if refuse_gaps else ():
            raise self.error(
                f"{self.place(i, names[j])} is empty: use --drop-incomplete to leave out such rows"
            )
        return np.ones(len(gaps), bool)

    def refuse_totals(self) -> None:
        if self.options.skip_footer is not None:
            return
        plain = np.array([is_plain(dtype) for dtype in self.cells.dtypes], bool)
        if row := summary_row(self.cells.loc[:, plain], self.cells.loc[:, ~plain]):
            count = (self.cells.index >= row).sum() + self._contents.footer
            raise self.error(
                f"row {row} looks like totals or means: leave it out with --skip-footer {count}, "
                "or keep it with --skip-footer 0"
            )
