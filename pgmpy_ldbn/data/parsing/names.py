"""Cells as names: of sites, species, categories and columns."""

import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Bools, Ints
from pgmpy_ldbn.data.refusals import where

BLANK_WORDS = ("", "na", "n/a", "#n/a", "nan", "null", "<na>")


def as_names(names: Iterable[object] | str | float | None) -> tuple[str, ...]:
    """No name, one or several, as a tuple."""
    if isinstance(names, Iterable) and not isinstance(names, str):
        return tuple(map(str, names))
    return () if names is None else (str(names),)


def cell_text(value: object) -> str:
    """A cell as a name, so that a frame and the file that it was saved to agree."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def normalised(name: str) -> str:
    """Names that look the same are the same, however their accents and spaces are encoded."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def folded(name: str) -> str:
    """What two spellings of one name have in common."""
    return unicodedata.normalize("NFKC", normalised(name)).casefold().removesuffix(".")


def name_codes(column: pd.Series) -> tuple[Ints, list[str]]:
    """[row]: a position among the distinct names, and those names, sorted. No value is ""."""
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    text = ["" if pd.isna(value) else normalised(cell_text(value)) for value in distinct]
    merged, names = pd.factorize(np.array(text, dtype=object), sort=True)
    return merged[codes].astype(np.int64), list(names)


def row_names(column: pd.Series) -> np.ndarray:
    """[row]: its name, or ""."""
    codes, names = name_codes(column)
    return np.array(names, dtype=object)[codes]


def unambiguous_name_codes(column: pd.Series) -> tuple[Ints, list[str]]:
    """`name_codes`, for sites and species, where a slip in spelling would split one in two."""
    codes, names = name_codes(column)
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
    return name.casefold() in BLANK_WORDS


def blanks(column: pd.Series) -> Bools:
    codes, names = name_codes(column)
    return np.array([*map(is_blank, names)], dtype=bool)[codes]
