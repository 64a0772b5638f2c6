"""The committed record of one full run: every run's result, and the summaries that tables need.

Runs are looked up by data set and settings. Fingerprints and versions are provenance only.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from swarmclust.files import replacing
from swarmclust.locations import REFERENCE

KEYS = ["dataset", "settings", "run"]
_FALSE_ALARM = 0.01  # the chance that two honest runs of everything are called different


@cache
def reference_runs() -> pd.DataFrame:
    path = REFERENCE / "runs.parquet"
    return pd.read_parquet(path) if path.exists() else pd.DataFrame(columns=[*KEYS, "objective"])


@cache
def _rows_of_cells() -> dict[tuple[str, str], np.ndarray]:
    return reference_runs().groupby(KEYS[:2]).indices


def stored_runs(dataset: str, settings: str, runs: int) -> pd.DataFrame | None:
    rows = _rows_of_cells().get((dataset, settings), np.empty(0, int))
    return reference_runs().iloc[rows[:runs]] if len(rows) >= runs else None


def stored_summary(name: str) -> pd.DataFrame | None:
    path = REFERENCE / "summaries" / f"{name}.parquet"
    return pd.read_parquet(path) if path.exists() else None


def save_frame(frame: pd.DataFrame, path: Path) -> None:
    with replacing(path) as scratch:
        frame.to_parquet(scratch, index=False, compression="zstd")


def merge_runs(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """Each run once, with the source that it had at first, and its trace if any part kept that."""
    runs = pd.concat(parts, ignore_index=True)
    runs["source"] = runs.groupby(KEYS)["source"].transform("first")
    runs = runs.iloc[np.argsort(runs["trace"].isna().to_numpy(), kind="stable")]
    return runs.drop_duplicates(KEYS).sort_values(KEYS, ignore_index=True)


def compare_with_reference(runs: pd.DataFrame, reference: pd.DataFrame) -> tuple[str, str]:
    """A verdict on the runs that were made here, and a sentence that explains it."""
    from scipy import stats

    def cells(frame: pd.DataFrame) -> dict[tuple[str, str], np.ndarray]:
        unseeded = {
            text: json.dumps(json.loads(text) | {"seed": None}) for text in frame["settings"].unique()
        }
        groups = frame.groupby([frame["dataset"], frame["settings"].map(unseeded)])["objective"]
        return {key: values.to_numpy() for key, values in groups}

    ours, theirs = cells(runs[runs["source"] != "reference"]), cells(reference)
    pairs = {key: (ours[key], theirs[key]) for key in ours if key in theirs}
    if not pairs:
        return "not compared", "no run made here has the settings of the reference"
    unequal = {key: (a, b) for key, (a, b) in pairs.items() if not np.array_equal(a[: len(b)], b[: len(a)])}
    if not unequal:
        return "identical", f"all runs of {len(pairs):,} experiments agree to the last bit"

    def differs(a: np.ndarray, b: np.ndarray) -> bool:
        if np.isclose(a.mean(), b.mean(), rtol=1e-6, atol=0):
            return False
        spreads = [values.std(ddof=1) if len(values) > 1 else b.std() for values in (a, b)]
        test = stats.ttest_ind_from_stats(
            a.mean(), spreads[0], max(len(a), 2), b.mean(), spreads[1], len(b), False
        )
        return not test.pvalue > _FALSE_ALARM / len(pairs)

    different = [
        f"{json.loads(key[1])['algorithm']} on {key[0]}" for key, pair in unequal.items() if differs(*pair)
    ]
    if different:
        return "different", f"{len(different):,} of {len(pairs):,} means differ, first of all {different[0]}"
    return "within run-to-run error", f"none of {len(pairs):,} means differs by Welch's test"
