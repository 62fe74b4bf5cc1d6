"""The cells of one column as numbers or as names, and the way that errors point at them."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Bools, Floats, Ints

# Among numbers, a blank is NaN, and these stand for the cells that hold no amount.
PRESENT, UNREADABLE = np.inf, -np.inf

_BLANK_WORDS = ("", "na", "n/a", "#n/a", "nan", "null", "<na>")
WORDS = (
    dict.fromkeys(_BLANK_WORDS, np.nan)
    | dict.fromkeys(("false", "no", "n", "absent"), 0.0)
    | dict.fromkeys(("true", "yes", "y", "present"), PRESENT)
)
# By decimal mark: a number with the other mark between its thousands.
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


def label(value: object) -> str:
    """A cell as a name, so that a frame and the file that it was saved to agree."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _normal(name: str) -> str:
    """Names that look the same are the same."""
    return " ".join(unicodedata.normalize("NFKC", name).split())


def folded(name: str) -> str:
    """What two spellings of one name have in common."""
    return _normal(name).casefold().removesuffix(".")


def labels(column: pd.Series) -> tuple[Ints, list[str]]:
    """[row]: a position among the distinct names, and those names, sorted. No value is ""."""
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    text = ["" if pd.isna(value) else _normal(label(value)) for value in distinct]
    merged, names = pd.factorize(np.array(text, dtype=object), sort=True)
    return merged[codes].astype(np.int64), list(names)


def row_labels(column: pd.Series) -> np.ndarray:
    """[row]: its name, or ""."""
    codes, names = labels(column)
    return np.array(names, dtype=object)[codes]


def distinct_labels(column: pd.Series) -> tuple[Ints, list[str]]:
    """`labels`, for sites and species, where a slip in spelling would split one in two."""
    codes, names = labels(column)
    spelling: dict[str, str] = {}
    for name in filter(None, names):
        if spelling.setdefault(folded(name), name) != name:
            raise ValueError(
                f"Column {column.name!r} has both {spelling[folded(name)]!r} and {name!r} (in "
                f"{where(column, int(np.argmax(codes == names.index(name))))}). Spell them alike "
                "if they are the same, or else rename one."
            )
    return codes, names


def is_blank(name: str) -> bool:
    return name.casefold() in _BLANK_WORDS


def blanks(column: pd.Series) -> Bools:
    codes, names = labels(column)
    return np.array([*map(is_blank, names)], dtype=bool)[codes]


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
    text = str(value).strip().casefold()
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


def refuse_doubtful_points(columns: Iterable[pd.Series]) -> None:
    """Among whole numbers, 1.250 may be over a thousand, unless some other point is decimal."""
    doubtful = None
    for column in columns:
        if column.dtype.kind != "O":
            continue
        cells = {cell.strip() for cell in column.unique() if isinstance(cell, str)}
        pointed = {cell for cell in cells if re.search(r"\.\d", cell)}
        if not all(map(_GROUPED[","].fullmatch, pointed)):
            return
        if doubtful is None and pointed and any(cell[-1:].isdigit() for cell in cells - pointed):
            doubtful = column, np.isin(row_labels(column), list(pointed))
    if doubtful is not None:
        refuse_cells(
            *doubtful, "If the point marks decimals, pass decimal='.'; if thousands, decimal=','."
        )


def blank_out(column: pd.Series, na_values: tuple[str, ...], decimal: str | None) -> pd.Series:
    """The column without the user's own codes for "not observed"."""
    if not na_values:
        return column
    codes, names = labels(column)
    spelled = np.isin([name.casefold() for name in names], [v.casefold() for v in na_values])
    amounts = numbers(pd.Series([v for v in na_values if v.casefold() not in WORDS]), decimal)
    equal = np.isin(numbers(column, decimal), amounts[np.isfinite(amounts)])
    return column.mask(spelled[codes] | equal)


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
    from_file = index.name == "line"
    return " If the file has a title above its header, pass skip_rows=." if from_file else ""


def refuse_cells(column: pd.Series, wrong: Bools, remedy: str) -> None:
    """If any cell is wrong, name the first."""
    if not wrong.any():
        return
    first = int(wrong.argmax())
    cell = str(column.iloc[first]).strip()
    if _GROUPED["."].fullmatch(cell):
        remedy = (
            f"If the comma marks thousands, pass decimal='.'; if decimals, decimal=','. {remedy}"
        )
    if first == 0:
        remedy += title_hint(column.index)
    raise ValueError(
        f"Column {column.name!r} has the value {shown(column, first)} in {where(column, first)}. "
        + remedy
    )
