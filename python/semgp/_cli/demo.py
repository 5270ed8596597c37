"""semgp demo"""

import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import train_test_split

from .. import BoostedGSGPRegressor, GSGPRegressor, SLIMRegressor, load
from .._support import rmse
from .common import Arguments, add_command


def register(commands: Any) -> None:
    add_command(commands, "demo", run, "fit real data that scikit-learn ships")


def run(_: Arguments) -> int:
    X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0, test_size=0.3)
    print("Diabetes progression (Efron et al. 2004)")
    print(f"{len(X_train)} rows to fit, {len(X_test)} held out\n")
    gsgp = GSGPRegressor(generations=200, random_state=0)
    models = {
        "baseline: the mean": DummyRegressor(),
        "baseline: random forest": RandomForestRegressor(random_state=0),
        "GSGP with dispersion": gsgp,
        "boosted GSGP": BoostedGSGPRegressor(random_state=0),
        "SLIM, 20 nodes at most": SLIMRegressor(max_nodes=20, generations=111, random_state=0),
    }
    print(f"{'':26}{'held-out RMSE':>14}{'seconds':>9}")
    for name, model in models.items():
        start = time.perf_counter()
        model.fit(X_train, y_train)
        seconds = time.perf_counter() - start
        print(f"{name:26}{rmse(y_test, model.predict(X_test)):14.1f}{seconds:9.2f}")

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "demo.semgp")
        gsgp.save(path)
        same = np.array_equal(load(path).predict(X_test), gsgp.predict(X_test))
        outcome = "the same predictions" if same else "DIFFERENT predictions"
        print(
            f"\nSaved the GSGP model ({path.stat().st_size // 1000} kB) and loaded it: {outcome}."
        )
    return 0 if same else 1
