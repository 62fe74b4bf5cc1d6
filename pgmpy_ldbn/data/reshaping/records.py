"""Long tables and species-by-sample tables become wide ones."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Ints, distinct_rows
from pgmpy_ldbn.data.groups import agreed_rows, first_repeat
from pgmpy_ldbn.data.limits import check_size
from pgmpy_ldbn.data.parsing.columns import Columns
from pgmpy_ldbn.data.parsing.names import (
    as_names,
    blanks,
    cell_text,
    folded,
    name_codes,
    row_names,
    unambiguous_name_codes,
)
from pgmpy_ldbn.data.parsing.numerals import numbers
from pgmpy_ldbn.data.parsing.sites import SiteColumns, take_site
from pgmpy_ldbn.data.refusals import LINE, refuse_cells, where
from pgmpy_ldbn.data.reshaping.containers import Table, tidy

_UNLISTED = {"absent": 0.0, "blank": np.nan}


def from_long(
    data: Table,
    variable: str,
    value: str | None,
    *,
    unlisted: str | None = None,
    site: SiteColumns = None,
    time: str | None = None,
    visit: str | None = None,
    covariates: Iterable[str] | None = None,
    effort: str | None = None,
) -> pd.DataFrame:
    """Turn a table with a row per site, time and species into one with a column per species.

    Parameters
    ----------
    data : DataFrame or path
    variable : str
        The column that names the species. A row without one records a survey that found nothing.
    value : str or None
        The column of presences or amounts, or None if every row is a presence.
    unlisted : "absent" or "blank"
        What it means that a survey has no row for a species: it was looked for and not found, or
        it was not looked for. There is no default.
    site, time, visit, covariates, effort : optional
        As for `LabeledDBNEstimator`, which needs them again. Other columns are dropped. The effort
        is that of the whole visit, so its rows must agree on it.

    Examples
    --------
    >>> records = pd.DataFrame({"time": [1, 1, 2], "species": ["kelp", "otter", "kelp"]})
    >>> from_long(records, "species", None, unlisted="absent").to_dict("list")
    {'kelp': [1.0, 1.0], 'otter': [1.0, 0.0]}
    """
    if unlisted not in _UNLISTED:
        raise ValueError(
            "Say what it means that a survey has no row for a species: unlisted='absent' if it "
            "was looked for and not found, or unlisted='blank' if it was not looked for."
        )
    if value is None and unlisted == "blank":
        raise ValueError("With presences only, nothing is ever absent. Pass unlisted='absent'.")
    table = tidy(data)
    columns = Columns(table)
    species = columns.take(variable, "variable")
    amounts = None if value is None else columns.take(value, "value")
    carried = [columns.take(name, "covariate") for name in as_names(covariates)]
    carried += [columns.take(name, "effort") for name in as_names(effort)]
    keys = _survey_keys(columns, site, time, visit)

    codes, names = unambiguous_name_codes(species)
    named = row_names(species) != ""
    if not named.any():
        raise ValueError(f"The table has no observations: column {variable!r} is empty.")
    first, survey = distinct_rows(np.column_stack([name_codes(key)[0] for key in keys]))
    check_size(len(first), len(names))
    for key in keys:
        refuse_cells(key, named & (row_names(key) == ""), "Fill it in for every species.")
    cells = np.ones(len(table))
    if amounts is not None:
        found = np.nan_to_num(numbers(amounts, None)) != 0
        refuse_cells(amounts, found & ~named, f"Name its species in column {variable!r}.")
        _refuse_repeats(species[named], survey[named], codes[named])
        cells = amounts.to_numpy(float if amounts.dtype.kind in "iuf" else object, na_value=np.nan)

    grid = np.full((len(first), len(names)), _UNLISTED[unlisted], cells.dtype)
    grid[survey, codes] = cells
    index = pd.MultiIndex.from_arrays([key.iloc[first] for key in keys])
    wide = pd.DataFrame(grid, index, names, dtype=grid.dtype).drop(columns="", errors="ignore")
    shared = [_per_survey(column, survey).set_axis(index) for column in carried]
    # An empty line of a file is no survey.
    dated = ~np.all([blanks(key.iloc[first]) for key in keys], axis=0)
    return pd.concat([*shared, wide], axis="columns")[dated]


def _survey_keys(
    columns: Columns, site: SiteColumns, time: str | None, visit: str | None
) -> list[pd.Series]:
    sites, times = take_site(columns, site), columns.take_key(time, "time")
    if times is None:
        raise ValueError("A long table needs a time column: name it with time=.")
    own_visit = visit is not None and folded(visit) != folded(str(times.name))
    visits = columns.take(str(visit), "visit") if own_visit else None
    if not sites and (rest := columns.rest()):
        raise ValueError(
            f"The long table has no site column, and {rest[0].name!r} has no role. Name the site "
            "with site=; if there is only one site, remove the columns that are not needed."
        )
    return [key for key in (*sites, times, visits) if key is not None]


def _refuse_repeats(species: pd.Series, survey: Ints, codes: Ints) -> None:
    if repeat := first_repeat(survey, codes):
        one, other = (where(species, row) for row in repeat)
        raise ValueError(
            f"Both {one} and {other} give {cell_text(species.iloc[repeat[0]])!r} for one site and "
            "time. Keep one, or name the column that tells repeat visits apart with visit=."
        )


def _per_survey(column: pd.Series, survey: Ints) -> pd.Series:
    codes = np.where(blanks(column), -1, name_codes(column)[0])
    return column.iloc[agreed_rows(column, codes, survey)]


def from_samples(
    counts: Table,
    metadata: Table,
    *,
    sample: str | None = None,
    exclude: Iterable[str] | None = None,
) -> pd.DataFrame:
    """Turn a table with a row per species and a column per sample into a row per sample.

    The columns of `metadata` become index levels, so they can be named as the site, time, visit
    or covariates, and are never taken for variables.

    Parameters
    ----------
    counts : DataFrame or path
        The species are its first column, or its index if that holds names.
    metadata : DataFrame or path
        A row per sample. A sample that has no counts is blank.
    sample : str, optional
        The column of `metadata` that names the samples; by default its first, or its index if
        that holds names.
    exclude : list of str, optional
        Columns of `counts` to leave out, such as a taxonomy.
    """
    counts, metadata = _with_labels(tidy(counts)), _with_labels(tidy(metadata))
    columns = Columns(counts)
    for name in as_names(exclude):
        columns.take(name, "one to exclude")
    if len(columns.rest()) < 2:
        raise ValueError("The table has no samples: it needs a column for each, after the species.")
    species, *samples = columns.rest()
    grid = np.array([column.to_numpy(object) for column in samples])
    names = _distinct_names(species, "species", used=(~pd.isna(grid) & (grid != "")).any(axis=0))

    facts = Columns(metadata)
    ids = facts.take(cell_text(metadata.columns[0]) if sample is None else sample, "sample")
    found = pd.Index(row_names(pd.Series([column.name for column in samples])))
    if len(unknown := found.difference(row_names(ids), sort=False)):
        raise ValueError(
            f"Sample {unknown[0]!r} is not in column {ids.name!r} of the metadata. Add it, name "
            "the right column with sample=, or leave it out with exclude=."
        )
    listed = _distinct_names(ids, "sample", used=np.zeros(len(ids), bool))
    check_size(len(listed), len(names))
    wide = pd.DataFrame(grid, found, names, dtype=object).loc[:, names != ""].reindex(listed)
    return wide.set_axis(pd.MultiIndex.from_arrays([ids, *facts.rest()]))[listed != ""]


def _with_labels(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its row labels as the first column, unless they only number the rows."""
    numbered = table.index.name in (None, LINE) and table.index.dtype.kind in "iu"
    return table if numbered else table.reset_index()


def _distinct_names(column: pd.Series, role: str, used: np.ndarray) -> pd.Index:
    """[row]: its name, which may be "" only where the row is not `used`."""
    text = pd.Index(row_names(column))
    named = text != ""
    refuse_cells(column, used & ~named, f"Name the {role}.")
    refuse_cells(column, text.duplicated() & named, f"An earlier row is for that {role} too.")
    return text
