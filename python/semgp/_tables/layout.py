"""Finds the separator, the sheet and the header from the first rows of a file."""

import csv
import math
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

Grid = list[list[str]]

SAMPLE_ROWS = 200
WHITESPACE = r"\s+"
MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "#n/a", "<na>"})
_NUMBER = re.compile(r"[-+\u2212]?(\d[\d.,'\u00a0\u202f]*|[.,]\d+)([eE][-+]?\d+)?")


def folded(name: str) -> str:
    return " ".join(name.split()).casefold()


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _is_word(cell: str) -> bool:
    return cell.lower() not in MISSING and not _is_number(cell)


def trimmed(row: list[str]) -> list[str]:
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def split(lines: list[str], separator: str) -> Grid:
    if separator == WHITESPACE:
        lines, separator = [line.replace("\t", " ").strip() for line in lines], " "
    return [trimmed(row) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)]


def _usual_width(grid: Grid) -> int:
    counts = Counter(len(row) for row in grid if row)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def find_separator(lines: list[str]) -> str:
    """The one that cuts the rows of data into the largest share of numbers."""
    filled = [line for line in lines if line.strip()]
    body = filled[len(filled) // 2 :]

    def cut(separator: str) -> tuple[float, float]:
        """The share of numbers among the cells, and the count of words."""
        grid = split(body, separator)
        width = _usual_width(grid)
        cells = [cell for row in grid if len(row) == width for cell in row if cell]
        if width < 2:
            return 0.01, math.inf
        return sum(map(_is_number, cells)) / len(cells), sum(map(_is_word, cells))

    marks = {mark: cut(mark) for mark in "\t;,|" if any(mark in line for line in lines)}
    mark = max(marks, key=lambda each: marks[each][0], default=WHITESPACE)
    # Spaces also lie inside the cells of other files, so they must do better on both counts.
    (share, words), (mark_share, mark_words) = cut(WHITESPACE), cut(mark)
    return WHITESPACE if share > mark_share and words < mark_words else mark


def find_sheets(sheets: dict[str, Grid], expected: Collection[str]) -> list[str]:
    """Those that may hold the table. Notes have no numbers, or none of the expected names."""
    cells = {name: {folded(cell) for row in grid for cell in row} for name, grid in sheets.items()}
    filled = [name for name in sheets if cells[name]]
    numeric = [name for name in filled if any(map(_is_number, cells[name]))]
    named = [name for name in numeric if cells[name] & set(map(folded, expected))]
    return named or numeric or filled or list(sheets)[:1]


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    start: int  # the index of the first row of data


def find_layout(grid: Grid, has_header: bool | None, expected: Collection[str]) -> Layout:
    """`expected` holds names that the header is likely to have."""
    filled = [index for index, row in enumerate(grid) if row]
    if not filled:
        raise ValueError("the table is empty")
    if has_header is not None:
        return Layout(grid[filled[0]] if has_header else None, filled[0] + has_header)

    width = _usual_width(grid)
    body = [grid[index] for index in filled[len(filled) // 2 :]]
    columns = [[row[j] for row in body if j < len(row)] for j in range(width)]
    numeric = [sum(map(_is_number, cells)) > sum(map(_is_word, cells)) for cells in columns]

    def is_data(row: list[str]) -> bool:
        cells = [cell for cell, counts in zip(row, numeric, strict=False) if counts]
        return any(map(_is_number, cells)) and not any(map(_is_word, cells))

    start = next((index for index in filled if is_data(grid[index])), None)
    if start is None:
        return Layout(grid[filled[0]], filled[0] + 1)
    above = [index for index in filled if index < start]
    wanted = {folded(name) for name in expected}
    named = [index for index in above if wanted & set(map(folded, grid[index]))]
    wide = [index for index in above if len(grid[index]) >= width]
    worded = [index for index in wide if sum(map(_is_word, grid[index])) > width / 2]
    exact = [index for index in worded if len(grid[index]) == width]
    for candidates in ([index for index in named if index in wide], worded, exact):
        if len(candidates) == 1:
            return Layout(grid[candidates[0]], candidates[0] + 1)

    doubtful = wide or named or [index for index in above if 1 < len(grid[index]) == width - 1]
    if width > 2 and grid[start] == [str(j) for j in range(width)]:
        doubtful = [start]
    if doubtful:
        raise ValueError(
            f"cannot tell whether row {doubtful[0] + 1} is the header of the {width} columns: "
            "use --header or --no-header, and --skip-rows for the rows above"
        )
    return Layout(None, start)
