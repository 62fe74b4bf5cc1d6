"""Each variable's own season: two harmonics of one period, which can make any one peak or two."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.core.context.term import Clues, ContextTerm, Luck, Onward, Rows


@dataclass(frozen=True, eq=False)
class Seasons(ContextTerm):
    name = "own season"
    period: float  # in steps
    delay: float = 0.0  # in steps

    def features(self, rows: Rows, luck: Luck, clues: Clues | None = None) -> Floats:
        return harmonics(rows.survey.step + self.delay, self.period)[:, None]

    def onward(self, rows: Rows, last: Ints, features: Floats, luck: Luck) -> Onward:
        return lambda step: harmonics(np.array([step.step]), self.period)[:, None, None]

    def at_any_time(self, share: float) -> Seasons:
        return replace(self, delay=np.floor(share * self.period))


def harmonics(steps: Ints | Floats, period: float) -> Floats:
    """[wave, step]. A period of 0 has none, and a short one only those that its steps can show."""
    angles = [2 * np.pi * k * (steps % period) / period for k in (1, 2) if 2 * k <= period]
    waves = [wave(angle) for angle in angles for wave in (np.cos, np.sin)]
    return np.reshape(waves, (len(waves), len(steps)))
