"""What is kept of one state of a chain."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from pgmpy_ldbn._arrays import Floats, Ints, float32
from pgmpy_ldbn.core.context.years import FORGOTTEN
from pgmpy_ldbn.core.dynamics import Dynamics, edge_effects
from pgmpy_ldbn.data.survey import share_present
from pgmpy_ldbn.learn.bayesian.cells import graph_dynamics, grid_context
from pgmpy_ldbn.learn.bayesian.chain import Chain
from pgmpy_ldbn.learn.bayesian.state import GRID_POINTS, POINTS_PER_LOGIT

EFFECT_ROWS = 400  # transitions that one draw's effect is the mean of, with an error of about 0.01


class OwnEffects(NamedTuple):
    effect: Floats  # [variable, series, time], for the last times
    scale: Floats  # [variable]
    persistence: Floats  # [variable]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Context is in log odds."""

    dynamics: Dynamics  # see `graph_dynamics`
    effects: Floats  # [edge]
    fit: float  # the mean log-likelihood of a record
    units: Ints  # [edge]
    leak: Ints  # [phase, variable]: a point
    fine_leak: Floats  # the same as a chance, off the grid
    shared: Floats
    site_scores: Floats  # [factor, site]
    year_scores: Floats  # [factor, time]
    survey_size: float
    survey_persistence: float
    own: tuple[OwnEffects, ...]  # by site, by time, and by station and time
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

    @classmethod
    def of(cls, chain: Chain, points: Floats) -> Snapshot:
        problem, graph, factors, cells = chain.problem, chain.graph, chain.factors, chain.cells
        likelihood, design = chain.likelihood, problem.design
        dynamics = graph_dynamics(likelihood, cells, graph)
        rng = chain.rng.spawn(1)[0]  # so that taking a snapshot does not change the chain
        rows = np.sort(rng.choice(cells.starts, min(EFFECT_ROWS, len(cells.starts)), replace=False))
        context = grid_context(likelihood, cells, points).take(rows, axis=2)
        log_odds = np.interp(
            graph.leak + graph.fraction, range(GRID_POINTS), logit(likelihood.leaks)
        )
        return cls(
            dynamics=dynamics,
            effects=edge_effects(dynamics, cells.states[rows].astype(float), context),
            fit=float(np.nanmean(chain.observed_fit())),
            units=graph.units[dynamics.edges],
            leak=graph.leak.copy(),
            fine_leak=expit(log_odds),
            shared=likelihood.shared.copy(),
            site_scores=factors.scores[design.kinds["sites"], : len(problem.survey.sites)].copy(),
            year_scores=factors.scores[design.kinds["years"], : len(design.steps)].copy(),
            survey_size=float(factors.surveys.shape[0]) / POINTS_PER_LOGIT,
            survey_persistence=float(factors.surveys.shape[1] * factors.surveys.follows.any()),
            own=tuple(
                OwnEffects(
                    float32(each.effect[..., -FORGOTTEN:] / POINTS_PER_LOGIT),
                    each.scale / POINTS_PER_LOGIT,
                    each.persistence.copy(),
                )
                for each in factors.effects
            ),
            loadings=factors.loadings / POINTS_PER_LOGIT,
            slopes=chain.history.slopes.copy(),
            unseen=chain.states[problem.unseen],
            last_states=chain.states[problem.survey.last_surveys],
            detection=chain.detection,
            occupancy=share_present(chain.states),
            frequency=graph.frequency.copy(),
            level=graph.level.copy(),
            order_odds=graph.order_odds.copy(),
            leak_prior=np.exp(graph.leak_prior),
        )
