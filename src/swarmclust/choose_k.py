"""Choosing the number of clusters by the index of Caliński and Harabasz (1974).

It is the spread between clusters over the spread within them, each per degree of freedom, and needs
no distances between rows. It cannot judge k = 1, so data without clusters still get two or more.
"""

import math
from collections.abc import Callable

import numpy as np

from swarmclust.engine.rows import Rows
from swarmclust.errors import InputError, whole_number
from swarmclust.solve import Solution


def choose_k(rows: Rows, most: int, fit: Callable[[int], Solution]) -> tuple[Solution, dict[int, float]]:
    """Fit every k from 2 to `most`. Returns the best solution, and each k's score."""
    from sklearn.metrics import calinski_harabasz_score

    # With under three rows to a cluster, the index grows whatever the data are like.
    most = rows.count_distinct(min(whole_number(most, "max_clusters", 2), max(2, rows.n // 3)))
    if most < 2 or rows.n < 3:
        raise InputError("Choosing the number of clusters takes at least three rows, two of them distinct.")
    scores: dict[int, float] = {}
    for k in range(2, most + 1):
        solution = fit(k)
        used = np.count_nonzero(np.bincount(solution.labels))
        if used == 1:
            scores[k] = 0.0
        elif rows.count_distinct(k + 1) == used:  # no spread within clusters, which scikit-learn scores as 1
            scores[k] = math.inf
        else:
            scores[k] = float(calinski_harabasz_score(rows.X, solution.labels))
        if max(scores, key=scores.__getitem__) == k:
            chosen = solution
    return chosen, scores
