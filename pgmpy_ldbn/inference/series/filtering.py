"""Going through a survey's rows in order, with a belief about each unknown state."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.core.context.term import Rows
from pgmpy_ldbn.core.detection import log_missed
from pgmpy_ldbn.core.draw import Draw
from pgmpy_ldbn.core.dynamics import Dynamics, node_chance
from pgmpy_ldbn.core.posterior import Posterior
from pgmpy_ldbn.data.survey import BLANK, Survey

JOINT = 4  # unknown states per row that are tracked jointly; any more are taken as independent


class Filtered(NamedTuple):
    """A belief is a mixture, with a part for each joint state of a row's first unknown nodes."""

    ahead: Floats  # [row, node]: P(present in the next row | rows so far)
    expected: Floats  # [row, node]: P(present | earlier rows, and this row's earlier nodes)
    weights: Floats  # [kept row, part]
    parts: Floats  # [kept row, part, node]: P(present | the part)


class Series:
    """The rows of a table, as the draws of one posterior read them."""

    def __init__(self, posterior: Posterior, rows: Rows) -> None:
        self.posterior, self.rows, self.survey = posterior, rows, rows.survey
        self._first_chances = np.stack([posterior.initial, posterior.current])
        self._is_current = self.survey.step >= (np.inf if rows.today is None else rows.today)
        # Blank rows before a site's first observation mean the same as no rows.
        observed = self.survey.surveyed | (self.survey.conditions != BLANK).any(axis=1)
        self._continues = np.roll(leads_on(self.survey, observed), 1)

    def evidence(self, draw: Draw) -> Floats:
        """[row, node]: the log likelihood ratio for presence."""
        misses, conditions = self.survey.misses, self.survey.conditions
        by_misses = log_missed(draw.detection, np.arange(int(misses.max()) + 1)[:, None])
        own = np.where(self.survey.states == 1, np.inf, np.take_along_axis(by_misses, misses, 0))
        return np.hstack([own, np.array([-np.inf, np.inf, 0])[conditions]])

    def forced(self, continues: Bools) -> Floats:
        """[row, node]: the chance of presence in the rows that begin a series, and else NaN."""
        return np.where(continues[:, None], np.nan, self._first_chances[self._is_current * 1])

    def filter(self, draw: Draw, context: Floats, kept: Ints | None = None) -> Filtered:
        first = np.where(self._continues, -1, self._is_current)
        kept = np.zeros(0, np.int64) if kept is None else kept
        evidence = np.ascontiguousarray(self.evidence(draw))
        return Filtered(
            *_filter(draw.dynamics, context, evidence, first, self._first_chances, kept)
        )


def leads_on(survey: Survey, observed: Bools) -> Bools:
    """[row]: whether its site has been observed by then, and the next step has a row."""
    begun = pd.Series(observed).groupby(survey.site).cummax().to_numpy()
    return begun & (survey.steps_to_next == 1)


@compilable
def _update(chance: float, evidence: float) -> tuple[float, float]:
    """The chance of presence after the evidence, and a weight in proportion to its likelihood."""
    if np.isinf(evidence):
        return (1.0, chance) if evidence > 0 else (0.0, 1 - chance)
    present = chance * np.exp(evidence) if evidence else chance
    weight = present + (1 - chance)
    return (present / weight if weight > 0 else 0.0), weight


@compiled
def _filter(
    dynamics: Dynamics, context: Floats, evidence: Floats, first: Ints, firsts: Floats, kept: Ints
) -> tuple[Floats, Floats, Floats, Floats]:
    """A row that begins a series has the chances `firsts[first[row]]`. Elsewhere `first` is -1."""
    count, nodes = evidence.shape
    ahead, expected = np.zeros((count, nodes)), np.zeros((count, nodes))
    # The last of these is working space for the rows that are not kept.
    weights = np.zeros((len(kept) + 1, 1 << JOINT))
    beliefs = np.zeros((len(kept) + 1, 1 << JOINT, nodes))
    chances, weight = np.empty((1 << JOINT, nodes)), np.empty(1 << JOINT)
    joint, parts, next_kept = np.empty(JOINT, np.int64), 1, 0
    for row in range(count):
        if first[row] >= 0:
            parts, weight[0] = 1, 1.0
            for node in range(nodes):
                chances[0, node] = firsts[first[row], node]
        unknown = 0
        for node in range(nodes):
            total = 0.0
            for part in range(parts):
                expected[row, node] += weight[part] * chances[part, node]
                chances[part, node], likelihood = _update(chances[part, node], evidence[row, node])
                weight[part] *= likelihood
                total += weight[part]
            for part in range(parts):
                weight[part] = weight[part] / total if total > 0 else 1 / parts
            if np.isfinite(evidence[row, node]) and unknown < JOINT:
                joint[unknown] = node
                unknown += 1

        keep = next_kept < len(kept) and kept[next_kept] == row
        now, new_weight = beliefs[next_kept if keep else -1], weights[next_kept if keep else -1]
        next_kept += keep
        for new in range(1 << unknown):
            now[new], new_weight[new] = 0, 0
            for part in range(parts):
                share = weight[part]
                for k in range(unknown):
                    chance = chances[part, joint[k]]
                    share *= chance if new >> k & 1 else 1 - chance
                new_weight[new] += share
                for node in range(nodes):
                    now[new, node] += share * chances[part, node]
            for node in range(nodes):
                now[new, node] = min(now[new, node] / new_weight[new], 1) if new_weight[new] else 0
                if evidence[row, node] == np.inf:
                    now[new, node] = 1
            for k in range(unknown):
                now[new, joint[k]] = new >> k & 1

        parts = 1 << unknown
        for part in range(parts):
            weight[part], belief = new_weight[part], now[part]
            for node in range(nodes):
                chances[part, node] = node_chance(dynamics, belief, node, context, row)
                ahead[row, node] += weight[part] * chances[part, node]
    return ahead, expected, weights[:-1], beliefs[:-1]
