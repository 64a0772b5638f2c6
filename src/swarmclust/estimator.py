"""The scikit-learn estimator."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from swarmclust.algorithms.effort import Effort
from swarmclust.algorithms.registry import Choice, find_algorithm
from swarmclust.choose_k import MOST_CLUSTERS_TRIED, all_distances, choose_k
from swarmclust.engine.evaluation import Floats
from swarmclust.engine.problem import Problem
from swarmclust.engine.rows import Rows
from swarmclust.errors import choose, whole_number
from swarmclust.solve import Solution, fit


class SwarmClustering(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """Find cluster centres with our own solver, any algorithm of the two papers, or your function.

    Parameters
    ----------
    n_clusters : int or "auto"
        "auto" tries 2 to `max_clusters` and keeps a peak of the Caliński-Harabasz index.
    algorithm : str or callable
        A name from `swarmclust list`, or a function of the problem and a NumPy generator.
    objective : {"distance", "sse", "manhattan"}
        The sum, over rows, of the Euclidean, squared Euclidean or L1 distance to the nearest centre.
    population, iterations : int
        Used by the population methods. The default solver stops by itself.
    max_evaluations : int or None
        A budget that replaces `iterations`. One evaluation is n·k distances.
    algorithm_params : dict or None
    random_state : int, RandomState, Generator or None
    max_clusters : int
    n_jobs : int or None
        Threads for a large table; -1 is every core. It never changes the result.

    Attributes
    ----------
    cluster_centers_, labels_, n_clusters_, objective_, n_evaluations_
    history_ : array of shape (improvements, 2)
        The evaluations spent, and the best objective so far.
    k_scores_ : dict
        With "auto", the index for each k that was tried. Otherwise empty.
    """

    def __init__(
        self,
        n_clusters: int | str = 3,
        *,
        algorithm: Choice = "relocate",
        objective: str = "distance",
        population: int = 30,
        iterations: int = 500,
        max_evaluations: int | None = None,
        algorithm_params: Mapping[str, Any] | None = None,
        random_state: Any = None,
        max_clusters: int = MOST_CLUSTERS_TRIED,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_clusters = n_clusters
        self.algorithm = algorithm
        self.objective = objective
        self.population = population
        self.iterations = iterations
        self.max_evaluations = max_evaluations
        self.algorithm_params = algorithm_params
        self.random_state = random_state
        self.max_clusters = max_clusters
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: None = None) -> "SwarmClustering":
        algorithm = find_algorithm(self.algorithm, self.algorithm_params)
        effort, seed = Effort(self.population, self.iterations, self.max_evaluations), self._seed()
        rows = Rows(
            validate_data(self, X, dtype=np.float64, order="C", ensure_all_finite=False), self.objective
        )

        def fit_k(k: int) -> Solution:
            return fit(rows, k, algorithm, effort, seed, self.n_jobs)

        if isinstance(self.n_clusters, str):
            choose(self.n_clusters, ["auto"], "n_clusters")
            solution, self.k_scores_ = choose_k(rows, self.max_clusters, fit_k)
        else:
            solution, self.k_scores_ = fit_k(self.n_clusters), {}
        self.cluster_centers_, self.labels_ = solution.centres, solution.labels
        self.objective_, self.n_evaluations_, self.history_ = (
            solution.cost,
            solution.evaluations,
            solution.trace,
        )
        self.n_clusters_ = self._n_features_out = len(solution.centres)
        self._fitted_objective = rows.objective
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.int64]:
        """The index of each row's nearest centre."""
        return self._problem(X).nearest(self.cluster_centers_)[0]

    def transform(self, X: ArrayLike) -> Floats:
        """Each row's distance to every centre: Euclidean, or L1 under `manhattan`."""
        return all_distances(self._checked(X), self.cluster_centers_, self._fitted_objective)

    def score(self, X: ArrayLike, y: None = None) -> float:
        """Minus the objective on `X`, so that higher is better."""
        return -self._problem(X).cost(self.cluster_centers_)

    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, order="C", reset=False)

    def _problem(self, X: ArrayLike) -> Problem:
        return Problem(self._checked(X), self.n_clusters_, self._fitted_objective)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "cluster_centers_")

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return whole_number(self.random_state, "random_state", 0)
        if isinstance(self.random_state, np.random.Generator):
            return int(self.random_state.integers(2**32))
        return int(check_random_state(self.random_state).randint(2**32, dtype=np.int64))
