"""The user's functions, as the engine calls them."""

from collections.abc import Callable, Iterable
from numbers import Real
from types import SimpleNamespace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from .._core import Breeding, Recipe
from .._support import Floats, qualified_name
from .base import Estimator


class Population:
    """What a `selection` or `survival` hook chooses from. It is valid only during the call.

    For `survival` it holds the parents, and then their offspring.
    """

    generation: int
    """The generation that is being made, from 1."""
    errors: Floats
    """Each individual's training error, or its `fitness`."""
    semantics: Floats
    """A read-only view with a row for each individual."""
    sizes: Floats
    """Each individual's nodes as a tree."""
    target: Floats
    """The training target."""
    weights: Floats | None
    """The rows' weights, if they have any."""
    operators: NDArray[np.str_]
    """What made each: "initial", "copy", "crossover", "mutation", "inflate", "deflate" or
    "custom". Elites are copies, and so are the parents that `survival` sees.
    """
    parents: NDArray[np.intc]
    """A row for each: the places of its first two parents in the generation before, or -1. A
    recipe's are counted from the left, and SLIM's by how many blocks they gave.
    """

    def __init__(self, breeding: Breeding) -> None:
        self._breeding = breeding

    def __getattr__(self, name: str) -> Any:
        if name not in Population.__annotations__:
            raise AttributeError(f"a Population has no attribute {name!r}")
        return getattr(self._breeding, "population" if name == "semantics" else name)

    def __len__(self) -> int:
        return self._breeding.population_size

    def record(self, name: str, value: float) -> None:
        """Put a number in `history_[name]`, at the generation that is being made.

        Of several for one generation, it keeps the mean.
        """
        self._breeding.record(name, float(value))


def _recipe_of(made: Any, breeding: Breeding, hook: str) -> Recipe:
    if isinstance(made, Estimator):
        return breeding._recipe_of(made._fitted_model())
    if not isinstance(made, Recipe | Real):
        raise TypeError(f"{hook} must return a Recipe or a fitted model, got {type(made).__name__}")
    return made if isinstance(made, Recipe) else Recipe(float(made))


def _operator(function: Any, breeding: Breeding) -> Recipe:
    return _recipe_of(function(breeding), breeding, "custom_operator")


def _block_operator(function: Any, breeding: Breeding) -> list[Recipe]:
    made = function(breeding)
    if not isinstance(made, Iterable):
        raise TypeError(f"custom_operator must return a list of blocks, got {type(made).__name__}")
    return [
        each if type(each) is Recipe else _recipe_of(each, breeding, "custom_operator")
        for each in made
    ]


def _init(function: Any, breeding: Breeding, count: int) -> list[Recipe]:
    made = function(breeding, count)
    if not isinstance(made, Iterable):
        raise TypeError(f"init must return a list, got {type(made).__name__}")
    return [_recipe_of(each, breeding, "init") for each in made]


def _indices(hook: str, choice: Any, count: int) -> list[int]:
    chosen = np.asarray(choice)
    if chosen.shape != (count,) or chosen.dtype.kind not in "iu":
        raise ValueError(
            f"{hook} must return {count} whole numbers, got {chosen.dtype} of shape {chosen.shape}"
        )
    if chosen.min() < 0:
        raise ValueError(f"{hook} gave individual {chosen.min()}, but they count from 0")
    return list(chosen.tolist())


def _selection(function: Any, breeding: Breeding, count: int) -> list[int]:
    random = np.random.default_rng(int(breeding.uniform() * 2**53))
    return _indices("selection", function(Population(breeding), count, random), count)


def _survival(function: Any, candidates: dict[str, Any], count: int, seed: int) -> list[int]:
    seen = SimpleNamespace(**candidates, record=lambda *pair: candidates["recorded"].append(pair))
    population = Population(cast(Breeding, seen))
    return _indices("survival", function(population, count, np.random.default_rng(seed)), count)


def _fitness(function: Any, semantics: Floats, target: Floats, weights: Floats | None) -> Any:
    with np.errstate(over="ignore", invalid="ignore"):  # random trees do overflow
        errors = np.asarray(function(semantics, target, *([] if weights is None else [weights])))
    if errors.shape != semantics.shape[:1] or errors.dtype.kind not in "biuf":
        raise ValueError(
            f"fitness must return a number for each of {len(semantics)} individuals, "
            f"got {errors.dtype} of shape {errors.shape}"
        )
    return errors


_ADAPTERS: dict[str, Callable[..., Any]] = {
    "custom_operator": _operator,
    "init": _init,
    "selection": _selection,
    "survival": _survival,
    "fitness": _fitness,
}


def with_started_hooks(params: dict[str, Any], callback: Any, X: Any, y: Any) -> dict[str, Any]:
    """A class gives each fit an instance of its own. One that serves as two hooks gives one."""
    given = {name: params[name] for name in _ADAPTERS if callable(params.get(name))}
    distinct = {id(hook): hook for hook in given.values()}
    started = {key: hook() if isinstance(hook, type) else hook for key, hook in distinct.items()}
    starts = (getattr(hook, "on_fit_start", None) for hook in (*started.values(), callback))
    for start in dict.fromkeys(filter(None, starts)):
        start(X, y)
    return params | {name: started[id(hook)] for name, hook in given.items()}


def with_adapted_hooks(
    method: str, params: dict[str, Any], raised: list[BaseException]
) -> dict[str, Any]:
    """Ctrl-C inside a hook goes to `raised`, and the None that it then returns stops the fit."""
    adapters = _ADAPTERS | ({"custom_operator": _block_operator} if method == "slim_gsgp" else {})

    def adapted(name: str) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            try:
                return adapters[name](params[name], *arguments)
            except KeyboardInterrupt as interrupt:
                raised.append(interrupt)
                return None

        call.__qualname__ = qualified_name(params[name])
        return call

    return params | {name: adapted(name) for name in adapters if callable(params.get(name))}
