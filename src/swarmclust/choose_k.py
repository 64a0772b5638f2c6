"""Choosing the number of clusters: a peak of the index of Caliński and Harabasz (1974).

That index tells close clusters apart, but also climbs without end on clusters that lie along a
line. So among its peaks, the simplified silhouette (Hruschka, de Castro and Campello 2004) decides.
Neither needs distances between rows, and neither can judge k = 1.
"""

import math
from collections.abc import Callable

import numpy as np

from swarmclust.engine.evaluation import Floats
from swarmclust.engine.rows import Rows
from swarmclust.errors import InputError, whole_number
from swarmclust.solve import Solution

MOST_CLUSTERS_TRIED = 20
_BLOCK = 4096  # rows measured at once


def choose_k(rows: Rows, most: int, fit: Callable[[int], Solution]) -> tuple[Solution, dict[int, float]]:
    """Fit every k from 2 to `most`. Returns the chosen solution, and each k's index."""
    # With under three rows to a cluster, the index grows whatever the data are like.
    most = rows.count_distinct(min(whole_number(most, "max_clusters", 2), max(2, rows.n // 3)))
    if most < 2 or rows.n < 3:
        raise InputError("Choosing the number of clusters takes at least three rows, two of them distinct.")
    scores, silhouettes = {}, {}
    for k in range(2, most + 1):
        solution = fit(k)
        scores[k], silhouettes[k] = variance_ratio(rows, solution), silhouette(rows, solution)
    peaks = [k for k, score in scores.items() if score >= max(scores.get(k - 1, 0), scores.get(k + 1, 0))]
    return fit(max(peaks, key=silhouettes.__getitem__)), scores  # again, so as not to keep every k's labels


def variance_ratio(rows: Rows, solution: Solution) -> float:
    """The spread between clusters over the spread within them, each per degree of freedom."""
    from sklearn.metrics import calinski_harabasz_score

    used = int(np.count_nonzero(np.bincount(solution.labels)))
    if used == 1:
        return 0.0
    if rows.count_distinct(used + 1) == used:  # no spread within clusters, which scikit-learn scores as 1
        return math.inf
    return float(calinski_harabasz_score(rows.X, solution.labels))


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
