"""The measure by which a study compares its methods."""

import contextlib
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer, get_scorer_names

from .._support import rmse

Outputs = Mapping[str, Any]  # a model's on some rows, beside their "target"
_CLASSIFIER_METHODS = {"probabilities": "predict_proba", "decisions": "decision_function"}
_OF_NUMBERS = re.compile("rmse|r2|explained_variance|.*_(error|deviance)(_score)?")
# The other metrics of classes set one class against another.
_MEANS_OVER_ROWS = re.compile("(top_k_)?accuracy|neg_log_loss|neg_brier_score|.*_micro")


def outputs_of(model: Any, X: Any, labels: Any, predicted: Any = None) -> dict[str, Any]:
    """All that a scorer may ask of a model. Classes are given by their places among `labels`."""
    predicted = np.ravel(model.predict(X) if predicted is None else predicted)
    if labels is None:
        return {"predictions": predicted}
    outputs = {"predictions": np.searchsorted(labels, predicted), "classes": np.arange(len(labels))}
    learnt = np.searchsorted(labels, model.classes_)
    if hasattr(model, "predict_proba"):
        outputs["probabilities"] = np.zeros((len(predicted), len(labels)))
        outputs["probabilities"][:, learnt] = model.predict_proba(X)
    if hasattr(model, "decision_function") and len(learnt) == len(labels):
        outputs["decisions"] = model.decision_function(X)
    return outputs


class _StoredRegressor(RegressorMixin, BaseEstimator):
    """Scorers take an estimator, so this one repeats what a model gave."""

    def __init__(self, outputs: Outputs) -> None:
        self.outputs = outputs

    def predict(self, _: Any) -> Any:
        return self.outputs["predictions"]


class _StoredClassifier(ClassifierMixin, BaseEstimator):
    predict = _StoredRegressor.predict

    def __init__(self, outputs: Outputs) -> None:
        self.outputs, self.classes_ = outputs, outputs["classes"]
        for name, method in _CLASSIFIER_METHODS.items():
            if name in outputs:

                def repeat(_: Any, name: str = name) -> Any:
                    return outputs[name]

                repeat.__name__ = method  # by which a scorer knows what it gets
                setattr(self, method, repeat)


@dataclass(frozen=True)
class Metric:
    """Its name is "rmse" or that of a scikit-learn scorer. An error is shown as positive."""

    name: str

    def __post_init__(self) -> None:
        if self.name != "rmse" and self.name not in get_scorer_names():
            raise ValueError(
                f'{self.name!r} is neither "rmse" nor a scorer of scikit-learn, '
                'such as "neg_mean_absolute_error", "r2" or "accuracy"'
            )

    @property
    def is_error(self) -> bool:
        return self.name.startswith("neg_") or self.name in ("rmse", "max_error")

    @property
    def takes_numbers(self) -> bool:
        return bool(_OF_NUMBERS.fullmatch(self.name))

    @property
    def label(self) -> str:
        return "RMSE" if self.name == "rmse" else self.name.removeprefix("neg_").replace("_", " ")

    def as_loss(self, values: Any) -> Any:
        """Lower is better."""
        return values if self.is_error else -values

    def __call__(self, outputs: Outputs) -> float:
        """Outputs that it cannot score come last. On rows that lack a class it may be NaN."""
        target = outputs["target"]
        absent = np.setdiff1d(outputs.get("classes", []), target)
        if absent.size and np.ptp(target) == 0 and not _MEANS_OVER_ROWS.fullmatch(self.name):
            return np.nan  # or a constant would score perfectly
        try:
            return self._score(outputs)
        except (ValueError, AttributeError) as error:  # the second: it gave no probabilities
            if isinstance(error, AttributeError) or not absent.size:
                return float(self.as_loss(np.inf))
        # A row of weight 0 tells the scorer of each class that is absent.
        rows = np.r_[np.arange(len(target)), np.zeros(len(absent), int)]
        padded = {name: values[rows] for name, values in outputs.items() if name != "classes"}
        padded |= {"classes": outputs["classes"], "target": np.r_[target, absent]}
        with contextlib.suppress(ValueError):
            return self._score(padded, sample_weight=1.0 * (np.arange(len(rows)) < len(target)))
        return np.nan

    def _score(self, outputs: Outputs, **weights: Any) -> float:
        if self.takes_numbers and "classes" in outputs:
            raise ValueError(f"classes have no {self.label}")
        if self.name == "rmse":
            return rmse(outputs["target"], outputs["predictions"])
        stored = (_StoredClassifier if "classes" in outputs else _StoredRegressor)(outputs)
        score = float(get_scorer(self.name)(stored, None, outputs["target"], **weights))
        return -score if self.is_error else score

    def check(self, target: Any, classifies: bool) -> None:
        """Refuses a target on which it could score no method."""
        outputs = {"target": target, "predictions": np.abs(target) + np.pi}  # surely no classes
        if classifies:
            labels = np.arange(np.max(target) + 1)
            outputs = {"target": labels, "predictions": labels, "classes": labels}
            outputs["probabilities"] = np.eye(len(labels))
        try:
            self._score(outputs)
        except (ValueError, AttributeError) as error:
            what = f"{len(labels)} classes" if classifies else "a regressor on this target"
            raise ValueError(f"{self.name} cannot score {what}: {error}") from error

    def has_value(self, target: Any, labels: Any) -> bool:
        """For right answers on these test rows. R² has none on one row."""
        outputs = {"target": target, "predictions": target}
        if labels is not None:
            classes = np.arange(len(labels))
            outputs |= {"classes": classes, "probabilities": 1.0 * (target[:, None] == classes)}
        with warnings.catch_warnings(action="ignore"):
            return not np.isnan(self(outputs))
