"""Figures of results. They serve the papers' notebooks and users' comparisons alike."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from swarmclust.output.escape import plain_label
from swarmclust.output.rank_diagram import rank_diagram
from swarmclust.output.style import GREY, INK, colours, legend_above, panels
from swarmclust.statistics import critical_difference, mean_ranks

Titles = Callable[[str], str]
SMALLEST_GAP = 1e-4  # percent. Traces are kept in single precision, so smaller gaps are drawn at this one.
_DASHES = ("-", (0, (5, 1.5)), (0, (1.2, 1.2)), (0, (4, 1.2, 1, 1.2)))
_PLAIN = "{:,.10g}".format


def _label(text: str) -> str:
    return plain_label(text).replace(
        "_", "\u200b_", text.startswith("_")
    )  # legends skip a leading underscore


def _log_ticks(axis: Any, most: int = 6) -> None:
    axis.set_major_locator(LogLocator(numticks=most))
    low, high = axis.get_view_interval()
    if high < 30 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)) if high > 4 * low else MaxNLocator(4))
    axis.set_major_formatter(FuncFormatter(lambda value, _: _PLAIN(value)))
    axis.set_minor_locator(NullLocator())


def _draw_curves(axes: Any, curves: pd.DataFrame, floor: float | None, log_x: bool = False) -> None:
    """Medians with their quartiles. Given a `floor`, the gap above it on a logarithmic axis."""
    palette, end = colours(curves["algorithm"]), curves["evaluations"].max()
    for place, (algorithm, curve) in enumerate(curves.groupby("algorithm", sort=False)):
        values = curve[["low", "median", "high"]].to_numpy()
        if floor is not None:
            values = np.maximum(100 * (values - floor) / (floor or 1.0), SMALLEST_GAP)
        x, values = np.append(curve["evaluations"], end), np.vstack([values, values[-1]])  # a result stands
        axes.fill_between(x, values[:, 0], values[:, 2], color=palette[algorithm], alpha=0.15, linewidth=0)
        axes.plot(
            x, values[:, 1], color=palette[algorithm], linestyle=_DASHES[place % 4], label=_label(algorithm)
        )
    axes.grid(axis="y")
    if floor is not None:
        axes.set_yscale("log")
        _log_ticks(axes.yaxis)
    if log_x:
        axes.set_xscale("log")
        _log_ticks(axes.xaxis)
    else:
        axes.set_xlim(0, end)
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: _PLAIN(value)))


def convergence(curves: pd.DataFrame, floor: float, title: str, population: int) -> Figure:
    """One data set of the kite paper: the objective by iteration, and its gap by evaluation."""
    figure, (left, right) = panels(1, 2, 2.7)
    iterations = (curves["evaluations"] - population) / (2 * population)
    _draw_curves(left, curves.assign(evaluations=iterations)[iterations >= 0], None)
    left.axhline(floor, color=GREY, linewidth=0.8, label="Best known")
    left.set(xlabel="Iteration", ylabel="Sum of distances", title=_label(title))
    left.xaxis.set_major_locator(MaxNLocator(5))
    _draw_curves(right, curves[iterations >= 0], floor)
    right.set(
        xlabel="Evaluations",
        ylabel="Above the best known value (%)",
        title="The same, on a logarithmic scale",
    )
    legend_above(figure, left)
    return figure


def convergence_grid(
    curves: pd.DataFrame, floors: pd.Series, titles: Titles, floor_name: str, log_x: bool = False
) -> Figure:
    """A panel for each data set: the gap above its floor against evaluations."""
    names = list(curves["dataset"].unique())
    columns = 4 if len(names) > 9 else 3 if len(names) > 4 else min(len(names), 2)
    rows = math.ceil(len(names) / columns)
    figure, grid = panels(rows, columns, 0.7 + rows * {4: 1.55, 3: 1.8, 2: 2.2, 1: 3.0}[columns])
    for axes, name in zip(grid, names, strict=False):
        _draw_curves(axes, curves[curves["dataset"] == name], floors[name], log_x)
        axes.set_title(_label(titles(name)))
    for axes in grid[len(names) :]:
        axes.remove()
    figure.supxlabel("Evaluations", size=8.5)
    figure.supylabel(f"Above the {floor_name} (%)", size=8.5)
    legend_above(figure, grid[0])
    return figure


def rank_diagrams(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """A critical-difference diagram for each table of costs, one below the other."""
    heights = [
        1.05 + 0.19 * math.ceil(table.shape[1] / 2) + 0.05 * table.shape[1] for table in tables.values()
    ]
    figure, grid = panels(len(tables), 1, sum(heights), height_ratios=heights)
    for axes, (title, table) in zip(grid, tables.items(), strict=True):
        cd = critical_difference(table.shape[1], len(table))
        rank_diagram(mean_ranks(table), cd, ax=axes, title=title, colours=colours(table.columns))
    return figure


def grouped_bars(
    tables: Mapping[str, pd.DataFrame], label: str, titles: Titles = str, **options: Any
) -> Figure:
    """A panel for each table: a group of bars for each row, a bar for each algorithm.

    Options: `errors` for the first table, `marks` (a level for each row) with `mark_name`, `log`, `same_axis`.
    """
    figure, grid = panels(1, len(tables), 3.0, sharey=options.get("same_axis", False))
    for axes, (title, table) in zip(grid, tables.items(), strict=True):
        palette, width, places = colours(table.columns), 0.82 / table.shape[1], np.arange(len(table))
        errors = options.get("errors") if axes is grid[0] else None
        for column, (name, values) in enumerate(table.items()):
            x, spread = (
                places - 0.41 + (column + 0.5) * width,
                None if errors is None else errors[name].fillna(0),
            )
            axes.bar(
                x, values, width, yerr=spread, color=palette[name], label=_label(name), error_kw={"lw": 0.7}
            )
        if "marks" in options:
            levels = options["marks"].reindex(table.index)
            axes.hlines(
                levels, places - 0.46, places + 0.46, INK, "dashed", lw=0.9, label=options["mark_name"]
            )
        axes.set_xticks(places, [_label(titles(name)).replace(" ", "\n") for name in table.index])
        axes.set_title(title)
        axes.grid(axis="y")
        if options.get("log") and (table > 0).any(axis=None):
            axes.set_yscale("log")
            _log_ticks(axes.yaxis)
    grid[0].set_ylabel(label)
    legend_above(figure, grid[0])
    return figure


def rank_bars(ranks: Mapping[str, pd.Series]) -> Figure:
    """Mean ranks as bars, a panel for each source, in one order of algorithms."""
    order = list(next(iter(ranks.values())).index)
    figure, grid = panels(1, len(ranks), 0.9 + 0.24 * len(order), sharey=True, sharex=True)
    for axes, (title, values) in zip(grid, ranks.items(), strict=True):
        bars = axes.barh(order, values[order], color=list(colours(order).values()))
        axes.bar_label(bars, fmt="%.2f", padding=3, size=7.5)
        axes.set(title=title, xlabel="Mean rank (lower is better)", xlim=(0, len(order) + 0.5))
    grid[0].invert_yaxis()
    return figure


def intervals(table: pd.DataFrame, label: str) -> Figure:
    """A dot and its interval for each row of `mean`, `low` and `high`, about a line at zero.

    If the rows have two levels, each group gets a panel with a scale of its own.
    """
    groups = dict(iter(table.groupby(level=0, sort=False))) if table.index.nlevels > 1 else {"": table}
    figure, grid = panels(len(groups), 1, 0.2 + 0.6 * len(groups) + 0.24 * len(table))
    for axes, (title, rows) in zip(grid, groups.items(), strict=True):
        places = np.arange(len(rows))
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.hlines(places, rows["low"], rows["high"], INK)
        axes.plot(rows["mean"], places, "o", color=INK, markersize=4.5)
        axes.set_yticks(places, [_label(name) for name in rows.index.get_level_values(-1)])
        axes.set(title=title, ylim=(len(rows) - 0.5, -0.5))
        axes.grid(axis="x")
    grid[-1].set_xlabel(label)
    return figure


def gap_dots(gaps: pd.DataFrame, label: str, hollow: Mapping[str, str] | None = None) -> Figure:
    """A row for each column of `gaps` (percent): a dot for each data set, and the median as a bar.

    `hollow` maps the columns of quoted numbers to the algorithm whose colour they take.
    """
    hollow = hollow or {}
    figure, (axes,) = panels(height=0.8 + 0.26 * gaps.shape[1])
    palette = colours(hollow.get(name, name) for name in gaps.columns)
    for place, (name, column) in enumerate(gaps.items()):
        values, colour = column.clip(lower=SMALLEST_GAP), palette[hollow.get(name, name)]
        face = "none" if name in hollow else colour
        axes.scatter(
            values,
            place + np.linspace(-0.18, 0.18, len(values)),
            14,
            face,
            edgecolors=colour,
            alpha=0.75,
            lw=0.8,
        )
        axes.vlines(values.median(), place - 0.38, place + 0.38, INK, linewidth=1.8)
    axes.set_yticks(range(gaps.shape[1]), list(map(_label, gaps.columns)), size=8.5)
    axes.set(xscale="log", xlabel=label, ylim=(gaps.shape[1] - 0.5, -0.5))
    _log_ticks(axes.xaxis, 9)
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda x, _: "≤ " * bool(x < 1.1 * SMALLEST_GAP) + _PLAIN(x))
    )
    axes.grid(axis="x")
    return figure


def targets_reached(shares: pd.DataFrame) -> Figure:
    """A panel for each target: the share of runs that have reached it."""
    gaps, palette = shares["gap"].unique(), colours(shares["algorithm"])
    figure, grid = panels(
        math.ceil(len(gaps) / 2), 2, 0.9 + 2.2 * math.ceil(len(gaps) / 2), sharex=True, sharey=True
    )
    for axes, gap in zip(grid, gaps, strict=False):
        for place, (name, curve) in enumerate(shares[shares["gap"] == gap].groupby("algorithm", sort=False)):
            x, y = (
                np.append(curve["evaluations"], shares["evaluations"].max()),
                100 * curve["share"].to_numpy(),
            )
            axes.plot(
                x, np.append(y, y[-1]), color=palette[name], linestyle=_DASHES[place % 4], label=_label(name)
            )
        axes.set(xscale="log", title=f"Within {100 * gap:g}%")
        _log_ticks(axes.xaxis)
        axes.grid(axis="y")
    figure.supxlabel("Evaluations", size=8.5)
    figure.supylabel("Runs that have reached the target (%)", size=8.5)
    legend_above(figure, grid[0])
    return figure


def heat_map(table: pd.DataFrame, label: str, titles: Titles) -> Figure:
    """A measure between 0 and 1, for each data set and algorithm."""
    import seaborn

    figure, (axes,) = panels(height=1.3 + 0.22 * len(table))
    shown = table.rename(index=lambda name: _label(titles(name)), columns=_label).round(2) + 0.0
    options = {"annot_kws": {"size": 6}, "cbar_kws": {"label": label, "aspect": 35, "pad": 0.02}}
    seaborn.heatmap(
        shown,
        vmin=0,
        vmax=1,
        cmap="Blues",
        annot=True,
        fmt=".2f",
        ax=axes,
        xticklabels=True,
        yticklabels=True,
        **options,
    )
    axes.set(xlabel=None, ylabel=None)
    axes.tick_params(length=0)
    axes.tick_params(axis="x", rotation=90)
    return figure


def scaling_lines(timings: pd.DataFrame) -> Figure:
    """A panel for each `factor`: seconds against its `value`, beside the `formula` and proportionality."""
    factors = timings["factor"].unique()
    figure, grid = panels(
        math.ceil(len(factors) / 3), min(len(factors), 3), 0.4 + 2.1 * math.ceil(len(factors) / 3)
    )
    palette = colours(timings["algorithm"])
    for axes, factor in zip(grid, factors, strict=False):
        for name, line in timings[timings["factor"] == factor].groupby("algorithm", sort=False):
            axes.plot(
                line["value"], 1000 * line["seconds"], "o-", color=palette[name], markersize=3, label=name
            )
        expected = 1000 * line["seconds"].iloc[0] * line["formula"] / line["formula"].iloc[0]
        axes.plot(line["value"], expected, color=GREY, linestyle="dashed", label="The paper's formula")
        axes.set(xscale="log", yscale="log", xlabel=factor.capitalize(), ylabel="Milliseconds a run")
        axes.set_xticks(line["value"].iloc[::2], map(_PLAIN, line["value"].iloc[::2]))
        axes.xaxis.set_minor_locator(NullLocator())
        _log_ticks(axes.yaxis)
    for axes in grid[len(factors) :]:
        axes.remove()
    legend_above(figure, grid[0])
    return figure


def sweep(changes: pd.DataFrame, parameter: str, label: str, summary: pd.DataFrame) -> Figure:
    """A thin line for each row of `changes`, whose columns are the parameter's values, and their mean."""
    figure, (axes,) = panels(height=3.0)
    lines = axes.plot(changes.columns, changes.T, color=GREY, linewidth=0.7, alpha=0.7)
    lines[0].set_label("One data set")
    colour = colours(["CLBKA"])["CLBKA"]
    axes.fill_between(changes.columns, summary["low"], summary["high"], color=colour, alpha=0.25, lw=0)
    axes.plot(
        changes.columns, summary["mean"], "o-", color=colour, markersize=4, label="Mean, with a 95% interval"
    )
    axes.set(xlabel=parameter, ylabel=label, xticks=changes.columns)
    legend_above(figure, axes)
    return figure
