"""A model in C99."""

from collections.abc import Iterable, Sequence

from .. import _core
from .._inspect import Kind, Link
from .infix import PRIMITIVES, C
from .listing import MACHINE_CODES, Listing

_STATEMENTS_PER_FUNCTION = 100  # compilers slow down badly on very long functions
_STACK_DOUBLES = 16_000  # what the rows of a batch may take together

_HEAD = """\
/* A semgp model. A row holds its inputs in the order of {name}_features: text as its level_code,
   a date as days since 1970, and a gap as NAN. A gap where training had none gives NAN. */
#include <math.h>
#include <stddef.h>
#include <string.h>

#define lesser(a, b) ((b) < (a) ? (b) : (a))
#define greater(a, b) ((b) > (a) ? (b) : (a))
"""
_LEVEL_CODE = """
/* Rare and unseen levels share the last code. */
double {name}_level_code(int column, const char *level) {{
  int code = 0;
  while (levels[column][code] && strcmp(levels[column][code], level) != 0) ++code;
  return code;
}}"""
_MACHINE = """
static void {p}run(double t[][{size}], size_t rows) {{
  double s[{height}][{p}LANES];
  const double *number = {p}numbers;
  const unsigned *codes = {p}program;
  size_t at, i, top = 0;
  for (at = 0; at < sizeof {p}program / sizeof *codes; ++at) {{
    const unsigned long place = codes[at] / 256;
    switch (codes[at] % 256) {{
      case {constant}: for (i = 0; i < rows; ++i) s[top][i] = *number; ++top, ++number; break;
      case {reference}: for (i = 0; i < rows; ++i) s[top][i] = t[i][place]; ++top; break;
      case {store}: --top; for (i = 0; i < rows; ++i) t[i][place] = s[top][i]; break;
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
    int refused = 0;
    for (k = 0; strict[k] >= 0; ++k) refused |= x[strict[k]] != x[strict[k]];
    for (k = 0; k < {count}; ++k) *out++ = refused ? NAN : t[i][{p}outputs[k]];
  }}
}}"""

_GRADIENT = """
/* Writes {count} slopes: by each input, and of three classes or more, for each class. */
void {name}_predict_gradient(const double *x, double *out) {{ gradient_score(x, 1, out); }}"""

_PREDICT = """\

/* `x` holds the rows one after another. */
void {name}_predict_batch(const double *x, size_t rows, double *out) {{
  double scores[LANES * {count}];
  size_t i, k;
  for (i = 0; i < rows; ++i) {{
    const double *s = scores + i % LANES * {count};
    if (i % LANES == 0) score(x + i * {width}, lesser(rows - i, LANES), scores);
    {predict}
  }}
}}

double {name}_predict(const double *x) {{
  double out;
  {name}_predict_batch(x, 1, &out);
  return out;
}}"""
_PREDICTIONS = {
    Link.IDENTITY: "(void)k, out[i] = s[0];",
    Link.EXP: "(void)k, out[i] = exp(lesser(greater(s[0], -80.0), 80.0));",
    Link.LOGISTIC: "(void)k, out[i] = s[0] != s[0] ? NAN : s[0] > 0;",
    Link.SOFTMAX: "k = likeliest(s), out[i] = s[k] != s[k] ? NAN : (double)k;",
}
_CLASSES = """
/* {name}_predict gives a place in this list. */
const char *const {name}_classes[{classes}] = {{{labels}}};

static size_t likeliest(const double *s) {{
  size_t k, best = 0;
  for (k = 1; k < {classes}; ++k) best = s[k] > s[best] ? k : best;
  return best;
}}"""
_PROBABILITIES = """
void {name}_predict_proba(const double *x, double *out) {{
  double top, total = 0;
  size_t k;
  out[0] = 0;
  score(x, 1, out + {classes} - {count});
  top = out[likeliest(out)];
  for (k = 0; k < {classes}; ++k) total += out[k] = exp(out[k] - top);
  for (k = 0; k < {classes}; ++k) out[k] /= total;
}}"""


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


def _levels(listing: Listing, name: str) -> list[str]:
    if all(column.kind != Kind.TEXT for column in listing.columns):
        return []
    lists = [
        _array(f"char *const levels{j}", [*map(_string, c.levels), 0], 6)
        for j, c in enumerate(listing.columns)
    ]
    table = _array("char *const *const levels", (f"levels{j}" for j in range(len(lists))))
    return [*lists, table, _LEVEL_CODE.format(name=name)]


def _parts(lines: Sequence[tuple[int, str]], prefix: str) -> list[str]:
    parts: list[str] = []
    for start in range(0, max(1, len(lines)), _STATEMENTS_PER_FUNCTION):
        chunk = lines[start : start + _STATEMENTS_PER_FUNCTION]
        body = "".join(f"  t[{place}] = {text};\n" for place, text in chunk)
        head = f"static void {prefix}part{len(parts)}(const double *x, double *t)"
        parts.append(f"\n{head} {{\n  (void)x, (void)t;\n{body}}}")
    return parts


def _machine(listing: Listing, prefix: str) -> list[str]:
    codes, numbers, height = listing.table()
    cases = []
    for op in listing.ops:
        count = len(PRIMITIVES[op].variables)
        call = f"{PRIMITIVES[op].name}_of({', '.join(f's[top + {k}][i]' for k in range(count))})"
        loop = f"for (i = 0; i < rows; ++i) s[top][i] = {call};"
        cases.append(f"      case {op}: top -= {count}; {loop} ++top; break;")
    return [
        "\n/* A stack machine's program. A code is 256 times a place in t, plus an operation. */",
        _array(f"unsigned {prefix}program", codes),
        _array(f"double {prefix}numbers", [*map(repr, numbers), 0], 4),
        _MACHINE.format(
            p=prefix, size=listing.size, height=height, cases="\n".join(cases), **MACHINE_CODES
        ),
    ]


def _scorer(listing: Listing, prefix: str, most_lanes: int) -> list[str]:
    """The function `score`, and all that it alone needs. `prefix` keeps two of them apart."""
    parts = _parts(listing.features + ([] if listing.is_long else listing.statements()), prefix)
    width, size = len(listing.names), listing.size
    lanes = max(1, min(most_lanes, _STACK_DOUBLES // size)) if listing.is_long else 1
    return [
        f"\n#define {prefix}LANES {lanes}",
        _array(f"int {prefix}outputs", listing.outputs),
        *parts,
        *(_machine(listing, prefix) if listing.is_long else ()),
        _SCORES.format(
            p=prefix,
            size=size,
            width=width,
            count=len(listing.outputs),
            calls="\n".join(
                f"    {prefix}part{k}(x + i * {width}, t[i]);" for k in range(len(parts))
            ),
            run=f"\n  {prefix}run(t, rows);" * listing.is_long,
        ),
    ]


def c_source(model: _core.Model, name: str, gradient: bool) -> str:
    listing, width = Listing(model, C), model.feature_count
    slopes = Listing(_core.gradient_of(model), C) if gradient else None
    shape = {"name": name, "count": len(listing.outputs), "classes": len(listing.classes)}
    names = ", ".join(map(_string, listing.names))
    lines = [
        _HEAD.format(name=name),
        f"const char *const {name}_features[{width}] = {{{names}}};",
        _array("int strict", [*listing.strict, -1]),
        *_levels(listing, name),
        "",
    ]
    for function, parameters, body in sorted(
        {*listing.functions(), *(slopes.functions() if slopes else ())}
    ):
        typed = ", ".join(f"double {parameter}" for parameter in parameters)
        lines.append(f"static double {function}({typed}) {{ return {body}; }}")
    lines += _scorer(listing, "", 16)
    if listing.classes:
        lines.append(_CLASSES.format(labels=", ".join(map(_string, listing.classes)), **shape))
    lines.append(_PREDICT.format(width=width, predict=_PREDICTIONS[listing.link], **shape))
    if slopes:
        lines += [
            *_scorer(slopes, "gradient_", 1),
            _GRADIENT.format(name=name, count=len(slopes.outputs)),
        ]
    if listing.classes:
        lines.append(_PROBABILITIES.format(**shape))
    return "\n".join([*lines, ""])
