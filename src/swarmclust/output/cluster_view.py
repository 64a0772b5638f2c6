"""A two-dimensional picture of one clustering."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from swarmclust.datasets.dataset import Dataset
from swarmclust.datasets.scaling import Scaling
from swarmclust.output.escape import plain_label

MAX_POINTS = 20_000  # more only hide each other
MAX_SHOWN_CELLS = 5_000_000
MAX_NAMED_CLUSTERS = 20
_COLOUR_BLIND_SAFE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#7F7F7F")
_SCALED = {"minmax": "min-max scaled", "standard": "standardised"}

Floats = NDArray[np.float64]


def draw_clusters(
    dataset: Dataset, labels: NDArray[np.int64], centres: Floats, scaling: Scaling | None = None
) -> Figure:
    """A histogram for one feature, the plane for two, and the first principal components for more."""
    (n, d), k = dataset.X.shape, len(centres)
    sizes, colours = np.bincount(labels, minlength=k), _colours(k)
    names = [_label(name) for name in dataset.features]
    figure = Figure(figsize=(8, 5.4), layout="constrained")
    axes = figure.subplots()
    details = [f"{n:,} rows"]
    if d == 1:
        _histogram(axes, dataset.X[:, 0], labels, centres[:, 0], colours)
        axes.set(xlabel=names[0], ylabel="Rows")
        details.append("centres dashed")
    else:
        shown = _sample(labels, sizes, min(MAX_POINTS, max(500, MAX_SHOWN_CELLS // d)))
        points = dataset.X[shown]
        if len(shown) < n:
            details.append(f"{len(shown):,} shown")
        if d > 2:
            details.append(f"{d:,} features")
            if scaling and scaling.name in _SCALED:
                points, centres = scaling.apply(points), scaling.apply(centres)
                details.append(_SCALED[scaling.name])
            points, centres, shares = principal_plane(points, centres)
            names = [
                f"Principal component {i + 1} ({share:.1%} of variance)" for i, share in enumerate(shares)
            ]
        _scatter(axes, points, labels[shown], centres, colours)
        axes.set(xlabel=names[0], ylabel=names[1])

    axes.set_title(f"{_label(dataset.name)}: {k} cluster{'s' * (k > 1)}", loc="left", weight="bold", pad=20)
    axes.annotate(", ".join(details), (0, 1), (0, 6), "axes fraction", "offset points", size=9, color="0.35")
    axes.spines[["top", "right"]].set_visible(False)
    if k <= MAX_NAMED_CLUSTERS:
        dots = [Line2D([], [], marker="o", linestyle="", color=colour) for colour in colours]
        texts = [f"{cluster} ({size:,})" for cluster, size in enumerate(sizes)]
        axes.legend(
            dots, texts, title="Cluster (rows)", loc="upper left", bbox_to_anchor=(1, 1), frameon=False
        )
    return figure


def principal_plane(points: Floats, centres: Floats) -> tuple[Floats, Floats, Floats]:
    """Points and centres on the points' first two principal axes, and each axis's share of the variance."""
    mean = points.mean(axis=0)
    centred = points - mean
    _, singular, axes = np.linalg.svd(centred, full_matrices=False)
    plane, shares = np.zeros((2, len(mean))), np.zeros(2)  # a single row has only one axis
    for index, axis in enumerate(axes[:2]):
        plane[index] = axis * np.sign(axis[np.abs(axis).argmax()])  # the same way up on every machine
        if singular[0] > 0:
            shares[index] = (singular[index] / singular[0]) ** 2 / ((singular / singular[0]) ** 2).sum()
    return centred @ plane.T, (centres - mean) @ plane.T, shares


def _sample(labels: NDArray[np.int64], sizes: NDArray[np.int64], most: int) -> NDArray[np.int64]:
    """Rows in random order, so that no cluster covers another. Tiny clusters are shown whole."""
    order = np.random.default_rng(0).permutation(len(labels))
    rest = order[most:]
    return np.concatenate([order[:most], rest[sizes[labels[rest]] <= len(labels) / most * 5][:most]])


def _colours(k: int) -> Floats:
    if k <= len(_COLOUR_BLIND_SAFE):
        return to_rgba_array(_COLOUR_BLIND_SAFE[:k])
    dark_then_light = [*range(0, 20, 2), *range(1, 20, 2)]
    return colormaps["tab20"](np.resize(dark_then_light, k))


def _label(text: str) -> str:
    return plain_label(text if len(text) <= 60 else text[:59] + "…")


def _scatter(axes: Axes, points: Floats, labels: NDArray[np.int64], centres: Floats, colours: Floats) -> None:
    area = float(np.clip(12_000 / len(points), 4, 30))
    axes.scatter(points[:, 0], points[:, 1], s=area, c=colours[labels], alpha=0.7, linewidths=0)
    if len(centres) > MAX_NAMED_CLUSTERS:
        axes.scatter(centres[:, 0], centres[:, 1], s=20, c="black", marker="+", linewidths=0.8)
        return
    axes.scatter(centres[:, 0], centres[:, 1], s=190, c="white", edgecolors=colours.tolist(), linewidths=2)
    for cluster, (x, y) in enumerate(centres):
        axes.text(x, y, str(cluster), ha="center", va="center_baseline", size=8, weight="bold")


def _histogram(
    axes: Axes, values: Floats, labels: NDArray[np.int64], centres: Floats, colours: Floats
) -> None:
    margin = 0.0 if values.max() > values.min() else max(0.5, abs(values[0]) * 1e-6)
    edges = np.linspace(
        values.min() - margin, values.max() + margin, int(np.clip(2 * len(values) ** 0.5, 10, 80))
    )
    below = np.zeros(len(edges) - 1)
    for cluster, colour in enumerate(colours):
        top = below + np.histogram(values[labels == cluster], edges)[0]
        axes.stairs(top, edges, baseline=below, fill=True, color=colour, linewidth=0)
        axes.axvline(centres[cluster], color="0.2", linestyle="--", linewidth=0.8)
        below = top
