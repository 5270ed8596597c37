"""semgp fit"""

import ast
import dataclasses
import os
import re
import signal
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from .. import _core
from .._columns.cells import TEXT
from .._columns.stored import styles_of_saved_run, styles_to_go_on, with_gap_codes, with_styles
from .._estimators import BY_METHOD, BoostedGSGPClassifier
from .._factory import load, preset
from .._inspect import error_name, names_of, verdict_on
from .._tables import LAST, Problem, Table, problem_of, read_table
from .common import Arguments, add_command, check_output, emit, expendable_output, note, warn_idle
from .cross_validation import cross_validate
from .output import csv_of, outputs_frame
from .table_flags import add_table_flags, read_options

# Each flag, with the parameter that it sets.
_SHORTHANDS = {
    "seed": ("random_state", int, "one seed gives one model"),
    "threads": ("n_jobs", int, "default: all allowed CPUs"),
    "generations": ("generations", int, None),
    "max_time": ("max_time", float, "stop after this many seconds"),
    "max_nodes": ("max_nodes", int, "the size of a formula of slim or law"),
    "size_penalty": ("size_penalty", float, "above 1, a shorter law wins"),
    "noise": ("noise", str, "of a law's errors: auto, absolute, relative or log"),
    "loss": ("loss", str, "squared_error, absolute_error, huber, quantile, poisson or gamma"),
    "quantile": ("quantile", float, "the one that the quantile loss estimates"),
}
# Other flags that only some methods take, with what such an estimator has.
_NEEDS = {"guess": "guesses", "sigma": "noise", "front": "pick", "pick": "pick"}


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
    add("--guess", action="append", metavar="FORM", help="a law to try, such as 'a*exp(-b*t)'")
    add("--sigma", metavar="NAME", help="the column of a law's error bars")
    add("--front", action="store_const", const=True, help="list the formulas that slim or law kept")
    add("--pick", type=int, metavar="ROW", help="save this row of --front in the winner's place")
    add("--classify", action="store_true", help="the target holds classes, even if it is numbers")
    add("--text", nargs="+", action="extend", metavar="NAME", help="read these columns as text")
    add("--drop-unlabelled", action="store_true", help="leave out rows without a target")
    add("--group", metavar="NAME", help="hold out the rows of a group together")
    add("--order-by", metavar="NAME", help="hold out the rows that come last")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="any other parameter")
    add("--cv", type=int, metavar="FOLDS", help="print the cross-validated error, and baselines")
    add("--cv-output", metavar="FILE", help="write the held-out predictions of --cv")
    add("--init-model", metavar="FILE", help="keep this model, and add terms for what it misses")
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
    if classify and not _core.Method(model._method).classifies:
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
    for flag, has in _NEEDS.items():
        if getattr(arguments, flag) is not None and not hasattr(model, has):
            raise ValueError(f"--{flag} does not apply to {model._method}")
    if arguments.guess:
        model.set_params(guesses=arguments.guess)
    for assignment in arguments.set:
        name, equals, text = assignment.partition("=")
        if not equals or name not in known:
            raise ValueError(
                f"--set {assignment}: expected NAME=VALUE, with one of {', '.join(known)}"
            )
        model.set_params(**{name: _value_of(text)})
    if arguments.checkpoint and "generations" not in known:
        raise ValueError(f"--checkpoint does not apply to {model._method}")
    model._validate()
    return model.set_params(verbose=True) if arguments.progress and "verbose" in known else model


def _read(
    arguments: Arguments, refuse_gaps: bool, first: _core.Model | None
) -> tuple[Problem, Table]:
    given = {"groups": arguments.group, "order": arguments.order_by, "sigma": arguments.sigma}
    splitters = {role: name for role, name in given.items() if name}
    expected = list(filter(None, [arguments.target, *splitters.values()]))
    # Classes keep their spelling. Only the table can tell which column is last beside others.
    verbatim = [arguments.target or LAST] * arguments.classify
    is_known = not arguments.classify or arguments.target or not (arguments.drop or splitters)
    options, styles = read_options(arguments), styles_to_go_on(first)
    if first:
        options = dataclasses.replace(options, na=(*options.na, *styles[0].na))
        verbatim += [
            name for name, s in zip(names_of(first), styles, strict=True) if s.kind == TEXT
        ]
    table = read_table(arguments.table, options, expected, verbatim if is_known else None)
    problem = problem_of(
        table,
        arguments.target,
        splitters=splitters,
        target_kind=TEXT if arguments.classify else None,
        refuse_gaps=refuse_gaps,
        styles=styles_of_saved_run(b"", arguments.checkpoint) or styles,
    )
    name, dtype = problem.target.name, problem.target.dtype
    if dtype.kind == "M":
        raise table.error(f"the target {name!r} holds dates: choose another with --target")
    if dtype == "category" and not (arguments.target or arguments.classify):
        raise table.error(f"the last column, {name!r}, is text: name the target with --target")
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


@contextmanager
def _counting_columns_from_one() -> Iterator[None]:
    """The engine counts columns without names from 0, and a table's user from 1."""
    show = warnings.showwarning

    def renumbered(message: Any, *place: Any, **more: Any) -> None:
        show(
            re.sub(r"^column (\d+)", lambda n: f"column {int(n[1]) + 1}", str(message)),
            *place,
            **more,
        )

    with warnings.catch_warnings():
        warnings.showwarning = renumbered
        yield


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


@expendable_output()
def run(arguments: Arguments) -> int:
    output, checkpoint = arguments.output, arguments.checkpoint
    check_output(output, arguments.table, checkpoint)
    check_output(checkpoint, arguments.table)
    check_output(arguments.cv_output, arguments.table, output, checkpoint)
    if arguments.cv_output and arguments.cv is None:
        raise ValueError("--cv-output needs --cv")
    if arguments.sigma and arguments.cv is not None:
        raise ValueError("--cv cannot weigh rows, so it does not take --sigma")
    model = _estimator(arguments, arguments.classify)  # so that a wrong flag is refused at once
    method = _core.Method(model._method)
    if arguments.progress and not method.evolves:
        warn_idle("progress", f"on {model._method}")
    if arguments.init_model and (arguments.cv is not None or not method.goes_on):
        raise ValueError(
            "--init-model needs boosted GSGP, and no --cv: it has seen the held-out rows"
        )
    first = load(arguments.init_model) if arguments.init_model else None
    problem, table = _read(arguments, model.missing == "error", first and first._model)
    X, y = problem.inputs, problem.target
    if arguments.classify or y.dtype == "category":
        model, y = _estimator(arguments, classify=True), _labels(y)
    print(f"{len(y)} rows, {X.shape[1]} inputs, target {y.name!r}", flush=True)
    for reading in problem.readings:
        note(f"read {reading}")
    X = X if table.has_header else X.set_axis(range(X.shape[1]), axis=1)
    by = dict(problem.splitters)
    bars = {"sigma": by.pop("sigma")} if arguments.sigma else {}
    if arguments.cv is not None:
        outputs = cross_validate(model, X, y, by, arguments.cv, arguments.seed or 0)
        if arguments.cv_output:
            classes = [str(name) for name in outputs] if y.dtype != float else []
            found = outputs_frame(outputs.to_numpy(), outputs.index, classes, with_chances=True)
            emit(csv_of(table, found), arguments.cv_output)
        if output is None:
            return 0
    if not method.holds_out:
        for role in by if arguments.cv is None else ():
            flag = "group" if role == "groups" else "order_by"
            warn_idle(flag, "without --cv, but to leave its column out")
        by = {}

    start = time.perf_counter()
    saving = {"checkpoint": checkpoint, "checkpoint_every": arguments.checkpoint_every}
    with _counting_columns_from_one():
        stopped_by = _fit(model, X, y, init_model=first, **saving, **by, **bars)
    if method.evolves:
        error, count = model.history_["train_error"][-1], model.n_generations_
        measure = error_name(model._model)
        print(f"{model._method}: training {measure} {error:.6g} after {count} generations")
    if arguments.front or arguments.guess:
        print(model.front_table().dropna(axis=1, how="all").to_string(na_rep=""))
    if arguments.pick is not None:
        model = model.pick(row=arguments.pick)
    # New rows are read as these were.
    model._adopt(with_gap_codes(with_styles(model._model, problem.styles), table.options.na))
    if method.finds_laws:
        print(verdict_on(model._model))
    resumes = bool(stopped_by and checkpoint) and model._checkpointed
    note(f"fitted in {time.perf_counter() - start:.2f} s")
    if stopped_by:
        note(
            f"stopped by {signal.Signals(stopped_by).name}"
            + ("; run the same command to resume" if resumes else "")
        )
    if output is None:
        note("the model was not saved: name a file with -o")
    elif not (stopped_by == signal.SIGTERM and resumes):
        # An unfinished model never takes the place of a finished one.
        path = f"{output}.partial" if stopped_by and os.path.isfile(output) else output
        model.save(path)
        note(f"saved {path}")
    return 128 + stopped_by if stopped_by else 0
