from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from .._core import Breeding, Recipe
from .._support import PathLike
from .evolving import Callback, EvalSet, Request
from .front import FrontMixin
from .populations import BreedingEstimator


@dataclass(kw_only=True, eq=False, repr=False)
class SLIMRegressor(RegressorMixin, FrontMixin):
    """A formula to read, or a smooth surrogate: semgp's own search for a sum of fitted blocks.

    Parameters
    ----------
    max_nodes
        A hard limit on the nodes of `to_sympy()`, scaling included. About 2000 suits a surrogate.
        None means no limit.
    chains
        The individuals that are annealed side by side.
    size_penalty
        Scales what a node must gain in error to stay. 0 fills `max_nodes`.
    """

    _method = "slim"
    _tries_readings = True

    max_nodes: int | None = 150
    chains: int = 4
    size_penalty: float = 1.0

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        eval_set: EvalSet | None = None,
        callback: Callback | None = None,
        *,
        checkpoint: PathLike | None = None,
        checkpoint_every: float = 60.0,
        init_model: Any = None,
    ) -> Self:
        """Search for a formula. The other arguments are those of every evolving estimator.

        Parameters
        ----------
        init_model
            A fitted `SLIMRegressor`, whose blocks the search starts from. Give its training rows
            again beside the new ones.
        """
        usual = X, y, sample_weight, eval_set, callback, checkpoint, checkpoint_every
        return self._fit(Request(*usual, init_model=init_model))


@dataclass(kw_only=True, eq=False, repr=False)
class SLIMGSGPRegressor(RegressorMixin, FrontMixin, BreedingEstimator):
    """SLIM-GSGP as published: it breeds a population, whose mutations add a block or drop one.

    Parameters
    ----------
    variant
        "+sig2", "+sig1", "+abs", "*sig2", "*sig1" or "*abs".
    max_nodes
        A hard limit on the nodes of `to_sympy()`, scaling included. None means no limit.
    inflate_rate
        The chance that a mutation adds a block; the others drop one.
    mutation_step, step_mode, linear_scaling, custom_rate
        As for `GSGPRegressor`.
    custom_operator
        A function from a `Breeding` to one offspring's list of blocks, as `Breeding.blocks` gives.
    """

    _method = "slim_gsgp"

    population_size: int = 100
    tournament_size: int = 2
    variant: str = "+sig2"
    max_nodes: int | None = 150
    inflate_rate: float = 0.2
    mutation_step: float = 1.0
    step_mode: str = "relative_random"
    linear_scaling: bool = False
    custom_operator: Callable[[Breeding], Sequence[Recipe]] | None = None
    custom_rate: float = 0.5
