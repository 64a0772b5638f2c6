"""Filling missing values."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def fill_gaps(X: NDArray[np.float64], features: Sequence[str]) -> list[str]:
    """Replace each NaN by its column's mean, in place, and return a note for each column changed."""
    notes = []
    gaps = np.isnan(X)
    for column in np.flatnonzero(gaps.any(axis=0)).tolist():
        missing = gaps[:, column]
        X[missing, column] = mean = X[~missing, column].mean()
        count = "1 gap" if missing.sum() == 1 else f"{missing.sum():,} gaps"
        notes.append(f"Filled {count} in column {features[column]!r} with its mean, {mean:.6g}.")
    return notes
