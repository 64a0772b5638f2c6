"""Choosing a font size and column widths that fit the page. Lengths are in TeX points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from swarmclust.output import escape
from swarmclust.output.cells import Column, headings_of

TEXT_WIDTH = 482.0  # A4 less two margins of 2 cm; letter paper is wider
LONGEST_NUMBER = 14  # in ems; no column insists on more

# Upper bounds, in ems of 10-point Computer Modern. Other characters count as 1 em.
_EMS = {
    character: width
    for characters, width in [
        ("il.,:;!'[]|", 0.28),
        (" fj-", 0.34),
        ("rstI()", 0.40),
        ("cez", 0.45),
        ("0123456789ago/*?$_^`{}\\–†‡²", 0.50),
        ('bdhknpquvxyJS"', 0.56),
        ("BEFLPZαβχé", 0.71),
        ("ACDGHKNOQRTUVXYw&+=<>@~×−±≤≥≈", 0.79),
        ("m%#", 0.84),
        ("W", 1.03),
    ]
    for character in characters
}
_BOLD_WIDENING = 1.2


@dataclass(frozen=True)
class Style:
    size: int
    em: float  # the small sizes are cut wider than their nominal size
    gap: float  # between columns
    prose_ems: float  # text wraps rather than take more than this from a crowded table

    def width(self, text: str, bold: bool = False) -> float:
        return sum(map(_ems, text)) * self.em * (_BOLD_WIDENING if bold else 1)


STYLES = (Style(9, 9.3, 10, 14), Style(8, 8.6, 7, 8), Style(7, 8.1, 4, 8), Style(6, 7.4, 3, 8))
COMPACT = STYLES[1]  # for a table that must be split anyway


@dataclass(frozen=True)
class Panel:
    """Columns that fit side by side."""

    columns: Sequence[Column]
    widths: Sequence[float]
    style: Style

    def span(self, start: int, count: int) -> float:
        return sum(self.widths[start : start + count]) + self.style.gap * (count - 1)


def panels_for(columns: Sequence[Column]) -> list[Panel]:
    """One panel in the largest type that fits, or else several that each repeat the rows' names."""
    for style in STYLES:
        if _fits(columns, style):
            return [_panel(columns, style)]
    n_keys = _count_keys(columns)
    keys, others = list(columns[:n_keys]), columns[n_keys:]
    parts: list[list[Column]] = [[]]
    for block in _blocks(keys, others):
        if parts[-1] and not _fits(keys + parts[-1] + block, COMPACT):
            parts.append([])
        parts[-1] += block
    return [_panel(keys + part, COMPACT) for part in parts]


def _ems(character: str) -> float:
    if character in _EMS:
        return _EMS[character]
    escaped = escape.latex(character)
    if "U+" in escaped:
        return 6.8
    return 1.2 if "\\" in escaped else float(len(escaped))  # one symbol, or letters such as those of ﬁ


def _count_keys(columns: Sequence[Column]) -> int:
    """How many leading columns name the rows: as few as tell them apart, and no measurements."""
    count = 1
    while count < min(3, len(columns) - 1):
        names = list(zip(*(column.cells for column in columns[:count]), strict=True))
        measured = any(cell.is_number and not cell.text.isdigit() for cell in columns[count].cells)
        too_wide = _least_width(columns[: count + 1], COMPACT) > TEXT_WIDTH / 2
        if len(set(names)) == len(names) or measured or too_wide:
            break
        count += 1
    return count


def _blocks(keys: list[Column], others: Sequence[Column]) -> list[list[Column]]:
    """Columns under one spanning header stay together where they can."""
    remaining = iter(others)
    blocks = []
    for heading in headings_of(others):
        block = [next(remaining) for _ in heading.names]
        blocks += [block] if _fits(keys + block, COMPACT) else [[column] for column in block]
    return blocks


def _width_ranges(columns: Sequence[Column], style: Style) -> tuple[np.ndarray, np.ndarray]:
    """The least width that each column can do with, and the width at which none of its cells wraps."""
    names = [name for heading in headings_of(columns) for name in heading.names]
    least, natural = [], []
    for name, column in zip(names, columns, strict=True):
        numbers, texts = [style.em], [style.width(word) for word in name.split()]
        for cell in column.cells:
            if cell.is_number:
                numbers.append(style.width(cell.text.replace("-", "−"), cell.bold))
            else:
                texts.append(style.width(cell.text, cell.bold))
        number_width = min(max(numbers), LONGEST_NUMBER * style.em)
        least.append(max(number_width, min(max(texts, default=0), style.prose_ems * style.em)))
        natural.append(max(*numbers, *texts, min(style.width(name), style.prose_ems * style.em)))
    return np.ceil(least), np.ceil(natural)


def _least_width(columns: Sequence[Column], style: Style) -> float:
    return float(_width_ranges(columns, style)[0].sum()) + style.gap * (len(columns) - 1)


def _fits(columns: Sequence[Column], style: Style) -> bool:
    return _least_width(columns, style) <= TEXT_WIDTH


def _panel(columns: Sequence[Column], style: Style) -> Panel:
    """Share the spare width among the columns in proportion to what they lack."""
    least, natural = _width_ranges(columns, style)
    spare, lacking = TEXT_WIDTH - _least_width(columns, style), natural - least
    widths = least + lacking * min(1.0, spare / max(lacking.sum(), 1))
    return Panel(columns, (np.floor(widths * 10) / 10).tolist(), style)
