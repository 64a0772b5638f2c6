"""Small pieces of sentences that are computed from results."""

from collections.abc import Iterable
from typing import Any

import numpy as np


def listed(items: Iterable[Any], empty: str = "none") -> str:
    """ "a, b and c"."""
    words = [str(item) for item in items]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]])) or empty


def share(holds: Any) -> str:
    """ "3 of 16", from truth values of any shape."""
    cases = np.asarray(holds, dtype=bool)
    return f"{cases.sum()} of {cases.size}"


def span(values: Any, spec: str = ".3g") -> str:
    """ "1.2 to 3.4", or one number if both ends print alike."""
    numbers = np.asarray(values, dtype=float)
    if not np.isfinite(numbers).any():
        return "no value"
    return " to ".join(dict.fromkeys(format(end, spec) for end in (np.nanmin(numbers), np.nanmax(numbers))))
