"""Where runs are made. Each run takes one thread, and each back end one run for each CPU."""

import contextlib
import os
import re
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import joblib
from joblib.externals.loky.process_executor import TerminatedWorkerError

from .._config import thread_count
from .._support import require
from ._job import Job, run_jobs

Advance = Callable[[int], object]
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
            jobs = [job for job in jobs if not _ended(job)]
            for job in jobs[:workers]:
                try:
                    joblib.Parallel(2)([joblib.delayed(job)()])
                except TerminatedWorkerError:
                    job.record_failure(_DIED)
                advance(1)
            jobs = jobs[workers:]


@dataclass(frozen=True)
class Dask:
    """A Dask cluster that shares this file system. With no address, a local one on loopback."""

    scheduler: str | None = None

    def _run(self, jobs: list[Job], advance: Advance) -> None:
        distributed = require("distributed", "cluster")
        # A local cluster leaves OMP_NUM_THREADS=1 in this process, for later children to inherit.
        with mock.patch.dict(os.environ), contextlib.ExitStack() as stack:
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
            futures = {client.submit(run_jobs, [job], pure=False): job for job in jobs}
            for future in distributed.as_completed(futures):
                if future.status == "error":
                    futures[future].record_failure(repr(future.exception()))
                advance(1)


@dataclass(frozen=True)
class Slurm:
    """Job arrays, through submitit. `minutes` and `memory` are for a task of `runs_per_task`."""

    partition: str | None = None
    minutes: int = 60
    memory: str = "4G"
    runs_per_task: int = 1

    def __post_init__(self) -> None:
        # These two go into the job script.
        if self.partition is not None and not re.fullmatch(r"[\w.,+-]+", self.partition):
            raise ValueError(f"partition must be the name of one, got {self.partition!r}")
        if not re.fullmatch(r"\d+([KMGT]B?)?", self.memory, re.IGNORECASE):
            raise ValueError(f"memory must be a size such as 500M or 4G, got {self.memory!r}")
        if self.minutes < 1 or self.runs_per_task < 1:
            raise ValueError("the time and the runs per task must be at least 1")

    def _run(self, jobs: list[Job], advance: Advance) -> None:
        logs = Path(jobs[0].directory, "slurm")
        arrays = self._submit(jobs, logs)
        # Without accounting Slurm forgets ended jobs, so the result files tell the progress.
        pause, queued = 1.0, True
        while jobs and queued:
            time.sleep(pause)
            pause = min(30.0, 1.2 * pause)
            queued = _any_queued(arrays)
            left = [job for job in jobs if not _ended(job)]
            advance(len(jobs) - len(left))
            jobs = left
        for job in jobs:
            job.record_failure(f"its Slurm task ended first, perhaps at a limit: see {logs}")

    def _submit(self, jobs: list[Job], logs: Path) -> set[str]:
        submitit = require("submitit", "cluster")
        size, longest_array = self.runs_per_task, 1000  # Slurm's default MaxArraySize is 1001
        tasks = [jobs[first : first + size] for first in range(0, len(jobs), size)]
        try:
            executor = submitit.SlurmExecutor(logs, max_num_timeout=0)
            executor.update_parameters(
                job_name="semgp",
                partition=self.partition,
                time=self.minutes,
                mem=self.memory,
                cpus_per_task=1,
                array_parallelism=longest_array,
                signal_delay_s=1,  # by default, submitit ends a task 90 s before its limit
            )
            return {
                task.job_id.partition("_")[0]
                for first in range(0, len(tasks), longest_array)
                for task in executor.map_array(run_jobs, tasks[first : first + longest_array])
            }
        except RuntimeError as error:
            raise OSError(f"cannot submit to Slurm: {error}") from error


def _ended(job: Job) -> bool:
    return job.id.path(job.directory).exists() or job.id.failure_path(job.directory).exists()


def _any_queued(arrays: set[str]) -> bool:
    command = ["squeue", "--me", "--noheader", "--format=%F"]
    listing = subprocess.run(command, capture_output=True, text=True, check=False)
    # A controller that doesn't answer says nothing about the jobs.
    return listing.returncode != 0 or bool(arrays & set(listing.stdout.split()))
