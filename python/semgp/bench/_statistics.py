"""The tests that the two papers use, and paired ones."""

import itertools
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from .._support import require

MOST_COMPARED = 20  # methods, in all pairs or in one figure


def iman_davenport(mean_ranks: Any, datasets: int) -> float:
    """The p-value of Friedman's test, in the F form of Iman and Davenport (1980)."""
    k = len(mean_ranks)
    chi2 = 12 * datasets / (k * (k + 1)) * (np.sum(np.square(mean_ranks)) - k * (k + 1) ** 2 / 4)
    room = datasets * (k - 1) - chi2
    if room < 1e-9:  # every data set ranks the methods alike
        return 0.0
    return float(stats.f.sf((datasets - 1) * chi2 / room, k - 1, (k - 1) * (datasets - 1)))


def finner(mean_ranks: pd.Series, datasets: int) -> pd.Series:
    """Each method's p-value against the best rank, with Finner's (1993) step-down adjustment."""
    k = len(mean_ranks)
    gaps = (mean_ranks.drop(mean_ranks.idxmin()) - mean_ranks.min()).sort_values(ascending=False)
    raw = 2 * stats.norm.sf(gaps / np.sqrt(k * (k + 1) / (6 * datasets)))
    adjusted = 1 - (1 - raw) ** ((k - 1) / np.arange(1, k))
    return pd.Series(np.maximum.accumulate(adjusted), gaps.index)


def lilliefors(errors: pd.Series) -> float:
    """The p-value of normality, which statsmodels' table bounds at 0.001."""
    if len(errors) < 4 or not np.isfinite(errors).all() or errors.nunique() == 1:
        return float("nan")
    return float(require("statsmodels.stats.diagnostic", "bench").lilliefors(errors)[1])


def _pairs(errors: Any) -> tuple[list[tuple[str, str]], int]:
    """The pairs to test, and the count to correct for.

    Of many methods, only the pairs with the lowest median are tested. The count is still of all
    pairs, since that method is chosen from the data.
    """
    pairs = list(itertools.combinations(errors, 2))
    if len(list(errors)) <= MOST_COMPARED:
        return pairs, len(pairs)
    best = min(errors, key=lambda method: errors[method].median())
    return [(best, other) for other in errors if other != best], len(pairs)


def signed_ranks(paired: pd.DataFrame) -> pd.DataFrame:
    """Wilcoxon's signed-rank test of each pair of columns, with Holm's (1979) correction.

    The effect is the rank-biserial correlation (Kerby 2014): 1 if the first is always lower.
    """
    (pairs, count), rows = _pairs(paired), []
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
    return table.assign(holm_p=(ascending * (count - np.arange(len(rows)))).cummax().clip(upper=1))


def rank_sums(errors: dict[str, pd.Series]) -> list[tuple[str, str, float, float]]:
    """Each pair, with its Wilcoxon rank-sum p-value, and that with Bonferroni's correction."""
    pairs, correction = _pairs(errors)
    raw = [
        float(stats.mannwhitneyu(errors[a], errors[b], method="asymptotic").pvalue)
        for a, b in pairs
    ]
    return [
        (a, b, p, min(1.0, p * correction))
        for (a, b), p in zip(pairs, np.nan_to_num(raw, nan=1.0), strict=True)
    ]
