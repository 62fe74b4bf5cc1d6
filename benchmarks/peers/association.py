"""Signs and ranks for the edges of learners that give only a graph."""

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints


def transitions(states: Ints) -> tuple[Ints, Ints]:
    """[transition, variable], before and after. None spans two sites."""
    size = states.shape[2]
    return states[:, :-1].reshape(-1, size), states[:, 1:].reshape(-1, size)


def associations(states: Ints, graph: Bools) -> Floats:
    """[source, target]: a z-score, given the target's past and its other parents in `graph`.

    An edge may act on appearance, on survival or on both, so the largest of the three counts.
    """
    before, after = transitions(states)
    scores = np.zeros((3, *graph.shape))
    for target, past in enumerate(before.T):
        given = np.union1d(np.flatnonzero(graph[:, target]), target)
        for score, rows in zip(scores, (past == 0, past == 1, past >= 0), strict=True):
            x, y = before[rows], after[rows, target]
            score[:, target] = _partial_z(x, y, x[:, given])
            for parent in given[given != target]:
                others = x[:, given[given != parent]]
                score[[parent], target] = _partial_z(x[:, [parent]], y, others)
    return np.take_along_axis(scores, abs(scores).argmax(axis=0)[None], axis=0)[0]


def _partial_z(x: Ints, y: Ints, given: Ints) -> Floats:
    """Each column's partial correlation with `y`, times the root of the degrees of freedom."""
    design, both = np.c_[np.ones(len(y)), given], np.c_[y, x]
    fit, _, rank, _ = np.linalg.lstsq(design, both)
    residual = both - design @ fit
    residual /= np.linalg.norm(residual, axis=0) + 1e-6  # what is fully explained stays at 0
    return residual[:, 0] @ residual[:, 1:] * np.sqrt(len(y) - rank)
