"""Whole runs of CLBKA and PSO beside pygmo's batch PSO, and a user's batch call beside its BLAS objective.

Microseconds per evaluation on one core: medians of three rounds, the contestants taking turns.
Pass "nine" to time only the nine real sets.
"""

import sys

import mealpy
import numba
import numpy as np
import pandas as pd
from common import blobs, geometric_mean, one_core, our_seconds, real, report, timed
from peers import POPULATION, BlasObjective, pygmo_pso, with_mealpy

from swarmclust import Problem
from swarmclust.engine.kernel import CENTRES_PER_PASS
from swarmclust.engine.memory import start_of
from swarmclust.engine.simd import filled, load, multiply_add, total

NINE = ["iris", "wine", "credit", "glass", "dermatology", "digits", "htru2", "dry_bean", "credit_default"]
SHAPES = [
    (100, 6, 4),
    (100, 40, 12),
    (1_000, 2, 9),
    (1_000, 24, 3),
    (10_000, 5, 2),
    (10_000, 12, 15),
    (10_000, 64, 6),
    (100_000, 3, 5),
    (100_000, 32, 20),
    (100_000, 48, 2),
    (1_000_000, 2, 12),
    (1_000_000, 16, 4),
]
WIDE = [(2_000, 200, 50), (50_000, 200, 50)]


def compare(name, X, k):
    """Our runs have the papers' 500 iterations, unless that would take over about five seconds."""
    iterations = int(np.clip(3e11 / (X.size * k + 20 * len(X)) / 60, 20, 500))
    peer_iterations = int(np.clip(5e7 / (len(X) * k + 10 * k * X.shape[1]) / POPULATION, 2, 500))
    problem, objective = Problem(X, k), BlasObjective(X, k)
    batch, calls = problem.sample(np.random.default_rng(0), POPULATION), range(peer_iterations)
    rounds = [
        {
            "pygmo": pygmo_pso(X, k, peer_iterations, seed),
            "CLBKA": our_seconds(X, k, "clbka", iterations, seed),
            "PSO": our_seconds(X, k, "pso", iterations, seed),
            "BLAS": timed(lambda: [objective.batch_fitness(batch) for _ in calls]) / len(calls) / POPULATION,
            "batch": timed(lambda: [problem.evaluate(batch) for _ in calls]) / len(calls) / POPULATION,
        }
        for seed in range(3)
    ]
    seconds = pd.DataFrame(rounds).median()
    print(name, file=sys.stderr)
    return {
        "case": f"{name}, {len(X):,} × {X.shape[1]}, k = {k}",
        **{f"{who} µs": 1e6 * seconds[who] for who in ("pygmo", "CLBKA", "PSO")},
        "CLBKA ×": seconds["pygmo"] / seconds["CLBKA"],
        "PSO ×": seconds["pygmo"] / seconds["PSO"],
        "batch ×": seconds["BLAS"] / seconds["batch"],
        "G steps/s": X.size * k / seconds["batch"] / 1e9,
    }


@numba.njit
def _only_multiply_adds(numbers, repeats):
    a, b = load(start_of(numbers)), load(start_of(numbers[32:]))
    x = filled(a, numbers[0])
    for _ in range(repeats):
        a = multiply_add(x, x, a)
        if CENTRES_PER_PASS > 1:  # as much as the registers hold
            b = multiply_add(x, x, b)
    return total(a + b)


def arithmetic_limit():
    """Billions of double-precision multiply-adds a second, in registers. A step needs one, and a subtraction."""
    seconds = min(timed(lambda: _only_multiply_adds(np.ones(64), 10**7)) for _ in range(6))
    return 32e7 * min(CENTRES_PER_PASS, 2) / seconds / 1e9


def main(only_nine):
    compare("warm-up", *real("iris"))
    rows = [compare(name, *real(name)) for name in NINE]
    rows += [compare("blobs", blobs(*shape, seed=7), shape[2]) for shape in ([] if only_nine else SHAPES)]
    table = pd.DataFrame(rows)
    groups = {"the nine": table[: len(NINE)]} | ({} if only_nine else {"all above": table})
    means = [
        {"case": f"Geometric mean of {name}", **part.filter(like="×").apply(geometric_mean)}
        for name, part in groups.items()
    ]
    wide = [compare("blobs", blobs(*shape, seed=7), shape[2]) for shape in ([] if only_nine else WIDE)]
    report(pd.DataFrame(rows + means + wide))
    print(f"The arithmetic limit is {arithmetic_limit():.0f} G steps/s.")
    for name in ("iris", "wine"):
        X, k = real(name)
        peer = with_mealpy(mealpy.PSO.OriginalPSO, X, k, 200)
        ratios = [
            peer / np.median([our_seconds(X, k, ours, 500, seed) for seed in range(5)])
            for ours in ("clbka", "pso")
        ]
        print(
            f"mealpy's PSO on {name}: {1e6 * peer:.0f} µs; CLBKA is {ratios[0]:.0f}× and PSO {ratios[1]:.0f}× faster."
        )


if __name__ == "__main__":
    with one_core():
        main("nine" in sys.argv)
