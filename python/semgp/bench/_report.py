"""A study's report: one page that stands alone, and its tables and figures as files."""

import base64
import re
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from .._files import write_text, writing
from .._support import PathLike
from . import _formats
from ._compared import best_and_worst, scored
from ._curves import AXES
from ._figures import Saved, figures, rank_figure
from ._metrics import Metric
from ._store import Status, read_manifest, results, status
from ._summaries import median_losses, summarise

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 80rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .15rem .7rem; text-align: left; border-bottom: 1px solid #ddd }
th { position: sticky; top: 0; background: #f3f3f3 }
.number { text-align: right }
.scroll { overflow: auto; max-height: 36rem }
img { max-width: 100%; display: block }
"""
_CAPTION = (
    "Curves are medians, in a band between the quartiles. A dashed level is a method without a "
    "curve, and a triangle marks a curve that ends above the scale. Semantic diversity is the "
    "median distance between two individuals, as a root mean square in the target's units. "
    "It and the size are traced for methods that breed trees. A double-log scale is the "
    "logarithm of a logarithm, on which exponential growth seems to slow."
)
# The files that one report may have, and the next not.
_OPTIONAL = re.compile(
    r"(ratios|ranks|sizes|formulas|paired|wins|seeds|seeds-wins)\.(csv|md|tex)"
    r"|(critical-difference|\d+-.*-(curves|recorded|errors|sizes|mdd|mutation_changes))\.(pdf|svg)"
)
_CAPTIONED = {"md": _formats.to_markdown, "tex": _formats.to_latex}


def _introduction(found: Status, manifest: dict[str, Any], fits: pd.DataFrame) -> list[str]:
    versions = sorted(
        {f"{name} {number}" for run in fits["versions"] for name, number in run.items()}
    )
    overlaps = [
        f"{100 * splits['overlap']:.3g}% of the test rows of {name} equal a training row"
        for name, splits in manifest["datasets"].items()
        if splits["overlap"]
    ]
    idle = {f"in {cell['method']}, {why}" for cell in manifest["cells"] for why in cell["idle"]}
    cares = [*found.differences[:20], *sorted(idle)[:20], *overlaps]
    return [
        f"<p>{found.done} runs done, {found.failed} failed, {found.missing} missing. "
        f"Made with {escape(', '.join(versions))}.</p>",
        *(f"<p><strong>Take care: {escape(each)}.</strong></p>" for each in cares),
        *(f"<p>Failed: {escape(failure)}</p>" for failure in found.failures[:20]),
    ]


def _images(saved: Iterator[Saved], folder: Path, prefix: str, subject: str) -> Iterator[str]:
    """The page holds each figure's PNG, and its other formats lie beside it."""
    for kind, form, drawn in saved:
        if form == "png":
            source = "data:image/png;base64," + base64.b64encode(drawn).decode()
            yield f'<img alt="The {kind} on {escape(subject)}" src="{source}">'
        else:
            with writing(folder / f"{prefix}{kind}.{form}") as file:
                file.write(drawn)


def report(directory: PathLike, metric: str | None = None, axis: str = AXES[0]) -> Path:
    """Write the report of the runs so far to `directory/report`, and return its HTML page.

    A `metric` takes the place of the study's own, and is found from the runs' test predictions.
    Curves are drawn against the `axis`: "evaluations", "seconds" or "generation".
    """
    if axis not in AXES:
        raise ValueError(f"axis must be one of {', '.join(AXES)}, got {axis!r}")
    manifest, fits = read_manifest(directory), results(directory)
    if fits.empty:
        raise ValueError(f"{directory}: no run has finished yet")
    measure = Metric(metric or manifest["report"]["metric"])
    compared = scored(fits, measure, manifest["datasets"])
    if manifest["report"]["best_and_worst"]:
        compared = best_and_worst(compared)
    folder = Path(directory, "report")
    folder.mkdir(exist_ok=True)
    found, summaries = status(directory), summarise(compared, manifest, measure)
    for earlier in filter(lambda path: _OPTIONAL.fullmatch(path.name), folder.iterdir()):
        earlier.unlink()
    # A table's file may go into a paper without the page.
    lacking = found.failed + found.missing
    care = f" Take care: {lacking} runs are missing or failed." * (lacking > 0)
    care += " Take care: runs that should be alike differ, as the page says." * bool(
        found.differences
    )

    title = escape(manifest["name"])
    body = [f"<h1>{title}</h1>", *_introduction(found, manifest, fits)]
    for summary in summaries:
        write_text(folder / f"{summary.file}.csv", _formats.to_csv(summary.frame))
        for suffix, writer in _CAPTIONED.items():
            text = writer(summary.frame, f"{summary.title}. {summary.note}{care}")
            write_text(folder / f"{summary.file}.{suffix}", text)
        body += [
            f"<h2>{summary.title}</h2>",
            f"<p>{escape(summary.note)}</p>",
            _formats.to_html(summary.frame),
        ]
    body += ["<h2>Figures</h2>", f"<p>{_CAPTION}</p>"]
    ranks = rank_figure(median_losses(compared).dropna(), measure)
    body += _images(ranks, folder, "", "all data sets")
    for number, (dataset, runs) in enumerate(compared.groupby("dataset", sort=False), 1):
        hint = re.sub(r"[^A-Za-z0-9]+", "-", str(dataset))[:60]
        saved = figures(str(dataset), runs, fits[fits["dataset"] == dataset], measure, axis)
        body += _images(saved, folder, f"{number}-{hint}-", str(dataset))

    page = folder / "index.html"
    head = f'<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>{title}</title>'
    write_text(page, "\n".join([head, f"<style>{_STYLE}</style>", *body, "</html>\n"]))
    return page
