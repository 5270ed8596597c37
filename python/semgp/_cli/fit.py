"""semgp fit"""

import ast
import os
import re
import signal
import tempfile
import time
import warnings
from typing import Any

import pandas as pd

from .. import _core
from .._columns.cells import TEXT
from .._columns.stored import styles_of_saved_run, styles_to_go_on
from .._estimators import BY_METHOD, BoostedGSGPClassifier
from .._factory import load, preset
from .._inspect import error_name, verdict_on
from .._support import require
from .._tables import read_table
from .._tables.problem import Problem, problem_of
from .._tables.table import Table
from .common import Arguments, add_command, check_output, emit, expendable_output, note, warn_idle
from .cross_validation import cross_validate
from .output import csv_of, outputs_frame
from .table_flags import add_table_flags, read_options

# The flags that set a parameter of their own name, and those that set another.
_SAME = ("generations", "max_time", "max_nodes", "size_penalty", "noise", "loss", "quantile")
_OTHERS = {"seed": "random_state", "threads": "n_jobs", "guess": "guesses"}
# Other flags that only some methods take, with what such an estimator has.
_NEEDS = {"sigma": "noise", "front": "pick", "pick": "pick", "checkpoint": "generations"}


def register(commands: Any) -> None:
    parser = add_command(commands, "fit", run, "fit a model to a table, and save it")
    add = parser.add_argument
    add("table", help="text, which may be compressed, Excel or Parquet; - is standard input")
    add("-o", "--output", metavar="FILE", help="where to save the model; it replaces only a model")

    add = parser.add_argument_group("the target").add_argument
    add("--target", metavar="NAME", help="the column to predict (default: the last)")
    add("--classify", action="store_true", help="the target holds classes, even if it is numbers")
    add("--drop-unlabelled", action="store_true", help="leave out rows without a target")
    add("--loss", help="squared_error, absolute_error, huber, quantile, poisson or gamma")
    add("--quantile", type=float, metavar="N", help="the one that the quantile loss estimates")

    group = parser.add_argument_group("the method")
    add, choose = group.add_argument, group.add_mutually_exclusive_group().add_argument
    choose("--method", choices=list(BY_METHOD), help="default: boosted")
    choose("--preset", choices=_core.preset_names(), metavar="NAME", help="one of %(choices)s")
    add("--seed", type=int, metavar="N", help="one seed gives one model")
    add("--generations", type=int, metavar="N", help="the most that are run")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="any other parameter")
    add("--init-model", metavar="FILE", help="go on from this boosted or SLIM model")

    add = parser.add_argument_group("held-out rows").add_argument
    add("--cv", type=int, metavar="FOLDS", help="print the cross-validated error, and baselines")
    add("--cv-output", metavar="FILE", help="write the held-out predictions of --cv")
    add("--group", metavar="NAME", help="hold out the rows of a group together")
    add("--order-by", metavar="NAME", help="predict each period from those before it")

    add = parser.add_argument_group("formulas (slim and law)").add_argument
    add("--max-nodes", type=int, metavar="N", help="the size of a formula")
    add("--front", action="store_const", const=True, help="list the formulas that were kept")
    add("--pick", type=int, metavar="ROW", help="save this row of --front in the winner's place")
    add("--size-penalty", type=float, metavar="N", help="above 1, a shorter law wins")
    add("--guess", action="append", metavar="FORM", help="a law to try, such as 'a*exp(-b*t)'")
    add("--noise", help="of a law's errors: auto, absolute, relative, log or counts")
    add("--sigma", metavar="NAME", help="the column of a law's error bars")

    add = parser.add_argument_group("the run").add_argument
    add("--threads", type=int, metavar="N", help="default: all allowed CPUs")
    add("--max-time", type=float, metavar="SECONDS", help="stop after this long")
    add("--checkpoint", metavar="FILE", help="save the run here; resume if the file exists")
    add("--checkpoint-every", type=float, default=60.0, metavar="SECONDS", help="default: 60")
    add("--progress", action="store_true", help="show a progress bar")
    add_table_flags(parser)


def _value_of(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        words = {"true": True, "false": False, "none": None}
        items = [""]
        for part in re.split("(,)", text):  # a comma within brackets belongs to a formula
            if part == "," and items[-1].count("(") == items[-1].count(")"):
                items.append("")
            else:
                items[-1] += part
        return items if "," in text else words.get(text.lower(), text)


def _estimator(arguments: Arguments, classify: bool) -> Any:
    method = arguments.method or "boosted"
    model = preset(arguments.preset) if arguments.preset else BY_METHOD[method]()
    if classify and not _core.Method(model._method).classifies:
        raise ValueError(f"the target holds classes, and {model._method} cannot classify")
    model = BoostedGSGPClassifier() if classify else model
    known = model.get_params()
    for flag in (*_SAME, *_OTHERS):
        name, value = _OTHERS.get(flag, flag), getattr(arguments, flag)
        if value is not None and name in known:
            model.set_params(**{name: value})
        elif value is not None and flag != "seed":  # a seed is harmless where nothing is random
            subject = "classes" if classify else model._method
            raise ValueError(f"--{flag.replace('_', '-')} does not apply to {subject}")
    for flag, has in _NEEDS.items():
        if getattr(arguments, flag) is not None and not hasattr(model, has):
            raise ValueError(f"--{flag} does not apply to {model._method}")
    for assignment in arguments.set:
        name, equals, text = assignment.partition("=")
        if not equals or name not in known:
            raise ValueError(
                f"--set {assignment}: expected NAME=VALUE, with one of {', '.join(known)}"
            )
        model.set_params(**{name: _value_of(text)})
    model._validate()
    return model.set_params(verbose=True) if arguments.progress and "verbose" in known else model


def _read(
    arguments: Arguments, refuse_gaps: bool, first: _core.Model | None
) -> tuple[Problem, Table]:
    given = {"groups": arguments.group, "order": arguments.order_by, "sigma": arguments.sigma}
    splitters = {role: name for role, name in given.items() if name}
    expected = list(filter(None, [arguments.target, *splitters.values()]))
    table = read_table(arguments.table, read_options(arguments, first), expected)
    problem = problem_of(
        table,
        arguments.target,
        splitters=splitters,
        target_kind=TEXT if arguments.classify else None,
        refuse_gaps=refuse_gaps,
        refuse_gap_codes=True,
        keep_codes=True,
        styles=styles_of_saved_run(b"", arguments.checkpoint) or styles_to_go_on(first),
        keep=first.feature_names if first else (),
    )
    name, dtype = problem.target.name, problem.target.dtype
    if dtype.kind == "M":
        raise table.error(f"the target {name!r} holds dates: choose another with --target")
    if dtype == "category" and not (arguments.target or arguments.classify):
        raise table.error(
            f"the last column, {name!r}, is text: name the target with --target, or use --classify"
        )
    if arguments.order_by and problem.splitters["order"].dtype == "category":
        raise table.error(f"--order-by needs numbers or dates, and {arguments.order_by!r} is text")
    return problem, table


def _labels(target: pd.Series) -> pd.Series:
    """Whole numbers stay numbers, and any other label keeps its spelling."""
    if all(re.fullmatch(r"0|-?[1-9]\d{0,14}(\.0)?|0\.0", name) for name in target.cat.categories):
        return target.astype(float).astype("int64")
    if target.nunique() > max(20, len(target) / 2):
        raise ValueError(
            f"the target {target.name!r} has a new text in most rows, so it holds no classes"
        )
    return target.astype(object)


def _fit(model: Any, X: Any, y: Any, **arguments: Any) -> int:
    """Returns the signal that stopped the fit, or 0."""
    if not _core.Method(model._method).evolves:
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


def _check(arguments: Arguments, model: Any) -> None:
    """All that could fail after the fit, and can be known before."""
    output, checkpoint = arguments.output, arguments.checkpoint
    check_output(output, "model", arguments.table, checkpoint)
    check_output(checkpoint, "checkpoint", arguments.table)
    check_output(arguments.cv_output, "table of predictions", arguments.table, output, checkpoint)
    if arguments.cv_output and arguments.cv is None:
        raise ValueError("--cv-output needs --cv")
    if arguments.front or arguments.guess:
        require("sympy", "export")
    method = _core.Method(model._method)
    if arguments.init_model and (arguments.cv is not None or not method.goes_on):
        raise ValueError("--init-model needs boosted GSGP or SLIM, and no --cv: it knows the rows")
    if arguments.progress and not method.evolves:
        warn_idle("progress", f"on {model._method}")
    for flag in ("group", "order_by"):
        if getattr(arguments, flag) and arguments.cv is None and not method.holds_out:
            warn_idle(flag, f"on the fit of {model._method}, without --cv")


def _save(model: Any, output: str | None, is_wanted: bool) -> None:
    """A model other than the one that was asked for never takes the place of a file."""
    if output is None:
        note("the model was not saved: name a file with -o")
        return
    path = f"{output}.partial" if not is_wanted and os.path.isfile(output) else output
    try:
        check_output(path, "model")
        model.save(path)
    except (OSError, ValueError):
        spare = os.path.join(tempfile.mkdtemp(prefix="semgp-"), "model.semgp")
        model.save(spare)
        note(f"saved {spare} instead of {path}")
        raise
    note(f"saved {path}")


def _finish(arguments: Arguments, model: Any, stopped_by: int) -> None:
    """Saves the model, whatever else fails, and describes it."""
    resumes = bool(stopped_by and arguments.checkpoint) and model._checkpointed
    if stopped_by:
        advice = "; run the same command to resume" if resumes else ""
        note(f"stopped by {signal.Signals(stopped_by).name}{advice}")
    method = _core.Method(model._method)
    picked: Any = None
    try:
        picked = model if arguments.pick is None else model.pick(row=arguments.pick)
    except ValueError as error:
        raise ValueError(f"--pick: {error}; the model is the winner") from None
    finally:
        if not (stopped_by == signal.SIGTERM and resumes):
            _save(picked or model, arguments.output, picked is not None and not stopped_by)
    if method.evolves:
        last, count = model.history_["train_error"][-1], model.n_generations_
        measure = error_name(model._model)
        print(f"{model._method}: training {measure} {last:.6g} after {count} generations")
    if arguments.front or arguments.guess:
        print(model.front_table().dropna(axis=1, how="all").to_string(na_rep=""))
    if method.finds_laws:
        print(verdict_on(picked._model))


@expendable_output()
def run(arguments: Arguments) -> int:
    arguments.classify |= any(each.startswith("class_weight=") for each in arguments.set)
    model = _estimator(arguments, arguments.classify)  # so that a wrong flag is refused at once
    _check(arguments, model)
    first = load(arguments.init_model) if arguments.init_model else None
    problem, table = _read(arguments, model.missing == "error", first and first._model)
    X, y, by = problem.matrix, problem.target, problem.splitters
    if y.dtype == "category":
        model, y = _estimator(arguments, classify=True), _labels(y)
    print(f"{len(y)} rows, {len(X.names)} inputs, target {y.name!r}", flush=True)
    for reading in problem.readings:
        note(f"read {reading}")
    if arguments.cv is not None:
        outputs, notices = cross_validate(model, X, y, by, arguments.cv, arguments.seed or 0)
        if arguments.cv_output:
            classes = [str(name) for name in outputs] if y.dtype != float else []
            found = outputs_frame(outputs.to_numpy(), outputs.index, classes, with_chances=True)
            emit(csv_of(table, found), arguments.cv_output)
        if arguments.output is None:  # or the fit to all rows gives its own
            for notice in notices:
                warnings.warn(str(notice.message), stacklevel=1)
            return 0
    if not _core.Method(model._method).holds_out:
        by = {role: values for role, values in by.items() if role == "sigma"}

    start = time.perf_counter()
    saving = {"checkpoint": arguments.checkpoint, "checkpoint_every": arguments.checkpoint_every}
    going_on = {"init_model": first} if first else {}
    stopped_by = _fit(model, X, y, **going_on, **saving, **by)
    note(f"fitted in {time.perf_counter() - start:.2f} s")
    _finish(arguments, model, stopped_by)
    return 128 + stopped_by if stopped_by else 0
