"""Weak and strong edges. A strong edge acts as three weak ones, whose share is learned."""

import math

import numpy as np

from pgmpy_ldbn._arrays import int64
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.learn.bayesian.prior import WEAK_SHARE, log_rhos
from pgmpy_ldbn.learn.bayesian.state import (
    CEILING,
    NONE,
    PATTERN_STRIDE,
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
    _draw_share(rng, graph, weak, strong)


@compiled
def swap_strengths(
    rng: np.random.Generator, likelihood: Likelihood, cells: Cells, graph: Graph
) -> None:
    """If all edges are weak, try them as strong ones that act just as much; or the reverse."""
    labels, units, shared = graph.labels.reshape(-1), graph.units.reshape(-1), likelihood.shared
    edges = weak = 0
    for edge in range(len(labels)):
        edges += labels[edge] != NONE
        weak += (labels[edge] != NONE) & (units[edge] == WEAK)
    if 0 < weak < edges or not edges:
        return
    old, new = (WEAK, STRONG) if weak else (STRONG, WEAK)
    (a, b), before, power = WEAK_SHARE, shared.copy(), old / new
    odds = math.lgamma(a) + math.lgamma(b + edges) - math.lgamma(a + edges) - math.lgamma(b)
    odds = (odds if weak else -odds) - log_rhos(likelihood)
    for phase, k in np.ndindex(2, CEILING):
        rho = shared[phase, k]
        shared[phase, k] = min(1 - (1 - rho) ** power, 1 - 1e-12)
        odds += math.log(power * rho / shared[phase, k])  # the Jacobian, in log odds
        if not acts_enough(likelihood, shared[phase, k], STRONG):
            odds = -np.inf
    if not accepts(rng, odds + log_rhos(likelihood)):
        for phase, k in np.ndindex(2, CEILING):
            shared[phase, k] = before[phase, k]
        return
    units[:], likelihood.ready[:] = new, False
    for slots in cells.slot:
        for t in range(len(cells.starts)):
            parents = slots[t] % PATTERN_STRIDE & ~1
            slots[t] += parents // old * new - parents
        for slot in slots:
            if not likelihood.ready[slot >> 1]:
                compute_rows(likelihood, int64(slot))
    _draw_share(rng, graph, a + edges - weak, b + weak)


@compilable
def _draw_share(rng: np.random.Generator, graph: Graph, weak: float, strong: float) -> None:
    weak, strong = rng.standard_gamma(weak) + 1e-9, rng.standard_gamma(strong)
    graph.share[WEAK], graph.share[STRONG] = weak / (weak + strong), strong / (weak + strong)
