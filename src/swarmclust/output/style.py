"""One look for all figures, and one colour for each method throughout."""

import io
import textwrap
import warnings
from collections.abc import Iterable
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from swarmclust.files import replacing

WIDTH = 7.2  # inches: a full page's text
INK, GREY = "#1c2430", "#8a929c"
_COLOURS = {
    "Relocate": "#000000",
    "BKA": "#0072b2",
    "LBKA": "#009e73",
    "CBKA": "#e69f00",
    "CLBKA": "#d55e00",
    "Literal BKA": "#56b4e9",
    "COA": "#44aa99",
    "HCOK": "#aa4499",
    "2CHCOKC": "#c1121f",
    "PSO": "#332288",
    "GWO": "#7b5cd6",
    "WOA": "#1fa7c9",
    "ChOA": "#8c564b",
    "TSA": "#117733",
    "ALO": "#b8a000",
    "K-Means": "#52657a",
    "K-Medoids": "#e377c2",
    "Random": "#a0a0a0",
}
_SPARE = ("#ff2d95", "#00c000", "#005cff", "#ff8c69", "#6b4c00", "#00d0d0")  # for users' algorithms


def colours(labels: Iterable[str]) -> dict[str, str]:
    spare = cycle(_SPARE)
    return {label: _COLOURS.get(label) or next(spare) for label in dict.fromkeys(labels)}


def use_style() -> None:
    settings: dict[Any, Any] = {
        "font.size": 8.5,
        "axes.titlesize": 9,
        "axes.labelsize": 8.5,
        "xtick.labelsize": 7.5,
        "ytick.labelsize": 7.5,
        "legend.fontsize": 8,
        "legend.frameon": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.7,
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "grid.color": "#e6e9ed",
        "grid.linewidth": 0.6,
        "lines.linewidth": 1.3,
        "pdf.fonttype": 42,
    }
    mpl.rcParams.update(settings)


def panels(rows: int = 1, columns: int = 1, height: float = 2.8, **options: Any) -> tuple[Figure, list[Any]]:
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **options).flat)


def legend_above(figure: Figure, axes: Any, columns: int = 6) -> None:
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(
        handles, labels, loc="outside upper center", ncols=min(len(labels), columns), columnspacing=1.4
    )


def save_figure(figure: Figure, folder: Path, name: str, footnote: str = "") -> Path:
    """Write name.png and name.pdf, and return the former."""
    box = "tight" if footnote else None
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a user's name in a script that the font lacks
        if footnote:
            figure.text(
                0.01, -0.005, textwrap.fill(footnote, 135), va="top", size=7, color="#55606e", in_layout=True
            )
        for suffix, options in (
            ("png", {"dpi": 160}),
            ("pdf", {"dpi": 200, "metadata": {"CreationDate": None}}),
        ):
            content = io.BytesIO()
            figure.savefig(content, format=suffix, bbox_inches=box, **options)
            figure.set_layout_engine("none")  # laying out is slow, and once is enough
            with replacing(folder / f"{name}.{suffix}") as scratch:
                scratch.write_bytes(content.getvalue())
    return folder / f"{name}.png"
