"""Studies: describe one in a TOML file, run it anywhere, and get the tables of a paper."""

from ._backends import Dask, Local
from ._report import report
from ._runner import run
from ._slurm import Slurm
from ._store import Status, results, status
from ._study import bundled_studies

__all__ = [
    "Dask",
    "Local",
    "Slurm",
    "Status",
    "bundled_studies",
    "report",
    "results",
    "run",
    "status",
]
