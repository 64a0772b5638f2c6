"""Writing files so that a failure leaves the old content, or nothing."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from swarmclust.errors import SwarmclustError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write to; it becomes `path` in one step when the block ends well."""
    scratch = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise SwarmclustError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
