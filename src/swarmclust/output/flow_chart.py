"""A flow chart of steps from top to bottom, with remarks at the side and loops back."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from swarmclust.output.style import INK, panels


def flow_chart(
    steps: Sequence[str], remarks: Mapping[int, str], loops: Mapping[tuple[int, int], str]
) -> Figure:
    """Steps that end in "?" are decisions. `loops` maps (from, back to) to the answer that goes back."""
    figure, (axes,) = panels(height=0.62 * len(steps))
    axes.set(xlim=(0, 10), ylim=(len(steps) - 0.5, -0.5))
    axes.set_axis_off()
    middle, half_width, half_height = 3.7, 2.35, 0.3
    arrow = {"arrowstyle": "-|>", "color": INK, "lw": 0.9, "shrinkA": 0, "shrinkB": 0}
    left, right = middle - half_width, middle + half_width
    for y, text in enumerate(steps):
        top, bottom, point = y - half_height, y + half_height, 0.3 * text.endswith("?")
        xs = [left, left + point, right - point, right, right - point, left + point]
        axes.fill(
            xs,
            [y, top, top, y, bottom, bottom],
            facecolor="#fdf3dc" if point else "#e8f1f9",
            edgecolor=INK,
            lw=0.8,
        )
        axes.text(middle, y, text, ha="center", va="center", size=8)
        if y:
            axes.annotate("", (middle, top), (middle, bottom - 1), arrowprops=arrow)
        if y in remarks:
            axes.plot([right, right + 0.3], [y, y], color="#d55e00", lw=0.8, linestyle="dotted")
            axes.text(right + 0.4, y, remarks[y], va="center", size=8, color="#a84a00")
    for (start, end), answer in loops.items():
        x = (
            left
            - 0.5
            - 0.5 * sum(end < other_end and other_start < start for other_start, other_end in loops)
        )
        axes.plot([left, x, x], [start, start, end], color=INK, lw=0.9)
        axes.annotate("", (left, end), (x, end), arrowprops=arrow)
        axes.text(left - 0.08, start - 0.07, answer, ha="right", va="bottom", size=7.5)
        axes.text(middle + 0.1, start + 0.5, "no" if answer == "yes" else "yes", va="center", size=7.5)
    return figure
