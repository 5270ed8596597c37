from dataclasses import dataclass

from sklearn.base import RegressorMixin

from .evolving import BreedingEstimator
from .front import FrontMixin
from .front import FrontPoint as FrontPoint  # pickles of release 0.1.0 look for it here


@dataclass(kw_only=True, eq=False, repr=False)
class SLIMRegressor(RegressorMixin, FrontMixin, BreedingEstimator):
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
