from collections.abc import Sequence
from dataclasses import dataclass

from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from .. import _core
from .._inspect import note_of
from .._support import Floats, warn_of_undefined
from .front import FrontMixin


@dataclass(kw_only=True, eq=False, repr=False)
class LawRegressor(RegressorMixin, FrontMixin):
    """Searches for the exact formula behind the data, and stops when it has one.

    It is not geometric semantic GP. A generation is up to 2,080 moves, so one seed gives one model.

    Parameters
    ----------
    max_nodes
        A hard limit on the nodes of `to_sympy()`.
    functions
        Any of "exp", "sin", "cos", "log", "tanh" and "asin". Sums, products and powers are always
        allowed. Nothing is guarded: outside its domain a law gives NaN, with a warning.

    Attributes
    ----------
    exact_ : bool
        Whether the formula is exact to the precision of the data. If not, it is only a fit.
    """

    _method = "law"

    generations: int | None = 16
    max_nodes: int = 60
    functions: Sequence[str] = ("exp", "sin", "cos", "log", "tanh", "asin")

    def predict(self, X: ArrayLike) -> Floats:
        """Return a prediction for each row."""
        return warn_of_undefined(super().predict(X))

    def _adopt(self, model: _core.Model) -> None:
        super()._adopt(model)
        self.exact_: bool = note_of(model, "exact", False)
