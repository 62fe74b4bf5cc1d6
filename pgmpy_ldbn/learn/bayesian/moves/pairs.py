"""Adding or dropping an edge, with the unseen states of its two ends summed out.

Guesses made without an edge speak against it, and those made with it speak for it. So where much
is unseen, the moves that take the guesses as given hardly ever change their mind.
"""

import math

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints, float32, int64
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.core.dynamics import Dynamics, gate_inputs, phase_chance
from pgmpy_ldbn.core.gate import gate
from pgmpy_ldbn.core.hidden import DRAWN, Hidden
from pgmpy_ldbn.learn.bayesian.cells import graph_dynamics
from pgmpy_ldbn.learn.bayesian.moves.changes import draw_units, log_edge_odds, relabel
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
    column,
    pick,
)


@compiled
def toggle_edge(
    rng: np.random.Generator,
    likelihood: Likelihood,
    cells: Cells,
    graph: Graph,
    rules: GraphRules,
    hidden: Hidden,
    points: Floats,
    context: Floats,
    usual: Floats,
    edge: Ints,
) -> None:
    """One Metropolis step. It keeps `points` and `context` true, and leaves the cells stale."""
    phase, target, source, label = edge[0], edge[1], edge[2], edge[3]
    labels, survival, none = graph.labels[phase, target], len(likelihood.table) // 2, int64(NONE)
    had, units = int64(labels[source] == label), int64(graph.units[phase, target, source])
    if not had:
        units = int64(draw_units(rng, graph))
        full = np.count_nonzero(labels) >= rules.cap[target]
        weak = not acts_enough(likelihood, likelihood.shared[phase, label - 1], units)
        if full or weak or labels[source] != NONE:
            return
        relabel(cells, graph, rules, survival, phase, target, source, label, units)
    dynamics = graph_dynamics(likelihood, cells, graph)
    relabel(cells, graph, rules, survival, phase, target, source, none, units)
    number = dynamics.first_edge[2 * target + phase] + np.count_nonzero(labels[:source])
    rho, helpers = dynamics.rho[number], np.count_nonzero(labels == PLUS)

    # The new leak is drawn from its prior, near where it would keep the target's mean chance.
    chances = np.empty((2, GRID_POINTS))
    for has in range(2):
        dynamics.rho[number] = rho * has
        no_help, no_harm, multiplier, _ = gate_inputs(dynamics, usual, target, phase)
        for point in range(GRID_POINTS):
            leak = likelihood.leaks[point]
            chances[has, point] = gate(likelihood.join, leak, no_help, no_harm, multiplier)
    weights, old_leak, leak = np.empty(GRID_POINTS), graph.leak[phase, target], int64(0)
    gain = log_edge_odds(graph, rules, phase, target, source, label) * (1 - 2 * had)
    for has in (1 - had, had):
        prior = graph.leak_prior[phase, min(helpers + has * (label == PLUS), 1)]
        start = chances[1 - has, leak if has == had else old_leak]
        for point in range(GRID_POINTS):
            near = (chances[has, point] - start) ** 2 * len(cells.starts) / 2
            weights[point] = math.exp(prior[point] - min(near, 30.0))
        leak = leak if has == had else pick(rng, weights)
        gain += math.log(weights.sum()) * (-1 if has == had else 1)

    children = np.zeros(len(labels), np.bool_)
    for child, when in np.ndindex(len(labels), 2):
        reads = graph.labels[when, child, source] + graph.labels[when, child, target]
        children[child] |= reads > 0 and child != source and child != target
    pair, others = (source, target), np.flatnonzero(children)
    beliefs, steps = np.empty((len(cells.states), 4)), np.empty((len(cells.states), 4, 4))
    for has in (had, 1 - had):
        dynamics.rho[number] = rho * has
        _set_leak(likelihood, cells, graph, points, context, edge, old_leak if has == had else leak)
        fit = _forward(dynamics, context, hidden, cells.states, pair, others, beliefs, steps)
        gain += -fit if has == had else fit
    accepted = accepts(rng, gain)
    if accepted:
        _backward(rng, cells.states, pair, beliefs, steps)
    else:
        _set_leak(likelihood, cells, graph, points, context, edge, old_leak)
    if accepted != had:
        relabel(cells, graph, rules, survival, phase, target, source, label, units)


@compilable
def _set_leak(
    likelihood: Likelihood,
    cells: Cells,
    graph: Graph,
    points: Floats,
    context: Floats,
    edge: Ints,
    leak: int,
) -> None:
    phase, target = edge[0], edge[1]
    change, graph.leak[phase, target] = leak - graph.leak[phase, target], leak
    for t in range(len(cells.starts) if change else 0):
        points[phase, target, t] += change
        chance = likelihood.leaks[column(float32(points[phase, target, t]))]
        context[phase, target, cells.starts[t]] = chance / (1 - chance)


@compilable
def _forward(
    dynamics: Dynamics,
    context: Floats,
    hidden: Hidden,
    path: Ints,
    pair: tuple[int, int],
    others: Ints,
    beliefs: Floats,
    steps: Floats,
) -> float:
    """The log-likelihood, up to a constant. `others` are the other children of the pair.

    Fills `beliefs[row, joint state]`, given the rows so far, and `steps[row, before, after]`.
    """
    log_total, scale = 0.0, 1.0
    for row in range(len(path)):
        now, linked = path[max(row - 1, 0)], math.isnan(hidden.forced[row, pair[0]])
        kept, total, beliefs[row] = (now[pair[0]], now[pair[1]]), 0.0, 0
        fits = _fits(hidden, path, row, pair[0]), _fits(hidden, path, row, pair[1])
        for before in range(4):
            weight = beliefs[row - 1, before] if row else 1.0 * (before == 0)
            chances = hidden.forced[row, pair[0]], hidden.forced[row, pair[1]]
            if weight and linked:
                now[pair[0]], now[pair[1]] = before & 1, before >> 1
                chances = (
                    phase_chance(dynamics, now, pair[0], before & 1, context, row - 1),
                    phase_chance(dynamics, now, pair[1], before >> 1, context, row - 1),
                )
                doubted = DRAWN in (hidden.role[row - 1, pair[0]], hidden.role[row - 1, pair[1]])
                for child in others[: len(others) * doubted]:
                    chance = phase_chance(dynamics, now, child, int(now[child]), context, row - 1)
                    weight *= max(chance if path[row, child] else 1 - chance, 1e-9)
            for after in range(4):
                step = weight * fits[0][after & 1] * fits[1][after >> 1]
                if step:
                    step *= max(chances[0] if after & 1 else 1 - chances[0], 1e-9)
                    step *= max(chances[1] if after >> 1 else 1 - chances[1], 1e-9)
                steps[row, before, after], total = step, total + step
                beliefs[row, after] += step
        now[pair[0]], now[pair[1]] = kept
        for after in range(4):
            beliefs[row, after] /= total
        scale *= total
        if scale < 1e-30:
            log_total, scale = log_total + math.log(scale), 1.0
    return log_total + math.log(scale)


@compilable
def _fits(hidden: Hidden, path: Ints, row: int, node: int) -> tuple[float, float]:
    """The likelihood of what was seen, if the node is absent and if it is present."""
    if hidden.role[row, node] != DRAWN:
        return 1.0 - path[row, node], 1.0 * path[row, node]
    return 1.0, math.exp(hidden.evidence[row, node]) if hidden.evidence[row, node] else 1.0


@compilable
def _backward(
    rng: np.random.Generator, path: Ints, pair: tuple[int, int], beliefs: Floats, steps: Floats
) -> None:
    state = pick(rng, beliefs[-1])
    for row in range(len(path) - 1, -1, -1):
        path[row, pair[0]], path[row, pair[1]] = state & 1, state >> 1
        for before in range(4):
            beliefs[row, before] = steps[row, before, state]
        state = pick(rng, beliefs[row])
