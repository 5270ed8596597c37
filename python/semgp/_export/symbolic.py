"""The flat formula, through SymPy.

Nothing is simplified, so the formula has exactly the nodes that the engine counts in
cpp/src/models/formula_size.cpp, and a protected division sees the zeros that the model saw.
"""

import builtins
import keyword
from typing import Any

from .. import _core
from .._support import latex_text, require
from .graph import Token, fold, names_of, require_flat, steps_of, too_large

_MAX_NODES = 500_000
_MAX_DEPTH = 200  # SymPy's printers recurse


class _Node:
    """A SymPy node still to be built, so that a long sum is built once and not term by term."""

    def __init__(self, head: Any, *parts: "_Node", absorbs: bool = False) -> None:
        self.head, self.parts, self.absorbs = head, parts, absorbs
        self.depth: int = max((p.depth + (not self._takes_in(p)) for p in parts), default=0)
        self.built = None if parts else head

    def _takes_in(self, part: "_Node") -> bool:
        return self.absorbs and part.head is self.head

    def build(self) -> Any:
        if self.built is None:
            arguments, pending = [], list(reversed(self.parts))
            while pending:
                part = pending.pop()
                if self._takes_in(part):
                    pending.extend(reversed(part.parts))
                else:
                    arguments.append(part.build())
            self.built = self.head(*arguments, evaluate=False)
        return self.built


def _in_denominator(step: list[Token]) -> list[bool]:
    flags, pending = [], [False]
    for token in reversed(step):
        flags.append(pending.pop())
        pending += [flags[-1] or (token.op == "divide" and k == 1) for k in range(token.arity)]
    return flags[::-1]


class _Builder:
    def __init__(self, model: _core.Model, names: list[str]) -> None:
        self.sympy = require("sympy", "export")
        self.names, self.centres, self.factors = names, model.centres, model.factors
        self.one, self.half = _Node(self.sympy.S.One), _Node(self.sympy.S.Half)
        self.results: list[_Node] = []
        self.fragile: list[bool] = []
        self.flatten = True

    def add_step(self, step: list[Token]) -> None:
        self.fragile = _in_denominator(step)
        self.results.append(fold(step, self.apply))

    def number(self, value: float) -> _Node:
        # SymPy prints as many digits as a number's precision, and 15 can lose the last bits.
        return _Node(self.sympy.Float(repr(value), 17))

    def add(self, a: _Node, b: _Node) -> _Node:
        return _Node(self.sympy.Add, a, b, absorbs=self.flatten)

    def multiply(self, a: _Node, b: _Node) -> _Node:
        # SymPy prints a product best with its number first.
        parts = (b, a) if not b.parts and b.head.is_Number else (a, b)
        return _Node(self.sympy.Mul, *parts, absorbs=self.flatten)

    def negative(self, a: _Node) -> _Node:
        if not a.parts and a.head.is_Number:
            return _Node(-a.head)
        return self.multiply(_Node(self.sympy.S.NegativeOne), a)

    def subtract(self, a: _Node, b: _Node) -> _Node:
        return self.add(a, self.negative(b))

    def power(self, a: _Node, exponent: Any) -> _Node:
        return _Node(self.sympy.Pow, a, _Node(self.sympy.S(exponent)))

    def divide(self, a: _Node, b: _Node) -> _Node:
        sympy = self.sympy

        def guarded(test: Any, quotient: Any, evaluate: bool) -> Any:
            # The constructors would multiply out each division that lies inside a denominator.
            new, pair = sympy.Basic.__new__, sympy.functions.elementary.piecewise.ExprCondPair
            return new(sympy.Piecewise, new(pair, sympy.S.One, test), pair(quotient, True))

        test = _Node(sympy.Eq, b, _Node(sympy.S.Zero))
        return _Node(guarded, test, _Node(sympy.Mul, a, self.power(b, -1)))

    def aq(self, a: _Node, b: _Node) -> _Node:
        return self.multiply(a, self.power(self.add(self.one, self.power(b, 2)), -self.half.head))

    def logistic(self, a: _Node) -> _Node:
        return self.power(self.add(self.one, _Node(self.sympy.exp, self.negative(a))), -1)

    def tanh(self, a: _Node) -> _Node:
        return _Node(self.sympy.tanh, a)

    def bump(self, a: _Node) -> _Node:
        return self.power(self.add(self.one, _Node(self.sympy.Abs, a)), -1)

    def gate(self, a: _Node) -> _Node:
        return self.add(self.half, self.multiply(self.half, self.aq(a, a)))

    def blend(self, a: _Node, b: _Node, share: _Node) -> _Node:
        return self.add(self.multiply(share, a), self.multiply(self.subtract(self.one, share), b))

    def input(self, column: int) -> _Node:
        symbol = _Node(self.sympy.Symbol(self.names[column]))
        if not self.centres:
            return symbol
        centred = self.add(symbol, self.number(-self.centres[column]))
        return self.multiply(centred, self.number(self.factors[column]))

    def apply(self, place: int, token: Token, parts: list[_Node]) -> _Node:
        self.flatten = not self.fragile[place]
        if token.op == "constant":
            return self.number(token.value)
        if token.op == "input":
            return self.input(token.target)
        if token.op == "reference":
            return self.results[token.target]
        if token.op == "nudge":
            change = self.multiply(self.number(token.value), self.subtract(parts[1], parts[2]))
            return self.add(parts[0], change)
        made: _Node = getattr(self, token.op)(*parts)
        return made


def to_sympy(model: _core.Model, names: list[str] | None = None) -> Any:
    require_flat(model, _MAX_NODES)
    builder = _Builder(model, names or names_of(model))
    for step in steps_of(model):
        builder.add_step(step)
    if builder.results[-1].depth > _MAX_DEPTH:
        raise too_large(model, f"it is nested more than {_MAX_DEPTH} deep")
    return builder.results[-1].build()


def to_text(model: _core.Model, digits: int | None = None, names: list[str] | None = None) -> str:
    """A formula that `sympy.sympify` reads back. An awkward name is written Symbol('a b')."""
    formula = to_sympy(model, names)
    sympy = require("sympy", "export")

    class Printer(sympy.StrPrinter):  # type: ignore[name-defined]
        def _print_Symbol(self, symbol: Any) -> str:
            name: str = symbol.name
            taken = keyword.iskeyword(name) or hasattr(sympy, name) or hasattr(builtins, name)
            plain = name.isascii() and name.isidentifier() and not taken
            return name if plain else f"Symbol({name!r})"

        def _print_Float(self, number: Any) -> str:
            return f"{float(number):.{digits}g}" if digits else repr(float(number))

    return str(Printer({"order": "none"}).doprint(formula))


def to_latex(model: _core.Model, digits: int | None = None) -> str:
    formula = to_sympy(model)
    sympy = require("sympy", "export")

    latex = require("sympy.printing.latex", "export")

    class Printer(latex.LatexPrinter):  # type: ignore[name-defined]
        def _print_Symbol(self, symbol: Any, style: str = "plain") -> str:
            return rf"\text{{{latex_text(symbol.name)}}}"

        def _print_Float(self, number: Any) -> str:
            return str(super()._print_Float(sympy.Float(str(number), digits or 17)))

    return str(Printer({"order": "none", "mul_symbol": "dot"}).doprint(formula))
