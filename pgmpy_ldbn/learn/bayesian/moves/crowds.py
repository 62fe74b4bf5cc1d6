"""Adding or dropping all of a target's `+` parents at once.

Through a gate, a crowd of them over a low leak acts like a high leak alone. A few act like neither,
so moves of one edge seldom pass between the two.
"""

import math

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints, int64
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.learn.bayesian.moves.changes import (
    draw_units,
    has_helper,
    log_edge_odds,
    phase_fit,
    relabel,
    set_leak,
)
from pgmpy_ldbn.learn.bayesian.state import (
    GRID_POINTS,
    NONE,
    PLUS,
    Cells,
    Graph,
    GraphRules,
    Likelihood,
    accepts,
    acts_enough,
    pick_by_log,
    prepare_rows,
)

_STRIDE = 6  # in points, between the leaks that are summed over
_LARGEST = 12.0  # proposed crowds are of about 1 to so many


@compiled
def move_crowd(
    rng: np.random.Generator, likelihood: Likelihood, cells: Cells, graph: Graph, rules: GraphRules
) -> None:
    """For one target in one phase. A new crowd's members are drawn by their prior odds."""
    phase, target = divmod(int(rng.random() * graph.leak.size), len(cells.slot))
    labels, allowed = graph.labels[phase, target], rules.allowed[phase, target]
    if (
        not rules.tradable[target]
        or rules.fixed_leak[phase, target] >= 0
        or not allowed[NONE].all()
    ):
        return
    had, crowd = has_helper(labels), np.zeros(len(labels), np.int64)  # each member's strength
    for source in range(len(labels)):
        crowd[source] = graph.units[phase, target, source] * (labels[source] == PLUS)
    fits, odds = np.empty((2, GRID_POINTS // _STRIDE)), np.zeros(len(labels))
    if had:
        _fit_leaks(likelihood, cells, graph, phase, target, fits[1])
        _seat(likelihood, cells, graph, rules, phase, target, crowd, int64(NONE))
    for source in range(len(labels)):
        if labels[source] == NONE and allowed[PLUS, source]:
            odds[source] = math.exp(log_edge_odds(graph, rules, phase, target, source, int64(PLUS)))
    size, total = _LARGEST ** rng.random(), odds.sum() + 1e-300
    gain, parents, possible = 0.0, 0, True
    for source in range(len(labels)):
        chance = odds[source] * size / (odds[source] * size + total)
        if not had and rng.random() < chance:
            crowd[source] = draw_units(rng, graph)
            possible &= acts_enough(likelihood, likelihood.shared[phase, 0], crowd[source])
        gain -= math.log(chance if crowd[source] else 1 - chance)
        parents += crowd[source] > 0 or labels[source] != NONE
    if not (possible and crowd.any() and parents <= rules.cap[target]):
        return

    _fit_leaks(likelihood, cells, graph, phase, target, fits[0])
    gain += _seat(likelihood, cells, graph, rules, phase, target, crowd, int64(PLUS))
    if not had:
        _fit_leaks(likelihood, cells, graph, phase, target, fits[1])
    gain += _log_sum(fits[1]) - _log_sum(fits[0])
    has = had ^ accepts(rng, -gain if had else gain)
    if not has:
        _seat(likelihood, cells, graph, rules, phase, target, crowd, int64(NONE))
    leak = graph.leak[phase, target] % _STRIDE + _STRIDE * pick_by_log(rng, fits[has])
    set_leak(cells, graph, len(likelihood.table) // 2, phase, target, leak)


@compilable
def _seat(
    likelihood: Likelihood,
    cells: Cells,
    graph: Graph,
    rules: GraphRules,
    phase: int,
    target: int,
    crowd: Ints,
    label: int,
) -> float:
    """Give the crowd this label. Returns its log prior odds, if that adds it."""
    survival, odds = len(likelihood.table) // 2, 0.0
    for source in range(len(crowd)):
        if crowd[source]:
            odds += log_edge_odds(graph, rules, phase, target, source, label) if label else 0
            relabel(cells, graph, rules, survival, phase, target, source, label, crowd[source])
    prepare_rows(likelihood, cells.slot[target])
    return odds


@compilable
def _fit_leaks(
    likelihood: Likelihood, cells: Cells, graph: Graph, phase: int, target: int, fits: Floats
) -> None:
    leak = graph.leak[phase, target]
    prior = graph.leak_prior[phase, has_helper(graph.labels[phase, target])]
    for k in range(len(fits)):
        point = leak % _STRIDE + _STRIDE * k
        fits[k] = prior[point] + phase_fit(likelihood, cells, phase, target, point - leak)


@compilable
def _log_sum(values: Floats) -> float:
    top, total = -np.inf, 0.0
    for value in values:
        top = max(top, value)
    for value in values:
        total += math.exp(value - top)
    return top + math.log(total)
