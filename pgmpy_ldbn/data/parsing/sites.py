"""Sites, which one column may name or several, such as a station and its plot."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Ints
from pgmpy_ldbn.data.parsing.columns import Columns
from pgmpy_ldbn.data.parsing.names import (
    as_names,
    cell_text,
    name_codes,
    normalised,
    row_names,
    unambiguous_name_codes,
)
from pgmpy_ldbn.data.refusals import where

SiteColumns = str | Sequence[str] | None  # outermost first
_SEPARATOR = "/"


class Sites(NamedTuple):
    names: tuple[str, ...]
    stations: tuple[str, ...]  # [site], or empty if a site is one column
    site: Ints  # [row]: position in `names`


def site_columns(site: SiteColumns) -> str | tuple[str, ...] | None:
    """As a layout keeps them: a list of one is the plain name."""
    names = as_names(site)
    return names if len(names) > 1 else next(iter(names), None)


def take_site(columns: Columns, site: SiteColumns) -> list[pd.Series]:
    """The columns named, or else the one with the usual name, if there is one."""
    parts = (columns.take_key(name, "site") for name in as_names(site) or [None])
    return [part for part in parts if part is not None]


def joined(parts: Sequence[pd.Series]) -> pd.Series | None:
    """The parts as one column, which is blank where any of them is."""
    if len(parts) < 2:
        return parts[0] if parts else None
    texts = [np.array([*map(_escaped, names)], object)[at] for at, names in map(name_codes, parts)]
    whole = texts[0]
    for text in texts[1:]:
        whole = np.where((whole == "") | (text == ""), "", whole + _SEPARATOR + text)
    return pd.Series(whole, parts[0].index, name=_SEPARATOR.join(str(p.name) for p in parts))


def _escaped(part: str) -> str:
    """So that different parts never join to one name, in this table or in a later one."""
    return part.replace("\\", "\\\\").replace(_SEPARATOR, "\\" + _SEPARATOR)


def read_sites(parts: Sequence[pd.Series], size: int) -> Sites:
    """Without a column, all `size` rows belong to one site that has no name."""
    names, stations = [""], np.zeros(0, object)
    site: Ints = np.zeros(size, np.int64)
    # Level by level, since a misspelt station would else pass if its plots were others.
    for depth, part in enumerate(parts):
        if (blank := row_names(part) == "").any():
            raise ValueError(
                f"Column {part.name!r} is blank in {where(part, int(blank.argmax()))}, which has "
                "observations. Give every row its site."
            )
        outer, outer_names = site, np.array(names, object)
        site, names = unambiguous_name_codes(joined(parts[: depth + 1]))
        if depth:
            stations = outer_names[outer[np.unique(site, return_index=True)[1]]]
    return Sites(tuple(names), tuple(stations), site)


def site_name(site: object, known: Collection[str]) -> str:
    """The name of a site that a user gives by its name, or as a tuple of its parts."""
    name = normalised(cell_text(site))
    if not isinstance(site, tuple) or name in known:  # one column may itself hold tuples
        return name
    parts = [normalised(cell_text(part)) for part in site]
    return parts[0] if len(parts) == 1 else _SEPARATOR.join(map(_escaped, parts))


def site_names(sites: object, known: Collection[str]) -> list[str]:
    """`site_name`, for one site or several. A tuple is several unless it is the parts of one."""
    if isinstance(sites, str) or not isinstance(sites, Iterable):
        return [site_name(sites, known)]
    each = [site_name(site, known) for site in sites]
    if isinstance(sites, tuple) and not set(each) <= set(known):
        whole = site_name(sites, known)
        return [whole] if whole in known else each
    return each
