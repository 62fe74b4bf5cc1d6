"""One Markov chain: its starting point, its sweep, and snapshots of it."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.core.context.term import totals_by
from pgmpy_ldbn.core.context.years import FORGOTTEN
from pgmpy_ldbn.core.detection import log_likelihoods, log_missed
from pgmpy_ldbn.core.dynamics import Dynamics, edge_effects
from pgmpy_ldbn.core.gate import LOGISTIC
from pgmpy_ldbn.core.hidden import Hidden
from pgmpy_ldbn.data.survey import BLANK, Survey, share_present
from pgmpy_ldbn.learn.bayesian.cells import (
    graph_dynamics,
    grid_context,
    off_grid,
    place_cells,
    points_by_phase,
)
from pgmpy_ldbn.learn.bayesian.moves.leaks import leak_shapes
from pgmpy_ldbn.learn.bayesian.moves.scoring import Scratch
from pgmpy_ldbn.learn.bayesian.moves.sweeps import run_sweeps
from pgmpy_ldbn.learn.bayesian.moves.traps import shed_helpers
from pgmpy_ldbn.learn.bayesian.moves.trends import LOG_SCALE, PERSISTENCES
from pgmpy_ldbn.learn.bayesian.moves.trophic import LEVELS
from pgmpy_ldbn.learn.bayesian.problem import Problem
from pgmpy_ldbn.learn.bayesian.state import (
    CEILING,
    GRID_POINTS,
    MAX_PARENTS,
    PATTERN_STRIDE,
    POINTS_PER_LOGIT,
    STRONG,
    WEAK,
    Cells,
    Factors,
    Graph,
    Likelihood,
    Trends,
    grid_leaks,
    nearest_point,
)

LEAST_RHO, LEAST_LOGISTIC_RHO = 0.15, 0.25
EFFECT_ROWS = 400  # transitions that one draw's effect is the mean of, with an error of about 0.01


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One state of a chain. Context is in the sampler's own units."""

    dynamics: Dynamics  # see `graph_dynamics`
    effects: Floats  # [edge]
    units: Ints  # [edge]
    leak: Ints  # [phase, variable]: a point
    fine_leak: Floats  # the same as a chance, off the grid
    shared: Floats
    site_scores: Floats  # [factor, site]
    year_scores: Floats  # [factor, time]
    trend: Floats  # [variable, time], for the last times
    trend_scale: Floats  # [variable]
    trend_persistence: Floats  # [variable]
    loadings: Floats  # [factor, variable]
    slopes: Floats  # [feature, phase]
    unseen: Ints  # the states that are redrawn
    last_states: Ints  # [site, variable]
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
        self.factors = _first_factors(problem, after - np.take_along_axis(rates.T, before, axis=1))
        nodes = np.hstack([states, survey.conditions == 1])
        self.cells = Cells(
            np.pad(nodes, ((0, 0), (0, -nodes.shape[1] % 8))).astype(np.int8, order="C"),
            survey.starts,
            np.ascontiguousarray(problem.pattern),
            np.zeros(before.shape, np.int32),
            np.zeros(before.shape, np.float32),
        )
        self.detection, self.occupancy = problem.detection.first_guess(), survey.occupancy
        self.hidden = self._hidden()

        slots, free = 2 * len(problem.patterns) * PATTERN_STRIDE, np.isnan(problem.shared)
        start = np.where(np.arange(free.shape[1]) < CEILING, 0.6, 0.95)
        table, ready = np.zeros((slots, GRID_POINTS), np.float32), np.zeros(slots // 2, bool)
        shared = np.where(free, start, problem.shared)
        leaks = grid_leaks(len(survey.starts))
        least = problem.searching * (LEAST_LOGISTIC_RHO if join == LOGISTIC else LEAST_RHO)
        self.likelihood = Likelihood(
            join, least, leaks, problem.patterns, shared, free, table, ready
        )
        place_cells(self.likelihood, self.cells, self.graph, self.points())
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
                leak_shapes(self.likelihood.join, self.problem.searching),
                self.scratch,
                self.histogram,
                self.tally,
            )
            if learns_detection:
                self._move_detection()

    def escape_traps(self) -> None:
        shed_helpers(self.likelihood, self.cells, self.graph, self.problem.graph_rules)

    @property
    def states(self) -> Ints:
        return self.cells.states[:, : len(self.cells.slot)]

    def points(self) -> Floats:
        return points_by_phase(self.graph, self.history, self.factors)

    def _hidden(self) -> Hidden:
        survey = self.problem.survey
        rows = np.arange(len(survey) if self.problem.unseen.any() else 0)
        forced = np.where(np.isin(rows, survey.starts + 1)[:, None], np.nan, self.occupancy)
        evidence, unseen = log_missed(self.detection, survey.misses[rows]), self.problem.unseen
        return Hidden.of(forced, evidence, unseen[rows], ~unseen[rows])

    def _move_detection(self) -> None:
        misses, hidden = self.problem.survey.misses, self.hidden
        missed = (misses * self.states).sum(axis=0)
        self.detection = self.problem.detection.redraw(self.rng, self.detection, missed)
        self.occupancy = share_present(self.states)
        if len(hidden.runs):
            hidden.evidence[:] = misses * log_missed(self.detection, 1).clip(min=-700)
            hidden.forced[~np.isnan(hidden.forced[:, 0])] = self.occupancy

    def fork(self, seed: np.random.SeedSequence) -> Chain:
        """A copy that goes its own way."""
        constants = self.problem, *self.problem.history[:3], self.hidden.role
        twin = deepcopy(self, {id(constant): constant for constant in constants})
        twin.rng = np.random.default_rng(seed)
        return twin

    def observed_fit(self) -> Floats:
        """The log-likelihood of each surveyed outcome, whatever the state that it may hide."""
        survey, cells, table = self.problem.survey, self.cells, self.likelihood.table
        ends, point = survey.starts + 1, cells.point.clip(0, GRID_POINTS - 1).astype(np.uint8)
        recorded, detection = survey.states[ends].T, self.detection[:, None]
        if (detection == 1).all():
            return table[cells.slot, point][recorded != BLANK]
        absent, present = log_likelihoods(
            detection, survey.sightings[ends].T, survey.misses[ends].T
        )
        absent = absent + table[cells.slot & ~1, point]
        present = present + table[cells.slot | 1, point]
        return np.logaddexp(present, absent)[recorded != BLANK]

    def snapshot(self, points: Floats) -> Snapshot:
        problem, graph, factors, cells = self.problem, self.graph, self.factors, self.cells
        dynamics = graph_dynamics(self.likelihood, cells, graph)
        rng = self.rng.spawn(1)[0]  # so that taking a snapshot does not change the chain
        rows = np.sort(rng.choice(cells.starts, min(EFFECT_ROWS, len(cells.starts)), replace=False))
        context = grid_context(self.likelihood, cells, points).take(rows, axis=2)
        offsets = off_grid(rng, self.likelihood.table, cells) / POINTS_PER_LOGIT
        offsets *= problem.graph_rules.fixed_leak < 0
        sites, years = np.split(factors.scores, [problem.site_factors])
        return Snapshot(
            dynamics=dynamics,
            effects=edge_effects(dynamics, cells.states[rows].astype(float), context),
            units=graph.units[dynamics.edges],
            leak=graph.leak.copy(),
            fine_leak=expit(logit(self.likelihood.leaks[graph.leak]) + offsets),
            shared=self.likelihood.shared.copy(),
            site_scores=sites[:, : len(problem.survey.sites)].copy(),
            year_scores=years[: problem.time_factors, : len(problem.steps)].copy(),
            trend=factors.trends.effect[:, -FORGOTTEN:].astype(np.float32),
            trend_scale=factors.trends.scale.copy(),
            trend_persistence=factors.trends.persistence.copy(),
            loadings=factors.loadings.copy(),
            slopes=self.history.slopes.copy(),
            unseen=self.states[problem.unseen],
            last_states=self.states[problem.survey.last_surveys],
            detection=self.detection,
            occupancy=self.occupancy,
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
        (problem.time, len(problem.steps), problem.time_factors),
    ):
        means = totals_by(group, residual, size).T / (
            np.bincount(group, minlength=size)[:, None] + 5
        )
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
    # With one site, a variable's history says the same. With one time, its leak does.
    drifting = variables if problem.site_factors and problem.time_factors else 0
    return Factors(
        group=np.array([part[0] for part in parts], np.int64).reshape(-1, transitions),
        groups=np.array([part[1] for part in parts], np.int64),
        scores=scores,
        loadings=loadings,
        acts=acts,
        mean=loadings.mean(axis=1),
        spread=loadings.std(axis=1) + 0.5,
        trends=Trends(
            time=problem.time,
            effect=np.zeros((drifting, len(problem.steps))),
            scale=np.full(drifting, np.exp(LOG_SCALE)),
            persistence=np.full(drifting, PERSISTENCES[2]),
            log_median=np.array([LOG_SCALE]),
        ),
    )
