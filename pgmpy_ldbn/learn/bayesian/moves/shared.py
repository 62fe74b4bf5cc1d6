"""Metropolis moves on the parameters that all variables share: rho and the multipliers."""

import math

import numpy as np

from pgmpy_ldbn._arrays import Ints
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.core.gate import gate
from pgmpy_ldbn.learn.bayesian.prior import SMALLEST_MULTIPLIER, log_shared
from pgmpy_ldbn.learn.bayesian.state import (
    CEILING,
    GRID_POINTS,
    NONE,
    STRONG,
    Cells,
    Graph,
    Likelihood,
    accepts,
    acts_enough,
    column,
    compute_rows,
    safe_log,
    slot_inputs,
)

REPEATS = 2


@compiled
def move_shared(
    rng: np.random.Generator, likelihood: Likelihood, cells: Cells, graph: Graph, histogram: Ints
) -> None:
    """Update the shared parameters and the table. `histogram[slot, point]` is zero, and left so."""
    used = np.zeros(len(histogram), np.bool_)
    for variable in range(len(cells.slot)):
        slots, points = cells.slot[variable], cells.point[variable]
        for t in range(len(cells.starts)):
            histogram[slots[t], column(points[t])] += 1
            used[slots[t]] = True
    in_use: Ints = np.flatnonzero(used)
    split = 0
    for slot in in_use:
        split += slot < len(used) // 2

    shared, variables = likelihood.shared, len(cells.slot)
    for phase in range(2):
        slots = in_use[split:] if phase else in_use[:split]
        fit = _fit(likelihood, histogram, slots)
        weakest = np.full(3, STRONG)
        labels = graph.labels[phase].ravel()
        units = graph.units[phase].ravel()
        for edge in range(len(labels)):
            if labels[edge] != NONE:
                weakest[labels[edge]] = min(weakest[labels[edge]], units[edge])
        for k in list(range(shared.shape[1])) * REPEATS:
            if not likelihood.free[phase, k]:
                continue
            old = shared[phase, k]
            jump = rng.standard_normal() * 0.03 * 40.0 ** rng.random()
            new = old / (old + (1 - old) * math.exp(jump))
            if not SMALLEST_MULTIPLIER < new < 1:
                continue
            if k < CEILING and not acts_enough(likelihood, new, weakest[k + 1]):
                continue
            prior = -log_shared(likelihood, phase, k, variables)
            shared[phase, k] = new
            prior += log_shared(likelihood, phase, k, variables)
            tried = _fit(likelihood, histogram, slots)
            if accepts(rng, tried - fit + prior):
                fit = tried
            else:
                shared[phase, k] = old

    likelihood.ready[:] = False
    for slot in in_use:
        histogram[slot] = 0
        if not likelihood.ready[slot >> 1]:
            compute_rows(likelihood, slot)


@compilable
def _fit(likelihood: Likelihood, histogram: Ints, slots: Ints) -> float:
    join, patterns, shared, total = likelihood.join, likelihood.patterns, likelihood.shared, 0.0
    for slot in slots:
        no_help, no_harm, multiplier = slot_inputs(shared, patterns, slot)
        for point in range(GRID_POINTS):
            if histogram[slot, point]:
                chance = gate(join, likelihood.leaks[point], no_help, no_harm, multiplier)
                total += histogram[slot, point] * safe_log(chance if slot & 1 else 1 - chance)
    return total
