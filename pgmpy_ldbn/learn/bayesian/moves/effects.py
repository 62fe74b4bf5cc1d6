"""Moves on how large each variable's own effects are, and how long they last."""

import math

import numpy as np

from pgmpy_ldbn._arrays import Floats, uint32
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.learn.bayesian.moves.points import shift_points, total_fit
from pgmpy_ldbn.learn.bayesian.prior import (
    LOG_SCALE,
    LOG_SCALE_SD,
    PERSISTENCES,
    log_effects,
    log_scale_odds,
)
from pgmpy_ldbn.learn.bayesian.state import Cells, Effects, accepts


@compiled
def move_effects(rng: np.random.Generator, table: Floats, cells: Cells, effects: Effects) -> None:
    """Stretch them with their scale, which suits small ones; then redraw the scale given them."""
    variables, change = len(effects.effect), np.empty(len(effects.group), np.float32)
    for v in range(variables):
        slots, points, effect = cells.slot[v], cells.point[v], effects.effect[v].reshape(-1)
        for t in range(len(change)):
            change[t] = effect[uint32(effects.group[t])]
        # So many effects may pin the scale down, or leave it to its prior.
        stretch = rng.standard_normal() * 1.5 * len(effect) ** (-rng.random() / 2)
        odds = log_scale_odds(effects.scale[v], stretch, effects.log_median[0])
        odds += total_fit(table, slots, points, math.expm1(stretch), change)
        if accepts(rng, odds - total_fit(table, slots, points, 0.0, change)):
            shift_points(points, math.expm1(stretch), change)
            effects.scale[v] *= math.exp(stretch)
            for g in range(len(effect)):
                effect[g] *= math.exp(stretch)
        _move_shape(rng, effects, v)
    precision = variables + LOG_SCALE_SD**-2
    total = np.log(effects.scale).sum() + LOG_SCALE / LOG_SCALE_SD**2
    effects.log_median[0] = (total + rng.standard_normal() * math.sqrt(precision)) / precision


@compilable
def _move_shape(rng: np.random.Generator, effects: Effects, v: int) -> None:
    effect = effects.effect[v]
    fit = log_effects(effect, effects.persistence[v], effects.scale[v])
    for move in range(4):
        scale, kept, stretch = effects.scale[v], effects.persistence[v], 0.0
        if move % 2 and effect.shape[1] > 1:
            kept = PERSISTENCES[int(rng.random() * len(PERSISTENCES))]
        else:
            stretch = rng.standard_normal() * 2 / math.sqrt(effect.size)
        tried = log_effects(effect, kept, scale * math.exp(stretch))
        if accepts(rng, tried - fit + log_scale_odds(scale, stretch, effects.log_median[0])):
            effects.scale[v], effects.persistence[v], fit = scale * math.exp(stretch), kept, tried
