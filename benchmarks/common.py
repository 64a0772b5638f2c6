"""Data, clocks and printing for the benchmarks."""

import time

import numpy as np
from sklearn.datasets import load_digits, make_blobs
from threadpoolctl import threadpool_info

from swarmclust import load_dataset
from swarmclust.output.tables import Table


def real(name):
    if name == "digits":
        return np.ascontiguousarray(load_digits().data), 10
    dataset = load_dataset(name)
    return dataset.X, dataset.k


def blobs(n, d, k, seed=0):
    """Gaussian clusters that overlap in few dimensions."""
    return make_blobs(n, d, centers=k, cluster_std=2.0, random_state=seed)[0]


def timed(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def report(frame, caption=""):
    blas = {library.get("architecture") for library in threadpool_info() if library["user_api"] == "blas"}
    formats = dict.fromkeys(frame.select_dtypes("float").columns, ".3g")
    print(Table(frame, caption or f"BLAS kernel: {', '.join(map(str, blas))}", formats=formats).to_markdown())
