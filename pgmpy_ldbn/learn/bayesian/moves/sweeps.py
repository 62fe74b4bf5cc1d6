"""The sampler's loop: each sweep updates every part of the state once."""

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn._compile import compiled
from pgmpy_ldbn.core.gate import LOGISTIC
from pgmpy_ldbn.core.hidden import Hidden
from pgmpy_ldbn.learn.bayesian.moves.context import move_factors, move_history
from pgmpy_ldbn.learn.bayesian.moves.edges import move_edges
from pgmpy_ldbn.learn.bayesian.moves.hidden import move_hidden
from pgmpy_ldbn.learn.bayesian.moves.leaks import move_leak_prior
from pgmpy_ldbn.learn.bayesian.moves.parent_counts import move_parent_counts
from pgmpy_ldbn.learn.bayesian.moves.scoring import Scratch
from pgmpy_ldbn.learn.bayesian.moves.shared import move_shared
from pgmpy_ldbn.learn.bayesian.moves.strengths import move_strengths
from pgmpy_ldbn.learn.bayesian.moves.trends import move_trends
from pgmpy_ldbn.learn.bayesian.moves.trophic import move_trophic_levels
from pgmpy_ldbn.learn.bayesian.state import (
    DYAD_CODES,
    WEAK,
    Cells,
    Factors,
    Graph,
    GraphRules,
    History,
    Likelihood,
)


@compiled
def run_sweeps(
    count: int,
    rng: np.random.Generator,
    likelihood: Likelihood,
    cells: Cells,
    graph: Graph,
    rules: GraphRules,
    history: History,
    factors: Factors,
    hidden: Hidden,
    leak_shapes: Floats,
    scratch: Scratch,
    histogram: Ints,
    tally: Floats,
) -> None:
    for _ in range(count):
        move_leak_prior(rng, graph, leak_shapes)
        if likelihood.join != LOGISTIC:  # there it only adds noise
            move_parent_counts(rng, graph)
        if len(rules.dyad_kind) == DYAD_CODES:  # no prior has sorted the pairs into classes
            move_trophic_levels(rng, graph)
        move_edges(rng, likelihood, cells, graph, rules, scratch, tally)
        if graph.share[WEAK]:
            move_strengths(rng, likelihood, cells, graph)
        move_shared(rng, likelihood, cells, graph, histogram)
        move_history(rng, likelihood.table, cells, history)
        move_factors(rng, likelihood.table, cells, factors)
        if len(factors.trends.effect):
            move_trends(rng, likelihood.table, cells, factors.trends)
        if len(hidden.runs):
            move_hidden(rng, likelihood, cells, graph, history, factors, hidden, rules)
