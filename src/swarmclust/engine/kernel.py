"""Distances from rows to their nearest centre: the only arithmetic that takes real time.

Rows lie in tiles, feature by feature, so one vector holds one feature of 32 rows (64 in single
precision), and a few centres share each pass over a tile. A *separation* is a squared Euclidean
distance, or the L1 distance under `manhattan`.
"""

import math
from functools import cache
from typing import Any

import llvmlite.binding
import numba
import numpy as np
from numpy.typing import NDArray

from swarmclust.engine.compiler import NUMBA_SETTINGS, callback, inlined
from swarmclust.engine.memory import advance, pointer
from swarmclust.engine.simd import (
    TILE_BYTES,
    filled,
    greatest,
    leading,
    least,
    load,
    load_short,
    magnitude,
    multiply_add,
    root,
    store,
    tag,
    total,
)

OBJECTIVES = ("distance", "sse", "manhattan")
DISTANCE, SSE, MANHATTAN = range(3)
PRODUCT = 3  # no objective, but the screen's way to a square: |c|² − 2x·c, to which it adds |x|²
TILE = TILE_BYTES // 8

_FEATURES = NUMBA_SETTINGS.CPU_FEATURES
if _FEATURES is None:
    _FEATURES = llvmlite.binding.get_host_cpu_features().flatten()
# As many centres per pass as the registers hold. The number changes no result.
CENTRES_PER_PASS = 4 if "+avx512f" in _FEATURES else 1


def empty_tiles(n: int, d: int, dtype: Any) -> NDArray[Any]:
    """Room for n rows, starting on a cache line."""
    count = -(-n * np.dtype(dtype).itemsize // TILE_BYTES)
    raw = np.empty(count * d * TILE_BYTES + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + count * d * TILE_BYTES].view(dtype).reshape(count, d, -1)


@inlined
def _grow(separations: Any, values: Any, others: Any, objective: int) -> Any:
    if objective == PRODUCT:
        return multiply_add(values, others, separations)
    difference = others - values  # this way round, x86 reads the rows without taking a register
    if objective == MANHATTAN:
        return separations + magnitude(difference)
    return multiply_add(difference, difference, separations)


@inlined
def _admit(two: Any, separations: Any, index: int, tagged: bool) -> Any:
    """Update the least and the second least."""
    if tagged:
        separations = tag(separations, index)
    return least(two[0], separations), least(two[1], greatest(two[0], separations))


@inlined
def _one_pass(two: Any, tile: Any, shape: Any, centres: Any, j: int, count: int, how: Any) -> Any:
    """Measure a tile against centres j to j + count - 1. `count` is a constant, so the tests vanish."""
    (width, d, k), (objective, tagged) = shape, how
    centre = advance(centres, j * d)
    a = b = c = e = filled(two[0], 0)
    if objective == PRODUCT:
        squares, last = advance(centres, k * d + j), count - 1
        a, b = filled(a, squares[0]), filled(a, squares[min(1, last)])
        c, e = filled(a, squares[min(2, last)]), filled(a, squares[last])
    for feature in range(d):
        values = load(advance(tile, feature * width))
        a = _grow(a, values, filled(a, centre[feature]), objective)
        if count > 1:
            b = _grow(b, values, filled(a, centre[d + feature]), objective)
        if count > 2:
            c = _grow(c, values, filled(a, centre[2 * d + feature]), objective)
        if count > 3:
            e = _grow(e, values, filled(a, centre[3 * d + feature]), objective)
    two = _admit(two, a, j, tagged)
    if count > 1:
        two = _admit(two, b, j + 1, tagged)
    if count > 2:
        two = _admit(two, c, j + 2, tagged)
    if count > 3:
        two = _admit(two, e, j + 3, tagged)
    return two


@inlined
def _two_least(tile: Any, shape: Any, centres: Any, how: Any) -> Any:
    """Each row's separations from its nearest and its second nearest centre."""
    far = filled(load(tile), np.inf)
    two = far, far
    j, k = 0, shape[2]
    while j < k:
        left = k - j
        if CENTRES_PER_PASS == 1 or left == 1:
            two = _one_pass(two, tile, shape, centres, j, 1, how)
            j += 1
        elif left == 2:
            two = _one_pass(two, tile, shape, centres, j, 2, how)
            j += 2
        elif left == 4 or left > 6:
            two = _one_pass(two, tile, shape, centres, j, 4, how)
            j += 4
        else:  # five and six go as 3 + 2 and 3 + 3: a narrow pass leaves the processor waiting
            two = _one_pass(two, tile, shape, centres, j, 3, how)
            j += 3
    return two


@cache
def summing_kernel(objective: int, itemsize: int) -> Any:
    """Add the objective over n tiled rows to `sums`, for `count` candidates, in double or single precision.

    A candidate drops out once its sum has passed its limit. A tile stays in the fastest cache for all.
    Single precision is for the screen, where squared lengths follow each tile and each candidate.
    """
    dtype, squares = (np.float64, 0) if itemsize == 8 else (np.float32, 1)
    width, form = TILE_BYTES // itemsize, PRODUCT if squares and objective != MANHATTAN else objective

    def sum_rows(
        tiles: int, n: int, d: int, candidates: int, k: int, count: int, limits: int, sums: int
    ) -> int:
        limit, cost = pointer(limits, np.float64), pointer(sums, np.float64)
        for row in range(0, n, width):
            tile, racing = advance(pointer(tiles, dtype), row * (d + squares)), False
            for c in range(count):
                if cost[c] > limit[c]:
                    continue
                centres, racing = advance(pointer(candidates, dtype), c * k * (d + squares)), True
                nearest = _two_least(tile, (width, d, k), centres, (form, False))[0]
                if form == PRODUCT:
                    nearest = greatest(nearest + load(advance(tile, d * width)), filled(nearest, 0))
                if objective == DISTANCE:
                    nearest = root(nearest)
                if row + width > n:
                    nearest = leading(nearest, n - row)
                cost[c] += total(nearest)
            if not racing:
                break
        return 0

    return callback(sum_rows, numba.int64(*[numba.int64] * 8), f"{OBJECTIVES[objective]}_{itemsize}")


@cache
def ranking_kernel(manhattan: bool) -> Any:
    """Each row's two least separations, tagged with their centres. It writes whole tiles."""
    objective = MANHATTAN if manhattan else SSE

    def rank_rows(tiles: int, n: int, d: int, centres: int, k: int, first: int, second: int) -> int:
        for row in range(0, n, TILE):
            tile = advance(pointer(tiles, np.float64), row * d)
            two = _two_least(tile, (TILE, d, k), pointer(centres, np.float64), (objective, True))
            store(advance(pointer(first, np.float64), row), two[0])
            store(advance(pointer(second, np.float64), row), two[1])
        return 0

    return callback(rank_rows, numba.int64(*[numba.int64] * 7), OBJECTIVES[objective])


@inlined
def separation(a: Any, b: Any, d: int, objective: int) -> float:
    """The separation of two single points, given by pointers."""
    parts = filled(load_short(a, 0), 0)
    for j in range(0, d, 8):
        parts = _grow(parts, load_short(advance(a, j), d - j), load_short(advance(b, j), d - j), objective)
    return total(parts)


@inlined
def as_distance(separation: float, objective: int) -> float:
    return separation if objective == MANHATTAN else math.sqrt(separation)


@inlined
def as_cost(separation: float, objective: int) -> float:
    """One row's share of the objective."""
    return math.sqrt(separation) if objective == DISTANCE else separation
