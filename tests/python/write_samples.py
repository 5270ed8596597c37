"""Adds to tests/samples/VERSION what this release stores, which later ones must open.

It leaves the files that are there as they are, and runs under every release, so a kind of sample
that is added later can be written for the old ones too.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# Every processor can resume from these kernels.
os.environ["SEMGP_KERNELS"] = "baseline"

import numpy as np

import semgp
from sample_tables import tables
from samples import SAMPLES, as_json, estimator_of, fit_arguments, new_rows, report_on

FOLDER = SAMPLES / semgp.__version__
RELEASE = tuple(int(part) for part in semgp.__version__.split("."))
FIRST, SECOND, THIRD, FOURTH = (0, 1, 0), (0, 2, 0), (0, 3, 0), (0, 4, 0)

STUDY = """\
repeats = 1
datasets = [{ file = "rows.csv" }]
splits = { kind = "kfold", folds = 2 }

[[methods]]
"""
STUDIES = {
    "study": """\
estimator = "RVMRegressor"
params = { generations = 5, eval_neighbors = [1, 3], record_mdd = true }
""",
    "own-study": """\
estimator = "GSGPRegressor"
operator = "own_operator.py:nudge"
params = { generations = 5, population_size = 6, metric = "mae" }
""",
}
OPERATOR = """\
def nudge(breeding):
    return breeding.parent(breeding.select()) + (breeding.random_tree().logistic() - 0.5)
"""


def case(since, estimator, params, table, **more):
    params = {"random_state": 0} | params
    return {"since": since, "estimator": estimator, "params": params, "table": table, **more}


def bred(since, estimator, table="curve.csv", **params):
    params = {"population_size": 6, "generations": 4} | params
    inputs = {"inputs": ["a", "b"], "new": "curve-new.csv"} if table == "curve.csv" else {}
    return case(since, estimator, params, table, **inputs)


def gsgp(since, **params):
    """Dispersion follows `generations`, so with it a run that is made longer takes a new path."""
    return bred(since, "GSGPRegressor", dispersion=0, **params)


def on_curve(since, estimator, params, **more):
    more = {"inputs": ["a", "b"], "new": "curve-new.csv"} | more
    return case(since, estimator, {"generations": 4} | params, "curve.csv", **more)


def boosted(since, params=(), **more):
    return on_curve(since, "BoostedGSGPRegressor", dict(params), **more)


def classifier(target):
    return on_curve(SECOND, "BoostedGSGPClassifier", {}, target=target)


def law(since, target, **params):
    return on_curve(since, "LawRegressor", {"generations": 1} | params, target=target)


def command(since, table, *flags):
    return {"since": since, "table": f"{table}.csv", "new": f"{table}-new.csv", "flags": flags}


def from_command_line(since, table, *flags):
    return command(since, table, *flags, "--generations=12", "--set=early_stopping=False")


def resumed_command(since, table, *flags):
    params = ["population_size=6", "dispersion=0"]
    return command(since, table, *flags, "--method=gsgp", *(f"--set={each}" for each in params))


UNSTOPPED = {"generations": 12, "early_stopping": False}
GUESSES = ["k*exp(-r*a) + c", "p*a + q"]
CODES = ["--na", "-999", "lost", "--date-order", "dmy"]
HOOKS = {"fitness": "worst_row", "selection": "better_half", "init": "two_trees"}

MODELS = {
    "date-counts": case(
        FIRST, "BoostedGSGPRegressor", UNSTOPPED, "days.csv", units={"day": "s"}, new="days-new.csv"
    ),
    "short-years": case(
        SECOND, "BoostedGSGPRegressor", UNSTOPPED, "sales.csv", new="sales-new.csv"
    ),
    "named-zone": case(
        SECOND,
        "BoostedGSGPRegressor",
        UNSTOPPED,
        "sales.csv",
        inputs=["seen"],
        zones={"seen": "Europe/Berlin"},
        new="sales-new.csv",
    ),
    "gap-codes": from_command_line(SECOND, "log", *CODES),
    "clock-times": from_command_line(THIRD, "shifts", *CODES),
    "rare-level": case(SECOND, "BoostedGSGPRegressor", UNSTOPPED, "woods.csv", new="woods-new.csv"),
    "integer-labels": classifier("grade"),
    "bool-labels": classifier("high"),
    "text-labels": classifier("word"),
    "class-weights": on_curve(
        FOURTH, "BoostedGSGPClassifier", {"class_weight": {"007": 3.0}}, target="word"
    ),
    "law-exact": law(SECOND, "product"),
    "law-guesses": law(THIRD, "decay", guesses=GUESSES, noise="relative"),
    "law-picked": law(THIRD, "decay", guesses=GUESSES) | {"pick": "guess"},
    "single": boosted(THIRD, UNSTOPPED, compress={"max_terms": 8, "precision": "single"}),
    "declared": case(
        FOURTH,
        "BoostedGSGPRegressor",
        UNSTOPPED | {"columns": {"batch": "text"}},
        "curve.csv",
        inputs=["a", "batch"],
        new="curve-new.csv",
    ),
    "first": boosted(FIRST, UNSTOPPED) | {"table": "curve-start.csv"},
}
RUNS = {
    # Large enough to be folded, where a release can.
    "pooled": gsgp(FIRST, table="hundred.csv", tree_pool=6, crossover_rate=0),
    "operator": gsgp(FIRST, custom_operator="nudge"),
    "hooks": gsgp(SECOND, custom_operator="nudge", **HOOKS),
    "gp-hooks": bred(SECOND, "GPRegressor", population_size=12, generations=1, **HOOKS),
    "rvm-curve": bred(FIRST, "RVMRegressor", n_neighbors=2),
    "survival": gsgp(THIRD, survival="fittest"),
    "slim-hook": bred(THIRD, "SLIMRegressor", variant="+sig2", custom_operator="swap_blocks"),
    "slim-selection": bred(
        SECOND, "SLIMRegressor", variant="*abs", inflate_rate=0.8, selection="better_half"
    ),
    "own-function": gsgp(FOURTH, functions=["add", "mul", "gauss(a) = exp(-a**2)"]),
    "slim-growing": case(
        FOURTH,
        "SLIMRegressor",
        {"generations": 113, "max_nodes": 400},
        "hundred.csv",
        inputs=["a", "b"],
        new="curve-new.csv",
        end=150,
    ),
    "dates": gsgp(SECOND, table="sales.csv") | {"new": "sales-new.csv"},
    "slim-unfinished": on_curve(FIRST, "SLIMRegressor", {"generations": 2, "chains": 2}),
    "law-unfinished": law(SECOND, "knotty") | {"end": 4},
    "law-exact": law(SECOND, "product") | {"end": 2},
    "law-guesses": law(THIRD, "decay", guesses=GUESSES) | {"end": 2},
    "boosted-folds": boosted(FIRST),
    "boosted-unstopped": boosted(FIRST, {"early_stopping": False}),
    "boosted-wide": case(FIRST, "BoostedGSGPRegressor", {"generations": 1}, "wide.csv"),
    "boosted-classes": classifier("word"),
    "boosted-order": boosted(SECOND, by={"order": "turn"}),
    "boosted-groups": boosted(SECOND, by={"groups": "batch"}),
    "boosted-eval": boosted(THIRD, {"early_stopping": "eval_set"}, eval_set="curve-new.csv"),
    "boosted-watched": boosted(FIRST, eval_set="curve-new.csv"),
    "boosted-levels": case(THIRD, "BoostedGSGPRegressor", {"generations": 4}, "stalls.csv"),
    "boosted-init": boosted(THIRD, {"generations": 10}, init_model="first.semgp"),
}
COMMANDS = {
    "command-dates": resumed_command(SECOND, "sales"),
    "command-codes": resumed_command(SECOND, "log", *CODES),
    "command-times": resumed_command(THIRD, "shifts", *CODES),
}
END = 24


def lacking(cases, suffix):
    """The cases of this release that have no record yet. Their tables are written on the way."""
    made = tables()
    for name, record in cases.items():
        path = FOLDER / f"{name}.{suffix}.json"
        if record.get("since", FIRST) > RELEASE or path.exists():
            continue
        for table in (record.get(key) for key in ("table", "new", "eval_set")):
            if table and not (FOLDER / table).exists():
                made[table].to_csv(FOLDER / table, index=False)
        yield name, {key: record[key] for key in record if key != "since"}, path


def described(model):
    return {"estimator": type(model).__name__, "params": model.get_params()}


def history_of(model):
    return {name: series.tolist() for name, series in model.history_.items()}


def run_command(record, output, *flags):
    words = ["fit", FOLDER / record["table"], "-o", output, *record["flags"], "--seed=0", *flags]
    subprocess.run([sys.executable, "-m", "semgp", *words], check=True, capture_output=True)
    return report_on(semgp.load(output), new_rows(FOLDER, record))


def write_command(name, record):
    path, longer = FOLDER / f"{name}.checkpoint", f"--generations={END}"
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "model.semgp")
        run_command(record, output, "--generations=4", "--checkpoint", path)
        copy = shutil.copyfile(path, Path(scratch, "run"))
        report = run_command(record, output, longer, "--checkpoint", copy)
        assert report == run_command(record, output, longer), name
    return record | {"end": END, "report": report}


def write_model(name, record):
    path = FOLDER / f"{name}.semgp"
    if "flags" in record:
        run_command(record, path)
    else:
        arguments = fit_arguments(FOLDER, record)
        model = estimator_of(record).fit(**arguments)
        if "compress" in record:
            model = model.compress(arguments["X"], **record["compress"])
        if "pick" in record:
            model = model.pick(row=model.front_table()["kind"].tolist().index(record["pick"]))
        model.save(path)
    model = semgp.load(path)
    return record | described(model) | {"report": report_on(model, new_rows(FOLDER, record))}


def write_run(name, record):
    path, arguments = FOLDER / f"{name}.checkpoint", fit_arguments(FOLDER, record)
    X, end = new_rows(FOLDER, record), record.get("end", END)
    is_new = not path.exists()
    if is_new:
        estimator_of(record).fit(**arguments, checkpoint=path)
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copyfile(path, Path(scratch, "run"))
        saved = estimator_of(record).fit(**arguments, checkpoint=copy)
        record = record | described(saved) | {"end": end}
        record["saved"] = {"history": history_of(saved), "report": report_on(saved, X)}
        if record["estimator"] in ("GSGPRegressor", "GPRegressor", "RVMRegressor") or (
            record["params"].get("variant", "anneal") != "anneal"
        ):
            ended = estimator_of(record, generations=end).fit(**arguments, checkpoint=copy)
            record["ended"] = {"history": history_of(ended), "report": report_on(ended, X)}
            errors = ended.history_["train_error"]
            assert errors[-1] < errors[saved.n_generations_], f"{name} shows nothing of its state"
            if is_new and not record["params"].get("dispersion"):
                unbroken = estimator_of(record, generations=end).fit(**arguments)
                assert history_of(unbroken) == history_of(ended), name
    return record


def write_study(name, method):
    if name == "own-study":
        (FOLDER / "own_operator.py").write_text(OPERATOR)
    (FOLDER / f"{name}.toml").write_text(STUDY + method)
    semgp.bench.run(FOLDER / f"{name}.toml", FOLDER / name, progress=False)
    return semgp.bench.results(FOLDER / name)["test_rmse"].tolist()


def write_basics():
    """A model and a run of each estimator. Every earlier release has them already."""
    from support import FOLDED, NAMES, make_data, messy_table, shop_table, small

    X, y = make_data(12, 2)
    np.savetxt(FOLDER / "rows.csv", np.c_[X, y], delimiter=",")
    expected = {}
    for name in [*NAMES, "law"]:
        model = small(name)
        if name == "knn":
            model.fit(X, y)
        else:
            model.set_params(generations=4)
            if "population_size" in model.get_params():
                model.set_params(population_size=6)
            model.fit(X, y, checkpoint=FOLDER / f"{name}.checkpoint")
        model.save(FOLDER / f"{name}.semgp")
        expected[name] = described(model) | {
            "predictions": model.predict(X + 0.1).tolist(),
            "train_error": list(getattr(model, "history_", {}).get("train_error", ())),
        }
    table, mass = messy_table(60)
    table.to_csv(FOLDER / "table.csv", index=False)
    classes = semgp.BoostedGSGPClassifier(generations=4, random_state=0)
    classes.fit(table, np.digitize(mass, [9, 15]) * 10).save(FOLDER / "classes.semgp")
    np.savetxt(FOLDER / "classes.csv", classes.predict_proba(table), delimiter=",")
    shops, takings, _ = shop_table(20, 6)
    shops.assign(sales=takings).to_csv(FOLDER / "shops.csv", index=False)
    levels = semgp.BoostedGSGPRegressor(generations=6, random_state=0).fit(shops, takings)
    levels.save(FOLDER / "levels.semgp")
    np.savetxt(FOLDER / "levels.csv", levels.predict(shops))
    semgp.GSGPRegressor(**FOLDED, generations=4).fit(
        *make_data(100), checkpoint=FOLDER / "folded.checkpoint"
    )
    test_errors = write_study("study", STUDIES["study"])
    (FOLDER / "expected.json").write_text(json.dumps({"models": expected, "study": test_errors}))


def basic_runs():
    models = json.loads((FOLDER / "expected.json").read_text())["models"]
    return {
        name: {"estimator": each["estimator"], "params": each["params"], "table": "rows.csv"}
        for name, each in models.items()
        if name != "knn"
    }


if __name__ == "__main__":
    if not FOLDER.exists():
        FOLDER.mkdir()
        write_basics()
    for name, record, path in lacking(MODELS, "model"):
        path.write_text(as_json(write_model(name, record)))
    for name, record, path in lacking(basic_runs() | RUNS, "run"):
        path.write_text(as_json(write_run(name, record)))
    for name, record, path in lacking(COMMANDS, "command"):
        path.write_text(as_json(write_command(name, record)))
    if not (FOLDER / "own-study").exists():
        (FOLDER / "own-study.json").write_text(
            as_json(write_study("own-study", STUDIES["own-study"]))
        )
