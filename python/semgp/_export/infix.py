"""The formulas of the engine's table of primitives, in each language, with no needless brackets."""

import ast
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .. import _core

# How tightly an expression binds.
_TEST, _SUM, _PRODUCT, _SIGNED, _POWER, _ATOM = range(6)
_OPERATORS = {ast.Add: ("+", _SUM), ast.Sub: ("-", _SUM), ast.Mult: ("*", _PRODUCT)}
_OPERATORS |= {ast.Div: ("/", _PRODUCT)}


class Primitive(NamedTuple):
    name: str
    arity: int
    formula: str

    @property
    def variables(self) -> str:
        """A formula's v is the token's own number."""
        names = {node.id for node in ast.walk(_parsed(self.formula)) if isinstance(node, ast.Name)}
        return "abcd"[: self.arity] + "v" * ("v" in names)

    def take_arguments(self, stack: list["Text"], own_number: float) -> dict[str, "Text"]:
        """Pops them, and returns them by their variables."""
        parts = [*stack[-self.arity :], number(own_number)]
        del stack[-self.arity :]
        return dict(zip(self.variables, parts, strict=False))


PRIMITIVES = list(map(Primitive._make, _core.primitives))
CONSTANT, INPUT, REFERENCE = range(3)


class Text(NamedTuple):
    text: str
    binding: int = _ATOM
    depth: int = 0  # of operations

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


@functools.cache
def _parsed(formula: str) -> ast.expr:
    return ast.parse(formula, mode="eval").body


def number(value: float) -> Text:
    return Text(repr(value), _SIGNED if repr(value).startswith("-") else _ATOM)


@dataclass(frozen=True)
class Language:
    """`forms` has what is not spelt as `call` spells it."""

    forms: Mapping[str, str]
    call: str = "{name}({arguments})"
    space: str = " "
    powers: bool = False  # else they are multiplied out, which is faster and never raises

    def write(self, formula: str, variables: Mapping[str, Text]) -> Text:
        return self._write(_parsed(formula), variables)

    def _form(self, name: str, parts: Sequence[Text]) -> Text:
        texts, depth = [part.text for part in parts], 1 + max(part.depth for part in parts)
        if name in self.forms:
            return Text(self.forms[name].format(*texts), _ATOM, depth)
        arguments = f",{self.space}".join(texts)
        return Text(
            self.call.format(name=name, NAME=name.upper(), arguments=arguments), _ATOM, depth
        )

    def _join(self, left: Text, symbol: str, binding: int, right: Text) -> Text:
        """Brackets on the right keep the order of the arithmetic, and so its rounding."""
        if symbol in self.forms:
            return self._form(symbol, [left, right])
        parts = left.within(binding), symbol, right.within(binding + 1)
        return Text(self.space.join(parts), binding, 1 + max(left.depth, right.depth))

    def _write(self, node: ast.expr, variables: Mapping[str, Text]) -> Text:
        def part(child: ast.expr) -> Text:
            return self._write(child, variables)

        match node:
            case ast.Name(name):
                return variables[name]
            case ast.Constant(int(value) | float(value)):
                return number(value if self.powers else float(value))
            case ast.UnaryOp(_, operand):
                inner = part(operand)
                return Text(f"-{inner.within(_ATOM)}", _SIGNED, inner.depth + 1)
            case ast.BinOp(left, ast.Pow(), ast.Constant(int(exponent))):
                power = base = part(left)
                if self.powers:
                    return Text(f"{base.within(_ATOM)}^{exponent}", _POWER, base.depth + 1)
                for _ in range(exponent - 1):
                    power = self._join(power, "*", _PRODUCT, base)
                return power
            case ast.BinOp(left, operator, right):
                return self._join(part(left), *_OPERATORS[type(operator)], part(right))
            case ast.Compare(left, _, [right]):
                return self._join(part(left), "=" if self.powers else "==", _TEST, part(right))
            case ast.Call(ast.Name(name), arguments):
                return self._form(name, list(map(part, arguments)))
        raise NotImplementedError(ast.unparse(node))


# NaN must pass through min and max, which in C it doesn't through fmin and fmax.
C = Language(
    {
        "where": "({0} ? {1} : {2})",
        "abs": "fabs({0})",
        "min": "lesser({0}, {1})",
        "max": "greater({0}, {1})",
    }
)
PYTHON = Language(
    {"where": "({1} if {0} else {2})", "exp": "math.exp(min({0}, 700.0))", "abs": "abs({0})"}
    | {"min": "min({0}, {1})", "max": "max({0}, {1})", "pow": "or_nan(math.pow, {0}, {1})"}
    | {name: f"or_nan(math.{name}, {{0}})" for name in ("log", "asin")},
    "math.{name}({arguments})",
)
NUMPY = Language(
    {"min": "np.minimum({0}, {1})", "max": "np.maximum({0}, {1})", "/": "np.divide({0}, {1})"}
    | {"pow": "np.power({0}, {1})", "asin": "np.arcsin({0})", "atan": "np.arctan({0})"},
    "np.{name}({arguments})",
)
SPREADSHEET = Language(
    {
        "where": "IF({0},{1},{2})",
        "exp": "EXP(MIN({0},700))",
        "log": "LN({0})",
        "pow": "POWER({0},{1})",
    },
    "{NAME}({arguments})",
    space="",
    powers=True,
)
