"""Where runs are made. Each run takes one thread, and each back end one run for each CPU."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass

import joblib
from joblib.externals.loky.process_executor import TerminatedWorkerError

from .._config import thread_count
from .._support import require
from ._job import Advance, Job

_DIED = "the worker died, perhaps for lack of memory"


@dataclass(frozen=True)
class Local:
    """Processes on this machine, through joblib. `jobs=None` means all allowed CPUs."""

    jobs: int | None = None

    def _run(self, jobs: list[Job], advance: Advance) -> None:
        workers = thread_count(self.jobs)
        while jobs:
            parallel = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1)
            with contextlib.suppress(TerminatedWorkerError):
                for _ in parallel(joblib.delayed(job)() for job in jobs):
                    advance(1)
                return
            # One of the first unfinished runs took the pool down. Try each alone to find it.
            jobs = [job for job in jobs if not job.has_ended()]
            for job in jobs[:workers]:
                try:
                    joblib.Parallel(2)([joblib.delayed(job)()])
                except TerminatedWorkerError:
                    job.record_failure(_DIED)
                advance(1)
            jobs = jobs[workers:]


@contextlib.contextmanager
def _environment_restored() -> Iterator[None]:
    before = dict(os.environ)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


@dataclass(frozen=True)
class Dask:
    """A Dask cluster that shares this file system. With no address, a local one on loopback."""

    scheduler: str | None = None

    def _run(self, jobs: list[Job], advance: Advance) -> None:
        distributed = require("distributed", "cluster")
        # A local cluster leaves OMP_NUM_THREADS=1 in this process, for later children to inherit.
        with _environment_restored(), contextlib.ExitStack() as stack:
            address = self.scheduler or stack.enter_context(
                distributed.LocalCluster(
                    n_workers=thread_count(None),
                    threads_per_worker=1,
                    host="127.0.0.1",
                    dashboard_address=None,
                    scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                )
            )
            client = stack.enter_context(distributed.Client(address))
            futures = {client.submit(job, pure=False): job for job in jobs}
            for future in distributed.as_completed(futures):
                if future.status == "error":
                    futures[future].record_failure(repr(future.exception()))
                advance(1)
