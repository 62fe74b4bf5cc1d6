"""A survey as arrays, sorted by site and step."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn.data.limits import MAX_CELLS
from pgmpy_ldbn.data.parsing.times import EACH_SURVEY
from pgmpy_ldbn.data.seasons import calendar_period

BLANK = -1
CONTINUOUS, CATEGORICAL = "continuous", "categorical"
_BY_VARIABLE = ("states", "misses", "sightings")
_BY_ROW = ("site", "step", "time", "conditions", "origin", "measurements", "effort", *_BY_VARIABLE)


@dataclass(frozen=True)
class Scale:
    """How a covariate becomes measures. Without `means`, it is found from the table itself."""

    name: str
    kind: str | None = None  # CONTINUOUS or CATEGORICAL
    means: tuple[float, ...] = ()  # [measure]: the mean, or the share of each category
    sd: float = 1.0
    categories: tuple[str, ...] = ()

    @property
    def measures(self) -> tuple[str, ...]:
        return tuple(f"{self.name}={category}" for category in self.categories) or (self.name,)

    def standardised(self, values: Floats) -> Floats:
        """[..., measure], from the user's units or from an indicator of each category."""
        return values / self.sd - np.divide(self.means, self.sd)


@dataclass(frozen=True)
class Layout:
    """How to read a table. What is None is found from the table itself."""

    site: str | tuple[str, ...] | None = None  # several columns come outermost first
    time: str | None = None
    variables: tuple[str, ...] | None = None
    covariates: tuple[str, ...] = ()  # the binary ones
    step: float | str | None = None
    visit: str | None = None
    scales: tuple[Scale, ...] = ()  # the other covariates, and those whose kind is still unknown
    exclude: tuple[str, ...] = ()
    threshold: float | str | None = None  # an amount, or a share of the sample such as "1%"
    na_values: tuple[str, ...] = ()
    decimal: str | None = None
    date_format: str | None = None
    resolved: bool = False  # if so, a table may lack the visit, effort and excluded columns
    effort: str | None = None
    mean_log_effort: float | None = None  # over the learned survey
    period: float | None = None  # steps in a seasonal cycle, or 0 for no seasons


@dataclass(frozen=True, eq=False)
class Survey:
    """One row per site and step. Rows are sorted by site, then step, and may skip steps."""

    layout: Layout  # reads another table in the same way
    variables: tuple[str, ...]
    sites: tuple[str, ...]
    site: Ints  # [row]: position in `sites`
    step: Ints  # [row]
    time: np.ndarray  # [row]: as the table has it, a number or a date
    states: Ints  # [row, variable]: 0, 1 or BLANK
    conditions: Ints  # [row, covariate]: 0, 1 or BLANK
    origin: Ints  # [row]: position in the user's table, or -1 for an added row
    measures: tuple[str, ...]  # continuous covariates, and each category of the categorical ones
    measurements: Floats  # [row, measure]: standardised, and 0 (the mean) where blank
    misses: Ints  # [row, variable]: visits that looked for it and did not find it
    sightings: Ints  # [row, variable]: visits that found it
    # [row of the user's table]: the `origin` that stands for it. Repeat visits share one.
    merged_into: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    by_row_order: bool = False  # the table had no time column
    start: float | None = None  # step 0 on the user's clock, in steps; None if there is no clock
    site_labels: tuple[Any, ...] = ()  # the sites as the table has them, which may be numbers
    named: bool = False  # whether the user named the sites, which else have only their positions
    stations: tuple[str, ...] = ()  # [site]: all of its parts but the last, if it has several
    # [row]: the log of the effort, less `layout.mean_log_effort`. 0 if unknown, or not surveyed.
    effort: Floats = field(default_factory=lambda: np.zeros(0, np.float32))

    def __post_init__(self) -> None:
        if not len(self.effort):
            object.__setattr__(self, "effort", np.zeros(len(self), np.float32))
        for name in (*_BY_ROW, "merged_into"):
            getattr(self, name).setflags(write=False)

    def __len__(self) -> int:
        return len(self.step)

    @property
    def covariates(self) -> tuple[str, ...]:
        return self.layout.covariates

    @property
    def period(self) -> float | None:
        """Steps in a seasonal cycle: the user's (0 for no seasons), the calendar's, or None."""
        period, step = self.layout.period, self.layout.step
        if period is not None:
            return float(period)
        if self.time.dtype.kind == "M" and isinstance(step, str) and step != EACH_SURVEY:
            return calendar_period(step)
        return None

    @cached_property
    def surveyed(self) -> Bools:
        """[row]: whether any variable was observed."""
        return np.asarray((self.states != BLANK).any(axis=1))

    @cached_property
    def steps_to_next(self) -> Ints:
        """[row]: steps to the site's next row, or 0 for its last."""
        same_site = np.diff(self.site, append=-1) == 0
        return np.where(same_site, np.diff(self.step, append=0), 0)

    @cached_property
    def starts(self) -> Ints:
        """The rows that begin a usable transition, which ends in the following row."""
        known_conditions = (self.conditions != BLANK).all(axis=1)
        return np.flatnonzero((self.steps_to_next == 1) & known_conditions)

    @cached_property
    def occupancy(self) -> Floats:
        """[variable]: the share of observations that are presences, kept off 0 and 1."""
        return share_present(self.states)

    @cached_property
    def last_surveys(self) -> Ints:
        """The row of each site's last survey, for the sites that have one."""
        rows = np.flatnonzero(self.surveyed)
        return rows[np.diff(self.site[rows], append=-1) != 0]

    @property
    def covariate_switches(self) -> Floats:
        """[covariate, state]: the chance that the covariate is 1 at the next step."""
        rows = np.flatnonzero(self.steps_to_next == 1)
        before, after = self.conditions[rows], self.conditions[rows + 1]
        return np.column_stack([share_present(np.where(before == s, after, BLANK)) for s in (0, 1)])

    def until_last_surveys(self) -> Survey:
        """Without the rows after each site's last survey."""
        end = np.full(len(self.sites), -1)
        end[self.site[self.last_surveys]] = self.step[self.last_surveys]
        return self.take(self.step <= end[self.site])

    def merged(self, other: Survey) -> Survey:
        """With the rows of a survey whose sites and steps are numbered alike."""
        rows: dict[str, Any] = {
            n: np.concatenate([getattr(self, n), getattr(other, n)]) for n in _BY_ROW
        }
        return replace(self, **rows).take(np.lexsort((rows["step"], rows["site"])))

    def take(self, rows: Ints | Bools) -> Survey:
        return replace(self, **{name: getattr(self, name)[rows] for name in _BY_ROW})

    def select(self, variables: tuple[str, ...]) -> Survey:
        """The same survey with these variables, in this order."""
        position = {name: i for i, name in enumerate(self.variables)}
        columns = [position[name] for name in variables]
        chosen = {name: getattr(self, name).take(columns, axis=1) for name in _BY_VARIABLE}
        return replace(self, variables=variables, **chosen)

    def without_blank_rows(self) -> Survey:
        """Drop the rows that say nothing, and the sites that have no other rows."""
        kept = self.take(self.surveyed | (self.conditions != BLANK).any(axis=1))
        kept = kept.take(np.isin(kept.site, kept.site[kept.surveyed]))
        used, site = np.unique(kept.site, return_inverse=True)
        first = int(kept.step.min()) if len(kept) else 0
        start = None if self.start is None else self.start + first
        sites, labels = (tuple(x[i] for i in used) for x in (self.sites, self.site_labels))
        stations = tuple(self.stations[i] for i in used) if self.stations else ()
        kept = replace(kept, sites=sites, site_labels=labels, stations=stations, site=site)
        return replace(kept, step=kept.step - first, start=start)

    def bridged(self, longest_gap: float = np.inf) -> Survey:
        """Add blank rows for skipped steps, in the gaps that skip no more than `longest_gap`."""
        ahead = self.steps_to_next
        copies = np.where((ahead > 1) & (ahead - 1 <= longest_gap), ahead, 1)
        if int(copies.sum()) * len(self.variables) > MAX_CELLS:
            raise ValueError(
                f"With its gaps filled in, the survey has {copies.sum():,} rows, which is more "
                f"than {MAX_CELLS:,} cells. The longest gap is {ahead.max():,} steps: check the "
                "times, or give the parts on either side of it different site names."
            )
        grid = self.take(np.repeat(np.arange(len(self)), copies))
        late = np.arange(len(grid)) - np.repeat(copies.cumsum() - copies, copies)
        added = late > 0
        return replace(
            grid,
            step=grid.step + late,
            states=np.where(added[:, None], BLANK, grid.states),
            conditions=np.where(added[:, None], BLANK, grid.conditions),
            origin=np.where(added, -1, grid.origin),
            measurements=np.where(added[:, None], 0, grid.measurements),
            effort=np.where(added, 0, grid.effort),
            misses=np.where(added[:, None], 0, grid.misses),
            sightings=np.where(added[:, None], 0, grid.sightings),
        )


def share_present(states: Ints) -> Floats:
    """[column]: the share of 1s among the 0s and 1s, with half an observation added to each."""
    return ((states == 1).sum(axis=0) + 0.5) / ((states != BLANK).sum(axis=0) + 1)
