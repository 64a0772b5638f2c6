"""Running a notebook through papermill, and keeping it as a notebook and as a page."""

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


def run_notebook(name: str, parameters: dict[str, Any], out: Path) -> None:
    """Execute a shipped notebook into `out`. If it fails, the error names it and what went wrong."""
    target = out / "notebooks" / f"{name}.ipynb"
    write_text(target, "")  # an output folder that cannot be written fails here, in plain words
    for stale in (*(out / "logs").glob(f"{name}.*"), target.with_suffix(".html")):
        stale.unlink(missing_ok=True)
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
        traceback = _COLOURS.sub("", "\n".join(error.traceback))
        raise errors.SwarmclustError(
            f"The notebook {name} failed with {error.ename}: {error.evalue}\n{traceback}\nIt is saved as {target}."
        ) from None
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if not _is_progress(output)]
    write_text(target, nbformat.writes(notebook) + "\n")
    exporter = HTMLExporter(require_js_url="", exclude_input_prompt=True, exclude_output_prompt=True)
    page = exporter.from_notebook_node(notebook, {"metadata": {"name": name}})[0]
    write_text(target.with_suffix(".html"), re.sub(r'(href="\d\d_\w+)\.ipynb"', r'\1.html"', page))


def _is_progress(output: Any) -> bool:
    lines = output.get("text", "").split("\r")
    return output.get("name") == "stderr" and all(not line.strip() or " gone, " in line for line in lines)
