"""One fit over the ranks of an mpi4py communicator: what they settle outside the engine."""

import contextlib
import importlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._columns.cells import KINDS, NUMBER, Style
from .._columns.matrix import Matrix, recoded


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
        comm, mpi = self._comm, importlib.import_module("mpi4py.MPI")
        return comm.rank, comm.size, comm.Allreduce, mpi.IN_PLACE, mpi.SUM, mpi.MAX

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

    def agree_on_kinds(self, matrix: Matrix, tried: Mapping[int, int]) -> dict[int, int]:
        """Of two readings: the one that some rank must have, or that of the one with most rows."""
        X = matrix.values
        kinds = {j: style.kind for j, style in matrix.styles.items()} | dict(tried)
        filled = (j for j in range(X.shape[1]) if self.shared and not np.isnan(X[:, j]).all())
        votes = self.gather(
            {
                j: (j not in matrix.others, len(X), kinds.get(j, NUMBER))
                for j in {*filled, *matrix.others}
            }
        )
        return {j: max(each[j] for each in votes if j in each)[2] for j in matrix.others}

    def agree_on_columns(self, matrix: Matrix, names: Sequence[str]) -> Matrix:
        """Gives each column one style and one list of levels, and recodes this rank's text."""
        if not self.shared:
            return matrix
        X, styles = matrix.values, matrix.styles
        # A column of nothing but gaps has no kind of its own.
        seen = [
            None if np.isnan(X[:, j]).all() else styles.get(j, Style(NUMBER))
            for j in range(X.shape[1])
        ]
        everyone = {rank: each for rank, each in enumerate(self.gather(seen)) if each}
        if len({len(each) for each in everyone.values()}) > 1:
            raise ValueError("the ranks differ in their number of columns")
        agreed = {}
        for j in range(len(next(iter(everyone.values()), ()))):
            views = {rank: each[j] for rank, each in everyone.items() if each[j]}
            agreed[j] = _joined(views, names[j] if names else j)
            if j in styles and styles[j].levels:
                X[:, j] = recoded(X[:, j], styles[j].levels, agreed[j].levels)
        return replace(matrix, styles=agreed)


def _joined(views: dict[int, Style], name: object) -> Style:
    kinds = {KINDS[style.kind or 0]: rank for rank, style in views.items()}
    if len(kinds) > 1:
        found = " and ".join(f"{kind} on rank {rank}" for kind, rank in kinds.items())
        raise ValueError(f"column {name!r} is {found}: give it one type everywhere")
    styles = list(views.values()) or [Style(NUMBER)]
    named_zones = {style.zone for style in styles if isinstance(style.zone, str)}
    orders = {style.date_order for style in styles} - {""}
    if len(named_zones) > 1 or len(orders) > 1:
        raise ValueError(f"the ranks read the dates of column {name!r} in different ways")
    if len(units := {style.unit for style in styles}) > 1:
        raise ValueError(f"the ranks give column {name!r} in different units: {sorted(units)}")
    offsets = [each for s in styles if not isinstance(s.zone, str) for each in s.zone or ()]
    return styles[0]._replace(
        levels=sorted({level for style in styles for level in style.levels}),
        formats=sorted({each for style in styles for each in style.formats}),
        date_order=next(iter(orders), ""),
        zone=next(iter(named_zones), list(dict.fromkeys(offsets))),
    )
