"""What the estimators that trade size against error have."""

from typing import Any, NamedTuple, Self

import pandas as pd

from .. import _core, _export
from .._columns.stored import with_styles
from .._inspect import note_of
from .base import ExpressionMixin
from .evolving import EvolvingEstimator


class FrontPoint(NamedTuple):
    nodes: int
    train_error: float


class FrontMixin(ExpressionMixin, EvolvingEstimator):
    """What SLIM and the law search have.

    Attributes
    ----------
    front_ : list of (nodes, train_error)
        The formulas that no smaller one matched, smallest first. See `pick`.
    """

    def front_table(self) -> pd.DataFrame:
        """Return every formula that the fit kept, smallest first, and then each guess's fit.

        `kind` is "smaller", "winner", "larger" or "guess". The law search adds the `noise` that
        each was fitted under, its `description_length`, of which less is better, whether it is
        `exact`, and the `guess` that it came from. The formulas are rounded, and need SymPy.
        """
        models, rows = self._kept_models(), []
        winner = len(self._front) - 1
        for row, model in enumerate(models):
            kind = "smaller" if row < winner else "winner" if row == winner else "larger"
            rows.append(
                {
                    "kind": "guess" if note_of(model, "guess") else kind,
                    "nodes": model.formula_size,
                    "train_error": _core.summary_of(model)["train_error"],
                    "formula": _export.to_text(model, 4, to_read=True),
                }
            )
            if _core.Method(model.method).finds_laws:
                notes = ("description_length", "noise", "exact", "guess")
                rows[-1] |= {name: note_of(model, name) for name in notes}
        return pd.DataFrame(rows)

    def pick(self, max_nodes: int | None = None, *, row: int | None = None) -> Self:
        """Return a fitted copy that holds another formula.

        That is the best of `front_` within `max_nodes`, or the one in a `row` of `front_table()`.
        """
        models, front = self._kept_models(), self._front
        if (max_nodes is None) == (row is None):
            raise ValueError("give either max_nodes or row")
        if max_nodes is None:
            if row not in range(len(models)):
                raise ValueError(f"row must be from 0 to {len(models) - 1}, got {row!r}")
            return self._holding(models[int(row or 0)])
        fitting = [model for model in front if model.formula_size <= max_nodes]
        if not fitting:
            raise ValueError(f"the smallest formula has {front[0].formula_size} nodes")
        return self._holding(fitting[-1])

    def _kept_models(self) -> list[_core.Model]:
        self._fitted_model()
        if not getattr(self, "_front", []):
            raise ValueError("a model file holds one formula, and no front to pick from")
        return self._front + getattr(self, "_alternatives", [])

    def _take(self, result: dict[str, Any]) -> None:
        super()._take(result)
        self._front = [with_styles(model, result["styles"]) for model, _ in result["front"]]
        self._alternatives = [with_styles(m, result["styles"]) for m, _ in result["alternatives"]]
        self.front_ = [FrontPoint(model.formula_size, error) for model, error in result["front"]]
