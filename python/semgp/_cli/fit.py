"""semgp fit"""

import ast
import os
import signal
import time
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from .. import _core, preset
from .._estimators import BY_METHOD
from .._support import rmse
from .._tables import read_table
from .common import (
    Arguments,
    add_command,
    add_table_flags,
    check_output,
    expendable_output,
    note,
    read_options,
    warn_idle,
)

# Each flag, with the parameter that it sets.
_SHORTHANDS = {
    "seed": ("random_state", int, "one seed gives one model"),
    "threads": ("n_jobs", int, "default: all allowed CPUs"),
    "generations": ("generations", int, None),
    "max_time": ("max_time", float, "stop after this many seconds"),
    "max_nodes": ("max_nodes", int, "the size of a slim formula"),
}


def register(commands: Any) -> None:
    parser = add_command(commands, "fit", run, "fit a model to a table, and save it")
    add = parser.add_argument
    add("table", help="text, which may be compressed, Excel or Parquet; - is standard input")
    add("--target", metavar="NAME", help="the column to predict (default: the last)")
    add("-o", "--output", metavar="FILE", help="where to save the model")
    choose = parser.add_mutually_exclusive_group().add_argument
    choose("--method", choices=list(BY_METHOD), help="default: boosted")
    choose("--preset", choices=_core.preset_names(), metavar="NAME", help="one of %(choices)s")
    for flag, (_, kind, summary) in _SHORTHANDS.items():
        add("--" + flag.replace("_", "-"), type=kind, metavar="N", help=summary)
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="any other parameter")
    add("--cv", type=int, metavar="FOLDS", help="print the cross-validated error, and baselines")
    add("--checkpoint", metavar="FILE", help="save the run here; resume if the file exists")
    add("--checkpoint-every", type=float, default=60.0, metavar="SECONDS", help="default: 60")
    add("--progress", action="store_true", help="show a progress bar")
    add_table_flags(parser)


def _value_of(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        words = {"true": True, "false": False, "none": None}
        return text.split(",") if "," in text else words.get(text.lower(), text)


def _estimator(arguments: Arguments) -> Any:
    model = (
        preset(arguments.preset) if arguments.preset else BY_METHOD[arguments.method or "boosted"]()
    )
    known = model.get_params()
    for flag, (name, _, _) in _SHORTHANDS.items():
        value = getattr(arguments, flag)
        if value is not None and name in known:
            model.set_params(**{name: value})
        elif value is not None and flag != "seed":  # a seed is harmless where nothing is random
            raise ValueError(f"--{flag.replace('_', '-')} does not apply to {model._method}")
    for assignment in arguments.set:
        name, equals, text = assignment.partition("=")
        if not equals or name not in known:
            raise ValueError(
                f"--set {assignment}: expected NAME=VALUE, with one of {', '.join(known)}"
            )
        model.set_params(**{name: _value_of(text)})
    if arguments.checkpoint and "generations" not in known:
        raise ValueError(f"--checkpoint does not apply to {model._method}")
    if arguments.progress and "verbose" not in known:
        warn_idle("progress", f"on {model._method}")
    _core.validate(model._method, model.get_params())
    return model.set_params(verbose=True) if arguments.progress and "verbose" in known else model


def _cross_validate(model: Any, X: Any, y: Any, folds: int, seed: int | None) -> None:
    if not 2 <= folds <= len(y) // 2:
        raise ValueError(f"--cv must be between 2 and half the number of rows, got {folds}")
    X = np.asarray(X)
    linear = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 3, 7)))
    errors: dict[str, list[float]] = {model._method: [], "linear baseline": [], "mean baseline": []}
    for train, test in KFold(folds, shuffle=True, random_state=(seed or 0) % 2**32).split(X):
        fitted = [clone(each).fit(X[train], y[train]).predict(X[test]) for each in (model, linear)]
        for scores, predicted in zip(errors.values(), [*fitted, y[train].mean()], strict=True):
            scores.append(rmse(y[test], predicted))
    print(f"{folds}-fold cross-validated RMSE (mean and standard deviation):")
    for name, scores in errors.items():
        print(f"  {name:16}{np.mean(scores):12.5g}{np.std(scores):12.3g}")


def _fit(model: Any, X: Any, y: Any, checkpoint: str | None, every: float) -> int:
    """Returns the signal that stopped the fit, or 0."""
    if model._method == "knn":
        model.fit(X, y)
        return 0
    terminated: list[int] = []
    # A scheduler waits a while after SIGTERM, so the generation can end and be saved.
    before = signal.signal(signal.SIGTERM, lambda number, _: terminated.append(number))
    try:
        model.fit(
            X, y, callback=lambda _: terminated, checkpoint=checkpoint, checkpoint_every=every
        )
    except KeyboardInterrupt:
        if not model.__sklearn_is_fitted__():
            raise
        return signal.SIGINT
    finally:
        signal.signal(signal.SIGTERM, before)
    return signal.SIGTERM if terminated else 0


@expendable_output()
def run(arguments: Arguments) -> int:
    output, checkpoint = arguments.output, arguments.checkpoint
    check_output(output, arguments.table, checkpoint)
    check_output(checkpoint, arguments.table)
    model = _estimator(arguments)
    expected = [arguments.target] if arguments.target else []
    table = read_table(arguments.table, read_options(arguments), expected)
    inputs, target = table.problem(arguments.target)
    X, y = inputs if table.has_header else inputs.to_numpy(), target.to_numpy()
    print(f"{len(y)} rows, {X.shape[1]} inputs, target {target.name!r}", flush=True)
    if arguments.cv is not None:
        _cross_validate(model, X, y, arguments.cv, arguments.seed)
        if output is None:
            return 0

    start = time.perf_counter()
    stopped_by = _fit(model, X, y, checkpoint, arguments.checkpoint_every)
    if model._method != "knn":
        metric = getattr(model, "metric", "rmse").upper()
        error = model.history_["train_error"][-1]
        done = model.n_generations_
        print(f"{model._method}: training {metric} {error:.6g} after {done} generations")
    note(f"fitted in {time.perf_counter() - start:.2f} s")
    if stopped_by:
        note(
            f"stopped by {signal.Signals(stopped_by).name}"
            + ("; run the same command to resume" if checkpoint else "")
        )
    if output is None:
        note("the model was not saved: name a file with -o")
    elif not (stopped_by == signal.SIGTERM and checkpoint):
        # An unfinished model never takes the place of a finished one.
        path = f"{output}.partial" if stopped_by and os.path.isfile(output) else output
        model.save(path)
        note(f"saved {path}")
    return 128 + stopped_by if stopped_by else 0
