"""The parameters of the estimators that breed a population."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from .evolving import EvolvingEstimator


@dataclass(kw_only=True, eq=False, repr=False)
class PopulationEstimator(EvolvingEstimator):
    """What the estimators that breed a population of trees have.

    Parameters
    ----------
    population_size
        The individuals of each generation.
    tournament_size
        The individuals that are drawn, with replacement, to choose one parent.
    elites
        The best individuals, which pass on unchanged.
    metric
        "rmse" or "mae".
    functions
        Any of "add", "sub", "mul", "div", "aq", "sin", "cos", "exp", "log", "sqrt", "square",
        "tanh" and "abs". Each is guarded so that it has a value everywhere. One of your own is a
        formula of those, with up to four arguments: "gauss(a) = exp(-a**2)".
    constant_range
        Where constants are drawn from. None means trees without constants.
    init
        "ramped" (half-and-half, from `min_depth` to `max_depth`), "grow", "full", or "semantic",
        which is ramped but draws a tree again if the population has its semantics.
    min_depth, max_depth
        In edges: a lone leaf has depth 0. Random trees have `max_depth` too.
    lone_leaves
        Whether grow may pick a leaf at the root.
    scale
        Standardise the inputs and centre the search on the target, inside the model.
    record_mdd
        Keep `mdd_`, the mean dimension distribution: a row for each generation.
    """

    population_size: int = 200
    tournament_size: int = 4
    elites: int = 1
    metric: str = "rmse"
    functions: Sequence[str] = ("add", "sub", "mul", "aq")
    constant_range: tuple[float, float] | None = (-1.0, 1.0)
    init: str | Callable[..., Any] = "ramped"
    min_depth: int = 1
    max_depth: int = 4
    lone_leaves: bool = True
    scale: bool = True
    record_mdd: bool = False


@dataclass(kw_only=True, eq=False, repr=False)
class BreedingEstimator(PopulationEstimator):
    """What the estimators that take hooks have.

    Parameters
    ----------
    fitness
        A function `(semantics, target)` from a (k, rows) view to k errors, in place of `metric`.
        If the rows have weights, they are a third argument.
    selection
        "tournament", "lexicase", or a function `(population, count, rng)` that returns `count`
        indices into a `Population`. Entry i is a parent of slot `i % len(population)`.
    downsample
        The share of the rows that lexicase uses, drawn anew in each generation.
    init
        "ramped", "grow", "full", "semantic", or a function `(breeding, count)` that returns up to
        `count` recipes or fitted models to start from.
    survival
        A function like `selection`, which chooses the next population from the parents and their
        offspring. None keeps the offspring.
    """

    fitness: Callable[..., ArrayLike] | None = None
    selection: str | Callable[..., ArrayLike] = "tournament"
    downsample: float = 1.0
    survival: Callable[..., ArrayLike] | None = None
