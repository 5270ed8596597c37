"""A model's steps: postfix programs, each of which may refer to those before it."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from .. import _core

# In the order of their numbers in the model file, each with its count of arguments.
_OPS = [
    *(("constant", 0), ("input", 0), ("reference", 0)),
    *(("add", 2), ("subtract", 2), ("multiply", 2), ("divide", 2), ("aq", 2)),
    *(("logistic", 1), ("tanh", 1), ("bump", 1), ("gate", 1), ("blend", 3), ("nudge", 3)),
]

Value = TypeVar("Value")


class Token(NamedTuple):
    op: str
    arity: int
    target: int  # the column of an input, or the step of a reference
    value: float


def names_of(model: _core.Model) -> list[str]:
    return model.feature_names or [f"x{column}" for column in range(model.feature_count)]


def steps_of(model: _core.Model) -> list[list[Token]]:
    return [[Token(*_OPS[op], target, value) for op, target, value in s] for s in model.steps()]


def fold(step: list[Token], apply: Callable[[int, Token, list[Value]], Value]) -> Value:
    """Evaluate a step bottom up. `apply` gets each token's place, the token and its arguments."""
    stack: list[Value] = []
    for place, token in enumerate(step):
        level = len(stack) - token.arity
        stack[level:] = [apply(place, token, stack[level:])]
    return stack[0]


def size_text(formula_size: int) -> str:
    return f"{formula_size:,}" if formula_size < 10**18 else "more than 10^18"


def require_expression(model: _core.Model) -> None:
    if model.neighbor_count:
        raise ValueError(f"a {model.method} model predicts from training rows, and has no formula")


def too_large(model: _core.Model, why: str) -> ValueError:
    return ValueError(
        f"the flat formula is too large ({why}); its shared form has {model.node_count:,} nodes: "
        'use to_code("c") or to_code("python"), or semgp export --to c'
    )


def require_flat(model: _core.Model, limit: int) -> None:
    require_expression(model)
    if (size := model.formula_size) > limit:
        raise too_large(model, f"{size_text(size)} nodes, and the limit is {limit:,}")
