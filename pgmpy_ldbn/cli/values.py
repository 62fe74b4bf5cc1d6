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


def parameters(pairs: Iterable[tuple[str, str]] | None) -> dict[str, Any]:
    """NAME[:KEY...]=VALUE pairs as the nested dictionary of `LabeledDBN.set_parameters`."""
    nested: dict[str, Any] = {}
    for name, value in pairs or ():
        *outer, last = name.split(":")
        place = nested
        for key in outer:
            place = _with_keys(place, key)
        if outer:
            place[last] = number_or_text(value)
        else:
            _with_keys(place, last)[""] = number_or_text(value)
    return {name: _plain(values) for name, values in nested.items()}


def _with_keys(place: dict[str, Any], key: str) -> dict[str, Any]:
    """The empty key stands for all the rest, so a shared value can sit beside narrower ones."""
    if not isinstance(place.setdefault(key, {}), dict):
        place[key] = {"": place[key]}
    return place[key]


def _plain(values: dict[str, Any]) -> Any:
    return values[""] if list(values) == [""] else values
