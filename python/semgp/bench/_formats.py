"""A table as CSV, Markdown, LaTeX and HTML. Names stay text in each."""

import html
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from .._support import inert, latex_text

_WRAPPING_COLUMN = r"p{0.5\linewidth}"
_SHRUNK_TO_THE_LINE = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"


class Bold(str):
    """A cell that stands out."""


class Formula(str):
    """A cell that LaTeX sets as mathematics."""

    latex: str


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:.4g}"
    return " ".join(str(value).split())


def _rows(frame: pd.DataFrame, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    """`bold` is a format with one %s."""
    return [
        [(bold if isinstance(value, Bold) else "%s") % escape(_cell(value)) for value in row]
        for row in [frame.columns, *frame.itertuples(index=False)]
    ]


def _numeric(frame: pd.DataFrame) -> list[bool]:
    return [pd.api.types.is_numeric_dtype(dtype) for dtype in frame.dtypes]


def to_csv(frame: pd.DataFrame) -> str:
    def cell(value: Any) -> Any:
        return inert(value) if isinstance(value, str) else value

    return str(frame.map(cell).rename(columns=cell).to_csv(index=False, lineterminator="\n"))


def to_markdown(frame: pd.DataFrame, caption: str) -> str:
    def escape(cell: str) -> str:
        return re.sub(r"([\\`*_\[\]|$~])", r"\\\1", html.escape(cell, quote=False))

    rows = _rows(frame, escape, "**%s**")
    rows.insert(1, ["--:" if numeric else "---" for numeric in _numeric(frame)])
    return f"{escape(_cell(caption))}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def to_latex(frame: pd.DataFrame, caption: str) -> str:
    rows = _rows(frame, latex_text, r"\textbf{%s}")
    kinds = ["r" if numeric else "l" for numeric in _numeric(frame)]
    for (i, j), value in np.ndenumerate(frame.to_numpy(object)):
        if isinstance(value, Formula):
            rows[i + 1][j], kinds[j] = f"${value.latex}$", _WRAPPING_COLUMN
    head, *body = (" & ".join(row) + r" \\" for row in rows)
    return "\n".join(
        [
            r"\begin{table}",
            rf"\caption{{{latex_text(caption)}}}",
            _SHRUNK_TO_THE_LINE + "{%",
            rf"\begin{{tabular}}{{{''.join(kinds)}}}",
            r"\hline",
            head,
            r"\hline",
            *body,
            r"\hline",
            r"\end{tabular}}",
            r"\end{table}",
            "",
        ]
    )


def to_html(frame: pd.DataFrame) -> str:
    classes = [' class="number"' if numeric else "" for numeric in _numeric(frame)]
    lines = []
    for index, row in enumerate(_rows(frame, html.escape, "<strong>%s</strong>")):
        tag = "td" if index else "th"
        cells = (f"<{tag}{kind}>{cell}</{tag}>" for kind, cell in zip(classes, row, strict=True))
        lines.append(f"<tr>{''.join(cells)}</tr>")
    lines[0] = lines[0].replace("_", "_<wbr>")  # so that a long heading can wrap
    return '<div class="scroll"><table>\n' + "\n".join(lines) + "\n</table></div>"
