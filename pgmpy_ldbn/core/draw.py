"""One whole model: a graph, its gates, its context and its detection."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn.core.context.term import Clues, ContextTerm, Luck, Rows, as_context, total_shift
from pgmpy_ldbn.core.detection import chance_found
from pgmpy_ldbn.core.dynamics import Dynamics, next_chances
from pgmpy_ldbn.data.survey import BLANK, Survey

_NUDGE = 0.05  # in log odds, for a derivative
_LONGEST_LEAP = 2.0  # in log odds, that one record may ask for: else a surprise would overshoot


@dataclass(frozen=True, eq=False)
class Draw:
    """Its nodes are the variables, then the binary covariates."""

    dynamics: Dynamics
    detection: Floats  # [variable]
    effects: Floats  # [edge]: see `edge_effects`
    terms: tuple[ContextTerm, ...] = ()
    first: Floats | None = None  # [variable]: its log odds in a first survey, before any context

    def features(self, rows: Rows, number: int, initial: Floats) -> list[Floats]:
        """By term. `number` is the draw's place in its posterior, which decides its luck."""

        def own(k: int, clues: Clues | None = None) -> Floats:
            return self.terms[k].features(rows, luck(number, k), clues)

        features = [own(k) for k in range(len(self.terms))]
        open_rows = [np.flatnonzero(term.open_rows(rows)) for term in self.terms]
        telling = (rows.survey.steps_to_next == 1) | rows.firsts
        for left in range(ContextTerm.rounds, 0, -1):
            for k, where in enumerate(open_rows):
                if left <= self.terms[k].rounds and telling[where].any():
                    features[k] = own(k, self._clues(rows, features, k, where, initial))
        return features

    def shift(self, rows: Rows, number: int, initial: Floats) -> Floats:
        """[phase, variable, row]: the sum of the terms."""
        return total_shift(self.terms, self.features(rows, number, initial), len(rows.chosen))

    def _clues(
        self, rows: Rows, features: list[Floats], k: int, where: Ints, initial: Floats
    ) -> Clues:
        """About term k. A blank state is taken at its `initial` chance."""
        survey, variables = rows.survey, len(self.detection)
        features = [each[..., where] for each in features]
        shift = total_shift(self.terms, features, len(where))
        states = np.hstack([survey.states[where], survey.conditions[where]])
        now, after = np.where(states == BLANK, initial, states), (where + 1) % len(survey)
        own = total_shift(self.terms[k : k + 1], features[k : k + 1], len(where))[0]
        chances = [
            next_chances(self.dynamics, now, as_context(shift + by)).T[:variables]
            for by in (0, _NUDGE)
        ]
        later = self._clue(survey, after, survey.steps_to_next[where] == 1, chances, own)
        firsts, clue = rows.firsts[where] & (self.first is not None), np.zeros((2, *own.shape))
        if self.first is not None and firsts.any():
            lasting = [
                f[..., firsts] * t.in_first_surveys
                for t, f in zip(self.terms, features, strict=True)
            ]
            log_odds = total_shift(self.terms, lasting, firsts.sum())[0] + self.first[:, None]
            chances = [expit(log_odds + by) for by in (0, _NUDGE)]
            clue[..., firsts] = self._clue(survey, where[firsts], True, chances, own[:, firsts])
        return Clues(*later, *clue)

    def _clue(
        self, survey: Survey, rows: Ints, used: Bools | bool, chances: list[Floats], own: Floats
    ) -> tuple[Floats, Floats]:
        """From the records of `rows`, whose chances are given as they are and nudged."""
        visits = (survey.sightings[rows] + survey.misses[rows]).T.astype(int)
        found = chance_found(self.detection[:, None], np.arange(visits.max() + 1))
        found = np.take_along_axis(found, visits * used, axis=1)
        chance, slope = chances[0] * found, (chances[1] - chances[0]) * found / _NUDGE
        leverage = slope / (chance * (1 - chance) + 1e-9)
        pull = leverage * ((survey.states[rows].T == 1) - chance)
        precision = np.maximum(leverage * slope, abs(pull) / _LONGEST_LEAP)
        return precision, pull + precision * own


def luck(number: int, *stream: int) -> Luck:
    """Draws come in pairs with opposite luck, so that their mean has little noise."""
    rng = np.random.default_rng([number // 2, len(stream), *stream])
    return lambda size: (-1) ** number * rng.standard_normal(size)
