"""From the sampler's snapshots to what the later steps and the model need."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.core.context.history import HISTORY
from pgmpy_ldbn.core.gate import LABELS
from pgmpy_ldbn.data.survey import BLANK
from pgmpy_ldbn.learn.bayesian.chain import Snapshot
from pgmpy_ldbn.learn.bayesian.problem import Problem
from pgmpy_ldbn.learn.bayesian.state import (
    FORWARD,
    GRID_LOG_ODDS,
    MINUS,
    PLUS,
    POINTS_PER_LOGIT,
    STRONG,
    WEAK,
)
from pgmpy_ldbn.learn.cases import Cases
from pgmpy_ldbn.model.parameters import Key, Parameters
from pgmpy_ldbn.model.record import Convergence, Effects, SiteContexts

IMPUTATIONS = 8
MIXED = 0.1  # a strength with a smaller share of the edges is not told apart


@dataclass(frozen=True, eq=False)
class Posterior:
    problem: Problem
    join: int
    lead: float | None  # of the logistic response, in standard errors, if the data chose
    probability: Floats  # [phase, target, source, label]
    snapshots: tuple[Snapshot, ...]
    convergence: tuple[Convergence, ...]

    def mean(self, name: str) -> Floats:
        """The mean of one field of the snapshots."""
        return np.mean([getattr(snapshot, name) for snapshot in self.snapshots], axis=0)

    def labels(self, snapshot: Snapshot) -> Ints:
        """[phase, target, source]."""
        labels = np.zeros(self.probability.shape[:3], np.int8)
        labels[tuple(snapshot.edges.T[[1, 0, 2]])] = snapshot.edges[:, 3]
        return labels

    @cached_property
    def units(self) -> Floats:
        """[phase, target, source]: each edge's mean strength, in the draws that have it."""
        total, draws = np.zeros((2, *self.probability.shape[:3]), np.float32)
        for snapshot in self.snapshots:
            edges = tuple(snapshot.edges.T[[1, 0, 2]])
            total[edges] += snapshot.units
            draws[edges] += 1
        return np.where(draws > 0, total / np.maximum(draws, 1), STRONG)

    def with_strengths(self, labels: Ints) -> Ints:
        """A graph with its weak edges marked, where both strengths are clearly in use."""
        marked = labels.copy()
        for phase, label in product(range(2), (PLUS, MINUS)):
            edges = labels[phase] == label
            weak = edges & (self.units[phase] < (WEAK + STRONG) / 2)
            if MIXED < weak.sum() / max(edges.sum(), 1) < 1 - MIXED:
                marked[phase, weak] += len(LABELS)
        return marked

    def edge_costs(self, phase: Ints, target: Ints, source: Ints) -> Floats:
        """[edge, label]: minus the log prior odds given the rest of the graph, averaged."""
        dyads, digit = self.problem.dyads, np.array(FORWARD)[phase, None]
        costs = np.zeros((len(phase), 2))
        for snapshot in self.snapshots:
            labels = self.labels(snapshot)
            code, label = dyads.codes(labels)[target, source, None], labels[phase, target, source]
            own, kinds = (
                dyads.kind[code],
                dyads.kind[code + (np.arange(3) - label[:, None]) * digit],
            )
            weights = np.log(snapshot.frequency[kinds] - (kinds == own) * dyads.share[own])
            costs += weights[:, :1] - weights[:, 1:]
            upward = snapshot.level[source] < snapshot.level[target]
            costs[:, 0] -= phase * np.log(snapshot.order_odds[upward.astype(int)])
        return costs / len(self.snapshots)

    @cached_property
    def _slopes(self) -> list[Floats]:
        learned = self.problem.site_factors + self.problem.time_factors
        slopes = np.array([s.loadings[learned:] for s in self.snapshots]) / POINTS_PER_LOGIT
        return np.split(slopes, [len(self.problem.survey.covariates)], axis=1)

    @property
    def covariate_slopes(self) -> Floats:
        """[snapshot, binary covariate, variable], in log odds."""
        return self._slopes[0]

    @property
    def measure_slopes(self) -> Floats:
        """[snapshot, measure, variable], in log odds."""
        return self._slopes[1]

    @cached_property
    def _group_effects(self) -> tuple[Floats, Floats]:
        """[variable, site] and [variable, time]: the mean effects, in log odds."""
        problem, effects = self.problem, []
        for first, rank, size in (
            (0, problem.site_factors, len(problem.survey.sites)),
            (problem.site_factors, problem.time_factors, problem.time.max() + 1),
        ):
            effect = np.zeros((len(problem.survey.variables), size))
            for s in self.snapshots if rank else ():
                effect += s.loadings[first : first + rank].T @ s.scores[first : first + rank]
            effects.append((effect / (len(self.snapshots) * POINTS_PER_LOGIT)).astype(np.float32))
        return effects[0], effects[1]

    @cached_property
    def cases(self) -> Cases:
        """Each transition with its mean context; one with blanks comes once per guess."""
        survey, hidden = self.problem.survey, self.problem.hidden
        starts, blank = survey.starts, np.isin(np.arange(len(survey)), hidden.rows)
        partial = blank[starts] | blank[starts + 1]
        transition = [np.flatnonzero(~partial)]
        ends = [survey.states[starts[transition[0], None] + (0, 1)]]
        if partial.any():
            states = survey.states.copy()
            for pick in np.linspace(0, len(self.snapshots) - 1, IMPUTATIONS).astype(int):
                states[hidden.rows, hidden.variables] = self.snapshots[pick].hidden
                transition.append(np.flatnonzero(partial))
                ends.append(states[starts[partial, None] + (0, 1)])
        case = np.concatenate(transition)
        before, after = np.concatenate(ends).transpose(1, 2, 0).copy()

        context = np.where(before, *(self._context(phase)[:, case] for phase in (1, 0)))
        weight = np.where(partial[case], 1 / IMPUTATIONS, 1.0)
        return Cases(before, after, survey.conditions[starts[case]].T, weight, context)

    def _context(self, phase: int) -> Floats:
        """[variable, transition]: the mean context in log odds, were the variable in this phase."""
        problem, (by_site, by_time) = self.problem, self._group_effects
        slopes = (self.mean("slopes")[:, phase] / POINTS_PER_LOGIT).astype(np.float32)
        measurements = problem.survey.measurements[problem.survey.starts]
        context = by_site[:, problem.site] + by_time[:, problem.time]
        context += (measurements @ self.measure_slopes.mean(axis=0)).T
        context += np.tensordot(slopes, problem.history.features, 1)
        return context - (slopes @ problem.history.centre[..., phase])[:, None]

    def site_contexts(self) -> SiteContexts:
        """How far each site's mean leak and occupancy are from those of all sites."""
        survey, cases = self.problem.survey, self.cases
        leaks = np.mean([GRID_LOG_ODDS[s.leak] for s in self.snapshots], axis=0)[..., None]
        shifts = []
        for phase, leak in enumerate(leaks):
            weights = cases.weight * (cases.before == phase) + 1e-9
            typical = np.average(expit(leak + cases.context), axis=1, weights=weights)
            by_site = pd.DataFrame(expit(leak + self._context(phase)).T).groupby(self.problem.site)
            shift = logit(by_site.mean().reindex(range(len(survey.sites)))) - logit(typical)
            shifts.append(shift.fillna(0).to_numpy(np.float32))
        seen, looked = (
            pd.DataFrame(cells).groupby(survey.site).sum().to_numpy()
            for cells in (survey.states == 1, survey.states != BLANK)
        )
        occupancy = (seen + survey.occupancy) / (looked + 1)
        lift = (logit(occupancy) - logit(survey.occupancy)).astype(np.float32)
        return SiteContexts(survey.sites, np.stack(shifts, axis=2), lift)

    def effects(self) -> Effects:
        slopes, first = self.measure_slopes.copy(), 0
        for scale in self.problem.survey.layout.scales:
            own, first = slopes[:, first : first + len(scale.measures)], first + len(scale.measures)
            if scale.levels:  # only the differences between points count: show them from their mean
                own -= np.average(own, axis=1, weights=scale.means, keepdims=True)
        spread = 1.96 * slopes.std(axis=0)[..., None] * (0, -1, 1)
        return Effects(
            self.problem.survey.measures,
            self.problem.survey.variables,
            slopes.mean(axis=0)[..., None] + spread,
        )

    def detection(self) -> Parameters:
        """The chances of detection that were learned, and the occupancy that they imply."""
        problem, values, intervals = self.problem, {}, {}
        draws = np.array([snapshot.detection for snapshot in self.snapshots])
        for name, known, own, occupancy in zip(
            problem.survey.variables,
            problem.detection.known,
            draws.T,
            self.mean("occupancy"),
            strict=True,
        ):
            if known != 1:
                values[Key("initial", variable=name)] = float(occupancy)
            if np.isnan(known):
                key, (low, high) = Key("detection", variable=name), np.quantile(own, [0.025, 0.975])
                values[key], intervals[key] = float(own.mean()), (float(low), float(high))
        return Parameters(values, intervals)

    def context_spreads(self) -> dict[str, float]:
        """Each term's standard deviation over the transitions, in log odds."""
        problem, spreads = self.problem, {}
        ranks = problem.site_factors, problem.time_factors
        for name, rank, effect in zip(("sites", "times"), ranks, self._group_effects, strict=True):
            if rank:
                spreads[f"good and bad {name}"] = float(np.sqrt(effect.var(axis=1).mean()))
        slopes = self.mean("slopes").mean(axis=1) / POINTS_PER_LOGIT
        for name, slope, feature in zip(HISTORY, slopes, problem.history.features, strict=True):
            spreads[f"own occupancy: {name}"] = float(slope * np.sqrt(feature.var(axis=1).mean()))
        return spreads
