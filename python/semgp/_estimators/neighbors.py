import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from .. import _core
from .._columns.stored import reading_for_fit
from .._support import Floats
from .base import Estimator
from .populations import PopulationEstimator
from .ranks import Ranks


class NeighborsMixin(Estimator):
    """What the estimators that predict from the nearest training rows have.

    Ties go to the lower row. `n_neighbors` is read when predicting, so one fit serves every k:
    change it with `set_params`. Sample weights weight the neighbours' mean.
    """

    @property
    def training_rows_(self) -> Floats:
        """The rows that the model keeps, as a read-only view."""
        return super()._fitted_model().training_rows

    def _fitted_model(self) -> _core.Model:
        model = super()._fitted_model()
        _core.validate("knn", {"n_neighbors": self.n_neighbors})
        if self.n_neighbors == model.neighbor_count:
            return model
        return model.with_neighbors(self.n_neighbors)


@dataclass(eq=False, repr=False)
class KNNRegressor(RegressorMixin, NeighborsMixin):
    """The mean target of the k nearest training rows, by Euclidean distance.

    Parameters
    ----------
    n_neighbors
        The k rows whose mean is the prediction.
    scale
        Measure distances between standardised inputs.
    """

    _method = "knn"

    n_neighbors: int = 5
    scale: bool = False

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Copy and index the training rows."""
        with self._unchanged_on_error():
            data, matrix = self._training_data(X, y, sample_weight)
            matrix = self._settled(matrix, {}, Ranks(None))
            data["X"] = matrix.values
            data |= reading_for_fit(matrix.styles, self.n_features_in_, matrix.na)
            result = _core.fit(self._method, self._settings(), data, {})
            self._adopt(result["model"])
        for message in result["warnings"]:
            warnings.warn(message, stacklevel=2)
        return self


@dataclass(kw_only=True, eq=False, repr=False)
class RVMRegressor(RegressorMixin, NeighborsMixin, PopulationEstimator):
    """GP with random-vector mutation, which predicts from the nearest training rows.

    With `generations=None` it runs four generations for each row, from 500 to 100,000.

    Parameters
    ----------
    n_neighbors
        The k rows whose mean is the prediction.
    form
        "semantics" averages the winner's semantics over the neighbours (equation 6 of the 2020
        paper). "offsets" adds their mean offset to the initial tree's value (equation 4).
    mutation_step, step_mode
        As for `GSGPRegressor`. The default converges in any units of the target.
    eval_neighbors
        More values of k to trace on the `eval_set`, as `history_["eval_error_k10"]` and so on.
    record_changes
        Keep `mutation_changes_`, a row for each mutation, in this many first generations.
    """

    _method = "rvm"

    population_size: int = 32
    generations: int | None = None
    tournament_size: int = 16
    n_neighbors: int = 5
    form: str = "semantics"
    mutation_step: float = 6.0
    step_mode: str = "adaptive"
    eval_neighbors: Sequence[int] = ()
    record_changes: int = 0
