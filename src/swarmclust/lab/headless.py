"""Running a notebook through papermill, and keeping it as a notebook and as a page."""

import json
import logging
import re
import sys
from pathlib import Path
from typing import Any

import nbformat
import papermill
from nbconvert import HTMLExporter

from swarmclust import errors
from swarmclust.files import write_text
from swarmclust.lab.parameters import notebook_path

_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_OUR_FRAME = re.compile(r"File .*[/\\](swarmclust[/\\](lab|study|solve)|concurrent)\b")


def run_notebook(name: str, parameters: dict[str, Any], out: Path) -> None:
    """Execute a shipped notebook into `out`. If it fails, the error names it and what went wrong."""
    target = out / "notebooks" / f"{name}.ipynb"
    write_text(target, "")  # an output folder that cannot be written fails here, in plain words
    log = out / "logs" / f"{name}.json"
    log.with_suffix(".parquet").unlink(missing_ok=True)
    if log.exists():  # until it finishes again, no report may count this notebook
        log.replace(log.with_suffix(".old"))
    logging.getLogger("papermill").setLevel(logging.ERROR)
    try:
        notebook = papermill.execute_notebook(
            *(str(path).replace("{", "{{").replace("}", "}}") for path in (notebook_path(name), target)),
            parameters=parameters | {"out": str(out)},
            kernel_name="python3",
            progress_bar=False,
            request_save_on_cell_execute=False,
            log_output=True,
            stderr_file=sys.stderr if sys.stderr.isatty() else None,  # the studies' progress bars
            # Jupyter interrupts a kernel to stop it, which the kernel sometimes logs as an error.
            extra_arguments=["--IPKernelApp.log_level=CRITICAL", "--HistoryManager.enabled=False"],
        )
    except papermill.PapermillExecutionError as error:
        if isinstance(getattr(errors, error.ename, None), type):
            raise errors.SwarmclustError(f"The notebook {name} stopped: {error.evalue}") from None
        frames = [_COLOURS.sub("", frame) for frame in error.traceback]
        traceback = "\n".join([frame for frame in frames[:-2] if not _OUR_FRAME.match(frame)] + frames[-2:])
        raise errors.SwarmclustError(
            f"The notebook {name} failed with {error.ename}: {error.evalue}\n{traceback}\nIt is saved as {target}."
        ) from None
    for output in _outputs(log.with_suffix(".old")) - _outputs(log):
        for pattern in (
            "results/{}.csv",
            "results/{}.tex",
            "results/{}.md",
            "figures/{}.png",
            "figures/{}.pdf",
        ):
            (out / pattern.format(output)).unlink(missing_ok=True)
    log.with_suffix(".old").unlink(missing_ok=True)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if not _is_progress(output)]
    write_text(target, nbformat.writes(notebook) + "\n")
    exporter = HTMLExporter(require_js_url="", exclude_input_prompt=True, exclude_output_prompt=True)
    page = exporter.from_notebook_node(notebook, {"metadata": {"name": name}})[0]
    write_text(target.with_suffix(".html"), re.sub(r'(href="\d\d_\w+)\.ipynb"', r'\1.html"', page))


def _outputs(log: Path) -> set[str]:
    """The names of the tables and figures that a notebook wrote."""
    items = json.loads(log.read_text(encoding="utf-8"))["outputs"] if log.exists() else []
    return {Path(item["name"]).name for item in items}


def _is_progress(output: Any) -> bool:
    lines = output.get("text", "").split("\r")
    return output.get("name") == "stderr" and all(not line.strip() or " gone, " in line for line in lines)
