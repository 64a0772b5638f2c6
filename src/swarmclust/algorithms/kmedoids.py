"""K-Medoids by PAM (Kaufman and Rousseeuw 1990): the centres are rows.

Medoids are added greedily; then the best exchange of a medoid for another row is made until none
helps. Nothing is random. It computes all n² distances once, which costs n/k evaluations.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from swarmclust.algorithms.effort import Effort
from swarmclust.engine.compiler import entry, routine
from swarmclust.engine.evaluation import Floats, per_row, rank_rows, rows
from swarmclust.engine.kernel import as_cost
from swarmclust.engine.problem import Problem
from swarmclust.engine.simd import untag
from swarmclust.engine.state import State
from swarmclust.errors import InputError

MOST_ROWS = 20_000  # their distances take 3.2 GB


def kmedoids(problem: Problem, rng: Generator, effort: Effort) -> Floats:
    if problem.n > MOST_ROWS:
        raise InputError(
            f"K-Medoids takes at most {MOST_ROWS:,} rows, not {problem.n:,}; choose another algorithm."
        )
    needed = -(-problem.n // problem.k)
    if problem.budget is not None and problem.budget < needed:
        raise InputError(
            f"K-Medoids needs {needed:,} evaluations here, and the budget is {problem.budget:,}."
        )
    return problem.X[_pam(problem.state)]


@routine
def _pairwise_costs(problem: State) -> Floats:
    costs, first, second = np.empty((problem.n, problem.n)), per_row(problem), per_row(problem)
    for row in range(problem.n):
        if not rank_rows(problem, problem.rank, rows(problem)[row : row + 1], first, second):
            break
        for other in range(problem.n):
            costs[row, other] = as_cost(untag(first[other])[0], problem.objective)
    return costs


@entry
def _pam(problem: State) -> NDArray[np.int64]:
    n, k = problem.n, problem.k
    costs, medoids = _pairwise_costs(problem), np.zeros(k, np.int64)
    owner, nearest, second, losses = np.zeros(n, np.int64), np.empty(n), np.empty(n), np.empty(k)
    placed, current = 0, np.inf

    while not problem.cancelled:
        nearest.fill(np.inf)
        second.fill(np.inf)
        for slot in range(placed):
            for row in range(n):
                cost = costs[medoids[slot], row]
                second[row] = min(second[row], max(cost, nearest[row]))
                if cost < nearest[row]:
                    owner[row], nearest[row] = slot, cost

        # One pass prices adding a candidate, and what dropping each medoid would then lose.
        lowest, best_slot, best_row = np.inf, 0, 0
        for candidate in range(n):
            added = 0.0
            losses.fill(0.0)
            for row in range(n):
                cost = costs[candidate, row]
                added += min(cost, nearest[row])
                losses[owner[row]] += min(cost, second[row]) - min(cost, nearest[row])
            slot = int(losses.argmin()) if placed == k else placed
            if added + losses[slot] < lowest:
                lowest, best_slot, best_row = added + losses[slot], slot, candidate
        if placed == k and lowest >= current * (1 - 1e-11):
            break
        medoids[best_slot], current, placed = best_row, lowest, min(placed + 1, k)
    return medoids
