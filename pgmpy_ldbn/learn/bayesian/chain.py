"""One Markov chain: its state, its sweep, and how it fits the survey."""

from __future__ import annotations

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints, float32
from pgmpy_ldbn.core.detection import log_likelihoods, log_missed
from pgmpy_ldbn.core.hidden import Hidden
from pgmpy_ldbn.data.survey import BLANK
from pgmpy_ldbn.learn.bayesian import prior, start
from pgmpy_ldbn.learn.bayesian.cells import cell_chances, place_cells, points_by_phase
from pgmpy_ldbn.learn.bayesian.moves.linear import Linear
from pgmpy_ldbn.learn.bayesian.moves.scoring import Scratch
from pgmpy_ldbn.learn.bayesian.moves.sweeps import run_sweeps
from pgmpy_ldbn.learn.bayesian.moves.traps import shed_helpers
from pgmpy_ldbn.learn.bayesian.problem import Problem
from pgmpy_ldbn.learn.bayesian.state import (
    GRID_POINTS,
    PATTERN_STRIDE,
    Cells,
    Likelihood,
    grid_leaks,
)
from pgmpy_ldbn.learn.bayesian.suspects import NO_SUSPECTS


class Chain:
    def __init__(self, problem: Problem, join: int, seed: np.random.SeedSequence) -> None:
        self.problem, self.rng = problem, np.random.default_rng(seed)
        survey, variables = problem.survey, len(problem.survey.variables)
        states = start.first_states(survey, self.rng)
        before, after = states[survey.starts].T, states[survey.starts + 1].T
        rates = np.array([_rate(after, before == phase) for phase in range(2)])
        self.graph = start.first_graph(problem, rates, self.rng)
        self.history = problem.history._replace(slopes=problem.history.slopes.copy())
        self.factors = start.first_factors(problem, states, self.rng)
        nodes = np.hstack([states, survey.conditions == 1])
        self.cells = Cells(
            np.pad(nodes, ((0, 0), (0, -nodes.shape[1] % 8))).astype(np.int8, order="C"),
            survey.starts,
            problem.design.ends,
            np.ascontiguousarray(problem.pattern),
            np.zeros(states.T.shape, np.int32),
            np.zeros(states.T.shape, np.float32),
        )
        self.detection = problem.detection.first_guess()
        self.hidden = self._hidden()

        slots = 2 * len(problem.patterns) * PATTERN_STRIDE
        self.likelihood = Likelihood(
            join=join,
            least_rho=prior.LEAST_RHO[join] if problem.searching else prior.SMALLEST_MULTIPLIER,
            rho_prior=prior.RHO[join],
            leaks=grid_leaks(len(survey.starts)),
            patterns=problem.patterns,
            shared=start.first_shared(problem, self.rng),
            free=np.isnan(problem.shared),
            table=np.zeros((slots, GRID_POINTS), np.float32),
            ready=np.zeros(slots // 2, bool),
        )
        place_cells(self.likelihood, self.cells, self.graph, self.points())
        self.histogram = np.zeros((slots, GRID_POINTS), np.int32)
        self.scratch = Scratch.allocate(self.cells)
        self.tally = np.zeros((2, variables, 2, variables), np.float32)
        chances = cell_chances(self.likelihood.table, self.cells)
        self.linear = Linear.of(self.likelihood, self.cells, self.graph, self.factors, chances)
        self.suspects = NO_SUSPECTS

    def sweep(self, count: int = 1) -> None:
        learns_detection = np.isnan(self.problem.detection.known).any()
        for batch in [1] * count if learns_detection else [count]:
            run_sweeps(
                batch,
                self.rng,
                self.linear,
                self.problem.graph_rules,
                self.history,
                self.hidden,
                prior.leak_shapes(self.likelihood.join, self.problem.searching),
                *self.suspects,
                self.scratch,
                self.histogram,
                self.tally,
            )
            if learns_detection:
                missed = (self.problem.survey.misses * self.states).sum(axis=0)
                self.detection = self.problem.detection.redraw(self.rng, self.detection, missed)
                self.hidden.evidence[:] = self._evidence()

    def escape_traps(self) -> None:
        shed_helpers(self.likelihood, self.cells, self.graph, self.problem.graph_rules)

    @property
    def states(self) -> Ints:
        return self.cells.states[:, : len(self.cells.slot)]

    def points(self) -> Floats:
        return points_by_phase(self.cells.ends, self.graph, self.history, self.factors)

    def residuals(self) -> Floats:
        """[phase, variable, transition]: each outcome less its chance, or 0 in the other phase."""
        left = float32(self.cells.slot & 1) - cell_chances(self.likelihood.table, self.cells)
        count, survival = len(self.cells.starts), len(self.likelihood.table) // 2
        present = self.cells.slot[:, :count] >= survival
        return left[:, :count] * np.stack([~present, present])

    def tune(self, suspects: tuple[Ints, int]) -> None:
        """Between stages: see `list_suspects`."""
        self.suspects = suspects
        self.linear.chance[:] += cell_chances(self.likelihood.table, self.cells)
        self.linear.chance[:] /= 2

    def _evidence(self) -> Floats:
        misses = self.problem.survey.misses[: None if self.problem.unseen.any() else 0]
        return misses * log_missed(self.detection, 1).clip(min=-700)

    def _hidden(self) -> Hidden:
        """The move sets the chances of the first surveys, which are only marked here."""
        evidence, survey = self._evidence(), self.problem.survey
        forced = np.where(np.isin(np.arange(len(evidence)), survey.starts + 1), np.nan, 0.5)
        unseen = self.problem.unseen[: len(evidence)]
        return Hidden.of(forced[:, None].repeat(unseen.shape[1], 1), evidence, unseen, ~unseen)

    def observed_fit(self) -> Floats:
        """[variable, cell]: its record's log-likelihood, whatever it hides; NaN if blank."""
        survey, cells, table = self.problem.survey, self.cells, self.likelihood.table
        ends, point = cells.ends, cells.point.clip(0, GRID_POINTS - 1).astype(np.uint8)
        recorded, detection = survey.states[ends].T, self.detection[:, None]
        if (detection == 1).all():
            return np.where(recorded == BLANK, np.nan, table[cells.slot, point])
        absent, present = log_likelihoods(
            detection, survey.sightings[ends].T, survey.misses[ends].T
        )
        absent = absent + table[cells.slot & ~1, point]
        present = present + table[cells.slot | 1, point]
        return np.where(recorded == BLANK, np.nan, np.logaddexp(present, absent))


def _rate(outcome: Ints, counted: np.ndarray) -> Floats:
    return ((outcome * counted).sum(axis=1) + 0.5) / (counted.sum(axis=1) + 1)
