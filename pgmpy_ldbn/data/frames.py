"""A DataFrame becomes a Survey."""

from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Ints
from pgmpy_ldbn.data.survey import Layout, Survey
from pgmpy_ldbn.data.times import count_steps, parse_times
from pgmpy_ldbn.data.values import binary_states, is_blank, shown, where

# pgmpy's own time-series frames call a site an "instance".
_USUAL_NAMES = {"site": ("site", "instance"), "time": ("time",)}
_VARIABLE_REMEDY = (
    "Write presences as 1 and absences as 0. If the column is not a variable, name it with "
    "site= or time=, or list the variables with variables=."
)


def as_names(names: Iterable[object] | str) -> tuple[str, ...]:
    """One name or several, as a tuple."""
    return (names,) if isinstance(names, str) else tuple(map(str, names))


def read_survey(data: pd.DataFrame, layout: Layout) -> Survey:
    """Validate a tidy frame and sort it by site and time."""
    data = tidy(data)
    columns = _columns(data)
    site = _key_column(columns, layout.site, "site")
    time = _key_column(columns, layout.time, "time")
    covariates = [_pop(columns, name, "covariate") for name in layout.covariates]
    if layout.variables is None:
        variables = [columns[name] for name in _labels(data) if name in columns]
    else:
        variables = [_pop(columns, name, "variable") for name in layout.variables]
    if not variables or not len(variables[0]):
        raise ValueError(
            "The table has no observations. It needs a row per site and time, and a 0/1 column "
            "per variable."
        )
    size = len(variables[0])
    states = _stack(variables, size, _VARIABLE_REMEDY)
    conditions = _stack(covariates, size, "A covariate must be binary.")

    rows = np.flatnonzero(_placed(site, time, empty=states.max(axis=1) < 0))
    if not len(rows):
        raise ValueError("The table has no observations: every row is blank.")
    sites, site_of = _sites(None if site is None else site.iloc[rows], len(rows))
    if time is None:
        times = pd.Series(site_of).groupby(site_of).cumcount()
    else:
        times = parse_times(time.iloc[rows])
    order = np.lexsort((times.to_numpy(), site_of))
    rows, site_of = rows[order], site_of[order]
    steps, step = count_steps(times.iloc[order], site_of, None if time is None else layout.step)
    if time is not None:
        _refuse_repeats(site, time, rows, (np.diff(site_of) == 0) & (np.diff(steps) == 0))

    names, covariate_names = (tuple(str(c.name) for c in kind) for kind in (variables, covariates))
    step = layout.step if time is None else step
    resolved = replace(layout, variables=names, covariates=covariate_names, step=step)
    states = states[rows]
    return Survey(
        resolved,
        names,
        sites,
        site_of,
        steps,
        states,
        conditions[rows],
        rows,
        measures=(),
        measurements=np.zeros((len(rows), 0), np.float32),
        misses=(states == 0).astype(np.uint8),
        sightings=(states == 1).astype(np.uint8),
    )


def tidy(data: pd.DataFrame) -> pd.DataFrame:
    """The frame itself, or a row per site and time if it has pgmpy's (name, slice) columns."""
    if not isinstance(data, pd.DataFrame):
        raise TypeError(f"data must be a pandas DataFrame; got {type(data).__name__}.")
    if not len(data.columns) or not all(isinstance(c, tuple) and len(c) == 2 for c in data.columns):
        return data
    columns = pd.MultiIndex.from_tuples(list(data.columns), names=[None, "time"])
    wide = pd.DataFrame(data.to_numpy(), pd.RangeIndex(len(data), name="site"), columns)
    return wide.stack("time", future_stack=True)


def _labels(data: pd.DataFrame) -> pd.Index:
    return pd.Index([str(label).strip() for label in data.columns])


def _columns(data: pd.DataFrame) -> dict[str, pd.Series]:
    """Columns and named index levels, by name."""
    labels = _labels(data)
    if labels.has_duplicates:
        raise ValueError(
            f"Two columns are named {labels[labels.duplicated()][0]!r}. Rename or remove one."
        )
    levels = {
        str(name): pd.Series(data.index.get_level_values(i), data.index, name=str(name))
        for i, name in enumerate(data.index.names)
        if name is not None and name not in labels
    }
    return levels | {
        label: column.rename(label) for label, (_, column) in zip(labels, data.items(), strict=True)
    }


def _matches(columns: dict[str, pd.Series], name: str) -> list[str]:
    return [label for label in columns if label.casefold() == name.casefold()]


def _pop(columns: dict[str, pd.Series], name: str, role: str) -> pd.Series:
    """Take a column by its name, in any letter case if that leaves no doubt."""
    found = [name] if name in columns else _matches(columns, name)
    if len(found) != 1:
        close = found or get_close_matches(name, columns) or list(columns)[:8]
        raise ValueError(
            f"The table has no column {name!r} to use as {role}, or it already has another role. "
            f"Its columns include: {', '.join(map(repr, close))}."
        )
    return columns.pop(found[0]).rename(name)


def _key_column(columns: dict[str, pd.Series], name: str | None, role: str) -> pd.Series | None:
    if name is not None:
        return _pop(columns, name, role)
    for usual in _USUAL_NAMES[role]:
        found = _matches(columns, usual)
        if len(found) > 1:
            raise ValueError(
                f"Both {found[0]!r} and {found[1]!r} could be the {role}: set {role}=."
            )
        if found:
            return columns.pop(found[0])
    return None


def _stack(columns: list[pd.Series], size: int, remedy: str) -> Ints:
    states = np.empty((size, len(columns)), np.int8)
    for i, column in enumerate(columns):
        states[:, i] = binary_states(column, remedy)
    return states


def _placed(site: pd.Series | None, time: pd.Series | None, empty: np.ndarray) -> np.ndarray:
    """[row]: False for the spacer rows, which have no observation and no place in the survey."""
    placed = np.ones(len(empty), bool)
    if site is not None:
        placed[empty] &= (_site_names(site[empty]) != "").to_numpy()
    if time is not None:
        placed[empty] &= ~np.array([is_blank(value) for value in time[empty]], dtype=bool)
    return placed


def _site_names(site: pd.Series) -> pd.Series:
    """Sites as text, so that a frame and the file that it was saved to agree."""
    codes, distinct = pd.factorize(site)
    names = [str(int(s) if isinstance(s, float) and s.is_integer() else s) for s in distinct]
    return pd.Series(np.array([*map(str.strip, names), ""], dtype=object)[codes], site.index)


def _sites(site: pd.Series | None, size: int) -> tuple[tuple[str, ...], Ints]:
    if site is None:
        return ("",), np.zeros(size, np.int64)
    codes, names = pd.factorize(_site_names(site), sort=True)
    if names[0] == "":
        raise ValueError(
            f"Column {site.name!r} is blank in {where(site, int(codes.argmin()))}, which has "
            "observations. Give every row its site."
        )
    return tuple(names), codes.astype(np.int64)


def _refuse_repeats(
    site: pd.Series | None, time: pd.Series, rows: Ints, repeated: np.ndarray
) -> None:
    if not repeated.any():
        return
    first, second = sorted(rows[repeated.argmax() :][:2])
    place = "" if site is None else f"site {shown(site, first)} and "
    remedy = "name the site column with site=" if site is None else "correct its time"
    raise ValueError(
        f"Both {where(time, first)} and {where(time, second)} are for {place}time "
        f"{shown(time, first)}. Keep one row per site and time: remove one, or {remedy}."
    )
