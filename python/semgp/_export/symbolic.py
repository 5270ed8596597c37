"""The flat formula, through SymPy.

The engine lists its nodes. Nothing is simplified, so the formula has exactly the nodes that the
engine counts, and a guard sees the zeros that the model saw.
"""

import builtins
import functools
import keyword
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from .. import _core
from .._columns.cells import DATE, TEXT
from .._columns.dates import zone_text
from .._columns.stored import reader_of
from .._inspect import columns_of, names_of
from .._support import require
from .digits import SYMBOLS, Node, rounded_numbers
from .infix import PYTHON
from .limits import require_expression, size_text
from .listing import Listing

_MAX_NODES = 500_000
_MAX_DEPTH = 200  # SymPy's printers recurse
_CLASSES = {"sum": "Add", "product": "Mul", "power": "Pow", "equality": "Eq"}
_CLASSES |= {"abs": "Abs", "min": "Min", "max": "Max"}
_GREEK = "[\u0391-\u03a9\u03b1-\u03c9]"
# Within \text, MathJax would show the backslash that LaTeX needs, so these stand outside it.
_SIGNS = {sign: "\\" + sign for sign in "&%$#_{}"} | {sign: f"{{{sign}}}" for sign in "<>|"}
_SIGNS |= {"\\": r"\backslash", "~": r"{\sim}", "^": r"\hat{}", "°": r"{}^\circ"}
_SIGNS |= {"²": "{}^2", "³": "{}^3"}


def _too_large(model: _core.Model, why: str) -> ValueError:
    return ValueError(
        f"the flat formula is too large ({why}); its shared form has {model.node_count:,} nodes: "
        'use to_code("c") or to_code("python"), or semgp export --to c'
    )


def _symbol_names(model: _core.Model, names: Sequence[str], nodes: list[Node]) -> dict[Any, str]:
    """By each symbol's head, column and parameter."""
    columns, taken = columns_of(model), set(names)
    found = {}
    for key in sorted({(n.head, n.value, n.parameter) for n in nodes if n.head in SYMBOLS}):
        head, j, parameter = key[0], int(key[1]), int(key[2])
        if head == "equals":
            name = f"{names[j]}={columns[j].levels[parameter]}"
        else:
            ends = {"column": "", "is_gap": " is missing", "at_least": "=(other)"}
            name = names[j] + ends.get(head, " effect")
        while head != "column" and name in taken:
            name += "'"
        taken.add(name)
        found[key] = name
    return found


def legend_of(model: _core.Model) -> list[str]:
    """What a reader of the formula must know about its columns."""
    names, columns, styles, lines = names_of(model), columns_of(model), reader_of(model).styles, []
    tabled = Counter(column for _, column, table in Listing(model, PYTHON).inputs if table)
    for j in model.used_features:
        if columns[j].kind == DATE:
            zone = zone_text(styles[j].zone)
            lines.append(f"{names[j]} counts days since 1970" + f", in {zone}" * bool(zone))
        if styles[j].is_clock:
            lines.append(f"{names[j]} is a time in days: noon is 0.5")
        if unit := styles[j].unit:
            lines.append(f"{names[j]} is in {unit}" if unit != "%" else f"in {names[j]}, 100% is 1")
        if columns[j].reads_gaps and columns[j].kind != TEXT:
            lines.append(f"where {names[j]} is missing, it is {columns[j].fill!r}")
        for name in (f"{names[j]} effect" + "'" * k for k in range(tabled[j])):
            lines.append(f"{name} has a value for each level, which exported code lists")
    return lines


def _ratio_near(value: float) -> Fraction:
    return Fraction(value).limit_denominator(64)


def _with_exact_numbers(node: Node) -> Node:
    """A law's exponents and simple coefficients are meant exactly."""
    simple = node.value == math.pi or (
        abs(node.value) <= 64 and float(_ratio_near(node.value)) == node.value
    )
    return node._replace(head="exact") if node.head == "number" and simple else node


def _arguments(nodes: list[Node], node: Node) -> Iterator[int]:
    """With those of the like nodes that it absorbs, so that a long sum is built at once."""
    pending = [(0, node)]
    while pending:
        k, parent = pending.pop()
        if k < len(parent.arguments):
            pending.append((k + 1, parent))
            if parent.absorbed >> k & 1:
                pending.append((0, nodes[parent.arguments[k]]))
            else:
                yield parent.arguments[k]


def to_sympy(model: _core.Model, names: list[str] | None = None, digits: int | None = None) -> Any:
    require_expression(model)
    if (size := model.formula_size) > _MAX_NODES:
        raise _too_large(model, f"{size_text(size)} nodes, and the limit is {_MAX_NODES:,}")
    listed, roots = _core.symbolic_of(model)
    nodes = list(map(Node._make, listed))
    if _core.Method(model.method).finds_laws:
        nodes = list(map(_with_exact_numbers, nodes))
    if max(nodes[root].depth for root in roots) > _MAX_DEPTH:
        raise _too_large(model, f"it is nested more than {_MAX_DEPTH} deep")
    sympy = require("sympy", "export")
    symbols = _symbol_names(model, names or names_of(model), nodes)
    numbers = rounded_numbers(model, nodes, roots, digits) if digits else {}

    @functools.cache
    def build(place: int) -> Any:
        head, value, *_, parameter = nodes[place]
        arguments = list(map(build, _arguments(nodes, nodes[place])))
        match head:
            case "number":  # SymPy prints as many digits as the precision, and 15 can lose bits
                return sympy.Float(repr(numbers.get(place, value)), 17)
            case "exact":
                return sympy.pi if value == math.pi else sympy.Rational(_ratio_near(value))
            case _ if head in SYMBOLS:
                return sympy.Symbol(symbols[head, value, parameter])
            case "true":
                return sympy.true
            case "case" | "cases":  # the constructors would multiply out the divisions inside
                pair = sympy.functions.elementary.piecewise.ExprCondPair
                return sympy.Basic.__new__(pair if head == "case" else sympy.Piecewise, *arguments)
        return getattr(sympy, _CLASSES.get(head, head))(*arguments, evaluate=False)

    return build(roots[0]) if len(roots) == 1 else sympy.Tuple(*map(build, roots))


def to_text(
    model: _core.Model,
    digits: int | None = None,
    names: list[str] | None = None,
    *,
    to_read: bool = False,
) -> str:
    """For `sympy.sympify`, which needs Symbol('a b') for an awkward name; or `to_read`."""
    formula = to_sympy(model, names, digits)
    sympy = require("sympy", "export")

    class Printer(sympy.StrPrinter):  # type: ignore[name-defined]
        def _print_Symbol(self, symbol: Any) -> str:
            name: str = symbol.name
            if to_read:
                return name if name.isidentifier() else f"[{repr(name)[1:-1]}]"
            taken = keyword.iskeyword(name) or hasattr(sympy, name) or hasattr(builtins, name)
            plain = name.isascii() and name.isidentifier() and not taken
            return name if plain else f"Symbol({name!r})"

        def _print_Float(self, number: Any) -> str:
            return repr(float(number)).removesuffix(".0" if digits else "")

    return str(Printer({"order": "none"}).doprint(formula))


def _latex_name(name: str, latex: Any) -> str:
    """For pdflatex, which takes Greek letters only as commands, and for MathJax."""
    parts = []
    special = "|".join([_GREEK, *map(re.escape, _SIGNS)])
    plain = re.sub("[^²³]+", lambda run: unicodedata.normalize("NFKC", run[0]), name)  # µ to μ
    for part in re.split(f"({special})", plain):
        if re.fullmatch(_GREEK, part):
            letter = unicodedata.name(part).split()[-1]
            parts.append(latex.translate(letter.title() if part.isupper() else letter.lower()))
        elif part:
            parts.append(_SIGNS.get(part) or r"\text{" + re.sub(r"\s", " ", part) + "}")
    return parts[0] if len(parts) == 1 else f"{{{' '.join(parts)}}}"


def to_latex(model: _core.Model, digits: int | None = None, names: list[str] | None = None) -> str:
    formula, columns = to_sympy(model, names, digits), set(names or names_of(model))
    sympy, latex = require("sympy", "export"), require("sympy.printing.latex", "export")

    class Printer(latex.LatexPrinter):  # type: ignore[name-defined]
        def _print_Symbol(self, symbol: Any, style: str = "plain") -> str:
            name = _latex_name(symbol.name, latex)
            # Iverson's brackets, or the indicator in kind=oak - 1 would read as an equation.
            # After a line break, a bracket without braces would begin an optional argument.
            return name if symbol.name in columns else f"{{[{name}]}}"

        def _print_Float(self, number: Any) -> str:
            return str(super()._print_Float(sympy.Float(repr(float(number)), 17)))

    return str(Printer({"order": "none", "mul_symbol": "dot"}).doprint(formula))
