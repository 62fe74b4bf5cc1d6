"""The safety net: an edge is discounted by what time-shifted copies of its source achieve.

A copy cannot act, but it keeps its source's habitat, trend, season and synchrony between sites. Its
*score* is its product with what the whole model leaves unexplained of the target. If the model is
right, a squared score is on average its own variance. Their ratio is the pair's *inflation*.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints, float32
from pgmpy_ldbn.data.survey import BLANK, Survey
from pgmpy_ldbn.learn.bayesian.prior import FEWEST_EMPTY, LINKED_PAIRS, ONE_PHASE, PHASINGS

SHIFTS = np.linspace(0.15, 0.85, 24)  # as shares of a typical series
FEEDBACK = 3  # steps for which a target can answer its source, so that a copy would be no placebo
_MOST_ABSORBED = 0.75  # a larger share cannot be measured well enough to divide by the rest
_PSEUDO = 0.25  # the variance of one more record, for pairs that hardly ever meet
_BEYOND = 3.0  # standard errors, so that a right model is hardly ever discounted at any level
# The prior count of one edge in both phases, times the share of strengths that a survey leaves.
_LONE_EDGE = LINKED_PAIRS * PHASINGS[:, 2].mean() * ONE_PHASE.max() / 4
_MOST_SCORES = 10_000_000  # they are pooled over pairs, so many pairs need few states
_LIKENESS_ROWS = 500  # enough for the copies' correlations


class Discount(NamedTuple):
    inflation: Floats  # [phase, target, source], at least 1
    visible_effect: float  # see LearningRecord

    def log_odds(self) -> Floats:
        """[phase, target, source]. The luckiest of n accidents has an evidence of about log n.

        Inflation multiplies that, and the excess is taken from every edge's prior odds.
        """
        return -(self.inflation - 1) * _luck(self.inflation.shape[1])


@dataclass(frozen=True, eq=False)
class Copies:
    survey: Survey

    @cached_property
    def shifts(self) -> list[int]:
        """In rows. All sites shift alike. A shift that leaves few transitions says little."""
        length = np.median(np.bincount(self.survey.site)[self.survey.site])
        shifts = np.unique(np.round(SHIFTS * length).clip(min=1)).astype(int).tolist()
        return [shift for shift in shifts if (self.rows(shift) >= 0).mean() > 0.1]

    @cached_property
    def _centred(self) -> Floats:
        states = self.survey.states
        centred = np.where(states == BLANK, 0, float32(states) - float32(self.survey.occupancy))
        return np.pad(centred, ((0, 1), (0, 0)))

    def rows(self, shift: int) -> Ints:
        """[transition]: the row to copy, round the site's series; or -1."""
        starts, sizes = self.survey.starts, np.bincount(self.survey.site)
        site = self.survey.site[starts]
        first = (sizes.cumsum() - sizes)[site]
        rows = first + (starts - first - shift) % sizes[site]
        return np.where((rows < starts) | (rows > starts + FEEDBACK), rows, -1)

    def sources(self, shift: int) -> Floats:
        """[transition, source]. With no shift, they are the sources themselves."""
        return self._centred.take(self.rows(shift) if shift else self.survey.starts, axis=0)


@dataclass(eq=False)
class Residuals:
    """What one chain leaves unexplained, over several of its states."""

    copies: Copies
    count: int = 0
    total: Floats | float = 0.0  # [phase, target, transition]: 0 in the other phase
    squares: Floats | float = 0.0
    scores: list[Floats] = field(default_factory=list)  # each state's, with one copy in turn

    def add(self, residuals: Floats) -> None:
        shifts = self.copies.shifts or [0]
        self.total, self.squares = self.total + residuals, self.squares + residuals**2
        if self.count < 2 or self.count * self.scores[0].size < _MOST_SCORES:
            self.scores.append(residuals @ self.copies.sources(shifts[self.count % len(shifts)]))
        self.count += 1

    def discount(self) -> Discount:
        """An accident may show in one phase, or add up over both. The larger inflation counts."""
        shifts, count = self.copies.shifts or [0], self.count
        mean, squares = np.divide(self.total, count), np.divide(self.squares, count)
        variables = mean.shape[1]
        sums: Floats = np.zeros((4, 3, variables, variables), np.float32)
        observed, expected, wobble, weight = sums
        sample, every = [], -(-mean.shape[2] // _LIKENESS_ROWS)
        for k, shift in enumerate(shifts):
            sources = self.copies.sources(shift)
            score, variance = _with_both(mean @ sources), _with_both(squares @ sources**2 + 1e-6)
            observed, expected = observed + score**2, expected + variance
            for drawn in self.scores[k :: len(shifts)]:
                wobble, weight = wobble + (_with_both(drawn) - score) ** 2, weight + variance
            sample.append(sources[::every].copy())
        # The context absorbs part of any score, which shows as the score's wobble between states.
        free = 1 - np.array([_by_margins(each) for each in wobble / weight]).clip(
            max=_MOST_ABSORBED
        )
        ratio = (observed + _PSEUDO * len(shifts)) / (expected * free + _PSEUDO * len(shifts))
        inflation, freedom = np.ones_like(free), _freedom(np.array(sample))
        if self.copies.shifts:
            inflation = np.array([_pooled(each, freedom) for each in ratio])

        real = self.copies.sources(0) ** 2
        variance = inflation[2] * (squares.sum(axis=0) @ real) / free[2] / (real.sum(0) ** 2 + 1e-9)
        pairs = variance[~np.eye(variables, dtype=bool)] if variables > 1 else 1
        # A lone edge must make up for its prior odds, and for what its free strength gains.
        needed = np.log((variables**2 / 2 + FEWEST_EMPTY) / _LONE_EDGE)
        visible = min(float(np.sqrt(2 * needed * np.median(pairs))), 1)
        return Discount(np.maximum(inflation[:2], inflation[2]), visible)


def _with_both(by_phase: Floats) -> Floats:
    return np.concatenate([by_phase, by_phase.sum(axis=0, keepdims=True)])


def _luck(variables: int) -> float:
    return float(np.log(max(2 * variables * (variables - 1), 1)))


def _by_margins(values: Floats) -> Floats:
    return np.outer(values.mean(axis=1), values.mean(axis=0)) / (values.mean() + 1e-9)


def _freedom(sources: Floats) -> Floats:
    """[source]: how many independent copies its `sources[copy, row, source]` are worth."""
    products = sources.transpose(2, 0, 1) @ sources.transpose(2, 1, 0)
    worth = np.trace(products, axis1=1, axis2=2) ** 2 / (np.square(products).sum((1, 2)) + 1e-9)
    return worth.clip(min=1)


def _pooled(ratio: Floats, freedom: Floats) -> Floats:
    """Keep what is beyond chance: of the whole, then of each target and source, then of pairs."""
    other = ~np.eye(len(ratio), dtype=bool)
    weight, estimate = other * freedom + 1e-9, np.ones_like(ratio)
    for axis in (0, 1), 1, 0, ():
        total = weight.sum(axis, keepdims=True)
        excess = (weight * ratio / estimate).sum(axis, keepdims=True) / total - 1
        noise = 2 / total  # of a chi-square over its degrees of freedom
        chance = np.average(noise, weights=total) * (1 + _BEYOND * np.sqrt(2 / total.size))
        real = max(np.average(excess**2, weights=total) - chance, 0)
        estimate = estimate * (1 + excess * real / (real + noise * (1 + real))).clip(min=0.1)
    return estimate.clip(min=1)
