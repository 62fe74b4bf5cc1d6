"""Cells of a table as 0, 1 or blank."""

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Ints
from pgmpy_ldbn.data.survey import BLANK

_BLANK_WORDS = ("", "na", "n/a", "#n/a", "nan", "null")
_WORDS = {"false": 0, "true": 1} | dict.fromkeys(_BLANK_WORDS, BLANK)
_INVALID = 2


def is_blank(value: object) -> bool:
    return bool(pd.isna(value)) or str(value).strip().casefold() in _BLANK_WORDS


def where(column: pd.Series, position: int) -> str:
    """A row as the user knows it: 'line 7' of a file, or 'row 7' of a frame."""
    label = column.index[[position]].tolist()[0]
    return f"line {label}" if column.index.name == "line" else f"row {label!r}"


def shown(column: pd.Series, position: int) -> str:
    """A cell as the user knows it."""
    value = column.iloc[[position]].tolist()[0]
    return repr(value) if isinstance(value, str) else str(value)


def binary_states(column: pd.Series, remedy: str) -> Ints:
    """[row]: 0, 1 or BLANK. Any other value is an error, which ends with `remedy`."""
    codes, distinct = pd.factorize(column)
    # factorize codes missing cells as -1, which picks the last entry.
    states = np.array([*map(_state, distinct), BLANK], dtype=np.int8)[codes]
    if (states == _INVALID).any():
        first = int(np.argmax(states == _INVALID))
        if first == 0 and column.index.name == "line":
            remedy += " If the file has a title above its header, pass skip_rows=."
        raise ValueError(
            f"Column {column.name!r} has the value {shown(column, first)} in "
            f"{where(column, first)}, where only 0, 1 or a blank is allowed. {remedy}"
        )
    return states


def _state(value: object) -> int:
    text = str(value).strip().casefold()
    if text in _WORDS:
        return _WORDS[text]
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return _INVALID
    return int(number) if number in (0, 1) else _INVALID
