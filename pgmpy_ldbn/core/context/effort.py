"""Measured effort: of the next survey, which finds more with more of it, and of this one.

An absence after little effort is more often a miss, and the variable then seems to come back.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.core.context.term import Clues, ContextTerm, Luck, Onward, Rows


@dataclass(frozen=True, eq=False)
class Effort(ContextTerm):
    """It reads the next row's effort, though none of its records. Without one, effort is usual."""

    name = "effort"

    def features(self, rows: Rows, luck: Luck, clues: Clues | None = None) -> Floats:
        effort = rows.whole.effort
        following = np.roll(effort, -1) * (rows.whole.steps_to_next == 1)
        return np.stack([effort, following])[:, None, rows.chosen]

    def onward(self, rows: Rows, last: Ints, features: Floats, luck: Luck) -> Onward:
        return lambda step: np.zeros((2, 1, 1, 1))

    def at_any_time(self, share: float) -> Effort:
        return replace(self, coefficients=0 * self.coefficients)
