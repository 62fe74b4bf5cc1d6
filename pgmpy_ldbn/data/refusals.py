"""Errors that point at a cell, as the user knows it."""

import pandas as pd

from pgmpy_ldbn._arrays import Bools

LINE = "line"  # names the index of a table from a file


def where(column: pd.Series, position: int) -> str:
    """A row as the user knows it: "line 7" of a file, "row 7", or "site 'a', time 3"."""
    index = column.index
    key = index[[position]].tolist()[0]
    if None in index.names:
        return f"row {key!r}"
    parts = zip(index.names, key if index.nlevels > 1 else [key], strict=True)
    return ", ".join(f"{name} {_plain(part)}" for name, part in list(parts)[:3])


def shown(column: pd.Series, position: int) -> str:
    """A cell as the user knows it."""
    return _plain(column.iloc[[position]].tolist()[0])


def _plain(value: object) -> str:
    return repr(value) if isinstance(value, str) else str(value)


def title_hint(index: pd.Index) -> str:
    from_file = index.name == LINE
    return " If the file has a title above its header, pass skip_rows=." if from_file else ""


def refuse_cells(column: pd.Series, wrong: Bools, remedy: str) -> None:
    """If any cell is wrong, name the first."""
    if not wrong.any():
        return
    first = int(wrong.argmax())
    if first == 0:
        remedy += title_hint(column.index)
    raise ValueError(
        f"Column {column.name!r} has the value {shown(column, first)} in {where(column, first)}. "
        + remedy
    )
