"""The tables of a report, as data frames."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from . import _statistics


class Summary(NamedTuple):
    file: str
    title: str
    note: str
    frame: pd.DataFrame


def with_each_k(runs: pd.DataFrame) -> pd.DataFrame:
    """An RVMGP run that traced several k stands for a method of each."""
    rows = []
    for run in runs.to_dict("records"):
        for k, error in run["test_rmse_by_k"].items():
            curve = run["arrays"].get(f"eval_error_k{k}")
            arrays = run["arrays"] | ({} if curve is None else {"eval_error": curve})
            rows.append(
                run | {"method": f"{run['method']} (k={k})", "test_rmse": error, "arrays": arrays}
            )
        if not run["test_rmse_by_k"]:
            rows.append(run)
    return pd.DataFrame(rows)


def best_and_worst(runs: pd.DataFrame) -> pd.DataFrame:
    """Of a family with several variants, keeps those of lowest and highest median test error."""
    kept = []
    for (_, family), group in runs.groupby(["dataset", "family"], sort=False):
        medians = group.groupby("method", sort=False)["test_rmse"].median()
        if len(medians) == 1:
            kept.append(group.assign(variant=""))
            continue
        for word, method in (("best", medians.idxmin()), ("worst", medians.idxmax())):
            variant = str(method).removeprefix(str(family)).strip(" ()")
            kept.append(
                group[group["method"] == method].assign(method=f"{word} {family}", variant=variant)
            )
    return pd.concat(kept)


def _iqr(values: pd.Series) -> float:
    with np.errstate(invalid="ignore"):
        return float(values.quantile(0.75) - values.quantile(0.25))


def _medians(
    runs: pd.DataFrame, published: pd.DataFrame, figures: list[str], /, **columns: Any
) -> pd.DataFrame:
    table = runs.groupby(["dataset", "method"], sort=False).agg(**columns).reset_index()
    if published.empty:
        return table
    given = published.set_index(["dataset", "method"])[figures].dropna(axis=1, how="all")
    return table.join(given.add_prefix("published_").astype(float), on=["dataset", "method"])


def _errors(runs: pd.DataFrame, published: pd.DataFrame) -> Summary:
    chosen = {"variant": ("variant", "first")} if "variant" in runs else {}
    table = _medians(
        runs,
        published,
        ["train", "train_iqr", "test", "test_iqr"],
        **chosen,
        runs=("test_rmse", "size"),
        train=("train_rmse", "median"),
        train_iqr=("train_rmse", _iqr),
        test=("test_rmse", "median"),
        test_iqr=("test_rmse", _iqr),
    )
    note = "Median RMSE and its interquartile range."
    if chosen:
        note += " Best and worst variants are chosen on test error, so the best is optimistic."
    return Summary("errors", "Errors", note, table)


def _times(runs: pd.DataFrame, published: pd.DataFrame) -> Summary:
    table = _medians(
        runs,
        published,
        ["seconds"],
        fit_seconds=("fit_seconds", "median"),
        predict_seconds=("predict_seconds", "median"),
    )
    return Summary("times", "Times", "Medians, on one thread.", table)


def _sizes(runs: pd.DataFrame) -> list[Summary]:
    sizes = runs.reindex(columns=["nodes", "size"]).astype(float)
    sizes.columns = ["stored_nodes", "formula_nodes"]
    table = sizes.groupby([runs["dataset"], runs["method"]], sort=False).median().dropna(how="all")
    note = "Medians: as stored, with shared parts counted once, and as a flat formula, up to 1e18."
    return [Summary("sizes", "Model sizes", note, table.reset_index())] * (len(table) > 0)


def _paired(runs: pd.DataFrame) -> list[Summary]:
    tables = []
    for dataset, group in runs.groupby("dataset", sort=False):
        paired = group.pivot_table("test_rmse", ["repeat", "fold"], "method", sort=False)
        tables.append(_statistics.signed_ranks(paired))
        tables[-1].insert(0, "dataset", dataset)
    if not any(map(len, tables)):
        return []
    tests = pd.concat(filter(len, tables), ignore_index=True)
    verdict = np.sign(tests["effect"]) * (tests["holm_p"] < 0.05)
    counts = pd.DataFrame({"wins": verdict > 0, "ties": verdict == 0, "losses": verdict < 0})
    counts = counts.groupby([tests["method"], tests["other"]], sort=False).sum().reset_index()
    return [
        Summary(
            "wins",
            "Wins, ties and losses",
            "Data sets on which the paired test below finds the method better than the other, "
            "neither, or worse, at a corrected level of 0.05.",
            counts,
        ),
        Summary(
            "paired",
            "Paired tests",
            "Wilcoxon signed-rank test of the test errors on the same splits, Holm-corrected in "
            "each data set. Wins, ties and losses count splits. The effect is the rank-biserial "
            "correlation: 1 if the method always has the lower error.",
            tests,
        ),
    ]


def _ranks(runs: pd.DataFrame) -> list[Summary]:
    medians = runs.pivot_table(
        "test_rmse", "dataset", "method", aggfunc="median", sort=False
    ).dropna()
    if min(medians.shape) < 2:
        return []
    ranks = medians.rank(axis=1).mean()
    table = pd.DataFrame({"mean_rank": ranks, "finner_p": _statistics.finner(ranks, len(medians))})
    table["iman_davenport_p"] = _statistics.iman_davenport(ranks, len(medians))
    note = (
        f"Ranks of the median test RMSE on {len(medians)} data sets. The Iman-Davenport test asks "
        "whether the methods differ at all; Finner's compares each with the best rank."
    )
    return [
        Summary(
            "ranks",
            "Ranks",
            note,
            table.sort_values("mean_rank").rename_axis("method").reset_index(),
        )
    ]


def _tests(runs: pd.DataFrame) -> list[Summary]:
    normality, pairs = [], []
    for dataset, group in runs.groupby("dataset", sort=False):
        errors = {
            str(method): each for method, each in group.groupby("method", sort=False)["test_rmse"]
        }
        normality += [
            (dataset, method, _statistics.lilliefors(each)) for method, each in errors.items()
        ]
        pairs += [(dataset, *pair) for pair in _statistics.rank_sums(errors)]
    return [
        Summary(
            "normality",
            "Normality",
            "Lilliefors test of the test errors. It needs four runs.",
            pd.DataFrame(normality, columns=["dataset", "method", "p"]),
        ),
        Summary(
            "pairwise",
            "Pairwise tests",
            "Wilcoxon rank-sum test of the test errors, Bonferroni-corrected in each data set. "
            f"Of more than {_statistics.MOST_COMPARED} methods, each meets only the best.",
            pd.DataFrame(pairs, columns=["dataset", "method", "other", "p", "bonferroni_p"]),
        ),
    ]


def _ratios(runs: pd.DataFrame, reference: str | None) -> list[Summary]:
    paired = runs.pivot_table("test_rmse", ["dataset", "repeat", "fold"], "method", sort=False)
    if reference not in paired:
        return []
    with np.errstate(divide="ignore"):
        logs = paired.rdiv(paired[reference], axis=0).drop(columns=reference).apply(np.log)
    table = logs.groupby("dataset", sort=False).mean()
    table.loc["geometric mean"] = table.mean()
    note = f"Test RMSE of {reference} over each other method's: geometric means of paired runs."
    return [
        Summary(
            "ratios", "Ratios", note, table.apply(np.exp).rename_axis(columns=None).reset_index()
        )
    ]


def summarise(runs: pd.DataFrame, manifest: dict[str, Any]) -> list[Summary]:
    published = pd.DataFrame(manifest["published"])
    return [
        _errors(runs, published),
        *_ratios(runs, manifest["report"]["reference"]),
        *_ranks(runs),
        _times(runs, published),
        *_sizes(runs.reset_index()),
        *_paired(runs),
        *_tests(runs),
    ]
