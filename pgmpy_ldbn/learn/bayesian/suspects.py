"""Which edges `trade_edges` spends its time on. That changes the speed, and never the posterior."""

import math

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.learn.bayesian.state import NONE, PLUS

_LISTED = 1000
_SURE = 0.1  # the standard deviation of an edge of probability 0.01 or 0.99
NO_SUSPECTS = np.zeros((0, 5), np.int64), 0


def list_suspects(probability: Floats) -> tuple[Ints, int]:
    """From `probability[phase, target, source, label]`: the list, and the trades for one sweep.

    An edge is listed in proportion to its standard deviation. A sure one may merely be stuck.
    """
    edges = np.argwhere(probability > _SURE**2)
    if not len(edges):
        return NO_SUSPECTS
    phase, target, source, label = edges.T
    chance, back = probability[phase, target, source, label], probability[phase, source, target]
    doubt = np.sqrt((chance * (1 - chance)).clip(min=_SURE**2)).cumsum()
    mutual = back.max(axis=1) > chance / 4
    reverse = np.where(mutual, back.argmax(axis=1) + PLUS, NONE)
    listed = np.searchsorted(doubt, (np.arange(_LISTED) + 0.5) / _LISTED * doubt[-1])
    suspects = np.column_stack([phase, target, source, label + PLUS, reverse])[listed]
    return suspects, min(math.ceil(TR * doubt[-1]), int(TM * probability.shape[1]))


TR, TM = 3, 1
