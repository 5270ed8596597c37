"""Finds the header, the first row of data and the last, among titles, units and notes."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from .._columns.cells import MISSING
from .._columns.numbers import is_number

Grid = list[list[str]]

SAMPLE_ROWS = 200
_JUDGED_COLUMNS = 100  # a row's first cells are enough to tell what it is
_UNIT = (
    r"(?:[pnuµμmcdhkMG]?(?:m|g|s|A|K|mol|N|Pa|J|W|Wh|V|Hz|[lL]|bar|eV|Ohm|Ω|T)"
    r"|°[CF]?|deg ?[CF]?|[CF%1]|rad|rpm|sec|min|hr?|d|days?|y|yr|years?|t|pp[mb]|dB|psi|in|ft|lb"
    r"|mph|USD|EUR|[$€£])(?:\^?-?\d|[²³])?"
)
_UNITS = re.compile(rf"|-+|\[.*\]|\(.*\)|{_UNIT}(?:[ /*·.]?{_UNIT}){{0,3}}")


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    start: int  # the index of the first row of data
    numeric: list[bool]  # for each of the first columns
    notices: tuple[str, ...] = ()
    nominal: tuple[str, ...] = ()


def folded(name: str) -> str:
    return " ".join(name.lstrip("#").split()).casefold() or name


def is_word(cell: str) -> bool:
    return cell.lower() not in MISSING and not is_number(cell)


def trimmed(row: list[str]) -> list[str]:
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def usual_width(grid: Grid) -> int:
    counts = Counter(len(row) for row in grid if row)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _holds(row: list[str], numeric: list[bool]) -> tuple[bool, bool]:
    """Whether a row has numbers, and whether it has words, in the columns of numbers."""
    cells = [cell for cell, counts in zip(row, numeric, strict=False) if counts]
    return any(map(is_number, cells)), any(map(is_word, cells))


class _Head:
    """The first rows of a table. Those in `comments` count only as a possible header."""

    def __init__(self, rows: Grid, comments: Collection[int], na: Collection[str]) -> None:
        self.grid = [["NA" if cell in na else cell for cell in trimmed(row)] for row in rows]
        self.comments = sorted(comments)
        self.filled = [i for i, row in enumerate(self.grid) if row and i not in comments]
        if not self.filled:
            raise ValueError("the table is empty")
        later = self.filled[len(self.filled) // 2 :]
        self.width = usual_width([self.grid[i] for i in (later if len(later) > 4 else self.filled)])
        self.most_cells = max(len(rows[i]) for i in later)  # empty ones included
        judged = range(min(self.width, _JUDGED_COLUMNS))
        numbered = [self.grid[i] for i in later if any(map(is_number, self.grid[i]))]
        columns = [[row[j] for row in numbered if j < len(row)] for j in judged]
        self.numeric = [sum(map(is_number, each)) > 2 * sum(map(is_word, each)) for each in columns]

    def is_worded(self, i: int) -> bool:
        cells = self.grid[i][:_JUDGED_COLUMNS]
        return sum(map(is_word, cells)) > min(self.width, _JUDGED_COLUMNS) / 2

    def is_units(self, i: int) -> bool:
        return all(map(_UNITS.fullmatch, self.grid[i]))

    def first_data(self) -> int | None:
        wide = next(i for i in self.filled if len(self.grid[i]) >= self.width)
        # Narrow rows of numbers above a header are another table.
        first = wide if _holds(self.grid[wide], self.numeric) == (False, True) else 0
        rows = (i for i in self.filled if i >= first)
        return next((i for i in rows if _holds(self.grid[i], self.numeric) == (True, False)), None)

    def commented_header(self, start: int, wanted: set[str]) -> int | None:
        """The comment above the data, as numpy.savetxt writes it, if it can be their names."""
        above = [i for i in self.comments if i < start and self.grid[i]]
        fitting = [i for i in above if len(self.grid[i]) == self.width and self.is_worded(i)]
        named = [i for i in fitting if wanted & set(map(folded, self.grid[i]))]
        last = [i for i in above if not self.is_units(i)][-1:] or above[-1:]
        return next(iter(named[-1:] or [i for i in last if i in fitting]), None)

    def names_rows(self, index: int) -> bool:
        """Whether this header is as R writes it: with no name above the names of the rows."""
        below = [self.grid[i] for i in self.filled if i > index]
        names = {row[0] for row in below if not is_number(row[0]) or row[0].isdigit()}
        return 1 < len(self.grid[index]) == self.width - 1 and len(names) == len(below) > 1

    def recurs(self, index: int) -> bool:
        """Whether each cell of this row comes again in its own column, as names hardly do."""
        below = [self.grid[i] for i in self.filled if i > index]
        cells = enumerate(self.grid[index][:_JUDGED_COLUMNS])
        return all(any(row[j : j + 1] == [cell] for row in below) for j, cell in cells)

    def headed_by(self, index: int) -> Layout:
        header, below = self.grid[index], [i for i in self.filled if i > index]
        if below and len(header) > self.most_cells:
            raise ValueError(
                f"row {index + 1} has {len(header)} names, but the rows below have "
                f"{self.most_cells} cells: quote the names that hold a separator or a space. If "
                "it is no header, leave out the rows above the table with --skip-rows"
            )
        passed = []
        for i in below[:2]:
            lettered = sum(self.numeric) > 1 and not re.search(r"\d", "".join(self.grid[i]))
            worded = _holds(self.grid[i], self.numeric) == (False, True)
            if not (worded and (lettered or self.is_units(i))):
                break
            passed.append(i)
        notices = [
            f"row {i + 1} has no numbers, so it is taken for units and left out" for i in passed
        ]
        if self.names_rows(index):
            header = ["", *header]
            notices.append("the header has one name too few, so the first column names the rows")
        return Layout(header, max([index, *passed]) + 1, self.numeric, tuple(notices))


def find_layout(
    rows: Grid,
    has_header: bool | None,
    expected: Collection[str],
    comments: Collection[int] = (),
    na: Collection[str] = (),
) -> Layout:
    """`expected` holds names that the header is likely to have."""
    head = _Head(rows, comments, na)
    grid, filled, width, start = head.grid, head.filled, head.width, head.first_data()
    wanted = {folded(name) for name in expected if not is_number(name)}
    commented = head.commented_header(filled[0], wanted) if start == filled[0] else None
    if has_header is False:
        return Layout(None, filled[0], head.numeric)
    # A small whole number may be a column's place, and any other number a cell of data.
    only_places = all(name.isdigit() and 0 < int(name) <= width for name in expected)
    has_all_names = set(map(folded, expected)) <= set(map(folded, grid[filled[0]]))
    if has_header or commented is not None or (has_all_names and not wanted and not only_places):
        return head.headed_by(filled[0] if commented is None else commented)

    wide = [i for i in filled if len(grid[i]) >= width]
    with_names = [i for i in filled if wanted & set(map(folded, grid[i]))] if wanted else []
    if start is None:  # no column holds numbers
        if not with_names and head.recurs(wide[0]):
            raise ValueError(
                f"the cells of row {wide[0] + 1} come again below it, so it may be no header: "
                "use --header or --no-header"
            )
        return head.headed_by(next((i for i in with_names if i in wide), wide[0]))
    # Names may be numbers too, such as years or wavelengths.
    named = [i for i in with_names if i <= start]
    wide = [i for i in wide if i < start or i in named]
    worded = [i for i in wide if head.is_worded(i) and _holds(grid[i], head.numeric)[1]]
    exact = [i for i in worded if len(grid[i]) == width]
    exact = [i for i in exact if i - 1 not in exact or not head.is_units(i)]
    below = [i for i in with_names if i > start and head.is_worded(i)]
    unmixed = [i for i in exact if not _holds(grid[i], head.numeric)[0]]  # others have stray cells
    of_r = [i for i in filled[:1] if i < start and head.is_worded(i) and head.names_rows(i)]
    of_r *= not wide and (bool(named) or grid[start][0] == "1")
    for candidates in ([i for i in named if i in wide], worded, exact, unmixed, of_r):
        if len(candidates) == 1 and (candidates[0] in named or not below):
            return head.headed_by(candidates[0])

    if below:
        raise ValueError(
            f"row {below[0] + 1} has the names, but other rows of numbers lie above it: "
            f"use --skip-rows {below[0]}"
        )
    doubtful = wide or named or [i for i in filled if i < start and 1 < len(grid[i]) == width - 1]
    if width > 2 and grid[start] == [str(j) for j in range(width)]:
        doubtful = [start]
    if doubtful:
        raise ValueError(
            f"cannot tell whether row {doubtful[0] + 1} is the header of the {width} columns: "
            "use --header or --no-header, and --skip-rows for the rows above"
        )
    return Layout(None, start, head.numeric)


def footer_rows(tail: Grid, layout: Layout, given: int | None) -> int:
    """How many of the last rows are notes or empty. `given` counts only those that are filled."""
    grid = list(map(trimmed, tail))
    filled = [i for i, row in enumerate(grid) if row]
    end = len(grid)
    if given is not None:
        return end - filled[max(0, len(filled) - given)] if given and filled else 0
    for i in reversed(filled):
        numbers, words = _holds(grid[i], layout.numeric)
        if numbers or not any(layout.numeric) or not any(map(is_word, grid[i])):
            break
        alone = len(layout.numeric) > 1 and len(grid[i]) == 1
        set_apart = i > 0 and not grid[i - 1]
        if (alone and (words or len(tail[i]) == 1)) or (set_apart and (words or alone)):
            end = i
    return len(grid) - end
