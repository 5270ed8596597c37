"""What the estimators that trade size against error have."""

from contextlib import suppress
from typing import Any, Self

import pandas as pd

from .. import _core, _export
from .._inspect import law_of
from .evolving import EvolvingEstimator
from .expressions import ExpressionMixin


class FrontMixin(ExpressionMixin, EvolvingEstimator):
    """What both SLIMs and the law search have."""

    def front_table(self) -> pd.DataFrame:
        """Return the best formula of each size, smallest first, and then each guess's fit.

        `kind` is "smaller", "winner", "larger" or "guess". The law search adds the `noise` that
        each was fitted under, its `description_length`, of which less is better, whether it is
        `exact`, and the `guess` that it came from. With SymPy, `formula` has it, rounded.
        """
        rows = []
        for kind, model in self._kept_formulas():
            error = _core.summary_of(model)["train_error"]
            row = {"kind": kind, "nodes": model.formula_size, "train_error": error}
            with suppress(ImportError):
                row["formula"] = _export.to_text(model, 4, to_read=True)
            if _core.Method(model.method).finds_laws:
                law = law_of(model)
                row.update(description_length=law.description_length, noise=law.noise or None)
                row.update(exact=law.exact, guess=law.guess or None)
            rows.append(row)
        return pd.DataFrame(rows)

    def pick(self, max_nodes: int | None = None, *, row: int | None = None) -> Self:
        """Return a fitted copy that holds another formula of `front_table()`.

        That is the one in a `row`, or the last within `max_nodes` up to the winner.
        """
        formulas = self._kept_formulas()
        if (max_nodes is None) == (row is None):
            raise ValueError("give either max_nodes or row")
        if max_nodes is None:
            if row not in range(len(formulas)):
                raise ValueError(f"row must be from 0 to {len(formulas) - 1}, got {row!r}")
            return self._holding(formulas[int(row or 0)][1])
        models = [model for kind, model in formulas if kind in ("smaller", "winner")]
        fitting = [model for model in models if model.formula_size <= max_nodes]
        if not fitting:
            raise ValueError(f"the smallest formula has {models[0].formula_size} nodes")
        return self._holding(fitting[-1])

    def _kept_formulas(self) -> list[tuple[str, _core.Model]]:
        self._fitted_model()
        if not hasattr(self, "_formulas"):
            raise ValueError("a model file holds one formula, and no front to pick from")
        return self._formulas

    def _take(self, result: dict[str, Any]) -> None:
        super()._take(result)
        self._formulas: list[tuple[str, _core.Model]] = result["formulas"]
