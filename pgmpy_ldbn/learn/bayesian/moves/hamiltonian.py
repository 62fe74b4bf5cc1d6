"""Hamiltonian Monte Carlo on all that each variable has of its own: see `linear.py`."""

import math

import numpy as np

from pgmpy_ldbn._compile import compiled
from pgmpy_ldbn.learn.bayesian.moves.linear import (
    Linear,
    add_prior_force,
    advance,
    gather,
    log_prior,
    spread,
    take_step,
    take_up,
    whiten,
)
from pgmpy_ldbn.learn.bayesian.moves.points import dot, set_slopes, shift_points, total_fit
from pgmpy_ldbn.learn.bayesian.state import accepts

LEAPS = 5  # with the usual step, about a quarter of a turn
ACCEPTED = 0.7  # the share that the step is adapted to, ever more slowly
LONGEST_STEP = 0.8  # in standard deviations; beyond it the leaps only come round again


@compiled
def move_own(rng: np.random.Generator, linear: Linear) -> None:
    table, cells = linear.likelihood.table, linear.cells
    momentum, force, slope = linear.vectors[0], linear.vectors[1], linear.by_cell[0]
    for v in range(len(linear.step)):
        slots, points, step, change = (
            cells.slot[v],
            cells.point[v],
            linear.step[v],
            linear.change[v],
        )
        take_up(linear, v)
        step[:], change[:] = 0, 0
        for i in range(len(step)):
            momentum[i] = rng.standard_normal()
        odds = dot(momentum, momentum) / 2 - log_prior(linear, v, 0.0)
        odds -= total_fit(table, slots, points, 0.0, change)
        time = linear.stride[v, 0] * (0.5 + 0.5 * rng.random())
        for leap in range(LEAPS + 1):
            if leap:
                advance(linear, v, momentum, time, step)
                spread(linear, step, change)
            set_slopes(table, slots, points, change, slope)
            gather(linear, slope, force)
            add_prior_force(linear, v, step, force, bool(0))
            whiten(linear, v, force)
            shift_points(momentum, time if 0 < leap < LEAPS else time / 2, force)
        odds += total_fit(table, slots, points, 1.0, change) + log_prior(linear, v, 1.0)
        accepted = accepts(rng, odds - dot(momentum, momentum) / 2)
        if accepted:
            take_step(linear, v)
        linear.stride[v, 1] += 1
        nudge = (accepted - ACCEPTED) * 2 / (2 + linear.stride[v, 1]) ** 0.75
        linear.stride[v, 0] = min(linear.stride[v, 0] * math.exp(nudge), LONGEST_STEP)
