"""A table as LaTeX source that breaks across pages and stays within the text width."""

import itertools
from collections.abc import Sequence

from swarmclust.output import escape
from swarmclust.output.cells import Cell, Column, headings_of, rows_of
from swarmclust.output.latex_layout import TEXT_WIDTH, Panel, Style, panels_for

LATEX_PACKAGES = ("array", "booktabs", "longtable")
NARROWEST_CAPTION = 320.0
MOST_UNBROKEN_ROWS = 20  # a page break does not part a table, or the rows under one name, up to this size


def latex_table(columns: Sequence[Column], caption: str, note: str) -> str:
    panels = panels_for(columns)
    style = panels[0].style
    lines = [
        rf"% Needs \usepackage{{{','.join(LATEX_PACKAGES)}}}",
        r"\begingroup",
        rf"\fontsize{{{style.size}}}{{{style.size + 2.5}}}\selectfont",
        rf"\setlength{{\tabcolsep}}{{{style.gap / 2:g}pt}}",
    ]
    for panel in panels:
        if panel is not panels[0]:
            lines.append(r"\addtocounter{table}{-1}")  # all panels are one table
        lines += _longtable(
            panel, caption if panel is panels[0] else None, note if panel is panels[-1] else ""
        )
    return "\n".join([*lines, r"\endgroup", ""])


def _longtable(panel: Panel, caption: str | None, note: str) -> list[str]:
    count = len(panel.columns)
    prose_width = min(max(panel.span(0, count), NARROWEST_CAPTION), TEXT_WIDTH)
    specs = [
        rf">{{{_alignment(column)}\arraybackslash}}p{{{width:g}pt}}"
        for column, width in zip(panel.columns, panel.widths, strict=True)
    ]
    continued = r"\caption[]{continued}\\"
    # A caption is justified, so its words must be able to break well before they fill a line.
    title = continued if caption is None else rf"\caption{{{_text(caption, prose_width / 2, panel.style)}}}\\"
    setting = r"\centering" if panel.style.width(note) <= prose_width else r"\raggedright"
    note_box = rf"\parbox[t]{{{prose_width:g}pt}}{{{setting} {_text(note, prose_width, panel.style)}}}"
    footnote = [r"\addlinespace", rf"\multicolumn{{{count}}}{{@{{}}c@{{}}}}{{\makebox[0pt]{{{note_box}}}}}\\"]
    header = _header(panel)
    return [
        rf"\setlength{{\LTcapwidth}}{{{prose_width:g}pt}}",
        rf"\begin{{longtable}}{{@{{}}{''.join(specs)}@{{}}}}",
        *[title, *header, r"\endfirsthead"],
        *[continued, *header, r"\endhead"],
        *[r"\bottomrule", r"\endfoot"],
        *[r"\bottomrule", *(footnote if note else []), r"\endlastfoot"],
        *_body(panel),
        r"\end{longtable}",
    ]


def _header(panel: Panel) -> list[str]:
    upper, rules = [], []
    names: list[str] = []
    for heading in headings_of(panel.columns):
        start, count = len(names), len(heading.names)
        names += heading.names
        if not heading.spanning:
            upper.append("")
            continue
        width = panel.span(start, count)
        left, right = ("@{}" if at_edge else "" for at_edge in (start == 0, len(names) == len(panel.columns)))
        box = rf"\parbox[b]{{{width:g}pt}}{{\centering {_text(heading.spanning, width, panel.style)}\strut}}"
        upper.append(rf"\multicolumn{{{count}}}{{{left}c{right}}}{{{box}}}")
        rules.append(rf"\cmidrule({'' if left else 'l'}{'' if right else 'r'}){{{start + 1}-{len(names)}}}")
    lower = [
        rf"\parbox[b]{{\linewidth}}{{{_alignment(column)}\strut {_text(name, width, panel.style)}\strut}}"
        for name, column, width in zip(names, panel.columns, panel.widths, strict=True)
    ]
    spanning = [" & ".join(upper) + r" \\", "".join(rules)] if rules else []
    return [r"\toprule", *spanning, " & ".join(lower) + r" \\", r"\midrule"]


def _body(panel: Panel) -> list[str]:
    wraps = any(
        panel.style.width(cell.text, cell.bold) > width
        for column, width in zip(panel.columns, panel.widths, strict=True)
        for cell in column.cells
    )
    rows = (
        " & ".join(_cell(cell, width, panel.style) for cell, width in zip(row, panel.widths, strict=True))
        for row in rows_of(panel.columns)
    )
    group_sizes = [len(list(group)) for _, group in itertools.groupby(panel.columns[0].cells)]
    lines = []
    for size in group_sizes:
        for place in range(1, size + 1):
            unbroken = size if place < size else sum(group_sizes)
            lines.append(next(rows) + (r" \\*" if unbroken <= MOST_UNBROKEN_ROWS and not wraps else r" \\"))
            if wraps or (place == size and max(group_sizes) > 1):
                lines.append(r"\addlinespace[3pt]")
    return lines[:-1] if lines and lines[-1].startswith(r"\addlinespace") else lines


def _alignment(column: Column) -> str:
    return r"\raggedleft" if column.aligns_right else r"\raggedright"


def _cell(cell: Cell, width: float, style: Style) -> str:
    text = _text(cell.text.replace("-", "−") if cell.is_number else cell.text, width, style, cell.bold)
    return rf"\textbf{{{text}}}" if cell.bold else text


def _text(text: str, width: float, style: Style, bold: bool = False) -> str:
    """Escape the text, and let a word that is wider than its box break anywhere."""
    return " ".join(
        escape.latex(word)
        if style.width(word, bold) <= width
        else r"\allowbreak{}".join(map(escape.latex, word))
        for word in text.split()
    )
