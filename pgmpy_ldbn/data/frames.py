"""A table becomes a Survey."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Bools, Ints
from pgmpy_ldbn.data.groups import count_visits, first_repeat
from pgmpy_ldbn.data.limits import check_variables
from pgmpy_ldbn.data.parsing.columns import Columns
from pgmpy_ldbn.data.parsing.covariates import read_covariates
from pgmpy_ldbn.data.parsing.effort import log_effort, read_effort, take_effort
from pgmpy_ldbn.data.parsing.names import as_names, blanks, folded, name_codes, row_names
from pgmpy_ldbn.data.parsing.numerals import refuse_doubtful_points
from pgmpy_ldbn.data.parsing.sites import joined, read_sites, take_site
from pgmpy_ldbn.data.parsing.times import EACH_SURVEY, count_steps, parse_times
from pgmpy_ldbn.data.parsing.values import holds_presences, read_states
from pgmpy_ldbn.data.refusals import shown, where
from pgmpy_ldbn.data.reshaping.containers import POSITIONS, Data, tidy
from pgmpy_ldbn.data.survey import BLANK, Layout, Survey

_KEY_WORDS = {
    "site": ("plot", "station", "subject", "location"),
    "time": ("year", "date", "day", "week", "month", "period", "season", "step"),
}
_TOTAL_WORDS = ("total", "totals", "grand total", "sum")


class _Keys(NamedTuple):
    """The columns that say where a row belongs."""

    site: pd.Series | None
    time: pd.Series | None
    visit: pd.Series | None


def read_survey(data: Data, layout: Layout, expects_time: bool = False) -> Survey:
    """Validate a table, sort it by site and time, and merge its repeat visits."""
    table = tidy(data, layout.variables)
    columns = Columns(table)
    # Positions in an array or a list are no names, and no dates. A column hides them.
    positions = set(table.attrs.get(POSITIONS, ())) - {folded(str(c)) for c in table.columns}
    unnamed: dict[str, Any] = {
        role: None
        for role in positions
        if layout.resolved and not any(name in columns for name in as_names(getattr(layout, role)))
    }
    roles = replace(layout, **unnamed)
    site_parts = take_site(columns, roles.site)
    keys = _take_keys(columns, table.index, joined(site_parts), roles)
    effort_column = take_effort(columns, layout)
    names = (*layout.covariates, *(scale.name for scale in layout.scales))
    covariates = {name: columns.take(name, "covariate") for name in names}
    variables, others = _take_variables(columns, layout)
    if layout.variables is None:
        if keys.time is None:
            _refuse_unused_levels(columns)
        _refuse_keys_as_variables(variables, keys, layout)
        _refuse_totals(variables, layout)
    if keys.time is None and expects_time:
        _refuse_possible_times(others, columns)
    if layout.decimal is None and not layout.resolved:
        amounts = [] if layout.threshold is None else variables
        measured = [covariates[scale.name] for scale in layout.scales]
        measured += [] if effort_column is None else [effort_column]
        refuse_doubtful_points([*amounts, *measured])
    states = read_states(variables, others, layout)
    efforts = read_effort(effort_column, layout, found=states.max(axis=1) == 1)
    states[efforts == 0] = BLANK
    observed = states.max(axis=1) != BLANK

    rows = np.flatnonzero(_placed(keys, empty=~observed))
    if not len(rows):
        raise ValueError("The table has no observations: every row is blank.")
    sites, stations, site = read_sites([part.iloc[rows] for part in site_parts], len(rows))
    if keys.time is None:
        times = pd.Series(site).groupby(site).cumcount()
    else:
        times = parse_times(keys.time.iloc[rows], layout.date_format, layout.decimal)
    order = np.lexsort((times.to_numpy(), site))
    rows, site = rows[order], site[order]
    length = None if keys.time is None or "time" in unnamed else layout.step
    if layout.resolved and length not in (None, EACH_SURVEY):
        kind = "dates" if isinstance(length, str) else "numbers"
        if (kind == "dates") != (times.dtype.kind == "M"):
            raise ValueError(f"The model learned from times that were {kind}. Write these so too.")
    steps, step, start = count_steps(times.iloc[order], site, length)

    first = (np.diff(site, prepend=-1) != 0) | (np.diff(steps, prepend=-1) != 0)
    group = first.cumsum() - 1
    _check_repeats(keys, rows, group, layout)
    misses, sightings = count_visits(states[rows], group)
    states = np.where(misses | sightings, sightings > 0, np.int8(BLANK))
    effort, mean_log_effort = log_effort(efforts[rows], group, observed[rows], layout)
    merged_into = np.arange(len(table))
    merged_into[rows] = rows[first][group]

    covariates = {name: column.iloc[rows] for name, column in covariates.items()}
    read = read_covariates(covariates, layout, group, surveyed=states.max(axis=1) >= 0)
    firsts = rows[np.diff(site, prepend=-1) != 0]
    variable_names = tuple(str(column.name) for column in variables)
    resolved = replace(
        layout,
        variables=variable_names,
        covariates=read.binary,
        scales=read.scales,
        step=layout.step if keys.time is None or "time" in unnamed else step,
        # A covariate that the model later drops must not join the total of a sample.
        exclude=tuple(dict.fromkeys(layout.exclude + read.binary)),
        resolved=True,
        mean_log_effort=mean_log_effort,
    )
    return Survey(
        resolved,
        variable_names,
        sites,
        site[first],
        steps[first],
        times.to_numpy()[order][first],
        states,
        read.conditions,
        origin=rows[first],
        measures=tuple(name for scale in read.scales for name in scale.measures),
        measurements=read.measurements,
        misses=misses,
        sightings=sightings,
        merged_into=merged_into,
        by_row_order=keys.time is None,
        start=None if keys.time is None or keys.time.name in positions else start,
        site_labels=sites if keys.site is None else tuple(keys.site.iloc[firsts].tolist()),
        named=keys.site is not None and keys.site.name not in positions,
        stations=stations,
        effort=effort,
    )


def blank_survey(layout: Layout) -> Survey:
    """One row, in which nothing was observed."""
    names = *(layout.variables or ()), *layout.covariates, *(s.name for s in layout.scales)
    plain = replace(layout, site=None, time=None, visit=None, threshold=None, resolved=True)
    return read_survey(pd.DataFrame(np.nan, [0], list(names)), plain)


def _take_keys(columns: Columns, index: pd.Index, site: pd.Series | None, layout: Layout) -> _Keys:
    time = columns.take_key(layout.time, "time")
    innermost = index.get_level_values(-1)
    dated = isinstance(innermost, pd.DatetimeIndex | pd.PeriodIndex | pd.TimedeltaIndex)
    if time is None and dated:
        if innermost.name is None:
            time = pd.Series(innermost, index, name="time")
        else:
            time = columns.take(innermost.name, "time")
    if layout.visit is None:
        return _Keys(site, time, None)
    if time is not None and folded(str(time.name)) == folded(layout.visit):
        return _Keys(site, time, time)  # each date within a step is a visit
    if layout.resolved and layout.visit not in columns:
        return _Keys(site, time, None)
    if time is None:
        raise ValueError("Repeat visits need a time, which tells the surveys apart: set time=.")
    return _Keys(site, time, columns.take(layout.visit, "visit"))


def _take_variables(columns: Columns, layout: Layout) -> tuple[list[pd.Series], list[pd.Series]]:
    """The variables, and the columns that are left without a role."""
    chosen = [columns.take(name, "variable") for name in layout.variables or ()]
    for name in layout.exclude:
        if name in columns or not layout.resolved:
            columns.take(name, "one to exclude")
    rest = columns.rest()
    variables, others = (rest, []) if layout.variables is None else (chosen, rest)
    check_variables(len(variables))
    if not variables or not len(variables[0]):
        raise ValueError(
            "The table has no observations. It needs a row per site and time, and a 0/1 column "
            "per variable."
        )
    return variables, others


def _refuse_unused_levels(columns: Columns) -> None:
    """Row order is time only if nothing else might be."""
    if levels := columns.unused_levels():
        raise ValueError(
            f"The table has no time column, and its rows are labelled by {', '.join(levels)}. "
            "Name the time and site with time= and site=; to go by row order, list the other "
            "labels in exclude=."
        )


def _refuse_keys_as_variables(variables: list[pd.Series], keys: _Keys, layout: Layout) -> None:
    """With a threshold, years or plot numbers would pass for the counts of a species."""
    suspects = {
        role: column.name
        for role, words in _KEY_WORDS.items()
        if getattr(keys, role) is None
        for column in variables
        if folded(str(column.name)) in words and not holds_presences(column, layout)
    }
    if suspects:
        looks = " and ".join(f"{name!r} looks like the {role}" for role, name in suspects.items())
        remedy = " and ".join(f"{role}={name!r}" for role, name in suspects.items())
        raise ValueError(
            f"The table has no {' or '.join(suspects)} column, but {looks}: pass {remedy}. If "
            "such a column is a variable, list it and the others with variables=; to leave it "
            "out, use exclude=."
        )


def _refuse_totals(variables: list[pd.Series], layout: Layout) -> None:
    """A total would pass for a species, and halve every share of the sample."""
    for column in variables:
        if folded(str(column.name)) in _TOTAL_WORDS and not holds_presences(column, layout):
            raise ValueError(
                f"{column.name!r} looks like a total: leave it out with exclude=. If it is a "
                "variable, list it and the others with variables=."
            )


def _refuse_possible_times(unused: list[pd.Series], columns: Columns) -> None:
    """A model reads only its own columns, so a time under another name would go unnoticed."""
    names = [str(column.name) for column in unused if column.nunique() > 3]
    if names := names + columns.unused_levels():
        raise ValueError(
            f"The table has no time column, but it has {', '.join(map(repr, names))}. Name the "
            "site and time with model.set_layout(site=..., time=...), or drop those columns to "
            "go by row order."
        )


def _placed(keys: _Keys, empty: Bools) -> Bools:
    """[row]: False for the spacer rows, which have no observation and no place in the survey."""
    placed = np.ones(len(empty), bool)
    if keys.site is not None:
        placed[empty] &= row_names(keys.site[empty]) != ""
    if keys.time is not None:
        placed[empty] &= ~blanks(keys.time[empty])
    return placed


def _check_repeats(keys: _Keys, rows: Ints, group: Ints, layout: Layout) -> None:
    """Rows may share a site and step only as different visits."""
    site, time, visit = keys
    if time is None:
        return
    visits = np.zeros_like(group) if visit is None else name_codes(visit.iloc[rows])[0]
    if group[-1] + 1 == len(group):
        if visits.any() and layout.step is None and not layout.resolved:
            raise ValueError(
                "No two visits share a site and time. If each visit has its own date, give the "
                "length of a survey, as in step='Y'; otherwise drop visit=."
            )
        return
    if repeat := first_repeat(group, visits):
        first, second = sorted(rows[list(repeat)])
        place = [f"{role} {shown(c, first)}" for role, c in keys._asdict().items() if c is not None]
        remedy = "name the site column with site=" if site is None else "correct its time"
        if visit is None:
            remedy += ", or name the column that tells repeat visits apart with visit="
        raise ValueError(
            f"Both {where(time, first)} and {where(time, second)} are for {' and '.join(place)}. "
            f"Remove one, or {remedy}."
        )
