"""The values of options: each function is an argparse `type`, or gathers what one has read."""

from argparse import ArgumentTypeError
from collections.abc import Callable, Iterable
from typing import Any


def number_or_text(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.strip().isdecimal() or int(text) < least:
            raise ArgumentTypeError(f"expected a whole number, at least {least}; got {text!r}")
        return int(text)

    return whole_number


def share(text: str) -> float:
    value = number_or_text(text)
    if isinstance(value, str) or not 0 <= value <= 1:
        raise ArgumentTypeError(f"expected a number from 0 to 1; got {text!r}")
    return value


def named(text: str) -> tuple[str, float | str]:
    """[NAME=]VALUE. The name is "" if there is none."""
    name, _, value = text.rpartition("=")
    return name.strip(), number_or_text(value)


def pair(text: str) -> tuple[str, str]:
    """NAME=VALUE."""
    name, _, value = (part.strip() for part in text.rpartition("="))
    if not name or not value:
        raise ArgumentTypeError(f"expected a name, '=' and a value; got {text!r}")
    return name, value


# How --parameter is declared, in each command that has it.
PARAMETER: dict[str, Any] = {"type": pair, "action": "append", "metavar": "NAME[:KEY]=VALUE"}


def parameters(pairs: Iterable[tuple[str, str]] | None) -> dict[str, Any]:
    """NAME[:KEY...]=VALUE pairs as the nested dictionary of `LabeledDBN.set_parameters`."""
    nested: dict[str, Any] = {}
    for name, value in pairs or ():
        # The empty key stands for all the rest, so a shared value can sit beside narrower ones.
        *outer, last = name.split(":") if ":" in name else (name, "")
        place = nested
        for key in outer:
            if not isinstance(place.setdefault(key, {}), dict):
                place[key] = {"": place[key]}
            place = place[key]
        place[last] = number_or_text(value)
    return {name: keyed[""] if list(keyed) == [""] else keyed for name, keyed in nested.items()}
