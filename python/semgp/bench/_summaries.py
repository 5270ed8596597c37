"""The tables of a report, as data frames."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .. import _export, load
from . import _statistics
from ._formats import Bold, Formula
from ._metrics import Metric

_MARKS = {"better": " (+)", "worse": " (-)", "too few runs": " (?)", "no difference found": ""}
_OUTCOMES = {"better": "wins", "ahead": "wins", "worse": "losses", "behind": "losses"}
_OUTCOMES |= {"no difference found": "ties", "too few runs": "too_few_runs"}
_COUNTED = pd.CategoricalDtype(["wins", "ties", "losses", "too_few_runs"])
_ON_NEW_DATA = (
    "The t-test of Nadeau and Bengio (2003), which allows for the rows that splits share. "
    "Each split counts once, by the median of its runs. An infinite lead counts as the largest "
    "finite one, and leads that are all equal get a sign test."
)
_OPTIMISTIC = " Best and worst variants are chosen on test error, so the best is optimistic."
_CAN_REJECT = "says whether the runs are enough for any errors to have shown a difference."
_ON_THESE_SPLITS = "Wilcoxon's signed-rank test of the runs. Identical runs count once."


class Summary(NamedTuple):
    file: str
    title: str
    note: str
    frame: pd.DataFrame


def _iqr(values: pd.Series) -> float:
    with np.errstate(invalid="ignore"):
        spread = float(values.quantile(0.75) - values.quantile(0.25))
    return np.nan if values.hasnans else spread


def _medians(
    runs: pd.DataFrame, published: pd.DataFrame, figures: list[str], /, **columns: Any
) -> pd.DataFrame:
    table = runs.groupby(["dataset", "method"], sort=False).agg(**columns).reset_index()
    if published.empty:
        return table
    given = published.set_index(["dataset", "method"])[figures].dropna(axis=1, how="all")
    return table.join(given.add_prefix("published_").astype(float), on=["dataset", "method"])


def _errors(runs: pd.DataFrame, published: pd.DataFrame, metric: Metric) -> Summary:
    chosen = {"variant": ("variant", "first")} if "variant" in runs else {}
    table = _medians(
        runs,
        published,
        ["train", "train_iqr", "test", "test_iqr"],
        **chosen,
        runs=("test", "size"),
        train=("train", lambda values: values.median(skipna=False)),
        train_iqr=("train", _iqr),
        test=("test", "median"),
        test_iqr=("test", _iqr),
    )
    note = f"Median {metric.label} and its interquartile range. A run that blew up, or that the "
    note += "metric cannot score, counts as infinitely bad."
    note += _OPTIMISTIC * bool(chosen)
    return Summary("errors", "Errors", note, table)


def _times(runs: pd.DataFrame, published: pd.DataFrame) -> Summary:
    table = _medians(
        runs,
        published,
        ["seconds"],
        fit_seconds=("fit_seconds", "median"),
        predict_seconds=("predict_seconds", "median"),
    )
    note = "Medians, on one thread, less the time that the tracing of curves took."
    if any("eval_error" in arrays for arrays in runs["arrays"]):
        note += " Test rows still crowd the caches: to compare speed, say curves = false."
    if traced := runs["timed_with_curves"].sum():
        note += f" But {traced} runs were timed with that, and seem slower than they are."
    return Summary("times", "Times", note, table)


def _splits(runs: pd.DataFrame, datasets: dict[str, Any]) -> Summary:
    table = runs.groupby("dataset", sort=False).agg(splits=("split", "nunique"))
    facts = pd.DataFrame(datasets.values(), list(datasets))[["kind", "test_ratio", "overlap"]]
    note = (
        "The distinct splits; the test rows for each training row, or 0 if each split has samples "
        "of its own; and the share of test rows that equal a training row."
    )
    if facts["overlap"].isna().any():
        note += " To measure those that were not recorded, run the study again: no run is repeated."
    return Summary(
        "splits", "Splits", note, table.join(facts.astype({"overlap": float})).reset_index()
    )


def _formulas(runs: pd.DataFrame, datasets: dict[str, Any]) -> list[Summary]:
    rows, groups = [], runs.groupby(["dataset", "method"], sort=False)
    for (dataset, method), own in groups if find_spec("sympy") else ():
        run = own.sort_values("loss", kind="stable").iloc[len(own) // 2]
        if pd.notna(run[["model", "size"]]).all() and run["size"] <= _export.READABLE_NODES:
            model, names = load(run["model"])._fitted_model(), datasets[str(dataset)]["inputs"]
            formula = Formula(_export.to_text(model, 4, names, to_read=True))
            formula.latex = _export.to_latex(model, 4, names)
            rows.append((dataset, method, run["test"], int(run["size"]), formula))
    columns = ["dataset", "method", "test", "formula_nodes", "formula"]
    table = pd.DataFrame(rows, columns=columns, dtype=object)  # pandas's own text drops a class
    table = table.astype({"test": float, "formula_nodes": int})
    note = (
        "Of the run with the median test score, or the worse of two, "
        f"up to {_export.READABLE_NODES} nodes. Rounded. A date counts days since 1970, a gap is "
        "filled with its column's training median, and a classifier's formula is the log odds of "
        "its second class."
    )
    return [Summary("formulas", "Formulas", note, table)] if rows else []


def _sizes(runs: pd.DataFrame) -> list[Summary]:
    sizes = runs[["nodes", "size"]].astype(float)
    sizes.columns = ["stored_nodes", "formula_nodes"]
    table = sizes.groupby([runs["dataset"], runs["method"]], sort=False).median().dropna(how="all")
    note = "Medians: as stored, with shared parts counted once, and as a flat formula, up to 1e18."
    return [Summary("sizes", "Model sizes", note, table.reset_index())] * (len(table) > 0)


def _on_each_dataset(runs: pd.DataFrame, test: Callable[[Any, Any], pd.DataFrame]) -> pd.DataFrame:
    tables = []
    for dataset, group in runs.groupby("dataset", sort=False):
        losses = group.pivot_table("loss", ["split", "repeat", "fold"], "method", sort=False)
        tables.append(test(losses.droplevel(["repeat", "fold"]), dataset))
        tables[-1].insert(0, "dataset", dataset)
    return pd.concat(list(filter(len, tables)) or tables, ignore_index=True)


def _is_shared(runs: pd.DataFrame) -> pd.Series:
    """Whether every method with runs on the data set has that one."""
    methods = runs.groupby("dataset")["method"].transform("nunique")
    return runs.groupby(["dataset", "repeat", "fold"])["method"].transform("size") == methods


def median_losses(runs: pd.DataFrame) -> pd.DataFrame:
    """Of the shared runs, or a method would gain by failing on the hard splits."""
    shared = runs[_is_shared(runs)]
    return shared.pivot_table("loss", "dataset", "method", aggfunc="median", sort=False)


def _note_on_unshared(runs: pd.DataFrame) -> str:
    shared = runs.assign(shared=_is_shared(runs)).drop_duplicates(["dataset", "repeat", "fold"])
    counts = shared.groupby("dataset", sort=False)["shared"].agg(["sum", "size"])
    short = [
        f"{kept} of {made} on {name}" for name, kept, made in counts.itertuples() if kept < made
    ]
    return f" Only the runs that all methods have count: {', '.join(short)}." * bool(short)


def _comparison(
    runs: pd.DataFrame, tests: pd.DataFrame, metric: Metric, reference: str | None
) -> Summary:
    opposite = {"better": "worse", "worse": "better"}
    verdicts = {}
    for dataset, a, b, verdict in tests[["dataset", "method", "other", "verdict"]].to_numpy():
        verdicts[dataset, a, b], verdicts[dataset, b, a] = verdict, opposite.get(verdict, verdict)
    losses, rows = median_losses(runs), []
    reference = reference if reference in losses else None
    for dataset, row in losses.iterrows():
        rival, cells = reference or row.idxmin(), [dataset]
        for method, loss in row.items():
            mark = _MARKS.get(verdicts.get((dataset, method, rival), ""), "")
            cell = "" if np.isnan(loss) else f"{metric.as_loss(loss):#.4g}".rstrip(".") + mark
            cells.append(Bold(cell) if loss == row.min() else cell)
        rows.append(cells)
    note = (
        f"Median test {metric.label}, with the best in bold. On new data, by the corrected t-test, "
        f"(+) is better and (-) worse than {reference or 'the best'}. (?) has too few splits, "
        "or too few that the metric could score."
    )
    note += _note_on_unshared(runs) + _OPTIMISTIC * ("variant" in runs)
    table = pd.DataFrame(rows, columns=["dataset", *losses], dtype=object)
    return Summary("comparison", "Comparison", note, table)


def _paired(tests: pd.DataFrame, files: list[str], about: str, method: str) -> list[Summary]:
    if tests.empty:
        return []
    counts = pd.get_dummies(tests["verdict"].map(_OUTCOMES).astype(_COUNTED))
    counts = counts.groupby([tests["method"], tests["other"]], sort=False).sum().reset_index()
    counted = (
        "The data sets on which the method wins, ties or loses at a corrected "
        "level of 0.05. With too few runs or splits, no errors could have shown a difference."
    )
    tested = (
        f"{method} Holm-corrected in each data set. The effect is the "
        "rank-biserial correlation: 1 if the method always has the lower error."
    )
    return [
        Summary(files[0], f"Wins, ties and losses: {about}", counted, counts),
        Summary(files[1], f"Paired tests: {about}", tested, tests),
    ]


def _ranks(runs: pd.DataFrame, metric: Metric) -> list[Summary]:
    medians = median_losses(runs).dropna()
    if min(medians.shape) < 2:
        return []
    ranks = medians.rank(axis=1).mean()
    table = pd.DataFrame({"mean_rank": ranks, "finner_p": _statistics.finner(ranks, len(medians))})
    table["iman_davenport_p"] = _statistics.iman_davenport(ranks, len(medians))
    table["finner_can_reject"] = _statistics.finner_can_reject(len(ranks), len(medians))
    note = (
        f"Ranks of the median test {metric.label} on {len(medians)} data sets. About other "
        "data sets: the Iman-Davenport test asks whether the methods differ at all; "
        f"Finner's compares each with the best rank. finner_can_reject {_CAN_REJECT}"
    )
    note += _note_on_unshared(runs)
    table = table.sort_values("mean_rank").rename_axis("method").reset_index()
    return [Summary("ranks", "Ranks", note, table)]


def _tests(runs: pd.DataFrame, reference: str | None) -> list[Summary]:
    normality, pairs = [], []
    runs = runs.assign(loss=_statistics.rounded(runs["loss"]))
    runs = runs.drop_duplicates(["dataset", "method", "split", "loss"])
    for dataset, group in runs.groupby("dataset", sort=False):
        errors = {str(method): each for method, each in group.groupby("method", sort=False)["loss"]}
        normality += [
            (dataset, method, _statistics.lilliefors(each)) for method, each in errors.items()
        ]
        pairs += [(dataset, *pair) for pair in _statistics.rank_sums(errors, reference)]
    return [
        Summary(
            "normality",
            "Normality",
            "Lilliefors test of the test errors on these splits. It needs four distinct runs.",
            pd.DataFrame(normality, columns=["dataset", "method", "p"]),
        ),
        Summary(
            "pairwise",
            "Pairwise tests",
            "About other seeds on these splits: Wilcoxon's rank-sum test of the test errors, "
            "Bonferroni-corrected in each data set. Identical runs count once. "
            f"Of more than {_statistics.MOST_COMPARED} methods, each meets only the best. "
            f"can_reject {_CAN_REJECT}",
            pd.DataFrame(
                pairs, columns=["dataset", "method", "other", "p", "bonferroni_p", "can_reject"]
            ),
        ),
    ]


def _ratios(runs: pd.DataFrame, metric: Metric, reference: str | None) -> list[Summary]:
    paired = runs.pivot_table("test", ["dataset", "repeat", "fold"], "method", sort=False)
    if reference not in paired or not metric.is_error:
        return []
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = paired.div(paired[reference], axis=0).drop(columns=reference).apply(np.log)
        table = logs.groupby("dataset", sort=False).mean()
        table.loc["geometric mean"] = table.mean()
    note = f"Test {metric.label} of each method over {reference}'s: geometric means of paired runs."
    table = table.apply(np.exp).rename_axis(columns=None).reset_index()
    return [Summary("ratios", "Ratios", note, table)]


def summarise(runs: pd.DataFrame, manifest: dict[str, Any], metric: Metric) -> list[Summary]:
    published, reference = pd.DataFrame(manifest["published"]), manifest["report"]["reference"]
    is_as_published = metric.name == manifest["report"]["metric"]
    datasets = manifest["datasets"]
    tests = _on_each_dataset(
        runs,
        lambda losses, name: _statistics.corrected_t(
            losses, reference, datasets[name]["test_ratio"]
        ),
    )
    seeds = _on_each_dataset(runs, lambda losses, _: _statistics.signed_ranks(losses, reference))
    return [
        _comparison(runs, tests, metric, reference),
        _errors(runs, published if is_as_published else pd.DataFrame(), metric),
        *_ratios(runs, metric, reference),
        *_ranks(runs, metric),
        _times(runs, published),
        *_sizes(runs.reset_index()),
        *_formulas(runs, datasets),
        _splits(runs, datasets),
        *_paired(tests, ["wins", "paired"], "new data", _ON_NEW_DATA),
        *_paired(seeds, ["seeds-wins", "seeds"], "other seeds on these splits", _ON_THESE_SPLITS),
        *_tests(runs, reference),
    ]
