"""One fit over MPI. Under mpiexec, this file is one rank."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys

import numpy as np
from scale import seconds_and_peak
from timing import friedman

import semgp

ROWS = 1_000_000
MODELS = {
    "GSGP": semgp.GSGPRegressor(population_size=100, generations=30, random_state=0, n_jobs=1),
    "boosted GSGP": semgp.BoostedGSGPRegressor(generations=256, random_state=0, n_jobs=1),
}


class Counted:
    """A communicator that counts its collectives and their bytes."""

    def __init__(self, comm):
        self.comm, self.totals = comm, np.zeros(2)

    def __getattr__(self, name):
        return getattr(self.comm, name)

    def Allreduce(self, source, values, op):
        self.totals += 1, values.nbytes
        self.comm.Allreduce(source, values, op)


def measured(name, count):
    command = ["mpiexec", "-n", str(count), sys.executable, __file__, name]
    return json.loads(subprocess.check_output(command, env=os.environ | {"OMPI_MCA_btl": "^tcp"}))


def compare(options):
    """One rank against two, on 1,000,000 rows by 20 inputs"""
    if not (shutil.which("mpiexec") and importlib.util.find_spec("mpi4py")):
        print("left out: it needs MPI and mpi4py")
        return
    for name in MODELS:
        runs = np.array(
            [[measured(name, count) for count in (1, 2)] for _ in range(min(options.pairs, 3))]
        )
        (time, peak, _, _), (shared_time, shared_peak, calls, traffic) = np.median(runs, axis=0)
        speed = np.median(runs[:, 0, 0] / runs[:, 1, 0])
        print(
            f"{name}: {time:.1f} s against {shared_time:.1f}, {speed:.2f}x; "
            f"{peak / 1e6:.0f} MB against {shared_peak / 1e6:.0f}, {shared_peak / peak:.2f}; "
            f"{calls:.1f} collectives and {traffic / 1e3:.1f} kB a generation"
        )


if __name__ == "__main__":
    comm, model = Counted(importlib.import_module("mpi4py.MPI").COMM_WORLD), MODELS[sys.argv[1]]
    (X, y), totals = friedman(ROWS // comm.size, noise=1, seed=comm.rank), []
    comm.Barrier()
    used = seconds_and_peak(
        lambda: model.fit(X, y, comm=comm, callback=lambda _: totals.append(comm.totals.copy()))
    )
    if comm.rank == 0:
        print(json.dumps([*used, *(totals[-1] - totals[0]) / model.n_generations_]))
