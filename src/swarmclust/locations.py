"""Where things are: the files that ship with the package, and the user's cache."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent
CHECKOUT = PACKAGE.parents[1]
# A wheel carries these folders inside the package; a checkout has them at its root.
RESOURCES = PACKAGE / "resources" if (PACKAGE / "resources").is_dir() else CHECKOUT
DATA = RESOURCES / "data"
NOTEBOOKS = RESOURCES / "notebooks"
REFERENCE = RESOURCES / "results"


def cache_folder() -> Path:
    """Downloads, finished runs and compiled code live here. Deleting it costs only time."""
    return Path(os.environ.get("SWARMCLUST_CACHE") or platformdirs.user_cache_dir("swarmclust")).expanduser()
