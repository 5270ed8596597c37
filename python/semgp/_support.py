"""Small helpers that the whole package shares."""

import importlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
PathLike = str | os.PathLike[str]


def require(module: str, extra: str) -> Any:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise ImportError(
            f"this needs {package}, which comes with semgp's '{extra}' extra: run "
            f'pip install ".[{extra}]" in a clone of semgp, or conda install {package}'
        ) from error


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is whole and on disk."""
    temporary = Path(f"{os.fspath(path)}.{uuid.uuid4().hex[:12]}.tmp")
    try:
        with temporary.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


_LATEX = str.maketrans(
    {letter: "\\" + letter for letter in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " ", "\r": " "}
    # After a line break, LaTeX would read these as its options.
    | {"[": "{[}", "*": "{*}"}
)


def latex_text(text: str) -> str:
    return text.translate(_LATEX)


def rmse(actual: Floats, predicted: Floats) -> float:
    """Unlike scikit-learn's, it lets a model that blew up score infinity."""
    with np.errstate(over="ignore", invalid="ignore"):
        error = float(np.sqrt(np.mean((actual - predicted) ** 2)))
    return error if np.isfinite(error) else float("inf")
