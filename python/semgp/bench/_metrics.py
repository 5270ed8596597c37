"""The measure by which a study compares its methods."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer, get_scorer_names

from .._support import rmse

Outputs = Mapping[str, Any]  # a model's on some rows, beside their "target"
_CLASSIFIER_METHODS = {"probabilities": "predict_proba", "decisions": "decision_function"}


def outputs_of(model: Any, X: Any, classifies: bool, predicted: Any = None) -> dict[str, Any]:
    """All that a scorer may ask of a model."""
    outputs = {"predictions": np.ravel(model.predict(X) if predicted is None else predicted)}
    if classifies:
        outputs["classes"] = np.asarray(model.classes_)
        for name, method in _CLASSIFIER_METHODS.items():
            if hasattr(model, method):
                outputs[name] = getattr(model, method)(X)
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
    def label(self) -> str:
        return "RMSE" if self.name == "rmse" else self.name.removeprefix("neg_").replace("_", " ")

    def as_loss(self, values: Any) -> Any:
        """Lower is better."""
        return values if self.is_error else -values

    def __call__(self, outputs: Outputs) -> float:
        if self.name == "rmse" and "classes" in outputs:
            raise ValueError("classes have no RMSE")
        if self.name == "rmse":
            return rmse(outputs["target"], outputs["predictions"])
        if not np.isfinite(outputs["predictions"]).all():  # the model blew up, and comes last
            return float(self.as_loss(np.inf))
        stored = (_StoredClassifier if "classes" in outputs else _StoredRegressor)(outputs)
        try:
            score = float(get_scorer(self.name)(stored, None, outputs["target"]))
        except AttributeError as error:
            raise ValueError(f"{self.name} needs a classifier that gives probabilities") from error
        return -score if self.is_error else score

    def check(self, classes: int) -> None:
        """Tries it on a few rows, so that a study is refused before its work. 0 is regression."""
        outputs: dict[str, Any] = {"target": np.arange(1.5, 5), "predictions": np.arange(2.5, 6)}
        if classes:
            labels, guesses = np.arange(classes), np.full((classes, classes), 1 / classes)
            outputs = {"target": labels, "predictions": labels, "classes": labels}
            outputs["probabilities"] = guesses
        try:
            self(outputs)
        except ValueError as error:
            what = f"{classes} classes" if classes else "a regressor"
            raise ValueError(f"{self.name} cannot score {what}: {error}") from error
