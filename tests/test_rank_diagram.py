import itertools

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from swarmclust.errors import InputError
from swarmclust.output.rank_diagram import rank_diagram


def ranked(values, name="Method {}"):
    return pd.Series(values, index=[name.format(place) for place in range(len(values))], dtype=float)


CASES = {
    "two": (ranked([1.2, 1.8]), 0.49),
    "four": (pd.Series({"BKA": 4, "LBKA": 2.4375, "CBKA": 2.5, "CLBKA": 1.0625}), 1.17),
    "ten": (ranked([7.75, 9.6, 7.5, 5.5, 4.9, 3.7, 7.9, 3.1, 3.2, 1.5]), 3.39),
    "seventeen": (ranked(np.linspace(1, 17, 17)), 4.4),
    "tied": (ranked([1.5, 1.5, 4, 4, 4]), 1.0),
    "long names": (ranked(np.linspace(2, 16, 17), "my_package.searches:WIDE_$^$ with a long name {}"), 6.0),
    "long ruler": (ranked([1, 2, 3]), 30.0),
}


def bars_of(ax):
    return [line for line in ax.lines if line.get_gid() == "bar"]


def assert_nothing_overlaps(ax):
    renderer = FigureCanvasAgg(ax.figure).get_renderer()
    ax.figure.draw_without_rendering()
    artists = [*ax.texts, *bars_of(ax), *([ax.title] if ax.get_title() else [])]
    boxes = [(artist, artist.get_window_extent(renderer)) for artist in artists]
    for (one, box), (other, other_box) in itertools.combinations(boxes, 2):
        assert not box.overlaps(other_box), (one, other)
    for artist, box in boxes:
        assert all(ax.figure.bbox.contains(*corner) for corner in box.corners()), artist


@pytest.mark.parametrize("case", CASES)
def test_labels_and_bars_neither_overlap_nor_leave_the_figure(case):
    figure = rank_diagram(*CASES[case], title="Mean ranks at P = 30 and T = 500, from $printed^$ means. " * 2)
    assert figure.get_figwidth() == 6.5
    assert_nothing_overlaps(figure.axes[0])


def test_it_fits_into_a_given_axes():
    figure = Figure(figsize=(6.5, 4))
    ax = figure.subplots(2)[0]
    assert rank_diagram(*CASES["ten"], ax=ax) is figure
    assert_nothing_overlaps(ax)


@pytest.mark.parametrize(
    ("case", "spans"),
    [
        ("two", []),
        ("four", [(2.4375, 2.5)]),
        ("tied", [(1.5, 1.5), (4, 4)]),
        ("seventeen", [(start, start + 4) for start in range(1, 14)]),
    ],
)
def test_bars_are_the_groups_that_do_not_differ(case, spans):
    assert [tuple(bar.get_xdata()) for bar in bars_of(rank_diagram(*CASES[case]).axes[0])] == spans


def test_a_colour_follows_its_algorithm():
    lines = rank_diagram(*CASES["four"], colours={"CBKA": "red"}).axes[0].lines
    assert {line.get_xdata()[0] for line in lines if line.get_color() == "red"} == {2.5}


def test_one_algorithm_is_refused():
    with pytest.raises(InputError, match="at least two"):
        rank_diagram(ranked([1]), 1.0)
