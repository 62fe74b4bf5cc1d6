"""Good and bad years (or whatever a step is), which all sites share.

A score is an *outlook*, which earlier steps gave reason to expect, plus a *shock*. The next
outlook is `persistence * outlook + uptake * shock`, as in damped exponential smoothing. That
covers unrelated years (no uptake), spells of good ones, and lasting change.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn._compile import compiled
from pgmpy_ldbn.core.context.term import (
    Clues,
    ContextTerm,
    Luck,
    Onward,
    Rows,
    Step,
    in_both_phases,
    totals_by,
)
from pgmpy_ldbn.core.context.tracking import track

# The (persistence, uptake) to choose from: half-lives that double from 1 to 64 steps, with
# any share taken up. Together they are as likely beforehand as unrelated years, which come first.
_HALF_LIVES, _SHARES = 2.0 ** np.arange(7), np.linspace(0.2, 1, 5)
_CHOICES = np.array([(0, 0), *((p, p * s) for p in 0.5 ** (1 / _HALF_LIVES) for s in _SHARES)])
_LOG_PRIOR = np.log([len(_CHOICES) - 1, *np.ones(len(_CHOICES) - 1)])
FORGOTTEN = 10 * int(_HALF_LIVES[-1])  # steps after which no outlook is left


@dataclass(frozen=True, eq=False)
class Years(ContextTerm):
    """The features are each factor's outlook, and then each factor's shock."""

    name = "good and bad times"
    steps: Ints  # the last that have a learned score
    outlook: Floats  # [factor, variable or 1, step]: at each of those, and after the last
    persistence: Floats  # [factor, variable or 1]
    uptake: Floats
    shock_sd: Floats

    @classmethod
    def of(cls, loadings: Floats, steps: Ints, scores: Floats, rng: np.random.Generator) -> Years:
        """Draw how each factor goes on, given its centred `scores[factor, step]`."""
        outlook, chosen = np.zeros((len(scores), 1, len(steps) + 1), np.float32), []
        for own, series in zip(outlook, scores, strict=True):
            outlooks = _outlooks(np.ascontiguousarray(series), _CHOICES)
            squares = np.square(series - outlooks[:, :-1]).sum(axis=1)
            fit = _LOG_PRIOR - len(steps) / 2 * np.log(squares)
            best = np.argmax(fit + rng.gumbel(size=len(fit)))
            own[:] = outlooks[best]
            chosen.append([*_CHOICES[best], np.sqrt(squares[best] / len(steps))])
        coefficients, last = in_both_phases(np.vstack([loadings, loadings])), steps[-FORGOTTEN:]
        outlook = outlook[..., -len(last) - 1 :].copy()
        return cls(coefficients, last, outlook, *np.reshape(chosen, (-1, 1, 3)).transpose(2, 0, 1))

    def open_rows(self, rows: Rows) -> Bools:
        return (rows.survey.step > self.steps[-1]) | (rows.survey.step < self.steps[0])

    def features(self, rows: Rows, luck: Luck, clues: Clues | None = None) -> Floats:
        carry, sd = self._change()
        unknown = self.open_rows(rows)
        step = rows.survey.step
        deviates = luck(sd.size).reshape(*sd.shape, 1)
        outlook = np.vstack([self.outlook, 0 * self.outlook])
        features = outlook[..., np.searchsorted(self.steps, step)] + sd[..., None] * deviates
        if unknown.any():
            steps, time = np.unique(step[unknown], return_inverse=True)
            if clues is not None:  # a first survey speaks of the step before
                precision, shift = (totals_by(time, part) for part in clues[:2])
                clues = Clues(precision, shift, 0 * precision, 0 * shift)
            # Steps before the learned ones begin as if all were forgotten.
            later, after = steps > self.steps[-1], self.steps[-1] + 1
            begins = np.diff(later, prepend=~later[0])
            elapsed = np.where(
                begins, np.where(later, steps - after, FORGOTTEN), np.diff(steps, prepend=0)
            )
            course = outlook[..., -1], sd, carry, sd, begins, elapsed.clip(max=FORGOTTEN)
            features[..., unknown] = track(*course, self.coefficients, clues, deviates)[..., time]
        return features

    def onward(self, rows: Rows, last: Ints, features: Floats, luck: Luck) -> Onward:
        (carry, sd), now = self._change(), features.copy()

        def advance(step: Step) -> Floats:
            shock = sd * luck(sd.size).reshape(sd.shape)
            now[..., step.sites] = (
                np.einsum("ijb,jbs->ibs", carry, now[..., step.sites]) + shock[..., None]
            )
            return now[:, :, None, step.sites]

        return advance

    def _change(self) -> tuple[Floats, Floats]:
        """What one step multiplies the features by, and the standard deviation that it adds."""
        own = np.eye(len(self.uptake))[..., None]
        outlook = np.hstack([own * self.persistence, own * self.uptake])
        return np.vstack([outlook, 0 * outlook]), np.vstack([0 * self.shock_sd, self.shock_sd])


class Trends(Years):
    """Each variable's own rise and fall: one factor, whose scores differ by variable."""

    name = "own rise and fall"


@compiled
def _outlooks(scores: Floats, choices: Floats) -> Floats:
    """[choice, step]."""
    outlook = np.zeros((len(choices), len(scores) + 1))
    for k, t in np.ndindex(len(choices), len(scores)):
        shock = scores[t] - outlook[k, t]
        outlook[k, t + 1] = choices[k, 0] * outlook[k, t] + choices[k, 1] * shock
    return outlook
