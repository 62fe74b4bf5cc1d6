"""Weak and strong edges. A strong edge acts as three weak ones, whose share is learned."""

import math

import numpy as np

from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.core.gate import all_fail
from pgmpy_ldbn.learn.bayesian.prior import WEAK_SHARE, log_rhos
from pgmpy_ldbn.learn.bayesian.state import (
    CEILING,
    NONE,
    PATTERN_STRIDE,
    PLUS_STRIDE,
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
    prepare_rows,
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
    _draw_share(rng, graph, weak, strong)


@compiled
def swap_strengths(
    rng: np.random.Generator, likelihood: Likelihood, cells: Cells, graph: Graph
) -> None:
    """Choose some of the four rhos. If all their edges are weak, try them as strong ones that act
    just as much; or the reverse. The share of weak edges is summed out, and then redrawn.
    """
    shared, before, everything = likelihood.shared, likelihood.shared.copy(), rng.random() < 0.5
    chosen, counts = np.empty((2, CEILING), np.bool_), np.zeros((2, STRONG + 1))
    for phase, k in np.ndindex(2, CEILING):
        chosen[phase, k] = everything or rng.random() < 0.6
    for phase, target, source in np.ndindex(graph.labels.shape):
        label, units = graph.labels[phase, target, source], graph.units[phase, target, source]
        if label != NONE:
            counts[int(chosen[phase, label - 1]), units] += 1
    if (counts[1, WEAK] > 0) == (counts[1, STRONG] > 0):
        return
    old, new = (WEAK, STRONG) if counts[1, WEAK] else (STRONG, WEAK)
    weak, strong = WEAK_SHARE[0] + counts[0, WEAK], WEAK_SHARE[1] + counts[0, STRONG]
    odds = -log_rhos(likelihood) - math.lgamma(weak + counts[1, WEAK])
    odds -= math.lgamma(strong + counts[1, STRONG])
    weak, strong = weak + counts[1, STRONG], strong + counts[1, WEAK]
    for phase, k in np.ndindex(2, CEILING):
        if chosen[phase, k]:
            rho = shared[phase, k] = min(
                float(1 - all_fail(before[phase, k], old / new)), 1 - 1e-12
            )
            odds += math.log(old / new * before[phase, k] / rho)  # the Jacobian, in log odds
            odds = odds if acts_enough(likelihood, rho, STRONG) else -np.inf
    if not accepts(rng, odds + log_rhos(likelihood) + math.lgamma(weak) + math.lgamma(strong)):
        for phase, k in np.ndindex(2, CEILING):
            shared[phase, k] = before[phase, k]
        return
    for phase, target, source in np.ndindex(graph.labels.shape):
        label = graph.labels[phase, target, source]
        if label != NONE and chosen[phase, label - 1]:
            graph.units[phase, target, source] = new
    likelihood.ready[:] = False
    for slots in cells.slot:
        for t in range(len(cells.starts)):
            phase = int(slots[t] >= len(likelihood.table) // 2)
            plus, minus = divmod(slots[t] % PATTERN_STRIDE & ~1, PLUS_STRIDE)
            parents = plus * PLUS_STRIDE * chosen[phase, 0] + minus * chosen[phase, 1]
            slots[t] += parents // old * new - parents
        prepare_rows(likelihood, slots)
    _draw_share(rng, graph, weak, strong)


@compilable
def _draw_share(rng: np.random.Generator, graph: Graph, weak: float, strong: float) -> None:
    weak, strong = rng.standard_gamma(weak) + 1e-9, rng.standard_gamma(strong)
    graph.share[WEAK], graph.share[STRONG] = weak / (weak + strong), strong / (weak + strong)
