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


@pytest.fixture(scope="module")
def refitted():
    return json.loads(subprocess.check_output([sys.executable, SCRIPT]))


@pytest.mark.parametrize("name", PINNED)
def test_a_seeded_fit_gives_its_pinned_result(name, refitted):
    for key, pinned in PINNED[name].items():
        assert refitted[name][key] == pytest.approx(pinned, rel=1e-10), key


def test_every_preset_and_estimator_is_pinned():
    estimators = {each.__name__.removesuffix("Regressor") for each in BY_METHOD.values()}
    assert PINNED.keys() >= {*_core.preset_names(), *estimators}
