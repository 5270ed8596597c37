"""Hands concrete's first fold to the C++ benchmarks."""

import subprocess

import numpy as np
from timing import first_fold


def run(options):
    """From C++: the latency of one row, and the distance from the processor's limit"""
    if not options.native:
        print("left out: no --native program was given")
        return
    X, y, _, _ = first_fold("concrete")
    numbers = [*X.shape, *np.ravel(X).tolist(), *y.tolist()]
    subprocess.run([options.native], input=" ".join(map(str, numbers)), text=True, check=True)
