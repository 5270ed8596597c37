"""A model in C99."""

import re
from collections.abc import Iterable, Sequence

from .. import _core
from .._columns.cells import NUMBER, TEXT
from .._columns.stored import reader_of, zones_of
from .._inspect import columns_of
from .infix import CONSTANT, INPUT, PRIMITIVES, REFERENCE, C
from .listing import Listing

_MOST_SPELT_OUT = 4000  # tokens. Compilers are slow on more, so a stack machine takes their place.
_STORE = 255  # the machine's code for the end of a statement
_STATEMENTS_PER_FUNCTION = 100  # compilers slow down badly on very long functions
_STACK_DOUBLES = 16_000  # what the rows of a batch may take together

_HEAD = """\
/* A semgp model. A row holds its inputs in the order of {name}_features: text as its level_code,
   a date as days since 1970, and a gap as NAN. A gap where training had none gives NAN, and
   so do an infinity and a code that no level has. */{zones}
#include <math.h>
#include <stddef.h>
#include <string.h>

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "compile this file without -ffast-math: it would not see a NAN, and round otherwise"
#endif

#define lesser(a, b) ((b) < (a) ? (b) : (a))
#define greater(a, b) ((b) > (a) ? (b) : (a))
"""
_LEVEL_CODE = """
static int is_space(char c) {{ return c == ' ' || (c >= '\\t' && c <= '\\r'); }}

/* As strcmp. With `fold`, spaces around `text` don't count, and a run of them counts as one. */
static int compare(const char *text, const char *name, int fold) {{
  while (fold && is_space(*text)) ++text;
  for (;; ++text, ++name) {{
    unsigned char letter = (unsigned char)*text;
    if (fold && is_space(*text)) {{
      while (is_space(text[1])) ++text;
      letter = text[1] ? ' ' : 0;
    }}
    if (letter != (unsigned char)*name || !letter) return letter - (unsigned char)*name;
  }}
}}

/* -1 for an unknown level, and NAN for a gap. Any text will do in a column that isn't read. */
double {name}_level_code_strict(int column, const char *level) {{
  int fold;
  for (fold = 0; fold < 2; ++fold) {{
    size_t low = first_spelling[column], high = first_spelling[column + 1];
    while (low < high) {{
      const size_t middle = (low + high) / 2;
      const int order = compare(level, spellings[middle], fold);
      if (order == 0) return codes[middle] < 0 ? NAN : (double)codes[middle];
      if (order < 0) high = middle; else low = middle + 1;
    }}
  }}
  return level_counts[column] ? -1 : 0;
}}

/* Unknown levels share one code. */
double {name}_level_code(int column, const char *level) {{
  const double code = {name}_level_code_strict(column, level);
  return code < 0 ? (double)level_counts[column] : code;
}}"""
_ENTRY = """
static double entry(const double *table, size_t other, size_t gap, double code) {
  return table[isnan(code) ? gap : code >= 0 && code < (double)other ? (size_t)code : other];
}"""
_MACHINE = """
static void {p}run(double t[][{size}], size_t rows) {{
  double s[{height}][{p}LANES];
  const double *number = {p}numbers;
  const unsigned *codes = {p}program;
  size_t at, i, top = 0;
  for (at = 0; at < sizeof {p}program / sizeof *codes; ++at) {{
    const unsigned long place = codes[at] / 256;
    switch (codes[at] % 256) {{
      case 0: for (i = 0; i < rows; ++i) s[top][i] = *number; ++top, ++number; break;
      case 2: for (i = 0; i < rows; ++i) s[top][i] = t[i][place]; ++top; break;
      case 255: --top; for (i = 0; i < rows; ++i) t[i][place] = s[top][i]; break;
{cases}
    }}
  }}
}}"""
_SCORES = """
/* Of up to {p}LANES rows. */
static void {p}score(const double *x, size_t rows, double *out) {{
  double t[{p}LANES][{size}];
  size_t i, k;
  for (i = 0; i < rows; ++i) {{
{calls}
  }}{run}
  for (i = 0; i < rows; ++i, x += {width}) {{
    const int refused = is_refused(x);
    for (k = 0; k < {count}; ++k) *out++ = refused ? NAN : t[i][{p}outputs[k]];
  }}
}}"""

_REFUSED = """
static double number(double x) {{ return {number}; }}

/* A column that the model reads. Unless it is text, `last_code` is -1. */
struct rule {{ int column, is_number, takes_gaps; double last_code; }};
{rules}

static int is_refused(const double *x) {{
  const struct rule *rule;
  int refused = 0;
  for (rule = rules; rule->column >= 0; ++rule) {{
    const double cell = rule->is_number ? number(x[rule->column]) : x[rule->column];
    if (isnan(cell)) refused |= !rule->takes_gaps;
    else if (rule->last_code < 0) refused |= fabs(cell) > 1e150;
    else refused |= cell < 0 || cell > rule->last_code || cell != floor(cell);
  }}
  return refused;
}}"""
_GRADIENT = """
/* Writes {count} slopes: by each input, and of three classes or more, for each class. */
void {name}_predict_gradient(const double *x, double *out) {{ gradient_score(x, 1, out); }}"""

_PREDICT = """\

/* `x` holds the rows one after another. */
void {name}_predict_batch(const double *x, size_t rows, double *out) {{
  double scores[LANES * {count}];
  size_t i;
  for (i = 0; i < rows; ++i) {{
    const double *s = scores + i % LANES * {count};
    if (i % LANES == 0) score(x + i * {width}, lesser(rows - i, LANES), scores);
    out[i] = {prediction};
  }}
}}

double {name}_predict(const double *x) {{
  double out;
  {name}_predict_batch(x, 1, &out);
  return out;
}}"""
_CLASSES = """
/* {name}_predict gives a place in this list. */
const char *const {name}_classes[{classes}] = {{{labels}}};

static double likeliest(const double *p) {{
  size_t k, best = 0;
  for (k = 1; k < {classes}; ++k) best = p[k] > p[best] ? k : best;
  return isnan(p[best]) ? NAN : (double)best;
}}

void {name}_predict_proba(const double *x, double *out) {{ score(x, 1, out); }}"""


def _string(text: str) -> str:
    plain = (
        chr(b) if (chr(b).isalnum() and b < 128) or b in b" _" else f"\\{b:03o}"
        for b in text.encode()
    )
    return f'"{"".join(plain)}"'


def _array(declaration: str, items: Iterable[object], per_line: int = 12) -> str:
    texts = list(map(str, items))
    lines = (", ".join(texts[i : i + per_line]) for i in range(0, len(texts), per_line))
    return f"static const {declaration}[] = {{\n  " + ",\n  ".join(lines) + "};"


def _levels(model: _core.Model, name: str) -> list[str]:
    """Each column's spellings are sorted by their bytes, so that they are found by bisection."""
    columns, used = columns_of(model), set(model.used_features)
    if all(column.kind != TEXT for column in columns):
        return []
    spellings, firsts, counts = [], [0], []
    for j, style in enumerate(reader_of(model).styles):
        known = dict(_core.spellings_of(model, j)) if j in used else {}
        codes = dict.fromkeys(("", "NA", *style.na) * (style.kind != NUMBER), -1) | known
        spellings += sorted(codes.items(), key=lambda pair: pair[0].encode())
        firsts.append(len(spellings))
        counts.append(len(style.levels) * (j in used) if columns[j].kind == TEXT else -1)
    return [
        _array("char *const spellings", (_string(text) for text, _ in spellings), 6),
        _array("long codes", (code for _, code in spellings)),
        _array("size_t first_spelling", firsts),
        _array("long level_counts", counts),
        _LEVEL_CODE.format(name=name),
    ]


def _refusal(model: _core.Model) -> str:
    """`number` reads the model's own codes for a gap."""
    columns, rules = columns_of(model), []
    for j in model.used_features:
        kind, takes_gaps = columns[j].kind, columns[j].reads_gaps
        last_code = len(columns[j].levels) if kind == TEXT else -1
        rules.append(f"{{{j}, {kind == NUMBER:d}, {takes_gaps:d}, {last_code}}}")
    number = "".join(f"x == {code!r} ? NAN : " for code in reader_of(model).finite_gaps) + "x"
    table = _array("struct rule rules", [*rules, "{-1, 0, 0, 0}"], 6)
    return _REFUSED.format(number=number, rules=table)


def _inputs(listing: Listing, prefix: str) -> tuple[list[str], list[tuple[int, str]]]:
    """The tables, and what each input's place in t gets."""
    tables, lines = [], []
    for place, column, table in listing.inputs:
        cell = f"number(x[{column}])" if listing.columns[column].kind == NUMBER else f"x[{column}]"
        if table:
            tables.append(_array(f"double {prefix}table{place}", map(repr, table), 4))
            other = len(listing.columns[column].levels)
            cell = f"entry({prefix}table{place}, {other}, {len(table) - 1}, {cell})"
        lines.append((place, cell))
    return tables, lines


def _parts(lines: Sequence[tuple[int, str]], prefix: str) -> list[str]:
    parts: list[str] = []
    for start in range(0, max(1, len(lines)), _STATEMENTS_PER_FUNCTION):
        chunk = lines[start : start + _STATEMENTS_PER_FUNCTION]
        body = "".join(f"  t[{place}] = {text};\n" for place, text in chunk)
        head = f"static void {prefix}part{len(parts)}(const double *x, double *t)"
        parts.append(f"\n{head} {{\n  (void)x, (void)t;\n{body}}}")
    return parts


def _machine(listing: Listing, prefix: str) -> list[str]:
    """It takes its numbers in turn. To it, inputs are references too."""
    counts = {op: len(PRIMITIVES[op].variables) for op in listing.ops}
    codes, numbers, highest, cases = [], [], 0, []
    for tokens, destination in listing.code:
        height = 0
        for op, index, value in tokens:
            if op == CONSTANT or counts.get(op, 0) > PRIMITIVES[op].arity:
                codes.append(CONSTANT)
                numbers.append(value)
            if op == INPUT:
                codes.append(256 * listing.places[index] + REFERENCE)
            elif op != CONSTANT:
                codes.append(256 * index + op)
            height += 1 - PRIMITIVES[op].arity
            highest = max(highest, height + 1)
        codes.append(256 * destination + _STORE)
    for op, count in counts.items():
        call = f"{PRIMITIVES[op].name}_of({', '.join(f's[top + {k}][i]' for k in range(count))})"
        loop = f"for (i = 0; i < rows; ++i) s[top][i] = {call};"
        cases.append(f"      case {op}: top -= {count}; {loop} ++top; break;")
    return [
        "\n/* A stack machine's program. A code is 256 times a place in t, plus an operation. */",
        _array(f"unsigned {prefix}program", codes),
        _array(f"double {prefix}numbers", [*map(repr, numbers), 0], 4),
        _MACHINE.format(p=prefix, size=listing.size, height=highest, cases="\n".join(cases)),
    ]


def _scorer(listing: Listing, prefix: str, most_lanes: int) -> list[str]:
    """The function `score`, and all that it alone needs. `prefix` keeps two of them apart."""
    tables, inputs = _inputs(listing, prefix)
    parts = _parts(inputs + ([] if listing.is_long else listing.statements()), prefix)
    width, size = len(listing.names), listing.size
    lanes = max(1, min(most_lanes, _STACK_DOUBLES // size)) if listing.is_long else 1
    calls = (f"    {prefix}part{k}(x + i * {width}, t[i]);" for k in range(len(parts)))
    return [
        f"\n#define {prefix}LANES {lanes}",
        _array(f"int {prefix}outputs", listing.outputs),
        *tables,
        *parts,
        *(_machine(listing, prefix) if listing.is_long else ()),
        _SCORES.format(
            p=prefix,
            size=size,
            width=width,
            count=len(listing.outputs),
            calls="\n".join(calls),
            run=f"\n  {prefix}run(t, rows);" * listing.is_long,
        ),
    ]


def _zones(model: _core.Model) -> str:
    notes = (f"{name} counts days by the clock of {zone}" for name, zone in zones_of(model).items())
    return "".join(f"\n/* {re.sub(r'[^A-Za-z0-9/_.+ -]', '_', note)}. */" for note in notes)


def c_source(model: _core.Model, name: str, gradient: bool) -> str:
    listing, width = Listing(model, C, _MOST_SPELT_OUT), model.feature_count
    slopes = Listing(model, C, _MOST_SPELT_OUT, of_slopes=True) if gradient else None
    shape = {"name": name, "count": len(listing.outputs), "classes": len(listing.classes)}
    names = ", ".join(map(_string, listing.names))
    lines = [
        _HEAD.format(name=name, zones=_zones(model)),
        f"const char *const {name}_features[{width}] = {{{names}}};",
        _refusal(model),
        *_levels(model, name),
        *[_ENTRY] * any(table for _, _, table in listing.inputs),
        "",
    ]
    functions = {*listing.functions(), *(slopes.functions() if slopes else ())}
    for function, parameters, body in sorted(functions):
        typed = ", ".join(f"double {parameter}" for parameter in parameters)
        lines.append(f"static double {function}({typed}) {{ return {body}; }}")
    lines += _scorer(listing, "", 16)
    if listing.classes:
        lines.append(_CLASSES.format(labels=", ".join(map(_string, listing.classes)), **shape))
    prediction = "likeliest(s)" if listing.classes else "s[0]"
    lines.append(_PREDICT.format(width=width, prediction=prediction, **shape))
    if slopes:
        lines += _scorer(slopes, "gradient_", 1)
        lines.append(_GRADIENT.format(name=name, count=len(slopes.outputs)))
    return "\n".join([*lines, ""])
