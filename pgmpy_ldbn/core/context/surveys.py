"""Good and bad surveys: an observer, the weather or a bloom moves all records of one survey."""

from dataclasses import dataclass

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn.core.context.term import Clues, ContextTerm, Luck, Onward, Rows, Step
from pgmpy_ldbn.core.context.tracking import track

_SLIGHT = 0.05  # in log odds: if less carries over, the earlier surveys are not worth reading


@dataclass(frozen=True, eq=False)
class Surveys(ContextTerm):
    """The feature is the next survey's score: standard normal, and a site's own autoregression."""

    name = "good and bad surveys"
    rounds = 1
    persistence: float

    def open_rows(self, rows: Rows) -> Bools:
        carried = self.persistence * np.sqrt(np.square(self.coefficients).mean())
        return np.full(len(rows.chosen), carried > _SLIGHT)

    def features(self, rows: Rows, luck: Luck, clues: Clues | None = None) -> Floats:
        # A site has the same luck in every table.
        site, learned = rows.survey.site, rows.learned_site[rows.survey.site]
        number = np.where(learned < 0, 2 * site + 1, 2 * learned)
        deviates = luck(number.max() + 1)[None, None, number]
        if clues is None:
            return deviates
        begins, one = (np.diff(site, prepend=-1) != 0), np.ones((1, 1))
        begins[1:] |= np.diff(rows.survey.step) != 1
        course = 0 * one, one, self.persistence * one[None], self._noise * one
        return track(*course, begins, np.ones_like(site), self.coefficients, clues, deviates)

    def onward(self, rows: Rows, last: Ints, features: Floats, luck: Luck) -> Onward:
        now = features[0].astype(float)

        def advance(step: Step) -> Floats:
            nonlocal now
            paths = step.found.shape[1]
            now = now if len(now) == paths else now.repeat(paths, axis=0)
            shock = self._noise * luck(paths * len(step.sites)).reshape(paths, -1)
            now[:, step.sites] = self.persistence * now[:, step.sites] + shock
            return now[None, None, :, step.sites]

        return advance

    @property
    def _noise(self) -> float:
        return float(np.sqrt(1 - self.persistence**2))
