"""Changing one edge or one leak, with every array that depends on it, and weighing that."""

import math

import numpy as np

from pgmpy_ldbn._arrays import Ints, float32, uint32
from pgmpy_ldbn._compile import compilable
from pgmpy_ldbn.learn.bayesian.state import (
    BACKWARD,
    FORWARD,
    PLUS,
    STRIDES,
    STRONG,
    WEAK,
    Cells,
    Graph,
    GraphRules,
    Likelihood,
    column,
)


@compilable
def relabel(
    cells: Cells,
    graph: Graph,
    rules: GraphRules,
    survival: int,
    phase: int,
    target: int,
    source: int,
    label: int,
    units: int,
) -> None:
    old, before = graph.labels[phase, target, source], rules.dyad_kind[graph.dyad[target, source]]
    graph.labels[phase, target, source], graph.units[phase, target, source] = label, units
    graph.dyad[target, source] += (label - old) * FORWARD[phase]
    graph.dyad[source, target] += (label - old) * BACKWARD[phase]
    after = rules.dyad_kind[graph.dyad[target, source]]
    graph.frequency[before] -= rules.dyad_share[before]
    graph.frequency[after] += rules.dyad_share[after]

    states, starts, slots = cells.states, cells.starts, cells.slot[target]
    change = (STRIDES[label] - STRIDES[old]) * units
    for t in range(len(starts)):
        present = states[uint32(starts[t]), uint32(source)]
        slots[t] += change * present * ((slots[t] >= survival) == phase)


@compilable
def set_leak(cells: Cells, graph: Graph, survival: int, phase: int, target: int, leak: int) -> None:
    change, graph.leak[phase, target] = float32(leak - graph.leak[phase, target]), leak
    slots, points = cells.slot[target], cells.point[target]
    for t in range(len(cells.starts) if change else 0):
        points[t] += change * float32((slots[t] >= survival) == phase)


@compilable
def log_edge_odds(
    graph: Graph, rules: GraphRules, phase: int, target: int, source: int, label: int
) -> float:
    """The prior odds of an edge that is now absent, given the rest of the graph."""
    own = rules.dyad_kind[graph.dyad[target, source]]
    new = rules.dyad_kind[graph.dyad[target, source] + label * FORWARD[phase]]
    odds = graph.frequency[new] / (graph.frequency[own] - rules.dyad_share[own])
    if phase and label == PLUS:
        odds *= graph.order_odds[int(graph.level[source] < graph.level[target])]
    return math.log(odds * rules.allowed[phase, target, label, source])


@compilable
def has_helper(labels: Ints) -> int:
    found = 0
    for label in labels:
        found |= label == PLUS
    return found


@compilable
def draw_units(rng: np.random.Generator, graph: Graph) -> int:
    """A new edge's strength, from its prior."""
    return WEAK if rng.random() < graph.share[WEAK] else STRONG


@compilable
def phase_fit(likelihood: Likelihood, cells: Cells, phase: int, target: int, rise: int) -> float:
    """The target's log-likelihood in one phase, were its leak so many points higher."""
    slots, points, table, total = cells.slot[target], cells.point[target], likelihood.table, 0.0
    for t in range(len(cells.starts)):
        fit = table[uint32(slots[t]), uint32(column(points[t] + float32(rise)))]
        total += fit * ((slots[t] >= len(table) // 2) == phase)
    return total
