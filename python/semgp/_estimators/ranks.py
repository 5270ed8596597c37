"""One fit over the ranks of an mpi4py communicator: what they settle outside the engine."""

import contextlib
import importlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._columns.matrix import recoded
from .._inspect import Kind

_MOST_LEVELS = 10_000  # that a rank names, of one column. The model keeps a hundred.


class Ranks:
    """Without a communicator, it is one rank that has nothing to settle."""

    def __init__(self, comm: Any) -> None:
        if comm is not None and not hasattr(comm, "Allreduce"):
            raise ValueError(f"comm must be an mpi4py communicator, got {comm!r}")
        self._comm, self.shared = comm, comm is not None and comm.size > 1

    def gather(self, own: Any) -> list[Any]:
        return list(self._comm.allgather(own)) if self.shared else [own]

    def for_engine(self) -> tuple[Any, ...] | None:
        """The engine calls Allreduce itself, so that Ctrl-C cannot land between it and MPI."""
        if not self.shared:
            return None
        mpi = importlib.import_module("mpi4py.MPI")
        return (
            self._comm.rank,
            self._comm.size,
            self._comm.Allreduce,
            mpi.IN_PLACE,
            mpi.SUM,
            mpi.MAX,
        )

    def checkpoint_file(self, path: str) -> str:
        return f"{path}.rank-{self._comm.rank}" if self.shared else path

    def raise_on_all(self, own: BaseException | None) -> None:
        causes = self.gather(
            own and (isinstance(own, KeyboardInterrupt), f"{type(own).__name__}: {own}")
        )
        if own is not None:
            raise own
        for rank, (interrupted, cause) in ((r, each) for r, each in enumerate(causes) if each):
            if interrupted:
                raise KeyboardInterrupt(f"rank {rank} was interrupted")
            raise ValueError(f"rank {rank} failed: {cause}")

    @contextlib.contextmanager
    def together(self) -> Iterator[None]:
        """What fails on one rank fails on all."""
        try:
            yield
        except BaseException as error:
            self.raise_on_all(error)
        self.raise_on_all(None)

    def agree_on_columns(self, data: dict[str, Any]) -> None:
        """Gives each column one kind and one list of levels, and recodes this rank's text."""
        X = data["X"]
        own = data["columns"] or [(Kind.NUMBER, [])] * X.shape[1]
        seen = [_commonest(X[:, j], *column) for j, column in enumerate(own)]
        everyone = {rank: each for rank, each in enumerate(self.gather(seen)) if each}
        if len({len(each) for each in everyone.values()}) > 1:
            raise ValueError("the ranks differ in their number of columns")
        data["columns"] = []
        for j, (_, levels) in enumerate(own):
            views = {rank: each[j] for rank, each in everyone.items() if each[j]}
            data["columns"].append(_joined(views, (data["feature_names"] or range(len(own)))[j]))
            if levels:
                X[:, j] = recoded(X[:, j], levels, data["columns"][j][1])


_View = tuple[int, list[str]]


def _commonest(values: Any, kind: int, levels: list[str]) -> _View | None:
    """None for a column of nothing but gaps, which has no kind of its own."""
    if np.isnan(values).all():
        return None
    counts = np.bincount(values[~np.isnan(values)].astype(int)) if levels else np.empty(0)
    return kind, [levels[code] for code in np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]


def _joined(views: dict[int, _View], name: object) -> _View:
    kinds = {Kind(kind): rank for rank, (kind, _) in views.items()}
    if len(kinds) > 1:
        found = " and ".join(f"{kind.name.lower()} on rank {rank}" for kind, rank in kinds.items())
        raise ValueError(f"column {name!r} is {found}: give it one type everywhere")
    return max(kinds, default=Kind.NUMBER), sorted(
        {each for _, levels in views.values() for each in levels}
    )
