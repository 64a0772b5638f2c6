"""The other libraries, each driven in the fastest way that we found. All return seconds per evaluation."""

import mealpy
import numpy as np
import pygmo
from common import timed
from scipy.spatial.distance import cdist

POPULATION = 30
_LARGEST_PRODUCT = 1 << 24  # numbers; more rows than that allows go in several products


class BlasObjective:
    """The sum of distances for a whole population, as one BLAS product."""

    def __init__(self, X, k):
        self.X, self.k, self.squares = X, k, np.square(X).sum(axis=1)
        self.bounds = np.tile(X.min(axis=0), k), np.tile(X.max(axis=0), k)

    def __deepcopy__(self, memo):
        return self  # or pygmo would copy the data

    def get_bounds(self):
        return self.bounds

    def fitness(self, x):
        return self.batch_fitness(x)

    def batch_fitness(self, xs):
        centres = xs.reshape(-1, self.X.shape[1])
        costs, step = 0.0, _LARGEST_PRODUCT // len(centres)
        for start in range(0, len(self.X), step):
            products = (-2 * centres) @ self.X[start : start + step].T
            products += np.square(centres).sum(axis=1)[:, None]
            nearest = products.reshape(-1, self.k, products.shape[1]).min(axis=1)
            nearest += self.squares[start : start + step]
            costs += np.sqrt(np.maximum(nearest, 0, out=nearest), out=nearest).sum(axis=1)
        return costs


def _pygmo(algorithm, X, k, seed):
    population = pygmo.population(BlasObjective(X, k), POPULATION, b=pygmo.bfe(pygmo.member_bfe()), seed=seed)
    evolved = []
    seconds = timed(lambda: evolved.append(pygmo.algorithm(algorithm).evolve(population)))
    return seconds / (evolved[0].problem.get_fevals() - population.problem.get_fevals())


def pygmo_pso(X, k, iterations, seed=0):
    algorithm = pygmo.pso_gen(gen=iterations, seed=seed)
    algorithm.set_bfe(pygmo.bfe(pygmo.member_bfe()))
    return _pygmo(algorithm, X, k, seed)


def pygmo_gwo(X, k, iterations, seed=0):
    return _pygmo(pygmo.gwo(gen=iterations, seed=seed), X, k, seed)


def with_mealpy(optimizer, X, k, iterations, seed=0):
    calls = []

    def objective(x):
        calls.append(None)
        return cdist(X, x.reshape(k, -1)).min(axis=1).sum()

    bounds = mealpy.FloatVar(np.tile(X.min(axis=0), k), np.tile(X.max(axis=0), k))
    problem = {"obj_func": objective, "bounds": bounds, "minmax": "min", "log_to": None}
    return timed(lambda: optimizer(epoch=iterations, pop_size=POPULATION).solve(problem, seed=seed)) / len(
        calls
    )
