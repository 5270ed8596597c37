import os
import shutil
import signal
from pathlib import Path

import matplotlib
import pytest

from semgp import bench
from support import make_data, outcome

matplotlib.use("Agg")
# A script's background job starts with SIGINT ignored, and the tests of Ctrl-C would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


def folder_from(variable, what):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} does not name {what}")
    return Path(os.environ[variable])


@pytest.fixture
def data():
    return make_data()


@pytest.fixture
def paper_data():
    return folder_from("SEMGP_DATA", "a folder with the papers' data sets")


@pytest.fixture
def gsgp_cpp_runs():
    return folder_from("SEMGP_GSGP_CPP_RUNS", "a folder with runs of GSGP-C++ 2.0")


@pytest.fixture
def cpp_examples():
    return folder_from("SEMGP_EXAMPLES", "a build of cpp/examples")


@pytest.fixture
def slurm():
    if not (os.environ.get("SLURM_CONF") and shutil.which("sbatch")):
        pytest.skip("there is no Slurm: run the tests under tests/with-slurm")


@pytest.fixture(scope="session")
def quick(tmp_path_factory):
    """The results of the bundled study of that name."""
    directory = tmp_path_factory.mktemp("quick")
    assert bench.run("quick", directory) == bench.Status(75, 0, 0, [])
    return outcome(directory)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(scratch, capsys):
    """Runs `semgp` in this process, and returns its status, output and errors."""
    from semgp._cli import main

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
