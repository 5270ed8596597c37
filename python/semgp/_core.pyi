from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Floats = NDArray[np.float64]

version: str

class Model:
    def __init__(self, data: bytes, /) -> None: ...
    @staticmethod
    def load(path: bytes, /) -> Model: ...
    def save(self, path: bytes, /) -> None: ...
    def to_bytes(self) -> bytes: ...
    def predict(self, X: _Floats, threads: int, /) -> _Floats: ...
    def with_settings(self, settings: str, /) -> Model: ...
    def with_names(self, columns: list[str], target: str, /) -> Model: ...
    def with_neighbors(self, k: int, /) -> Model: ...
    def predict_proba(self, X: _Floats, threads: int, /) -> _Floats: ...
    def predict_gradient(self, X: _Floats, threads: int, /) -> _Floats: ...
    def importances(self, threads: int, /) -> list[float]: ...
    is_single: bool
    def compress(
        self, X: _Floats, terms: Any, single: bool | None, threads: int, /
    ) -> tuple[Model, int, float]: ...
    def outside(self, X: _Floats, /) -> list[bool]: ...
    classes: list[str]
    method: str
    settings: str
    feature_count: int
    feature_names: list[str]
    used_features: list[int]
    node_count: int
    formula_size: int
    neighbor_count: int
    training_rows: _Floats

class Method:
    def __init__(self, name: str, /) -> None: ...
    evolves: bool
    holds_out: bool
    classifies: bool
    goes_on: bool
    finds_laws: bool

class Recipe:
    """A formula for an offspring. Combine recipes and numbers with `+ - * / **` and `abs`.

    A power takes the absolute value of its base, unless the exponent is a whole number.
    Each of the `functions` that takes one argument is a method too: `recipe.sin()`.
    A recipe prints as a formula, in which x0 is an input and p3 an individual.
    """

    def __init__(self, constant: float, /) -> None: ...
    def __add__(self, other: Recipe | float, /) -> Recipe: ...
    def __sub__(self, other: Recipe | float, /) -> Recipe: ...
    def __mul__(self, other: Recipe | float, /) -> Recipe: ...
    def __truediv__(self, other: Recipe | float, /) -> Recipe: ...
    def __radd__(self, other: float, /) -> Recipe: ...
    def __rsub__(self, other: float, /) -> Recipe: ...
    def __rmul__(self, other: float, /) -> Recipe: ...
    def __rtruediv__(self, other: float, /) -> Recipe: ...
    def __pow__(self, other: Recipe | float, /) -> Recipe: ...
    def __rpow__(self, other: float, /) -> Recipe: ...
    def __neg__(self) -> Recipe: ...
    def __abs__(self) -> Recipe: ...
    def __getattr__(self, function: str, /) -> Callable[[], Recipe]: ...
    def logistic(self) -> Recipe:
        """1 / (1 + exp(-self))"""
    def gate(self) -> Recipe:
        """1/2 + aq(self, self) / 2"""
    def aq(self, other: Recipe, /) -> Recipe:
        """self / sqrt(1 + other^2)"""

class Breeding:
    """What a custom operator or an `init` hook sees. It is valid only during the call.

    Vectors cover the training rows of positive weight, in the target's units.
    """

    generation: int
    """The generation that is being made, from 1."""
    population_size: int
    """Individuals are numbered from 0 to one less than this."""
    slot: int
    """The offspring's place in that generation."""
    input_count: int
    """The inputs that trees read: text, dates and gaps make several of a column."""
    population: _Floats
    """A read-only view with a row of semantics for each individual."""
    errors: _Floats
    """Each individual's training error."""
    sizes: _Floats
    """Each individual's nodes as a tree, up to 1e300."""
    weights: _Floats | None
    """The rows' weights, with a mean of 1, if they have any."""
    target: _Floats
    """The training target."""
    operators: NDArray[np.str_]
    """What made each individual, as in `Population`."""
    parents: NDArray[np.intc]
    """Each individual's first two parents, as in `Population`."""
    def record(self, name: str, value: float) -> None:
        """Put a number in `history_[name]`, at the generation that is being made.

        Of several for one generation, it keeps the mean.
        """
    def semantics(self, individual: int, /) -> _Floats:
        """Return an individual's output on the training rows."""
    def error(self, individual: int, /) -> float:
        """Return an individual's training error."""
    def blocks(self, individual: int, /) -> list[Recipe]:
        """In SLIM's operator, return an individual's initial tree and then its blocks."""
    def select(self) -> int:
        """Return a parent, by the fit's selection."""
    def uniform(self) -> float:
        """Return a random number in [0, 1)."""
    def _recipe_of(self, model: Model, /) -> Recipe: ...
    def random_tree(self, depth: int | None = None) -> Recipe:
        """Return a random tree, as the built-in operators draw them or grown to at most `depth`."""
    def parent(self, individual: int, /) -> Recipe:
        """Return an individual, as part of a recipe. It stays valid for the rest of the fit."""
    def input(self, column: int, /) -> Recipe:
        """Return an input, which is standardised if the fit scales."""
    def evaluate(self, recipe: Recipe, X: ArrayLike = ...) -> _Floats:
        """Return a recipe's output on the training rows, or on `X`, which has the fit's columns."""

class Progress:
    """The state of a run after a generation, as a callback gets it."""

    generation: int
    """0 is the initial population."""
    generations: int
    """Where the run ends, at the latest."""
    train_error: float
    """That of the best model."""
    eval_error: float | None
    """That of the same model on the `eval_set`, if there is one."""
    size: float
    """The best's `formula_size_`, or NaN if no trees are bred. Get it inside the callback."""
    evaluations: int
    """The candidates that have been tried so far."""
    seconds: float
    """The time since the fit began."""
    tracing_seconds: float
    """The part of that time that went on callbacks, the `eval_set` and the history."""
    population: _Floats
    """A read-only view with a row of semantics for each individual. Get it inside the callback."""
    def record(self, name: str, value: float) -> None:
        """Put a number in `history_[name]`, at this generation. Call it inside the callback."""

error_names: dict[str, str]
primitives: list[tuple[str, int, str]]

def columns_of(model: Model, /) -> list[tuple[Any, ...]]: ...
def lowered(model: Model, /) -> Model: ...
def inputs_of(lowered: Model, /) -> list[tuple[int, list[float] | None]]: ...
def spellings_of(model: Model, column: int, /) -> list[tuple[str, int]]: ...
def survey(model: Model, X: _Floats, /) -> tuple[bool, list[tuple[int, int, float]]]: ...
def scores_of(model: Model, X: _Floats, threads: int, /) -> _Floats: ...
def sample_of(model: Model, X: _Floats, most: int, /) -> tuple[_Floats, _Floats]: ...
def columns_of_saved_run(state: bytes, path: bytes, /) -> list[dict[str, Any]]: ...
def write_file(path: bytes, contents: bytes, /) -> None: ...
def replaceable_file(path: bytes, /) -> bytes: ...
def summary_of(model: Model, /) -> dict[str, Any]: ...
def code_of(
    model: Model, /
) -> tuple[list[list[tuple[int, int, float]]], list[int], list[int], int]: ...
def symbolic_of(model: Model, /) -> tuple[list[tuple[Any, ...]], list[int]]: ...
def gradient_of(model: Model, /) -> Model: ...
def law_of(model: Model, /) -> tuple[bool, str, float, list[tuple[str, float, float]], str]: ...
def deal_folds(data: dict[str, Any], count: int, seed: int, /) -> _Floats: ...
def config() -> dict[str, Any]: ...
def defaults(method: str, /) -> dict[str, Any]: ...
def validate(method: str, settings: dict[str, Any], /) -> list[str]: ...
def preset_names() -> list[str]: ...
def preset(name: str, /) -> tuple[str, dict[str, Any]]: ...
def import_gsgp_cpp(individuals: bytes, trace: bytes, features: int | None, /) -> Model: ...
def fit(
    method: str, settings: dict[str, Any], data: dict[str, Any], control: dict[str, Any], /
) -> dict[str, Any]: ...
