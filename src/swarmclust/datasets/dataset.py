"""A table of numbers that is ready to cluster."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    X: NDArray[np.float64] = field(repr=False)  # (rows, features), C-contiguous, unscaled
    y: np.ndarray | None = field(default=None, repr=False)  # each row's class, for scoring only
    k: int | None = None
    features: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # a sentence for whatever was dropped, encoded or filled

    def __post_init__(self) -> None:
        object.__setattr__(self, "X", np.ascontiguousarray(self.X, dtype=np.float64))
        if self.y is not None:
            object.__setattr__(self, "y", np.asarray(self.y))
