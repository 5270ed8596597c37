"""A study file, checked whole before any work starts."""

import tomllib
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .._support import PathLike
from ._data import Source
from ._methods import Method, family_of, parse_methods
from ._metrics import Metric
from ._section import Section
from ._splits import Splits

_BUNDLED = Path(__file__).parent / "studies"
_KEYS = {
    "name",
    "seed",
    "repeats",
    "datasets",
    "methods",
    "splits",
    "curves",
    "metric",
    "keep_predictions",
    "keep_models",
    "max_model_mb",
    "published",
    "report",
}
_FIGURES = ("train", "train_iqr", "test", "test_iqr", "seconds")


def bundled_studies() -> list[str]:
    """Return the names of the studies that come with semgp."""
    return sorted(path.stem for path in _BUNDLED.glob("*.toml"))


@dataclass(frozen=True)
class Study:
    name: str
    seed: int
    repeats: int
    sources: list[Source]
    methods: list[Method]
    families: list[str]  # as written, so also those that are not installed
    curves: list[str]  # the data sets whose test error is traced
    published: list[dict[str, Any]]
    report: dict[str, Any]
    metric: Metric
    names_its_metric: bool
    keep_predictions: bool
    max_model_bytes: float  # 0 keeps none


def _require_distinct(top: Section, key: str, names: list[str]) -> None:
    if not names:
        raise top.error(key, "there are none")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise top.error(key, f"{repeated[0]!r} is there twice: give each its own name")


def _published(values: dict[str, Any], datasets: list[str]) -> list[dict[str, Any]]:
    rows = []
    for method, table in values.items():
        by_dataset = Section(table, f"published.{method}", set(datasets))
        for dataset, figures in table.items():
            entry = Section(figures, by_dataset.path(dataset), set(_FIGURES))
            rows.append(
                {"dataset": dataset, "method": method}
                | {key: entry.get(key, float, None) for key in _FIGURES}
            )
    return rows


def _parse(values: dict[str, Any], path: Path) -> Study:
    top = Section(values, "", _KEYS)
    splits = top.get("splits", dict, {})
    Splits.parse(splits, "splits")
    sources = [
        Source.parse(entry, f"datasets[{i}]", path.parent, splits)
        for i, entry in enumerate(top.get("datasets", list))
    ]
    names = [source.name for source in sources]
    _require_distinct(top, "datasets", names)
    entries = top.get("methods", list)
    methods = [
        method
        for i, entry in enumerate(entries)
        for method in parse_methods(entry, f"methods[{i}]", path.parent, names)
    ]
    _require_distinct(top, "methods", [method.label for method in methods])
    metric_name = top.get("metric", str, "accuracy")
    with top.blaming("metric"):
        metric = Metric(metric_name)
    as_numbers = metric.takes_numbers  # as with grades, which a classifier may predict
    classifiers = [method.label for method in methods if not as_numbers and method.classifies()]
    if others := [
        method.label for method in methods if classifiers and method.label not in classifiers
    ]:
        raise top.error("methods", f"{classifiers[0]} is a classifier and {others[0]} is not")
    sources = [replace(source, classes=bool(classifiers)) for source in sources]
    if not classifiers and "metric" not in values:
        metric = Metric("rmse")
    curves = values.get("curves", True)
    curves = (names if curves else []) if isinstance(curves, bool) else top.get("curves", list)
    if unknown := [name for name in curves if name not in names]:
        raise top.error("curves", f"{unknown[0]!r} is not among the data sets")
    report = Section(top.get("report", dict, {}), "report", {"best_and_worst", "reference"})
    reference = report.get("reference", str, None)
    if reference is not None and reference not in [method.label for method in methods]:
        raise report.error("reference", f"{reference!r} is not among the methods")
    megabytes = top.get("max_model_mb", float, 5)
    return Study(
        name=top.get("name", str, path.stem),
        seed=top.whole("seed", 0, 0, 2**63),
        repeats=top.whole("repeats", 1, 1, 100_000),
        sources=sources,
        methods=methods,
        families=[family_of(entry) for entry in entries],
        curves=curves,
        published=_published(top.get("published", dict, {}), names),
        report={
            "best_and_worst": report.get("best_and_worst", bool, False),
            "reference": reference,
            "metric": metric.name,
        },
        metric=metric,
        names_its_metric="metric" in values,
        keep_predictions=top.get("keep_predictions", bool, True),
        max_model_bytes=1e6 * megabytes if top.get("keep_models", bool, True) else 0,
    )


def read_study(study: PathLike) -> Study:
    path = Path(study)
    if not path.is_file() and str(study) in bundled_studies():
        path = _BUNDLED / f"{study}.toml"
    if not path.is_file():
        raise ValueError(f"{study}: no such file, and not one of {', '.join(bundled_studies())}")
    try:
        return _parse(tomllib.loads(path.read_text(encoding="utf-8-sig")), path)
    except ValueError as error:
        raise ValueError(f"{study}: {error}") from error
