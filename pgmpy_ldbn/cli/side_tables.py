"""The small tables beside a survey: edges, levels, groups and constraints, in and out."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from pgmpy_ldbn.data.files import read_table
from pgmpy_ldbn.data.parsing.columns import Columns
from pgmpy_ldbn.data.parsing.names import blanks, cell_text, folded, normalised
from pgmpy_ldbn.data.parsing.numerals import UNREADABLE, numbers
from pgmpy_ldbn.data.refusals import refuse_cells

_FORMULA = r"(?=[=@\t\r]|[+-][\s\S])"  # what a spreadsheet would run
_SIGNS = {
    **dict.fromkeys(("+", "1", "+1", "helps"), "+"),
    **dict.fromkeys(("-", "\N{MINUS SIGN}", "\N{EN DASH}", "-1", "harms"), "-"),
    **dict.fromkeys(("", "?"), None),
}
_PHASES = {"appearance": "appearance", "survival": "survival", "both": None, "": None}


def as_csv(table: pd.DataFrame) -> str:
    """CSV in which an apostrophe keeps each name from becoming a formula."""
    safe = table.replace(f"^{_FORMULA}", "'", regex=True)
    safe = safe.rename(columns=lambda name: re.sub(f"^{_FORMULA}", "'", name))
    return safe.to_csv(index=False, float_format="%.4f", lineterminator="\n")


def plain_name(cell: object) -> str:
    """A name without the apostrophe of `as_csv`, and spelled alike in every file."""
    return normalised(re.sub(f"^'{_FORMULA}", "", cell_text(cell)))


def read_side_table(path: Path, encoding: str) -> pd.DataFrame:
    try:
        return read_table(path, encoding=encoding)
    except ValueError as error:
        raise ValueError(
            f"{error} Only --encoding applies to this file: save it as a single plain table."
        ) from None


@contextmanager
def _columns_of(path: Path, encoding: str) -> Iterator[Columns]:
    """The columns as text, without the empty rows. Errors about them name the file."""
    table = read_side_table(path, encoding).fillna("").map(plain_name)
    table = table[(table != "").any(axis=1)].drop(columns="Unnamed: 0", errors="ignore")
    try:
        yield Columns(table.rename(columns=lambda name: "_".join(str(name).split())))
    except ValueError as error:
        message = str(error).replace("pass skip_rows=", "remove it")
        raise ValueError(f"{path}: {message}") from None


def _names(column: pd.Series) -> pd.Series:
    refuse_cells(column, (column == "").to_numpy(), "Write a name there.")
    return column


def _words(column: pd.Series, meanings: Mapping[str, str | None], remedy: str) -> pd.Series:
    words = column.mask(blanks(column), "").map(folded)
    refuse_cells(column, ~words.isin(meanings).to_numpy(), remedy)
    return pd.Series([meanings[word] for word in words], column.index, dtype=object)


def _numbers(column: pd.Series) -> pd.Series:
    values = numbers(column, None)
    refuse_cells(column, np.isinf(values), "Write a plain number there, such as 2 or 0.5.")
    return pd.Series(values, column.index, name=column.name)


def _is_number(text: object) -> bool:
    return bool(np.isfinite(numbers(pd.Series([text]), None)[0]))


def _optional(columns: Columns, name: str, like: pd.Series) -> pd.Series:
    return columns.take(name, name) if name in columns else pd.Series("", like.index, name=name)


def _edges(columns: Columns) -> pd.DataFrame:
    source, target = (_names(columns.take(end, end)) for end in ("source", "target"))
    sign = _optional(columns, "sign" if "label" not in columns else "label", source)
    phase = _optional(columns, "phase", source)
    label = _words(sign, _SIGNS, "Write + or -, or leave it blank.")
    phase = _words(phase, _PHASES, "Write survival or appearance, or leave it blank.")
    return pd.DataFrame({"source": source, "target": target, "label": label, "phase": phase})


def read_edges(path: Path, encoding: str) -> pd.DataFrame:
    """Source, target, label, phase and strength; the last three are missing where left open."""
    with _columns_of(path, encoding) as columns:
        edges = _edges(columns)
        strength = _optional(columns, "strength", edges["source"])
        rho = numbers(strength, None)  # or else a word, such as "weak"
        return edges.assign(strength=strength.astype(object).where(rho == UNREADABLE, rho))


def read_constraints(path: Path, encoding: str) -> pd.DataFrame:
    """Edges, each with its weight and the name and bounds of its constraint."""
    with _columns_of(path, encoding) as columns:
        edges = _edges(columns)
        name, weight, low, high = (
            _optional(columns, name, edges["source"])
            for name in ("constraint", "weight", "at_least", "at_most")
        )
        unbounded = blanks(low) & blanks(high)
        refuse_cells(edges["target"], unbounded, "That row needs at_least or at_most.")
        bounds = {"at_least": _numbers(low), "at_most": _numbers(high)}
        return edges.assign(constraint=name, weight=_numbers(weight).fillna(1), **bounds)


def read_by_variable(path: Path, encoding: str, role: str, numeric: bool) -> pd.Series:
    """The column named `role`, or the second of two, by the names in the first other column."""
    with _columns_of(path, encoding) as columns:
        chosen = [columns.take(role, role)] if role in columns else []
        others = columns.rest()
        # Without a header, the first variable would pass for one and be lost.
        if not others or (not chosen and (len(others) != 2 or _is_number(others[1].name))):
            raise ValueError(f"It needs a header, a column of names, and a column {role!r}.")
        names, values = _names(others[0]), (chosen or others)[-1]
        refuse_cells(names, names.duplicated().to_numpy(), "Give each variable one row.")
        missing = blanks(values) if numeric else (values == "").to_numpy()  # a group may be "NA"
        refuse_cells(values, missing, f"Give each variable its {role}.")
        return (_numbers(values) if numeric else values).set_axis(names)
