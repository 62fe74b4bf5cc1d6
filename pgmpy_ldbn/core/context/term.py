"""What all terms of the context share.

A term is features times coefficients. The sum of the terms, their *shift*, is added to the log
odds of each leak; as an odds ratio it is the `context` that the gate's kernels take.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from threading import RLock
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
from scipy.sparse import csr_array

from pgmpy_ldbn._arrays import Bools, Floats, Ints, as_kernel_input
from pgmpy_ldbn._compile import compiled
from pgmpy_ldbn.data.survey import Survey

Result = TypeVar("Result")
Luck = Callable[[int], Floats]  # so many standard normal numbers, for what nobody can know


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows to find the context of, with all that is known around them."""

    whole: Survey  # on the learned survey's clock, and with what the model remembers of that
    chosen: Ints  # [row]: position in `whole`
    learned_site: Ints  # [site]: position among the learned sites, or -1 for a new one
    today: int | None = None  # the step at which the learned survey ends, if it is remembered
    recalled: Bools | bool = False  # [row]: whether it is remembered, and not from the table
    _shared: dict[Any, Any] = field(default_factory=dict, init=False)
    _lock: RLock = field(default_factory=RLock, init=False)

    @cached_property
    def survey(self) -> Survey:
        return self.whole.take(self.chosen)

    @cached_property
    def firsts(self) -> Bools:
        """[row]: whether it is its site's first survey."""
        seen = np.flatnonzero(self.whole.surveyed)
        return np.isin(self.chosen, seen[np.diff(self.whole.site[seen], prepend=-1) != 0])

    def once(self, compute: Callable[..., Result], *arguments: Any) -> Result:
        """`compute(rows, *arguments)`, for work that is the same in every draw."""
        with self._lock:
            if compute not in self._shared:
                self._shared[compute] = compute(self, *arguments)
            return self._shared[compute]


class Clues(NamedTuple):
    """What the next survey says of a term's shift in each open row, as a normal likelihood."""

    precision: Floats  # [variable, open row]
    weighted_shift: Floats  # its mean, times its precision
    first_precision: Floats  # the same from the row's own records, if it is a site's first survey
    first_weighted_shift: Floats


class Step(NamedTuple):
    """One step of a forecast, for the sites that take it."""

    step: int  # on the learned survey's clock
    sites: Ints  # positions among the forecast's sites
    found: Floats  # [variable, path, site]: the chance that a survey would record it
    measurements: Floats  # [measure, site]: what a scenario sets, or NaN


Onward = Callable[[Step], Floats]  # gives features [feature, variable or 1, path or 1, site]


@dataclass(frozen=True, eq=False)
class ContextTerm:
    """One thing that moves variables without being an edge, in one posterior draw."""

    name: ClassVar[str]
    rounds: ClassVar[int] = 3  # of Fisher scoring, for the features that were not learned
    in_first_surveys: ClassVar[bool] = True
    coefficients: Floats  # [feature, variable, phase], in log odds

    def features(self, rows: Rows, luck: Luck, clues: Clues | None = None) -> Floats:
        """[feature, variable or 1, row]. No row's features read a later row's records."""
        raise NotImplementedError

    def open_rows(self, rows: Rows) -> Bools:
        """[row]: where the features were not learned, and earlier rows are clues to them."""
        return np.zeros(len(rows.chosen), bool)

    def imposed(self, features: Floats, measurements: Floats) -> Floats:
        """`features[..., site]` under a scenario's `measurements[measure, site]`, or NaN."""
        return features

    def at_any_time(self, share: float) -> ContextTerm:
        """The term for the CPDs, which average over the shares of a cycle from 0 to 1."""
        return self

    def onward(self, rows: Rows, last: Ints, features: Floats, luck: Luck) -> Onward:
        """How the `features` of each site's `last` row go on. By default they stay."""
        return lambda step: features[:, :, None, step.sites]


@compiled
def add_term(shift: Floats, features: Floats, coefficients: Floats) -> None:
    """Add a term to `shift[phase, variable, row]`."""
    for phase, variable, k in np.ndindex(2, shift.shape[1], len(features)):
        total, feature = shift[phase, variable], features[k, variable % features.shape[1]]
        coefficient = coefficients[k, variable, phase]
        for row in range(len(total) if coefficient else 0):
            total[row] += coefficient * feature[row]


def total_shift(terms: Iterable[ContextTerm], features: Iterable[Floats], rows: int) -> Floats:
    """[phase, variable, row]; with no term, it has no variable."""
    shift = np.zeros((2, 0, rows), np.float32)
    for term, own in zip(terms, features, strict=True):
        if not shift.shape[1]:
            shift = np.zeros((2, term.coefficients.shape[1], rows), np.float32)
        own = as_kernel_input(own, np.float32)
        if own.shape[::2] != (len(term.coefficients), rows):  # the kernel checks no index
            raise ValueError(f"The context term {term.name!r} does not fit the model.")
        add_term(shift, own, as_kernel_input(term.coefficients, np.float32))
    return shift


def as_context(shift: Floats) -> Floats:
    return np.exp(shift.clip(-40, 40))  # beyond that, leaks are 0 or 1 and odds overflow


def in_both_phases(slopes: Floats) -> Floats:
    """Coefficients, from `slopes[feature, variable]`."""
    return np.repeat(slopes[..., None], 2, axis=2)


def totals_by(group: Ints, values: Floats | Bools, groups: int = 0) -> Floats:
    """[series, group]: the sums of `values[series, row]`."""
    shape = max(groups, group.max() + 1), len(group)
    members = csr_array((np.ones(len(group), np.float32), (group, np.arange(len(group)))), shape)
    return np.ascontiguousarray((members @ values.T).T, float)
