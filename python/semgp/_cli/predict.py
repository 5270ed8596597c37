"""semgp predict and compress: the commands that take a saved model to a table."""

import csv
import dataclasses
import io
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .. import _core
from .._columns.cells import text_of
from .._columns.matrix import Matrix, rows_for
from .._columns.numbers import is_number
from .._config import thread_count
from .._inspect import Kind, columns_of, names_of, note_of
from .._support import Floats, inert, warn_of_undefined
from .._tables import Table, read_table
from .common import Arguments, add_command, check_output, emit, expendable_output, load_model, note
from .table_flags import add_table_flags, read_options


def register(commands: Any) -> None:
    predicting = add_command(commands, "predict", predict, "predict the rows of a table")
    compressing = add_command(commands, "compress", compress, "make a large model a short sum")
    for parser in (predicting, compressing):
        parser.add_argument("model")
        parser.add_argument("table", help="its columns are matched by name; others are ignored")
        parser.add_argument("--threads", type=int, metavar="N", help="default: all allowed CPUs")
        add_table_flags(parser)
    add = predicting.add_argument
    add("--keep", nargs="+", action="extend", default=[], metavar="NAME", help="copy these columns")
    add("--proba", action="store_true", help="add a classifier's probabilities")
    add("-o", "--output", metavar="FILE", help="default: standard output")
    compressing.add_argument("--max-terms", type=int, default=400, metavar="N", help="default: 400")
    compressing.add_argument("-o", "--output", metavar="FILE", required=True)


def _read(
    model: _core.Model, arguments: Arguments, kept: Sequence[str] = ()
) -> tuple[Table, pd.Index, Floats]:
    """The table, the rows of it that are used, and those as the model takes them."""
    names, columns, options = model.feature_names, columns_of(model), read_options(arguments)
    options = dataclasses.replace(options, na=(*options.na, *note_of(model, "na", ())))
    texts = [j for j, column in enumerate(columns) if column.kind == Kind.TEXT]
    verbatim = [*kept, *(names[j] for j in texts if names)] if names or not texts else None
    table = read_table(arguments.table, options, names, verbatim)
    wanted = list(range(len(columns)))
    if names and table.has_header:
        wanted = [j for j in wanted if not columns[j].is_left_out or j in model.used_features]
        found = table.find([names[j] for j in wanted])
    else:
        found = table.chosen()
    if len(set(found)) != len(wanted):
        raise table.error(
            f"the model takes {len(wanted)} inputs, but {len(set(found))} columns are left and "
            "there are no names to match: use --columns or --drop"
        )
    kinds, levels = [columns[j].kind for j in wanted], [columns[j].levels for j in wanted]
    matrix = table.read(found, kinds, levels, note_of(model, "date_order"))
    used = table.usable_rows(
        matrix,
        found,
        refuse_gaps=not _core.summary_of(model)["fills_gaps"]
        and not any(c.had_gaps for c in columns),
    )
    whole = Matrix(
        np.full((used.sum(), len(columns)), np.nan, order="F"),
        {wanted[k]: each for k, each in matrix.readings.items()},
    )
    whole.values[:, wanted] = matrix.values[used]
    return table, table.cells.index[used], rows_for(model, whole)


def _note_far_rows(model: _core.Model, rows: Floats) -> None:
    columns, used = columns_of(model), model.used_features
    low, high = np.array([(columns[j].low, columns[j].high) for j in used]).reshape(-1, 2).T
    far = np.abs(rows[:, used] - (low + high) / 2) > high - low
    if far.any():
        name = names_of(model)[used[far.sum(axis=0).argmax()]]
        note(
            f"semgp: warning: {far.any(axis=1).sum()} of {len(rows)} rows lie far outside the "
            f"training range, most often in {name!r}"
        )


def _cell(value: Any) -> str:
    text = "" if pd.isna(value) else text_of(value)
    return text if is_number(text) else inert(text)


def predict(arguments: Arguments) -> None:
    check_output(arguments.output, arguments.model, arguments.table)
    model, threads = load_model(arguments.model), thread_count(arguments.threads)
    if arguments.proba and not model.classes:
        raise ValueError("--proba needs a classifier")
    table, index, rows = _read(model, arguments, arguments.keep)
    kept = table.find(arguments.keep)
    _note_far_rows(model, rows)
    if len(table.empty_rows):
        note(f"{table.source}: row {table.empty_rows[0]} is empty, and such rows get an empty line")

    found, labels = model.predict(rows, threads), list(map(_cell, model.classes))
    predictions = (warn_of_undefined(found) if model.method == "law" else found).tolist()
    head = ["prediction"]
    columns: list[Any] = [[labels[int(p)] if labels else repr(p) for p in predictions]]
    if arguments.proba:
        head += [f"p({label})" for label in model.classes]
        columns += model.predict_proba(rows, threads).reshape(len(rows), -1).T.tolist()
    # A row that was left out keeps its line, so that the output lines up with the table.
    results = pd.DataFrame(dict(enumerate(columns)), index, dtype=object).reindex(
        table.rows, fill_value=""
    )
    copied = [map(_cell, table.cells[name].reindex(table.rows)) for name in kept]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*map(_cell, kept), *head])
    writer.writerows(zip(*copied, *(column for _, column in results.items()), strict=True))
    emit(text.getvalue(), arguments.output)


@expendable_output()
def compress(arguments: Arguments) -> None:
    check_output(arguments.output, arguments.model, arguments.table)
    if not 1 <= arguments.max_terms < 2**31:
        raise ValueError(f"--max-terms must be a positive whole number, got {arguments.max_terms}")
    model = load_model(arguments.model)
    rows = _read(model, arguments)[2]
    small, terms, distance = model.compress(
        rows, arguments.max_terms, thread_count(arguments.threads)
    )
    small.save(os.fsencode(arguments.output))
    print(f"{terms} terms, {small.node_count:,} nodes of {model.node_count:,}")
    print(f"root mean square difference from the original, on these rows: {distance:.4g}")
    note(f"saved {arguments.output}")
