"""From edge probabilities to one graph: clear edges are fixed, and 0-1 programs settle the rest."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.learn.bayesian.doubts import PLAUSIBLE, NodeBuilder, settle
from pgmpy_ldbn.learn.bayesian.sample import Sample
from pgmpy_ldbn.learn.restoration.program import Solution
from pgmpy_ldbn.learn.restoration.solve import Solver

SURE = 0.9  # a more probable edge is kept even if its source has look-alikes
ALIKE = 0.8  # the correlation from which two sources can stand in for each other


class Selection(NamedTuple):
    labels: Ints  # [phase, target, source]
    solutions: dict[tuple[int, int], Solution]  # by (phase, target), where there was a choice


def select_graph(sample: Sample, solver: Solver, parallel: Parallel) -> Selection:
    rules, best = sample.problem.rules, (sample.probability * ~sample.disputed).max(axis=3)
    plausible = best * (best >= PLAUSIBLE)
    # Unrelated edges of low probability add up too, but most are false: only look-alikes pool.
    with_look_alikes = plausible @ _look_alikes(sample.transitions[1][0])
    rivalled = with_look_alikes > plausible
    kept = (best > np.where(rivalled, SURE, 0.5)) | rules.required
    # The probable edges together may break a rule that every draw obeys. There, start from a draw.
    bound = kept.sum(axis=2) > rules.cap
    for node in rules.constraints:
        bound[node] = True
    kept[bound] = rules.required[bound]
    labels = np.where(kept, sample.probability.argmax(axis=3) + 1, 0)
    drawn = sample.labels(sample.snapshots[-1])
    for node in rules.constraints:
        labels[node] = drawn[node] * kept[node]
    doubtful = (plausible > 0) & (with_look_alikes > 0.5)
    doubtful = (doubtful | (bound[..., None] & (drawn > 0))) & ~kept

    nodes = [(int(phase), int(target)) for phase, target in np.argwhere(doubtful.any(axis=2))]
    builder = NodeBuilder(sample, doubtful)
    jobs = (
        delayed(settle)(builder.node(*at, labels[at], drawn[at] if bound[at] else None), solver)
        for at in nodes
    )
    solutions = {}
    for at, (candidates, solution) in zip(nodes, parallel(jobs), strict=True):
        labels[at][candidates], solutions[at] = solution.choice, solution
    return Selection(labels, solutions)


def _look_alikes(states: Ints) -> Floats:
    """[source, source]: 1 for each source with itself, and where two nearly always agree."""
    centred = states - states.mean(axis=1, keepdims=True, dtype=np.float32)
    covariance = centred @ centred.T
    alike = covariance**2 > ALIKE**2 * np.outer(covariance.diagonal(), covariance.diagonal())
    np.fill_diagonal(alike, True)
    return alike.astype(np.float32)
