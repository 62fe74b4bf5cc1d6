"""Between the sampler's grid and the model's own units."""

import math

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints, float32, uint32
from pgmpy_ldbn._compile import compiled
from pgmpy_ldbn.core.dynamics import Dynamics
from pgmpy_ldbn.core.gate import all_fail
from pgmpy_ldbn.learn.bayesian.moves.points import fit_at, shift_points
from pgmpy_ldbn.learn.bayesian.state import (
    CEILING,
    FIRST_MULTIPLIER,
    NONE,
    NOT_ACTING,
    PATTERN_STRIDE,
    PLUS,
    STRIDES,
    STRONG,
    Cells,
    Factors,
    Graph,
    History,
    Likelihood,
    column,
    prepare_rows,
)


@compiled
def points_by_phase(ends: Ints, graph: Graph, history: History, factors: Factors) -> Floats:
    """[phase, variable, cell]: each cell's point, were it in that phase."""
    (features, variables, transitions), (count, size) = history.features.shape, factors.group.shape
    points, scores = np.empty((2, variables, size), np.float32), np.empty((count, size), np.float32)
    for k in range(count):
        for t in range(size):
            scores[k, t] = factors.scores[k, uint32(factors.group[k, t])]
    for v in range(variables):
        shared, surveys = points[1, v], factors.surveys
        shared[:transitions], shared[transitions:] = 0.5, factors.usual[v]
        for k in range(count):
            shift_points(shared, factors.loadings[k, v], scores[k])
        for effects in factors.effects:
            if len(effects.effect):
                effect = effects.effect[v].reshape(-1)
                for t in range(size):
                    shared[t] += effect[uint32(effects.group[t])]
        for t in range(size):
            shared[t] += surveys.shape[0] * surveys.scores[uint32(ends[t])]
            points[0, v, t] = shared[t]
        for phase in range(2):
            own, base = (
                points[phase, v, :transitions],
                graph.leak[phase, v] + graph.fraction[phase, v],
            )
            for k in range(features):
                base -= history.slopes[k, phase] * history.centre[k, v, phase]
                shift_points(own, history.slopes[k, phase], history.features[k, v])
            for t in range(transitions):
                own[t] += float32(base)
    return points


@compiled
def place_cells(likelihood: Likelihood, cells: Cells, graph: Graph, points: Floats) -> None:
    """Work out every cell's slot and point afresh, from the states."""
    states, starts, patterns = cells.states, cells.starts, len(likelihood.patterns)
    for target in range(len(cells.slot)):
        slots = cells.slot[target]
        for t in range(len(starts)):
            phase = states[uint32(starts[t]), target]
            slots[t] = (phase * patterns + cells.pattern[target, t]) * PATTERN_STRIDE
            slots[t] += states[uint32(starts[t] + 1), target]
            cells.point[target, t] = points[uint32(phase), target, t]
        for t in range(len(starts), len(slots)):
            slots[t] = len(likelihood.table) - 2 + states[uint32(cells.ends[t]), target]
            cells.point[target, t] = points[0, target, t]
        for phase, source in np.ndindex(2, len(cells.slot)):
            stride = (
                STRIDES[graph.labels[phase, target, source]] * graph.units[phase, target, source]
            )
            for t in range(len(starts) if stride else 0):
                row = uint32(starts[t])
                slots[t] += stride * states[row, source] * (states[row, target] == phase)
        prepare_rows(likelihood, slots)


@compiled
def cell_chances(table: Floats, cells: Cells) -> Floats:
    """[variable, cell]: of presence."""
    chances = np.empty(cells.slot.shape, np.float32)
    for v in range(len(chances)):
        for t in range(len(cells.ends)):
            chances[v, t] = math.exp(fit_at(table, cells.slot[v, t] | 1, cells.point[v, t]))
    return chances


@compiled
def grid_context(likelihood: Likelihood, cells: Cells, points: Floats) -> Floats:
    """[phase, variable, row]: the odds of each leak, as the context of `graph_dynamics`."""
    odds = likelihood.leaks / (1 - likelihood.leaks)
    context = np.ones((2, len(cells.slot), len(cells.states)), np.float32)
    for phase, v in np.ndindex(2, len(cells.slot)):
        for t in range(len(cells.starts)):
            at = uint32(column(float32(points[phase, v, t])))
            context[phase, v, uint32(cells.starts[t])] = odds[at]
    return context


@compiled
def graph_dynamics(likelihood: Likelihood, cells: Cells, graph: Graph) -> Dynamics:
    """The graph and its shared parameters, with every leak at even odds and no slope."""
    variables, covariates, shared = len(cells.slot), likelihood.patterns.shape[1], likelihood.shared
    nodes, edges = variables + covariates, np.count_nonzero(graph.labels)
    first, source = np.full(2 * nodes + 1, edges), np.empty(edges, np.int64)
    helps, rho, ceiling = np.empty(edges, np.bool_), np.empty(edges), np.ones((nodes, 2))
    multiplier, edge = np.ones((nodes, 2, covariates, 2)), 0
    for target, phase in np.ndindex(variables, 2):
        first[2 * target + phase], ceiling[target, phase] = edge, shared[phase, CEILING]
        for parent in range(variables):
            label = graph.labels[phase, target, parent]
            if label != NONE:
                strength = graph.units[phase, target, parent] / STRONG
                source[edge], helps[edge] = parent, label == PLUS
                rho[edge], edge = 1 - all_fail(shared[phase, label - 1], strength), edge + 1
        for c, state in np.ndindex(covariates, 2):
            if likelihood.patterns[cells.pattern[target, 0], c] != NOT_ACTING:
                multiplier[target, phase, c, state] = shared[
                    phase, FIRST_MULTIPLIER + 2 * c + state
                ]
    response, slope = (likelihood.join, bool(0), bool(0)), np.zeros((nodes, 2, covariates))
    leak, binary = np.full((nodes, 2), 0.5), np.arange(variables, nodes)
    return Dynamics(response, first, source, helps, rho, leak, ceiling, binary, multiplier, slope)
