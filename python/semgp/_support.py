"""Small helpers that the whole package shares."""

import functools
import importlib
import os
import unicodedata
import warnings
import zlib
from typing import Any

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


def qualified_name(code: Any) -> str:
    """What a checkpoint knows a user's function by. It is the same in every process."""
    if isinstance(code, functools.partial):
        given = [*code.args, *(value for _, value in sorted(code.keywords.items()))]
        plain = [repr(value) for value in given if isinstance(value, str | int | float)]
        return f"{qualified_name(code.func)}({', '.join(plain)})"
    name: str = getattr(code, "__qualname__", type(code).__qualname__)
    if name.endswith("<lambda>"):  # they all have this name
        body = code.__code__
        numbers = [value for value in body.co_consts if isinstance(value, str | int | float)]
        name += f" {zlib.crc32(body.co_code + repr((body.co_names, numbers)).encode()):08x}"
    return f"{getattr(code, '__module__', '')}.{name}"


# Those that pdflatex takes only as commands. The other Greek capitals look like Latin ones.
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
}
_LATEX = str.maketrans(
    {letter: "\\" + letter for letter in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " ", "\r": " "}
    # After a line break, LaTeX would read these as its options.
    | {"[": "{[}", "*": "{*}"}
    | {
        letter: rf"\ensuremath{{\{name.title() if letter.isupper() else name.lower()}}}"
        for letter, name in _GREEK.items()
    }
)


def latex_text(text: str) -> str:
    return text.translate(_LATEX)


def inert(text: str) -> str:
    """For a cell of a CSV file. A spreadsheet would run some text as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def warn_of_undefined(predictions: Floats) -> Floats:
    """For a law, which has no guards. At a pole it has no value either."""
    if not (undefined := ~np.isfinite(predictions)).any():
        return predictions
    rows = f"{undefined.sum()} of {len(predictions)} rows"
    warnings.warn(
        f"{rows} lie outside the formula's domain or have a gap, and get NaN", stacklevel=3
    )
    return np.where(undefined, np.nan, predictions)


def rmse(actual: Floats, predicted: Floats, sample_weight: Floats | None = None) -> float:
    """Unlike scikit-learn's, it lets a model that blew up score infinity."""
    with np.errstate(over="ignore", invalid="ignore"):
        error = float(np.sqrt(np.average((actual - predicted) ** 2, weights=sample_weight)))
    return error if np.isfinite(error) else float("inf")
