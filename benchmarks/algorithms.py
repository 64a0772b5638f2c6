"""Every other algorithm beside its nearest peer, and the share of its time that is not the objective.

That share is the time per evaluation on 64 of a set's rows, where the objective costs next to
nothing but the moves cost the same, over the time per evaluation on all rows. It is an upper bound.
"""

from functools import partial

import kmedoids
import mealpy
import numpy as np
import pandas as pd
from common import geometric_mean, one_core, our_seconds, real, report, timed
from peers import pygmo_gwo, with_mealpy
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.preprocessing import minmax_scale

from swarmclust import SwarmClustering

LARGE = ["htru2", "dry_bean", "online_shoppers", "credit_default"]
ITERATIONS = 400


def sklearn_kmeans(X, k, iterations):
    model = KMeans(k, init="random", n_init=1, tol=0, random_state=0)
    return timed(lambda: model.fit(X)) / model.n_iter_


PEERS = {
    "gwo": ("pygmo gwo", pygmo_gwo),
    "woa": ("mealpy WOA", partial(with_mealpy, mealpy.WOA.OriginalWOA)),
    "alo": ("mealpy ALO", partial(with_mealpy, mealpy.ALO.OriginalALO)),
    "coa": ("mealpy COA", partial(with_mealpy, mealpy.COA.OriginalCOA)),
    "kmeans": ("scikit-learn", sklearn_kmeans),
}


def row(algorithm, small, large):
    our_seconds(*small, algorithm, 2)  # compiles
    ours = [
        np.median(
            [our_seconds(X, k, algorithm, ITERATIONS, seed) for seed in range(3 if len(X) < 1000 else 1)]
        )
        for X, k in [small, *large]
    ]
    result = {
        "algorithm": algorithm,
        "wine µs": 1e6 * ours[0],
        "large sets µs": 1e6 * geometric_mean(ours[1:]),
    }
    if (
        algorithm != "kmeans"
    ):  # its work outside the objective grows with the rows, so the bound would not hold
        few = [our_seconds(X[:: len(X) // 63][:64].copy(), k, algorithm, ITERATIONS) for X, k in large]
        result["outside, worst set %"] = 100 * max(np.divide(few, ours[1:]))
    if algorithm in PEERS:
        name, peer = PEERS[algorithm]
        ratios = [peer(X, k, 10) / seconds for (X, k), seconds in zip([small, *large], ours, strict=True)]
        result |= {"peer": name, "wine ×": ratios[0], "large sets ×": geometric_mean(ratios[1:])}
    return result


def main():
    small, large = real("wine"), [(minmax_scale(X), k) for X, k in map(real, LARGE)]
    names = ["bka", "clbka", "pso", "gwo", "woa", "choa", "tsa", "alo", "coa", "2chcokc", "random", "kmeans"]
    report(pd.DataFrame([row(name, small, large) for name in names]))
    X, k = large[1][0][::4], large[1][1]
    model = SwarmClustering(k, algorithm="kmedoids", n_jobs=1).fit(X[:50])
    ours = timed(lambda: model.fit(X))
    peer = timed(lambda: kmedoids.fastpam1(cdist(X, X), k, init="build"))
    print(
        f"K-Medoids on {len(X):,} rows of Dry Bean: {ours:.2f} s; the kmedoids package's FastPAM1: {peer:.2f} s."
    )


if __name__ == "__main__":
    with one_core():
        main()
