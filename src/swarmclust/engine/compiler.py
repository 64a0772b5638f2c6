"""The ways in which we ask Numba to compile a function. `fastmath` is never on."""

import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
from numba import extending

from swarmclust.locations import cache_folder
from swarmclust.sources import source_digest

Function = TypeVar("Function", bound=Callable[..., Any])
NUMBA_SETTINGS: Any = numba.config  # filled in as Numba starts, out of a type checker's sight
CPU = NUMBA_SETTINGS.CPU_NAME or llvmlite.binding.get_host_cpu_name()
_ROOM = 20_000_000  # bytes; on a fuller disk, Numba would fail while saving what it has compiled
_redirecting = threading.Lock()


def intrinsic(function: Callable[..., Any]) -> Callable[..., Any]:
    """A step written in LLVM instructions. Callers leave out its first parameter, which is Numba's."""
    return extending.intrinsic(function)


def inlined(function: Function) -> Function:
    """A small step of compiled code, copied into its callers. It counts no references, which is slow,
    and so may neither allocate nor return an array."""
    return cast(
        Function, extending.register_jitable(error_model="numpy", forceinline=True, _nrt=False)(function)
    )


def routine(function: Function) -> Function:
    """A step of compiled code that allocates or returns arrays."""
    return cast(Function, extending.register_jitable(error_model="numpy", _nrt=True)(function))


def spliced(function: Function) -> Function:
    """A large step with one caller. Compiled on its own, all that it calls would be optimised twice."""
    return cast(Function, numba.njit(error_model="numpy", inline="always")(function))


def entry(function: Function) -> Function:
    """Compiled code that Python calls. It releases the GIL and is kept on disk."""
    with _disk_cache(function) as cache:
        return cast(Function, numba.njit(error_model="numpy", nogil=True, cache=cache)(function))


def callback(function: Callable[..., Any], signature: Any, variant: str) -> Any:
    """Compile `function` now, to be called through its `.address`. Each variant has its own files."""
    function.__qualname__ = f"{function.__name__}_{variant}"
    with _disk_cache(function) as cache:
        return numba.cfunc(signature, error_model="numpy", cache=cache)(function)


@contextmanager
def _disk_cache(function: Callable[..., Any]) -> Iterator[bool]:
    """Point Numba at a folder named after all the source behind `function`; yield whether it is usable.

    Numba itself watches only the function's own file, and would miss an edit to a callee.
    """
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or cache_folder() / "compiled")
    folder = root / f"{source_digest(function.__module__)}-{numba.__version__}-{CPU}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        usable = shutil.disk_usage(folder).free >= _ROOM
    except OSError:
        usable = False
    with _redirecting:
        previous, NUMBA_SETTINGS.CACHE_DIR = NUMBA_SETTINGS.CACHE_DIR, str(folder)
        try:
            yield usable
        finally:
            NUMBA_SETTINGS.CACHE_DIR = previous
