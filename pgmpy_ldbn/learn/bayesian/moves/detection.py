"""The move on each variable's chance of detection."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import betaln

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.data.survey import Survey
from pgmpy_ldbn.learn.bayesian.prior import DETECTION_SHAPES

_NORMALISERS = betaln(*DETECTION_SHAPES)
_MARGIN = 1e-4


@dataclass(frozen=True, eq=False)
class Detection:
    known: Floats  # [variable]: NaN where it is learned
    sightings: Ints  # [variable]
    certain_misses: Ints  # [variable]: in surveys where another visit found it

    @classmethod
    def of(cls, survey: Survey, given: Floats) -> Detection:
        """What is not given is learned if some survey has repeat visits, and else is perfect."""
        repeated = (survey.sightings.astype(np.int32) + survey.misses > 1).any()
        misses = (survey.misses * (survey.states == 1)).sum(axis=0, dtype=np.int64)
        known = given if repeated else np.nan_to_num(given, nan=1)
        return cls(known, survey.sightings.sum(axis=0, dtype=np.int64), misses)

    def first_guess(self) -> Floats:
        rough = (self.sightings + 1) / (self.sightings + 2 * self.certain_misses + 2)
        return np.where(np.isnan(self.known), rough, self.known)

    def redraw(self, rng: np.random.Generator, chances: Floats, misses: np.ndarray) -> Floats:
        """`misses[variable]` counts the visits that missed a state which is now present."""
        learned = np.isnan(self.known)
        if not learned.any():
            return chances
        logs = np.log(chances[learned]).sum(), np.log1p(-chances[learned]).sum()
        fit = logs @ (DETECTION_SHAPES - 1) - learned.sum() * _NORMALISERS
        a, b = DETECTION_SHAPES[:, np.argmax(fit + rng.gumbel(size=len(fit)))]
        drawn = rng.beta(a + self.sightings, b + misses)
        return np.where(learned, drawn.clip(_MARGIN, 1 - _MARGIN), self.known)
