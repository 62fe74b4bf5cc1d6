"""One-step forecasts for the rows of a survey."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn._compile import compiled
from pgmpy_ldbn.data.survey import BLANK, Survey
from pgmpy_ldbn.model.dynamics import Dynamics, step_chances
from pgmpy_ldbn.model.history import history_features


class Draw(NamedTuple):
    """One network with its context. Its nodes are the variables, then the covariates."""

    dynamics: Dynamics
    history_slopes: Floats  # [phase, feature]
    site_scores: Floats  # [site, factor], where 0 is the average site
    site_loadings: Floats  # [variable, factor]

    @classmethod
    def without_context(cls, dynamics: Dynamics, variables: int) -> Draw:
        return cls(dynamics, np.zeros((2, 0)), np.zeros((0, 0)), np.zeros((variables, 0)))


@dataclass(frozen=True, eq=False)
class Forecaster:
    """Averages the forecasts of its draws."""

    variables: tuple[str, ...]
    draws: tuple[Draw, ...]
    initial: Floats  # [node]: the belief about a blank in a site's first row
    sites: tuple[str, ...] = ()  # those with site scores
    usual: Floats | None = None  # [variable]: the occupancy that history is compared with

    def chances(self, survey: Survey) -> Floats:
        """[row, variable]: P(present at the next step). The survey must skip no step."""
        if self.usual is None:
            features = np.zeros((0, *survey.states.T.shape), np.float32)
        else:
            features = history_features(survey, self.usual)
        states = np.hstack([survey.states, survey.conditions])
        site = pd.Index(self.sites).get_indexer(survey.sites)[survey.site].astype(np.int64)
        # Blank rows before a site's first observation mean the same as no rows.
        begun = pd.Series((states != BLANK).any(axis=1)).groupby(survey.site).cummax().to_numpy()
        continues = np.roll(begun & (survey.steps_to_next == 1), 1)
        total = np.zeros(survey.states.shape)
        for draw in self.draws:
            _add_chances(draw, states, continues, site, features, self.initial, total)
        return total / len(self.draws)

    def log_likelihood(self, survey: Survey) -> float:
        """Of every observation after a site's first survey, each given the rows before it."""
        begun = pd.Series(survey.surveyed).groupby(survey.site).cummax().to_numpy()
        rows = np.flatnonzero(begun & (survey.steps_to_next == 1))
        chances, outcome = self.chances(survey)[rows], survey.states[rows + 1]
        with np.errstate(divide="ignore"):
            fit = np.log(np.where(outcome == 1, chances, 1 - chances))
        return float(fit[outcome != BLANK].sum())


@compiled
def _add_chances(
    draw: Draw,
    states: Ints,
    continues: Bools,
    site: Ints,
    features: Floats,
    initial: Floats,
    total: Floats,
) -> None:
    """Go through the rows in order. A blank takes the chance forecast for it a step earlier."""
    dynamics, history_slopes, site_scores, site_loadings = draw
    nodes = states.shape[1]
    now, chances, shift = np.empty(nodes), np.empty(nodes), np.zeros((nodes, 2))
    for row in range(len(states)):
        for node in range(nodes):
            belief = chances[node] if continues[row] else initial[node]
            now[node] = belief if states[row, node] == BLANK else states[row, node]
        for variable in range(total.shape[1]):
            habitat = 0.0
            if site[row] >= 0:
                for factor in range(site_scores.shape[1]):
                    habitat += site_scores[site[row], factor] * site_loadings[variable, factor]
            for phase in range(2):
                lift = habitat
                for k in range(len(features)):
                    lift += history_slopes[phase, k] * features[k, variable, row]
                shift[variable, phase] = lift
        step_chances(dynamics, now, shift, chances)
        for variable in range(total.shape[1]):
            total[row, variable] += chances[variable]
