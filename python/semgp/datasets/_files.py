"""Finds or downloads the data files."""

import functools
import hashlib
import os
from importlib import resources
from pathlib import Path

from .._support import require

_GITHUB = "https://raw.githubusercontent.com"
FOLDS_URL = f"{_GITHUB}/luizvbo/gsgp-gd/5aa1f91a5f2bb55659d18e0326eb2c0de1274791/experiments/data/"
PARKINSONS_URL = (
    f"{_GITHUB}/harinadh12/parkinson_disease_severity_prediction/"
    "0bb8347350a2bb3f750acaa3bf52665b0684e5b2/"
)
PARKINSONS_FILE = "parkinsons_updrs.data"
RETRIES = 3


@functools.cache
def checksums() -> dict[str, str]:
    lines = resources.files("semgp.datasets").joinpath("_checksums.txt").read_text().splitlines()
    return dict(line.split() for line in lines)


def locate(file: str) -> Path:
    if folder := os.environ.get("SEMGP_DATA"):
        path = Path(folder, file)
        if not path.is_file():
            raise FileNotFoundError(f"SEMGP_DATA names {folder}, which has no {file}")
        if hashlib.sha256(path.read_bytes()).hexdigest() != checksums()[file]:
            raise ValueError(f"{path}: its checksum differs from the published file's")
        return path
    pooch = require("pooch", "data")
    base = PARKINSONS_URL if file == PARKINSONS_FILE else FOLDS_URL
    registry = {file: f"sha256:{checksums()[file]}"}
    store = pooch.create(pooch.os_cache("semgp"), base, registry=registry, retry_if_failed=RETRIES)
    try:
        return Path(store.fetch(file))
    except OSError as error:
        response = getattr(error, "response", None)
        cause = type(error).__name__ if response is None else f"HTTP {response.status_code}"
        raise OSError(
            f"cannot download {base}{file} ({cause}, {1 + RETRIES} tries): try again later, or "
            "set SEMGP_DATA to a folder that holds the files"
        ) from error
