"""The critical-difference diagram (Demšar, 2006). Across, it is drawn in ranks; downwards, in points."""

import math
import textwrap
from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from swarmclust.errors import InputError
from swarmclust.output.escape import plain_label
from swarmclust.statistics import indistinct_groups

POINTS_PER_INCH = 72
WIDTH = 6.5 * POINTS_PER_INCH
FONT_SIZE, SMALL_FONT_SIZE, TITLE_FONT_SIZE = 9, 7.5, 10
LINE_HEIGHT = 11.5
ABOVE_AXIS = 44  # room for the ticks and the ruler
BAR_SPACING = 6
STUB = 28  # the stretch of each pointer beyond the axis, on which its mean rank stands
INK = "0.15"


def rank_diagram(
    mean_ranks: pd.Series,
    cd: float,
    *,
    ax: Axes | None = None,
    title: str = "",
    colours: Mapping[str, str] | None = None,
) -> Figure:
    """Place the algorithms on an axis of mean ranks, and join with a bar each group that does not differ.

    `colours` go by the names in the index. In an `ax` that is too low, the text shrinks to fit.
    """
    groups = indistinct_groups(mean_ranks, cd)
    if len(mean_ranks) < 2 or not cd > 0:
        raise InputError("A rank diagram needs at least two algorithms and a positive critical difference.")
    ordered = mean_ranks.sort_values(kind="stable")
    last_rank = max(len(ordered), math.ceil(ordered.max()))
    width = WIDTH if ax is None else _size(ax)[0]

    labels = {name: _wrap(str(name), 0.24 * width, FONT_SIZE) for name in ordered.index}
    margin = 1.05 * max(_text_width(label, FONT_SIZE) for label in labels.values()) + STUB + 8
    ranks_per_point = (last_rank - 1) / max(width - 2 * margin, 0.1 * width)
    bars = _stack([(ordered[group[0]], ordered[group[-1]]) for group in groups], 12 * ranks_per_point)
    row_height = 4 + LINE_HEIGHT * max(label.count("\n") + 1 for label in labels.values())
    first_row = 20 + BAR_SPACING * max((level for *_, level in bars), default=0)
    n_left = math.ceil(len(ordered) / 2)
    depth = first_row + row_height * (n_left - 0.5) + 3

    heading = _wrap(title, 0.92 * width, TITLE_FONT_SIZE)
    if ax is None:
        ax = _new_axes(ABOVE_AXIS + depth, heading)
    scale = min(1.0, _size(ax)[1] / (ABOVE_AXIS + depth))
    ax.set_axis_off()
    ax.set(
        xlim=(1 - margin * ranks_per_point, last_rank + margin * ranks_per_point), ylim=(depth, -ABOVE_AXIS)
    )
    if heading:
        ax.set_title(plain_label(heading), fontsize=TITLE_FONT_SIZE, loc="center", pad=4)

    _draw_axis(ax, last_rank, math.ceil(16 * ranks_per_point), scale)
    _draw_ruler(ax, cd, last_rank, scale)
    for place, (name, rank) in enumerate(ordered.items()):
        # The outermost ranks take the top rows, so that no two pointers cross.
        row, edge, outwards = (place, 1, -1) if place < n_left else (len(ordered) - 1 - place, last_rank, 1)
        end = (edge + outwards * STUB * ranks_per_point, first_row + row * row_height)
        _draw_pointer(ax, labels[name], rank, end, (colours or {}).get(name, INK), scale)
    for low, high, level in bars:
        (bar,) = ax.plot([low, high], [BAR_SPACING * level + 2] * 2, color="black", gid="bar", zorder=4)
        bar.set(linewidth=2.6 * scale, solid_capstyle="projecting")
        if high - low < 4 * ranks_per_point:  # tied ranks would leave nothing to see
            bar.set(marker="_", markersize=7 * scale, markeredgewidth=2.6 * scale)
    return _figure(ax)


def _figure(ax: Axes) -> Figure:
    figure = ax.get_figure(root=True)
    assert figure is not None
    return figure


def _size(ax: Axes) -> tuple[float, float]:
    points_per_pixel = POINTS_PER_INCH / _figure(ax).dpi
    return ax.bbox.width * points_per_pixel, ax.bbox.height * points_per_pixel


def _new_axes(height: float, heading: str) -> Axes:
    total = height + (8 + 13 * len(heading.splitlines()) if heading else 0)
    figure = Figure(figsize=(WIDTH / POINTS_PER_INCH, total / POINTS_PER_INCH))
    figure.set_layout_engine("none")
    return figure.add_axes((0, 0, 1, height / total))


def _text_width(text: str, size: float) -> float:
    font = FontProperties(size=size)
    return max(text_to_path.get_text_width_height_descent(line, font, False)[0] for line in text.split("\n"))


def _wrap(text: str, width: float, size: float) -> str:
    wrapped = " ".join(text.split())
    characters = len(wrapped)
    while characters > 1 and _text_width(wrapped, size) > width:
        characters = int(0.9 * characters)
        wrapped = textwrap.fill(text, characters)
    return wrapped


def _stack(spans: list[tuple[float, float]], clearance: float) -> list[tuple[float, float, int]]:
    """Give each bar, from the left, the first level on which it clears the others."""
    ends: dict[int, float] = {}
    bars = []
    for low, high in spans:
        level = next((level for level, end in ends.items() if end + clearance < low), len(ends) + 1)
        ends[level] = high
        bars.append((low, high, level))
    return bars


def _draw_axis(ax: Axes, last_rank: int, label_step: int, scale: float) -> None:
    ax.plot([1, last_rank], [0, 0], color=INK, linewidth=0.9)
    ax.vlines(range(1, last_rank + 1), -4, 0, color=INK, linewidth=0.9)
    for rank in range(1, last_rank + 1, label_step):
        ax.text(rank, -6, str(rank), ha="center", va="bottom", color=INK, fontsize=FONT_SIZE * scale)


def _draw_ruler(ax: Axes, cd: float, last_rank: int, scale: float) -> None:
    fits = 1 + cd <= last_rank
    end = min(1 + cd, last_rank)
    ax.plot([1, end], [-25, -25], color=INK, linewidth=0.9)
    ax.vlines([1, end] if fits else [1], -27.5, -22.5, color=INK, linewidth=0.9)
    if not fits:
        ax.plot([end], [-25], marker=">", markersize=4 * scale, color=INK)
    text = f"CD = {cd:.2f}" + ("" if fits else ", longer than the axis")
    ax.text(1, -29.5, text, ha="left", va="bottom", color=INK, fontsize=FONT_SIZE * scale)


def _draw_pointer(
    ax: Axes, label: str, rank: float, end: tuple[float, float], colour: str, scale: float
) -> None:
    x, y = end
    outwards, near, far = (-1, "left", "right") if x < rank else (1, "right", "left")
    ax.plot([rank, rank, x], [0, y, y], color=colour, linewidth=1.0)
    ax.plot([rank], [0], marker="o", markersize=3.5 * scale, color=colour, zorder=3)
    ax.text(x, y - 1, f"{rank:.2f}", ha=near, va="bottom", color="0.35", fontsize=SMALL_FONT_SIZE * scale)
    ax.annotate(
        plain_label(label),
        end,
        xytext=(4 * outwards, 0),
        textcoords="offset points",
        ha=far,
        va="center",
        color=INK,
        fontsize=FONT_SIZE * scale,
    )
