"""Finished runs on disk: a folder for each key, holding Parquet files that are named by their own hash.

Files appear whole or not at all and never change, so processes can share a store without locks.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from swarmclust.errors import SwarmclustError
from swarmclust.files import replacing, write_text
from swarmclust.study.record import SCHEMA

FORMAT = 1


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        marker, found = folder / "format", 0
        with suppress(OSError, ValueError):
            found = int(marker.read_text(encoding="utf-8"))
        if found > FORMAT:
            raise SwarmclustError(
                f"The runs in {folder} have format {found}, and this version knows only {FORMAT}; "
                "upgrade swarmclust, or set SWARMCLUST_CACHE to another folder."
            )
        if found != FORMAT:
            write_text(marker, f"{FORMAT}\n")

    def load(self, key: str) -> pa.Table:
        """The runs stored under a key, each once. Several files become one, for the next time."""
        tables, paths = [], []
        for path in sorted((self.folder / key).glob("*.parquet")):
            with suppress(OSError):  # it cannot be read, or another process has just merged it
                content = path.read_bytes()
                if _name(content) == path.name:
                    tables.append(
                        pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False).cast(SCHEMA)
                    )
                paths.append(path)
        runs = distinct_runs(tables)
        if len(paths) > min(len(tables), 1):
            with suppress(SwarmclustError, OSError):  # a full or read-only store can still be read
                merged = self.save(key, runs) if tables else None
                for path in set(paths) - {merged}:
                    path.unlink(missing_ok=True)
        return runs

    def save(self, key: str, runs: pa.Table) -> Path:
        buffer = pa.BufferOutputStream()
        pq.write_table(runs, buffer, use_dictionary=False, write_statistics=False, store_schema=False)
        content = buffer.getvalue().to_pybytes()
        path = self.folder / key / _name(content)
        with replacing(path) as scratch:
            scratch.write_bytes(content)
        return path


def distinct_runs(tables: list[pa.Table]) -> pa.Table:
    """One table, in order of run number; where a number repeats, the first stands."""
    runs = pa.concat_tables(tables or [SCHEMA.empty_table()])
    return runs.take(np.unique(runs["run"].to_numpy(), return_index=True)[1])


def _name(content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()[:32]}.parquet"
