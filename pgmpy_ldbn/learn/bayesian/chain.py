"""One Markov chain: its starting point, its sweep, and snapshots of it."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import expit, xlog1py, xlogy

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.data.survey import BLANK, Survey
from pgmpy_ldbn.learn.bayesian.moves.detection import log_odds_present
from pgmpy_ldbn.learn.bayesian.moves.leaks import leak_shapes
from pgmpy_ldbn.learn.bayesian.moves.scoring import Scratch
from pgmpy_ldbn.learn.bayesian.moves.sweeps import run_sweeps
from pgmpy_ldbn.learn.bayesian.moves.traps import shed_helpers
from pgmpy_ldbn.learn.bayesian.moves.trophic import LEVELS
from pgmpy_ldbn.learn.bayesian.problem import Problem
from pgmpy_ldbn.learn.bayesian.state import (
    CEILING,
    GRID_POINTS,
    MAX_PARENTS,
    PATTERN_STRIDE,
    POINTS_PER_LOGIT,
    STRIDES,
    STRONG,
    WEAK,
    Cells,
    Factors,
    Graph,
    Likelihood,
    grid_leaks,
    nearest_point,
)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One draw from the posterior, in the sampler's own units."""

    edges: Ints  # [edge, (target, phase, source, label)], sorted
    units: Ints  # [edge]
    leak: Ints  # [phase, variable]
    shared: Floats
    scores: tuple[Floats, ...]  # by learned factor: [group]
    loadings: Floats  # [factor, variable]
    slopes: Floats  # [feature, phase]
    hidden: Ints  # the states, in the order of Hidden.rows
    detection: Floats  # [variable]
    occupancy: Floats  # [variable], missed presences included
    frequency: Floats  # [kind of dyad]
    level: Ints  # [variable]
    order_odds: Floats
    leak_prior: Floats  # [phase, has a + parent, point]


class Chain:
    """Starts from the smallest graph that the rules allow, with each variable's own rates."""

    def __init__(self, problem: Problem, join: int, seed: np.random.SeedSequence) -> None:
        self.problem, self.rng = problem, np.random.default_rng(seed)
        survey, variables = problem.survey, len(problem.survey.variables)
        states = _first_guess(survey, self.rng)
        before, after = states[survey.starts].T, states[survey.starts + 1].T
        rates = np.array([_rate(after, before == phase) for phase in range(2)])
        fixed_leak, labels = problem.graph_rules.fixed_leak, problem.first_graph.copy()
        leak = np.where(fixed_leak < 0, nearest_point(rates), fixed_leak)
        codes = problem.dyads.codes(labels)
        frequency = problem.dyads.counts(codes, join) * problem.dyads.share
        share = np.zeros(STRONG + 1)
        # A rho that the user has fixed is that of every edge.
        share[[WEAK, STRONG]] = (
            (0.05, 0.95) if np.isnan(problem.shared[:, :CEILING]).all() else (0, 1)
        )
        self.graph = Graph(
            labels,
            np.full_like(labels, STRONG),
            share,
            codes,
            frequency,
            np.ones((2, MAX_PARENTS + 1)),
            np.arange(variables) % LEVELS,
            np.ones(2),
            leak,
            np.zeros((2, 2, GRID_POINTS)),
        )

        self.history = problem.history._replace(slopes=problem.history.slopes.copy())
        self.hidden = problem.hidden
        self.factors = _first_factors(problem, after - np.take_along_axis(rates.T, before, axis=1))
        scores = np.take_along_axis(self.factors.scores, self.factors.group, axis=1)
        point = np.take_along_axis(leak.T, before, axis=1) + 0.5 + self.factors.loadings.T @ scores
        pattern = before.astype(np.int32) * len(problem.patterns) + problem.pattern
        slot = pattern * PATTERN_STRIDE + after
        for phase, target, source in np.argwhere(labels):
            stride = STRONG * STRIDES[labels[phase, target, source]]
            slot[target] += stride * ((before[target] == phase) & (before[source] == 1))
        self.cells = Cells(
            np.pad(states, ((0, 0), (0, -variables % 8))),
            survey.starts,
            np.ascontiguousarray(slot, np.int32),
            np.ascontiguousarray(point, np.float32),
        )

        slots, free = 2 * len(problem.patterns) * PATTERN_STRIDE, np.isnan(problem.shared)
        start = np.where(np.arange(free.shape[1]) < CEILING, 0.6, 0.95)
        table, ready = np.zeros((slots, GRID_POINTS), np.float32), np.zeros(slots // 2, bool)
        shared = np.where(free, start, problem.shared)
        leaks = grid_leaks(len(survey.starts))
        self.likelihood = Likelihood(join, leaks, problem.patterns, shared, free, table, ready)
        self.histogram = np.zeros(table.shape, np.int32)
        self.scratch = Scratch.allocate(self.cells)
        self.tally = np.zeros((2, variables, 2, variables), np.float32)

    def sweep(self, count: int = 1) -> None:
        learns_detection = (self.problem.detection.known != 1).any()
        for batch in [1] * count if learns_detection else [count]:
            run_sweeps(
                batch,
                self.rng,
                self.likelihood,
                self.cells,
                self.graph,
                self.problem.graph_rules,
                self.history,
                self.factors,
                self.hidden,
                leak_shapes(self.likelihood.join),
                self.scratch,
                self.histogram,
                self.tally,
            )
            if learns_detection:
                self._move_detection()

    def escape_traps(self) -> None:
        shed_helpers(self.likelihood, self.cells, self.graph, self.problem.graph_rules)

    def _move_detection(self) -> None:
        hidden, states = self.hidden, self.cells.states[:, : len(self.cells.slot)]
        variables = hidden.variables
        misses = np.bincount(
            variables, hidden.misses * states[hidden.rows, variables], len(hidden.usual)
        )
        chances = self.problem.detection.redraw(self.rng, hidden.detection, misses)
        self.hidden = hidden._replace(detection=chances, usual=log_odds_present(states))

    def fork(self, seed: np.random.SeedSequence) -> Chain:
        """A copy that goes its own way."""
        constants = self.problem, *self.problem.history[:3], self.hidden
        twin = deepcopy(self, {id(constant): constant for constant in constants})
        twin.rng = np.random.default_rng(seed)
        return twin

    def observed_fit(self) -> Floats:
        """The log-likelihood of each surveyed outcome, whatever the state that it may hide."""
        survey, cells, table = self.problem.survey, self.cells, self.likelihood.table
        ends, point = survey.starts + 1, cells.point.clip(0, GRID_POINTS - 1).astype(np.uint8)
        recorded, detection = survey.states[ends].T, self.hidden.detection[:, None]
        if (detection == 1).all():
            return table[cells.slot, point][recorded != BLANK]
        present = table[cells.slot | 1, point] + xlog1py(survey.misses[ends].T, -detection)
        present += xlogy(survey.sightings[ends].T, detection)
        absent = np.where(recorded == 0, table[cells.slot & ~1, point], -np.inf)
        return np.logaddexp(present, absent)[recorded != BLANK]

    def snapshot(self) -> Snapshot:
        graph, factors, hidden = self.graph, self.factors, self.hidden
        by_target = graph.labels.transpose(1, 0, 2)
        edges = np.nonzero(by_target)
        learned = zip(factors.scores, factors.groups, strict=True)
        return Snapshot(
            edges=np.column_stack([*edges, by_target[edges]]),
            units=graph.units.transpose(1, 0, 2)[edges],
            leak=graph.leak.copy(),
            shared=self.likelihood.shared.copy(),
            scores=tuple(scores[:groups].copy() for scores, groups in learned if groups),
            loadings=factors.loadings.copy(),
            slopes=self.history.slopes.copy(),
            hidden=self.cells.states[hidden.rows, hidden.variables],
            detection=hidden.detection,
            occupancy=expit(hidden.usual),
            frequency=graph.frequency.copy(),
            level=graph.level.copy(),
            order_odds=graph.order_odds.copy(),
            leak_prior=np.exp(graph.leak_prior),
        )


def _rate(outcome: Ints, counted: np.ndarray) -> Floats:
    return ((outcome * counted).sum(axis=1) + 0.5) / (counted.sum(axis=1) + 1)


def _first_guess(survey: Survey, rng: np.random.Generator) -> Ints:
    """The states, with each blank set to the site's last observation, or else drawn."""
    blank = survey.states == BLANK
    if not blank.any():
        return survey.states.astype(np.uint8, order="C")
    last = pd.DataFrame(np.where(blank, np.float32("nan"), survey.states))
    guess = last.groupby(survey.site).ffill().to_numpy()
    drawn = rng.random(guess.shape, np.float32) < survey.occupancy
    return np.where(np.isnan(guess), drawn, guess).astype(np.uint8, order="C")


def _first_factors(problem: Problem, residual: Floats) -> Factors:
    """Site and time factors from the main axes of the residuals; covariate slopes at 0."""
    variables, transitions = residual.shape
    parts: list[tuple[Ints, int, Floats, Floats]] = []
    for group, size, rank in (
        (problem.site, len(problem.survey.sites), problem.site_factors),
        (problem.time, int(problem.time.max()) + 1, problem.time_factors),
    ):
        members = csr_array(
            (np.ones(transitions), (group, np.arange(transitions))), (size, transitions)
        )
        means = members @ residual.T / (members.sum(axis=1)[:, None] + 5)
        left, strength, right = np.linalg.svd(means, full_matrices=False)
        # Near a chance of one half, the log odds move four times as far as the chance.
        scale = 4 * POINTS_PER_LOGIT * strength / np.sqrt(size)
        parts += [
            (group, size, left[:, k] * np.sqrt(size), right[k] * scale[k]) for k in range(rank)
        ]
    parts += [(np.arange(transitions), 0, row, np.zeros(variables)) for row in problem.measured]

    scores = np.zeros((len(parts), max(transitions, len(problem.survey.sites))))
    for row, part in zip(scores, parts, strict=True):
        row[: len(part[2])] = part[2]
    loadings = np.array([part[3] for part in parts]).reshape(-1, variables)
    acts, first = np.ones(loadings.shape, bool), problem.site_factors + problem.time_factors
    acts[first : first + problem.acts.shape[1]] = problem.acts.T
    return Factors(
        group=np.array([part[0] for part in parts], np.int64).reshape(-1, transitions),
        groups=np.array([part[1] for part in parts], np.int64),
        scores=scores,
        loadings=loadings,
        acts=acts,
        mean=loadings.mean(axis=1),
        spread=loadings.std(axis=1) + 0.5,
    )
