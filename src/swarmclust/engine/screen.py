"""A cheap copy of the rows, on which most hopeless candidates can be turned away.

It is in single precision, and leaves out columns that hardly vary. Its cost is a safe lower bound:

    screened ≤ (exact · scale + offset) · factor

Leaving out a column can only shorten a distance. Rounding moves a row x by at most u·|x|, u = 2⁻²⁴,
and its nearest centre by at most u·(|x| + their distance); the arithmetic then errs by under
(d + 16)·u of the result. Under `sse` the same holds for the roots of both costs, by Minkowski's inequality.

A square is computed as |x|² + |c|² − 2x·c, which takes half the instructions. Cancellation can add
up to (3d + 8)·u·(|x|² + |c|²), so both squared lengths are shrunk by that share beforehand.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmclust.engine.compiler import entry
from swarmclust.engine.evaluation import Floats
from swarmclust.engine.kernel import DISTANCE, MANHATTAN, SSE, as_cost, empty_tiles

_UNIT = 1.01 * 2.0**-24
_UNDERFLOW = 2.0**-60  # per row: squares below the normal range round by more than u
_NEGLIGIBLE = 1e-5  # it decides speed only.


class Screen(NamedTuple):
    tiles: NDArray[np.float32]
    columns: NDArray[np.int64]
    origin: Floats
    scale: float
    shrink: float
    offset: float
    factor: float


def make_screen(tiles: Floats, n: int, spread: float, objective: int) -> Screen:
    scale = 2.0 ** -math.frexp(spread)[1]
    sample = tiles[:: 1 + len(tiles) // 32]
    origin, columns = sample.mean(axis=(0, 2)), _telling_columns(sample, objective)
    coarse, shrink = empty_tiles(n, len(columns) + 1, np.float32), 2 - (1 + _UNIT) ** (3 * len(columns) + 8)
    size = _coarsen(tiles, columns, origin, scale, shrink, coarse, objective)
    offset = 2 * _UNIT * (math.sqrt(size) if objective == SSE else size) + n * _UNDERFLOW
    return Screen(coarse, columns, origin, scale, shrink, offset, (1 + _UNIT) ** (len(columns) + 16))


def _telling_columns(sample: Floats, objective: int) -> NDArray[np.int64]:
    """The columns that make up all but a negligible share of the cost between pairs of sampled rows."""
    gaps = sample - sample[::-1, :, ::-1]
    parts = abs(gaps) if objective == MANHATTAN else gaps * gaps
    if objective == DISTANCE:
        parts /= np.sqrt(parts.sum(axis=1, keepdims=True)) + np.finfo(float).tiny
    shares = parts.sum(axis=(0, 2))
    order = shares.argsort()
    columns = np.sort(order[shares[order].cumsum() >= _NEGLIGIBLE * shares.sum()])
    # A small saving does not pay for picking columns out, nor for the looser bound.
    return columns if len(columns) <= 0.8 * len(shares) else np.arange(len(shares))


@entry
def _coarsen(
    tiles: Floats,
    columns: NDArray[np.int64],
    origin: Floats,
    scale: float,
    shrink: float,
    coarse: NDArray[np.float32],
    objective: int,
) -> float:
    """Fill `coarse`, two tiles to one. Returns the cost of one centre at zero, padding included."""
    cost, width, weight = 0.0, tiles.shape[2], 1 if objective == MANHATTAN else -2
    separations = np.empty(width)
    for half in range(2 * len(coarse)):
        separations.fill(0.0)
        for place, column in enumerate(columns):
            values, rounded = (
                tiles[min(half, len(tiles) - 1), column],
                coarse[half // 2, place, half % 2 * width :],
            )
            for lane in range(width):
                value = (values[lane] - origin[column]) * scale
                rounded[lane] = weight * value
                separations[lane] += abs(value) if objective == MANHATTAN else value * value
        for lane, separation in enumerate(separations):
            coarse[half // 2, -1, half % 2 * width + lane] = shrink * separation
            cost += as_cost(separation, objective)
    return cost
