"""Which models can be written as what."""

from .. import _core

READABLE_NODES = 200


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
