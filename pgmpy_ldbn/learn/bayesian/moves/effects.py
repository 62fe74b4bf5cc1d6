"""Each variable's own effects: of its site, of the time, and of the time at its station.

A series of effects is an autoregression over the times. A site's series has one member.
"""

import math

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints, float32, uint32
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.learn.bayesian.moves.changes import has_helper
from pgmpy_ldbn.learn.bayesian.moves.points import add_fit, shift_points, step_size
from pgmpy_ldbn.learn.bayesian.prior import (
    LOG_SCALE,
    LOG_SCALE_SD,
    PERSISTENCES,
    log_effects,
    log_loading_odds,
    log_scale_odds,
    log_steps,
)
from pgmpy_ldbn.learn.bayesian.state import (
    GRID_POINTS,
    Cells,
    Effects,
    Factors,
    Graph,
    GraphRules,
    accepts,
    pick_by_log,
)


@compiled
def move_effects(
    rng: np.random.Generator,
    table: Floats,
    cells: Cells,
    graph: Graph,
    rules: GraphRules,
    factors: Factors,
    effects: Effects,
) -> None:
    variables, series, times = effects.effect.shape
    by_cell = np.zeros((3, len(effects.group)), np.float32)
    jump, gain = np.zeros((series, times)), np.zeros((series, times))
    by_persistence, change, fit = np.zeros(len(PERSISTENCES)), by_cell[0], by_cell[1]
    for v in range(variables):
        slots, points, fit[:] = cells.slot[v], cells.point[v], 0
        add_fit(table, slots, points, 0.0, change, fit)
        for move in range(int(times == 1), 3):
            # Bumps of any width, then single effects, then all effects along with their scale.
            width = int(times ** rng.random()) + 1 if move == 0 else 1
            first, stretch = -int(rng.random() * (2 * width - 1)), _step(rng, jump.size)
            if move < 2:
                _propose_bumps(rng, effects, v, first, width, factors.information[v], jump)
            for s, t in np.ndindex(series * (move == 2), times):
                jump[s, t] = effects.effect[v, s, t] * math.expm1(stretch)
            _gains(table, slots, points, effects.group, jump.reshape(-1), by_cell, gain.reshape(-1))
            if move < 2:
                _judge_bumps(rng, effects, v, first, width, jump, gain)
            elif accepts(
                rng, gain.sum() + log_scale_odds(effects.scale[v], stretch, effects.log_median[0])
            ):
                effects.scale[v] *= math.exp(stretch)
                for s, t in np.ndindex(series, times):
                    effects.effect[v, s, t] += jump[s, t]
            else:
                continue
            _apply(points, effects.group, jump.reshape(-1), by_cell)
        _trade_with_leaks(rng, graph, rules, factors, effects, v)
        _move_shape(rng, effects, v, by_persistence)

    precision = variables + LOG_SCALE_SD**-2
    total = np.log(effects.scale).sum() + LOG_SCALE / LOG_SCALE_SD**2
    effects.log_median[0] = (total + rng.standard_normal() * math.sqrt(precision)) / precision


@compilable
def _step(rng: np.random.Generator, count: int) -> float:
    """For a log scale, which so many effects may pin down, or may leave to its prior."""
    return rng.standard_normal() * 1.5 * count ** (-rng.random() / 2)


@compilable
def _propose_bumps(
    rng: np.random.Generator,
    effects: Effects,
    v: int,
    first: int,
    width: int,
    per_cell: float,
    jump: Floats,
) -> None:
    """Triangles side by side, each of 2 * width - 1 times, from the `first`."""
    series, times = jump.shape
    information = per_cell * min(width, times) * len(effects.group) / jump.size
    sd = 1 / math.sqrt(1 / (effects.scale[v] ** 2 * width) + information) * step_size(rng)
    for s in range(series):
        for begin in range(first, times, 2 * width - 1):
            height = (2 * rng.random() - 1) * sd * 1.7 / width
            for t in range(max(begin, 0), min(begin + 2 * width - 1, times)):
                jump[s, t] = height * (width - abs(t - begin - width + 1))


@compilable
def _judge_bumps(
    rng: np.random.Generator,
    effects: Effects,
    v: int,
    first: int,
    width: int,
    jump: Floats,
    gain: Floats,
) -> None:
    """Add each bump that is accepted to the effects, and clear the others."""
    (series, times), kept, scale = jump.shape, effects.persistence[v], effects.scale[v]
    for s in range(series):
        effect = effects.effect[v, s]
        for begin in range(first, times, 2 * width - 1):
            low, high = max(begin, 0), min(begin + 2 * width - 1, times)
            odds = -log_steps(effect, low, high + 1, kept, scale)
            for t in range(low, high):
                effect[t] += jump[s, t]
                odds += gain[s, t]
            odds += log_steps(effect, low, high + 1, kept, scale)
            for t in range(low, low if accepts(rng, odds) else high):
                effect[t], jump[s, t] = effect[t] - jump[s, t], 0


@compilable
def _gains(
    table: Floats,
    slots: Ints,
    points: Floats,
    group: Ints,
    jump: Floats,
    by_cell: Floats,
    gain: Floats,
) -> None:
    """What each group's jump would add to the log-likelihood."""
    change, fit, tried = by_cell[0], by_cell[1], by_cell[2]
    for t in range(len(group)):
        change[t], tried[t] = jump[uint32(group[t])], 0
    add_fit(table, slots, points, 1.0, change, tried)
    for g in range(len(gain)):
        gain[g] = 0
    for t in range(len(group)):
        gain[uint32(group[t])] += tried[t] - fit[t]


@compilable
def _apply(points: Floats, group: Ints, jump: Floats, by_cell: Floats) -> None:
    change, fit, tried = by_cell[0], by_cell[1], by_cell[2]
    for t in range(len(group)):
        change[t] = jump[uint32(group[t])]
    for t in range(len(group)):
        fit[t] = tried[t] if change[t] else fit[t]
    shift_points(points, float32(1), change)


@compilable
def _trade_with_leaks(
    rng: np.random.Generator,
    graph: Graph,
    rules: GraphRules,
    factors: Factors,
    effects: Effects,
    v: int,
) -> None:
    """Raise the variable's rates by as much as its effects fall, which changes no cell."""
    rise, effect, k = 2 * int(rng.random() * 2) - 1, effects.effect[v], factors.first_survey
    odds = log_loading_odds(factors.loadings[k, v], float(rise), factors.mean[k], factors.spread[k])
    for phase in range(2):
        leak, helped = graph.leak[phase, v], has_helper(graph.labels[phase, v])
        if rules.fixed_leak[phase, v] >= 0 or not 0 <= leak + rise < GRID_POINTS:
            return
        odds += graph.leak_prior[phase, helped, leak + rise] - graph.leak_prior[phase, helped, leak]
    odds -= log_effects(effect, effects.persistence[v], effects.scale[v])
    for s, t in np.ndindex(effect.shape):
        effect[s, t] -= rise
    if accepts(rng, odds + log_effects(effect, effects.persistence[v], effects.scale[v])):
        graph.leak[0, v], graph.leak[1, v] = graph.leak[0, v] + rise, graph.leak[1, v] + rise
        factors.loadings[k, v] += rise
    else:
        for s, t in np.ndindex(effect.shape):
            effect[s, t] += rise


@compilable
def _move_shape(rng: np.random.Generator, effects: Effects, v: int, by_persistence: Floats) -> None:
    """The scale and the persistence, given the effects."""
    effect, scale, kept = effects.effect[v], effects.scale[v], effects.persistence[v]
    stretch = rng.standard_normal() * 2 / math.sqrt(effect.size)
    odds = log_effects(effect, kept, scale * math.exp(stretch)) - log_effects(effect, kept, scale)
    if accepts(rng, odds + log_scale_odds(scale, stretch, effects.log_median[0])):
        effects.scale[v] *= math.exp(stretch)
    if effect.shape[1] > 1:
        for k in range(len(PERSISTENCES)):
            by_persistence[k] = log_effects(effect, PERSISTENCES[k], effects.scale[v])
        effects.persistence[v] = PERSISTENCES[pick_by_log(rng, by_persistence)]
