"""A study's methods."""

import importlib
import itertools
import math
import runpy
import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import semgp

from .. import _core
from .._estimators.base import Estimator
from ._data import digest
from ._section import Section

_KEYS = {
    "name",
    "preset",
    "estimator",
    "params",
    "grid",
    "per_dataset",
    "operator",
    "optional",
    "standardise",
}
_SET_BY_THE_STUDY = ("random_state", "n_jobs")
_MAX_GRID = 10_000


@dataclass(frozen=True)
class Method:
    family: str  # the name in the study
    label: str  # the same, with its point of the grid
    preset: str | None
    estimator: str | None
    params: dict[str, Any]
    per_dataset: dict[str, dict[str, Any]]
    operator: tuple[str, str] | None = None  # a file, and a function in it
    standardise: bool = False

    def params_for(self, dataset: str) -> dict[str, Any]:
        params = self.params | self.per_dataset.get(dataset, {})
        # TOML has no null.
        return {name: None if value == "None" else value for name, value in params.items()}

    def fingerprint(self, dataset: str) -> str:
        code = self.operator and (Path(self.operator[0]).read_text(), self.operator[1])
        return digest(self.preset, self.estimator, self.params_for(dataset), code, self.standardise)

    def build(self, dataset: str, seed: int) -> Any:
        """An unfitted estimator that runs on one thread."""
        params = self.params_for(dataset)
        if self.operator:
            params["custom_operator"] = _function(*self.operator)
        if self.preset:
            model = semgp.preset(self.preset, **params)
        else:
            model = _class_named(str(self.estimator))(**params)
        known = model.get_params()
        if type(model).__module__.startswith("catboost"):  # it lists only what has been set
            return model.set_params(random_state=seed, thread_count=1)
        fixed = {"random_state": seed, "n_jobs": 1}
        return model.set_params(**{name: fixed[name] for name in fixed if name in known})


def _function(file: str, name: str) -> Any:
    function = runpy.run_path(file).get(name)
    if not callable(function):
        raise ValueError(f"{file} has no function {name!r}")
    return function


def _class_named(name: str) -> Any:
    module, _, attribute = name.rpartition(".")
    found = getattr(importlib.import_module(module or "semgp"), attribute)
    if not all(hasattr(found, needed) for needed in ("fit", "predict", "get_params")):
        raise ValueError(f"{name} is not a scikit-learn regressor")
    return found


def _check(method: Method, dataset: str) -> None:
    for name in _SET_BY_THE_STUDY:
        if name in method.params_for(dataset):
            raise ValueError(
                f"{name} is set by the study: each run has its own seed, and one thread"
            )
    model = method.build(dataset, 0)
    if isinstance(model, Estimator):
        _core.validate(model._method, model.get_params())
    elif hasattr(model, "_parameter_constraints"):
        model._validate_params()


def family_of(values: dict[str, Any]) -> str:
    kind = values.get("preset") or values["estimator"]
    return str(values.get("name", kind.rpartition(".")[2]))


def parse_methods(values: Any, where: str, folder: Path, datasets: list[str]) -> list[Method]:
    """One for each point of the grid, or none if it is optional and not installed."""
    section = Section(values, where, _KEYS)
    key = section.one_of("preset", "estimator")
    kind = section.get(key, str)
    name = section.get("name", str, family_of(values))
    method = Method(name, name, values.get("preset"), values.get("estimator"), {}, {})
    optional = section.get("optional", bool, False)
    with section.blaming(key):
        try:
            semgp.preset(kind) if key == "preset" else _class_named(kind)
        except ImportError:
            if not optional:
                raise
            warnings.warn(f"{name} is left out: {kind} is not installed", stacklevel=2)
            return []

    if operator := section.get("operator", str, None):
        file, _, function = operator.rpartition(":")
        if not file:
            raise section.error("operator", f"expected FILE.py:FUNCTION, got {operator!r}")
        method = replace(method, operator=(str((folder / file).resolve()), function))
        with section.blaming("operator"):
            _function(str(folder / file), function)
    method = replace(
        method,
        params=section.get("params", dict, {}),
        standardise=section.get("standardise", bool, False),
    )
    grid = section.get("grid", dict, {})
    for parameter, choices in grid.items():
        if not isinstance(choices, list) or not choices:
            raise section.error(f"grid.{parameter}", f"expected a list of values, got {choices!r}")
    if math.prod(map(len, grid.values())) > _MAX_GRID:
        raise section.error("grid", f"it has more than {_MAX_GRID} points")
    overrides = Section(
        section.get("per_dataset", dict, {}), section.path("per_dataset"), set(datasets)
    )
    per_dataset = {dataset: overrides.get(dataset, dict) for dataset in overrides.values}

    methods = []
    for choices in itertools.product(*grid.values()):
        point = dict(zip(grid, choices, strict=True))
        detail = ", ".join(f"{parameter}={value}" for parameter, value in point.items())
        label = f"{name} ({detail})" if point else name
        methods.append(
            replace(method, label=label, params=method.params | point, per_dataset=per_dataset)
        )
        with section.blaming("grid" if point and "params" not in values else "params"):
            _check(replace(methods[-1], per_dataset={}), "")
        for dataset in per_dataset:
            with overrides.blaming(dataset):
                _check(methods[-1], dataset)
    return methods
