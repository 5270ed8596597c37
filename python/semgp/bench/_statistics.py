"""The tests that the two papers use, and paired ones."""

import itertools
import math
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from .._support import require

MOST_COMPARED = 20  # methods, in all pairs or in one figure
LEVEL = 0.05


def iman_davenport(mean_ranks: Any, datasets: int) -> float:
    """The p-value of Friedman's test, in the F form of Iman and Davenport (1980)."""
    k = len(mean_ranks)
    chi2 = 12 * datasets / (k * (k + 1)) * (np.sum(np.square(mean_ranks)) - k * (k + 1) ** 2 / 4)
    room = datasets * (k - 1) - chi2
    if (
        room < 1e-9
    ):  # every data set ranks the methods alike, where F has no value: the exact chance of that
        return math.exp((1 - datasets) * math.lgamma(k + 1))
    return float(stats.f.sf((datasets - 1) * chi2 / room, k - 1, (k - 1) * (datasets - 1)))


def finner(mean_ranks: pd.Series, datasets: int) -> pd.Series:
    """Each method's p-value against the best rank, with Finner's (1993) step-down adjustment."""
    k = len(mean_ranks)
    gaps = (mean_ranks.drop(mean_ranks.idxmin()) - mean_ranks.min()).sort_values(ascending=False)
    raw = 2 * stats.norm.sf(gaps / np.sqrt(k * (k + 1) / (6 * datasets)))
    adjusted = 1 - (1 - raw) ** ((k - 1) / np.arange(1, k))
    return pd.Series(np.maximum.accumulate(adjusted), gaps.index)


def finner_can_reject(methods: int, datasets: int) -> bool:
    """Even if every data set ranked the methods alike."""
    return bool(finner(pd.Series(np.arange(1.0, methods + 1)), datasets).min() < LEVEL)


def critical_difference(methods: int, datasets: int) -> float:
    """The gap in mean rank that Nemenyi's test finds significant (Demšar 2006, section 3.2.2)."""
    quantile = stats.studentized_range.ppf(1 - LEVEL, methods, np.inf) / np.sqrt(2)
    return float(quantile * np.sqrt(methods * (methods + 1) / (6 * datasets)))


def lilliefors(errors: pd.Series) -> float:
    """The p-value of normality, which statsmodels' table bounds at 0.001."""
    if len(errors) < 4 or not np.isfinite(errors).all() or errors.nunique() == 1:
        return float("nan")
    return float(require("statsmodels.stats.diagnostic", "bench").lilliefors(errors)[1])


def _pairs(errors: Any, reference: str | None) -> tuple[list[tuple[str, str]], int]:
    """The pairs to test, and the count to correct for.

    A reference meets each other method. Of many methods without one, only the pairs with the lowest
    median are tested. The count is then of all pairs, since that method is chosen from the data.
    """
    if reference is not None and reference in errors:
        pairs = [(reference, other) for other in errors if other != reference]
        return pairs, len(pairs)
    pairs = list(itertools.combinations(errors, 2))
    if len(list(errors)) <= MOST_COMPARED:
        return pairs, len(pairs)
    best = min(errors, key=lambda method: errors[method].median())
    return [(best, other) for other in errors if other != best], len(pairs)


def signed_ranks(paired: pd.DataFrame, reference: str | None = None) -> pd.DataFrame:
    """Wilcoxon's signed-rank test of each pair of columns, with Holm's (1979) correction.

    The effect is the rank-biserial correlation (Kerby 2014): 1 if the first is always lower.
    """
    (pairs, count), rows = _pairs(paired, reference), []
    for a, b in pairs:
        both = paired[[a, b]].dropna().clip(upper=1e300)
        lead = (both[b] - both[a]).to_numpy()
        decided = lead[lead != 0]
        ranks = stats.rankdata(np.abs(decided))
        effect = np.sign(decided) @ ranks / ranks.sum() if len(decided) else 0.0
        exact = len(decided) <= 50 and len(set(ranks)) == len(ranks)
        p = (
            stats.wilcoxon(decided, method="exact" if exact else "approx").pvalue
            if len(decided)
            else 1
        )
        rows.append((a, b, (lead > 0).sum(), (lead == 0).sum(), (lead < 0).sum(), effect, p))
    table = pd.DataFrame(rows, columns=["method", "other", "wins", "ties", "losses", "effect", "p"])
    ascending = table["p"].astype(float).sort_values()
    table["holm_p"] = (ascending * (count - np.arange(len(rows)))).cummax().clip(upper=1)
    # A method that wins all of n splits has p = 2 / 2^n.
    least = count * 2 * 0.5 ** table[["wins", "ties", "losses"]].sum(axis=1).astype(float)
    table["verdict"] = np.select(
        [table["holm_p"] < LEVEL, least >= LEVEL],
        [np.where(table["effect"] > 0, "better", "worse"), "too few runs"],
        "no difference found",
    )
    return table


def rank_sums(
    errors: dict[str, pd.Series], reference: str | None = None
) -> list[tuple[str, str, float, float, bool]]:
    """Each pair, its Wilcoxon rank-sum p-value, that by Bonferroni, and whether it could reject."""

    def p_value(first: Any, second: Any) -> float:
        found = stats.mannwhitneyu(first, second, method="asymptotic").pvalue
        return float(np.nan_to_num(found, nan=1.0))

    (pairs, correction), rows = _pairs(errors, reference), []
    for a, b in pairs:
        p = p_value(errors[a], errors[b])
        least = min(p, p_value(-1 - np.arange(len(errors[a])), np.arange(len(errors[b]))))
        rows.append((a, b, p, min(1.0, p * correction), least * correction < LEVEL))
    return rows
