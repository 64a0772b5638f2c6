import csv
import io
import re
import shutil
import string
import subprocess
from xml.etree import ElementTree

import mistune
import numpy as np
import pandas as pd
import pyarrow.compute as pc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmclust.output import escape
from swarmclust.output.tables import LATEX_PACKAGES, Table

SYMBOLS = "β α χ ² × − – † ‡ ± ≤ ≥ ≈ é % < > |"
AWKWARD = ["=1+1", "[x](y)", "*a* _b_ `c`", "<b>&amp;</b>", "a|b\\", "$x^2$ #1 ~{}", '"q", r', SYMBOLS]
FORMULAS = ["=A1", "+A1", "-1+2", "@SUM(1)", "\t1", "\r1", " =1", "-1\n+2", "--"]


def small_table():
    frame = pd.DataFrame(
        {
            "Data": ["iris", "iris", "wine"],
            "Ours: BKA": [96.65551234, "not run", 1234567.8],
            "Ours: LBKA": [-0.5, np.nan, 2.0],
            "Held": [True, False, True],
        }
    )
    bold = pd.DataFrame({"Ours: LBKA": [False, False, True]})
    return Table(frame, "Means", "A note.", formats={"Ours: LBKA": ".2f"}, bold=bold)


def large_tables():
    rng = np.random.default_rng(0)
    long = pd.DataFrame(
        rng.uniform(100, 999, (80, 12)),
        columns=[
            f"{who}: {what}" for who in ("Paper", "Ours", "Gap") for what in ("BKA", "LBKA", "CBKA", "CLBKA")
        ],
    )
    long.insert(0, "Data set", np.repeat([f"Dermatology {place}" for place in range(20)], 4))
    wide = pd.DataFrame(rng.uniform(-1, 1, (17, 18)), columns=[f"CLBKA{place}" for place in range(18)])
    wide.insert(0, "Algorithm", [f"Tree-Seed {place}" for place in range(17)])
    ranks = wide.set_axis(["Algorithm", *(f"A{place}" for place in range(18))], axis=1)
    prose = "The printed means follow from the unsquared distances, within ±3% on every comparable set. "
    ledger = pd.DataFrame(
        {"Paper": np.repeat(["kite", "coyote"], 30), "Where": "Tables 3 to 6"}
        | {name: [prose * count for count in rng.integers(1, 3, 60)] for name in ("Claim", "Ours", "Rule")}
        | {"Published": 96.6555, "Verdict": "inconsistent as printed"}
    )
    return [
        Table(long, "Eighty rows", prose * 3, bold=long.iloc[:, 1:] > 800),
        Table(wide, "Too wide for one panel", prose),
        Table(
            ranks.map(lambda v: v if isinstance(v, str) else abs(v)),
            "Nineteen",
            formats=dict.fromkeys(ranks, ".3f"),
        ),
        Table(ledger, prose * 3),
    ]


def awkward_tables():
    rng = np.random.default_rng(0)
    codes = [*range(0x250), *range(0x370, 0x400), *range(0x2000, 0x2300), 0x4E2D, 0xFDFA, 0x1F600]
    noise = ["".join(map(chr, part)) for part in np.array_split(rng.permutation(codes), 80)]
    repeated = [character * 70 for character in string.printable.strip() + SYMBOLS]
    texts = pd.DataFrame({"[a]_&: %": AWKWARD + noise + repeated})
    texts["[a]_&: " + "W" * 80] = texts.iloc[:, 0]
    return [
        Table(texts, "_" + "x" * 200 + SYMBOLS, "\n\n%" + "W" * 200, bold=texts.iloc[:, 1:].notna()),
        Table(pd.DataFrame({"Empty": []}), ""),
        Table(pd.DataFrame({"Huge": [1e300, -np.inf]}), "Extremes", formats={"Huge": ".1f"}),
    ]


def compile_latex(tables, folder, paper="a4paper"):
    preamble = rf"\documentclass[{paper}]{{article}}\usepackage[margin=2cm]{{geometry}}"
    packages = rf"\usepackage{{{','.join(LATEX_PACKAGES)}}}"
    body = "\n".join(table.to_latex() for table in tables)
    (folder / "all.tex").write_text(f"{preamble}{packages}\n\\begin{{document}}\n{body}\\end{{document}}\n")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    finished = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert finished.returncode == 0, finished.stdout[-1500:]
    return (folder / "all.log").read_text(errors="replace")


def html_cells(fragment):
    root = ElementTree.fromstring(f"<body>{fragment}</body>")
    return [["".join(cell.itertext()) for cell in row] for row in root.iter("tr")]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("paper", ["a4paper", "letterpaper,12pt"])
def test_latex_compiles_and_fits_the_page(tmp_path, paper):
    log = compile_latex([small_table(), *large_tables(), *awkward_tables()], tmp_path, paper)
    assert re.findall(r"Overfull.*|Missing character.*", log) == []


def test_latex_has_a_spanning_header_true_minus_signs_and_its_packages():
    source = small_table().to_latex()
    assert source.splitlines()[0] == r"% Needs \usepackage{array,booktabs,longtable}"
    assert r"\cmidrule(lr){2-3}" in source and "Ours:" not in source
    assert "iris & 96.6555 & ${-}$0.50 & yes" in source and source.count("iris") == 1
    assert r"\textbf{2.00}" in source


def test_panels_repeat_the_row_names_and_keep_every_column():
    source = large_tables()[1].to_latex()
    assert source.count("Tree-Seed 16") == source.count(r"\begin{longtable}") > 1
    assert set(re.findall(r"CLBKA(\d+)", source)) == set(map(str, range(18)))


def test_twelve_columns_of_numbers_stay_side_by_side():
    assert large_tables()[0].to_latex().count(r"\begin{longtable}") == 1


def test_markdown_is_as_written_by_hand():
    assert small_table().to_markdown() == (
        "**Means**\n\n"
        "| Data | Ours: BKA | Ours: LBKA | Held |\n"
        "| :--- | ---: | ---: | :--- |\n"
        "| iris | 96.6555 | -0.50 | yes |\n"
        "|  | not run | – | no |\n"
        "| wine | 1234568 | **2.00** | yes |\n\n"
        "*A note.*\n"
    )


def test_a_latex_caption_does_not_start_with_a_second_number():
    latex = Table(pd.DataFrame({"a": [1]}), "Table 3. Means.").to_latex()
    assert r"\caption{Means (the paper" in latex


def test_html_has_a_spanning_header_a_caption_and_a_note():
    fragment = small_table()._repr_html_()
    root = ElementTree.fromstring(fragment)
    assert root.get("class") == "table-scroll"
    assert (root.findtext("table/caption"), root.findtext("p")) == ("Means", "A note.")
    assert root.findtext(".//th[@colspan='2']") == "Ours"
    assert root.findtext(".//strong") == "2.00"
    assert html_cells(fragment)[1::2] == [["Data", "BKA", "LBKA", "Held"], ["", "not run", "–", "no"]]


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (6e-5, "0.00006"),
        (1e-9, "1e-09"),
        (-0.0, "0"),
        (99999.99, "100000"),
        (2.5, "2.5"),
        (10**15, "1" + "0" * 15),
    ],
)
def test_numbers_have_six_digits_and_no_needless_exponent(value, shown):
    assert html_cells(Table(pd.DataFrame({"x": [value]}), "").to_html())[1] == [shown]


def test_counts_with_a_gap_take_an_integer_format():
    frame = pd.DataFrame({"x": [30030, None], "y": pd.array([None, 7], dtype="Int64")})
    assert html_cells(Table(frame, "", formats={"x": ",d"}).to_html())[1:] == [["30,030", "–"], ["–", "7"]]


def test_text_stays_text_in_html_and_markdown():
    table = Table(pd.DataFrame({"<i>|": AWKWARD}), "<script>", "<script>")
    rendered = mistune.create_markdown(escape=False, plugins=["table", "math"])(table.to_markdown())
    for page in (table.to_html(), rendered):
        assert html_cells(page) == [[text] for text in ["<i>|", *AWKWARD]]
        assert "<script>" not in page


@given(st.lists(st.tuples(st.text(' \t\r\n,;"=+-@1eé'), st.floats(allow_nan=False)), min_size=1))
def test_csv_keeps_every_bit_and_defuses_formulas(rows):
    text = Table(pd.DataFrame(rows, columns=["=name", "value"]), "").to_csv()
    header, *found = csv.reader(io.StringIO(text, newline=""))
    assert header == ["'=name", "value"]
    assert [(name, float(value)) for name, value in found] == [(escape.as_text(n), v) for n, v in rows]


def test_save_writes_three_files(tmp_path):
    small_table().save(tmp_path / "new", "table_1.5")
    assert {path.name for path in (tmp_path / "new").iterdir()} == {
        "table_1.5.csv",
        "table_1.5.md",
        "table_1.5.tex",
    }
    assert (tmp_path / "new" / "table_1.5.csv").read_text().splitlines()[2] == "iris,not run,,no"


def test_formulas_are_defused_and_numbers_left_alone():
    harmless = ["-1.5", "+3", "-1e-5", "-", "-.5", "+3%", "", "a=b"]
    assert [escape.as_text(cell) for cell in harmless] == harmless
    assert [escape.as_text(cell) for cell in FORMULAS] == ["'" + cell for cell in FORMULAS]
    found = pc.match_substring_regex([*FORMULAS, "a=b", "a\n=b"], escape.FORMULA_START)
    assert found.to_pylist() == [True] * len(FORMULAS) + [False, False]


def test_our_symbols_have_latex_commands():
    assert escape.latex("é_β & 5% 中") == r"\'{e}\_$\beta$ \& 5\% {[}U+4E2D{]}"
    assert "U+" not in escape.latex(SYMBOLS)
