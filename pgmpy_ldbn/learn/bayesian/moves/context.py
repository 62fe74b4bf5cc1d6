"""Metropolis moves on the context: what moves a variable without being an edge."""

import math

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints, float32, uint32
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.learn.bayesian.state import (
    POINTS_PER_LOGIT,
    Cells,
    Factors,
    History,
    accepts,
    column,
)

INFORMATION = 0.15 / POINTS_PER_LOGIT**2  # of one typical cell, about its point
LOADING_MEAN_SD = float(POINTS_PER_LOGIT)
LOADING_SCATTER = 0.3  # prior sum of squares, in points: small, so that a factor can vanish
SLOPE_SD = 1.0


@compiled
def move_factors(rng: np.random.Generator, table: Floats, cells: Cells, factors: Factors) -> None:
    """Update each factor's scores, then its loadings and their distribution."""
    slots, points = cells.slot, cells.point
    variables, transitions = slots.shape
    change, fit, tried = np.zeros((3, transitions), np.float32)
    for variable in range(variables):
        add_fit(table, slots[variable], points[variable], 0.0, change, fit)

    for k in range(len(factors.group)):
        group, scores, loadings = factors.group[k], factors.scores[k], factors.loadings[k]
        if not factors.groups[k]:
            continue
        jump, gain, size = np.zeros((3, factors.groups[k]))
        for t in range(transitions):
            size[group[t]] += 1
        strength, stride = _sum_of_squares(loadings) * INFORMATION, step_size(rng)
        for g in range(len(jump)):
            jump[g] = rng.standard_normal() * stride / math.sqrt(1 + size[g] * strength)
        for t in range(transitions):
            change[t], tried[t] = jump[group[t]], 0
        for variable in range(variables):
            add_fit(table, slots[variable], points[variable], loadings[variable], change, tried)
        for t in range(transitions):
            gain[group[t]] += tried[t] - fit[t]
        for g in range(len(jump)):
            if accepts(rng, gain[g] - jump[g] * (scores[g] + jump[g] / 2)):
                scores[g] += jump[g]
            else:
                jump[g] = 0
        for t in range(transitions):
            change[t] = jump[group[t]]
            fit[t] = tried[t] if change[t] else fit[t]
        for variable in range(variables):
            shift_points(points[variable], loadings[variable], change)

    own_fit = np.empty(variables)
    for variable in range(variables):
        own_fit[variable] = _total_fit(table, slots[variable], points[variable], 0.0, change)
    for k in range(len(factors.group)):
        loadings, mean, spread = factors.loadings[k], factors.mean[k], factors.spread[k]
        for t in range(transitions):
            change[t] = factors.scores[k, factors.group[k, t]]
        precision = 1 / spread**2 + _sum_of_squares(change) * INFORMATION
        members: Ints = np.flatnonzero(factors.acts[k])
        for variable in members:
            step = rng.standard_normal() * step_size(rng) / math.sqrt(precision)
            new_fit = _total_fit(table, slots[variable], points[variable], step, change)
            prior = -step * (loadings[variable] - mean + step / 2) / spread**2
            if accepts(rng, new_fit - own_fit[variable] + prior):
                loadings[variable] += step
                own_fit[variable] = new_fit
                shift_points(points[variable], step, change)

        precision = len(members) / spread**2 + 1 / LOADING_MEAN_SD**2
        mean = (
            loadings.sum() / spread**2 + rng.standard_normal() * math.sqrt(precision)
        ) / precision
        scatter, chi_square = LOADING_SCATTER, rng.standard_normal() ** 2
        for variable in members:
            scatter += (loadings[variable] - mean) ** 2
            chi_square += rng.standard_normal() ** 2
        factors.mean[k], factors.spread[k] = mean, math.sqrt(scatter / chi_square)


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
        for t in range(len(slots)):
            phase = float32(slots[t] >= survival)
            shift = (1 - phase) * jump_0 * (feature[t] - centre_0)
            point = float32(points[t] + shift + phase * jump_1 * (feature[t] - centre_1))
            if apply:
                points[t] = point
            else:
                value = table[uint32(slots[t]), uint32(column(point))]
                both, second = both + value, second + phase * value
    return both - second, second


@compilable
def step_size(rng: np.random.Generator) -> float:
    """A proposal's size in standard errors. It varies, because those are only estimated."""
    return 6.0 ** rng.random()


@compilable
def _sum_of_squares(values: Floats) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i] ** 2
    return total


@compilable
def add_fit(
    table: Floats, slots: Ints, points: Floats, scale: float, change: Floats, fit: Floats
) -> None:
    """Add to `fit` each cell's log-likelihood, were its point moved by `scale * change`."""
    by = float32(scale)
    for t in range(len(slots)):
        fit[t] += table[uint32(slots[t]), uint32(column(points[t] + by * change[t]))]


@compilable
def _total_fit(table: Floats, slots: Ints, points: Floats, scale: float, change: Floats) -> float:
    by, total = float32(scale), 0.0
    for t in range(len(slots)):
        total += table[uint32(slots[t]), uint32(column(points[t] + by * change[t]))]
    return total


@compilable
def shift_points(points: Floats, scale: float, change: Floats) -> None:
    by = float32(scale)
    for t in range(len(points)):
        points[t] += by * change[t]
