from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from sklearn.base import RegressorMixin

from .base import ExpressionMixin
from .evolving import BreedingEstimator


class FrontPoint(NamedTuple):
    nodes: int
    train_error: float


@dataclass(kw_only=True, eq=False, repr=False)
class SLIMRegressor(RegressorMixin, ExpressionMixin, BreedingEstimator):
    """SLIM-GSGP: a formula small enough to read.

    The default search, "anneal", uses `chains` and `size_penalty`. It has no use for the
    parameters of a population or of random trees, nor for `inflate_rate` and the step.

    Parameters
    ----------
    max_nodes
        A hard limit on the nodes of `to_sympy()`, scaling included. None means no limit.
    variant
        "anneal", or a published one: "+sig2", "+sig1", "+abs", "*sig2", "*sig1" or "*abs".
    chains
        The individuals that are annealed side by side.
    size_penalty
        Scales what a node must gain in error to stay. 0 fills `max_nodes`.
    inflate_rate
        The chance that a mutation adds a block; the others drop one.
    mutation_step, step_mode
        As for `GSGPRegressor`.

    Attributes
    ----------
    front_ : list of (nodes, train_error)
        The formulas that no smaller one matched, smallest first. See `pick`.
    """

    _method = "slim"

    population_size: int = 100
    tournament_size: int = 2
    max_nodes: int | None = 150
    variant: str = "anneal"
    chains: int = 4
    size_penalty: float = 1.0
    inflate_rate: float = 0.2
    mutation_step: float = 1.0
    step_mode: str = "relative_random"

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
        self._front = [model for model, _ in result["front"]]
        self.front_ = [FrontPoint(model.formula_size, error) for model, error in result["front"]]
