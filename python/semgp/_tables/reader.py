"""Reads CSV, TSV, whitespace-separated, Excel and Parquet files into a Table."""

import csv
import itertools
import warnings
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from .._support import PathLike, require
from .layout import (
    SAMPLE_ROWS,
    WHITESPACE,
    Grid,
    find_layout,
    find_separator,
    find_sheets,
    split,
    trimmed,
)
from .numbers import cleaned, find_decimal
from .options import ReadOptions
from .table import Table

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": WHITESPACE, " ": WHITESPACE}
_MAX_LINE = 100_000_000
# Before 3.1, pandas rounds numbers correctly only when asked. From then on it warns if asked.
_PANDAS = tuple(int(part) for part in pd.__version__.split(".")[:2])
_EXACT = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}

# A header, the cells by their row number in the file, and the decimal mark.
_Contents = tuple[list[str] | None, pd.DataFrame, str]


def _blank_rows(options: ReadOptions) -> Grid:
    """In place of those that are skipped, so that the others keep their numbers."""
    return [[]] * options.skip_rows


def _text_cells(frame: pd.DataFrame) -> pd.Series:
    texts = [column for _, column in frame.items() if not pd.api.types.is_numeric_dtype(column)]
    cells = [cell for column in texts for cell in column.unique() if isinstance(cell, str)]
    return pd.Series(cells, dtype=object)


def _read_text(path: Path, options: ReadOptions, expected: Collection[str]) -> _Contents:
    with path.open(encoding=options.encoding) as file:
        head = itertools.islice(iter(lambda: file.readline(_MAX_LINE), ""), options.skip_rows, None)
        lines = list(itertools.islice(head, SAMPLE_ROWS))
    if any("\0" in line for line in lines):
        raise ValueError("this is not UTF-8 text: name its encoding with --encoding")
    separator = options.separator or find_separator(lines)
    separator = _SEPARATOR_NAMES.get(separator, separator)
    if len(separator) != 1 and separator != WHITESPACE:
        raise ValueError("--separator must be one character, tab or space")
    grid = _blank_rows(options) + split(lines, separator)
    layout = find_layout(grid, options.header, expected)

    def read(**how: Any) -> pd.DataFrame:
        # Trailing separators count as cells here, and Table drops the empty columns.
        width = 1 + max(max(map(len, grid)), *(line.count(separator) for line in lines))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            frame: pd.DataFrame = pd.read_csv(
                path,
                sep=separator,
                names=range(width),
                skiprows=layout.start,
                skip_blank_lines=False,
                skipinitialspace=True,
                encoding=options.encoding,
                **_EXACT,
                **how,
            )
        return frame.set_axis(range(layout.start + 1, layout.start + 1 + len(frame)))

    frame = read()
    # pandas has read points as decimal marks. If they may not be, look at the text itself.
    commas = cleaned(_text_cells(frame)).str.contains(r"^[-+]?[\d.]*,\d").any()
    if options.decimal == "," or (options.decimal is None and (commas or separator == ";")):
        frame = read(dtype=object)
    return (
        layout.header,
        frame,
        options.decimal or find_decimal(_text_cells(frame), separator == ";"),
    )


def _first_rows(sheet: pd.DataFrame, options: ReadOptions) -> Grid:
    sample = sheet.iloc[options.skip_rows : options.skip_rows + SAMPLE_ROWS]
    sample = sample.loc[:, sheet.notna().any()].fillna("")
    rows = [trimmed([str(cell) for cell in row]) for row in sample.to_numpy()]
    return _blank_rows(options) + rows


def _read_excel(path: Path, options: ReadOptions, expected: Collection[str]) -> _Contents:
    require("xlrd" if path.suffix.lower() == ".xls" else "openpyxl", "tables")
    if not path.stat().st_size:
        raise ValueError("the file is empty")
    sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=object)
    grids = {name: _first_rows(sheet, options) for name, sheet in sheets.items()}
    if options.sheet is None:
        names = find_sheets(grids, expected)
    else:
        names = [name for name in sheets if name.casefold() == options.sheet.casefold()]
    if len(names) != 1:
        raise ValueError(f"choose one of its sheets with --sheet: {', '.join(sheets)}")
    frame = sheets[names[0]]
    frame = frame.set_axis(range(1, len(frame) + 1)).dropna(axis=1, how="all")
    layout = find_layout(grids[names[0]], options.header, expected)
    frame = frame.iloc[layout.start :].infer_objects()
    return layout.header, frame, options.decimal or find_decimal(_text_cells(frame), False)


def _read_parquet(path: Path, options: ReadOptions, _: Collection[str]) -> _Contents:
    require("pyarrow", "tables")
    frame = pd.read_parquet(path)
    frame = frame.set_axis(range(1, len(frame) + 1))
    decimal = options.decimal or find_decimal(_text_cells(frame), False)
    return [str(name).strip() for name in frame.columns], frame, decimal


_READERS = dict.fromkeys((".xlsx", ".xlsm", ".xls"), _read_excel) | dict.fromkeys(
    (".parquet", ".pq"), _read_parquet
)


def read_table(path: PathLike, options: ReadOptions, expected: Collection[str] = ()) -> Table:
    """`expected` holds column names that help to tell the header from a title."""
    path = Path(path)
    try:
        if options.decimal not in (None, ".", ",") or options.skip_rows < 0:
            raise ValueError("--decimal must be . or , and --skip-rows must not be negative")
        header, frame, decimal = _READERS.get(path.suffix.lower(), _read_text)(
            path, options, expected
        )
    except UnicodeError as error:
        raise ValueError(
            f"{path}: this is not {options.encoding.removesuffix('-sig')} text: "
            "name its encoding with --encoding, such as cp1252 or utf-16"
        ) from error
    except (ValueError, LookupError, csv.Error, zipfile.BadZipFile) as error:
        raise ValueError(f"{path}: {str(error).strip()}") from error
    return Table(str(path), header, frame, decimal, options)
