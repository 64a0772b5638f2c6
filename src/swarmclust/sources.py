"""Fingerprints of the package's own code, which keep compiled code and stored runs from going stale."""

import hashlib
import re
from functools import cache

from swarmclust.locations import PACKAGE

_IMPORT = re.compile(rb"^\s*from (swarmclust[\w.]*) import", re.MULTILINE)
# Read at once, so that an edit made while a program runs cannot be taken for the code that it loaded.
_SOURCES = {
    ".".join(("swarmclust", *path.relative_to(PACKAGE).with_suffix("").parts)): path.read_bytes()
    for path in PACKAGE.rglob("*.py")
}


@cache
def source_digest(module: str) -> str:
    """Hash a module of the package together with every module of the package that it imports."""
    found, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name in _SOURCES and name not in found:
            found.add(name)
            waiting += [imported.decode() for imported in _IMPORT.findall(_SOURCES[name])]
    return hashlib.sha256(b"".join(_SOURCES[name] for name in sorted(found))).hexdigest()[:16]
