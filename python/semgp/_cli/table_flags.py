"""The flags of the commands that read a table."""

import argparse
from typing import Any

from .._columns.dates import ORDERS
from .._tables import OPTION_NAMES, ReadOptions
from .common import Arguments


def add_table_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading the table").add_argument
    names: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "NAME"}
    add("--columns", **names, help="use only these inputs")
    add("--drop", **names, help="leave these columns out")
    add("--drop-incomplete", action="store_true", help="leave out rows with an empty cell")
    add(
        "--na",
        nargs="+",
        action="extend",
        metavar="CODE",
        help="what else stands for a gap, such as -9999",
    )
    add("--date-order", choices=ORDERS, help="of day, month and year (default: found)")
    add("--sheet", help="the sheet of an Excel file")
    add("--separator", help="one character, tab or space (default: found from the file)")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or , (default: found)")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row has names")
    add("--skip-rows", type=int, metavar="N", help="ignore the first N rows")
    add("--skip-footer", type=int, metavar="N", help="ignore the last N rows that hold anything")
    add("--encoding", help="of a text file (default: UTF-8)")


def read_options(arguments: Arguments) -> ReadOptions:
    given = {name: getattr(arguments, name, None) for name in OPTION_NAMES}
    return ReadOptions(**{name: value for name, value in given.items() if value is not None})
