"""Writes what this release stores into tests/samples/VERSION, which later ones must open."""

import json
import os
import pickle

# Every processor can resume from these kernels.
os.environ["SEMGP_KERNELS"] = "baseline"

import numpy as np

import semgp
from support import FOLDED, NAMES, SAMPLES, make_data, messy_table, shop_table, small

STUDY = """\
repeats = 1
datasets = [{ file = "rows.csv" }]
splits = { kind = "kfold", folds = 2 }

[[methods]]
estimator = "RVMRegressor"
params = { generations = 5, eval_neighbors = [1, 3], record_mdd = true }
"""

if __name__ == "__main__":
    folder = SAMPLES / semgp.__version__
    folder.mkdir()
    X, y = make_data(12, 2)
    np.savetxt(folder / "rows.csv", np.c_[X, y], delimiter=",")
    expected = {}
    for name in [*NAMES, "law"]:
        model = small(name)
        if name == "knn":
            model.fit(X, y)
        else:
            model.set_params(generations=4, **({} if name == "law" else {"population_size": 6}))
            model.fit(X, y, checkpoint=folder / f"{name}.checkpoint")
        model.save(folder / f"{name}.semgp")
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model))
        expected[name] = {
            "estimator": type(model).__name__,
            "params": model.get_params(),
            "predictions": model.predict(X + 0.1).tolist(),
            "train_error": list(getattr(model, "history_", {}).get("train_error", ())),
        }
    table, mass = messy_table(60)
    table.to_csv(folder / "table.csv", index=False)
    classifier = semgp.BoostedGSGPClassifier(generations=4, random_state=0)
    classifier.fit(table, np.digitize(mass, [9, 15]) * 10).save(folder / "classes.semgp")
    np.savetxt(folder / "classes.csv", classifier.predict_proba(table), delimiter=",")
    shops, sales, _ = shop_table(20, 6)
    shops.assign(sales=sales).to_csv(folder / "shops.csv", index=False)
    levels = semgp.BoostedGSGPRegressor(generations=6, random_state=0).fit(shops, sales)
    levels.save(folder / "levels.semgp")
    np.savetxt(folder / "levels.csv", levels.predict(shops))
    semgp.GSGPRegressor(**FOLDED, generations=4).fit(
        *make_data(100), checkpoint=folder / "folded.checkpoint"
    )
    (folder / "study.toml").write_text(STUDY)
    semgp.bench.run(folder / "study.toml", folder / "study", progress=False)
    test_errors = semgp.bench.results(folder / "study")["test_rmse"].tolist()
    (folder / "expected.json").write_text(json.dumps({"models": expected, "study": test_errors}))
