"""Choosing the number of clusters by the simplified silhouette (Hruschka, de Castro and Campello 2004).

It measures rows against centres, not against each other, so its cost is linear in the rows. It
cannot judge k = 1, so data without clusters still get two or more.
"""

from collections.abc import Callable

import numpy as np

from swarmclust.engine.evaluation import Floats
from swarmclust.engine.rows import Rows
from swarmclust.errors import InputError, whole_number
from swarmclust.solve import Solution

MOST_CLUSTERS_TRIED = 20
_BLOCK = 4096  # rows measured at once


def choose_k(rows: Rows, most: int, fit: Callable[[int], Solution]) -> tuple[Solution, dict[int, float]]:
    """Fit every k from 2 to `most`. Returns the best solution, and each k's score."""
    # With under three rows to a cluster, the index is high whatever the data are like.
    most = rows.count_distinct(min(whole_number(most, "max_clusters", 2), max(2, rows.n // 3)))
    if most < 2 or rows.n < 3:
        raise InputError("Choosing the number of clusters takes at least three rows, two of them distinct.")
    scores: dict[int, float] = {}
    for k in range(2, most + 1):
        solution = fit(k)
        scores[k] = silhouette(rows, solution)
        if max(scores, key=scores.__getitem__) == k:
            chosen = solution
    return chosen, scores


def all_distances(X: Floats, centres: Floats, objective: str) -> Floats:
    """Each row's distance to every centre: Euclidean, or L1 under `manhattan`."""
    from scipy.spatial.distance import cdist  # slow to import, and `swarmclust cluster -k 3` does without

    return cdist(X, centres, "cityblock" if objective == "manhattan" else "euclidean")


def silhouette(rows: Rows, solution: Solution) -> float:
    """The mean of 1 − a/b, for a row's distances a and b to its nearest two centres.

    A row that is alone in its cluster scores 0, and a centre without rows is no neighbour.
    """
    sizes = np.bincount(solution.labels, minlength=len(solution.centres))
    centres, total = solution.centres[sizes > 0], 0.0
    for start in range(0, rows.n if len(centres) > 1 else 0, _BLOCK):
        block = slice(start, start + _BLOCK)
        a, b = np.partition(all_distances(rows.X[block], centres, rows.objective), 1)[:, :2].T
        total += (1 - a / b)[sizes[solution.labels[block]] > 1].sum()
    return float(total / rows.n)
