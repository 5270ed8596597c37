"""What the estimators that trade size against error have."""

from typing import Any, NamedTuple, Self

from .._columns.stored import with_styles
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

    def pick(self, max_nodes: int) -> Self:
        """Return a fitted copy that holds the best formula of the front within `max_nodes`."""
        self._fitted_model()
        front = getattr(self, "_front", [])
        if not front:
            raise ValueError("a model file holds one formula, and no front to pick from")
        fitting = [model for model in front if model.formula_size <= max_nodes]
        if not fitting:
            raise ValueError(f"the smallest formula has {front[0].formula_size} nodes")
        return self._holding(fitting[-1])

    def _take(self, result: dict[str, Any]) -> None:
        super()._take(result)
        self._front = [with_styles(model, result["styles"]) for model, _ in result["front"]]
        self.front_ = [FrontPoint(model.formula_size, error) for model, error in result["front"]]
