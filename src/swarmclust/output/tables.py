"""One table, written as CSV, LaTeX, Markdown or HTML."""

import html
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any

import pandas as pd

from swarmclust import files
from swarmclust.errors import InputError
from swarmclust.output import escape
from swarmclust.output.cells import (
    Cell,
    Column,
    as_words,
    headings_of,
    is_missing,
    is_number,
    number_text,
    rows_of,
)
from swarmclust.output.latex_table import LATEX_PACKAGES, latex_table

__all__ = ["LATEX_PACKAGES", "Table"]

_NO_MATHJAX = "tex2jax_ignore mathjax_ignore"  # or a notebook would typeset text between two dollar signs


@dataclass(frozen=True, eq=False)
class Table:
    """A frame with a caption. Its index is not shown.

    `formats` maps a column to a format spec such as ".3f". `bold` marks the cells to stress; it is matched
    to `frame` by index and column, and may cover only some of them.
    """

    frame: pd.DataFrame
    caption: str
    note: str = ""
    formats: Mapping[str, str] = field(default_factory=dict)
    bold: pd.DataFrame | None = None
    missing: str = "–"

    def __post_init__(self) -> None:
        if self.frame.columns.empty or self.frame.columns.has_duplicates:
            raise InputError("A table needs at least one column, and a different name for each.")

    def to_csv(self) -> str:
        """Every value at full precision, with missing ones left empty."""
        rows = [self.frame.columns, *self.frame.itertuples(index=False, name=None)]
        return "".join((",".join(map(_csv_field, row)) or '""') + "\n" for row in rows)

    def to_latex(self) -> str:
        # LaTeX numbers its tables itself.
        caption = re.sub(r"^(Table \d+)\. (.*)\.$", r"\2 (the paper's \1).", self.caption)
        return latex_table(self._columns(), caption, self.note)

    def to_markdown(self) -> str:
        columns = self._columns()
        lines = [
            _markdown_row(Cell(column.name) for column in columns),
            "|" + "".join(" ---: |" if column.aligns_right else " :--- |" for column in columns),
            *map(_markdown_row, rows_of(columns)),
        ]
        blocks = [_markdown_text(self.caption, "**"), "\n".join(lines), _markdown_text(self.note, "*")]
        return "\n\n".join(filter(None, blocks)) + "\n"

    def to_html(self) -> str:
        columns = self._columns()
        body = ["".join(map(_html_cell, row, columns)) for row in rows_of(columns)]
        lines = [
            '<div class="table-scroll">',
            f'<table class="{_NO_MATHJAX}">',
            f"<caption>{html.escape(self.caption)}</caption>",
            "<thead>",
            *(f"<tr>{row}</tr>" for row in _html_header(columns)),
            "</thead>",
            "<tbody>",
            *(f"<tr>{row}</tr>" for row in body),
            "</tbody>",
            "</table>",
            *([f'<p class="table-note {_NO_MATHJAX}">{html.escape(self.note)}</p>'] if self.note else []),
            "</div>",
        ]
        return "\n".join(lines) + "\n"

    def _repr_html_(self) -> str:
        return self.to_html()

    def save(self, folder: Path | str, name: str) -> None:
        """Write name.csv, name.tex and name.md."""
        texts = {"csv": self.to_csv(), "tex": self.to_latex(), "md": self.to_markdown()}
        for suffix, text in texts.items():
            files.write_text(Path(folder) / f"{name}.{suffix}", text)

    def _columns(self) -> list[Column]:
        marks = pd.DataFrame() if self.bold is None else self.bold
        stressed = marks.reindex_like(self.frame).isin([True])
        return [
            Column(str(name), [self._cell(name, *cell) for cell in zip(values, stressed[name], strict=True)])
            for name, values in self.frame.items()
        ]

    def _cell(self, column: str, value: Any, bold: bool) -> Cell:
        if is_missing(value):
            return Cell(self.missing)
        if is_number(value):
            return Cell(number_text(value, self.formats.get(column)), is_number=True, bold=bold)
        return Cell(as_words(value), bold=bold)


def _csv_field(value: Any) -> str:
    if is_missing(value):
        return ""
    if is_number(value):
        return str(value) if isinstance(value, Integral) else repr(float(value))
    text = escape.as_text(as_words(value))
    # Semicolons and tabs are quoted too, since some spreadsheets split on them.
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


def _markdown_text(text: str, emphasis: str) -> str:
    escaped = escape.markdown(text).strip()
    return f"{emphasis}{escaped}{emphasis}" if escaped else ""


def _markdown_row(cells: Iterable[Cell]) -> str:
    return "|" + "".join(f" {_markdown_text(cell.text, '**' if cell.bold else '')} |" for cell in cells)


def _html_alignment(column: Column) -> str:
    return f'style="text-align:{"right" if column.aligns_right else "left"}"'


def _html_cell(cell: Cell, column: Column) -> str:
    text = html.escape(cell.text)
    return f"<td {_html_alignment(column)}>{f'<strong>{text}</strong>' if cell.bold else text}</td>"


def _html_header(columns: list[Column]) -> list[str]:
    headings = headings_of(columns)
    names = [name for heading in headings for name in heading.names]
    lower = "".join(
        f'<th scope="col" {_html_alignment(column)}>{html.escape(name)}</th>'
        for name, column in zip(names, columns, strict=True)
    )
    upper = "".join(
        f'<th colspan="{len(heading.names)}" style="text-align:center">{html.escape(heading.spanning)}</th>'
        if heading.spanning
        else "<td></td>"
        for heading in headings
    )
    return [upper, lower] if any(heading.spanning for heading in headings) else [lower]
