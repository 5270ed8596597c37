from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from .._core import Breeding, Recipe
from .._support import PathLike
from .evolving import Callback, EvalSet, Request
from .expressions import CompressionMixin, ExpressionMixin
from .populations import BreedingEstimator


@dataclass(kw_only=True, eq=False, repr=False)
class GSGPRegressor(RegressorMixin, CompressionMixin, BreedingEstimator):
    """Geometric semantic GP, with geometric dispersion.

    Parameters
    ----------
    crossover
        "manhattan" mixes two parents by the logistic of a random tree, "euclidean" by a number.
    crossover_rate, mutation_rate
        The chance of each operator for an offspring. The rest is reproduction.
    distinct_parents
        Whether a crossover's parents must differ, if tournaments choose them.
    mutation
        "log" passes the random trees through the logistic; "nolog" does not. "optimal_step" and
        "local_search" fit the log form to the target by least squares.
    local_search_generations
        After these, "local_search" mutates as "log" does.
    mutation_step, step_mode
        The size of a mutation.
        What multiplies `mutation_step`: nothing ("fixed"), the target's standard deviation
        ("relative"), U[0, 1] ("random"), both ("relative_random"), or U[0, 1] times the parent's
        error over the root of the row count ("adaptive").
    dispersion, dispersion_decay
        An individual is dispersed with chance `dispersion * exp(-decay * g / generations)`.
    dispersion_kind
        "multiplicative" stretches an individual, and "additive" shifts it.
    tree_pool
        Draw random trees from this many, made once. None makes a fresh tree each time.
    custom_operator
        A function from a `Breeding` to the `Recipe` of one offspring.
    custom_rate
        Its share of the offspring. The other rates split the rest.
    record_changes
        Keep `mutation_changes_`, a row for each mutation, in this many first generations.
    precision
        "single" searches in float32, in half the memory. The model is still evaluated in double.
    linear_scaling
        Judge an individual p by a + b p, from least squares. The model is scaled too.
    """

    _method = "gsgp"

    generations: int | None = 2000
    tournament_size: int = 16
    max_depth: int = 5
    crossover: str = "manhattan"
    crossover_rate: float = 0.5
    distinct_parents: bool = True
    mutation: str = "log"
    mutation_rate: float = 0.5
    mutation_step: float = 0.25
    step_mode: str = "relative_random"
    dispersion: float = 0.2
    dispersion_decay: float = 10.0
    tree_pool: int | None = None
    custom_operator: Callable[[Breeding], Recipe | float] | None = None
    custom_rate: float = 0.5
    record_changes: int = 0
    precision: str = "double"
    linear_scaling: bool = False
    local_search_generations: int = 10
    dispersion_kind: str = "multiplicative"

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
        comm: Any = None,
    ) -> Self:
        """Evolve a model. The other arguments are those of every evolving estimator.

        Parameters
        ----------
        comm
            An mpi4py communicator. Every rank calls `fit` with its own rows, if it has any, and
            ends with the same model.
        """
        usual = X, y, sample_weight, eval_set, callback, checkpoint, checkpoint_every
        return self._fit(Request(*usual, comm=comm))


@dataclass(kw_only=True, eq=False, repr=False)
class GPRegressor(RegressorMixin, ExpressionMixin, BreedingEstimator):
    """Canonical tree GP, with subtree crossover and subtree mutation.

    Parameters
    ----------
    crossover_rate, mutation_rate
        The chance of each operator for an offspring. The rest is reproduction.
    depth_limit
        In edges. A deeper child is replaced by its parent.
    precision, linear_scaling
        As for `GSGPRegressor`.
    """

    _method = "gp"

    population_size: int = 500
    generations: int | None = 200
    tournament_size: int = 7
    crossover_rate: float = 0.9
    mutation_rate: float = 0.1
    depth_limit: int = 8
    precision: str = "double"
    linear_scaling: bool = False
