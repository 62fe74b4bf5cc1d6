"""Covariates from a second table."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Bools
from pgmpy_ldbn.data.groups import first_repeat
from pgmpy_ldbn.data.parsing.columns import Columns
from pgmpy_ldbn.data.parsing.names import as_names, blanks, row_names
from pgmpy_ldbn.data.parsing.sites import SiteColumns, joined, take_site
from pgmpy_ldbn.data.parsing.times import parse_times
from pgmpy_ldbn.data.refusals import shown, where
from pgmpy_ldbn.data.reshaping.containers import Data, Table, tidy


def join_covariates(
    data: Data,
    table: Table,
    covariates: Iterable[str],
    *,
    site: SiteColumns = None,
    time: str | None = None,
    date_format: str | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """Add covariates to a survey from a table with a row per site, per time, or per both.

    Parameters
    ----------
    data : DataFrame or path
        The survey, whose rows and index are kept.
    table : DataFrame or path
        Its site and time columns are named as the survey's are, or "site" and "time". Where a site
        has several columns, it may have only the outer ones, such as a row per station.
    covariates : list of str
        The columns to add.
    site, time, date_format, decimal : optional
        As for `LabeledDBNEstimator`, which needs them and `covariates` again.

    Examples
    --------
    >>> survey = pd.DataFrame({"site": ["a", "a", "b"], "kelp": [1, 0, 1]})
    >>> depths = pd.DataFrame({"site": ["b", "a"], "depth": [12, 5]})
    >>> join_covariates(survey, depths, ["depth"]).depth.tolist()
    [5, 5, 12]
    """
    data = tidy(data)
    ours, theirs = Columns(data), Columns(tidy(table))
    wanted, offered = _shared_keys(ours, theirs, as_names(site), time)
    placed, needs = _places(wanted, date_format, decimal)
    listed, offers = _places(offered, date_format, decimal)
    if repeat := first_repeat(*offers.codes):
        one, other = np.flatnonzero(listed)[list(repeat)]
        key = next(iter(offered.values()))
        raise ValueError(
            f"In the table of covariates, both {where(key, one)} and {where(key, other)} are for "
            f"{_place(offered, one)}. Keep one, or name its site and time columns as in the survey."
        )
    found = offers.get_indexer(needs)
    if (found < 0).any():
        raise ValueError(
            f"The table of covariates has no row for "
            f"{_place(wanted, np.flatnonzero(placed)[found.argmin()])}. Check the spelling, or add "
            "a row, with blanks for what is not known."
        )
    source = np.full(len(data), -1)
    source[placed] = np.flatnonzero(listed)[found]
    added = {}
    for name in as_names(covariates):
        if name in ours:
            raise ValueError(f"Both tables have a column {name!r}. Remove or rename one.")
        added[name] = theirs.take(name, "covariate").array.take(source, allow_fill=True)
    return pd.concat([data, pd.DataFrame(added, data.index)], axis="columns")


def _shared_keys(
    ours: Columns, theirs: Columns, site: tuple[str, ...], time: str | None
) -> tuple[dict[str, pd.Series], dict[str, pd.Series]]:
    """The columns to join on, by role: the survey's, and the second table's."""
    shared = tuple(name for name in site if name in theirs)
    if shared != site[: len(shared)]:
        lacking = next(name for name in site if name not in shared)
        raise ValueError(
            f"The table of covariates has {shared[-1]!r} but not {lacking!r}, so it does not say "
            f"which site a row is for. Add a column {lacking!r}."
        )
    wanted, offered = {}, {}
    if (key := joined(take_site(theirs, shared))) is not None:
        wanted["site"], offered["site"] = joined(take_site(ours, shared or site)), key
    if (key := theirs.take_key(time if time and time in theirs else None, "time")) is not None:
        wanted["time"], offered["time"] = ours.take_key(time, "time"), key
    for role, own in wanted.items():
        if own is None:
            raise ValueError(f"The covariates are by {role}: name the survey's with {role}=.")
    if not offered:
        raise ValueError(
            "The table of covariates has no site or time column. Name one as in the survey."
        )
    return wanted, offered


def _places(
    keys: dict[str, pd.Series], date_format: str | None, decimal: str | None
) -> tuple[Bools, pd.MultiIndex]:
    """[row]: whether it has every key; and the keys of those rows, however they were spelled."""
    complete, levels = np.ones(len(next(iter(keys.values()))), bool), []
    if "time" in keys:
        complete &= ~blanks(keys["time"])
    if "site" in keys:
        sites = row_names(keys["site"])
        complete &= sites != ""
        levels.append(sites[complete])
    if "time" in keys:
        levels.append(parse_times(keys["time"][complete], date_format, decimal).to_numpy())
    return complete, pd.MultiIndex.from_arrays(levels)


def _place(keys: dict[str, pd.Series], row: int) -> str:
    return " and ".join(f"{role} {shown(key, row)}" for role, key in keys.items())
