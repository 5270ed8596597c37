"""Arrays and data frames of any library, as the engine takes them."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import check_array, column_or_1d

from .._columns.kinds import BadCell, Spelling, is_plain, read_column
from .._columns.matrix import BadColumn, Matrix, read_matrix
from .._inspect import Column, Kind
from .._support import Floats

# The engine checks that values are finite, and names the place.
_AS_FLOATS = {"dtype": np.float64, "ensure_all_finite": False}
_REMEDIES = {
    "number": "correct it, make it a gap, or make the column a category",
    "date": "correct it, make it a gap, or make the column a category",
    "date order": "convert the column with pandas.to_datetime",
    "decimal": "convert the column to numbers",
}


def _unmasked(values: Any) -> Any:
    if not np.ma.isMaskedArray(values):
        return values
    if values.dtype.kind in "mM":
        return np.ma.filled(values, values.dtype.type("NaT"))
    return np.ma.filled(values.astype(float if values.dtype.kind in "biuf" else object), np.nan)


def _from_polars(column: Any) -> pd.Series:
    categorical = type(column.dtype).__name__ in ("Categorical", "Enum")
    return pd.Series(column.to_numpy(), name=column.name, dtype="category" if categorical else None)


def as_table(X: Any) -> Any:
    """A pandas data frame, or an array of numbers."""
    if type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size:
        return X  # checking takes longer than a small batch's predictions
    library = type(X).__module__.partition(".")[0]
    if library == "pyarrow":
        X = X.to_pandas()
    elif library == "polars" and hasattr(X, "get_columns"):
        X = pd.concat(map(_from_polars, X.get_columns()), axis=1)
    if isinstance(X, pd.DataFrame):
        if X.empty or any(dtype.kind == "c" for dtype in X.dtypes):
            check_array(X)  # for its message
        return X
    array = X if sparse.issparse(X) else np.asarray(_unmasked(X))
    if array.dtype.kind not in "OUSmM":
        return check_array(array, **_AS_FLOATS)
    if isinstance(X, list | tuple) and array.dtype.kind == "U":
        array = np.asarray(X, object)  # so that its numbers keep all their digits
    check_array(np.empty(array.shape, bool))  # for the messages about shapes
    return pd.DataFrame(array)


def matrix_of(table: Any, spelling: Spelling, columns: list[Column] | None = None) -> Matrix:
    """`columns` are those of the training rows. Plain float64 goes through without a copy."""
    kinds = [column.kind for column in columns or ()]
    dtypes = getattr(table, "dtypes", ())
    if not any(kinds) and not spelling.na and all(map(is_plain, dtypes)):
        return Matrix(np.asarray(table, float))
    frame = pd.DataFrame(table)
    for j, column in enumerate(columns or ()):
        if frame.dtypes.iloc[j].kind == "M" and column.kind == Kind.NUMBER and np.isnan(column.low):
            warnings.warn("this model read dates as counts of their own time unit", stacklevel=2)
            frame = frame.copy()
            frame.isetitem(j, frame.iloc[:, j].astype("int64").where(frame.iloc[:, j].notna()))
    try:
        return read_matrix(frame, spelling, kinds, [column.levels for column in columns or ()])
    except BadColumn as error:
        place = f"row {error.row} (counting from 0), column {frame.columns[error.column]!r}"
        raise ValueError(f"X, {place}: {error}; {_REMEDIES[error.remedy]}") from None
    except TypeError as error:
        raise TypeError(
            f"a cell as an argument must be a string, a date or a number: {error}"
        ) from None


def series_of(values: Any, name: str) -> pd.Series:
    if isinstance(values, pd.Series):
        return values
    array = np.asarray(_unmasked(values))
    if name != "y" and array.ndim != 1:
        raise ValueError(f"{name} must have one dimension, got shape {array.shape}")
    array = column_or_1d(array, warn=True)
    return pd.Series(array.astype(array.dtype.newbyteorder("="), copy=False))


def vector_of(values: Any, name: str) -> Floats:
    """Numbers or dates. A gap becomes NaN, which the engine refuses by its place."""
    column = series_of(values, name)
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported in {name}")
    timed = name == "order" or column.dtype.kind == "M"
    try:
        reading = read_column(column, Spelling(), None if timed else Kind.NUMBER)
    except BadCell as error:
        raise ValueError(f"{name}, row {error.row} (counting from 0): {error}") from None
    if reading.kind == Kind.TEXT:
        raise ValueError(f"{name} must hold numbers or dates")
    return reading.values


def group_numbers(groups: Any) -> Floats:
    codes, _ = pd.factorize(series_of(groups, "groups"))
    return np.where(codes < 0, np.nan, codes)
