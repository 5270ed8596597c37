"""What an engine's model says of itself, in Python's terms."""

import json
import os
import re
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _core
from ._support import Floats, PathLike

_Fact = TypeVar("_Fact")
ERROR_SERIES = re.compile(r"(train|eval|validation)_error|eval_error_k.*")  # of a fit's history


class Column(NamedTuple):
    """One of the user's columns. `low` and `high` are NaN if the model holds no range."""

    kind: int
    levels: list[str]
    low: float
    high: float
    fill: float
    had_gaps: bool
    reading: dict[str, Any]

    @property
    def reads_gaps(self) -> bool:
        """Whether the formula has a value at a gap. A law's fill is NaN."""
        return self.had_gaps and not np.isnan(self.fill)

    @property
    def fills_new_gaps(self) -> bool:
        """Whether the engine refuses a gap, which Python must then fill or refuse."""
        return not self.had_gaps and not np.isnan(self.fill)


class Law(NamedTuple):
    """What the law search says of a formula. A constant is a name, a value and a standard error."""

    exact: bool
    noise: str
    description_length: float
    constants: list[tuple[str, float, float]]
    guess: str


def names_of(model: _core.Model) -> list[str]:
    return model.feature_names or [f"x{column}" for column in range(model.feature_count)]


def once_for_each_model(find: Callable[[_core.Model], _Fact]) -> Callable[[_core.Model], _Fact]:
    """For what every prediction needs: a model never changes."""
    known: WeakKeyDictionary[_core.Model, _Fact] = WeakKeyDictionary()
    return lambda model: known[model] if model in known else known.setdefault(model, find(model))


@once_for_each_model
def columns_of(model: _core.Model) -> list[Column]:
    return list(map(Column._make, _core.columns_of(model)))


def rows_to_score(model: _core.Model, rows: Floats) -> NDArray[np.bool_]:
    """All but those where a law has no value because of a gap. A warning counts these."""
    unfilled = [j for j in model.used_features if np.isnan(columns_of(model)[j].fill)]
    kept = np.asarray(~np.isnan(rows[:, unfilled]).any(axis=1))
    lost = f"{np.sum(~kept)} of {len(rows)} rows have a gap in a column that the formula uses"
    if not kept.any():
        raise ValueError(f"{lost}, so there is nothing to score")
    if not kept.all():
        warnings.warn(f"{lost}, and are left out of the score", stacklevel=3)
    return kept


def settings_of(model: _core.Model) -> dict[str, Any]:
    """Those of the fit. The engine keeps them as text, and does not check it."""
    try:
        settings = json.loads(model.settings)
        if isinstance(settings, dict) and _core.defaults(model.method):
            if isinstance(weights := settings.get("class_weight"), dict):  # JSON's keys are text
                labels = dict(zip(model.classes, labels_of(model).tolist(), strict=True))
                settings["class_weight"] = {labels[text]: weights[text] for text in weights}
            return settings
    except (ValueError, KeyError, RecursionError):
        pass
    raise ValueError("its method or settings are unknown")


def load_model(path: PathLike) -> _core.Model:
    model = _core.Model.load(os.fsencode(path))
    try:
        settings_of(model)
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)}: the model is corrupt: {error}") from None
    return model


def law_of(model: _core.Model) -> Law:
    return Law(*_core.law_of(model))


def labels_of(model: _core.Model) -> Any:
    """A classifier's classes, in the type that they had."""
    texts, kind = np.array(model.classes, object), _core.summary_of(model)["class_type"] or "O"
    return texts == "True" if np.dtype(kind) == bool else texts.astype(kind)


def constants_of(law: _core.Model) -> pd.DataFrame:
    table = pd.DataFrame(law_of(law).constants, columns=["name", "value", "standard_error"])
    return table.set_index("name").astype(float).fillna(np.inf)


def verdict_on(law: _core.Model) -> str:
    if law_of(law).exact:
        lines = ["the formula is exact to the precision of the data"]
    else:
        noise = law_of(law).noise
        lines = ["the formula is only a fit" + (f", under {noise} noise" if noise else "")]
    for name, (value, error) in constants_of(law).iterrows():
        lines.append(f"  {name} = {value:.6g} +- {error:.2g}")
    return "\n".join(lines)


def error_name(model: _core.Model) -> str:
    """What a fit's history measures."""
    if hook := _core.summary_of(model)["fitness"]:
        return f"fitness {hook}"
    settings = settings_of(model)
    if loss := settings.get("loss"):
        return _core.error_names[loss]
    return str(settings.get("metric", "rmse")).upper()
