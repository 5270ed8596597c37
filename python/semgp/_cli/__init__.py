"""The command `semgp`."""

import argparse
import functools
import importlib
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from .._config import config
from .common import note, silence

# Each module, with its commands. Only the one that is needed is imported, since some are slow to.
_COMMANDS = {
    "demo": ["demo"],
    "fit": ["fit"],
    "predict": ["predict", "score", "compress"],
    "models": ["show", "export"],
    "bench": ["bench", "data"],
}


class _Parser(argparse.ArgumentParser):
    def __init__(self, **arguments: Any) -> None:
        # An abbreviation that works today would break when a later release adds a flag.
        super().__init__(**arguments, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


def _parser(first_word: str) -> argparse.ArgumentParser:
    parser = _Parser(prog="semgp", description="Geometric semantic GP for regression.")
    version = ""
    if first_word == "--version":
        version = "semgp {version} ({kernels} kernels, {threads} threads)".format(**config())
    parser.add_argument("--version", action="version", version=version)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    wanted = [module for module, names in _COMMANDS.items() if first_word in names]
    for module in () if version else wanted or _COMMANDS:
        importlib.import_module(f".{module}", __name__).register(commands)
    return parser


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return " ".join(str(error).splitlines()) or type(error).__name__


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    say_once = functools.cache(note)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say_once(f"semgp: warning: {message}")
            arguments = _parser(words[0] if words else "").parse_args(words)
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
