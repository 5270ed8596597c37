"""What an engine's model says of itself, in Python's terms."""

import json
from enum import IntEnum
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from . import _core


class Kind(IntEnum):
    NUMBER, TEXT, DATE = range(3)


class Form(IntEnum):
    VALUE, GAP, LEVEL, SINE, COSINE = range(5)


class Link(IntEnum):
    IDENTITY, EXP, LOGISTIC, SOFTMAX = range(4)


class Column(NamedTuple):
    """One of the user's columns. A model of release 0.1.0 has NaN for `low` and `high`."""

    kind: int
    levels: list[str]
    low: float
    high: float
    fill: float
    had_gaps: bool

    @property
    def is_left_out(self) -> bool:
        return self.had_gaps and not self.levels and np.isnan(self.low)


class Feature(NamedTuple):
    """What the expression reads: a function of one column, clipped and then scaled."""

    column: int
    form: int
    parameter: float
    clip: tuple[float, float] | None
    scaling: tuple[float, float] | None


def names_of(model: _core.Model) -> list[str]:
    return model.feature_names or [f"x{column}" for column in range(model.feature_count)]


# Every prediction needs them, and a model never changes.
_COLUMNS: WeakKeyDictionary[_core.Model, list[Column]] = WeakKeyDictionary()


def columns_of(model: _core.Model) -> list[Column]:
    if model not in _COLUMNS:
        _COLUMNS[model] = list(map(Column._make, _core.columns_of(model)))
    return _COLUMNS[model]


def features_of(model: _core.Model) -> list[Feature]:
    return list(map(Feature._make, _core.features_of(model)))


def link_of(model: _core.Model) -> Link:
    return Link(_core.summary_of(model)["link"])


def settings_of(model: _core.Model) -> dict[str, Any]:
    """Those of the fit. The engine keeps them as text, and does not check it."""
    try:
        settings = json.loads(model.settings)
        if isinstance(settings, dict) and _core.defaults(model.method):
            return settings
    except (ValueError, RecursionError):
        pass
    raise ValueError("its method or settings are unknown")


def note_of(model: _core.Model, name: str, default: Any = None) -> Any:
    notes = _core.summary_of(model)["notes"]
    return json.loads(notes[name]) if name in notes else default


def with_note(model: _core.Model, name: str, value: Any) -> _core.Model:
    notes = _core.summary_of(model)["notes"]
    return _core.with_notes(model, notes | {name: json.dumps(value, default=str)})


def labels_of(model: _core.Model) -> Any:
    """A classifier's classes, in the type that they had."""
    values, dtype = note_of(model, "labels", (model.classes, "O"))
    return np.array(values, dtype)


def verdict_on(law: _core.Model) -> str:
    exact = note_of(law, "exact")
    return f"the formula is {'exact to the precision of the data' if exact else 'only a fit'}"


def error_name(settings: dict[str, Any]) -> str:
    """What a fit's history measures."""
    names = {"squared_error": "RMSE", "absolute_error": "MAE", "huber": "MAE"}
    names |= {"quantile": "pinball loss", "log_loss": "log loss"}
    if loss := settings.get("loss"):
        return names.get(loss, f"{loss} deviance")
    return str(settings.get("metric", "rmse")).upper()
