"""All that one variable has of its own, as one vector: its leaks, its loadings and its effects.

Given the shared scores, its cells' points are linear in that vector, and no other variable reads
it. The *curvature* is that of its log density, roughly: each entry's own, and each link of an
autoregression. It is kept as a Cholesky root, and reads no entry of the vector.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints, float32, uint32
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.learn.bayesian.moves.changes import has_helper
from pgmpy_ldbn.learn.bayesian.moves.points import clear, dot, shift_points
from pgmpy_ldbn.learn.bayesian.prior import FREEDOM, log_effects
from pgmpy_ldbn.learn.bayesian.state import (
    GRID_POINTS,
    POINTS_PER_LOGIT,
    Cells,
    Factors,
    Graph,
    GraphRules,
    Likelihood,
)

LOADINGS = 2  # where they begin, after the leaks
STEP_PRECISION = 1.0  # over the squared scale: of the normal that is like the bulk of Student's t
_PER_SQUARED_POINT = 1 / POINTS_PER_LOGIT**2


class Linear(NamedTuple):
    likelihood: Likelihood
    cells: Cells
    graph: Graph
    factors: Factors
    bounds: Ints  # where each kind of effect begins in the vector, and where the last ends
    chance: Floats  # [variable, cell]: of presence, at an earlier stage. It sets the curvature.
    features: Floats  # [leak or factor, cell], for the variable at hand; only measured factors'
    scores: Floats  # [factor, group], for the learned factors
    root: Floats  # [variable, entry]: one over the root's diagonal, or 0 for a fixed entry
    link: Floats  # [variable, entry]: its subdiagonal over the entry before's diagonal
    step: Floats  # [variable, entry]: a proposed change
    change: Floats  # [variable, cell]: what that does to the points
    stride: Floats  # [variable, (leapfrog's step, how often it was adapted)]
    vectors: Floats  # working space
    by_cell: Floats
    by_group: Floats

    @classmethod
    def of(
        cls, likelihood: Likelihood, cells: Cells, graph: Graph, factors: Factors, chance: Floats
    ) -> Linear:
        (variables, size), count = chance.shape, len(factors.group)
        bounds = np.cumsum([LOADINGS + count, *(each.effect[:1].size for each in factors.effects)])
        features = np.zeros((LOADINGS + count, size), np.float32)
        features[LOADINGS:] = factors.scores[:, :size]
        groups = max(math.prod(each.effect.shape[1:]) for each in factors.effects)
        return cls(
            *(likelihood, cells, graph, factors, bounds, chance, features),
            scores=np.zeros((np.count_nonzero(factors.groups), groups), np.float32),
            root=np.zeros((variables, bounds[-1]), np.float32),
            link=np.zeros((variables, bounds[-1]), np.float32),
            step=np.zeros((variables, bounds[-1]), np.float32),
            change=np.zeros_like(chance),
            stride=np.tile([0.2, 0], (variables, 1)),
            vectors=np.zeros((4, bounds[-1]), np.float32),
            by_cell=np.zeros((3, size), np.float32),
            by_group=np.zeros((len(factors.effects), groups), np.float32),
        )


@compiled
def prepare(linear: Linear, rules: GraphRules) -> None:
    """Work out the curvatures, for the present scores, scales and unseen states."""
    factors, weight = linear.factors, linear.by_cell[0]
    for k in range(len(linear.scores)):
        for g in range(factors.groups[k]):
            linear.scores[k, g] = factors.scores[k, g]
    for v in range(len(linear.root)):
        diagonal, link = linear.root[v], linear.link[v]
        take_up(linear, v)
        set_weights(linear, v, weight)
        gather(linear, weight, diagonal)
        for k in range(len(factors.group)):
            feature, weights = linear.features[LOADINGS + k], weight
            if k < len(linear.scores):
                feature = linear.scores[k, : factors.groups[k]]
                weights = linear.by_group[int(k >= factors.site_factors)]
            total = float32(factors.spread[k] ** -2)
            for t in range(len(feature)):
                total += weights[t] * feature[t] * feature[t]
            diagonal[LOADINGS + k] = total * factors.acts[k, v]
        for phase in range(2):
            learned = rules.fixed_leak[phase, v] < 0
            diagonal[phase] = (diagonal[phase] + _PER_SQUARED_POINT) * learned
        for kind, effects in enumerate(factors.effects):
            if len(effects.effect):
                times, kept = effects.effect.shape[2], effects.persistence[v]
                prior = STEP_PRECISION / effects.scale[v] ** 2
                for i in range(linear.bounds[kind], linear.bounds[kind + 1], times):
                    diagonal[i] -= prior * kept**2
                    for t in range(times):
                        link[i + t] = -kept * prior / diagonal[i + t - 1] if t else 0
                        diagonal[i + t] += prior * (
                            1 + kept * (kept * (t < times - 1) + link[i + t])
                        )
        for i in range(len(diagonal)):
            diagonal[i] = 1 / math.sqrt(diagonal[i]) if diagonal[i] else 0


@compilable
def take_up(linear: Linear, v: int) -> None:
    """Turn to this variable: its leaks act on the cells of their phases."""
    slots, survival = linear.cells.slot[v], len(linear.likelihood.table) // 2
    absent, present = linear.features[0], linear.features[1]
    for t in range(len(linear.cells.starts)):
        absent[t], present[t] = slots[t] < survival, slots[t] >= survival


@compilable
def set_weights(linear: Linear, v: int, weight: Floats) -> None:
    """Each cell's information about its point."""
    chance = linear.chance[v]
    for t in range(len(weight)):
        weight[t] = chance[t] * (float32(1) - chance[t]) * float32(_PER_SQUARED_POINT)


@compilable
def spread(linear: Linear, step: Floats, change: Floats) -> None:
    """Set `change[cell]` to what a step of the vector adds to the points."""
    factors, bounds, by_group = linear.factors, linear.bounds, linear.by_group
    for kind in range(len(by_group)):
        own = by_group[kind]
        clear(own)
        shift_points(own[: bounds[kind + 1] - bounds[kind]], 1.0, step[bounds[kind] :])
    for k in range(len(linear.scores)):
        own = by_group[int(k >= factors.site_factors)]
        shift_points(own[: factors.groups[k]], step[LOADINGS + k], linear.scores[k])
    site, time, spell = factors.effects[0].group, factors.effects[1].group, factors.effects[2].group
    by_site, by_time, by_spell = by_group[0], by_group[1], by_group[2]
    for t in range(len(change)):
        change[t] = by_site[uint32(site[t])] + by_time[uint32(time[t])]
    for t in range(len(change) if len(factors.effects[2].effect) else 0):
        change[t] += by_spell[uint32(spell[t])]
    for i in range(len(linear.features)):
        if not LOADINGS <= i < LOADINGS + len(linear.scores):
            shift_points(change, step[i], linear.features[i])


@compilable
def gather(linear: Linear, values: Floats, totals: Floats) -> None:
    """The transpose of `spread`. It leaves the sums by site and by time in `by_group`."""
    factors, bounds, by_group = linear.factors, linear.bounds, linear.by_group
    site, time, spell = factors.effects[0].group, factors.effects[1].group, factors.effects[2].group
    by_site, by_time, by_spell = by_group[0], by_group[1], by_group[2]
    for g in range(len(by_site)):
        by_site[g] = by_time[g] = by_spell[g] = 0
    # From four places at once, so that no sum waits for the one before.
    quarter = (len(values) + 3) // 4
    for begin in range(quarter):
        for t in range(begin, len(values), quarter):
            by_site[uint32(site[uint32(t)])] += values[uint32(t)]
            by_time[uint32(time[uint32(t)])] += values[uint32(t)]
    for t in range(len(values) if len(factors.effects[2].effect) else 0):
        by_spell[uint32(spell[t])] += values[t]
    for i in range(len(linear.features)):
        k = i - LOADINGS
        if 0 <= k < len(linear.scores):
            own = by_group[int(k >= factors.site_factors)]
            totals[i] = dot(own[: factors.groups[k]], linear.scores[k])
        else:
            totals[i] = dot(values, linear.features[i])
    for kind in range(len(by_group)):
        own, part = by_group[kind], totals[bounds[kind] : bounds[kind + 1]]
        for g in range(len(part)):
            part[g] = own[g]


@compilable
def whiten(linear: Linear, v: int, force: Floats) -> None:
    """Divide by the curvature's root."""
    root, link, carried = linear.root[v], linear.link[v], float32(0)
    for i in range(len(force)):
        carried = force[i] - link[i] * carried
        force[i] = carried * root[i]


@compilable
def advance(linear: Linear, v: int, momentum: Floats, time: float, step: Floats) -> None:
    """Add `time * momentum`, divided by the root's transpose, to the step."""
    root, link, carried, by = linear.root[v], linear.link[v], float32(0), float32(time)
    for back in range(len(step)):
        i = uint32(len(step) - 1 - back)
        own = momentum[i] * root[i] - carried
        step[i], carried = step[i] + by * own, link[i] * own


@compilable
def add_prior_force(linear: Linear, v: int, step: Floats, force: Floats, normal: bool) -> None:
    """The gradient of the log prior after the step; or of its `normal` likeness, centred here."""
    factors, graph = linear.factors, linear.graph
    for phase in range(2):
        prior = graph.leak_prior[phase, has_helper(graph.labels[phase, v])]
        at = graph.leak[phase, v] + graph.fraction[phase, v] + step[phase]
        below = int(min(at, GRID_POINTS - 2)) if at > 0 else 0
        slope = min(max(prior[below + 1] - prior[below], -1), 1)  # the prior has walls
        force[phase] += -step[phase] * _PER_SQUARED_POINT if normal else slope
    for k in range(len(factors.group)):
        off = 0 if normal else factors.loadings[k, v] - factors.mean[k]
        force[LOADINGS + k] -= (off + step[LOADINGS + k]) / factors.spread[k] ** 2
    for kind, effects in enumerate(factors.effects):
        if len(effects.effect):
            first, last = linear.bounds[kind], linear.bounds[kind + 1]
            effect, moved, own = effects.effect[v].reshape(-1), step[first:last], force[first:last]
            times, kept, variance = (
                effects.effect.shape[2],
                effects.persistence[v],
                effects.scale[v] ** 2,
            )
            for begin in range(0, len(own), times):
                before = 0.0
                for t in range(begin, begin + times):
                    now = moved[uint32(t)] + (0 if normal else effect[uint32(t)])
                    shock, share = now - kept * before, 1.0 if t > begin else 1 - kept**2
                    heft = (FREEDOM + 1) / (FREEDOM * variance + share * shock**2)
                    pull = share * shock * (STEP_PRECISION / variance if normal else heft)
                    own[uint32(t)] -= pull
                    if t > begin:
                        own[uint32(t - 1)] += kept * pull
                    before = now


@compilable
def log_prior(linear: Linear, v: int, moved: float) -> float:
    """Of the vector, with this share of its proposed step."""
    factors, graph, step, total = linear.factors, linear.graph, linear.step[v], 0.0
    for phase in range(2):
        at = graph.leak[phase, v] + graph.fraction[phase, v] + moved * step[phase] + 0.5
        if not 0 <= at < GRID_POINTS:
            return -np.inf
        total += graph.leak_prior[phase, has_helper(graph.labels[phase, v]), int(at)]
    for k in range(len(factors.group)):
        off = factors.loadings[k, v] + moved * step[LOADINGS + k] - factors.mean[k]
        total -= (off / factors.spread[k]) ** 2 / 2
    for kind, effects in enumerate(factors.effects):
        if len(effects.effect):
            effect, own = effects.effect[v].reshape(-1), step[linear.bounds[kind] :]
            tried = linear.by_group[kind, : len(effect)]
            for g in range(len(effect)):
                tried[g] = effect[g] + moved * own[g]
            tried_series = tried.reshape(effects.effect.shape[1:])
            total += log_effects(tried_series, effects.persistence[v], effects.scale[v])
    return total


@compilable
def take_step(linear: Linear, v: int) -> None:
    factors, graph, step = linear.factors, linear.graph, linear.step[v]
    for phase in range(2):
        at = graph.leak[phase, v] + graph.fraction[phase, v] + step[phase]
        graph.leak[phase, v] = int(at + 0.5)
        graph.fraction[phase, v] = at - graph.leak[phase, v]
    for k in range(len(factors.group)):
        factors.loadings[k, v] += step[LOADINGS + k]
    for kind, effects in enumerate(factors.effects):
        if len(effects.effect):
            effect, own = effects.effect[v].reshape(-1), step[linear.bounds[kind] :]
            for g in range(len(effect)):
                effect[g] += own[g]
    shift_points(linear.cells.point[v], 1.0, linear.change[v])
