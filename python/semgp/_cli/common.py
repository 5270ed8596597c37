"""What several commands share."""

import argparse
import dataclasses
import os
import sys
from collections.abc import Callable
from typing import Any

from .._support import write_text
from .._tables import ReadOptions

Arguments = argparse.Namespace


def add_command(
    commands: Any, name: str, run: Callable[[Arguments], int | None], summary: str
) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=run)
    return parser


def note(message: str) -> None:
    print(message, file=sys.stderr)


def emit(text: str, path: str | None) -> None:
    if path is None:
        sys.stdout.write(text)
    else:
        write_text(path, text)


def check_output(output: str | None, *inputs: str | None) -> None:
    """Fails before the work is done, and never lets an output replace an input."""
    if output is None:
        return
    if any(path and os.path.realpath(path) == os.path.realpath(output) for path in inputs):
        raise ValueError(f"{output}: the output would replace another file of this command")
    folder = os.path.dirname(output) or "."
    if os.path.isdir(output) or not os.path.isdir(folder) or not os.access(folder, os.W_OK):
        raise ValueError(f"{output}: cannot write a file there")


def add_table_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading the table").add_argument
    names: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "NAME"}
    add("--columns", **names, help="use only these inputs")
    add("--drop", **names, help="leave these columns out")
    add("--drop-incomplete", action="store_true", help="leave out rows with an empty cell")
    add("--sheet", help="the sheet of an Excel file")
    add("--separator", help="one character, tab or space (default: found from the file)")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or , (default: found)")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row has names")
    add("--skip-rows", type=int, metavar="N", help="ignore the first N rows")
    add("--encoding", help="of a text file (default: UTF-8)")


def read_options(arguments: Arguments) -> ReadOptions:
    given = {
        field.name: getattr(arguments, field.name) for field in dataclasses.fields(ReadOptions)
    }
    return ReadOptions(**{name: value for name, value in given.items() if value is not None})
