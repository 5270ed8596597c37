"""What several commands share."""

import argparse
import contextlib
import io
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any, TextIO

from .._files import replaceable_file, write_text
from .._tables import OPTION_NAMES, ReadOptions

Arguments = argparse.Namespace


def add_command(
    commands: Any, name: str, run: Callable[[Arguments], int | None], summary: str
) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=run)
    return parser


def note(message: str) -> None:
    print(message, file=sys.stderr)


def warn_idle(flag: str, when: str) -> None:
    warnings.warn(f"--{flag.replace('_', '-')} has no effect {when}", stacklevel=2)


def silence(stream: TextIO) -> None:
    """For a stream that nobody reads any more. Python would flush it again on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _Expendable(io.TextIOBase):
    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        if self._stream is not None:
            try:
                self._stream.write(text)
                self._stream.flush()
            except OSError:
                silence(self._stream)
        return len(text)


@contextlib.contextmanager
def expendable_output() -> Iterator[None]:
    """For commands whose product is a file: a closed pipe or a full log must not end them."""
    out: Any = _Expendable(sys.stdout)
    errors: Any = _Expendable(sys.stderr)
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(errors):
        yield


def emit(text: str, path: str | None) -> None:
    if path is None:
        sys.stdout.write(text)
    else:
        write_text(path, text)


def check_output(output: str | None, *inputs: str | None) -> None:
    """Fails before the work is done, and never lets an output replace an input."""
    if output is None:
        return
    file = replaceable_file(output)
    if file and any(path and os.path.realpath(path) == str(file) for path in inputs):
        raise ValueError(f"{output}: the output would replace another file of this command")
    place = file.parent if file else output
    if os.path.isdir(place) != bool(file) or not os.access(place, os.W_OK):
        raise ValueError(f"{output}: cannot write a file there")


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
    add("--sheet", help="the sheet of an Excel file")
    add("--separator", help="one character, tab or space (default: found from the file)")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or , (default: found)")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row has names")
    add("--skip-rows", type=int, metavar="N", help="ignore the first N rows")
    add("--skip-footer", type=int, metavar="N", help="ignore the last N rows that hold anything")
    add("--encoding", help="of a text file (default: UTF-8)")


def read_options(arguments: Arguments) -> ReadOptions:
    given = {name: getattr(arguments, name) for name in OPTION_NAMES}
    return ReadOptions(**{name: value for name, value in given.items() if value is not None})
