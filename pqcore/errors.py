"""The one exception that means "bad input", as opposed to a bug in pqcore."""

from collections.abc import Iterable
from difflib import get_close_matches


class PqcoreError(Exception):
    """Its message names the cause and the cure, and is all that a user is shown."""


def unknown(kind: str, name: object, known: Iterable[str]) -> PqcoreError:
    """The error for a name that is not among those `known`."""
    choices = list(known)
    close = get_close_matches(str(name).lower(), choices, n=1)
    guess = f" Did you mean {close[0]!r}?" if close else ""
    return PqcoreError(f"unknown {kind} {name!r}.{guess} Choose from: {', '.join(choices)}.")
