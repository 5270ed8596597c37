"""semgp fit"""

import ast
import os
import signal
import time
from typing import Any

import pandas as pd

from .. import _core
from .._estimators import BY_METHOD, BoostedGSGPClassifier
from .._factory import preset
from .._inspect import Kind, error_name, settings_of, verdict_on, with_note
from .._tables import Problem, problem_of, read_table
from .common import Arguments, add_command, check_output, expendable_output, note, warn_idle
from .cross_validation import cross_validate
from .table_flags import add_table_flags, read_options

# Each flag, with the parameter that it sets.
_SHORTHANDS = {
    "seed": ("random_state", int, "one seed gives one model"),
    "threads": ("n_jobs", int, "default: all allowed CPUs"),
    "generations": ("generations", int, None),
    "max_time": ("max_time", float, "stop after this many seconds"),
    "max_nodes": ("max_nodes", int, "the size of a formula of slim or law"),
    "loss": ("loss", str, "squared_error, absolute_error, huber, quantile, poisson or gamma"),
    "quantile": ("quantile", float, "the one that the quantile loss estimates"),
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
        add(
            "--" + flag.replace("_", "-"),
            type=kind,
            metavar="NAME" if kind is str else "N",
            help=summary,
        )
    add("--classify", action="store_true", help="the target holds classes, even if it is numbers")
    add("--text", nargs="+", action="extend", metavar="NAME", help="read these columns as text")
    add("--drop-unlabelled", action="store_true", help="leave out rows without a target")
    split = parser.add_mutually_exclusive_group().add_argument
    split("--group", metavar="NAME", help="hold out the rows of a group together")
    split("--order-by", metavar="NAME", help="hold out the rows that come last")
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


def _estimator(arguments: Arguments, classify: bool) -> Any:
    model = (
        preset(arguments.preset) if arguments.preset else BY_METHOD[arguments.method or "boosted"]()
    )
    if classify and model._method != "boosted":
        raise ValueError(f"the target holds classes, and {model._method} cannot classify")
    model = BoostedGSGPClassifier() if classify else model
    known = model.get_params()
    for flag, (name, _, _) in _SHORTHANDS.items():
        value = getattr(arguments, flag)
        if value is not None and name in known:
            model.set_params(**{name: value})
        elif value is not None and flag != "seed":  # a seed is harmless where nothing is random
            subject = "classes" if classify else model._method
            raise ValueError(f"--{flag.replace('_', '-')} does not apply to {subject}")
    for assignment in arguments.set:
        name, equals, text = assignment.partition("=")
        if not equals or name not in known:
            raise ValueError(
                f"--set {assignment}: expected NAME=VALUE, with one of {', '.join(known)}"
            )
        model.set_params(**{name: _value_of(text)})
    if arguments.checkpoint and "generations" not in known:
        raise ValueError(f"--checkpoint does not apply to {model._method}")
    _core.validate(model._method, model.get_params())
    return model.set_params(verbose=True) if arguments.progress and "verbose" in known else model


def _read(arguments: Arguments, refuse_gaps: bool) -> tuple[Problem, bool]:
    """The problem, and whether its table has a header."""
    splitter = arguments.group or arguments.order_by
    expected = list(filter(None, [arguments.target, splitter]))
    table = read_table(arguments.table, read_options(arguments), expected)
    problem = problem_of(
        table,
        arguments.target,
        splitter=splitter,
        splitter_kind=Kind.TEXT if arguments.group else None,
        target_kind=None,
        refuse_gaps=refuse_gaps,
    )
    name, dtype = problem.target.name, problem.target.dtype
    if dtype.kind == "M":
        raise table.error(f"the target {name!r} holds dates: choose another with --target")
    if dtype == "category" and not (arguments.target or arguments.classify):
        raise table.error(f"the last column, {name!r}, is text: name the target with --target")
    if arguments.order_by and getattr(problem.splitter, "dtype", None) == "category":
        raise table.error(f"--order-by needs numbers or dates, and {splitter!r} is text")
    return problem, table.has_header


def _labels(target: pd.Series) -> pd.Series:
    if target.dtype != "category":
        return target.astype("int64") if (target % 1 == 0).all() else target.astype(str)
    if target.nunique() > max(20, len(target) / 2):
        raise ValueError(
            f"the target {target.name!r} has a new text in most rows, so it holds no classes"
        )
    return target.astype(object)


def _fit(model: Any, X: Any, y: Any, **arguments: Any) -> int:
    """Returns the signal that stopped the fit, or 0."""
    if model._method == "knn":
        model.fit(X, y)
        return 0
    terminated: list[int] = []
    # A scheduler waits a while after SIGTERM, so the generation can end and be saved.
    before = signal.signal(signal.SIGTERM, lambda number, _: terminated.append(number))
    try:
        model.fit(X, y, callback=lambda _: terminated, **arguments)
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
    model = _estimator(arguments, arguments.classify)  # so that a wrong flag is refused at once
    if arguments.progress and model._method == "knn":
        warn_idle("progress", "on knn")
    problem, named = _read(arguments, model.missing == "error")
    X, y = problem.inputs, problem.target
    if arguments.classify or y.dtype == "category":
        model, y = _estimator(arguments, classify=True), _labels(y)
    print(f"{len(y)} rows, {X.shape[1]} inputs, target {y.name!r}", flush=True)
    for reading in problem.readings:
        note(f"read {reading}")
    X = X if named else X.set_axis(range(X.shape[1]), axis=1)
    by = (
        {}
        if problem.splitter is None
        else {"groups" if arguments.group else "order": problem.splitter}
    )
    if arguments.cv is not None:
        cross_validate(model, X, y, by, arguments.cv, arguments.seed or 0)
        if output is None:
            return 0
    if by and model._method != "boosted":
        if arguments.cv is None:
            warn_idle(
                "group" if arguments.group else "order_by",
                "without --cv, but to leave its column out",
            )
        by = {}

    start = time.perf_counter()
    stopped_by = _fit(
        model, X, y, checkpoint=checkpoint, checkpoint_every=arguments.checkpoint_every, **by
    )
    # New rows are read as these were.
    for name, value in (("na", arguments.na), ("date_order", problem.date_order)):
        model._adopt(with_note(model._model, name, value) if value else model._model)
    if model._method != "knn":
        measure = error_name(settings_of(model._model))
        error, count = model.history_["train_error"][-1], model.n_generations_
        print(f"{model._method}: training {measure} {error:.6g} after {count} generations")
    if model._method == "law":
        print(verdict_on(model._model))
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
