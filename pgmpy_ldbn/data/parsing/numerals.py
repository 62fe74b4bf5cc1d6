"""Cells as numbers, however they were typed."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Bools, Floats
from pgmpy_ldbn.data.parsing.names import BLANK_WORDS, cell_text, name_codes, row_names
from pgmpy_ldbn.data.refusals import refuse_cells

# Among numbers, a blank is NaN, and these stand for the cells that hold no amount.
PRESENT, UNREADABLE = np.inf, -np.inf

WORDS = (
    dict.fromkeys(BLANK_WORDS, np.nan)
    | dict.fromkeys(("false", "no", "n", "absent"), 0.0)
    | dict.fromkeys(("true", "yes", "y", "present"), PRESENT)
)
# By decimal mark: a number with the other mark between its thousands.
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


def numbers(column: pd.Series, decimal: str | None) -> Floats:
    """[row]: a number, NaN, PRESENT or UNREADABLE."""
    if decimal not in (None, *_GROUPED):
        raise ValueError(f"Pass decimal='.' or decimal=','; got {decimal!r}.")
    if column.dtype.kind in "iuf":
        values = column.to_numpy(float, na_value=np.nan)
        return np.where(np.isinf(values), UNREADABLE, values)
    codes, distinct = pd.factorize(column)
    # factorize codes missing cells as -1, which picks the last entry.
    return np.array([*(_number(value, decimal) for value in distinct.tolist()), np.nan])[codes]


def _number(value: object, decimal: str | None) -> float:
    text = str(value).strip().casefold().replace("\N{MINUS SIGN}", "-")
    if text in WORDS:
        return WORDS[text]
    if isinstance(value, str) and (decimal == "," or "," in text):
        if _GROUPED[decimal or "."].fullmatch(text):
            if decimal is None:  # 1,234 is a thousand to some, and about one to others
                return UNREADABLE
            text = text.replace("," if decimal == "." else ".", "")
        if decimal != ".":
            text = text.replace(",", ".")
    try:
        number = float(text)
    except ValueError:
        return UNREADABLE
    return number if abs(number) < np.inf and "_" not in text else UNREADABLE


def refuse_numbers(column: pd.Series, wrong: Bools, remedy: str) -> None:
    """`refuse_cells`, which offers decimal= for a number such as 1,250."""
    if wrong.any() and _GROUPED["."].fullmatch(str(column.iloc[wrong.argmax()]).strip()):
        remedy = (
            f"If the comma marks thousands, pass decimal='.'; if decimals, decimal=','. {remedy}"
        )
    refuse_cells(column, wrong, remedy)


def refuse_doubtful_points(columns: Iterable[pd.Series]) -> None:
    """Among whole numbers, 1.250 may be over a thousand, unless some other point is decimal."""
    doubtful = None
    for column in columns:
        if column.dtype.kind != "O":
            continue
        distinct = column.unique()
        cells = set(map(cell_text, distinct))
        # In a workbook only text leaves a doubt: the other cells are numbers already.
        pointed = {c.strip() for c in distinct if isinstance(c, str) and re.search(r"\.\d", c)}
        if not all(map(_GROUPED[","].fullmatch, pointed)):
            return
        if doubtful is None and pointed and any(cell[-1:].isdigit() for cell in cells - pointed):
            doubtful = column, np.isin(row_names(column), list(pointed))
    if doubtful is not None:
        remedy = "If the point marks decimals, pass decimal='.'; if thousands, decimal=','."
        refuse_cells(*doubtful, remedy)


def blank_out(column: pd.Series, na_values: tuple[str, ...], decimal: str | None) -> pd.Series:
    """The column without the user's own codes for "not observed"."""
    if not na_values:
        return column
    codes, names = name_codes(column)
    spelled = np.isin([name.casefold() for name in names], [v.casefold() for v in na_values])
    amounts = numbers(pd.Series([v for v in na_values if v.casefold() not in WORDS]), decimal)
    equal = np.isin(numbers(column, decimal), amounts[np.isfinite(amounts)])
    return column.mask(spelled[codes] | equal)
