"""The move on the slopes of each variable's own history."""

import math

import numpy as np

from pgmpy_ldbn._arrays import Floats, float32
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.learn.bayesian.moves.points import fit_at
from pgmpy_ldbn.learn.bayesian.prior import SLOPE_SD
from pgmpy_ldbn.learn.bayesian.state import Cells, History, accepts


@compiled
def move_history(rng: np.random.Generator, table: Floats, cells: Cells, history: History) -> None:
    """Update the slopes. Each is 0 with probability one half, and else half-normal."""
    slopes = history.slopes
    jump, prior, fit = np.zeros((3, 2))
    fit[0], fit[1] = _history_fit(table, cells, history, 0, jump, False)
    for k in range(len(slopes)):
        for phase in range(2):
            old, fine = slopes[k, phase], 1 / math.sqrt(1 + history.information[k, phase])
            width = fine * (1 + 0.3 / fine) ** rng.random()
            if rng.random() < 0.5:  # switch on or off
                new = 0.0 if old else abs(rng.standard_normal()) * width
                value = max(old, new)
                on = (
                    math.log(width / SLOPE_SD)
                    + (value / width) ** 2 / 2
                    - (value / SLOPE_SD) ** 2 / 2
                )
                prior[phase] = -on if old else on
            else:
                new = abs(old + rng.standard_normal() * width) if old else 0.0
                prior[phase] = (old**2 - new**2) / (2 * SLOPE_SD**2)
            jump[phase] = new - old
        if not jump[0] and not jump[1]:
            continue
        tried = _history_fit(table, cells, history, k, jump, False)
        for phase in range(2):
            if accepts(rng, tried[phase] - fit[phase] + prior[phase]):
                slopes[k, phase] += jump[phase]
                fit[phase] = tried[phase]
            else:
                jump[phase] = 0
        if jump[0] or jump[1]:
            _history_fit(table, cells, history, k, jump, True)


@compilable
def _history_fit(
    table: Floats, cells: Cells, history: History, k: int, jump: Floats, apply: bool
) -> tuple[float, float]:
    """By phase, the log-likelihood with feature k's slopes moved; or `apply` the move."""
    both, second, survival = 0.0, 0.0, len(table) // 2
    jump_0, jump_1 = float32(jump[0]), float32(jump[1])
    for variable in range(len(cells.slot)):
        slots, points = cells.slot[variable], cells.point[variable]
        feature = history.features[k, variable]
        centre_0, centre_1 = history.centre[k, variable, 0], history.centre[k, variable, 1]
        for t in range(len(feature)):
            phase = float32(slots[t] >= survival)
            shift = (1 - phase) * jump_0 * (feature[t] - centre_0)
            point = float32(points[t] + shift + phase * jump_1 * (feature[t] - centre_1))
            if apply:
                points[t] = point
            else:
                value = fit_at(table, slots[t], point)
                both, second = both + value, second + phase * value
    return both - second, second
