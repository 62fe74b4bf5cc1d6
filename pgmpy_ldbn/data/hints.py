"""What to tell a user who gives a name that is not known."""

from collections.abc import Iterable
from difflib import get_close_matches

_SHOWN = 8


def name_hint(name: object, known: Iterable[str]) -> str:
    """A sentence to end an error with: the nearest known names, or else the first few."""
    names = list(known)
    if close := get_close_matches(str(name), names):
        return f"Did you mean {' or '.join(map(repr, close))}?"
    if not names:
        return "There is none to choose from."
    more = ", ..." if len(names) > _SHOWN else ""
    return f"The choices are {', '.join(map(repr, names[:_SHOWN]))}{more}."
