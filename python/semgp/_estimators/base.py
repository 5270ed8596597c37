"""What every estimator shares: checking input, predicting and saving."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from .. import _core, _export
from .._config import thread_count
from .._support import Floats, PathLike
from .docstrings import with_inherited_sections

# The engine checks that values are finite, and names the place.
_AS_FLOATS = {"dtype": np.float64, "ensure_all_finite": False}


def vector_of(values: ArrayLike, name: str) -> Floats:
    array = check_array(values, ensure_2d=False, input_name=name, **_AS_FLOATS)
    if name != "y" and array.ndim != 1:
        raise ValueError(f"{name} must have one dimension, got shape {array.shape}")
    return np.asarray(column_or_1d(array, warn=True))


@dataclass(kw_only=True, eq=False, repr=False)
class Regressor(RegressorMixin, BaseEstimator):
    """What every estimator has.

    Parameters
    ----------
    n_jobs
        Threads. None means all allowed CPUs. The model doesn't depend on it.

    Attributes
    ----------
    used_features_ : list of str
        The inputs that the model reads. Without column names, they are x0, x1 and so on.
    """

    _method: ClassVar[str]

    n_jobs: int | None = None

    def __init_subclass__(cls, **arguments: Any) -> None:
        super().__init_subclass__(**arguments)
        if "_method" in vars(cls):
            cls.__doc__ = with_inherited_sections(cls, Regressor)

    def predict(self, X: ArrayLike) -> Floats:
        """Return a prediction for each row."""
        return self._fitted_model().predict(self._rows_of(X), thread_count(self.n_jobs))

    def save(self, path: PathLike) -> None:
        """Write the model, atomically, to a file that `semgp.load` and the C++ library read."""
        self._fitted_model().save(os.fsencode(path))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _fitted_model(self) -> _core.Model:
        check_is_fitted(self)
        return self._model

    def _adopt(self, model: _core.Model) -> None:
        self._model = model
        self.n_features_in_ = model.feature_count
        if model.feature_names:
            self.feature_names_in_ = np.array(model.feature_names, dtype=object)
        names = _export.names_of(model)
        self.used_features_ = [names[column] for column in model.used_features]

    def _rows_of(self, X: ArrayLike) -> Floats:
        given = list(getattr(X, "columns", ()))
        fitted = list(getattr(self, "feature_names_in_", ()))
        if given != fitted and len(given) == len(fitted) and set(given) == set(fitted):
            moved = [name for name, other in zip(given, fitted, strict=True) if name != other]
            raise ValueError(
                "The feature names should match those that were passed during fit.\n"
                "Feature names must be in the same order as they were in fit.\n"
                f"Out of place: {moved}"
            )
        return np.asarray(validate_data(self, X, reset=False, **_AS_FLOATS))

    def _training_data(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> dict[str, Any]:
        if y is None:
            name = type(self).__name__
            raise ValueError(f"{name} requires y to be passed, but the target y is None")
        return {
            "X": validate_data(self, X, **_AS_FLOATS),
            "y": vector_of(y, "y"),
            "weights": None if sample_weight is None else vector_of(sample_weight, "sample_weight"),
            "feature_names": list(getattr(self, "feature_names_in_", ())),
        }

    @contextmanager
    def _unchanged_on_error(self) -> Iterator[None]:
        """A fit that is refused leaves the earlier one whole."""
        before = dict(vars(self))
        try:
            yield
        except BaseException:
            self.__dict__.clear()
            self.__dict__.update(before)
            raise


class ExpressionMixin(Regressor):
    """What the estimators whose model is an expression have."""

    @property
    def n_nodes_(self) -> int:
        """The nodes of the model as it is stored, with shared parts counted once."""
        return self._fitted_model().node_count

    @property
    def formula_size_(self) -> int:
        """The nodes of `to_sympy()` in a preorder walk. The count stops at 10**18."""
        return self._fitted_model().formula_size

    def to_sympy(self) -> Any:
        """Return the flat formula, in the user's units, with symbols named as the columns are.

        A formula of more than 500,000 nodes is refused: use `to_code`.
        """
        return _export.to_sympy(self._fitted_model())

    def to_code(self, language: str) -> str:
        """Return source in "c" or "python" that stands alone and keeps shared parts shared."""
        return _export.to_code(self._fitted_model(), language)
