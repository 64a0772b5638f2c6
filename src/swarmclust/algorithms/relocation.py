"""Relocation search, our own solver: descend to a local optimum, relocate centres, descend again.

It starts from greedy k-means++ and keeps the best optimum so far. Each trial changes it in one of
three ways, descends (see `descent`), and is kept if it ends lower:

- *breathe* (after Fritzke 2020): add a few centres where the cost is, descend, and remove as many of
  those that are missed least. This comes first, with fewer centres each time that it fails.
- *relocate*: move one centre to a row.
- *jitter*: nudge all centres, which settles the rows on the borders anew.

With a budget it spends the budget. Without one it stops when `patience` trials in a row have gained
next to nothing. The population and the iterations play no part.
"""

import math

import numpy as np
from numpy.random import Generator

from swarmclust.algorithms.descent import (
    Clusters,
    Integers,
    assign_all,
    can_pay,
    cost_of,
    descend,
    make_clusters,
)
from swarmclust.algorithms.effort import Effort
from swarmclust.engine.compiler import entry, inlined, routine
from swarmclust.engine.draws import pick
from swarmclust.engine.evaluation import Floats, assign, best, clip, evaluate, flat, rank_rows, rows
from swarmclust.engine.kernel import as_cost
from swarmclust.engine.problem import Problem
from swarmclust.engine.simd import untag
from swarmclust.engine.state import State
from swarmclust.errors import whole_number

_DEEPEST_BREATH = 5
_WORTHWHILE = 1e-4  # the share of the cost that trials must gain to renew the patience
_ROUGH, _SETTLED = 1e-4, 1e-10


def relocation_search(
    problem: Problem, rng: Generator, effort: Effort, *, patience: int | None = None
) -> Floats:
    if patience is None:  # on a small table, trials cost next to nothing
        patience = min(max(2 * 10**7 // (problem.n * problem.dimension), 30, problem.k), 200)
    patience = whole_number(patience, "patience", least=0, most=10**15)
    _search(problem.state, rng, patience if problem.budget is None else 1 << 62)
    return problem.best


@entry
def _search(problem: State, rng: Generator, patience: int) -> None:
    k = problem.k
    breath = min(_DEEPEST_BREATH, (k + 1) // 2, problem.n - k) if k > 1 else 0
    clusters, room = make_clusters(problem, k + breath), np.empty((k + breath, problem.d))
    trial = room[:k]
    costs, labels = np.empty(problem.n), np.zeros(problem.n, np.int64)  # each row's, in the best clustering
    _seed(problem, rng, clusters, trial, costs)
    mark, idle, extra = np.inf, 0, 0

    while True:
        before = problem.best_cost
        bar, settled = (np.inf, _ROUGH) if extra else (before, _SETTLED)
        cost = descend(problem, clusters, room[: k + extra], bar, settled)
        if extra:
            _breathe_out(problem, clusters, room[: k + extra])
            extra = 0
            continue

        if cost < before * (1 - _SETTLED) or before == np.inf:
            clip(problem, flat(trial))  # a lengthened step can overshoot
            evaluate(problem, flat(trial), np.inf)
            for row in range(problem.n if cost < np.inf else 0):
                costs[row], labels[row] = cost_of(problem, clusters.near[row]), clusters.labels[row]
        if problem.best_cost > before * (1 - _WORTHWHILE):
            breath = max(breath - 1, 0)
        idle += 1
        if problem.best_cost < mark * (1 - _WORTHWHILE):
            mark, idle = problem.best_cost, 0
        if (
            idle >= patience
            or k == 1
            or problem.best_cost == 0
            or not can_pay(problem, problem.n * len(room))
        ):
            return

        assign(flat(trial), best(problem))
        chance = rng.random()
        if breath or (chance < 0.4 and len(room) > k):
            extra = breath if breath else 1 + pick(rng, len(room) - k)
            _breathe_in(problem, rng, costs, labels, room[k : k + extra], 0.0 if breath else 3 * rng.random())
        elif chance < 0.7:
            row = _draw_row(rng, costs) if rng.random() < 0.5 else pick(rng, problem.n)
            assign(trial[pick(rng, k)], rows(problem)[row])
        else:
            _jitter(problem, rng, trial)


@inlined
def _draw_row(rng: Generator, weights: Floats) -> int:
    """A row with probability proportional to its weight."""
    total = 0.0
    for weight in weights:
        total += weight
    total *= rng.random()
    for row in range(len(weights)):
        total -= weights[row]
        if total < 0:
            return row
    return len(weights) - 1


@routine
def _seed(problem: State, rng: Generator, clusters: Clusters, centres: Floats, costs: Floats) -> None:
    """Greedy k-means++: of a few rows drawn by their cost, each next centre is the one that saves most."""
    X, tries, kept = rows(problem), 2 + int(math.log(problem.k)), np.empty(problem.n)
    costs.fill(np.inf)
    for c in range(problem.k):
        assign(centres[c], X[pick(rng, problem.n)])  # stands if the budget is too small for more
        lowest = np.inf
        for _ in range(tries if c else 1):
            if not can_pay(problem, problem.n * (1 + 4 * problem.k)):
                break
            row = _draw_row(rng, costs) if c else pick(rng, problem.n)
            rank_rows(problem, problem.rank, X[row : row + 1], clusters.near, clusters.far)
            total = 0.0
            for other in range(problem.n):
                clusters.near[other] = min(
                    costs[other], as_cost(untag(clusters.near[other])[0], problem.objective)
                )
                total += clusters.near[other]
            if total < lowest:
                lowest = total
                assign(centres[c], X[row])
                assign(kept, clusters.near)
        if lowest < np.inf:
            assign(costs, kept)


@routine
def _breathe_in(
    problem: State, rng: Generator, costs: Floats, labels: Integers, new: Floats, noise: float
) -> None:
    """Put each new centre on a row of a costly cluster: the costliest, if there is no `noise`."""
    totals = np.zeros(problem.k)
    for row in range(problem.n):
        totals[labels[row]] += costs[row]
    priorities = totals.copy()
    for c in range(problem.k):
        priorities[c] *= 1 + noise * rng.random()
    for centre in new:
        cluster = priorities.argmax()
        left, priorities[cluster] = totals[cluster] * rng.random(), -1.0
        for row in range(problem.n):
            left -= costs[row] * (labels[row] == cluster)
            if left < 0:
                break
        assign(centre, rows(problem)[row])


@routine
def _breathe_out(problem: State, clusters: Clusters, centres: Floats) -> None:
    """Bring the k most useful centres to the front."""
    k, size = problem.k, len(centres)
    if assign_all(problem, clusters, centres) == np.inf:
        return
    losses, removed = np.zeros(size), np.zeros(size, np.bool_)
    for row in range(problem.n):
        losses[clusters.labels[row]] += cost_of(problem, clusters.far[row]) - cost_of(
            problem, clusters.near[row]
        )
    for _ in range(size - k):
        least_missed = losses.argmin()
        removed[least_missed], losses[least_missed] = True, np.inf
        # Its neighbour was cheap to lose only while this one was there to take its rows.
        for row in range(problem.n):
            if clusters.rivals[row] == least_missed:
                losses[clusters.labels[row]] += cost_of(problem, clusters.far[row])
    place = 0
    for c in range(size):
        if not removed[c]:
            assign(centres[place], centres[c])
            place += 1


@routine
def _jitter(problem: State, rng: Generator, centres: Floats) -> None:
    """Move each centre by a share, from 1% to all, of the difference between two random rows."""
    X, share = rows(problem), 0.01 ** rng.random()
    for c in range(len(centres)):
        a, b = pick(rng, problem.n), pick(rng, problem.n)
        for j in range(problem.d):
            centres[c, j] += share * (X[a, j] - X[b, j])
