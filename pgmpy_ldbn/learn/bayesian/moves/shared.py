"""Metropolis moves on the parameters that all variables share: rho and the multipliers."""

import math

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.core.gate import LOGISTIC, gate
from pgmpy_ldbn.learn.bayesian.state import (
    CEILING,
    FIRST_MULTIPLIER,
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

RHO_PRIOR = (5.0, 2.0)  # Beta
MULTIPLIER_PRIOR = (2.0, 0.5)
SMALLEST_MULTIPLIER = 0.01
# Leaks near 1 fit almost any bell, so a lower ceiling saves choosing among the thousand shapes of
# their prior. With this power, a ceiling of 0.9 costs as much as that choice.
HEADROOM = math.log(1000) / -math.log(0.9)
REPEATS = 2
EFFECT_SPREAD = 0.1  # of a logistic effect's logarithm, between phases and labels


@compiled
def move_shared(
    rng: np.random.Generator, likelihood: Likelihood, cells: Cells, graph: Graph, histogram: Ints
) -> None:
    """Update the shared parameters and the table. `histogram[slot, point]` is zero, and left so."""
    used = np.zeros(len(histogram), np.bool_)
    for variable in range(len(cells.slot)):
        slots, points = cells.slot[variable], cells.point[variable]
        for t in range(len(slots)):
            histogram[slots[t], column(points[t])] += 1
            used[slots[t]] = True
    in_use: Ints = np.flatnonzero(used)
    split = 0
    for slot in in_use:
        split += slot < len(used) // 2

    shared, headroom = likelihood.shared, HEADROOM + 2.0 * len(cells.slot)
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
            a, b = RHO_PRIOR if k < CEILING else MULTIPLIER_PRIOR
            prior = a * math.log(new / old) + b * math.log((1 - new) / (1 - old))
            prior -= headroom * math.log(_top(shared[phase])) + _likeness(likelihood)
            shared[phase, k] = new
            prior += headroom * math.log(_top(shared[phase])) + _likeness(likelihood)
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
def _top(shared: Floats) -> float:
    """The largest multiplier that any state of the covariates gives.

    The prior holds it near 1. Else a low one, under gates that many `+` parents keep always open,
    would mimic variables that merely have the same rate.
    """
    top = shared[CEILING]
    for k in range(FIRST_MULTIPLIER, len(shared), 2):
        top *= max(shared[k], shared[k + 1])
    return top


@compilable
def _likeness(likelihood: Likelihood) -> float:
    """The log prior that draws the learned logistic effects towards one size."""
    count = total = squares = 0.0
    for phase in range(2):
        for k in range(CEILING):
            if likelihood.join == LOGISTIC and likelihood.free[phase, k]:
                size = math.log(-math.log(1 - likelihood.shared[phase, k]))
                count, total, squares = count + 1, total + size, squares + size**2
    # Tails as heavy as Student's t, so that a survey which shows a difference can have it.
    return -3 * math.log(1 + (squares - total**2 / max(count, 1)) / (3 * EFFECT_SPREAD**2))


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
