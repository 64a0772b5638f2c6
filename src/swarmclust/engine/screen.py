"""A cheap copy of the rows, on which most hopeless candidates can be turned away.

It is in single precision, and leaves out columns that hardly vary. Its cost is a safe lower bound:

    screened ≤ (exact · scale + offset) · factor

Leaving out a column can only shorten a distance. Rounding moves a row x by at most u·|x|, u = 2⁻²⁴,
and its nearest centre by at most u·(|x| + their distance); the arithmetic then errs by under
(d + 16)·u of the result. Under `sse` the same holds for the roots of both costs, by Minkowski's inequality.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmclust.engine.compiler import entry
from swarmclust.engine.evaluation import Floats
from swarmclust.engine.kernel import MANHATTAN, SSE, as_cost, empty_tiles

_UNIT = 1.01 * 2.0**-24
_UNDERFLOW = 2.0**-60  # per row: squares below the normal range round by more than u
_NEGLIGIBLE = 1e-5  # of the total spread. It decides speed only.


class Screen(NamedTuple):
    tiles: NDArray[np.float32]
    columns: NDArray[np.int64]
    scale: float
    offset: float
    factor: float


def make_screen(tiles: Floats, n: int, middle: Floats, spread: float, objective: int) -> Screen:
    scale = 2.0 ** -math.frexp(spread)[1]
    shares = tiles[:: 1 + len(tiles) // 32].var(axis=(0, 2)) ** (0.5 if objective == MANHATTAN else 1)
    order = shares.argsort()
    columns = np.sort(order[shares[order].cumsum() >= _NEGLIGIBLE * shares.sum()])
    if len(columns) > 0.8 * len(shares):  # too small a saving to pay for picking columns out
        columns = np.arange(len(shares))
    coarse = empty_tiles(n, len(columns), np.float32)
    size = _coarsen(tiles, columns, middle, scale, coarse, objective)
    offset = 2 * _UNIT * (math.sqrt(size) if objective == SSE else size) + n * _UNDERFLOW
    return Screen(coarse, columns, scale, offset, (1 + _UNIT) ** (len(columns) + 16))


@entry
def _coarsen(
    tiles: Floats,
    columns: NDArray[np.int64],
    middle: Floats,
    scale: float,
    coarse: NDArray[np.float32],
    objective: int,
) -> float:
    """Fill `coarse`, two tiles to one. Returns the cost of one centre at zero, padding included."""
    cost, width = 0.0, tiles.shape[2]
    separations = np.empty(width)
    for half in range(2 * len(coarse)):
        separations.fill(0.0)
        for place, column in enumerate(columns):
            values, rounded = (
                tiles[min(half, len(tiles) - 1), column],
                coarse[half // 2, place, half % 2 * width :],
            )
            for lane in range(width):
                value = (values[lane] - middle[column]) * scale
                rounded[lane] = value
                separations[lane] += abs(value) if objective == MANHATTAN else value * value
        for separation in separations:
            cost += as_cost(separation, objective)
    return cost
