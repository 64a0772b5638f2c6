"""Errors that are the user's to fix. The command line prints them as one sentence, with no traceback."""

import difflib
import math
from collections.abc import Iterable
from numbers import Real


class SwarmclustError(Exception):
    """Something outside the program is wrong, and the message says what."""


class InputError(SwarmclustError, ValueError):
    """A file, name or setting cannot be used."""


class DatasetUnavailableError(SwarmclustError):
    """A benchmark set is neither on this machine nor downloadable."""


def choose(name: object, choices: Iterable[str], what: str) -> str:
    """Return the choice that `name` spells, ignoring case, or fail with the nearest one."""
    by_spelling = {choice.casefold(): choice for choice in choices}
    spelling = str(name).strip().casefold()
    if spelling in by_spelling:
        return by_spelling[spelling]
    nearest = difflib.get_close_matches(spelling, by_spelling, n=1, cutoff=0.4)
    listed = ", ".join(list(by_spelling.values())[:25]) or "none"
    hint = f"did you mean {by_spelling[nearest[0]]!r}?" if nearest else f"the choices are: {listed}."
    raise InputError(f"Unknown {what} {name!r}; {hint}")


def whole_number(value: object, what: str, least: int = 1, most: float = math.inf) -> int:
    """Return `value` as an int (1e4 is one), or say why it cannot be."""
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value).is_integer():
        raise InputError(f"{what} must be a whole number, not {value!r}.")
    number = int(value)  # type: ignore[call-overload]
    if number < least:
        raise InputError(f"{what} must be at least {least}, not {number}.")
    if number > most:
        raise InputError(f"{what} must be at most {most:,}, not {number:,}.")
    return number


def real_number(value: object, what: str, above: float = -math.inf, below: float = math.inf) -> float:
    """Return `value` as a float strictly between the two ends, or say why it cannot be."""
    if isinstance(value, bool) or not isinstance(value, Real) or not above < float(value) < below:
        raise InputError(f"{what} must be a number strictly between {above:g} and {below:g}, not {value!r}.")
    return float(value)


def flag(value: object, what: str) -> bool:
    if value not in (True, False):
        raise InputError(f"{what} must be True or False, not {value!r}.")
    return bool(value)
