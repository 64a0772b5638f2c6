"""The fair benchmark: every algorithm with the same number of evaluations."""

from typing import Any

import numpy as np
import pandas as pd

from swarmclust import statistics
from swarmclust.algorithms.effort import Effort
from swarmclust.algorithms.registry import ALGORITHMS
from swarmclust.lab.lab import Lab
from swarmclust.papers import coyote
from swarmclust.papers.published import best_known
from swarmclust.summaries import by_set, mean_with_interval, with_gap

SHIFT = 10.0  # times each column's range
LARGE_EVALUATIONS = 1200
STEPS = {
    "Acceptance test (BKA without it → BKA)": ("BKA, every move kept", "BKA"),
    "Chaos (BKA → CBKA)": ("BKA", "CBKA"),
    "Lévy moves (BKA → LBKA)": ("BKA", "LBKA"),
    "Both (BKA → CLBKA)": ("BKA", "CLBKA"),
}


def study(lab: Lab, algorithms: Any = tuple(ALGORITHMS), **how: Any) -> pd.DataFrame:
    return with_gap(lab.study(algorithms, Effort(max_evaluations=lab.evaluations), **how), best_known())


def scoreboard(runs: pd.DataFrame) -> pd.DataFrame:
    gaps, groups = by_set(runs, "gap"), runs.assign(hit=runs["gap"] <= 1e-4).groupby("algorithm")
    columns = {
        "Mean rank": statistics.mean_ranks(by_set(runs)),
        "Gap (%): median set": gaps.median(),
        "Gap (%): worst set": gaps.max(),
        "Runs within 1e-6 (%)": 100 * groups["hit"].mean(),
        "Adjusted Rand": groups["adjusted_rand"].mean(),
        "Evaluations": groups["evaluations"].mean().round().astype(int),
    }
    return (pd.DataFrame(columns).round(6) + 0).sort_values("Mean rank").rename_axis("algorithm")


def hits_within(runs: pd.DataFrame, evaluations: int) -> pd.Series:
    """On each set, how many runs were within 1e-6 of the best known value after so many evaluations."""
    reached = [
        np.nanmin(trace[at <= evaluations], initial=np.inf)
        for trace, at in zip(runs["trace"], runs["trace_evaluations"], strict=True)
    ]
    return (np.array(reached, float) <= runs["floor"] * (1 + 1e-6)).groupby(runs["dataset"], sort=False).sum()


def shift_test(runs: pd.DataFrame, shifted: pd.DataFrame) -> pd.DataFrame:
    """The same seeds before and after the shift. Rounding alone can reroute a few runs."""
    both = shifted.merge(runs, on=["dataset", "algorithm", "run"], suffixes=("", "_before"))
    before, after = by_set(both, "objective_before"), by_set(both)
    after = after.mask(np.isclose(after, before, rtol=1e-6, atol=0), before)
    same = np.isclose(both["objective"], both["objective_before"], rtol=1e-6, atol=0)
    unchanged = 100 * by_set(both.assign(same=same), "same").mean()
    columns = {
        "Median gap (%): before": by_set(both, "gap_before").median().round(6) + 0,
        "Median gap (%): after": by_set(both, "gap").median().round(6) + 0,
        "Runs unchanged (%)": unchanged,
        "Changes": unchanged < 50,
        "Holm p": statistics.holm([statistics.wilcoxon(after[name], before[name]).p for name in before]),
    }
    return pd.DataFrame(columns)


def ablation(lab: Lab) -> pd.DataFrame:
    """What each ingredient changes, in percentage points of the gap, averaged over the sets."""
    algorithms = {"BKA, every move kept": ("bka", {"greedy": False})} | {
        name: name for name in ("bka", "cbka", "lbka", "clbka")
    }
    gaps = by_set(study(lab, algorithms), "gap")
    return mean_with_interval(
        pd.DataFrame({name: gaps[after] - gaps[before] for name, (before, after) in STEPS.items()})
    )


def on_large_sets(lab: Lab) -> pd.DataFrame:
    """Mean objectives: the coyote paper's methods at its protocol, and our solver on a small budget."""
    how = {"datasets": coyote.PROTOCOL["datasets"], "scale": coyote.PROTOCOL["scale"], "runs": lab.few_runs}
    solver = lab.study(["relocate"], Effort(max_evaluations=LARGE_EVALUATIONS), **how)
    return by_set(pd.concat([coyote.study(lab), solver]))
