"""One run: it fits, measures, and writes its own result."""

import os
import platform
import sys
import time
import traceback
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from .._columns.cells import TEXT
from .._columns.matrix import Matrix
from .._config import config
from .._estimators.base import Estimator
from .._estimators.boosted import BoostedEstimator
from .._estimators.evolving import EvolvingEstimator
from .._estimators.law import LawRegressor
from .._files import write_text
from .._inspect import rows_to_score
from ._data import Source, seed_of
from ._methods import Method
from ._metrics import Metric, outputs_of
from ._splits import Rows
from ._store import RunId, copies_of, write_run
from ._trace import Trace

Advance = Callable[[int], object]  # counts runs that have ended
_RMSE = Metric("rmse")
_LEVELS = 100  # about as many as semgp's own estimators make inputs of


def _versions(model: Any) -> dict[str, str]:
    found = {
        "semgp": config()["version"],
        "kernels": config()["kernels"],
        "python": platform.python_version(),
    }
    for package in ("numpy", "sklearn", type(model).__module__.partition(".")[0]):
        if version := getattr(sys.modules.get(package), "__version__", None):
            found[package] = str(version)
    return found


def _predicts_as_its_model(model: Any) -> bool:
    """A subclass may change the predictions, unknown to the engine's model and curves."""
    return isinstance(model, Estimator) and type(model).predict.__module__.startswith("semgp.")


def weights_by_class(params: dict[str, Any], labels: Any, taught: Any) -> dict[str, Any]:
    """A study names classes as its table does. A model knows them as it was `taught` them."""
    if labels is None or not isinstance(weights := params.get("class_weight"), dict):
        return {}
    known = dict(zip(map(str, labels), taught.tolist(), strict=True))
    if unknown := weights.keys() - known.keys():
        raise ValueError(f"class_weight has {min(unknown)!r}, but the classes are {list(known)}")
    return {"class_weight": {known[label]: weight for label, weight in weights.items()}}


def _standardised(matrix: Matrix, train: Any, test: Any) -> tuple[Any, Any]:
    """Dates count as days, and each common level becomes an input of 0 or 1."""
    text = [j for j, style in matrix.styles.items() if style.kind == TEXT]
    levels = OneHotEncoder(handle_unknown="ignore", max_categories=_LEVELS, sparse_output=False)
    scaler = make_column_transformer((levels, text), remainder=StandardScaler())
    return scaler.fit_transform(matrix.values[train]), scaler.transform(matrix.values[test])


def _refuse_gaps(law: LawRegressor, *tables: Any) -> None:
    """To come last would blame the formula, and to skip the rows would favour it."""
    with warnings.catch_warnings(action="ignore"):
        if not all(rows_to_score(law._model, law._rows_of(each)).all() for each in tables):
            raise ValueError(
                "a law has no value at a gap in a column that it uses, but a study scores all "
                "methods on the same rows: fill such gaps in the table, or leave their rows out"
            )


@dataclass(frozen=True)
class Job:
    directory: str
    id: RunId
    cell: dict[str, Any]
    source: Source
    method: Method
    study_seed: int
    with_curves: bool
    metric: Metric
    keep_predictions: bool
    max_model_bytes: float

    def __call__(self) -> None:
        """A failure is recorded and not raised, so that the other runs go on."""
        if self.id.path(self.directory).exists():
            return
        try:
            with threadpool_limits(1), self.method.importable(), warnings.catch_warnings():
                # Some test rows always are, and their errors show what that costs.
                warnings.filterwarnings("ignore", ".* far outside the training range")
                warnings.filterwarnings("ignore", "eval_neighbors has no effect")  # here it has
                write_run(self.id.path(self.directory), *self._measure())
        except Exception as error:
            summary = f"{type(error).__name__}: {error}{self._place_of(error)}"
            self.record_failure(f"{summary}\n\n{traceback.format_exc()}")

    def _place_of(self, error: Exception) -> str:
        """The last line of the study's own files that it passed through."""
        files = {code.file for code in self.method.code.values()}
        own = [each for each in traceback.extract_tb(error.__traceback__) if each.filename in files]
        return f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""

    @property
    def name(self) -> str:
        return self.id.path("").stem

    def has_ended(self) -> bool:
        return (
            self.id.path(self.directory).exists() or self.id.failure_path(self.directory).exists()
        )

    def record_failure(self, text: str) -> None:
        write_text(self.id.failure_path(self.directory), text)

    def _keep(self, model: Any, data: Rows) -> None:
        """Only semgp's own files load without running code, and they hold no outer scaling."""
        path = self.id.model_path(self.directory)
        path.unlink(missing_ok=True)
        if self.max_model_bytes and _predicts_as_its_model(model) and not self.method.standardise:
            kept = model._fitted_model()
            if data.target_name:  # a file's rows may have come to the fit as a plain array
                kept = kept.with_names(data.feature_names, data.target_name)
            kept.save(os.fsencode(path))
            if path.stat().st_size > self.max_model_bytes:
                path.unlink()

    def _measure(self) -> tuple[dict[str, Any], dict[str, Any]]:
        data, classifies = self.source.load(), self.source.classes
        copies = copies_of(data, self.directory, self.cell["parts"])
        shuffle = seed_of(self.study_seed, data.name, self.id.repeat)  # so methods are paired
        train, test = self.source.splits.rows(data, copies, shuffle, self.id.fold)
        rows = getattr(data.X, "iloc", data.X)  # a table with text or dates is a data frame
        X, X_test = rows[train], rows[test]
        if self.method.standardise:
            X, X_test = _standardised(data.matrix(), train, test)
        seed = seed_of(self.study_seed, *self.id)
        model, callback = self.method.with_callback(self.id.dataset, seed)
        params = model.get_params()
        evolves, boosts = isinstance(model, EvolvingEstimator), isinstance(model, BoostedEstimator)
        taught = None
        if classifies:  # some libraries take only numbers from 0, but a kept model needs its labels
            is_named = boosts and data.labels.dtype.kind != "f"
            taught = data.labels if is_named else np.arange(len(data.labels))
        y = data.y if taught is None else taught[data.y.astype(int)]
        by = {role: each[train] for role, each in data.by.items() if len(set(each[train])) > 1}
        given: dict[str, Any] = by if boosts else {}  # it holds rows out too
        knows_the_classes = not classifies or np.isin(data.y[test], data.y[train]).all()
        trace = Trace(callback, self.with_curves)
        if evolves:
            model._in_study = True
            given["callback"] = trace if self.with_curves or callback else None
            if self.with_curves and knows_the_classes and _predicts_as_its_model(model):
                given["eval_set"] = X_test, y[test]
        if weights := weights_by_class(params, data.labels, taught):
            model.set_params(**weights)

        start = time.perf_counter()
        model.fit(X, y[train], **given)
        fitted = time.perf_counter()
        predicted = model.predict(X_test)
        finished = time.perf_counter()
        if isinstance(model, LawRegressor):
            _refuse_gaps(model, X, X_test)
        self._keep(model, data)
        on_test = outputs_of(model, X_test, taught, predicted) | {"target": data.y[test]}
        has_semantics = evolves and not classifies and _predicts_as_its_model(model)
        on_train = outputs_of(model, X, taught, model.semantics_ if has_semantics else None)
        on_train["target"] = data.y[train]

        record = self.id._asdict() | {
            "family": self.method.family,
            "fingerprint": self.cell["fingerprint"],
            "seed": seed,
            "train_rmse": np.nan if classifies else _RMSE(on_train),
            "test_rmse": np.nan if classifies else _RMSE(on_test),
            "metric": self.metric.name,
            "train_score": self.metric(on_train),
            "test_score": self.metric(on_test),
            "curve_error": "log loss" if classifies else "RMSE",
            "fit_seconds": fitted - start - trace.overhead,
            "timed_with_curves": False,
            "predict_seconds": finished - fitted,
            "size": getattr(model, "formula_size_", None),
            "nodes": getattr(model, "n_nodes_", None),
            "code": self.method.code_digest(),
            "params": params | self.method.hook_names(self.id.dataset),
            "versions": _versions(model),
        }
        by_k = {
            k: outputs_of(model.set_params(n_neighbors=k), X_test, None) | {"target": data.y[test]}
            for k in getattr(model, "eval_neighbors", ())
        }
        record["test_rmse_by_k"] = {k: _RMSE(outputs) for k, outputs in by_k.items()}
        record["test_score_by_k"] = {k: self.metric(outputs) for k, outputs in by_k.items()}
        kept = {f"test_{name}": values for name, values in on_test.items()}
        kept |= {"rows_trained": train.astype(np.int32), "rows_tested": test.astype(np.int32)}
        kept |= {f"test_predictions_k{k}": outputs["predictions"] for k, outputs in by_k.items()}
        return record, (trace.arrays(model) if evolves else {}) | (
            kept if self.keep_predictions else {}
        )
