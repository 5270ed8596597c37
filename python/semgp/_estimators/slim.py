from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sklearn.base import RegressorMixin

from .._core import Breeding, Recipe
from .evolving import BreedingEstimator
from .front import FrontMixin
from .front import FrontPoint as FrontPoint  # pickles of release 0.1.0 look for it here


@dataclass(kw_only=True, eq=False, repr=False)
class SLIMRegressor(RegressorMixin, FrontMixin, BreedingEstimator):
    """SLIM-GSGP: a formula small enough to read.

    This is two algorithms. The default, "anneal", fits constants and anneals a few sums of blocks:
    its parameters are `chains` and `size_penalty`. The other variants are the published algorithm,
    which breeds a population. It alone uses hooks, random trees and all from `inflate_rate` on.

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
    mutation_step, step_mode, linear_scaling, custom_rate
        As for `GSGPRegressor`.
    custom_operator
        A function from a `Breeding` to one offspring's list of blocks, as `Breeding.blocks` gives.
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
    linear_scaling: bool = False
    custom_operator: Callable[[Breeding], Sequence[Recipe]] | None = None
    custom_rate: float = 0.5
