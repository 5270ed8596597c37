"""One seed gives the same model as it did before. golden.py says when a value may change."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from semgp import _core
from semgp._estimators import BY_METHOD

SCRIPT = Path(__file__).with_name("golden.py")
PINNED = json.loads(SCRIPT.with_suffix(".json").read_text())


def test_each_seeded_fit_gives_its_pinned_result():
    """One test, or each worker that got a part of it would make all the fits."""
    refitted = json.loads(subprocess.check_output([sys.executable, SCRIPT]))
    moved = {
        (name, key): (pinned, refitted[name][key])
        for name, results in PINNED.items()
        for key, pinned in results.items()
        if refitted[name][key] != pytest.approx(pinned, rel=1e-10)
    }
    assert moved == {}


def test_every_preset_and_estimator_is_pinned():
    estimators = {each.__name__.removesuffix("Regressor") for each in BY_METHOD.values()}
    assert PINNED.keys() >= {*_core.preset_names(), *estimators}
