"""The command `semgp`."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from .._config import config
from . import bench, demo, fit, models
from .common import note, silence


class _Parser(argparse.ArgumentParser):
    def __init__(self, **arguments: Any) -> None:
        # An abbreviation that works today would break when a later release adds a flag.
        super().__init__(**arguments, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


def _parser() -> argparse.ArgumentParser:
    found = config()
    parser = _Parser(prog="semgp", description="Geometric semantic GP for regression.")
    version = "semgp {version} ({kernels} kernels, {threads} threads)".format(**found)
    parser.add_argument("--version", action="version", version=version)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (demo, fit, models, bench):
        module.register(commands)
    return parser


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return " ".join(str(error).splitlines()) or type(error).__name__


def main(argv: Sequence[str] | None = None) -> int:
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: note(f"semgp: warning: {message}")
            arguments = _parser().parse_args(argv)
            return int(arguments.run(arguments) or 0)
    except BrokenPipeError:  # the reader, such as head, has seen enough
        silence(sys.stdout)
        return 141
    except (ValueError, OSError, MemoryError, ImportError) as error:
        note(f"semgp: error: {_describe(error)}")
        return 1
    except KeyboardInterrupt:
        note("semgp: interrupted")
        return 130
