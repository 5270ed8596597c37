"""semgp show and export: the commands that need only a saved model."""

import contextlib
import json
import math
from typing import Any

from .. import _core, _export
from .._columns.stored import zones_of
from .._config import thread_count
from .._inspect import error_name, load_model, names_of, settings_of, verdict_on
from .common import Arguments, add_command, check_output, emit, note

_MAIN_INPUTS = 5
# The others are their methods in capitals.
_ESTIMATORS = {"boosted": "BoostedGSGP", "law": "Law", "slim_gsgp": "SLIMGSGP"}


def register(commands: Any) -> None:
    add_command(commands, "show", show, "describe a saved model").add_argument("model")
    add = add_command(
        commands, "export", export, "write a model as a formula or as code"
    ).add_argument
    add("model")
    forms = ["text", "latex", "c", "python", "numpy", "spreadsheet"]
    add("--to", choices=forms, default="text", help="default: text")
    rounding = "round the numbers of text and latex, to more digits where they need them"
    add("--digits", type=int, choices=range(1, 18), metavar="N", help=rounding)
    add("--name", help="takes the place of semgp in the symbols of C")
    add("--gradient", action="store_true", help="add the gradient to C")
    add("-o", "--output", metavar="FILE", help="default: standard output")


def _changed_settings(model: _core.Model) -> str:
    settings, defaults = settings_of(model), json.loads(json.dumps(_core.defaults(model.method)))
    defaults |= {"loss": "log_loss"} if model.classes else {}
    changed = {name: value for name, value in settings.items() if value != defaults.get(name)}
    return ", ".join(
        f"{name}={tuple(v) if isinstance(v, list) else v!r}" for name, v in sorted(changed.items())
    )


def _show_fit(model: _core.Model) -> None:
    summary = _core.summary_of(model)
    if summary["target"]:
        print(f"target: {summary['target']!r}")
    if model.classes:
        print(f"classes: {', '.join(map(repr, model.classes))}")
    errors = {
        "in training": summary["train_error"],
        "on held-out rows": summary["validation_error"],
    }
    if known := [
        f"{value:.6g} {where}" for where, value in errors.items() if not math.isnan(value)
    ]:
        print(f"{error_name(model)}: {', '.join(known)}")
    if not math.isnan(summary["target_spread"]):
        shares = zip(model.importances(thread_count(None)), names_of(model), strict=True)
        main = sorted(shares, key=lambda pair: -pair[0])[:_MAIN_INPUTS]
        listed = ", ".join(f"{name!r} {share:.0%}" for share, name in main if share)
        print(f"main inputs: {listed or 'none'}")


def show(arguments: Arguments) -> None:
    model = load_model(arguments.model)
    names, used = names_of(model), set(model.used_features)
    estimator = _ESTIMATORS.get(model.method, model.method.upper())
    estimator += "Classifier" if model.classes else "Regressor"
    print(f"method: {model.method} ({estimator})")
    print(f"inputs: {', '.join(map(repr, names))}")
    if unused := [name for j, name in enumerate(names) if j not in used]:
        print(f"unused: {', '.join(map(repr, unused))}")
    _show_fit(model)
    if _core.Method(model.method).finds_laws:
        print(verdict_on(model))
    if model.neighbor_count:
        print(f"size: {len(model.training_rows):,} training rows, k = {model.neighbor_count}")
    else:
        flat = _export.size_text(model.formula_size)
        print(f"size: {model.node_count:,} nodes as stored, {flat} as a flat formula")
        if model.is_single:
            print("precision: single")
        if model.formula_size <= _export.READABLE_NODES:
            with contextlib.suppress(ImportError):  # the formula is a bonus, and needs SymPy
                formula = _export.to_text(model, 4, to_read=True)
                print(f"formula, to 0.1% of the target's spread: {formula}")
                print(*(f"  {line}\n" for line in _export.legend_of(model)), sep="", end="")
    print(f"parameters: {estimator}({_changed_settings(model)})")


def export(arguments: Arguments) -> None:
    kinds = {"c": "c export", "python": "python export", "numpy": "python export"}
    check_output(arguments.output, kinds.get(arguments.to, "formula"), arguments.model)
    model = load_model(arguments.model)
    if (arguments.name or arguments.gradient) and arguments.to != "c":
        raise ValueError("--name and --gradient apply to c alone")
    if arguments.to in ("text", "latex"):
        write = _export.to_text if arguments.to == "text" else _export.to_latex
        text = write(model, arguments.digits)
        for line in _export.legend_of(model):
            note(line)
    elif arguments.digits:
        raise ValueError("--digits applies to text and latex alone")
    elif arguments.to == "spreadsheet":
        text = _export.to_spreadsheet(model)
        for name, zone in zones_of(model).items():
            note(f"give the times of {name!r} by the clock of {zone}")
    else:
        text = _export.to_code(model, arguments.to, arguments.name, arguments.gradient)
    emit(text.rstrip("\n") + "\n", arguments.output)
