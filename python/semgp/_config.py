"""The threads and kernels in use."""

import functools
import importlib
from numbers import Integral
from typing import Any

from . import _core


@functools.cache
def _cpu_quota() -> int:
    # OpenMP knows of CPU affinity, but not of a container's quota. joblib is slow to import.
    return int(importlib.import_module("joblib").cpu_count())


def thread_count(n_jobs: int | None) -> int:
    """None means all allowed CPUs; -1 means the same, -2 all but one, and so on."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be None or a whole number other than 0, got {n_jobs!r}")
    if n_jobs is not None and n_jobs > 0:
        return min(int(n_jobs), 4096)
    allowed: int = min(_core.config()["threads"], _cpu_quota())
    return max(1, allowed + 1 + int(n_jobs or -1))


def config() -> dict[str, Any]:
    return {"version": _core.version, **_core.config(), "threads": thread_count(None)}


def show_config() -> None:
    """Print the version, the vector kernels and the number of threads in use."""
    found = config()
    print(f"semgp {found['version']}")
    print(f"kernels: {found['kernels']} (available: {', '.join(found['available_kernels'])})")
    print(f"threads: {found['threads']}")
    print(f"neighbour search: {'KD-tree or brute force' if found['kd_tree'] else 'brute force'}")
