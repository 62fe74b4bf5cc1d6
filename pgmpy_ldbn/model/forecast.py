"""One-step forecasts for the rows of a survey."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.data.survey import BLANK, Survey
from pgmpy_ldbn.model.filtering import Draw, Rows, add_forecasts
from pgmpy_ldbn.model.history import history_features
from pgmpy_ldbn.model.parameters import Key
from pgmpy_ldbn.model.tabular import GatedStructure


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
    def of(cls, model: GatedStructure) -> Forecaster:
        """The network's own CPDs, with no context."""
        (_, initial, dynamics), names = model.as_arrays(), tuple(model.variables)
        none = np.zeros((len(names), 0))
        draw = Draw(dynamics, np.zeros((2, 0)), np.zeros((0, 0)), none, none)
        detection = np.array([model.parameters.value(Key("detection", variable=n)) for n in names])
        return cls(names, (draw,), initial, detection)

    def rows(self, survey: Survey) -> Rows:
        if self.usual is None:
            features = np.zeros((0, *survey.states.T.shape), np.float32)
        else:
            features = history_features(survey, self.usual)
        unseen = np.where(survey.states == 1, np.inf, (1 - self.detection) ** survey.misses)
        odds = np.hstack([unseen, np.array([0, np.inf, 1])[survey.conditions]])
        # Blank rows before a site's first observation mean the same as no rows.
        begun = pd.Series((odds != 1).any(axis=1)).groupby(survey.site).cummax().to_numpy()
        return Rows(
            odds=np.ascontiguousarray(odds),
            continues=np.roll(begun & (survey.steps_to_next == 1), 1),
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

    def log_likelihood(self, survey: Survey) -> float:
        """Of every observation after a site's first survey, each given those before it."""
        begun = pd.Series(survey.surveyed).groupby(survey.site).cummax().to_numpy()
        rows = np.flatnonzero(begun & (survey.steps_to_next == 1)) + 1
        present, seen = self._forecasts(survey)[1, rows], survey.sightings[rows]
        if_present = self.detection**seen * (1 - self.detection) ** survey.misses[rows]
        with np.errstate(divide="ignore"):
            fit = np.log(present * if_present + (1 - present) * (seen == 0))
        return float(fit[survey.states[rows] != BLANK].sum())
