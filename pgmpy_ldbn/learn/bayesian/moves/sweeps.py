"""The sampler's loop: a sweep updates the graph and its gate, then the context."""

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn._compile import compiled
from pgmpy_ldbn.core.gate import LOGISTIC
from pgmpy_ldbn.core.hidden import Hidden
from pgmpy_ldbn.learn.bayesian.moves.crowds import move_crowd
from pgmpy_ldbn.learn.bayesian.moves.edges import move_edges
from pgmpy_ldbn.learn.bayesian.moves.effects import move_effects
from pgmpy_ldbn.learn.bayesian.moves.factors import move_factors, share_out_habitat
from pgmpy_ldbn.learn.bayesian.moves.hamiltonian import move_own
from pgmpy_ldbn.learn.bayesian.moves.hidden import move_hidden
from pgmpy_ldbn.learn.bayesian.moves.history import move_history
from pgmpy_ldbn.learn.bayesian.moves.leaks import move_leak_prior
from pgmpy_ldbn.learn.bayesian.moves.linear import Linear, prepare
from pgmpy_ldbn.learn.bayesian.moves.phasing import move_phasing
from pgmpy_ldbn.learn.bayesian.moves.scoring import Scratch
from pgmpy_ldbn.learn.bayesian.moves.shared import move_shared
from pgmpy_ldbn.learn.bayesian.moves.strengths import move_strengths, swap_strengths
from pgmpy_ldbn.learn.bayesian.moves.surveys import move_surveys
from pgmpy_ldbn.learn.bayesian.moves.trades import trade_edges, trade_rhos
from pgmpy_ldbn.learn.bayesian.moves.trophic import move_trophic_levels
from pgmpy_ldbn.learn.bayesian.state import (
    DYAD_CODES,
    WEAK,
    GraphRules,
    History,
)

_NOW_AND_THEN = 1 / 3  # the share of sweeps for moves that cost more than they matter to the edges


@compiled
def run_sweeps(
    count: int,
    rng: np.random.Generator,
    linear: Linear,
    rules: GraphRules,
    history: History,
    hidden: Hidden,
    leak_shapes: Floats,
    suspects: Ints,
    trades: int,
    scratch: Scratch,
    histogram: Ints,
    tally: Floats,
) -> None:
    likelihood, cells, graph, factors = linear[:4]
    for _ in range(count):
        move_leak_prior(rng, graph, leak_shapes)
        move_phasing(rng, graph, rules)
        if len(rules.dyad_kind) == DYAD_CODES:  # no prior has sorted the pairs into classes
            move_trophic_levels(rng, graph, rules.levels)
        move_edges(rng, likelihood, cells, graph, rules, scratch, tally)
        for _ in range(0 if likelihood.join == LOGISTIC else 1 + len(cells.slot) // 8):
            move_crowd(rng, likelihood, cells, graph, rules)
        if graph.share[WEAK]:
            if rng.random() < _NOW_AND_THEN:
                move_strengths(rng, likelihood, cells, graph)
            swap_strengths(rng, likelihood, cells, graph)
        move_shared(rng, likelihood, cells, graph, histogram)

        prepare(linear, rules)
        move_own(rng, linear)
        trade_edges(rng, linear, rules, suspects, trades)
        if rng.random() < _NOW_AND_THEN:
            trade_rhos(rng, linear, rules)

        move_history(rng, likelihood.table, cells, history)
        move_factors(rng, linear)
        for effects in factors.effects:
            if len(effects.effect):
                move_effects(rng, likelihood.table, cells, effects)
        if factors.site_factors:
            share_out_habitat(rng, factors)
        if rng.random() > _NOW_AND_THEN:
            move_surveys(rng, likelihood.table, cells, factors.surveys)
        if len(hidden.runs) and rng.random() < rules.hidden_pace:
            move_hidden(rng, likelihood, cells, graph, history, factors, hidden, rules)
