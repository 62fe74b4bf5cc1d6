"""The move on the states that were not observed."""

import math

import numpy as np

from pgmpy_ldbn._arrays import float32
from pgmpy_ldbn._compile import compiled
from pgmpy_ldbn.core.hidden import Hidden, redraw
from pgmpy_ldbn.learn.bayesian.cells import (
    graph_dynamics,
    grid_context,
    place_cells,
    points_by_phase,
)
from pgmpy_ldbn.learn.bayesian.moves.pairs import toggle_edge
from pgmpy_ldbn.learn.bayesian.moves.points import fit_at
from pgmpy_ldbn.learn.bayesian.state import (
    Cells,
    Factors,
    Graph,
    GraphRules,
    History,
    Likelihood,
    column,
)


@compiled
def move_hidden(
    rng: np.random.Generator,
    likelihood: Likelihood,
    cells: Cells,
    graph: Graph,
    history: History,
    factors: Factors,
    hidden: Hidden,
    rules: GraphRules,
) -> None:
    points = points_by_phase(cells.ends, graph, history, factors)
    context = grid_context(likelihood, cells, points)
    usual = np.full(cells.states.shape[1], 0.5)
    for v in range(len(cells.slot)):
        usual[v] = likelihood.leaks[column(float32(factors.usual[v]))]
        for t in range(len(cells.starts), len(cells.ends)):
            present = fit_at(likelihood.table, len(likelihood.table) - 1, points[0, v, t])
            hidden.forced[cells.ends[t], v] = math.exp(present)
    for _ in range(rules.toggles):
        edge = rules.suspects[int(rng.random() * len(rules.suspects))]
        toggle_edge(rng, likelihood, cells, graph, rules, hidden, points, context, usual, edge)
    dynamics = graph_dynamics(likelihood, cells, graph)
    redraw(rng, dynamics, context, hidden, cells.states, np.zeros((0, 0)), 1.0, bool(0))
    place_cells(likelihood, cells, graph, points)
