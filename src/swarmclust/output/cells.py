"""A table's values as the text that a reader sees, whatever the format."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Cell:
    text: str
    is_number: bool = False
    bold: bool = False


@dataclass(frozen=True)
class Column:
    name: str
    cells: Sequence[Cell]

    @property
    def aligns_right(self) -> bool:
        return any(cell.is_number for cell in self.cells)


@dataclass(frozen=True)
class Heading:
    """The names of neighbouring columns, and the header that spans them, if any."""

    spanning: str
    names: Sequence[str]


def is_missing(value: object) -> bool:
    return bool(pd.api.types.is_scalar(value) and pd.isna(value))


def is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and not is_missing(value)


def as_words(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    return str(value)


def number_text(value: float, spec: str | None = None) -> str:
    """Format by `spec`, or else to six significant digits with an exponent only for extremes."""
    if not math.isfinite(value):
        return "∞" if value > 0 else "-∞"
    if spec is not None:
        # A column of counts holds floats as soon as one of them is missing.
        return format(round(value) if spec.endswith("d") else value, spec)
    if isinstance(value, Integral) or value == 0 or 1e5 <= abs(value) < 1e12:
        return str(round(value))
    if 1e-5 <= abs(value) < 1e5:
        return np.format_float_positional(float(value), precision=6, fractional=False, trim="-")
    return f"{value:.6g}"


def rows_of(columns: Sequence[Column]) -> list[tuple[Cell, ...]]:
    """The cells row by row, with a first cell left blank where it repeats the one above."""
    rows = list(zip(*(column.cells for column in columns), strict=True))
    return rows[:1] + [
        (Cell(""), *row[1:]) if row[0] == above[0] else row for above, row in itertools.pairwise(rows)
    ]


def headings_of(columns: Sequence[Column]) -> list[Heading]:
    """Gather neighbours such as "Ours: BKA" and "Ours: LBKA" under "Ours"."""
    headings = []
    for prefix, group in itertools.groupby((column.name for column in columns), key=_prefix):
        names = list(group)
        if prefix and len(names) > 1:
            headings.append(Heading(prefix, [name.removeprefix(f"{prefix}: ") for name in names]))
        else:
            headings.extend(Heading("", [name]) for name in names)
    return headings


def _prefix(name: str) -> str:
    prefix, _, rest = name.partition(": ")
    return prefix if rest else ""
