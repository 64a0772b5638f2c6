"""Measured time against each size that the kite paper's section 3.11 names, and the one that it leaves out."""

import numpy as np
import pandas as pd

from swarmclust.algorithms.effort import Effort
from swarmclust.algorithms.registry import find_algorithm
from swarmclust.engine.rows import Rows
from swarmclust.lab.lab import Lab
from swarmclust.solve import fit

BASE = {"rows": 2000, "features": 16, "clusters": 8, "population": 32, "iterations": 100}
_MULTIPLES = (0.25, 0.5, 1, 2, 4)


def timings(lab: Lab, anew: bool = True) -> pd.DataFrame:
    """The fastest of three runs on uniform data, with one size changed at a time."""
    return lab.experiments.measured("kite_timings", lambda: _measure(1 if lab.mode == "quick" else 3), anew)


def _measure(repeats: int) -> pd.DataFrame:
    records = []
    for factor in BASE:
        for multiple in _MULTIPLES:
            sizes = BASE | {factor: round(BASE[factor] * multiple)}
            n, d, k, population, iterations = sizes.values()
            rows = Rows(np.random.default_rng(0).random((n, d)))
            for algorithm in map(find_algorithm, ("bka", "clbka")):
                fit(rows, k, algorithm, Effort(population, 1), 0, 1)  # compiles, and lays out the rows
                seconds = min(
                    fit(rows, k, algorithm, Effort(population, iterations), seed, 1).seconds
                    for seed in range(repeats)
                )
                records.append(
                    (factor, sizes[factor], algorithm.title, seconds, population * k * d * iterations)
                )
    return pd.DataFrame(records, columns=["factor", "value", "algorithm", "seconds", "formula"])


def exponents(timings: pd.DataFrame) -> pd.DataFrame:
    """The slope on logarithmic axes: 1 means in proportion, 0 means no effect."""

    def slope(line: pd.DataFrame, column: str) -> float:
        return round(float(np.polyfit(np.log(line["value"]), np.log(line[column]), 1)[0]), 6) + 0.0

    rows = {
        factor: {"The paper's formula": slope(lines, "formula")}
        | {name: slope(line, "seconds") for name, line in lines.groupby("algorithm")}
        for factor, lines in timings.groupby("factor", sort=False)
    }
    return pd.DataFrame(rows).T.rename_axis("Size")
