"""Moves on the factors: scores that all variables share, and each variable's loadings on them."""

import math

import numpy as np

from pgmpy_ldbn._arrays import Floats, uint32
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.learn.bayesian.moves.points import (
    INFORMATION,
    add_fit,
    shift_points,
    step_size,
    total_fit,
)
from pgmpy_ldbn.learn.bayesian.prior import (
    FREEDOM,
    LOADING_MEAN_SD,
    LOADING_SCATTER,
    log_loading_odds,
)
from pgmpy_ldbn.learn.bayesian.state import Cells, Factors, accepts


@compiled
def move_factors(rng: np.random.Generator, table: Floats, cells: Cells, factors: Factors) -> None:
    """Update the scores, then the loadings and their distribution."""
    (variables, size), count = cells.slot.shape, len(factors.group)
    by_cell, by_group = np.zeros((3, size), np.float32), np.zeros((3, factors.scores.shape[1]))
    chosen, fit = np.empty(count, np.bool_), np.empty(variables)
    for v in range(variables):
        add_fit(table, cells.slot[v], cells.point[v], 0.0, by_cell[0], by_cell[1])
    for k in range(count):
        chosen[k] = rng.random() < factors.pace[k]
        if chosen[k] and factors.groups[k]:
            _move_scores(rng, table, cells, factors, k, by_cell, by_group)
    for v in range(variables):
        fit[v] = total_fit(table, cells.slot[v], cells.point[v], 0.0, by_cell[0])
    for k in range(count):
        if chosen[k]:
            _move_loadings(rng, table, cells, factors, k, by_cell[0], fit)
        if factors.groups[k]:
            _rescale(rng, factors, k)
        _move_spread(rng, factors, k)


@compilable
def _move_scores(
    rng: np.random.Generator,
    table: Floats,
    cells: Cells,
    factors: Factors,
    k: int,
    by_cell: Floats,
    by_group: Floats,
) -> None:
    """`by_cell[1]` holds the log-likelihood of all variables together, and is kept true."""
    group, scores, loadings = factors.group[k], factors.scores[k], factors.loadings[k]
    groups = factors.groups[k]
    change, fit, tried = by_cell[0], by_cell[1], by_cell[2]
    jump, gain, size = by_group[0], by_group[1], by_group[2]
    for g in range(groups):
        gain[g] = size[g] = 0
    for t in range(len(group)):
        size[uint32(group[t])] += 1
    strength, stride = _sum_of_squares(loadings) * INFORMATION, 1.7 * step_size(rng)
    for g in range(groups):
        jump[g] = (2 * rng.random() - 1) * stride / math.sqrt(1 + size[g] * strength)
    for t in range(len(group)):
        change[t], tried[t] = jump[uint32(group[t])], 0
    for v in range(len(loadings)):
        add_fit(table, cells.slot[v], cells.point[v], loadings[v], change, tried)
    for t in range(len(group)):
        gain[uint32(group[t])] += tried[t] - fit[t]
    for g in range(groups):
        if accepts(rng, gain[g] - jump[g] * (scores[g] + jump[g] / 2)):
            scores[g] += jump[g]
        else:
            jump[g] = 0
    for t in range(len(group)):
        change[t] = jump[uint32(group[t])]
        fit[t] = tried[t] if change[t] else fit[t]
    for v in range(len(loadings)):
        shift_points(cells.point[v], loadings[v], change)


@compilable
def _move_loadings(
    rng: np.random.Generator,
    table: Floats,
    cells: Cells,
    factors: Factors,
    k: int,
    change: Floats,
    fit: Floats,
) -> None:
    """`fit[variable]` holds the log-likelihood, and is kept true."""
    loadings, mean, spread = factors.loadings[k], factors.mean[k], factors.spread[k]
    for t in range(len(change)):
        change[t] = factors.scores[k, uint32(factors.group[k, t])]
    squares = _sum_of_squares(change)
    for v in range(len(loadings)):
        if factors.acts[k, v]:
            precision = spread**-2 + squares * factors.information[v]
            step = rng.standard_normal() * step_size(rng) / math.sqrt(precision)
            tried = total_fit(table, cells.slot[v], cells.point[v], step, change)
            if accepts(rng, tried - fit[v] + log_loading_odds(loadings[v], step, mean, spread)):
                loadings[v], fit[v] = loadings[v] + step, tried
                shift_points(cells.point[v], step, change)


@compilable
def _rescale(rng: np.random.Generator, factors: Factors, k: int) -> None:
    """Stretch the loadings as much as the scores shrink, which leaves every cell as it is."""
    scores, groups, spread = factors.scores[k], factors.groups[k], factors.spread[k]
    stretch = rng.standard_normal() * 1.5 / math.sqrt(groups)
    ratio = math.exp(stretch)
    squares = _sum_of_squares(scores[:groups]) + LOADING_SCATTER / spread**2
    odds = squares / 2 * (1 - ratio**-2) - groups * stretch
    if accepts(rng, odds - (factors.mean[k] / LOADING_MEAN_SD) ** 2 / 2 * (ratio**2 - 1)):
        factors.mean[k], factors.spread[k] = factors.mean[k] * ratio, spread * ratio
        for g in range(groups):
            scores[g] /= ratio
        for v in range(factors.loadings.shape[1]):
            factors.loadings[k, v] *= ratio


@compilable
def _move_spread(rng: np.random.Generator, factors: Factors, k: int) -> None:
    loadings, acts, spread = factors.loadings[k], factors.acts[k], factors.spread[k]
    members, total = 0, 0.0
    for v in range(len(loadings)):
        members, total = members + acts[v], total + loadings[v]
    mean = _normal(rng, total / spread**2, members / spread**2 + LOADING_MEAN_SD**-2)
    scatter = LOADING_SCATTER
    for v in range(len(loadings)):
        scatter += acts[v] * (loadings[v] - mean) ** 2
    factors.mean[k] = mean
    factors.spread[k] = math.sqrt(scatter / (2 * rng.standard_gamma((members + 1) / 2)))


@compiled
def share_out_habitat(rng: np.random.Generator, factors: Factors) -> None:
    """Redraw the site factors with each variable's total at each site held as it is.

    Where sites are well surveyed only that total is known, and its parts could not move alone.
    """
    own, scale = factors.effects[0].effect, factors.effects[0].scale
    variables, sites, _ = own.shape
    precision = np.empty((variables, sites))  # Student's t is a normal whose precision is drawn
    for v, s in np.ndindex(variables, sites):
        rate = (FREEDOM * scale[v] ** 2 + own[v, s, 0] ** 2) / 2
        precision[v, s] = rng.standard_gamma((FREEDOM + 1) / 2) / rate
    for k in range(factors.site_factors):
        scores, loadings, spread = factors.scores[k], factors.loadings[k], factors.spread[k]
        for s in range(sites):
            pull, weight = 0.0, 1.0
            for v in range(variables):
                own[v, s, 0] += loadings[v] * scores[s]
                pull += precision[v, s] * loadings[v] * own[v, s, 0]
                weight += precision[v, s] * loadings[v] ** 2
            scores[s] = _normal(rng, pull, weight)
        for v in range(variables):
            pull, weight = factors.mean[k] / spread**2, spread**-2
            for s in range(sites):
                pull += precision[v, s] * scores[s] * own[v, s, 0]
                weight += precision[v, s] * scores[s] ** 2
            loadings[v] = _normal(rng, pull, weight)
            for s in range(sites):
                own[v, s, 0] -= loadings[v] * scores[s]


@compilable
def _normal(rng: np.random.Generator, pull: float, precision: float) -> float:
    return (pull + rng.standard_normal() * math.sqrt(precision)) / precision


@compilable
def _sum_of_squares(values: Floats) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i] ** 2
    return total
