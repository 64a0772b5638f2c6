"""The record of where an output folder's results came from."""

import json
import platform
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from swarmclust import __version__
from swarmclust.files import write_text
from swarmclust.lab.reference import compare_with_reference, merge_runs, reference_runs, save_frame
from swarmclust.locations import CHECKOUT, RESOURCES

_LIBRARIES = (
    "numpy",
    "numba",
    "llvmlite",
    "scipy",
    "pandas",
    "scikit-learn",
    "scikit-posthocs",
    "matplotlib",
)


def versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in _LIBRARIES}
    return {"swarmclust": __version__, "Python": platform.python_version()} | libraries


def _commit() -> str | None:
    """The checkout's commit, or the one that pip installed from."""
    if RESOURCES != CHECKOUT:
        origin = metadata.distribution("swarmclust").read_text("direct_url.json")
        return json.loads(origin or "{}").get("vcs_info", {}).get("commit_id")
    with suppress(OSError, subprocess.CalledProcessError):
        command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        return subprocess.run(
            command, cwd=CHECKOUT, capture_output=True, text=True, check=True
        ).stdout.strip()
    return None


def read_logs(out: Path, notebooks: list[str]) -> dict[str, Any]:
    """What each notebook that has finished in `out` recorded."""
    paths = [out / "logs" / f"{name}.json" for name in notebooks]
    return {path.stem: json.loads(path.read_text(encoding="utf-8")) for path in paths if path.exists()}


def read_runs(out: Path, notebooks: Iterable[str]) -> dict[str, pd.DataFrame]:
    """The runs that each of these notebooks used, if it used any."""
    paths = [out / "logs" / f"{name}.parquet" for name in notebooks]
    return {path.stem: pd.read_parquet(path) for path in paths if path.exists()}


def write_manifest(out: Path, logs: dict[str, Any]) -> dict[str, Any]:
    """Write results/manifest.json, and results/runs.parquet with every run that the notebooks used."""
    from llvmlite.binding import get_host_cpu_name

    parts = read_runs(out, logs)
    kept = ("parameters", "trial", "not_rerun", "not_run")
    manifest: dict[str, Any] = {
        "commit": _commit(),
        "versions": versions(),
        "cpu": f"{platform.machine()} {get_host_cpu_name()}",
        "system": platform.system(),
        "seeds": "Run r has the seed in runs.parquet, which NumPy's SeedSequence derives from (seed, r).",
        "data_fingerprints": {
            name: digest for log in logs.values() for name, digest in log["fingerprints"].items()
        },
        "notebooks": {
            name: {key: log[key] for key in kept} | {"runs": _count(parts[name]) if name in parts else {}}
            for name, log in logs.items()
        },
    }
    if parts:
        runs = merge_runs(list(parts.values()))
        save_frame(runs, out / "results" / "runs.parquet")
        verdict, reason = compare_with_reference(runs, reference_runs())
        manifest |= {"runs": _count(runs), "against_reference": {"verdict": verdict, "reason": reason}}
    write_text(out / "results" / "manifest.json", json.dumps(manifest, indent=1, ensure_ascii=False) + "\n")
    return manifest


def _count(runs: pd.DataFrame) -> dict[str, int]:
    return {source: int((runs["source"] == source).sum()) for source in ("computed", "reused", "reference")}
