"""A model as a Python module: row by row on `math`, or column by column on NumPy."""

import textwrap

from .. import _core
from .._inspect import Kind, Link, labels_of
from .infix import NUMPY, PRIMITIVES, PYTHON
from .listing import MACHINE_CODES, Listing

_HEAD = '''\
"""A semgp model. A row holds its inputs in the order of FEATURES.

Text comes as it is, a date as an object or in ISO's spelling, and a gap as None or NaN. A gap where
training had none gives NaN.
"""

import datetime
import math
{imports}
FEATURES = {names!a}
LEVELS = {levels!a}
DATES = {dates}
STRICT = {strict}


def number_of(column, cell):
    is_text = column in LEVELS and isinstance(cell, str)
    gaps = ("", "NA") if is_text else ("", "NA", "nan", "NaT", "<NA>")
    if cell is None or str(cell).strip() in gaps:
        return math.nan
    if column in LEVELS:
        text = str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()
        return float([*LEVELS[column], text].index(text))
    if column in DATES:
        time = datetime.datetime.fromisoformat(str(cell))
        return time.replace(tzinfo=time.tzinfo or datetime.timezone.utc).timestamp() / 86400
    return float(cell)
'''
_MACHINE = """

# A stack machine's program. A code is 256 times a place in t, plus an operation.
CODES = [divmod(int(code), 256) for code in '''
{codes}'''.split()]
NUMBERS = [float(number) for number in '''
{numbers}'''.split()]
FUNCTIONS = {{{functions}}}


def run(t):
    stack, numbers = [], iter(NUMBERS)
    for place, code in CODES:
        if code == {constant}:
            stack.append(next(numbers))
        elif code == {reference}:
            stack.append(t[place])
        elif code == {store}:
            t[place] = stack.pop()
        else:
            function, count = FUNCTIONS[code]
            stack[-count:] = [function(*stack[-count:])]
"""
_BY_ROW = """

def or_nan(function, *arguments):
    try:
        return function(*arguments)
    except (ValueError, OverflowError):
        return math.nan


def scores_of_row(row):
    cells = list(row)
    if len(cells) != len(FEATURES):
        raise ValueError(f"expected {{len(FEATURES)}} inputs, got {{len(cells)}}")
    x = [number_of(column, cell) for column, cell in enumerate(cells)]
    refused = any(math.isnan(x[column]) for column in STRICT)
    return [math.nan] * {count} if refused else scores_of(x)


def predict_row(row):
    s = scores_of_row(row)
    return {prediction}


def predict(rows):
    return [predict_row(row) for row in rows]
"""
_ROW_PROBABILITIES = """

def predict_proba_row(row):
    s = {lead}scores_of_row(row)
    odds = [math.exp(score - max(s)) for score in s]
    return [each / sum(odds) for each in odds]


def predict_proba(rows):
    return [predict_proba_row(row) for row in rows]
"""
_BY_COLUMN = """

def scores_of_rows(rows):
    cells = np.asarray(rows, object if LEVELS or DATES else float)
    if cells.ndim != 2 or cells.shape[1] != len(FEATURES):
        raise ValueError(f"expected rows of {{len(FEATURES)}} inputs, got shape {{cells.shape}}")
    if cells.dtype == object:
        cells = np.frompyfunc(number_of, 2, 1)(np.arange(len(FEATURES)), cells).astype(float)
    s = np.empty((len(cells), {count}))
    with np.errstate(all="ignore"):
        for first in range(0, len(cells), 8192):  # in blocks that stay in cache
            for k, scores in enumerate(scores_of(cells[first : first + 8192].T.copy())):
                s[first : first + 8192, k] = scores
    s[np.isnan(cells[:, STRICT]).any(axis=1)] = np.nan
    return s


def predict(rows):
    s = scores_of_rows(rows)
    {refusal}return {prediction}
"""
_COLUMN_PROBABILITIES = """

def predict_proba(rows):
    s = np.pad(scores_of_rows(rows), ((0, 0), ({lead}, 0)))
    odds = np.exp(s - s.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
"""
_COLUMN_REFUSAL = """if np.isnan(s).any():
        raise ValueError("a row has a gap where training had none")
    """
# Row by row, and column by column.
_PREDICTIONS = {
    Link.IDENTITY: ("s[0]", "s[:, 0]"),
    Link.EXP: ("math.exp(min(max(s[0], -80.0), 80.0))", "np.exp(s[:, 0].clip(-80, 80))"),
    Link.LOGISTIC: (
        "s[0] if math.isnan(s[0]) else CLASSES[s[0] > 0]",
        "np.take(CLASSES, s[:, 0] > 0)",
    ),
    Link.SOFTMAX: (
        "s[0] if math.isnan(s[0]) else CLASSES[s.index(max(s))]",
        "np.take(CLASSES, s.argmax(axis=1))",
    ),
}


def _machine(listing: Listing) -> str:
    codes, numbers, _ = listing.table()
    codes_text, numbers_text = (
        "".join(
            " ".join(map(repr, items[i : i + count])) + "\n" for i in range(0, len(items), count)
        )
        for items, count in ((codes, 20), (numbers, 4))
    )
    functions = (
        f"{op}: ({PRIMITIVES[op].name}_of, {len(PRIMITIVES[op].variables)})" for op in listing.ops
    )
    return _MACHINE.format(
        codes=codes_text, numbers=numbers_text, functions=", ".join(functions), **MACHINE_CODES
    )


def python_source(model: _core.Model, vectorised: bool) -> str:
    listing = Listing(model, NUMPY if vectorised else PYTHON)
    columns = list(enumerate(listing.columns))
    source = _HEAD.format(
        imports="\nimport numpy as np\n" * vectorised,
        names=listing.names,
        levels={j: column.levels for j, column in columns if column.kind == Kind.TEXT},
        dates=[j for j, column in columns if column.kind == Kind.DATE],
        strict=listing.strict,
    )
    if listing.classes:
        labels = [v if isinstance(v, int | float) else str(v) for v in labels_of(model).tolist()]
        source += f"\n\nCLASSES = {labels!a}\n"
    for function, parameters, body in listing.functions():
        source += f"\n\ndef {function}({', '.join(parameters)}):\n    return {body}\n"

    assignments = listing.features + ([] if listing.is_long else listing.statements())
    lines = [
        f"t = [0.0] * {listing.size}",
        *(f"t[{place}] = {text}" for place, text in assignments),
    ]
    if listing.is_long:
        source += _machine(listing)
        lines.append("run(t)")
    lines.append(f"return [{', '.join(f't[{place}]' for place in listing.outputs)}]\n")
    source += "\n\ndef scores_of(x):\n" + textwrap.indent("\n".join(lines), "    ")

    source += (_BY_COLUMN if vectorised else _BY_ROW).format(
        count=len(listing.outputs),
        prediction=_PREDICTIONS[listing.link][vectorised],
        refusal=_COLUMN_REFUSAL * bool(listing.classes),
    )
    lead = int(listing.link == Link.LOGISTIC)  # the first of two classes scores 0
    if listing.classes and vectorised:
        source += _COLUMN_PROBABILITIES.format(lead=lead)
    elif listing.classes:
        source += _ROW_PROBABILITIES.format(lead="[0.0] + " * lead)
    return source
