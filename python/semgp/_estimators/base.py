"""What every estimator shares: checking input, predicting and saving."""

import copy
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from .. import _core
from .._columns.cells import DATE, KINDS, NUMBER, TEXT, Style, text_of
from .._columns.dates import zone_text
from .._columns.matrix import Matrix, Notify
from .._columns.numbers import gap_codes
from .._columns.stored import Reader, reader_of, rows_for
from .._config import thread_count
from .._inspect import columns_of, names_of
from .._support import Floats, PathLike
from .docstrings import with_inherited_sections
from .inputs import as_table, declared_styles, matrix_of, vector_of, with_dates_as_counts
from .pooling import with_rare_texts_pooled
from .ranks import Ranks

_TO_DECLARE = "to settle it, use columns= or --as"


def _warn_of_gap_codes(y: Floats) -> None:
    for code in gap_codes(y) if len(y) and np.isfinite(y).all() else ():
        warnings.warn(
            f"y has {code:.15g} in {(y == code).sum()} rows, far from its other values: if it "
            "stands for a gap, leave those rows out",
            stacklevel=6,
        )


@dataclass(kw_only=True, eq=False, repr=False)
class Estimator(BaseEstimator):
    """What every estimator has. `X` may hold numbers, text, dates and gaps.

    Parameters
    ----------
    columns
        Kinds of columns: "number", "text" or "date". By name or place, as in `{"zip": "text"}`.
    missing
        "fill" takes gaps in the inputs, and "error" refuses them.
    n_jobs
        Threads. None means all allowed CPUs. The model doesn't depend on it.

    Attributes
    ----------
    used_features_ : list of str
        The inputs that the model reads. Without column names, they are x0, x1 and so on.
    """

    _method: ClassVar[str]

    columns: Mapping[str | int, str] | None = None
    missing: str = "fill"
    n_jobs: int | None = None

    def __init_subclass__(cls, **arguments: Any) -> None:
        super().__init_subclass__(**arguments)
        if "_method" in vars(cls):
            cls.__doc__ = with_inherited_sections(cls, Estimator)

    def predict(self, X: ArrayLike) -> Floats:
        """Return a prediction for each row."""
        return self._fitted_model().predict(self._rows_of(X), thread_count(self.n_jobs))

    def save(self, path: PathLike) -> None:
        """Write the model, atomically, to a file that `semgp.load` and the C++ library read."""
        self._fitted_model().save(os.fsencode(path))

    def outside(self, X: ArrayLike) -> NDArray[np.bool_]:
        """Return whether each row has a value beyond the training range, or an unseen level or gap.

        The ranges make a box, so it cannot see a hole between the training rows.
        """
        model = self._fitted_model()
        values = self._new_matrix(X, reader_of(model), lambda notice: None).values
        return np.array(model.outside(values), bool)

    @property
    def columns_(self) -> pd.DataFrame:
        """How each column was read: its kind, levels, range, gaps, order of dates and time zone."""
        model, rows = self._fitted_model(), []
        for column, style in zip(columns_of(model), reader_of(model).styles, strict=True):
            is_date, ends = style.kind == DATE, np.array([column.low, column.high])
            low, high = (ends * 86_400).round().astype("M8[s]") if is_date else ends
            kind = "time" if style.is_clock else KINDS[style.kind or 0]
            dates = (style.date_order or None, zone_text(style.zone)) if is_date else (None, None)
            levels = tuple(column.levels) if style.kind == TEXT else None
            rows.append((kind, levels, low, high, column.had_gaps, *dates))
        heads = ["kind", "levels", "low", "high", "gaps", "date_order", "zone"]
        return pd.DataFrame(rows, names_of(model), heads, object)

    @property
    def feature_importances_(self) -> Floats:
        """How much each input moves the predictions when it alone is varied. They add up to 1."""
        model = self._fitted_model()
        try:
            return np.array(model.importances(thread_count(self.n_jobs)))
        except ValueError as error:
            raise AttributeError(str(error)) from None

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing == "fill"
        return tags

    def _validate(self) -> list[str]:
        """Returns a sentence for each parameter that cannot change a fit."""
        return _core.validate(self._method, self._settings())

    def _settings(self) -> dict[str, Any]:
        return dict(self.get_params(deep=False))

    def _fitted_model(self) -> _core.Model:
        check_is_fitted(self)
        return self._model

    def _adopt(self, model: _core.Model) -> None:
        self._model = model
        self.n_features_in_ = model.feature_count
        if model.feature_names:
            self.feature_names_in_ = np.array(model.feature_names, dtype=object)
        names = names_of(model)
        self.used_features_ = [names[column] for column in model.used_features]

    def _holding(self, model: _core.Model) -> Self:
        """A copy with another model of the same fit, and without what belongs to the winner."""
        other = copy.copy(self)
        other._adopt(model)
        for name in ("semantics_", "history_"):
            other.__dict__.pop(name, None)
        return other

    def _new_matrix(self, X: ArrayLike, reader: Reader, notify: Notify) -> Matrix:
        fitted = list(getattr(self, "feature_names_in_", ()))
        if isinstance(X, pd.Series) and fitted and set(X.index) >= set(fitted):  # frame.iloc[i]
            X = pd.DataFrame([X.to_dict()])
        table = as_table(X)
        given = list(getattr(table, "columns", ()))
        if given != fitted and len(given) == len(fitted) and set(given) == set(fitted):
            moved = [name for name, other in zip(given, fitted, strict=True) if name != other]
            raise ValueError(
                "The feature names should match those that were passed during fit.\n"
                "Feature names must be in the same order as they were in fit.\n"
                f"Out of place: {moved}"
            )
        validate_data(self, table, reset=False, skip_check_array=True)
        return matrix_of(table, reader.styles, notify)

    def _rows_of(self, X: ArrayLike) -> Floats:
        model = self._fitted_model()
        if isinstance(X, pd.DataFrame) and _core.summary_of(model)["counts_times"]:
            X = with_dates_as_counts(X)
        notices: list[str] = []
        values = self._new_matrix(X, reader_of(model), notices.append).values
        return rows_for(model, values, notices=notices)

    def _cells_of(self, X: ArrayLike) -> Any:
        """As the user wrote them, to show. A time at midnight is shown as its day."""
        frame = pd.DataFrame(as_table(X)).astype(object)
        return frame.map(lambda c: text_of(c) if isinstance(c, pd.Timestamp) else c).to_numpy()

    def _training_data(
        self,
        X: ArrayLike | Matrix,
        y: ArrayLike,
        sample_weight: ArrayLike | None,
        styles: Sequence[Style] = (),
    ) -> tuple[dict[str, Any], Matrix]:
        """The engine's data, but for the inputs, which the matrix holds."""
        if y is None:
            name = type(self).__name__
            raise ValueError(f"{name} requires y to be passed, but the target y is None")
        target = self._target_data(y)
        if isinstance(X, Matrix):
            if self.columns:
                raise ValueError("the table has been read already: give a column's kind with --as")
            matrix, heads = X, (X.names or None) if X.is_named else None
            table = pd.DataFrame(X.values, columns=heads, copy=False)
            validate_data(self, table, skip_check_array=True)
        else:
            table = as_table(X)
            validate_data(self, table, skip_check_array=True)
            matrix = matrix_of(table, declared_styles(self.columns, table, styles))
            if "classes" not in target:
                _warn_of_gap_codes(target["y"])
        names = list(getattr(self, "feature_names_in_", ()))
        target_name = getattr(y, "name", None)
        return {
            "feature_names": names,
            "column_labels": list(matrix.names),
            "target_name": target_name if names and isinstance(target_name, str) else "",
            "weights": None if sample_weight is None else vector_of(sample_weight, "sample_weight"),
            **target,
        }, matrix

    def _settled(
        self, matrix: Matrix, tried: Mapping[int, int], ranks: Ranks, saved: Sequence[Style] = ()
    ) -> Matrix:
        """With one reading of each column, on all ranks. `tried` has what held-out rows chose."""
        names = list(matrix.names or getattr(self, "feature_names_in_", ()))
        kinds, notices = ranks.agree_on_kinds(matrix, tried), {}
        for j in matrix.undecided():
            if j not in tried or kinds[j] != matrix.styles[j].kind:
                why = "as held-out rows prefer" if j in tried else "though they could be either"
                read = "numbers, not text" if kinds[j] == NUMBER else "text, not numbers"
                notices[j] = f"has digits that are read as {read}, {why}; {_TO_DECLARE}"
        matrix = ranks.agree_on_columns(matrix.read_as(kinds), names)
        matrix, pooled = with_rare_texts_pooled(matrix, ranks, saved)
        for notice in dict.fromkeys([*notices.values(), *pooled.values()]):
            same = [j for j, each in [*notices.items(), *pooled.items()] if each == notice]
            listed = ", ".join(repr(names[j] if names else j) for j in same)
            warnings.warn(f"column {listed} {notice}", stacklevel=4)
        return matrix

    def _target_data(self, y: ArrayLike) -> dict[str, Any]:
        return {"y": vector_of(y, "y")}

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
