"""The curves of one run."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from .._core import Progress
from .._inspect import ERROR_SERIES

RECORDED = "recorded."  # begins the name of a user's own series
_CURVE_POINTS = 200
# A probe empties the caches, which slows the next generation. So they are few, and far apart.
_PROBES, _LEAST_GAP, _PROBED_INDIVIDUALS = 25, 4, 100


class Trace:
    """A callback that notes the time, and now and then the best's size and the diversity:
    the median root mean square distance between one individual's semantics and the next's.
    """

    def __init__(self, callback: Callable[[Progress], object] | None, probes: bool) -> None:
        self.callback, self.due = callback, 0 if probes else np.inf
        self.on_fit_start = getattr(callback, "on_fit_start", None)
        self.seconds: list[float] = []
        self.probed: dict[int, tuple[float, float]] = {}
        self.overhead = 0.0

    def __call__(self, progress: Progress) -> object:
        start, now, end = time.perf_counter(), progress.generation, progress.generations
        self.seconds.append(progress.seconds - progress.tracing_seconds)
        if now >= self.due and not np.isnan(size := progress.size):
            # Closer at first, since the run may stop long before its end.
            self.due = min(end, now + 1 + min(now // 2, max(_LEAST_GAP, end // _PROBES)))
            rows = progress.population[:_PROBED_INDIVIDUALS]
            with np.errstate(all="ignore"):
                distances = np.sqrt(np.mean((rows - np.roll(rows, 1, axis=0)) ** 2, axis=1))
            self.probed[now] = size, np.median(distances)
        stops = self.callback and self.callback(progress)
        self.overhead = progress.tracing_seconds + time.perf_counter() - start
        return stops

    def arrays(self, model: Any) -> dict[str, Any]:
        last = model.n_generations_
        kept = np.unique(np.linspace(0, last, _CURVE_POINTS + 1).round().astype(int))
        arrays = {"generation": kept}
        history = dict(model.history_)
        history["train_error"] = history.pop("plain_train_error", history["train_error"])
        for name, series in history.items():
            is_own = ERROR_SERIES.fullmatch(name) or name == "evaluations"
            arrays |= {name: series[kept]} if is_own else {RECORDED + name: series}
        if self.seconds:
            arrays["seconds"] = np.take(self.seconds, kept)
        if self.probed:
            self.probed.setdefault(last, (getattr(model, "formula_size_", np.nan), np.nan))
            arrays["probed_generation"] = np.array(list(self.probed))
            sizes, arrays["diversity"] = np.transpose(list(self.probed.values()))
            arrays |= {"size": sizes} if hasattr(model, "formula_size_") else {}
        if hasattr(model, "mdd_"):
            arrays["mdd"] = model.mdd_[kept].astype(np.float32)
        if hasattr(model, "mutation_changes_"):
            arrays["mutation_changes"] = model.mutation_changes_
        return arrays
