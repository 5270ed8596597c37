"""A model as one formula of a spreadsheet, with English names and commas between arguments."""

from .. import _core
from .._inspect import Column, Feature, Form, Kind, Link, columns_of, features_of, link_of
from .infix import CONSTANT, INPUT, PRIMITIVES, REFERENCE, SPREADSHEET, Text, number
from .limits import require_flat, too_large

_MOST_LETTERS = 8192  # Excel's limit
_SERIAL_OF_1970 = 25569.0


def _cell(column: int) -> str:
    def letters(j: int) -> str:
        return (letters(j // 26 - 1) if j >= 26 else "") + chr(65 + j % 26)

    return f"{letters(column)}2"


def _is_one_of(cell: str, texts: list[str]) -> str:
    quoted = (text.replace('"', '""') for text in texts)
    tests = [f'EXACT(TRIM({cell}),"{text}")' for text in quoted]
    return tests[0] if len(tests) == 1 else f"OR({','.join(tests)})"


def _feature(feature: Feature, column: Column) -> Text:
    cell = _cell(feature.column)
    if column.kind == Kind.TEXT:
        code = int(feature.parameter)
        if feature.form == Form.GAP or code < len(column.levels):
            texts = ["", "NA"] if feature.form == Form.GAP else [column.levels[code]]
            return SPREADSHEET.scaled(feature, Text(f"IF({_is_one_of(cell, texts)},1,0)"))
        return SPREADSHEET.scaled(
            feature, Text(f"IF({_is_one_of(cell, ['', 'NA', *column.levels])},0,1)")
        )
    if feature.form == Form.GAP:
        return SPREADSHEET.scaled(feature, Text(f"IF(ISNUMBER({cell}),0,1)"))
    x = Text(cell)
    if column.kind == Kind.DATE:
        x = SPREADSHEET.write("a - b", {"a": x, "b": number(_SERIAL_OF_1970)})
    if column.had_gaps:
        x = Text(f"IF(ISNUMBER({cell}),{x.text},{column.fill!r})")
    return SPREADSHEET.feature(feature, x, None)


def to_spreadsheet(model: _core.Model) -> str:
    """A formula for row 2 of a sheet whose columns, from A, are the model's inputs."""
    require_flat(model, 2 * _MOST_LETTERS)
    if model.classes:
        raise ValueError("a classifier cannot be one formula of a spreadsheet: export it as code")
    columns, features = columns_of(model), features_of(model)
    statements, destinations, [output], _ = _core.code_of(model)
    registers: dict[int, Text] = {}
    for tokens, destination in zip(statements, destinations, strict=True):
        stack: list[Text] = []
        for op, index, value in tokens:
            if op == CONSTANT:
                stack.append(number(value))
            elif op == INPUT:
                stack.append(_feature(features[index], columns[features[index].column]))
            elif op == REFERENCE:
                stack.append(registers[index])
            else:
                variables = PRIMITIVES[op].take_arguments(stack, value)
                stack.append(SPREADSHEET.write(PRIMITIVES[op].formula, variables))
            if len(stack[-1].text) >= _MOST_LETTERS:
                raise too_large(model, f"a spreadsheet allows {_MOST_LETTERS} characters")
        registers[destination] = stack[0]
    formula = registers[output].text
    if link_of(model) == Link.EXP:
        formula = f"EXP(MIN(MAX({formula},-80),80))"
    # Where some cells may be empty, the others must not be read as 0 when they are.
    strict = [f'{_cell(j)}=""' for j in model.used_features if not columns[j].had_gaps]
    if strict and any(column.had_gaps or column.kind != Kind.NUMBER for column in columns):
        formula = f"IF(OR({','.join(strict)}),NA(),{formula})"
    return f"={formula}"
