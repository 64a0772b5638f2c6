"""Comparing algorithms over data sets. A `table` has data sets as index and algorithms as columns."""

import itertools
import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from swarmclust.errors import InputError, choose, whole_number

TIE_TOLERANCE = 1e-9  # relative: values this close differ by rounding alone
MOST_EXACT_PAIRS = 50
FEWEST_DECISIVE_PAIRS = 6  # the least two-sided p of n pairs is 2 / 2**n


@dataclass(frozen=True)
class Friedman:
    """A test of whether the algorithms differ at all. What does not apply is NaN, and `note` says why."""

    statistic: float
    p: float
    iman_davenport: float
    iman_davenport_p: float
    note: str = ""


@dataclass(frozen=True)
class Wilcoxon:
    """A two-sided signed-rank test of `n` untied pairs. `effect` is z over the root of all pairs."""

    p: float
    z: float
    effect: float
    n: int
    note: str = ""


def ranks(
    table: pd.DataFrame, tolerance: float = TIE_TOLERANCE, *, higher_is_better: bool = False
) -> pd.DataFrame:
    """Rank the algorithms on each data set. The best gets 1, and ties share their average rank."""
    costs = -_complete(table) if higher_is_better else _complete(table)
    return pd.DataFrame([_rank(row, tolerance) for row in costs], index=table.index, columns=table.columns)


def mean_ranks(
    table: pd.DataFrame, tolerance: float = TIE_TOLERANCE, *, higher_is_better: bool = False
) -> pd.Series:
    """Each algorithm's mean rank, in the order of the columns."""
    return ranks(table, tolerance, higher_is_better=higher_is_better).mean()


def friedman(table: pd.DataFrame) -> Friedman:
    """Friedman's test, corrected for ties. It is the same whichever direction is better."""
    ranked = ranks(table).to_numpy()
    n_datasets, n_algorithms = ranked.shape
    if n_algorithms > 1 and np.ptp(ranked) == 0:
        return Friedman(0.0, 1.0, 0.0, 1.0, "The algorithms tie on every data set.")
    if min(ranked.shape) < 2:
        return _no_friedman_test()
    if n_algorithms == 2:
        pair = wilcoxon(table.iloc[:, 0], table.iloc[:, 1])
        note = f"With two algorithms, p is from Wilcoxon's signed-rank test. {pair.note}".strip()
        return Friedman(math.nan, pair.p, math.nan, pair.p, note)
    return _friedman_result(float(stats.friedmanchisquare(*ranked.T).statistic), n_algorithms, n_datasets)


def friedman_from_ranks(mean_ranks: ArrayLike | pd.Series, n_datasets: int) -> Friedman:
    """Friedman's test from mean ranks alone, so with no correction for ties: the coyote paper's eq. (30)."""
    means = _complete_ranks(pd.Series(mean_ranks)).to_numpy()
    m = len(means)
    if min(m, whole_number(n_datasets, "The number of data sets")) < 2:
        return _no_friedman_test()
    statistic = 12 * n_datasets / (m * (m + 1)) * (np.square(means).sum() - m * (m + 1) ** 2 / 4)
    return _friedman_result(max(float(statistic), 0.0), m, n_datasets)


def critical_difference(n_algorithms: int, n_datasets: int, alpha: float = 0.05) -> float:
    """Mean ranks further apart than this differ by Nemenyi's test."""
    error = _rank_error(n_algorithms, n_datasets)
    return float(stats.studentized_range.ppf(1 - _level(alpha), n_algorithms, np.inf) / math.sqrt(2) * error)


def nemenyi(table: pd.DataFrame) -> pd.DataFrame:
    """Nemenyi's p-value for each pair of algorithms."""
    from scikit_posthocs import posthoc_nemenyi_friedman

    ranked = ranks(table).to_numpy()  # ranked here, so that near ties count as ties
    whole_number(ranked.shape[1], "The number of algorithms", least=2)
    p_values = posthoc_nemenyi_friedman(ranked).to_numpy()
    return pd.DataFrame(p_values, index=table.columns, columns=table.columns)


def indistinct_groups(mean_ranks: pd.Series, cd: float) -> list[tuple[str, ...]]:
    """The maximal groups of two or more algorithms whose mean ranks lie within `cd`, best first."""
    ordered = _complete_ranks(mean_ranks).sort_values(kind="stable")
    groups = []
    covered = 0
    for start, rank in enumerate(ordered):
        end = int((ordered - rank <= cd).sum())
        if end > max(covered, start + 1):
            groups.append(tuple(ordered.index[start:end]))
            covered = end
    return groups


def wilcoxon(
    first: pd.Series, second: pd.Series, method: Literal["auto", "exact", "normal"] = "auto"
) -> Wilcoxon:
    """Wilcoxon's signed-rank test, paired by name, with tied pairs dropped. z < 0 when `first` is lower.

    `method` decides only p; "auto" is exact up to 50 pairs. z always comes from the normal approximation.
    """
    chosen = choose(method, ["auto", "exact", "normal"], "Wilcoxon method")
    ones, others = _complete(_paired(first, second)).T
    differences = (ones - others)[~_tied(ones, others, TIE_TOLERANCE)]
    n = len(differences)
    if n == 0:
        return Wilcoxon(1.0, 0.0, 0.0, 0, "The two tie on every data set.")
    signed_ranks = np.sign(differences) * _rank(np.abs(differences), TIE_TOLERANCE)
    normal = stats.wilcoxon(signed_ranks, method="asymptotic", correction=False)
    z = float(np.sign(signed_ranks.sum()) * abs(normal.zstatistic))
    exact = chosen == "exact" or (chosen == "auto" and n <= MOST_EXACT_PAIRS)
    p = _exact_signed_rank_p(signed_ranks) if exact else float(normal.pvalue)
    effect = float(np.clip(z / math.sqrt(len(ones)), -1, 1))  # only rounding can take it past 1
    too_few = f"The two differ on only {n} of the data sets, too few for an exact p to reach 0.05."
    return Wilcoxon(p, z, effect, n, too_few if n < FEWEST_DECISIVE_PAIRS else "")


def wilcoxon_z_from_p(first: pd.Series, second: pd.Series) -> Wilcoxon:
    """The exact test as the kite paper's rows without BKA print it: z is worked back from p.

    So z is never positive, and the effect can pass -1. Its rows with BKA are `wilcoxon(..., "normal")`.
    """
    exact = wilcoxon(first, second, "exact")
    z = float(stats.norm.ppf(exact.p / 2))
    return replace(exact, z=z, effect=z / math.sqrt(len(first)))


def holm(p_values: ArrayLike | pd.Series) -> np.ndarray:
    """Holm's adjusted p-values, in the order given."""
    raw = np.asarray(p_values, dtype=float)
    if not ((raw >= 0) & (raw <= 1)).all():
        raise InputError("Every p-value must lie between 0 and 1.")
    order = np.argsort(raw, kind="stable")
    adjusted = np.empty_like(raw)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(adjusted, 1.0)


def pairwise_wilcoxon(
    table: pd.DataFrame, alpha: float = 0.05, *, higher_is_better: bool = False
) -> pd.DataFrame:
    """Wilcoxon's test for each pair. `better` names the winner if `p_holm` <= alpha, or is "neither"."""
    _complete(table)
    rows = []
    for first, second in itertools.combinations(table.columns, 2):
        test = wilcoxon(table[first], table[second])
        leader = first if (test.z > 0) == higher_is_better else second
        rows.append((first, second, test.p, test.z, test.effect, leader))
    pairs = pd.DataFrame(rows, columns=["first", "second", "p", "z", "effect", "better"])
    pairs.insert(3, "p_holm", holm(pairs["p"]))
    return pairs.assign(better=pairs["better"].where(pairs["p_holm"] <= _level(alpha), "neither"))


def holm_against_best(
    mean_ranks: pd.Series, n_datasets: int, alpha: float = 0.10, control: str | None = None
) -> pd.DataFrame:
    """One-sided tests that `control`, by default the best ranked, beats each other algorithm.

    These are the coyote paper's eqs. (31) and (32) and its Table 8. The smallest p comes first.
    """
    means = _complete_ranks(mean_ranks)
    error = _rank_error(len(means), n_datasets)
    control = means.idxmin() if control is None else choose(control, means.index, "control algorithm")
    z = ((means[control] - means.drop(control)) / error).sort_values(kind="stable")
    p = stats.norm.cdf(z)
    threshold = _level(alpha) / np.arange(len(z), 0, -1)
    rejected = np.logical_and.accumulate(p <= threshold)  # stop at the first that is kept
    return pd.DataFrame({"z": z, "p": p, "threshold": threshold, "rejected": rejected}).rename_axis(
        "algorithm"
    )


def bootstrap_interval(values: ArrayLike | pd.Series, seed: int = 0) -> tuple[float, float]:
    """A 95% percentile bootstrap interval of the mean. The order of the values does not matter."""
    sample = np.sort(np.asarray(values, dtype=float))
    if sample.size == 0 or not np.isfinite(sample).all():
        raise InputError("An interval needs at least one value, and no missing ones.")
    if sample[0] == sample[-1]:
        return float(sample[0]), float(sample[0])
    rng = np.random.default_rng(seed)
    low, high = stats.bootstrap(
        (sample,), np.mean, method="percentile", batch=1000, rng=rng
    ).confidence_interval
    return float(low), float(high)


def _complete(table: pd.DataFrame) -> np.ndarray:
    """The table's numbers, or an error that names the cell at fault."""
    if table.empty:
        raise InputError("There are no results to compare.")
    _refuse_repeats(table.index, "data set")
    _refuse_repeats(table.columns, "algorithm")
    values = table.apply(pd.to_numeric, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    gaps = np.argwhere(~np.isfinite(values))
    if len(gaps):
        row, column = gaps[0]
        raise InputError(f"There is no finite result for {table.columns[column]} on {table.index[row]}.")
    return values


def _complete_ranks(mean_ranks: pd.Series) -> pd.Series:
    _refuse_repeats(mean_ranks.index, "algorithm")
    if mean_ranks.isna().any():
        raise InputError(f"There is no mean rank for {mean_ranks.isna().idxmax()}.")
    return mean_ranks.astype(float)


def _refuse_repeats(names: pd.Index, what: str) -> None:
    if names.has_duplicates:
        raise InputError(f"The {what} {names[names.duplicated()][0]} appears more than once.")


def _paired(first: pd.Series, second: pd.Series) -> pd.DataFrame:
    _refuse_repeats(first.index, "data set")
    _refuse_repeats(second.index, "data set")
    named = None not in (first.name, second.name) and first.name != second.name
    names = (first.name, second.name) if named else ("the first algorithm", "the second algorithm")
    return pd.concat([first, second], axis=1, keys=names, sort=False)


def _level(alpha: float) -> float:
    if not 0 < alpha < 1:
        raise InputError(f"The significance level must lie between 0 and 1, not {alpha}.")
    return alpha


def _tied(ones: np.ndarray, others: np.ndarray, tolerance: float) -> np.ndarray:
    return np.abs(ones - others) <= tolerance * np.maximum(np.abs(ones), np.abs(others))


def _rank(values: np.ndarray, tolerance: float) -> np.ndarray:
    """Average ranks, where neighbours in sorted order tie if they are within the tolerance."""
    distinct, position = np.unique(values, return_inverse=True)
    levels = np.cumsum([True, *~_tied(distinct[:-1], distinct[1:], tolerance)])
    return stats.rankdata(levels[position])


def _rank_error(n_algorithms: int, n_datasets: int) -> float:
    """The standard error of a difference of two mean ranks."""
    m = whole_number(n_algorithms, "The number of algorithms", least=2)
    return math.sqrt(m * (m + 1) / (6 * whole_number(n_datasets, "The number of data sets")))


def _no_friedman_test() -> Friedman:
    note = "No test applies: it takes at least two algorithms and two data sets."
    return Friedman(math.nan, math.nan, math.nan, math.nan, note)


def _friedman_result(statistic: float, n_algorithms: int, n_datasets: int) -> Friedman:
    freedom = n_algorithms - 1
    p = float(stats.chi2.sf(statistic, freedom))
    largest = n_datasets * freedom
    if statistic >= largest * (1 - TIE_TOLERANCE):
        note = "Every data set gives the same order, so Iman and Davenport's F is infinite; p is Friedman's."
        return Friedman(statistic, p, math.inf, p, note)
    f = (n_datasets - 1) * statistic / (largest - statistic)
    return Friedman(statistic, p, f, float(stats.f.sf(f, freedom, freedom * (n_datasets - 1))))


def _exact_signed_rank_p(signed_ranks: np.ndarray) -> float:
    """The two-sided p over all ways to sign the ranks. SciPy's exact method does not allow for tied ranks."""
    steps = np.rint(2 * np.abs(signed_ranks)).astype(int)  # doubled, as tied ranks can be halves
    smaller_sum = min(steps[signed_ranks > 0].sum(), steps[signed_ranks < 0].sum())
    chances = np.zeros(smaller_sum + 1)  # of each sum of positive ranks, up to the one observed
    chances[0] = 1.0
    for step in steps:
        chances[step:] += chances[:-step].copy()
        chances /= 2
    return min(2 * float(chances.sum()), 1.0)
