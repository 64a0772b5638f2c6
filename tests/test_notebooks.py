"""The notebooks, run for real, and what they write."""

import json
import os
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import nbformat
import pandas as pd
import pytest

from swarmclust.errors import SwarmclustError
from swarmclust.lab import reproduce
from swarmclust.lab.parameters import notebook_path, paper_notebooks
from swarmclust.locations import CHECKOUT, NOTEBOOKS, REFERENCE
from swarmclust.output.tables import LATEX_PACKAGES


def without_data():
    return {name: value for name, value in os.environ.items() if name != "SWARMCLUST_DATA"}


@pytest.fixture(scope="module")
def rebuilt(tmp_path_factory):
    """Every notebook, run from the committed results with none of the downloaded sets."""
    out = tmp_path_factory.mktemp("stored")
    command = [sys.executable, "-m", "swarmclust", "reproduce", "--stored", "--out", out]
    done = subprocess.run(command, env=without_data(), capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return out


def test_stored_rebuilds_every_committed_table_and_figure(rebuilt):
    for path in REFERENCE.glob("*.md"):
        assert (
            rebuilt / "results" / path.name
        ).read_bytes() == path.read_bytes() or "map_statistics" in path.name, path.name
    assert {path.name for path in (rebuilt / "figures").iterdir()} == {
        path.name for path in (CHECKOUT / "figures").iterdir()
    }
    numbered = [f"kite_table_{n:02}" for n in range(1, 16)] + [f"coyote_table_{n:02}" for n in range(1, 9)]
    assert all(
        (rebuilt / "results" / f"{name}.{suffix}").exists()
        for name in numbered
        for suffix in ("csv", "tex", "md")
    )


def test_no_notebook_prints_a_warning(rebuilt):
    for name in paper_notebooks():
        for folder in (rebuilt / "notebooks", NOTEBOOKS):
            outputs = [
                output
                for cell in nbformat.read(folder / f"{name}.ipynb", 4).cells
                for output in cell.get("outputs", [])
            ]
            assert outputs
            assert {output.output_type for output in outputs} == {"display_data"}, name


def test_no_link_or_image_of_the_report_is_broken_or_remote(rebuilt):
    links, anchors = [], set()

    class Links(HTMLParser):
        def handle_starttag(self, tag, attributes):
            links.extend(value for name, value in attributes if name in ("href", "src"))
            anchors.update(f"#{value}" for name, value in attributes if name == "id")

    Links().feed((rebuilt / "index.html").read_text(encoding="utf-8"))
    assert len(links) > 300
    assert [link for link in links if link not in anchors and not (rebuilt / link).is_file()] == []


def test_links_between_notebook_pages_work(rebuilt):
    links = re.findall(
        r'href="(\d\d_[^"]*)"', (rebuilt / "notebooks" / "00_index.html").read_text(encoding="utf-8")
    )
    assert set(links) == {f"{name}.html" for name in paper_notebooks()[1:]}


def test_the_index_names_only_files_that_exist(rebuilt):
    text = nbformat.read(notebook_path("00_index"), 4).cells[0].source
    written = {path.stem for path in rebuilt.glob("*/*")}
    assert set(re.findall(r"`((?:kite|coyote)_\w+)`", text)) <= written


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_latex_table_compiles_and_fits(rebuilt, tmp_path):
    tables = "".join(f"{path.read_text()}\\clearpage\n" for path in sorted(rebuilt.glob("results/*.tex")))
    preamble = rf"\documentclass[a4paper]{{article}}\usepackage[margin=2cm]{{geometry}}\usepackage{{{','.join(LATEX_PACKAGES)}}}"
    (tmp_path / "all.tex").write_text(rf"{preamble}\begin{{document}}{tables}\end{{document}}")
    for _ in range(2):  # longtable settles its widths on the second pass
        log = subprocess.run(
            ["pdflatex", "-halt-on-error", "all"], cwd=tmp_path, capture_output=True, check=True
        ).stdout
    assert b"Overfull" not in log


def test_the_readmes_tally_is_the_ledgers():
    claims, readme = (
        pd.read_csv(REFERENCE / "claims.csv"),
        (CHECKOUT / "README.md").read_text(encoding="utf-8"),
    )
    for paper, verdicts in claims.groupby("Paper")["Verdict"]:
        counts = [
            str((verdicts == verdict).sum())
            for verdict in ("reproduced", "partly", "not reproduced", "inconsistent as printed", "not tested")
        ]
        assert f"| The {paper} paper | {' | '.join(counts)} |" in readme


def papermill(folder, *words):
    command = [sys.executable, "-m", "papermill", notebook_path("07_kite_beta"), "beta.ipynb", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_plain_papermill_works_from_any_folder(tmp_path):
    done = papermill(tmp_path, *["-p", "datasets", "iris,wine", "-p", "betas", "1.2,1.8", "-p", "runs", "5"])
    assert done.returncode == 0, done.stderr
    table = pd.read_csv(tmp_path / "output" / "results" / "kite_table_15.csv")
    assert list(zip(table["Data set"], table["β"], strict=True)) == [
        ("Iris", 1.2),
        ("Iris", 1.8),
        ("Wine", 1.2),
        ("Wine", 1.8),
    ]
    assert list(table["Ours: Mean"]) == pytest.approx([96.8, 96.8, 16325, 16325], rel=0.01)
    assert table["trial"].eq("yes").all()


def test_plain_papermill_refuses_a_mistyped_parameter(tmp_path):
    done = papermill(tmp_path, "-p", "beats", "1.2")
    assert done.returncode != 0
    assert "did you mean 'betas'" in done.stderr


def test_a_failing_notebook_is_named_and_finished_work_stays(tmp_path):
    with pytest.raises(SwarmclustError, match=r"07_kite_beta stopped: .*between 0 and 2, not 2\.5"):
        reproduce.reproduce(
            ["kite_data", "kite_beta"], {"datasets": "iris", "betas": "2.5"}, tmp_path, False, print
        )
    assert (tmp_path / "results" / "kite_table_01.csv").exists()
    assert json.loads((tmp_path / "logs" / "01_kite_data.json").read_text())["trial"]


def test_the_committed_outputs_are_never_the_output_folder():
    with pytest.raises(SwarmclustError, match="committed"):
        reproduce.reproduce(["index"], {}, Path(CHECKOUT), False, print)
