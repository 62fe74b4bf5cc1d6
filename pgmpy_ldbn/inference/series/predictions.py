"""One-step forecasts for the rows of a survey."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Bools, Floats
from pgmpy_ldbn.core.context.history import history_features
from pgmpy_ldbn.data.survey import BLANK, Survey
from pgmpy_ldbn.inference.series.filtering import Draw, Rows, add_forecasts
from pgmpy_ldbn.inference.series.smoothing import add_smoothed
from pgmpy_ldbn.model.gated import GatedStructure
from pgmpy_ldbn.model.record import Effects

_SMOOTHED_DRAWS = 10
_SMOOTHING_WORK = 2_000_000  # states redrawn


@dataclass(frozen=True, eq=False)
class Forecaster:
    """Averages over its draws. The surveys that it takes must skip no step."""

    variables: tuple[str, ...]
    draws: tuple[Draw, ...]
    initial: Floats  # [node]: the belief about a site's first row
    detection: Floats  # [variable]
    sites: tuple[str, ...] = ()  # those with site scores
    usual: Floats | None = None  # [variable]: the occupancy that history is compared with

    @classmethod
    def of(cls, model: GatedStructure, effects: Effects | None = None) -> Forecaster:
        """The network's own CPDs, with no context but the effects of measured covariates."""
        (_, initial, dynamics), names = model.as_arrays(), tuple(model.variables)
        slopes = np.zeros((len(names), len(effects.measures) if effects else 0))
        for i, name in enumerate(names):
            if effects and name in effects.variables and not model.is_held(name):
                slopes[i] = effects.slopes[:, effects.variables.index(name), 0]
        draw = Draw(dynamics, np.zeros((2, 0)), np.zeros((0, 0)), np.zeros((len(names), 0)), slopes)
        detection = np.array([model.parameters.detection(name) for name in names])
        return cls(names, (draw,), initial, detection)

    def rows(self, survey: Survey) -> Rows:
        if self.usual is None:
            features = np.zeros((0, *survey.states.T.shape), np.float32)
        else:
            features = history_features(survey, self.usual)
        unseen = np.where(survey.states == 1, np.inf, (1 - self.detection) ** survey.misses)
        odds = np.hstack([unseen, np.array([0, np.inf, 1])[survey.conditions]])
        # Blank rows before a site's first observation mean the same as no rows.
        leads_on = _leads_on(survey, (odds != 1).any(axis=1))
        return Rows(
            odds=np.ascontiguousarray(odds),
            continues=np.roll(leads_on, 1),
            site=pd.Index(self.sites).get_indexer(survey.sites)[survey.site].astype(np.int64),
            features=features,
            measurements=survey.measurements.astype(np.float32, order="C"),
            initial=self.initial,
        )

    def _forecasts(self, survey: Survey) -> Floats:
        rows, totals = self.rows(survey), np.zeros((2, *survey.states.shape))
        for draw in self.draws:
            add_forecasts(draw, rows, *totals)
        return (totals / len(self.draws)).clip(0, 1)

    def chances(self, survey: Survey) -> Floats:
        """[row, variable]: P(present at the next step)."""
        return self._forecasts(survey)[0]

    def smoothed(self, survey: Survey, rng: np.random.Generator) -> Floats:
        """[row, variable]: P(present | all rows). A known state is 0 or 1."""
        rows, draws = self.rows(survey), self.draws[:: -(-len(self.draws) // _SMOOTHED_DRAWS)]
        # A blank before a site's first survey is judged from what follows it.
        rows = rows._replace(continues=np.roll(survey.steps_to_next == 1, 1))
        unknown, total = (rows.odds > 0) & (rows.odds < np.inf), np.zeros(rows.odds.shape)
        sweeps = np.clip(_SMOOTHING_WORK // (unknown.sum() + unknown.size // 20 + 1), 200, 50_000)
        each = int(sweeps) // len(draws)
        for draw in draws if unknown.any() else ():
            add_smoothed(rng, draw, rows, 10 + each // 10, each, total)
        return np.where(unknown, total / len(draws), rows.odds > 0)[:, : len(self.variables)]

    def log_likelihood(self, survey: Survey) -> float:
        """Of every observation after a site's first survey, each given those before it."""
        rows = np.flatnonzero(_leads_on(survey, survey.surveyed)) + 1
        present, seen = self._forecasts(survey)[1, rows], survey.sightings[rows]
        if_present = self.detection**seen * (1 - self.detection) ** survey.misses[rows]
        with np.errstate(divide="ignore"):
            fit = np.log(present * if_present + (1 - present) * (seen == 0))
        return float(fit[survey.states[rows] != BLANK].sum())


def _leads_on(survey: Survey, observed: Bools) -> Bools:
    """[row]: whether its site has been observed by then, and the next step has a row."""
    begun = pd.Series(observed).groupby(survey.site).cummax().to_numpy()
    return begun & (survey.steps_to_next == 1)
