"""A study's methods."""

import contextlib
import functools
import importlib
import inspect
import itertools
import math
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sklearn.base import ClassifierMixin

import semgp

from .._estimators.base import Estimator
from .._estimators.evolving import EvolvingEstimator
from ._code import Code
from ._data import digest
from ._section import Section

# Each key that names a function, with the parameter that takes it.
_HOOKS = {key: key for key in ("fitness", "selection", "survival", "init", "callback")}
_HOOKS["operator"] = "custom_operator"
_KEYS = {"name", "preset", "estimator", "params", "grid", "per_dataset", "optional", "standardise"}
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
    code: dict[str, Code] = field(default_factory=dict)  # by the key that names it
    standardise: bool = False
    idle: list[str] = field(default_factory=list)  # of the values at its point of the grid

    def params_for(self, dataset: str) -> dict[str, Any]:
        params = self.params | self.per_dataset.get(dataset, {})
        # TOML has no null.
        return {name: None if value == "None" else value for name, value in params.items()}

    def fingerprint(self, dataset: str) -> str:
        """Of what the study says of it, and so not of any default."""
        names = {key: code.name for key, code in self.code.items()}
        params = self.params_for(dataset)
        return digest(self.preset, self.estimator, params, names, self.standardise)

    def code_digest(self) -> str:
        return digest(
            {key: [file.read_bytes() for file in code.sources()] for key, code in self.code.items()}
        )

    @contextlib.contextmanager
    def importable(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            for code in self.code.values():
                stack.enter_context(code.importable())
            yield

    def classifies(self) -> bool:
        with self.importable():
            model = self.build("", 0)
        return isinstance(model, ClassifierMixin) or hasattr(model, "predict_proba")

    def hook_names(self, dataset: str) -> dict[str, Any]:
        """Each hook by its parameter, as the study names it, and its arguments."""
        hooks = {key: code for key, code in self.code.items() if key in _HOOKS}
        names = {_HOOKS[key]: f"{Path(code.file).name}:{code.name}" for key, code in hooks.items()}
        params = self.params_for(dataset)
        return names | {name: params[name] for name in params if name.partition(".")[0] in hooks}

    def build(self, dataset: str, seed: int) -> Any:
        return self.with_callback(dataset, seed)[0]

    def with_callback(self, dataset: str, seed: int) -> tuple[Any, Any]:
        """An unfitted estimator that runs on one thread, and the callback for its fit."""
        params, hooks = self.params_for(dataset), sorted(_HOOKS.keys() & self.code.keys())
        modules: dict[str, Any] = {}
        arguments: dict[Any, dict[str, Any]] = {}
        owners = {}
        for key in hooks:
            found = self.code[key].load(modules)
            # A class that serves as several hooks is one instance, with the arguments of them all.
            owners[_HOOKS[key]] = owner = found, isinstance(found, type) or key
            own = arguments.setdefault(owner, {})
            for name in [name for name in params if name.startswith(f"{key}.")]:
                value = params.pop(name)
                if own.setdefault(name.partition(".")[2], value) != value:
                    raise ValueError(f"{name} differs from that of another hook of the same class")
        bound = {owner: _bound(owner[0], own) for owner, own in arguments.items()}
        params |= {name: bound[owner] for name, owner in owners.items()}
        callback = params.pop("callback") if "callback" in hooks else None
        nested = {name: params.pop(name) for name in list(params) if "__" in name}
        if self.preset:
            model = semgp.preset(self.preset, **params)
        else:
            model = _class_of(self, modules)(**params)
        _require_estimator(model, self)
        if nested:
            model.set_params(**nested)
        known = model.get_params()
        if type(model).__module__.startswith("catboost"):  # it lists only what has been set
            return model.set_params(random_state=seed, thread_count=1), callback
        fixed = {"random_state": seed, "n_jobs": 1}
        fixed |= {name: seed for name in known if name.endswith("__random_state")}
        if type(model).fit.__module__.startswith("sklearn"):  # there the default is one job
            del fixed["n_jobs"]
        return model.set_params(**{name: fixed[name] for name in fixed if name in known}), callback


def _bound(hook: Any, arguments: dict[str, Any]) -> Any:
    inspect.signature(hook).bind_partial(**arguments)
    if isinstance(hook, type):
        return hook(**arguments)
    return functools.partial(hook, **arguments) if arguments else hook


def _flat(params: dict[str, Any]) -> dict[str, Any]:
    """TOML reads fitness.power = 2 as a table in a table."""
    nested = {key: own for key, own in params.items() if key in _HOOKS and isinstance(own, dict)}
    flat = {f"{key}.{name}": value for key, own in nested.items() for name, value in own.items()}
    return {name: value for name, value in params.items() if name not in nested} | flat


def _require_estimator(found: Any, method: Method) -> Any:
    if not all(hasattr(found, needed) for needed in ("fit", "predict", "get_params")):
        raise ValueError(f"{method.estimator} is not a scikit-learn estimator")
    return found


def _class_of(method: Method, modules: dict[str, Any]) -> Any:
    """In the study's own files it may be a function, such as one that makes a pipeline."""
    if "estimator" in method.code:
        return method.code["estimator"].load(modules)
    module, _, attribute = str(method.estimator).rpartition(".")
    return _require_estimator(
        getattr(importlib.import_module(module or "semgp"), attribute), method
    )


def _check(method: Method, dataset: str) -> set[str]:
    """Returns what the engine says of the settings that it would ignore."""
    for name in method.params_for(dataset):
        if name.rpartition("__")[2] in _SET_BY_THE_STUDY:
            raise ValueError(
                f"{name} is set by the study: each run has its own seed, and one thread"
            )
    if method.params_for(dataset).get("early_stopping") == "eval_set":
        raise ValueError('early_stopping="eval_set" would choose the model on the test rows')
    model = method.build(dataset, 0)
    if "callback" in method.code and not isinstance(model, EvolvingEstimator):
        raise ValueError("only semgp's evolving estimators take a callback")
    if isinstance(model, Estimator):
        return set(model._validate())
    if hasattr(model, "_parameter_constraints"):
        model._validate_params()
    return set()


def _note_idle(methods: list[Method], grid: dict[str, Any], datasets: list[str]) -> None:
    """Points that differ only in an ignored setting differ by their seeds alone."""
    kinds = {dataset if dataset in methods[0].per_dataset else "" for dataset in datasets}
    found = [set.intersection(*(_check(method, each) for each in kinds)) for method in methods]
    # A study gives eval_neighbors its effect.
    for name in (name for name in grid if len(grid[name]) > 1 and name != "eval_neighbors"):
        said = [[each for each in own if each.startswith(f"{name} has no effect")] for own in found]
        if all(said):
            raise ValueError(min(said[0]))
        for method, messages in zip(methods, said, strict=True):
            method.idle.extend(messages)


def family_of(values: dict[str, Any]) -> str:
    kind = values.get("preset") or values["estimator"]
    return str(values.get("name", re.split("[.:]", kind)[-1]))


def parse_methods(values: Any, where: str, folder: Path, datasets: list[str]) -> list[Method]:
    """One for each point of the grid, or none if it is optional and not installed."""
    section = Section(values, where, {*_KEYS, *_HOOKS})
    key = section.one_of("preset", "estimator")
    kind = section.get(key, str)
    name = section.get("name", str, family_of(values))
    method = Method(name, name, values.get("preset"), values.get("estimator"), {}, {})
    optional = section.get("optional", bool, False)
    for source in sorted(_HOOKS.keys() & values.keys()) + ["estimator"] * (":" in kind):
        text = section.get(source, str)
        with section.blaming(source):
            method.code[source] = Code.parse(text, folder)
            method.code[source].load({})
    with section.blaming(key):
        try:
            made = type(semgp.preset(kind)) if key == "preset" else _class_of(method, {})
        except ImportError:
            if not optional:
                raise
            warnings.warn(f"{name} is left out: {kind} is not installed", stacklevel=2)
            return []
    for hook in sorted(method.code.keys() - {"estimator", "callback"}):
        if _HOOKS[hook] not in inspect.signature(made).parameters:
            raise section.error(hook, f"{made.__name__} takes no such hook")

    method = replace(
        method,
        params=_flat(section.get("params", dict, {})),
        standardise=section.get("standardise", bool, False),
    )
    grid = _flat(section.get("grid", dict, {}))
    for parameter, choices in grid.items():
        if not isinstance(choices, list) or not choices:
            raise section.error(f"grid.{parameter}", f"expected a list of values, got {choices!r}")
    if math.prod(map(len, grid.values())) > _MAX_GRID:
        raise section.error("grid", f"it has more than {_MAX_GRID} points")
    overrides = Section(
        section.get("per_dataset", dict, {}), section.path("per_dataset"), set(datasets)
    )
    per_dataset = {dataset: _flat(overrides.get(dataset, dict)) for dataset in overrides.values}
    for dataset, own in per_dataset.items():
        if both := own.keys() & grid.keys():
            raise overrides.error(
                dataset, f"{min(both)} is in the grid, whose labels would be false"
            )

    methods = []
    for choices in itertools.product(*grid.values()):
        point = dict(zip(grid, choices, strict=True))
        detail = ", ".join(f"{parameter}={value}" for parameter, value in point.items())
        label = f"{name} ({detail})" if point else name
        methods.append(
            replace(
                method, label=label, params=method.params | point, per_dataset=per_dataset, idle=[]
            )
        )
        with section.blaming("grid" if point and "params" not in values else "params"):
            _check(replace(methods[-1], per_dataset={}), "")
        for dataset in per_dataset:
            with overrides.blaming(dataset):
                _check(methods[-1], dataset)
    if grid:
        with section.blaming("grid"):
            _note_idle(methods, grid, datasets)
    return methods
