"""The key under which runs are stored: a hash of everything that decides them."""

import dis
import hashlib
import io
import json
import pickle
import sys
import sysconfig
import types
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numba
import numpy as np

from swarmclust.sources import source_digest
from swarmclust.study.record import Recipe, Workload

_INSTALLED = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})


def code_version(recipe: Recipe) -> list[str]:
    """The source and libraries that compute and score a run. A user's function is not among them."""
    search = getattr(recipe.algorithm.search, "func", recipe.algorithm.search)
    version = [source_digest(Recipe.__module__), np.__version__, numba.__version__]
    if recipe.algorithm.built_in:  # the registry's line says which function, and which of its variants
        variant = getattr(recipe.algorithm.search, "args", ())
        version += [source_digest(search.__module__), f"{search.__name__}{variant}"]
    return version


def settings(recipe: Recipe) -> str:
    """A built-in recipe as text, free of code and versions."""
    effort = asdict(recipe.effort) | ({"iterations": None} if recipe.effort.max_evaluations else {})
    described = {"algorithm": recipe.algorithm.name, "k": recipe.k, "seed": recipe.seed, **effort}
    return json.dumps(described | dict(recipe.algorithm.params), sort_keys=True, default=repr)


def store_key(workload: Workload, recipe: Recipe) -> str | None:
    """None if a user's function leans on something that cannot be fingerprinted: its runs are not stored."""
    digest = hashlib.sha256(repr([workload.fingerprint, workload.objective, code_version(recipe)]).encode())
    if recipe.algorithm.built_in:
        digest.update(settings(recipe).encode())
    else:
        try:
            everything = (
                recipe.k,
                recipe.seed,
                asdict(recipe.effort),
                recipe.algorithm.search,
                recipe.algorithm.params,
            )
            for piece in _pieces(everything, {}):
                digest.update(hashlib.sha256(piece).digest())
        except Exception:
            return None
    return digest.hexdigest()[:32]


def own_modules(recipe: Recipe) -> set[types.ModuleType]:
    """The user's modules that a recipe leans on, as opposed to installed ones."""
    seen: dict[int, Any] = {}
    with suppress(Exception):
        list(_pieces((recipe.algorithm.search, recipe.algorithm.params), seen))
    names = {item.__name__ for item in seen.values() if isinstance(item, types.ModuleType)}
    names |= {item.__module__ for item in seen.values() if isinstance(item, type | types.FunctionType)}
    return {sys.modules[name] for name in names if name in sys.modules and not _is_installed(name)}


def _pieces(value: Any, seen: dict[int, Any]) -> Iterator[bytes]:
    """Bytes that change whenever a user's code, or anything that it refers to, changes."""
    if isinstance(value, str | bytes | int | float | None):
        yield repr(value).encode()
    elif id(value) in seen:
        yield b"seen %d" % list(seen).index(id(value))
    else:
        if not isinstance(value, tuple):  # equal tuples are shared or not, as the compiler pleases
            seen[id(value)] = value
        parts = _parts(value)
        yield b"%s %d" % (type(value).__name__.encode(), len(parts))
        for part in parts:
            yield from _pieces(part, seen)


def _parts(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, types.MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, types.CodeType):
        return [value.co_code, value.co_names, value.co_varnames, value.co_consts, value.co_exceptiontable]
    if isinstance(value, types.ModuleType):
        if _is_installed(value.__name__):
            return [value.__name__, _version(value.__name__)]
        return [(name, item) for name, item in vars(value).items() if not name.startswith("__")]
    if isinstance(value, types.FunctionType) and not _is_installed(value.__globals__.get("__name__", "")):
        return _function_parts(value)
    if isinstance(value, type) and not _is_installed(value.__module__):
        kept = (
            item
            for item in vars(value).items()
            if callable(item[1]) or not item[0].startswith(("__", "_abc"))
        )
        return [value.__bases__, *kept]
    if hasattr(value, "__wrapped__"):  # decorated by Numba, functools or staticmethod
        return [value.__wrapped__]
    if isinstance(value, type | types.FunctionType):
        closure = [cell.cell_contents for cell in getattr(value, "__closure__", None) or ()]
        return [value.__module__, value.__qualname__, _version(value.__module__), closure]
    if not _is_installed(type(value).__module__):
        return [type(value), value.__getstate__()]
    return _pickled_parts(value)


def _pickled_parts(value: Any) -> list[Any]:
    """A library's object, and the user's code inside it, which a pickle would only name."""
    buffer, own = io.BytesIO(), []

    class Pickler(pickle.Pickler):
        def persistent_id(self, item: Any) -> str | None:
            if isinstance(item, type | types.FunctionType) and not _is_installed(item.__module__):
                own.append(item)
                return "own"
            return None

    Pickler(buffer).dump(value)
    return [buffer.getvalue(), *own]


def _function_parts(function: types.FunctionType) -> list[Any]:
    parts: list[Any] = [function.__code__, function.__defaults__, function.__kwdefaults__, vars(function)]
    parts += [cell.cell_contents for cell in function.__closure__ or ()]
    codes = [function.__code__]
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, types.CodeType)]
        instructions = [item for item in dis.get_instructions(code) if item.opname != "EXTENDED_ARG"]
        for place, instruction in enumerate(instructions):
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                parts.append(function.__globals__.get(instruction.argval))
            elif instruction.opname == "IMPORT_NAME":
                level, names = (item.argval for item in instructions[place - 2 : place])
                parts.append(__import__(instruction.argval, function.__globals__, None, names, level))
    return parts


def _is_installed(module_name: str) -> bool:
    top = module_name.partition(".")[0]
    if top == "swarmclust" or top in sys.stdlib_module_names:
        return True
    file = getattr(sys.modules.get(module_name), "__file__", None)
    return top != "__main__" and file is not None and str(Path(file)).startswith(_INSTALLED)


def _version(module_name: str) -> str:
    """An installed package's version, and its file's age for those that state none."""
    if module_name.partition(".")[0] == "swarmclust":
        return source_digest(module_name)
    module = sys.modules.get(module_name.partition(".")[0])
    file = getattr(module, "__file__", None)
    return f"{getattr(module, '__version__', '')} {Path(file).stat().st_mtime_ns if file else ''}"
