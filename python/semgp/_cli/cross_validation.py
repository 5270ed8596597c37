"""semgp fit --cv: the model's error on held-out rows, beside two baselines'."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from .. import _core
from .._columns.kinds import Spelling
from .._columns.matrix import Matrix, read_matrix
from .._inspect import Kind, error_name
from .._support import rmse


def _forward_splits(order: pd.Series, folds: int) -> Iterator[tuple[Any, Any]]:
    """Each fold is predicted from all that came before it. Rows of one time stay together."""
    parts = np.floor((order.rank(method="min").to_numpy() - 1) * (folds + 1) / len(order))
    if len(np.unique(parts)) <= folds:
        raise ValueError(f"{order.name!r} has too few distinct values for {folds} folds")
    for part in range(1, folds + 1):
        yield np.flatnonzero(parts < part), np.flatnonzero(parts == part)


def _splits(
    matrix: Matrix, y: pd.Series, by: dict[str, pd.Series], folds: int, seed: int, classes: bool
) -> Any:
    if "order" in by:
        return _forward_splits(by["order"], folds)
    target = pd.factorize(y)[0]
    groups = pd.factorize(by["groups"])[0] if by else _core.copy_groups(matrix.values, target)
    if by and len(set(groups)) < folds:
        raise ValueError(f"--cv is {folds}, but there are only {len(set(groups))} groups")
    kind = GroupKFold if len(set(groups)) >= folds else StratifiedKFold if classes else KFold
    splitter = kind(folds, shuffle=True, random_state=seed % 2**32)
    return splitter.split(matrix.values, target, *([groups] if kind is GroupKFold else []))


def _baselines(matrix: Matrix, model: Any) -> dict[str, Any]:
    texts = [j for j, reading in matrix.readings.items() if reading.kind == Kind.TEXT]
    levels = OneHotEncoder(handle_unknown="ignore", max_categories=100, sparse_output=False)
    numbers = SimpleImputer(strategy="median", add_indicator=True)
    encoder = make_column_transformer((levels, texts), remainder=numbers)
    if is_classifier(model):
        linear, constant = LogisticRegression(max_iter=1000), DummyClassifier()
    else:
        linear, constant = RidgeCV(np.logspace(-3, 3, 7)), DummyRegressor()
    return {
        "linear baseline": make_pipeline(encoder, StandardScaler(), linear),
        "mean baseline": constant,
    }


def _error(fitted: Any, X: Any, y: pd.Series, model: Any) -> float:
    if is_classifier(model):  # a class that the training rows lacked has no probability
        known = pd.DataFrame(fitted.predict_proba(X), columns=fitted.classes_)
        chances = (known.to_numpy() * (known.columns.to_numpy() == y.to_numpy()[:, None])).sum(
            axis=1
        )
        return float(-np.log(np.maximum(chances, 1e-15)).mean())
    predicted, loss = fitted.predict(X), getattr(model, "loss", "squared_error")
    if loss == "squared_error":
        return rmse(y.to_numpy(), predicted)
    if loss == "quantile":
        return float(metrics.mean_pinball_loss(y, predicted, alpha=model.quantile))
    if loss in ("poisson", "gamma"):
        power, least = 1 if loss == "poisson" else 2, 1e-3 * y.mean() or 1e-3
        positive = np.where(predicted > 0, predicted, least)
        return float(metrics.mean_tweedie_deviance(y, positive, power=power))
    return float(metrics.mean_absolute_error(y, predicted))


def cross_validate(
    model: Any, X: pd.DataFrame, y: pd.Series, by: dict[str, pd.Series], folds: int, seed: int
) -> None:
    """`by` has `groups` or `order`, or neither."""
    if not 2 <= folds <= len(y) // 2:
        raise ValueError(f"--cv must be between 2 and half the number of rows, got {folds}")
    matrix = read_matrix(X, Spelling())
    errors: dict[str, list[float]] = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # each fold would repeat the fit's own notices
        for train, test in _splits(matrix, y, by, folds, seed, is_classifier(model)):
            within = {name: values.iloc[train] for name, values in by.items()}
            within = {
                name: v
                for name, v in within.items()
                if model._method == "boosted" and v.nunique() > 1
            }
            fitted = clone(model).fit(X.iloc[train], y.iloc[train], **within)
            errors.setdefault(model._method, []).append(
                _error(fitted, X.iloc[test], y.iloc[test], model)
            )
            for name, baseline in _baselines(matrix, model).items():
                baseline.fit(matrix.values[train], y.iloc[train])
                errors.setdefault(name, []).append(
                    _error(baseline, matrix.values[test], y.iloc[test], model)
                )
    measure = error_name(
        {"loss": "log_loss" if is_classifier(model) else getattr(model, "loss", None)}
    )
    print(f"{folds}-fold cross-validated {measure} (mean and standard deviation):")
    for name, scores in errors.items():
        print(f"  {name:16}{np.mean(scores):12.5g}{np.std(scores):12.3g}")
