"""Which rows of a data set a run learns from, and which it is tested on."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .. import _core
from .._columns.matrix import Matrix, read_matrix
from .._columns.stored import reading_for_fit
from ..datasets._catalogue import Dataset, Fold
from ._section import Section

_USUAL_FOLDS = 5
# Two rows that are no copies share one of this many folds in every deal once in 10^8 times.
_DEALS, _DEALT_FOLDS = 4, 100


@dataclass(frozen=True, eq=False)
class Rows(Dataset):
    by: dict[str, Any] = field(default_factory=dict)  # each row's `groups` and `order`, if given
    labels: Any = None  # of the classes, whose places here are then `y`
    target_name: str = ""  # if it is of a file with a header

    def matrix(self) -> Matrix:
        return read_matrix(self.X) if isinstance(self.X, pd.DataFrame) else Matrix(self.X)

    def numbered(self, *more: Any) -> Any:
        """Rows that are equal, in `more` too, get one number. They count up from 0."""
        table = pd.DataFrame(np.column_stack([self.matrix().values, self.y, *more]))
        return pd.factorize(pd.util.hash_pandas_object(table, index=False))[0]

    @cached_property
    def has_equal_rows(self) -> bool:
        return bool(self.numbered().max() + 1 < len(self.y))

    def copies(self) -> Any:
        """A number for copies. The engine's folds tell them from rows that recur by nature."""
        matrix, count = self.matrix(), min(_DEALT_FOLDS, len(self.y) // 2)
        classes = [] if self.labels is None else list(map(str, self.labels))
        data = reading_for_fit(matrix.styles, matrix.values.shape[1], ())
        data |= {"X": matrix.values, "y": self.y, "classes": classes}
        return self.numbered(*(_core.deal_folds(data, count, seed) for seed in range(_DEALS)))


@dataclass(frozen=True)
class Splits:
    kind: str
    folds: int
    test_size: float
    copies_together: bool | None  # None is as the study began, which is together

    @classmethod
    def parse(cls, values: Any, where: str) -> "Splits":
        section = Section(values, where, {"kind", "folds", "test_size", "copies_together"})
        kind = section.get("kind", str, "published")
        if kind not in ("published", "kfold", "random"):
            raise section.error("kind", f"expected published, kfold or random, got {kind!r}")
        test_size = section.get("test_size", float, 0.3)
        if not 0 < test_size < 1:
            raise section.error("test_size", f"must be between 0 and 1, got {test_size}")
        limits = (1, _USUAL_FOLDS) if kind == "published" else (2, 1000)
        folds = section.whole("folds", _USUAL_FOLDS, *limits)
        together = section.get("copies_together", bool, None)
        return cls(kind, 1 if kind == "random" else folds, test_size, together)

    def are_published(self, data: Rows) -> bool:
        return self.kind == "published" and bool(data.folds)

    def rows(self, data: Rows, copies: Any, shuffle: int, fold: int) -> Fold:
        if self.are_published(data):
            return data.folds[fold % len(data.folds)]  # a lone split repeats, with other seeds
        if "order" in data.by:  # with groups too, the rows to come are later ones of a panel
            return self._forward(data.by["order"], fold)
        return self._shuffled(data, copies, shuffle, fold)

    @property
    def _parts(self) -> int:
        return self.folds if self.kind == "kfold" else _USUAL_FOLDS

    def _forward(self, times: Any, fold: int) -> Fold:
        """The test rows come after the training rows. Rows of one time stay together."""
        earlier = np.searchsorted(np.sort(times), times)
        if self.kind == "random":
            periods = earlier >= len(times) - round(self.test_size * len(times))
        else:
            periods = earlier * (self._parts + 1) // len(times)
        return np.flatnonzero(periods <= fold), np.flatnonzero(periods == fold + 1)

    def _shuffled(self, data: Rows, copies: Any, shuffle: int, fold: int) -> Fold:
        """A unit is a group, the copies of a row, or one row. It goes whole to one side."""
        units = data.by.get("groups", copies)
        firsts = np.unique(units, return_index=True)[1]
        # NumPy promises that this generator's stream never changes.
        order = np.random.RandomState(shuffle).permutation(len(firsts))
        if data.labels is not None:
            by_class = order[np.argsort(data.y[firsts][order], kind="stable")]
            tested = self._share_of_each(by_class, fold)
        elif self.kind == "random":
            tested = order[: round(self.test_size * len(order))]
        else:
            tested = np.array_split(order, self._parts)[fold]
        rows = np.argsort(np.argsort(order)[units], kind="stable")
        is_test = np.isin(units[rows], tested)
        return rows[~is_test], rows[is_test]

    def _share_of_each(self, by_class: Any, fold: int) -> Any:
        places = np.arange(len(by_class))
        if self.kind == "random":
            share = self.test_size
            return by_class[np.round((places + 1) * share) > np.round(places * share)]
        return by_class[places % self._parts == fold]

    def described(self, data: Rows, copies: Any, shuffle: int) -> dict[str, Any]:
        """What a report must know of them, as measured on one repeat."""
        numbers, counts = data.numbered(), np.zeros(3)
        for fold in range(self.folds):
            train, test = self.rows(data, copies, shuffle, fold)
            if not (len(train) and len(test)):
                raise ValueError("it has too few rows, groups or times for these splits")
            counts += len(train), len(test), np.isin(numbers[test], numbers[train]).sum()
        published = self.are_published(data)
        own_samples = published and sum(len(a) + len(b) for a, b in data.folds) == len(data.y)
        kind = "kfold" if self.kind == "published" and not published else self.kind
        return {
            "kind": " by ".join([kind, *data.by]),
            "folds": min(self.folds, len(data.folds)) if published else self.folds,
            "reshuffled": not published and "order" not in data.by,
            "test_ratio": 0.0 if own_samples else counts[1] / counts[0],
            "overlap": counts[2] / counts[1],
            "inputs": data.feature_names,
        }
