"""From runs (one row each) to the tables that statistics and figures take."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from swarmclust.statistics import (
    bootstrap_interval,
    critical_difference,
    friedman,
    mean_ranks,
    nemenyi,
    pairwise_wilcoxon,
)


def by_set(runs: pd.DataFrame, measure: str = "objective", statistic: str = "mean") -> pd.DataFrame:
    """Data sets down, algorithms across, both in the order of the runs."""
    table = runs.groupby(["dataset", "algorithm"])[measure].agg(statistic).unstack()
    return table.loc[runs["dataset"].unique(), runs["algorithm"].unique()]


def side_by_side(frames: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The first frame's rows, with each frame's columns under its own heading."""
    index = next(iter(frames.values())).index
    return pd.concat([frame.reindex(index).add_prefix(f"{name}: ") for name, frame in frames.items()], axis=1)


def is_best(table: pd.DataFrame, higher_is_better: bool = False) -> pd.DataFrame:
    """Each row's best cells, ties within 1e-9 included."""
    best = table.max(axis=1) if higher_is_better else table.min(axis=1)
    return table.apply(lambda column: np.isclose(column, best, rtol=1e-9, atol=0))


def with_gap(runs: pd.DataFrame, floors: pd.Series) -> pd.DataFrame:
    """Add each data set's `floor`, and each run's `gap` above it in percent."""
    floor = runs["dataset"].map(floors)
    return runs.assign(floor=floor, gap=100 * (runs["objective"] - floor) / floor.where(floor > 0, 1.0))


def mean_with_interval(table: pd.DataFrame) -> pd.DataFrame:
    """Each column's mean, with a 95% bootstrap interval over the rows."""
    rows = {name: (values.mean(), *bootstrap_interval(values)) for name, values in table.items()}
    return pd.DataFrame(rows, index=["mean", "low", "high"]).T


def rank_summary(table: pd.DataFrame, higher_is_better: bool = False) -> pd.Series:
    """Mean ranks, then Friedman's test and Nemenyi's critical difference."""
    test = friedman(table)
    tests = {"χ²": test.statistic, "p": test.p, "Iman-Davenport p": test.iman_davenport_p}
    tests["CD"] = critical_difference(table.shape[1], len(table))
    return pd.concat([mean_ranks(table, higher_is_better=higher_is_better), pd.Series(tests)])


def traces_on_grid(runs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The longest run's checkpoints, and each run's best objective at them: (runs, checkpoints)."""
    grid = max(runs["trace_evaluations"], key=lambda at: at[-1])
    values = [
        np.append(np.nan, trace)[np.searchsorted(at, grid, side="right")]
        for at, trace in zip(runs["trace_evaluations"], runs["trace"], strict=True)
    ]
    return grid, np.array(values)


def curves(runs: pd.DataFrame) -> pd.DataFrame:
    """The best objective so far against evaluations: its mean, median and quartiles over the runs."""
    frames = []
    for (dataset, algorithm), group in runs.groupby(["dataset", "algorithm"], sort=False):
        grid, values = traces_on_grid(group)
        low, median, high = np.quantile(values, [0.25, 0.5, 0.75], axis=0)
        columns = {
            "evaluations": grid,
            "mean": values.mean(axis=0),
            "low": low,
            "median": median,
            "high": high,
        }
        frames.append(pd.DataFrame({"dataset": dataset, "algorithm": algorithm} | columns).dropna())
    return pd.concat(frames, ignore_index=True)


def share_reaching(runs: pd.DataFrame, gaps: list[float]) -> pd.DataFrame:
    """The share of all runs that are within each relative gap of their `floor`, against evaluations."""
    frames = []
    for algorithm, group in runs.groupby("algorithm", sort=False):
        grid, values = traces_on_grid(group)
        for gap in gaps:
            reached = values <= group["floor"].to_numpy()[:, None] * (1 + gap)
            frames.append(
                pd.DataFrame(
                    {"algorithm": algorithm, "gap": gap, "evaluations": grid, "share": reached.mean(axis=0)}
                )
            )
    return pd.concat(frames, ignore_index=True)


def pair_tests(table: pd.DataFrame) -> pd.DataFrame:
    """For each pair of algorithms: Nemenyi's test, as a diagram draws it, and Wilcoxon's with Holm's correction."""
    ranks, p_values, pairs = mean_ranks(table), nemenyi(table), pairwise_wilcoxon(table)
    gaps = ranks[pairs["first"]].to_numpy() - ranks[pairs["second"]].to_numpy()
    hopeless = len(pairs) * 2.0 ** (1 - len(table)) > 0.05  # Holm's p if one algorithm wins on every set
    columns = {
        "Rank gap": gaps,
        "Nemenyi p": [p_values.loc[pair] for pair in zip(pairs["first"], pairs["second"], strict=True)],
        "Joined": np.abs(gaps) <= critical_difference(table.shape[1], len(table)),
        "Holm p": pairs["p_holm"].to_numpy(),
        "Better": "too few sets" if hopeless else pairs["better"].to_numpy(),
    }
    return pd.DataFrame(columns, pd.Index(pairs["first"] + " vs " + pairs["second"], name="Pair"))


def results_by_algorithm(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each data set and algorithm. Agreement with classes is left out where no set has any."""
    columns = {
        "Best": ("objective", "min"),
        "Worst": ("objective", "max"),
        "Mean": ("objective", "mean"),
        "Deviation": ("objective", "std"),
        "Evaluations": ("evaluations", "mean"),
        "Seconds": ("seconds", "mean"),
        "Adjusted Rand": ("adjusted_rand", "mean"),
        "Accuracy": ("accuracy", "mean"),
    }
    return runs.groupby(["dataset", "algorithm"], sort=False).agg(**columns).dropna(axis=1, how="all")
