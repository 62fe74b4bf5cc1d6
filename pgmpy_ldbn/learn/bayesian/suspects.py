"""Which edges `trade_edges` spends its time on. That changes the speed, and never the posterior."""

import math

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.learn.bayesian.state import NONE, PLUS

_LISTED = 1000
_TRADES = 20  # in a sweep, per unit of variance; at most one per variable, or a fifth of the work
_STUCK = 0.01  # the variance that a sure edge is credited with, since it may merely be stuck
NO_SUSPECTS: tuple[Ints, int] = np.zeros((0, 6), np.int64), 0


def list_suspects(probability: Floats, variance: Floats) -> tuple[Ints, int]:
    """The list, and how many trades a sweep makes. Both are given [phase, target, source, label].

    An edge is listed in proportion to its variance between batches of sweeps.
    """
    doubt = variance + _STUCK * probability
    edges = np.argwhere(doubt > _STUCK / 10)
    if not len(edges):
        return NO_SUSPECTS
    phase, target, source, label = edges.T
    chance, back = probability[phase, target, source, label], probability[phase, source, target]
    both = probability[1 - phase, target, source, label] > chance / 2
    reverse = np.where(back.max(axis=1) > chance / 4, back.argmax(axis=1) + PLUS, NONE)
    total = doubt[phase, target, source, label].cumsum()
    listed = np.searchsorted(total, (np.arange(_LISTED) + 0.5) / _LISTED * total[-1])
    suspects = np.column_stack([phase, target, source, label + PLUS, reverse, both])[listed]
    return suspects, min(math.ceil(_TRADES * total[-1]), probability.shape[1])
