"""What the chains gathered, in the sampler's own units."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn.core.context.effort import Effort
from pgmpy_ldbn.core.context.history import HISTORY, History
from pgmpy_ldbn.core.context.seasons import Seasons
from pgmpy_ldbn.core.context.sites import Habitats, Sites
from pgmpy_ldbn.core.context.stations import Spells
from pgmpy_ldbn.core.context.surveys import Surveys
from pgmpy_ldbn.core.context.years import Trends, Years
from pgmpy_ldbn.core.gate import LABELS
from pgmpy_ldbn.core.posterior import Convergence
from pgmpy_ldbn.learn.bayesian.problem import Problem
from pgmpy_ldbn.learn.bayesian.snapshot import Snapshot
from pgmpy_ldbn.learn.bayesian.state import FORWARD, MINUS, PLUS, POINTS_PER_LOGIT, STRONG, WEAK

IMPUTATIONS = 8
MIXED = 0.1  # a strength with a smaller share of the edges is not told apart


@dataclass(frozen=True, eq=False)
class Sample:
    problem: Problem
    join: int
    probability: Floats  # [phase, target, source, label]
    disputed: Bools  # the same: the chains disagree, and one of them would leave it out
    chains: tuple[tuple[Snapshot, ...], ...]
    context: Floats  # [phase, variable, cell]: its mean, in points
    convergence: tuple[Convergence, ...]

    @property
    def snapshots(self) -> list[Snapshot]:
        return [snapshot for chain in self.chains for snapshot in chain]

    def each(self, name: str) -> Floats:
        """[snapshot, ...]: one field of the snapshots."""
        return np.array([getattr(snapshot, name) for snapshot in self.snapshots])

    def mean(self, name: str) -> Floats:
        return self.each(name).mean(axis=0)

    def labels(self, snapshot: Snapshot) -> Ints:
        """[phase, target, source]."""
        labels = np.zeros(self.probability.shape[:3], np.int8)
        labels[snapshot.dynamics.edges] = np.where(snapshot.dynamics.helps, PLUS, MINUS)
        return labels

    @cached_property
    def units(self) -> Floats:
        """[phase, target, source]: each edge's mean strength, in the draws that have it."""
        total, draws = np.zeros((2, *self.probability.shape[:3]), np.float32)
        for snapshot in self.snapshots:
            total[snapshot.dynamics.edges] += snapshot.units
            draws[snapshot.dynamics.edges] += 1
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
            own = dyads.kind[code]
            kinds = dyads.kind[code + (np.arange(3) - label[:, None]) * digit]
            weights = np.log(snapshot.frequency[kinds] - (kinds == own) * dyads.share[own])
            costs += weights[:, :1] - weights[:, 1:]
            upward = snapshot.level[source] < snapshot.level[target]
            costs[:, 0] -= phase * np.log(snapshot.order_odds[upward.astype(int)])
        allowed = self.problem.graph_rules.allowed[phase, target, PLUS:, source]
        return costs / len(self.snapshots) - np.log(np.where(allowed > 0, allowed, 1))

    @property
    def covariate_slopes(self) -> Floats:
        """[snapshot, binary covariate, variable], in log odds."""
        return self.each("loadings")[:, self.problem.design.kinds["binary"]]

    @cached_property
    def transitions(self) -> tuple[Ints, Ints, Floats]:
        """Each case's transition, its states [before or after, variable, case], and its weight.

        A transition with an unseen state is a case once for each of a few guesses.
        """
        survey, unseen = self.problem.survey, self.problem.unseen
        ends, states = survey.starts[:, None] + (0, 1), survey.states.copy()
        guessed = np.asarray(unseen.any(axis=1))[ends].sum(axis=1) > 0
        cases, pairs = [np.flatnonzero(~guessed)], [states[ends[~guessed]]]
        for snapshot in self.snapshots[:: len(self.snapshots) // IMPUTATIONS]:
            states[unseen] = snapshot.unseen
            cases.append(np.flatnonzero(guessed))
            pairs.append(states[ends[guessed]])
        case = np.concatenate(cases)
        weight = np.where(guessed[case], 1 / (len(cases) - 1), 1.0)
        return case, np.concatenate(pairs).transpose(1, 2, 0).copy(), weight

    def context_spreads(self) -> dict[str, float]:
        """Each term's standard deviation over the transitions, in log odds."""
        design, loadings, variances = self.problem.design, self.each("loadings"), {}
        for term, kind in (Sites, "site"), (Years, "year"):
            own, scores = loadings[:, design.kinds[f"{kind}s"]], self.each(f"{kind}_scores")
            variances[term.name] = (
                np.tensordot(own / len(own), scores, ([0, 1], [0, 1])).var(1),
                own,
            )
        for k, name in enumerate((Habitats.name, Trends.name, Spells.name)):
            effect = np.mean([snapshot.own[k].effect for snapshot in self.snapshots], axis=0)
            variances[name] = effect.var(axis=(1, 2)), effect
        for name, kind in (Seasons.name, "seasons"), (Effort.name, "effort"):
            own = loadings[:, design.kinds[kind]].mean(axis=0)
            covariance = np.cov(design.measured[kind]) if own.size else np.zeros((0, 0))
            variances[name] = (own * (covariance @ own)).sum(axis=0), own
        own = self.each("survey_size")
        variances[Surveys.name] = own**2, own
        spreads = {
            name: float(np.sqrt(variance.mean()))
            for name, (variance, coefficients) in variances.items()
            if coefficients.size
        }
        slopes, features = self.mean("slopes").mean(axis=1), self.problem.history.features
        for name, slope, feature in zip(HISTORY, slopes / POINTS_PER_LOGIT, features, strict=False):
            spreads[f"{History.name}: {name}"] = float(slope * np.sqrt(feature.var(axis=1).mean()))
        return spreads
