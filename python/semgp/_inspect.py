"""What an engine's model says of itself, in Python's terms."""

import json
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from . import _core


class Column(NamedTuple):
    """One of the user's columns. A model of release 0.1.0 has NaN for `low` and `high`."""

    kind: int
    levels: list[str]
    low: float
    high: float
    fill: float
    had_gaps: bool


def names_of(model: _core.Model) -> list[str]:
    return model.feature_names or [f"x{column}" for column in range(model.feature_count)]


# Every prediction needs them, and a model never changes.
_COLUMNS: WeakKeyDictionary[_core.Model, list[Column]] = WeakKeyDictionary()


def columns_of(model: _core.Model) -> list[Column]:
    if model not in _COLUMNS:
        _COLUMNS[model] = list(map(Column._make, _core.columns_of(model)))
    return _COLUMNS[model]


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


def constants_of(law: _core.Model) -> pd.DataFrame:
    listed = note_of(law, "constants", [])
    table = pd.DataFrame(listed, columns=["name", "value", "standard_error"]).set_index("name")
    return table.astype(float).fillna(np.inf)


def verdict_on(law: _core.Model) -> str:
    if note_of(law, "exact"):
        lines = ["the formula is exact to the precision of the data"]
    else:
        noise = note_of(law, "noise")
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
