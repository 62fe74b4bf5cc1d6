"""How one variable's cells fit when context moves their points.

These read between the table's columns. Rounding would make the likelihood of a long survey rugged,
and chains would stick in its accidents.
"""

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints, float32, uint32
from pgmpy_ldbn._compile import compilable, inlined
from pgmpy_ldbn.learn.bayesian.state import GRID_POINTS, POINTS_PER_LOGIT

INFORMATION = 0.15 / POINTS_PER_LOGIT**2  # of one typical cell, about its point


@inlined
def fit_at(table: Floats, slot: int, point: float) -> float:
    at = point - float32(0.5)
    at = at if at > 0 else float32(0)  # and so no NaN becomes an index
    at = at if at < float32(GRID_POINTS - 1.001) else float32(GRID_POINTS - 1.001)
    below = uint32(np.int32(at))
    low = table[uint32(slot), below]
    return low + (at - float32(below)) * (table[uint32(slot), below + uint32(1)] - low)


@compilable
def add_fit(
    table: Floats, slots: Ints, points: Floats, scale: float, change: Floats, fit: Floats
) -> None:
    """Add to `fit` each cell's log-likelihood, were its point moved by `scale * change`."""
    by = float32(scale)
    for t in range(len(slots)):
        fit[t] += fit_at(table, slots[t], points[t] + by * change[t])


@compilable
def total_fit(table: Floats, slots: Ints, points: Floats, scale: float, change: Floats) -> float:
    by, total = float32(scale), 0.0
    for t in range(len(slots)):
        total += fit_at(table, slots[t], points[t] + by * change[t])
    return total


@compilable
def set_slopes(table: Floats, slots: Ints, points: Floats, change: Floats, slope: Floats) -> None:
    """Of each cell's log-likelihood, were its point moved by `change`."""
    flat, index = table.reshape(-1), slope.view(np.uint32)
    for t in range(len(slots)):  # apart from the lookups, this loop vectorises
        at = points[t] + change[t] - float32(0.5)
        inside = (at > 0) & (at < GRID_POINTS - 1)  # beyond the grid it is flat
        index[t] = 2 * (slots[t] * GRID_POINTS + np.int32(at if inside else float32(0))) + inside
    for t in range(len(slots)):
        below = index[t] >> uint32(1)
        slope[t] = flat[index[t] - below] - flat[below]


@compilable
def clear(values: Floats) -> None:
    for i in range(len(values)):
        values[i] = 0


@compilable
def dot(one: Floats, other: Floats) -> float:
    total = float32(0)
    for i in range(len(one)):
        total += one[i] * other[i]
    return total


@compilable
def shift_points(points: Floats, scale: float, change: Floats) -> None:
    by = float32(scale)
    for t in range(len(points)):
        points[t] += by * change[t]


@compilable
def step_size(rng: np.random.Generator) -> float:
    """A proposal's size in standard errors. It varies, because those are only estimated."""
    return 6.0 ** rng.random()
