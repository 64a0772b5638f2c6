"""The default solver under `sse`, beside scikit-learn's KMeans(n_init=10) and breathing k-means.

For each case, means over seeds: our default result over the peer's, and the time that we take to
reach the peer's result over the peer's time. That time is of whole fits, cut off by a budget.
"""

import sys

import numpy as np
import pandas as pd
from bkmeans import BKMeans
from common import blobs, one_core, real, report, timed
from sklearn import datasets
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin

from swarmclust import SwarmClustering

PEERS = {
    "KMeans": lambda k, seed: KMeans(k, n_init=10, random_state=seed),
    "bkmeans": lambda k, seed: BKMeans(n_clusters=k, random_state=seed),
}


def cases():
    rng = np.random.default_rng(2027)
    photo = datasets.load_sample_image("flower.jpg").reshape(-1, 3).astype(float)
    yield "iris", real("iris")[0], 3, 10
    yield "iris", real("iris")[0], 20, 10
    yield "breast cancer", datasets.load_breast_cancer().data, 8, 10
    yield "diabetes (sklearn)", datasets.load_diabetes().data, 40, 10
    yield "digits", real("digits")[0], 10, 10
    yield "digits", real("digits")[0], 100, 5
    yield "htru2", real("htru2")[0], 2, 5
    yield "htru2", real("htru2")[0], 30, 3
    yield "online_shoppers", real("online_shoppers")[0], 12, 5
    yield "credit_default", real("credit_default")[0], 50, 3
    yield "photo colours", rng.permutation(photo)[:100_000], 16, 3
    yield "blobs", blobs(5_000, 2, 60, seed=11), 60, 5
    yield "blobs", blobs(100_000, 64, 4, seed=12), 4, 3
    yield "blobs", blobs(100_000, 16, 100, seed=13), 100, 3
    yield "uniform", rng.random((50_000, 2)), 100, 3
    yield "one Gaussian", rng.normal(size=(10_000, 32)), 6, 3


def squares(X, centres):
    return float(np.square(X - centres[pairwise_distances_argmin(X, centres)]).sum())


def ours(X, k, seed, budget=None):
    model = SwarmClustering(k, objective="sse", random_state=seed, max_evaluations=budget, n_jobs=1)
    return timed(lambda: model.fit(X)), model


def seconds_to_reach(X, k, histories, target):
    """The mean time of fits with the smallest budget whose mean result is the target; infinity if none."""
    target *= 1 + 1e-9
    for budget in np.unique(np.concatenate([history[:, 0] for history in histories])):
        if (
            np.mean([history[history[:, 0] <= budget, 1].min(initial=np.inf) for history in histories])
            <= target
        ):
            while True:  # near the end of a budget, the solver keeps a few evaluations in reserve
                budget += 3
                fits = [ours(X, k, seed, budget) for seed in range(len(histories))]
                if np.mean([model.objective_ for _, model in fits]) <= target:
                    return np.mean([seconds for seconds, _ in fits])
    return np.inf


def compare(name, X, k, seeds):
    own = [ours(X, k, seed) for seed in range(seeds)]
    row = {"case": f"{name}, {len(X):,} × {X.shape[1]}, k = {k}", "our s": np.mean([s for s, _ in own])}
    for peer, make in PEERS.items():
        models = [make(k, seed) for seed in range(seeds)]
        seconds = np.mean([timed(lambda model=model: model.fit(X)) for model in models])
        target = np.mean([squares(X, model.cluster_centers_) for model in models])
        row[f"{peer} s"] = seconds
        row[f"SSE vs {peer}, %"] = round(100 * (np.mean([m.objective_ for _, m in own]) / target - 1), 6)
        row[f"time / {peer}"] = seconds_to_reach(X, k, [m.history_ for _, m in own], target) / seconds
    print(row["case"], file=sys.stderr)
    return row


if __name__ == "__main__":
    with one_core():
        compare("warm-up", real("iris")[0], 3, 1)
        report(pd.DataFrame([compare(*case) for case in cases()]))
