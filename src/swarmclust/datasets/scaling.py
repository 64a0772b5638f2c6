"""Putting columns on one scale, and bringing centres back to the original units."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swarmclust.errors import choose

SCALES = ("none", "minmax", "standard")


@dataclass(frozen=True, eq=False)
class Scaling:
    """The map (x − offset) / spread, with one offset and one spread for each column."""

    name: str
    offset: NDArray[np.float64]
    spread: NDArray[np.float64]

    def apply(self, X: ArrayLike) -> NDArray[np.float64]:
        rows = np.ascontiguousarray(X, dtype=np.float64)
        if self.name == "none":
            return rows
        scaled = rows - self.offset
        scaled /= self.spread
        return scaled

    def undo(self, centres: ArrayLike) -> NDArray[np.float64]:
        return np.asarray(centres, dtype=np.float64) * self.spread + self.offset


def fit_scaling(X: ArrayLike, scale: str) -> Scaling:
    """`minmax` maps each column onto [0, 1], `standard` to mean 0 and variance 1. Constants become 0."""
    name = choose(str(scale).replace("-", ""), SCALES, "scale")
    rows = np.asarray(X, dtype=np.float64)
    if name == "none":
        return Scaling(name, np.zeros(rows.shape[1]), np.ones(rows.shape[1]))
    lowest, highest = rows.min(axis=0), rows.max(axis=0)
    varies = highest > lowest
    width = np.where(varies, highest - lowest, 1.0)
    minmax = Scaling("minmax", lowest, width)
    if name == "minmax":
        return minmax
    # Moments taken on [0, 1] lose nothing to a large offset, and their squares cannot overflow.
    unit = minmax.apply(rows)
    return Scaling(name, minmax.undo(unit.mean(axis=0)), np.where(varies, unit.std(axis=0) * width, 1.0))
