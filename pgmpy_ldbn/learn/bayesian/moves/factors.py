"""Moves on the factors: scores that all variables share, and how their loadings are spread."""

import math

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints, float32, int64, uint32
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.learn.bayesian.moves.linear import Linear, set_weights
from pgmpy_ldbn.learn.bayesian.moves.points import (
    add_fit,
    clear,
    dot,
    set_slopes,
    shift_points,
)
from pgmpy_ldbn.learn.bayesian.prior import (
    FREEDOM,
    LOADING_MEAN_SD,
    LOADING_SCATTER,
)
from pgmpy_ldbn.learn.bayesian.state import Factors, accepts

LEAPS = 3
_YEAR_PACE = 0.25  # the share of sweeps that move the years' scores, for which trends can stand in
_FEW_CELLS = 30  # a site with more has its scores moved mostly by `share_out_habitat`


@compiled
def move_factors(rng: np.random.Generator, linear: Linear) -> None:
    """Update the scores, and the loadings' distribution."""
    factors, learned = linear.factors, len(linear.scores)
    site_pace = max(_FEW_CELLS * factors.groups[0] / len(linear.cells.ends), _YEAR_PACE)
    for first, last, pace in (
        (int64(0), factors.site_factors, site_pace),
        (factors.site_factors, learned, _YEAR_PACE),
    ):
        if first < last and rng.random() < pace:
            _move_scores(rng, linear, first, last)
    for k in range(len(factors.group)):
        if k < learned:
            _rescale(rng, factors, k)
        _move_spread(rng, factors, k)


@compiled
def _move_scores(rng: np.random.Generator, linear: Linear, first: int, last: int) -> None:
    """Hamiltonian Monte Carlo on these factors' scores, with a verdict for each group."""
    table, cells, factors = linear.likelihood.table, linear.cells, linear.factors
    group, groups, count = factors.group[first], factors.groups[first], last - first
    scores, loadings = factors.scores[first:last], factors.loadings[first:last]
    state, own = np.zeros((4, count, groups), np.float32), np.zeros(groups, np.float32)
    mass, momentum, step, force = state[0], state[1], state[2], state[3]
    change, values, odds = linear.by_cell[0], linear.by_cell[1], np.zeros(groups)
    for v in range(len(cells.slot)):
        set_weights(linear, v, values)
        _sum_by(group, values, own)
        for k in range(count):
            shift_points(mass[k], loadings[k, v] ** 2, own)
    for k, g in np.ndindex(count, groups):
        mass[k, g] += 1
        momentum[k, g] = rng.standard_normal() * math.sqrt(mass[k, g])
        odds[g] += (momentum[k, g] ** 2 / mass[k, g] + scores[k, g] ** 2) / 2
    time, fit = float32(0.2 + 0.5 * rng.random()), linear.by_cell[2]
    clear(fit)
    for leap in range(LEAPS + 1):
        for k, g in np.ndindex(count, groups):
            step[k, g] += (leap > 0) * time * momentum[k, g] / mass[k, g]
            force[k, g] = -scores[k, g] - step[k, g]
        for v in range(len(cells.slot)):
            _spread(group, loadings, v, step, own, change)
            if leap in (0, LEAPS):
                add_fit(table, cells.slot[v], cells.point[v], 1.0, change, fit)
            set_slopes(table, cells.slot[v], cells.point[v], change, values)
            _sum_by(group, values, own)
            for k in range(count):
                shift_points(force[k], loadings[k, v], own)
        shift_points(
            momentum.reshape(-1), time if 0 < leap < LEAPS else time / 2, force.reshape(-1)
        )
        if not leap:
            shift_points(fit, -2.0, fit)
    _sum_by(group, fit, own)
    for g in range(groups):
        for k in range(count):
            odds[g] -= (momentum[k, g] ** 2 / mass[k, g] + (scores[k, g] + step[k, g]) ** 2) / 2
        accepted = accepts(rng, odds[g] + own[g])
        for k in range(count):
            step[k, g] *= accepted
            scores[k, g] += step[k, g]
    for v in range(len(cells.slot)):
        _spread(group, loadings, v, step, own, change)
        shift_points(cells.point[v], 1.0, change)


@compilable
def _spread(
    group: Ints, loadings: Floats, v: int, step: Floats, own: Floats, change: Floats
) -> None:
    clear(own)
    for k in range(len(step)):
        shift_points(own, loadings[k, v], step[k])
    for t in range(len(change)):
        change[t] = own[uint32(group[t])]


@compilable
def _sum_by(group: Ints, values: Floats, totals: Floats) -> None:
    clear(totals)
    for t in range(len(values)):
        totals[uint32(group[t])] += values[t]


@compilable
def _rescale(rng: np.random.Generator, factors: Factors, k: int) -> None:
    """Stretch the loadings as much as the scores shrink, which leaves every cell as it is."""
    scores, groups, spread = factors.scores[k], factors.groups[k], factors.spread[k]
    stretch = rng.standard_normal() * 1.5 / math.sqrt(groups)
    ratio = math.exp(stretch)
    squares = dot(scores[:groups], scores) + LOADING_SCATTER / spread**2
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
