import json
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets

from .. import _core
from .._columns.levels import loose
from .._config import thread_count
from .._inspect import labels_of
from .._support import Floats, PathLike
from .evolving import Callback, EvalSet, EvolvingEstimator, Request
from .expressions import CompressionMixin
from .inputs import series_of
from .ranks import Ranks


@dataclass(kw_only=True, eq=False, repr=False)
class BoostedEstimator(CompressionMixin, EvolvingEstimator):
    """What boosted GSGP's regressor and classifier have.

    Parameters
    ----------
    population_size
        The individuals whose mean is the model. Each is blind to its own share of the rows.
    learning_rate
        The share of its least-squares step that a mutation takes.
    max_gates
        The most gates in one term.
    candidates
        The random gates drawn for each one that is kept. A classifier draws twice as many.
    early_stopping
        Keep the generation with the lowest validation error, and stop when that no longer falls.
        True validates on each individual's own share, and "eval_set" on the rows of `eval_set`.
    patience
        The generations without progress that end the fit. None means 50, and an eighth of those
        that came before.
    """

    _tries_readings = True

    population_size: int = 5
    generations: int | None = 3000
    learning_rate: float = 0.25
    max_gates: int = 6
    candidates: int = 12
    early_stopping: bool | str = True
    patience: int | None = None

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
        groups: ArrayLike | None = None,
        order: ArrayLike | None = None,
        comm: Any = None,
        init_model: Any = None,
    ) -> Self:
        """Boost a model. The other arguments are those of every evolving estimator.

        Parameters
        ----------
        groups
            A label for each row. Early stopping keeps a group's rows together.
        order
            A number or a date for each row. Early stopping then holds out whole periods. With
            `groups` too, it does the same: the rows to come are later ones of the same groups.
        comm
            An mpi4py communicator. Every rank calls `fit` with its own rows, if it has any, and
            ends with the same model.
        init_model
            A fitted estimator to go on from. Give its training rows again beside the new ones, in
            any order.
        """
        usual = X, y, sample_weight, eval_set, callback, checkpoint, checkpoint_every
        return self._fit(Request(*usual, groups, order, comm, init_model))


@dataclass(kw_only=True, eq=False, repr=False)
class BoostedGSGPRegressor(RegressorMixin, BoostedEstimator):
    """Gradient boosting in geometric semantic form: the most accurate estimator here.

    `history_` describes the model that stopping at each generation would give, and also has
    "validation_error", the error of each row under the individual that is blind to it.

    Parameters
    ----------
    loss
        "squared_error", "absolute_error", "huber", "quantile", "poisson" or "gamma". The history
        has the RMSE, the MAE (for "huber" too), the pinball loss or the mean deviance.
    quantile
        The one that the quantile loss estimates.
    """

    _method = "boosted"

    loss: str = "squared_error"
    quantile: float = 0.5

    def _settings(self) -> dict[str, Any]:
        if self.loss == "log_loss":
            raise ValueError("loss cannot be log_loss: that is BoostedGSGPClassifier's")
        return super()._settings()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self.loss in ("poisson", "gamma")
        return tags


@dataclass(kw_only=True, eq=False, repr=False)
class BoostedGSGPClassifier(ClassifierMixin, BoostedEstimator):
    """Boosted GSGP for two classes or more. It minimises the log loss, which `history_` holds.

    Parameters
    ----------
    class_weight
        A weight for each label, or "balanced" to give every class the same total. The
        probabilities are then those of the weighted classes.

    Attributes
    ----------
    classes_ : array
        The labels, in the order of `predict_proba`'s columns.
    """

    _method = "boosted"

    class_weight: Mapping[Any, float] | str | None = None

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return the log odds of the second class or, of more than two, a score for each."""
        scores = _core.scores_of(self._fitted_model(), self._rows_of(X), thread_count(self.n_jobs))
        return scores.reshape((-1, len(self.classes_)) if len(self.classes_) > 2 else -1).copy()

    def predict(self, X: ArrayLike) -> Any:
        """Return the likeliest class of each row."""
        places = super().predict(X).astype(int)
        return self.classes_[places]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return a row of probabilities for each row."""
        found = self._fitted_model().predict_proba(self._rows_of(X), thread_count(self.n_jobs))
        return found.reshape(-1, len(self.classes_)).copy()

    def _settings(self) -> dict[str, Any]:
        return super()._settings() | {"loss": "log_loss"}

    def _target_data(self, y: ArrayLike) -> dict[str, Any]:
        labels = series_of(y, "y")
        for fault, found in (("NaN", labels.isna()), ("infinity", labels.isin([np.inf, -np.inf]))):
            if found.any():
                raise ValueError(f"y contains {fault} at row {found.argmax()} (counting from 0)")
        given = np.asarray(y)
        typed = pd.Series(np.asarray(labels)).infer_objects()  # a nullable type may give objects
        values = given.ravel() if given.dtype.kind in "US" else np.asarray(typed)
        check_classification_targets(values)
        self.classes_, places = np.unique(values, return_inverse=True)
        spellings: dict[object, str] = {}
        for label in (str(each) for each in self.classes_ if isinstance(each, str)):
            if (first := spellings.setdefault(loose(label), label)) != label:
                fault = f"the classes {first!r} and {label!r} differ only in letter case or spacing"
                warnings.warn(f"{fault}: if they are one, spell them alike", stacklevel=6)
        return {"y": places} | self._labels()

    def _labels(self) -> dict[str, Any]:
        texts = self.classes_.astype(str) if self.classes_.dtype.kind == "S" else self.classes_
        return {"classes": list(map(str, texts)), "class_type": self.classes_.dtype.str}

    def _agree_on_target(self, data: dict[str, Any], ranks: Ranks) -> None:
        own = self.classes_ if len(data["y"]) else np.empty(0)
        self.classes_ = np.unique(
            np.concatenate([each for each in ranks.gather(own) if len(each)] or [own])
        )
        data |= self._labels()
        if len(own):
            data["y"] = np.searchsorted(self.classes_, own)[data["y"]]

    def _class_weights(self, data: dict[str, Any], ranks: Ranks) -> Floats | None:
        places, own = np.asarray(data["y"], int), data.get("weights")
        labels = self.classes_.tolist()
        if self.class_weight is None or (own is not None and len(own) != len(places)):
            return None
        if self.class_weight == "balanced":
            totals = sum(ranks.gather(np.bincount(places, own, len(labels))))
            return np.asarray(np.divide(1, totals, out=np.zeros(len(labels)), where=totals > 0))
        if not isinstance(self.class_weight, Mapping):
            choices = '"balanced" or a weight for each label'
            raise ValueError(f"class_weight must be {choices}, got {self.class_weight!r}")
        strays = [label for label in self.class_weight if label not in labels]
        if strays and any(label not in self.class_weight for label in labels):
            raise ValueError(f"class_weight has {strays[0]!r}, but the classes are {labels}")
        return np.array([self.class_weight.get(label, 1) for label in labels], float)

    def _eval_target(self, y: ArrayLike) -> Floats:
        labels = series_of(y, "y")
        places = pd.Index(self.classes_).get_indexer(labels)
        if (places < 0).any():
            raise ValueError(f"the eval y has {labels.iloc[places.argmin()]!r}, and y does not")
        return np.asarray(places, float)

    def _take(self, result: dict[str, Any]) -> None:
        weights, model = self.class_weight, result["model"]
        if isinstance(weights, Mapping):
            labels = zip(model.classes, self.classes_.tolist(), strict=True)
            weights = {text: float(weights[label]) for text, label in labels if label in weights}
        if weights is not None:
            settings = json.loads(model.settings) | {"class_weight": weights}
            result["model"] = model.with_settings(json.dumps(settings))
        super()._take(result)

    def _adopt(self, model: _core.Model) -> None:
        super()._adopt(model)
        self.classes_ = labels_of(model)
