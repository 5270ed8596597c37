"""The flat formula, through SymPy.

The engine lists its nodes. Nothing is simplified, so the formula has exactly the nodes that the
engine counts, and a guard sees the zeros that the model saw.
"""

import builtins
import keyword
import math
import warnings
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from .. import _core
from .._inspect import Form, Kind, columns_of, features_of, names_of
from .._support import latex_text, require
from .digits import Node, can_be_checked, rounded_numbers
from .limits import require_flat, too_large

_MAX_NODES = 500_000
_MAX_DEPTH = 200  # SymPy's printers recurse
_CLASSES = {"sum": "Add", "product": "Mul", "power": "Pow", "equality": "Eq"}
_CLASSES |= {"abs": "Abs", "min": "Min", "max": "Max"}


def _indicator_names(model: _core.Model, names: Sequence[str]) -> dict[int, str]:
    columns, taken = columns_of(model), set(names)
    found: dict[int, str] = {}
    for index, feature in enumerate(features_of(model)):
        name, levels = names[feature.column], [*columns[feature.column].levels, "(other)"]
        if feature.form == Form.GAP:
            name = f"{name} is missing"
        elif feature.form == Form.LEVEL:
            name = f"{name}={levels[min(int(feature.parameter), len(levels) - 1)]}"
        else:
            continue
        while name in taken:
            name += "'"
        taken.add(found.setdefault(index, name))
    return found


def legend_of(model: _core.Model) -> list[str]:
    """What a reader of the formula must know about its columns."""
    names, columns, lines = names_of(model), columns_of(model), []
    for name, column in ((names[j], columns[j]) for j in model.used_features):
        if column.kind == Kind.DATE:
            lines.append(f"{name} counts days since 1970")
        if column.had_gaps and column.kind != Kind.TEXT:
            lines.append(f"where {name} is missing, it is {column.fill!r}")
    return lines


def _ratio_near(value: float) -> Fraction:
    return Fraction(value).limit_denominator(64)


def _with_exact_numbers(node: Node) -> Node:
    """A law's exponents and simple coefficients are meant exactly."""
    simple = node.value == math.pi or (
        abs(node.value) <= 64 and float(_ratio_near(node.value)) == node.value
    )
    return node._replace(head="exact") if node.head == "number" and simple else node


class _Builder:
    def __init__(self, model: _core.Model, names: Sequence[str], nodes: list[Node]) -> None:
        self.sympy = require("sympy", "export")
        self.nodes, self.names, self.indicators = nodes, names, _indicator_names(model, names)
        self.numbers: dict[int, float] = {}
        self.built: dict[int, Any] = {}

    def build(self, place: int) -> Any:
        if place not in self.built:
            self.built[place] = self._made(place, self.nodes[place])
        return self.built[place]

    def _arguments(self, node: Node) -> list[Any]:
        """A long sum is built once, and not term by term."""
        found, pending = [], [(0, node)]
        while pending:
            k, parent = pending.pop()
            if k < len(parent.arguments):
                pending.append((k + 1, parent))
                if parent.absorbed >> k & 1:
                    pending.append((0, self.nodes[parent.arguments[k]]))
                else:
                    found.append(parent.arguments[k])
        return list(map(self.build, found))

    def _made(self, place: int, node: Node) -> Any:
        sympy = self.sympy
        match node.head:
            case "number":  # SymPy prints as many digits as the precision, and 15 can lose bits
                return sympy.Float(repr(self.numbers.get(place, node.value)), 17)
            case "exact":
                return (
                    sympy.pi if node.value == math.pi else sympy.Rational(_ratio_near(node.value))
                )
            case "column":
                return sympy.Symbol(self.names[int(node.value)])
            case "feature":
                return sympy.Symbol(self.indicators[int(node.value)])
            case "true":
                return sympy.true
            case "case" | "cases":  # the constructors would multiply out the divisions inside
                pair = sympy.functions.elementary.piecewise.ExprCondPair
                head = pair if node.head == "case" else sympy.Piecewise
                return sympy.Basic.__new__(head, *self._arguments(node))
        return getattr(sympy, _CLASSES.get(node.head, node.head))(
            *self._arguments(node), evaluate=False
        )


def to_sympy(model: _core.Model, names: list[str] | None = None, digits: int | None = None) -> Any:
    require_flat(model, _MAX_NODES)
    listed, roots = _core.symbolic_of(model)
    nodes = list(map(Node._make, listed))
    if model.method == "law":
        nodes = list(map(_with_exact_numbers, nodes))
    builder = _Builder(model, names or names_of(model), nodes)
    if max(builder.nodes[root].depth for root in roots) > _MAX_DEPTH:
        raise too_large(model, f"it is nested more than {_MAX_DEPTH} deep")
    if digits:
        builder.numbers = rounded_numbers(model, builder.nodes, roots, digits)
    formulas = list(map(builder.build, roots))
    return formulas[0] if len(formulas) == 1 else builder.sympy.Tuple(*formulas)


def _to_print(
    model: _core.Model, names: list[str] | None, digits: int | None, quietly: bool
) -> Any:
    """If the rounding cannot be checked, `quietly` leaves it out in place of a warning."""
    if digits and not can_be_checked(model):
        if quietly:
            return to_sympy(model, names)
        warnings.warn(
            "the model holds no training ranges, so the rounded formula cannot be checked",
            stacklevel=3,
        )
    return to_sympy(model, names, digits)


def to_text(
    model: _core.Model,
    digits: int | None = None,
    names: list[str] | None = None,
    *,
    to_read: bool = False,
) -> str:
    """For `sympy.sympify`, which needs Symbol('a b') for an awkward name; or `to_read`."""
    formula = _to_print(model, names, digits, to_read)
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


def to_latex(model: _core.Model, digits: int | None = None, *, quietly: bool = False) -> str:
    formula = _to_print(model, None, digits, quietly)
    sympy, latex = require("sympy", "export"), require("sympy.printing.latex", "export")

    class Printer(latex.LatexPrinter):  # type: ignore[name-defined]
        def _print_Symbol(self, symbol: Any, style: str = "plain") -> str:
            return rf"\text{{{latex_text(symbol.name)}}}"

        def _print_Float(self, number: Any) -> str:
            return str(super()._print_Float(sympy.Float(repr(float(number)), 17)))

    return str(Printer({"order": "none", "mul_symbol": "dot"}).doprint(formula))
