"""Letting a target's context absorb a change to its parents.

A source that follows the sites or the years explains much that its target's context explains too,
so neither can change alone. Here the context moves by its ridge regression on the change. That
shift reads nothing that it alters, so the reverse change would undo it exactly.
"""

import math

import numpy as np

from pgmpy_ldbn._arrays import Floats, float32, uint32
from pgmpy_ldbn._compile import compilable
from pgmpy_ldbn.core.gate import LOGISTIC
from pgmpy_ldbn.learn.bayesian.moves.linear import (
    Linear,
    add_prior_force,
    advance,
    gather,
    log_prior,
    set_weights,
    spread,
    take_step,
    take_up,
    whiten,
)
from pgmpy_ldbn.learn.bayesian.moves.points import clear, dot, shift_points, total_fit
from pgmpy_ldbn.learn.bayesian.state import (
    MINUS_STRIDE,
    PATTERN_STRIDE,
    PLUS_STRIDE,
    POINTS_PER_LOGIT,
    STRONG,
    prepare_rows,
)

ROUNDS = 4  # of conjugate gradients


@compilable
def before_change(linear: Linear, target: int) -> float:
    """Note what the target's parents do now. Returns its log density."""
    clear(linear.step[target])
    _push(linear, target, linear.change[target])
    return _log_density(linear, target, 0.0)


@compilable
def after_change(linear: Linear, target: int) -> float:
    """Propose the context's step. Returns the log density with it."""
    step, change, moved, weight = (
        linear.step[target],
        linear.change[target],
        linear.by_cell[0],
        linear.by_cell[1],
    )
    left, direction, turned, force = (
        linear.vectors[0],
        linear.vectors[1],
        linear.vectors[2],
        linear.vectors[3],
    )
    take_up(linear, target)
    set_weights(linear, target, weight)
    _push(linear, target, moved)
    for t in range(len(moved)):
        moved[t], change[t] = weight[t] * (change[t] - moved[t]), 0
    gather(linear, moved, left)
    whiten(linear, target, left)
    clear(direction)
    squares = np.inf
    for _ in range(ROUNDS):
        previous, squares = squares, dot(left, left) + 1e-12
        for i in range(len(step)):
            direction[i], turned[i] = left[i] + float32(squares / previous) * direction[i], 0
        advance(linear, target, direction, 1.0, turned)
        spread(linear, turned, moved)
        pull = linear.by_cell[2]
        for t in range(len(moved)):
            pull[t] = -weight[t] * moved[t]
        gather(linear, pull, force)
        add_prior_force(linear, target, turned, force, bool(1))
        whiten(linear, target, force)
        length = squares / (1e-9 - dot(direction, force))
        shift_points(step, length, turned)
        shift_points(change, length, moved)
        shift_points(left, length, force)
    prepare_rows(linear.likelihood, linear.cells.slot[target])
    return _log_density(linear, target, 1.0)


@compilable
def settle(linear: Linear, target: int, accepted: bool) -> None:
    """Take the step; or else, once the change is undone, see that its rows are in the table."""
    if accepted:
        take_step(linear, target)
    else:
        prepare_rows(linear.likelihood, linear.cells.slot[target])


@compilable
def _log_density(linear: Linear, target: int, moved: float) -> float:
    slots, points = linear.cells.slot[target], linear.cells.point[target]
    fit = total_fit(linear.likelihood.table, slots, points, moved, linear.change[target])
    return fit + log_prior(linear, target, moved)


@compilable
def _push(linear: Linear, target: int, push: Floats) -> None:
    """Roughly what the target's parents add to each cell's point."""
    likelihood, cells, chance = linear.likelihood, linear.cells, linear.chance[target]
    slots, survival, rho = cells.slot[target], len(likelihood.table) // 2, likelihood.shared
    up = _size(rho[0, 0]), _size(rho[1, 0])
    down = _size(rho[0, 1]), _size(rho[1, 1])
    gated, one = float32(likelihood.join != LOGISTIC), float32(1)
    for t in range(len(cells.starts)):
        slot = uint32(slots[t]) % uint32(PATTERN_STRIDE)
        plus = float32(slot // uint32(PLUS_STRIDE)) * (up[1] if slots[t] >= survival else up[0])
        minus = float32(slot % uint32(PLUS_STRIDE) // uint32(MINUS_STRIDE))
        minus *= down[1] if slots[t] >= survival else down[0]
        # Through a gate, an edge counts for more where it has more room.
        plus /= one + gated * (chance[t] + plus * float32(0.5) - float32(0.999))
        minus /= one + gated * (minus * float32(0.5) - chance[t] + float32(0.001))
        push[t] = float32(POINTS_PER_LOGIT) * (plus - minus)
    for t in range(len(cells.starts), len(push)):
        push[t] = 0


@compilable
def _size(rho: float) -> float:
    return float32(-math.log(1 - rho + 1e-9) / STRONG)
