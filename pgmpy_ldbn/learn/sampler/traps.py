"""A greedy step out of a state that no one-edge move can leave. It is for the warm-up only."""

import numpy as np

from pgmpy_ldbn._arrays import Ints, int64
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.learn.sampler.changes import relabel, set_leak
from pgmpy_ldbn.learn.sampler.state import (
    LEVELS,
    NONE,
    PLUS,
    Cells,
    Graph,
    GraphRules,
    Likelihood,
    column,
    compute_rows,
)

CROWD = 6  # `+` parents


@compiled
def shed_helpers(likelihood: Likelihood, cells: Cells, graph: Graph, rules: GraphRules) -> None:
    """Replace a crowd of `+` parents by the highest leak, if that loses under 1 per edge in fit.

    A crowd mimics a leak of 1, and in a long survey none of its members can be spared.
    """
    variables, survival = len(cells.slot), len(likelihood.table) // 2
    none, plus = int64(NONE), int64(PLUS)
    for phase, target in np.ndindex(2, variables):
        helpers: Ints = np.flatnonzero(graph.labels[phase, target] == PLUS)
        node, units = phase * variables + target, graph.units[phase, target]
        bound = (
            rules.first_limit[node] < rules.first_limit[node + 1]
            or rules.fixed_leak[phase, target] >= 0
        )
        if len(helpers) < CROWD or bound or not rules.allowed[phase, target, NONE].all():
            continue
        before, leak = _fit(likelihood, cells, target), int64(graph.leak[phase, target])
        for j in helpers:
            relabel(cells, graph, rules, survival, phase, target, j, none, int64(units[j]))
        set_leak(cells, graph, survival, phase, target, int64(LEVELS - 1))
        if _fit(likelihood, cells, target) < before - len(helpers):
            set_leak(cells, graph, survival, phase, target, leak)
            for j in helpers:
                relabel(cells, graph, rules, survival, phase, target, j, plus, int64(units[j]))


@compilable
def _fit(likelihood: Likelihood, cells: Cells, target: int) -> float:
    slots, levels, total = cells.slot[target], cells.level[target], 0.0
    for t in range(len(slots)):
        if not likelihood.ready[slots[t] >> 1]:
            compute_rows(likelihood, int64(slots[t]))
        total += likelihood.table[slots[t], column(levels[t])]
    return total
