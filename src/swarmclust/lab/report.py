"""index.html: verdicts first, then every table and figure. It needs no network and no script."""

import csv
import re
from collections import Counter
from pathlib import Path
from typing import Any

import jinja2
import mistune

from swarmclust.files import write_text
from swarmclust.lab.parameters import TEMPLATE
from swarmclust.papers.verdicts import VERDICTS

_HEADLINES = ("audit_acceptance_test", "fair_gap", "compare_rank_diagram")
_PAPERS = {"kite": "The kite paper", "coyote": "The coyote paper"}
_FURTHER = {"fair": "A fair benchmark, with our own solver", "audit": "The audit", "compare": "Results"}
_NUMBERED = re.compile(r"_(table|figure)_(\d\d)")


def write_report(out: Path, logs: dict[str, Any], manifest: dict[str, Any]) -> Path:
    items = [item | {"notebook": name} for name, log in logs.items() for item in log["outputs"]]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("swarmclust.lab", "."), autoescape=True, trim_blocks=True
    )
    environment.filters["markdown"] = mistune.create_markdown(escape=True)
    claims = []
    for item in items:
        if item["name"] == "claims":
            with (out / "results" / "claims.csv").open(encoding="utf-8", newline="") as file:
                claims = list(csv.DictReader(file))
    trial = any(log["trial"] for log in logs.values())
    page = environment.get_template("report.html").render(
        comparison=logs.get(TEMPLATE),
        trial=trial,
        claims=[] if trial else claims,
        tallies={
            paper: Counter(row["Verdict"] for row in claims if row["Paper"] == paper) for paper in _PAPERS
        },
        verdicts=VERDICTS,
        papers=_PAPERS,
        ledger=next((item for item in items if item["name"] == "claims"), None),
        summary=next((logs[item["notebook"]]["findings"] for item in items if item["name"] == "claims"), []),
        headlines=[item for name in _HEADLINES for item in items if item["name"] == name],
        sections=_sections(items),
        logs=logs,
        manifest=manifest,
    )
    write_text(out / "index.html", page)
    return out / "index.html"


def _sections(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Tables, then figures, by their number in the paper; then the convergence group; then the rest."""

    def place(item: dict[str, Any]) -> tuple[int, int]:
        numbered = _NUMBERED.search(item["name"])
        if "_convergence_" in item["name"]:
            return 1, 7
        return (int(numbered[1] == "figure"), int(numbered[2])) if numbered else (2, 0)

    sections = []
    for prefix, title in (_PAPERS | _FURTHER).items():
        entries: list[list[dict[str, Any]]] = []
        for item in sorted((item for item in items if item["name"].startswith(f"{prefix}_")), key=place):
            if entries and all("_convergence_" in each["name"] for each in (item, entries[-1][0])):
                entries[-1].append(item)
            else:
                entries.append([item])
        if entries:
            sections.append({"id": prefix, "title": title, "entries": entries})
    return sections
