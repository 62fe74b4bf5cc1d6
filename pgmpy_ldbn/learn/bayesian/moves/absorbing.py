"""Letting a target's context absorb a change to its parents, and undoing that.

A source that follows the sites or the years explains much that its target's context explains too,
so neither can change alone. Here the context moves by its ridge regression on the change. That
shift reads nothing that it alters, so the reverse change would undo it exactly.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints, float32, int64, uint32
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.core.gate import LOGISTIC
from pgmpy_ldbn.learn.bayesian.moves.changes import has_helper
from pgmpy_ldbn.learn.bayesian.moves.points import shift_points, total_fit
from pgmpy_ldbn.learn.bayesian.prior import log_effects, log_loading_odds
from pgmpy_ldbn.learn.bayesian.state import (
    GRID_POINTS,
    MINUS_STRIDE,
    PATTERN_STRIDE,
    PLUS_STRIDE,
    POINTS_PER_LOGIT,
    STRONG,
    Cells,
    Effects,
    Factors,
    Graph,
    Likelihood,
    compute_rows,
)

_STEP_VARIANCE = 1.5  # in squared scales: of the normal that is most like the bulk of Student's t


class Absorber(NamedTuple):
    """The state that it works on, and what it has moved of each target."""

    likelihood: Likelihood
    cells: Cells
    graph: Graph
    factors: Factors
    chance: Floats  # [variable, cell]: from an earlier stage. It only weighs the regression.
    change: Floats  # [variable, cell]: of its point
    rises: Ints  # [variable, phase]: of its leak
    loading_steps: Floats  # [variable, factor]
    effect_steps: Floats  # [variable, kind of effect, group]
    by_cell: Floats  # working space
    by_group: Floats

    @classmethod
    def of(
        cls, likelihood: Likelihood, cells: Cells, graph: Graph, factors: Factors, chance: Floats
    ) -> Absorber:
        variables, groups = len(chance), max(each.effect[:1].size for each in factors.effects)
        return cls(
            likelihood,
            cells,
            graph,
            factors,
            chance,
            change=np.zeros_like(chance),
            rises=np.zeros((variables, 2), np.int64),
            loading_steps=np.zeros((variables, len(factors.group))),
            effect_steps=np.zeros((variables, len(factors.effects), groups)),
            by_cell=np.zeros((3, chance.shape[1]), np.float32),
            by_group=np.zeros((2, groups)),
        )


@compiled
def before_change(absorber: Absorber, target: int) -> float:
    """Note what the target's parents do now. Returns its log density."""
    _push(absorber, target, absorber.change[target])
    return _log_density(absorber, target, 0.0)


@compiled
def after_change(absorber: Absorber, target: int) -> float:
    """Move all but the points. Returns the log density, with the context's prior odds."""
    likelihood, cells, _, factors = absorber[:4]
    change, rest, weight = absorber.change[target], absorber.by_cell[0], absorber.by_cell[1]
    chance = absorber.chance[target]
    _push(absorber, target, rest)
    for t in range(len(rest)):
        rest[t] -= change[t]
        change[t], weight[t] = -rest[t], chance[t] * (1 - chance[t]) * float32(POINTS_PER_LOGIT**-2)
    odds = _absorb_in_leaks(absorber, target) + _absorb_in_loadings(absorber, target)
    for k, effects in enumerate(factors.effects):
        if len(effects.effect):
            odds += _absorb_in_effects(absorber, effects, target, absorber.effect_steps[target, k])
    shift_points(change, 1.0, rest)
    _prepare_rows(likelihood, cells.slot[target])
    return odds + _log_density(absorber, target, 1.0)


@compiled
def settle(absorber: Absorber, target: int, accepted: bool) -> None:
    """Move the points too; or, once the change itself is undone, put the context back."""
    likelihood, cells, graph, factors = absorber[:4]
    if accepted:
        shift_points(cells.point[target], 1.0, absorber.change[target])
        return
    _prepare_rows(likelihood, cells.slot[target])
    for phase in range(2):
        graph.leak[phase, target] -= absorber.rises[target, phase]
    for k in range(len(factors.group)):
        factors.loadings[k, target] -= absorber.loading_steps[target, k]
    for k, effects in enumerate(factors.effects):
        if len(effects.effect):
            effect = effects.effect[target].reshape(-1)
            for g in range(len(effect)):
                effect[g] -= absorber.effect_steps[target, k, g]


@compilable
def _prepare_rows(likelihood: Likelihood, slots: Ints) -> None:
    for slot in slots:
        if not likelihood.ready[uint32(slot >> 1)]:
            compute_rows(likelihood, int64(slot))


@compilable
def _log_density(absorber: Absorber, target: int, moved: float) -> float:
    """Its likelihood, and its leaks' prior."""
    likelihood, cells, graph = absorber[:3]
    slots, points = cells.slot[target], cells.point[target]
    total = total_fit(likelihood.table, slots, points, moved, absorber.change[target])
    for phase in range(2):
        helped = has_helper(graph.labels[phase, target])
        total += graph.leak_prior[phase, helped, graph.leak[phase, target]]
    return total


@compilable
def _push(absorber: Absorber, target: int, push: Floats) -> None:
    """Roughly what the target's parents add to each cell's point."""
    likelihood, cells, chance = absorber.likelihood, absorber.cells, absorber.chance[target]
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


@compilable
def _absorb_in_leaks(absorber: Absorber, target: int) -> float:
    """Returns -inf if a leak would leave the grid."""
    cells, leak, rises = absorber.cells, absorber.graph.leak, absorber.rises[target]
    rest, weight, slots = absorber.by_cell[0], absorber.by_cell[1], cells.slot[target]
    survival, odds = len(absorber.likelihood.table) // 2, 0.0
    for phase in range(2):
        pull, precision = float32(0), float32(POINTS_PER_LOGIT**-2)
        for t in range(len(cells.starts)):
            inside = weight[t] * float32((slots[t] >= survival) == phase)
            pull, precision = pull + inside * rest[t], precision + inside
        rises[phase] = -round(pull / precision)
        if not 0 <= leak[phase, target] + rises[phase] < GRID_POINTS:
            rises[phase], odds = 0, -np.inf
        leak[phase, target] += rises[phase]
    first, second = float32(rises[0]), float32(rises[1])
    for t in range(len(cells.starts)):
        rest[t] += second if slots[t] >= survival else first
    return odds


@compilable
def _absorb_in_loadings(absorber: Absorber, target: int) -> float:
    rest, weight, feature = absorber.by_cell[0], absorber.by_cell[1], absorber.by_cell[2]
    factors, steps, odds = absorber.factors, absorber.loading_steps[target], 0.0
    for k in range(len(steps)):
        steps[k], group, scores, spread = 0, factors.group[k], factors.scores[k], factors.spread[k]
        if not factors.acts[k, target] or k == factors.first_survey:
            continue
        pull, precision = float32(0), float32(spread**-2)
        for t in range(len(rest)):
            feature[t] = scores[uint32(group[t])]
        for t in range(len(rest)):
            pull += weight[t] * feature[t] * rest[t]
            precision += weight[t] * feature[t] * feature[t]
        steps[k] = -pull / precision
        shift_points(rest, steps[k], feature)
        odds += log_loading_odds(factors.loadings[k, target], steps[k], factors.mean[k], spread)
        factors.loadings[k, target] += steps[k]
    return odds


@compilable
def _absorb_in_effects(absorber: Absorber, effects: Effects, target: int, step: Floats) -> float:
    """By the tridiagonal system of an autoregression."""
    rest, weight, group = absorber.by_cell[0], absorber.by_cell[1], effects.group
    effect, kept, scale = effects.effect[target], effects.persistence[target], effects.scale[target]
    (series, times), pull, pivot = effect.shape, absorber.by_group[0], absorber.by_group[1]
    prior = 1 / (_STEP_VARIANCE * scale**2)
    for s, t in np.ndindex(series, times):
        pull[s * times + t] = 0
        pivot[s * times + t] = prior * (1 + kept**2 * (int(t < times - 1) - int(t == 0)))
    for t in range(len(rest)):
        pull[uint32(group[t])] -= weight[t] * rest[t]
        pivot[uint32(group[t])] += weight[t]
    odds = -log_effects(effect, kept, scale)
    for s in range(series):
        first, last = s * times, (s + 1) * times - 1
        for g in range(first + 1, last + 1):
            ratio = kept * prior / pivot[g - 1]
            pivot[g], pull[g] = pivot[g] - ratio * kept * prior, pull[g] + ratio * pull[g - 1]
        for g in range(last, first - 1, -1):
            step[g] = (pull[g] + (kept * prior * step[g + 1] if g < last else 0)) / pivot[g]
            effect[s, g - first] += step[g]
    for t in range(len(rest)):
        rest[t] += step[uint32(group[t])]
    return odds + log_effects(effect, kept, scale)
