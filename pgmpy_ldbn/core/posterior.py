"""The fitted model: draws from the posterior, and the survey that they start from."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.core.context.surveys import Surveys
from pgmpy_ldbn.core.context.term import Rows
from pgmpy_ldbn.core.draw import Draw
from pgmpy_ldbn.data.parsing.names import folded
from pgmpy_ldbn.data.survey import BLANK, Survey

Result = TypeVar("Result")

# A run has converged when the plausible edges have these R-hat and effective sample size, and the
# typical one this Monte Carlo error. That size leaves an error of at most 0.05.
MAX_R_HAT, LEAST_SIZE, MAX_ERROR = 1.05, 100, 0.025
# Skipped steps that are filled in: over a year of days. After more, a series starts afresh.
LONGEST_GAP = 400
_RECALLED = -2  # the origin of a row that comes from the learned survey
_TELLING = 100  # records; so many do not agree by chance
CURRENT = 3  # steps: a site that was not surveyed in the last so many no longer speaks for today


@dataclass(frozen=True)
class Convergence:
    """The sampler's progress after one of its stages."""

    sweeps: int  # per chain
    error: float  # Monte Carlo error of a typical edge's probability
    disagreement: float  # the largest difference between chains in any edge's probability
    converged: bool
    r_hat: float | None = None  # the largest of any plausible edge, bar one in fifty
    effective_size: float | None = None  # the smallest


@dataclass(frozen=True, eq=False)
class Posterior:
    """A model that was not sampled has one draw, and none of the optional fields."""

    variables: tuple[str, ...]
    chains: tuple[tuple[Draw, ...], ...]
    initial: Floats  # [node]: the belief about a site's first row
    current: Floats  # [node]: the same, for a row at or after the end of the survey
    sites: tuple[str, ...] = ()  # the learned ones
    survey: Survey | None = None  # that was learned from, whose history goes on
    probability: Floats | None = None  # [phase, target, source, label]
    convergence: tuple[Convergence, ...] = ()

    def __deepcopy__(self, memo: Any) -> Posterior:
        return self  # it never changes

    @property
    def draws(self) -> list[Draw]:
        return [draw for chain in self.chains for draw in chain]

    @property
    def detection(self) -> Floats:
        return np.mean([draw.detection for draw in self.draws], axis=0)

    def each(self, work: Callable[[int, Draw], Result], every: int = 1) -> Iterator[Result]:
        """`work(number, draw)` for the draws, in order, on threads."""
        jobs = [delayed(work)(*pair) for pair in enumerate(self.draws)][::every]
        threads = Parallel(-1 if jobs[1:] else 1, require="sharedmem", return_as="generator")
        return threads(jobs)

    @cached_property
    def today(self) -> int | None:
        """The last step that a transition led to. So one mistyped year is not the end."""
        survey = self.survey
        return None if survey is None else int(survey.step[survey.starts].max()) + 1

    def current_sites(self) -> Ints:
        assert self.survey is not None and self.today is not None
        return np.flatnonzero(self.survey.step[self.survey.last_surveys] > self.today - CURRENT)

    def edge_key(self, phase: Any, target: Any, source: Any, label: Any) -> Ints:
        """One number for each edge."""
        count = len(self.variables)
        return np.ravel_multi_index((phase, target, source, label), (2, count, count, 2))

    def by_edge(self, values: Callable[[Draw], Floats], absent: float) -> tuple[Ints, Floats]:
        """The keys of the edges that some draw has, and `values(draw)` as [draw, key]."""
        keys = [self.edge_key(*draw.dynamics.edges, 1 - draw.dynamics.helps) for draw in self.draws]
        distinct = np.unique(np.concatenate(keys))
        table = np.full((len(keys), len(distinct)), absent)
        for row, own, draw in zip(table, keys, self.draws, strict=True):
            row[np.searchsorted(distinct, own)] = values(draw)
        return distinct, table

    def own_rows(self) -> Rows:
        """The learned survey's."""
        assert self.survey is not None
        whole = self.survey.until_last_surveys().bridged(LONGEST_GAP)
        return Rows(whole, np.arange(len(whole)), np.arange(len(self.sites)), self.today)

    def rows(self, table: Survey, site: str | None = None) -> Rows:
        """A table on the learned survey's clock, with its gaps filled and its history recalled.

        A series without a name is that of `site`. A new table without dates begins today.
        """
        table, past = table.select(self.variables), self.survey
        learned = np.full(len(table.sites), -1)
        site = self.sites[0] if len(self.sites) == 1 else site
        if table.named and (past is None or past.named):
            learned = pd.Index(map(folded, self.sites)).get_indexer([*map(folded, table.sites)])
        elif table.sites == ("",) and site in self.sites:
            learned[0] = self.sites.index(site)
        if past is None or self.today is None:
            whole = table.bridged(LONGEST_GAP)
            return Rows(whole, np.arange(len(whole)), learned)

        if table.start is not None and past.start is not None:
            offset = round(table.start - past.start)
        elif _same_records(table, past):
            offset, learned = 0, pd.Index(past.sites).get_indexer(table.sites)
        else:
            offset = self.today
        table = replace(table, step=table.step + np.clip(offset, -(2**60), 2**60))
        # The learned sites that the table lacks are numbered after its own.
        number = len(table.sites) + np.arange(len(past.sites))
        number[learned[learned >= 0]] = np.flatnonzero(learned >= 0)
        begins = np.full(len(table.sites) + len(past.sites), table.step.max() + 1)
        np.minimum.at(begins, table.site[table.surveyed], table.step[table.surveyed])
        # The row just before the table is a clue to its blanks. All earlier ones tell of observers.
        observed = any(isinstance(term, Surveys) for term in self.draws[0].terms)
        nowhere = np.full(len(past), _RECALLED)
        past = replace(past, site=number[past.site], origin=nowhere, time=table.time[0 * nowhere])
        earlier = past.take(past.step < np.minimum(begins[past.site], self.today + 1))
        whole = table.bridged(LONGEST_GAP).merged(earlier)
        # A blank row that is remembered gives its place to the memory.
        twice = np.append((np.diff(whole.site) == 0) & (np.diff(whole.step) == 0), False)
        origin = np.where(np.roll(twice, 1), np.roll(whole.origin, 1), whole.origin)
        whole = replace(whole, origin=origin).take(~twice).bridged(LONGEST_GAP if observed else 0)
        recalled = whole.step < begins[whole.site]
        before = np.isin(whole.site, table.site[table.surveyed])
        before &= observed | (whole.step == begins[whole.site] - 1)
        own = (whole.origin != _RECALLED) & (whole.site < len(table.sites))
        chosen = np.flatnonzero(own | before)
        return Rows(whole, chosen, learned, self.today, recalled[chosen])


def _same_records(table: Survey, past: Survey) -> bool:
    """Whether a table without dates is the learned survey again: all of it, part, or more."""
    site = pd.Index(past.sites).get_indexer(table.sites)[table.site]
    places = pd.MultiIndex.from_arrays([past.site, past.step])
    row = places.get_indexer(pd.MultiIndex.from_arrays([site, table.step]))
    ours, theirs = table.states[row >= 0], past.states[row[row >= 0]]
    both = (ours != BLANK) & (theirs != BLANK)
    return bool(both.sum() >= _TELLING and (ours == theirs)[both].all() and ours[both].any())


def summarise(draws: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean of `draws[draw, ...]`, and the ends of its 95% interval."""
    # Of NumPy's quantiles, only these hold a further draw 95 times in 100 when draws are few.
    mean, (low, high) = draws.mean(axis=0), np.quantile(draws, [0.025, 0.975], 0, method="weibull")
    return mean, np.minimum(low, mean), np.maximum(high, mean)
