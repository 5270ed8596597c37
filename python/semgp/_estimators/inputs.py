"""Arrays and data frames of any library, as the engine takes them."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import check_array, column_or_1d

from .._columns.cells import KINDS, NUMBER, TEXT, UNUSED, BadCell, Style
from .._columns.kinds import is_plain, read_column
from .._columns.matrix import Matrix, Notify, long_columns, read_matrix
from .._support import Floats

# The engine checks that values are finite, and names the place.
_AS_FLOATS = {"dtype": np.float64, "ensure_all_finite": False}
_REMEDIES = {
    "": 'correct it, make it a gap, or fit with columns={name: "text"}',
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
    values = pd.Series(
        column.to_numpy(), name=column.name, dtype="category" if categorical else None
    )
    zone = getattr(column.dtype, "time_zone", None)  # to_numpy gives UTC
    return values.dt.tz_localize("UTC").dt.tz_convert(zone) if zone else values


def as_table(X: Any) -> Any:
    """A pandas data frame, or an array of numbers."""
    if type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size:
        return X  # checking takes longer than a small batch's predictions
    if type(X).__name__ == "LazyFrame":
        X = X.collect()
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
    if array.ndim != 2 or not array.size:
        check_array(array.astype(str), dtype=None)  # for the messages about shapes
    return pd.DataFrame(array)


def with_dates_as_counts(table: Any) -> Any:
    """For a model that was fitted to such counts."""
    for j, dtype in enumerate(table.dtypes):
        if dtype.kind == "M":
            warnings.warn("this model read dates as counts of their own time unit", stacklevel=2)
            table = table.copy()
            table.isetitem(j, table.iloc[:, j].astype("int64").where(table.iloc[:, j].notna()))
    return table


def declared_styles(columns: Any, table: Any, earlier: Sequence[Style]) -> list[Style]:
    """The `earlier` styles, or none, but for the kinds that the user gave."""
    width, kinds = table.shape[1], KINDS[:UNUSED]
    styles = list(earlier) if len(earlier) == width else [Style()] * width
    if not isinstance(columns, Mapping | None):
        raise ValueError(f'columns must be a dict such as {{"zip": "text"}}, got {columns!r}')
    places = {j: j for j in range(width)}
    places |= {name: j for j, name in enumerate(getattr(table, "columns", ()))}
    for name, kind in (columns or {}).items():
        if name not in places:
            raise ValueError(f"columns names {name!r}, but X has no such column")
        if kind not in kinds:
            raise ValueError(f'columns[{name!r}] must be "number", "text" or "date", got {kind!r}')
        if (style := styles[places[name]]).kind != kinds.index(kind):
            styles[places[name]] = Style(kinds.index(kind), na=style.na)
    return styles


def matrix_of(table: Any, styles: Sequence[Style], notify: Notify = warnings.warn) -> Matrix:
    """Float64 is not copied."""
    is_numbers = not any(style.kind or style.na for style in styles)
    if isinstance(table, pd.DataFrame):
        is_numbers &= all(map(is_plain, table.dtypes)) and not long_columns(table, styles)
    if is_numbers:
        return Matrix(np.asarray(table, float))
    frame = pd.DataFrame(table)
    try:
        return read_matrix(frame, styles, notify)
    except BadCell as error:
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
    """Numbers or, of an order, dates. A gap becomes NaN, which the engine refuses by its place."""
    column = series_of(values, name)
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported in {name}")
    try:
        reading = read_column(column, Style(None if name == "order" else NUMBER, zone=[0]))
    except BadCell as error:
        raise ValueError(f"{name}, row {error.row} (counting from 0): {error}") from None
    if reading.style.kind == TEXT:
        raise ValueError(f"{name} must hold numbers or dates")
    if name == "y" and reading.style.is_clock:  # a scorer would compare days with their own unit
        raise ValueError("y holds times: give numbers, such as y / pandas.Timedelta(hours=1)")
    return reading.values


def group_numbers(groups: Any) -> Floats:
    codes, _ = pd.factorize(series_of(groups, "groups"))
    return np.where(codes < 0, np.nan, codes)
