"""Good and bad years (or whatever a step is): scores that all sites share at one step.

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
_FORGOTTEN = 10 * int(_HALF_LIVES[-1])  # steps after which no outlook is left


@dataclass(frozen=True, eq=False)
class Years(ContextTerm):
    """The features are each factor's outlook, and then each factor's shock."""

    name = "good and bad times"
    steps: Ints  # those that have a learned score
    outlook: Floats  # [factor, step]: at each of those, and at the one after the last
    persistence: Floats  # [factor]
    uptake: Floats  # [factor]
    shock_sd: Floats  # [factor]

    @classmethod
    def of(cls, loadings: Floats, steps: Ints, scores: Floats, rng: np.random.Generator) -> Years:
        """Draw how each factor goes on, given its centred `scores[factor, step]`."""
        outlook, chosen = np.zeros((len(scores), len(steps) + 1), np.float32), []
        for own, series in zip(outlook, scores, strict=True):
            outlooks = _outlooks(np.ascontiguousarray(series), _CHOICES)
            squares = np.square(series - outlooks[:, :-1]).sum(axis=1)
            fit = _LOG_PRIOR - len(steps) / 2 * np.log(squares)
            best = np.argmax(fit + rng.gumbel(size=len(fit)))
            own[:] = outlooks[best]
            chosen.append([*_CHOICES[best], np.sqrt(squares[best] / len(steps))])
        coefficients = in_both_phases(np.vstack([loadings, loadings]))
        return cls(coefficients, steps, outlook, *np.reshape(chosen, (-1, 3)).T)

    @property
    def _change(self) -> tuple[Floats, Floats]:
        """What one step multiplies the features by, and the variance that it adds."""
        outlook = np.hstack([np.diag(self.persistence), np.diag(self.uptake)])
        return np.vstack([outlook, 0 * outlook]), np.append(0 * self.shock_sd, self.shock_sd**2)

    def open_rows(self, rows: Rows) -> Bools:
        return rows.survey.step > self.steps[-1]

    def features(self, rows: Rows, luck: Luck, clues: Clues | None = None) -> Floats:
        (carry, noise), later, step = self._change, self.open_rows(rows), rows.survey.step
        outlook, deviates = np.vstack([self.outlook, 0 * self.outlook]), luck(len(noise))
        features = outlook[:, np.searchsorted(self.steps, step)] + (noise**0.5 * deviates)[:, None]
        if later.any():
            steps, time = np.unique(step[later], return_inverse=True)
            elapsed = np.diff(steps, prepend=self.steps[-1] + 1).clip(max=_FORGOTTEN)
            clues = clues and Clues(*(totals_by(time, part) for part in clues))
            start, loadings = (outlook[:, -1], noise), self.coefficients[..., 0]
            tracked = track(start, (carry, noise), elapsed, loadings, clues, deviates)
            features[:, later] = tracked[:, time]
        return features[:, None]

    def onward(self, rows: Rows, last: Ints, features: Floats, luck: Luck) -> Onward:
        (carry, noise), now = self._change, features[:, 0].copy()

        def advance(step: Step) -> Floats:
            shock = noise**0.5 * luck(len(noise))
            now[:, step.sites] = carry @ now[:, step.sites] + shock[:, None]
            return now[:, None, None, step.sites]

        return advance


@compiled
def _outlooks(scores: Floats, choices: Floats) -> Floats:
    """[choice, step]."""
    outlook = np.zeros((len(choices), len(scores) + 1))
    for k, t in np.ndindex(len(choices), len(scores)):
        shock = scores[t] - outlook[k, t]
        outlook[k, t + 1] = choices[k, 0] * outlook[k, t] + choices[k, 1] * shock
    return outlook
