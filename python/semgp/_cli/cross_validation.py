"""semgp fit --cv: the model's error on held-out rows, beside two baselines'."""

import functools
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import linear_model, metrics
from sklearn.base import clone, is_classifier
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import BaggingRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, OneHotEncoder, RobustScaler, StandardScaler

from .. import _core
from .._columns.cells import TEXT
from .._columns.matrix import Matrix, read_matrix
from .._support import Floats, rmse

_Splits = Iterator[tuple[Any, Any]]
# A quantile regression is a linear program, whose time grows much faster than its rows.
_MOST_QUANTILE_ROWS = 5000
_PENALTY = 1e-4  # enough to settle the slopes of columns that repeat each other


class _Loss(NamedTuple):
    """The error that is reported, and the line and the constant that minimise it."""

    error: Callable[[Any, Floats], float]
    linear: Any
    constant: Any


def _pinball(quantile: float, error: Any, rows: int) -> _Loss:
    line = linear_model.QuantileRegressor(quantile=quantile, alpha=_PENALTY)
    sampled = BaggingRegressor(
        line, 1, max_samples=min(1.0, _MOST_QUANTILE_ROWS / rows), bootstrap=False, random_state=0
    )
    scaled = TransformedTargetRegressor(sampled, transformer=RobustScaler())
    return _Loss(error, scaled, DummyRegressor(strategy="quantile", quantile=quantile))


def _deviance(power: int) -> _Loss:
    line = linear_model.TweedieRegressor(power=power, alpha=_PENALTY, max_iter=1000)
    scaled = TransformedTargetRegressor(line, transformer=MaxAbsScaler())
    error = functools.partial(metrics.mean_tweedie_deviance, power=power)
    return _Loss(error, scaled, DummyRegressor())


def _log_loss(classes: Any, chances: Floats) -> float:
    """Unlike scikit-learn's, it takes a fold that lacks some classes."""
    return float(-np.log(np.maximum(chances[np.arange(len(classes)), classes], 1e-15)).mean())


def _loss_named(name: str, quantile: float, rows: int) -> _Loss:
    pinball = functools.partial(metrics.mean_pinball_loss, alpha=quantile)
    return {
        "squared_error": _Loss(rmse, linear_model.RidgeCV(np.logspace(-3, 3, 7)), DummyRegressor()),
        "absolute_error": _pinball(0.5, metrics.mean_absolute_error, rows),
        "huber": _pinball(0.5, metrics.mean_absolute_error, rows),
        "quantile": _pinball(quantile, pinball, rows),
        "poisson": _deviance(1),
        "gamma": _deviance(2),
        "log_loss": _Loss(
            _log_loss, linear_model.LogisticRegression(max_iter=1000), DummyClassifier()
        ),
    }[name]


def _forward_splits(order: pd.Series, folds: int) -> _Splits:
    """Each fold is predicted from all that came before it. Rows of one time stay together."""
    parts = np.floor((order.rank(method="min").to_numpy() - 1) * (folds + 1) / len(order))
    if len(np.unique(parts)) <= folds:
        raise ValueError(f"{order.name!r} has too few distinct values for {folds} folds")
    for part in range(1, folds + 1):
        yield parts < part, parts == part


def _dealt_splits(
    matrix: Matrix, y: Any, classes: Any, groups: pd.Series | None, folds: int, seed: int
) -> _Splits:
    """As boosted GSGP deals its own: by class, and with copies or a group's rows together."""
    if groups is not None and groups.nunique() < folds:
        raise ValueError(f"--cv is {folds}, but there are only {groups.nunique()} groups")
    numbers = np.empty(0) if groups is None else pd.factorize(groups)[0]
    names = list(map(str, classes))
    dealt = _core.deal_folds(matrix.values, y, matrix.described(), names, numbers, folds, seed)
    return ((dealt != fold, dealt == fold) for fold in np.unique(dealt))


def _splits(
    matrix: Matrix, y: Any, classes: Any, by: dict[str, pd.Series], folds: int, seed: int
) -> _Splits:
    if "order" not in by:
        return _dealt_splits(matrix, y, classes, by.get("groups"), folds, seed)
    forward = _forward_splits(by["order"], folds)
    if "groups" not in by:
        return forward
    pairs = zip(forward, _dealt_splits(matrix, y, classes, by["groups"], folds, seed), strict=True)
    return ((early & seen, late & unseen) for (early, late), (seen, unseen) in pairs)


def _linear_baseline(matrix: Matrix, linear: Any) -> Any:
    texts = [j for j, style in matrix.styles.items() if style.kind == TEXT]
    levels = OneHotEncoder(handle_unknown="ignore", max_categories=100, sparse_output=False)
    numbers = SimpleImputer(strategy="median", add_indicator=True)
    encoder = make_column_transformer((levels, texts), remainder=numbers)
    return make_pipeline(encoder, StandardScaler(), linear)


def _outputs(fitted: Any, X: Any, classes: int) -> Any:
    """Predictions or probabilities. A class that the training rows lacked has none."""
    if not classes:
        return fitted.predict(X)
    chances = np.zeros((len(X), classes))
    chances[:, fitted.classes_] = fitted.predict_proba(X)
    return chances


def cross_validate(
    model: Any, X: pd.DataFrame, y: pd.Series, by: dict[str, pd.Series], folds: int, seed: int
) -> pd.DataFrame:
    """Prints the errors, and returns each held-out row's outputs. `by` has groups or order."""
    if not 2 <= folds <= len(y) // 2:
        raise ValueError(f"--cv must be between 2 and half the number of rows, got {folds}")
    target, classes = pd.factorize(y, sort=True) if is_classifier(model) else (y.to_numpy(), [])
    loss_name = "log_loss" if len(classes) else getattr(model, "loss", "squared_error")
    loss = _loss_named(loss_name, getattr(model, "quantile", 0.5), len(y))
    matrix = read_matrix(X)
    baselines = {
        "linear baseline": _linear_baseline(matrix, loss.linear),
        "mean baseline": loss.constant,
    }
    errors: dict[str, list[float]] = {name: [] for name in (model._method, *baselines)}
    held_out, holds_out = [], _core.Method(model._method).holds_out
    with warnings.catch_warnings(action="ignore"):  # each fold would repeat the fit's own notices
        for train, test in _splits(matrix, target, classes, by, folds, seed):
            if not (train.any() and test.any()):
                raise ValueError(f"a fold has no rows: try fewer than {folds}")
            within = {name: values[train] for name, values in by.items() if holds_out}
            within = {name: values for name, values in within.items() if values.nunique() > 1}
            fitted = clone(model).fit(X[train], target[train], **within)
            outputs = _outputs(fitted, X[test], len(classes))
            held_out.append(pd.DataFrame(outputs, X.index[test], classes if len(classes) else None))
            errors[model._method].append(loss.error(target[test], outputs))
            for name, baseline in baselines.items():
                baseline.fit(matrix.values[train], target[train])
                outputs = _outputs(baseline, matrix.values[test], len(classes))
                errors[name].append(loss.error(target[test], outputs))
    measure = _core.error_names[loss_name]
    print(f"{folds}-fold cross-validated {measure} (mean and standard deviation):")
    for name, scores in errors.items():
        print(f"  {name:16}{np.mean(scores):12.5g}{np.std(scores):12.3g}")
    return pd.concat(held_out)
