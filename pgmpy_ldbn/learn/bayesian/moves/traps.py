"""A greedy step out of states that the moves hardly ever leave. It is for the warm-up only."""

import numpy as np

from pgmpy_ldbn._arrays import Ints, int64
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.learn.bayesian.moves.changes import phase_fit, relabel, set_leak
from pgmpy_ldbn.learn.bayesian.state import (
    GRID_POINTS,
    NONE,
    PLUS,
    WEAK,
    Cells,
    Graph,
    GraphRules,
    Likelihood,
    prepare_rows,
)

CROWD = 6  # `+` parents
TOLERANCE = 3.0  # in log-likelihood; for a crowd, 1 for each edge


@compiled
def shed_helpers(likelihood: Likelihood, cells: Cells, graph: Graph, rules: GraphRules) -> None:
    """Drop the `+` parents that a higher leak can replace: a whole crowd, or one weak edge.

    A crowd mimics a leak of 1, and a source that is nearly always present mimics any leak. In a
    long survey only one exact leak can take their place.
    """
    variables = len(cells.slot)
    for phase, target in np.ndindex(2, variables):
        labels, node = graph.labels[phase, target], phase * variables + target
        bound = (
            rules.first_limit[node] < rules.first_limit[node + 1]
            or rules.fixed_leak[phase, target] >= 0
        )
        helpers: Ints = np.flatnonzero(labels == PLUS)
        if bound or not rules.allowed[phase, target, NONE].all():
            continue
        if len(helpers) >= CROWD:
            _try_without(likelihood, cells, graph, rules, phase, target, helpers)
        for k, source in enumerate(helpers):
            if labels[source] == PLUS and graph.units[phase, target, source] == WEAK:
                _try_without(likelihood, cells, graph, rules, phase, target, helpers[k : k + 1])


@compilable
def _try_without(
    likelihood: Likelihood,
    cells: Cells,
    graph: Graph,
    rules: GraphRules,
    phase: int,
    target: int,
    helpers: Ints,
) -> None:
    survival, units = len(likelihood.table) // 2, graph.units[phase, target]
    leak, replacement = int64(graph.leak[phase, target]), int64(-1)
    prepare_rows(likelihood, cells.slot[target])
    best = phase_fit(likelihood, cells, phase, target, int64(0)) - max(TOLERANCE, len(helpers))
    for j in helpers:
        relabel(cells, graph, rules, survival, phase, target, j, int64(NONE), int64(units[j]))
    prepare_rows(likelihood, cells.slot[target])
    for point in range(leak, GRID_POINTS):
        fit = phase_fit(likelihood, cells, phase, target, point - leak)
        if fit >= best:
            best, replacement = fit, point
    if replacement >= 0:
        set_leak(cells, graph, survival, phase, target, replacement)
        return
    for j in helpers:
        relabel(cells, graph, rules, survival, phase, target, j, int64(PLUS), int64(units[j]))
