"""semgp predict, show and export: the commands that start from a saved model."""

import contextlib
from typing import Any

from .. import _export, load
from .._tables import read_table
from .common import Arguments, add_command, add_table_flags, check_output, emit, note, read_options

_READABLE_NODES = 200


def register(commands: Any) -> None:
    predicting = add_command(commands, "predict", predict, "predict the rows of a table")
    showing = add_command(commands, "show", show, "describe a saved model")
    exporting = add_command(commands, "export", export, "write a model as a formula or as code")
    for parser in (predicting, showing, exporting):
        parser.add_argument("model")
    predicting.add_argument("table", help="its columns are matched by name; others are ignored")
    predicting.add_argument("--threads", type=int, metavar="N", help="default: all allowed CPUs")
    add_table_flags(predicting)
    forms = ["text", "latex", "c", "python", "spreadsheet"]
    exporting.add_argument("--to", choices=forms, default="text", help="default: text")
    exporting.add_argument(
        "--digits",
        type=int,
        choices=range(1, 18),
        metavar="N",
        help="round the numbers of text and latex",
    )
    for parser in (predicting, exporting):
        parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")


def predict(arguments: Arguments) -> None:
    check_output(arguments.output, arguments.model, arguments.table)
    model = load(arguments.model).set_params(n_jobs=arguments.threads)
    names = list(getattr(model, "feature_names_in_", ()))
    table = read_table(arguments.table, read_options(arguments), names)
    columns = table.find(names) if names and table.has_header else table.chosen()
    if len(set(columns)) != model.n_features_in_:
        raise ValueError(
            f"{table.source}: the model takes {model.n_features_in_} inputs, but "
            f"{len(set(columns))} columns are left and there are no names to match: "
            "use --columns or --drop"
        )
    rows = table.numbers(columns)
    predictions = model.predict(rows.set_axis(names, axis=1) if names else rows.to_numpy())
    if len(table.empty_rows):
        note(f"{table.source}: row {table.empty_rows[0]} is empty, and such rows get an empty line")
    # A row that was left out keeps its line, so that the output lines up with the table.
    lines = dict.fromkeys(table.rows, '""') | dict(
        zip(rows.index, map(repr, predictions.tolist()), strict=True)
    )
    emit("\n".join(["prediction", *lines.values(), ""]), arguments.output)


def show(arguments: Arguments) -> None:
    estimator = load(arguments.model)
    model = estimator._fitted_model()
    names = _export.names_of(model)
    print(f"method: {model.method} ({type(estimator).__name__})")
    print(f"inputs: {', '.join(map(repr, names))}")
    used = set(estimator.used_features_)
    if unused := [name for name in names if name not in used]:
        print(f"unused: {', '.join(map(repr, unused))}")
    if model.neighbor_count:
        print(f"size: {len(model.training_rows):,} training rows, k = {model.neighbor_count}")
    else:
        flat = _export.size_text(model.formula_size)
        print(f"size: {model.node_count:,} nodes as stored, {flat} as a flat formula")
        if model.formula_size <= _READABLE_NODES:
            with contextlib.suppress(ImportError):  # the formula is a bonus, and needs SymPy
                print(f"formula, to 4 digits: {_export.to_text(model, 4)}")
    print(f"parameters: {estimator!r}")


def export(arguments: Arguments) -> None:
    check_output(arguments.output, arguments.model)
    model = load(arguments.model)._fitted_model()
    if arguments.to in ("text", "latex"):
        text = (_export.to_text if arguments.to == "text" else _export.to_latex)(
            model, arguments.digits
        )
    elif arguments.digits:
        raise ValueError("--digits applies to text and latex alone")
    elif arguments.to == "spreadsheet":
        text = _export.to_spreadsheet(model)
    else:
        text = _export.to_code(model, arguments.to)
    emit(text.rstrip("\n") + "\n", arguments.output)
