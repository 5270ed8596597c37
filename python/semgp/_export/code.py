"""Models as C, Python and spreadsheet formulas. Column names appear only in string literals."""

from collections import Counter

from .. import _core
from .graph import Token, fold, names_of, require_expression, require_flat, steps_of, too_large

_ARITHMETIC = {
    "add": "({0} + {1})",
    "subtract": "({0} - {1})",
    "multiply": "({0} * {1})",
    "nudge": "({0} + {step} * ({1} - {2}))",
}
# Each in terms of its arguments a, b and c: in C, and in Python.
_FUNCTIONS = {
    "divide": ("a, b", "b == 0 ? 1 : a / b", "1.0 if b == 0 else a / b"),
    "aq": ("a, b", "a * (1 / sqrt(1 + b * b))", "a * (1 / sqrt(1 + b * b))"),
    "logistic": ("a", "1 / (1 + exp(-a))", "1 / (1 + exp(min(-a, 700)))"),
    "bump": ("a", "1 / (1 + fabs(a))", "1 / (1 + abs(a))"),
    "gate": ("a", "0.5 + 0.5 * a / sqrt(1 + a * a)", "0.5 + 0.5 * a / sqrt(1 + a * a)"),
    "blend": ("a, b, c", "c * a + (1 - c) * b", "c * a + (1 - c) * b"),
}
_SPREADSHEET = {op: form.replace(" ", "") for op, form in _ARITHMETIC.items()} | {
    "divide": "IF({1}=0,1,{0}/{1})",
    "aq": "({0}/SQRT(1+{1}^2))",
    "logistic": "(1/(1+EXP(MIN(-{0},700))))",
    "tanh": "TANH({0})",
    "bump": "(1/(1+ABS({0})))",
    "gate": "(0.5+0.5*{0}/SQRT(1+{0}^2))",
    "blend": "({2}*{0}+(1-{2})*{1})",
}
_MAX_NESTING = 40  # compilers and Python's parser limit it
_STATEMENTS_PER_FUNCTION = 100  # C compilers slow down badly on very long functions
_SPREADSHEET_LETTERS = 8192  # Excel's limit


def _number(value: float) -> str:
    return f"({value!r})" if repr(value).startswith("-") else repr(value)


def _input(model: _core.Model, cells: list[str]) -> list[str]:
    """Each input as the trees see it."""
    if not model.centres:
        return cells
    scaling = zip(cells, model.centres, model.factors, strict=True)
    return [f"(({x} - {_number(centre)}) * {_number(factor)})" for x, centre, factor in scaling]


class _Statements:
    """Assignments to an array t, whose places are reused once nothing refers to them."""

    def __init__(self, model: _core.Model) -> None:
        self.lines: list[str] = []
        self.functions: set[str] = set()
        self.size = 0
        self._idle: list[str] = []
        self._spent: list[str] = []
        self._results: list[str] = []
        steps = steps_of(model)
        self._uses = Counter(t.target for step in steps for t in step if t.op == "reference")
        inputs = _input(model, [f"x[{column}]" for column in range(model.feature_count)])
        read = sorted({t.target for step in steps for t in step if t.op == "input"})
        scaled = bool(model.centres)  # each access copies the list
        self._inputs = {j: self._assign(inputs[j]) if scaled else inputs[j] for j in read}
        for step in steps:
            text, _ = fold(step, self._apply)
            self._idle += self._spent
            self._spent.clear()
            self._results.append(self._assign(text))
        self.result = self._results[-1]

    def _assign(self, text: str) -> str:
        if not self._idle:
            self._idle.append(f"t[{self.size}]")
            self.size += 1
        place = self._idle.pop()
        self.lines.append(f"{place} = {text}")
        return place

    def _apply(self, _: int, token: Token, parts: list[tuple[str, int]]) -> tuple[str, int]:
        if token.op == "constant":
            return _number(token.value), 0
        if token.op == "input":
            return self._inputs[token.target], 0
        if token.op == "reference":
            self._uses[token.target] -= 1
            if self._uses[token.target] == 0:
                self._spent.append(self._results[token.target])
            return self._results[token.target], 0
        arguments = [text for text, _ in parts]
        if token.op in _ARITHMETIC:
            text = _ARITHMETIC[token.op].format(*arguments, step=_number(token.value))
        else:
            self.functions.add(token.op)
            text = f"{token.op}({', '.join(arguments)})"
        nesting = 1 + max(depth for _, depth in parts)
        if nesting < _MAX_NESTING:
            return text, nesting
        self._spent.append(self._assign(text))
        return self._spent[-1], 0


def _c_string(text: str) -> str:
    plain = (
        chr(b) if (chr(b).isalnum() and b < 128) or b in b" _" else f"\\{b:03o}"
        for b in text.encode()
    )
    return f'"{"".join(plain)}"'


def _to_c(model: _core.Model) -> str:
    body = _Statements(model)
    names = ", ".join(map(_c_string, names_of(model)))
    lines = [
        "/* A semgp model. semgp_predict takes one row, in the order of semgp_features. */",
        "#include <math.h>\n",
        f"const char *const semgp_features[{model.feature_count}] = {{{names}}};\n",
    ]
    for name, (arguments, formula, _) in _FUNCTIONS.items():
        if name in body.functions:
            typed = "double " + arguments.replace(", ", ", double ")
            lines.append(f"static double {name}({typed}) {{ return {formula}; }}")
    starts = range(0, len(body.lines), _STATEMENTS_PER_FUNCTION)
    for start in starts:
        lines += [f"\nstatic void part{start}(const double *x, double *t) {{", "  (void)x;"]
        lines += [f"  {line};" for line in body.lines[start : start + _STATEMENTS_PER_FUNCTION]]
        lines.append("}")
    lines += ["\ndouble semgp_predict(const double *x) {", f"  double t[{body.size}];"]
    lines += [f"  part{start}(x, t);" for start in starts]
    return "\n".join([*lines, f"  return {body.result};", "}", ""])


def _to_python(model: _core.Model) -> str:
    body = _Statements(model)
    lines = [
        '"""A semgp model. A row holds its inputs in the order of FEATURES."""\n',
        "from math import exp, sqrt, tanh\n",
        f"FEATURES = {names_of(model)!a}",
    ]
    for name, (arguments, _, formula) in _FUNCTIONS.items():
        if name in body.functions:
            lines.append(f"\n\ndef {name}({arguments}):\n    return {formula}")
    lines += [
        "\n\ndef predict_row(row):",
        "    x = [float(value) for value in row]",
        "    if len(x) != len(FEATURES):",
        '        raise ValueError(f"expected {len(FEATURES)} inputs, got {len(x)}")',
        f"    t = [0.0] * {body.size}",
        *(f"    {line}" for line in body.lines),
        f"    return {body.result}",
        "\n\ndef predict(rows):\n    return [predict_row(row) for row in rows]\n",
    ]
    return "\n".join(lines)


def to_code(model: _core.Model, language: str) -> str:
    require_expression(model)
    writers = {"c": _to_c, "python": _to_python}
    if str(language).lower() not in writers:
        raise ValueError(f'language must be "c" or "python", got {language!r}')
    return writers[language.lower()](model)


def _column_letters(column: int) -> str:
    return (_column_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def to_spreadsheet(model: _core.Model) -> str:
    """A formula for row 2 of a sheet whose columns, from A, are the model's inputs."""
    require_flat(model, 2 * _SPREADSHEET_LETTERS)
    cells = _input(model, [f"{_column_letters(j)}2" for j in range(model.feature_count)])
    results: list[str] = []

    def apply(_: int, token: Token, parts: list[str]) -> str:
        if token.op == "constant":
            return _number(token.value)
        if token.arity == 0:
            return (cells if token.op == "input" else results)[token.target].replace(" ", "")
        text = _SPREADSHEET[token.op].format(*parts, step=_number(token.value))
        if len(text) >= _SPREADSHEET_LETTERS:
            raise too_large(model, f"a spreadsheet allows {_SPREADSHEET_LETTERS} characters")
        return text

    for step in steps_of(model):
        results.append(fold(step, apply))
    return "=" + results[-1]
