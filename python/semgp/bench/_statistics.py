"""The tests that the two papers use, and paired ones."""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from .._support import require

MOST_COMPARED = 20  # methods, in all pairs or in one figure
LEVEL = 0.05
_MOST_EXACT = 60  # ranks; the work grows as their fourth power, and a normal curve then serves


def iman_davenport(mean_ranks: Any, datasets: int) -> float:
    """The p-value of Friedman's test, in the F form of Iman and Davenport (1980)."""
    k = len(mean_ranks)
    chi2 = 12 * datasets / (k * (k + 1)) * (np.sum(np.square(mean_ranks)) - k * (k + 1) ** 2 / 4)
    room = datasets * (k - 1) - chi2
    if room < 1e-9:  # all data sets rank the methods alike, and F has no value: the exact chance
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


def rounded(values: Any) -> Any:
    """To ten digits, so that numbers which differ only by rounding are equal."""
    fractions, exponents = np.frexp(values)
    return np.ldexp(fractions.round(10), exponents)


@functools.lru_cache(maxsize=16)
def _subsets(ranks: tuple[int, ...]) -> Any:
    """Entry (k, s) counts the ways to choose k of the ranks with a sum of s."""
    ways = np.zeros((len(ranks) + 1, sum(ranks) + 1))
    ways[0, 0] = 1
    for rank in ranks:
        ways[1:, rank:] += ways[:-1, :-rank]
    return ways


def _exact_p(values: Any, chosen: Any, sizes: Any) -> float:
    """The chance that a subset of such `sizes` has a rank sum as far from the mean as `chosen`."""
    ranks = (2 * stats.rankdata(values)).astype(int)  # ties share a rank, which may end in a half
    ways = _subsets(tuple(sorted(ranks)))[sizes].sum(axis=0)
    sums = np.arange(len(ways))
    distances = np.abs(sums - np.average(sums, weights=ways)).round(6)
    return float(ways[distances >= distances[ranks[chosen].sum()]].sum() / ways.sum())


def _signed_rank_test(leads: Any) -> tuple[float, float, float]:
    decided, least = leads[leads != 0], 2 * 0.5 ** len(leads)  # the p of winning every time
    if len(decided) > _MOST_EXACT:
        return _effect(leads), stats.wilcoxon(decided, method="approx").pvalue, least
    return _effect(leads), _exact_p(np.abs(decided), decided > 0, slice(None)), least


def _corrected_t_test(test_ratio: float, leads: Any) -> tuple[float, float, float]:
    """Nadeau and Bengio (2003): t = mean / sqrt((1/J + n_test/n_train) s²), with J - 1 degrees."""
    largest = np.abs(leads[np.isfinite(leads)]).max(initial=0) or 1
    leads = np.clip(leads, -largest, largest) / largest  # an infinite lead is as large as any
    if len(leads) > 1 and not leads.any():  # the methods tie on every split
        return 0, 1, 0
    if len(set(leads)) < 2:  # t has no value, so the signs alone speak
        return _signed_rank_test(leads)
    t = leads.mean() / np.sqrt((1 / len(leads) + test_ratio) * leads.var(ddof=1))
    return t, 2 * stats.t.sf(abs(t), len(leads) - 1), 0


def _effect(leads: Any) -> float:
    """The rank-biserial correlation (Kerby 2014): 1 if every lead is positive."""
    decided = leads[leads != 0]
    ranks = stats.rankdata(np.abs(decided))
    return float(np.sign(decided) @ ranks / ranks.sum()) if len(decided) else 0.0


def _in_pairs(
    losses: pd.DataFrame, reference: str | None, test: Callable[[Any], Any], *words: str
) -> pd.DataFrame:
    """Tests pairs of columns, with Holm's (1979) correction. The index names each row's split.

    From the first's leads, `test` gives a sign, the p-value, and the least that it could be.
    """
    (pairs, count), rows = _pairs(losses, reference), []
    for a, b in pairs:
        both = np.c_[losses.index, losses[a], losses[b]]
        both = both[~np.isnan(both).any(axis=1)]
        _, first, second = both[np.unique(rounded(both), axis=0, return_index=True)[1]].T
        with np.errstate(invalid="ignore"):  # two infinite losses tie
            leads = np.where(rounded(first) == rounded(second), 0, rounded(second - first))
        counts = (leads > 0).sum(), (leads == 0).sum(), (leads < 0).sum()
        rows.append((a, b, *counts, _effect(leads), *test(leads)))
    heads = ["method", "other", "wins", "ties", "losses", "effect", "sign", "p", "least"]
    table = pd.DataFrame(rows, columns=heads)
    ascending = table["p"].astype(float).sort_values()
    table["holm_p"] = (ascending * (count - np.arange(len(rows)))).cummax().clip(upper=1)
    table["verdict"] = np.select(
        [table["holm_p"] < LEVEL, count * table.pop("least") >= LEVEL],
        [np.where(table.pop("sign") > 0, *words), "too few runs"],
        "no difference found",
    )
    return table


def signed_ranks(losses: pd.DataFrame, reference: str | None = None) -> pd.DataFrame:
    """Wilcoxon's test, which is about other seeds on these splits. Identical runs count once."""
    return _in_pairs(losses, reference, _signed_rank_test, "ahead", "behind")


def corrected_t(losses: pd.DataFrame, reference: str | None, test_ratio: float) -> pd.DataFrame:
    """A test about new data, in which each split counts once, by the median of its runs."""
    test = functools.partial(_corrected_t_test, test_ratio)
    return _in_pairs(losses.groupby(level=0).median(), reference, test, "better", "worse")


def rank_sums(
    errors: dict[str, pd.Series], reference: str | None = None
) -> list[tuple[str, str, float, float, bool]]:
    """Each pair, its Wilcoxon rank-sum p-value, that by Bonferroni, and whether it could reject."""
    (pairs, correction), rows = _pairs(errors, reference), []
    for a, b in pairs:
        both, size = np.r_[errors[a], errors[b]], len(errors[a])
        if len(both) <= _MOST_EXACT:
            p = _exact_p(both, slice(size), [size])
        else:
            found = stats.mannwhitneyu(errors[a], errors[b], method="asymptotic").pvalue
            p = float(np.nan_to_num(found, nan=1.0))
        least = min(p, 2 / math.comb(len(both), size))
        rows.append((a, b, p, min(1.0, p * correction), least * correction < LEVEL))
    return rows
