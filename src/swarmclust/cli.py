"""The command line. Heavy modules are imported inside the commands, so that `--help` answers at once."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from swarmclust import __version__
from swarmclust.errors import InputError, SwarmclustError

_READING = {
    "columns": "Cluster only these columns: names or positions, as a,b,c.",
    "ignore": "Leave out these columns.",
    "missing": "More words that mean a gap.",
    "header": "The header's row number, or none.",
    "decimal": "The decimal mark.",
    "separator": "The character between cells.",
    "encoding": "The text encoding.",
    "sheet": "The sheet of a workbook.",
}


def _option(*names: str, default: Any = None, help: str, **more: Any) -> Callable[[Any], Any]:
    return click.option(*names, default=default, show_default=default is not None, help=help, **more)


def _out(default: str) -> Callable[[Any], Any]:
    return _option("--out", default=default, type=Path, metavar="DIR", help="The folder to write to.")


_label = _option("--label", metavar="COLUMN", help="The column of known classes; it is not clustered.")
_objective = _option("--objective", default="distance", help="distance, sse or manhattan.")
_scale = _option("--scale", default="none", help="none, minmax or standard.")
_seed = _option("--seed", default=0, type=click.IntRange(0), metavar="N", help="The random seed.")
_jobs = _option(
    "--jobs", default=-1, metavar="N", help="Threads; -1 is every core. Results do not depend on it."
)
_scheduler = _option("--scheduler", metavar="ADDRESS", help="Do the runs on this Dask cluster.")


def _reading_options(command: Any) -> Any:
    for name, text in reversed(_READING.items()):
        command = _option(f"--{name}", help=text)(command)
    return command


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def commands() -> None:
    """Reproduce two metaheuristic clustering papers, or bring your own data and algorithms."""


@commands.command()
@click.argument("notebooks", nargs=-1, metavar="[NOTEBOOK]...")
@click.option("--quick", is_flag=True, help="A trial with few, short runs.")
@click.option("--stored", is_flag=True, help="Rebuild everything from the committed runs.")
@click.option("--fresh", is_flag=True, help="Reuse no stored run.")
@_out("output")
@click.option(
    "-p", "parameters", nargs=2, multiple=True, metavar="NAME VALUE", help="Set a notebook parameter."
)
@_jobs
@_scheduler
def reproduce(
    notebooks: tuple[str, ...], quick: bool, stored: bool, fresh: bool, out: Path, parameters: Any, **how: Any
) -> None:
    """Regenerate the papers' tables and figures, and a report."""
    if quick + stored + fresh > 1:
        raise InputError("Choose only one of --quick, --stored and --fresh.")
    from swarmclust.lab.reproduce import reproduce

    mode = "quick" if quick else "stored" if stored else "full"
    reproduce(notebooks, {"mode": mode, **how, **dict(parameters)}, out, fresh, click.echo)


@commands.command()
@click.argument("file", type=Path)
@_option("-k", metavar="N|auto", help="The number of clusters.  [default: the number of classes, or auto]")
@_option("--algorithm", default="relocate", help="A name from `swarmclust list`, or module:function.")
@_objective
@_label
@_scale
@_seed
@_option("--evaluations", type=int, metavar="N", help="A budget; by default the algorithm decides.")
@_out("clusters")
@_jobs
@_reading_options
def cluster(file: Path, **options: Any) -> None:
    """Cluster a table; write labels.csv, centers.csv and a picture."""
    from swarmclust.cluster_file import cluster_file

    reading = {name: options.pop(name) for name in _READING}
    cluster_file(file, reading=reading, tell=click.echo, **options)


@commands.command()
@click.argument("datasets", nargs=-1, required=True, metavar="DATASET_OR_FILE...")
@_option(
    "--algorithms", default="relocate,clbka,pso,gwo,kmeans,random", help="Names or module:function, as a,b,c."
)
@_option("--runs", default="30", metavar="N", help="Runs of each algorithm on each data set.")
@_option("--evaluations", default="15000", metavar="N", help="Every algorithm's budget.")
@_option(
    "-k",
    "n_clusters",
    type=int,
    metavar="N",
    help="The number of clusters.  [default: the number of classes]",
)
@_label
@_objective
@_scale
@_seed
@_out("comparison")
@_jobs
@_scheduler
@_reading_options
def compare(datasets: tuple[str, ...], out: Path, **given: Any) -> None:
    """Compare algorithms at equal evaluations: tables, figures, tests and a report."""
    from swarmclust.lab.reproduce import compare

    reading = {name: value for name in _READING if (value := given.pop(name)) is not None}
    compare({"datasets": list(datasets), "reading": reading, **given}, out, click.echo)


@commands.command("list")
def list_all() -> None:
    """List the algorithms, objectives, data sets and notebooks."""
    from swarmclust.algorithms.registry import ALGORITHMS
    from swarmclust.datasets.catalog import CATALOG
    from swarmclust.engine.kernel import OBJECTIVES
    from swarmclust.lab.parameters import paper_notebooks

    click.echo("Algorithms, with their parameters")
    for name, algorithm in ALGORITHMS.items():
        click.echo(f"  {name:9} {algorithm.title:10} {', '.join(algorithm.defaults())}".rstrip())
    click.echo(f"\nObjectives\n  {', '.join(OBJECTIVES)}\n\nData sets")
    for name, entry in CATALOG.items():
        source = "bundled" if entry.bundled else "downloaded"
        click.echo(f"  {name:16} {entry.rows:6,} × {entry.features:<3} k = {entry.k}  {source}")
    click.echo("\nNotebooks\n  " + "\n  ".join(paper_notebooks()))


def main() -> None:
    try:
        commands()
    except SwarmclustError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(1)
