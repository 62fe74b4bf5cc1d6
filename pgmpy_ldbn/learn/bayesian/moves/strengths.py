"""Weak and strong edges. A strong edge acts as three weak ones, whose share is learned."""

import math

import numpy as np

from pgmpy_ldbn._compile import compiled
from pgmpy_ldbn.learn.bayesian.prior import WEAK_SHARE
from pgmpy_ldbn.learn.bayesian.state import (
    NONE,
    STRIDES,
    STRONG,
    WEAK,
    Cells,
    Graph,
    Likelihood,
    accepts,
    acts_enough,
    column,
    compute_rows,
)


@compiled
def move_strengths(
    rng: np.random.Generator, likelihood: Likelihood, cells: Cells, graph: Graph
) -> None:
    """Try each edge at the other strength, then draw the share of weak edges."""
    table, ready, states, starts = likelihood.table, likelihood.ready, cells.states, cells.starts
    variables, survival = len(cells.slot), len(table) // 2
    (weak, strong), rows = WEAK_SHARE, np.empty(len(starts), np.int64)
    for phase, target, source in np.ndindex(2, variables, variables):
        if graph.labels[phase, target, source] == NONE:
            continue
        slots = cells.slot[target]
        points = cells.point[target]
        old = graph.units[phase, target, source]
        new, count = WEAK + STRONG - old, 0
        change = (new - old) * STRIDES[graph.labels[phase, target, source]]
        for t in range(len(starts)):
            rows[count] = t
            count += states[starts[t], source] & ((slots[t] >= survival) == phase)
        gain = math.log(graph.share[new] / graph.share[old])
        for t in rows[:count]:
            if not ready[(slots[t] + change) >> 1]:
                compute_rows(likelihood, slots[t] + change)
            gain += table[slots[t] + change, column(points[t])] - table[slots[t], column(points[t])]
        rho = likelihood.shared[phase, graph.labels[phase, target, source] - 1]
        if acts_enough(likelihood, float(rho), int(new)) and accepts(rng, gain):
            graph.units[phase, target, source] = new
            for t in rows[:count]:
                slots[t] += change
        weak += graph.units[phase, target, source] == WEAK
        strong += graph.units[phase, target, source] == STRONG
    weak, strong = rng.standard_gamma(weak) + 1e-9, rng.standard_gamma(strong)
    graph.share[WEAK], graph.share[STRONG] = weak / (weak + strong), strong / (weak + strong)
