"""Metropolis moves that trade edges against the context: see `absorbing.py`."""

import math

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints, int64
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.core.gate import all_fail
from pgmpy_ldbn.learn.bayesian.moves.absorbing import after_change, before_change, settle
from pgmpy_ldbn.learn.bayesian.moves.changes import draw_units, log_edge_odds, relabel
from pgmpy_ldbn.learn.bayesian.moves.linear import Linear
from pgmpy_ldbn.learn.bayesian.prior import log_rhos
from pgmpy_ldbn.learn.bayesian.state import (
    CEILING,
    NONE,
    STRONG,
    WEAK,
    GraphRules,
    accepts,
    acts_enough,
)

# An edge in a proposal: its label and strength, as they are and as they would be.
PHASE, TARGET, SOURCE, OLD, OLD_UNITS, NEW, NEW_UNITS = range(7)


@compiled
def trade_edges(
    rng: np.random.Generator, linear: Linear, rules: GraphRules, suspects: Ints, count: int
) -> None:
    """`suspects` are [edge, (phase, target, source, label, likely reverse label, both phases)]."""
    proposal = np.empty((4, 7), np.int64)
    for _ in range(count):
        suspect = suspects[int(rng.random() * len(suspects))]
        edges = proposal[: _propose(rng, linear, rules, suspect, proposal)]
        if not len(edges):
            continue
        targets, odds = suspect[1 : 2 + (edges[-1, TARGET] != suspect[1])], 0.0
        for target in targets:
            odds -= before_change(linear, target)
        odds += _set(linear, rules, edges, NEW)
        for target in targets:
            odds += after_change(linear, target)
        accepted = accepts(rng, odds)
        if not accepted:
            _set(linear, rules, edges, OLD)
        for target in targets:
            settle(linear, target, accepted)


@compilable
def _propose(
    rng: np.random.Generator, linear: Linear, rules: GraphRules, suspect: Ints, edges: Ints
) -> int:
    """Add, drop or reweigh it: in one phase or both, with its reverse or without.

    Returns how many `edges` that is, or 0 if they are not all alike or the rules forbid it.
    """
    likelihood, graph, count = linear.likelihood, linear.graph, 0
    both, mutual = rng.random() < 0.15 + 0.7 * suspect[5], suspect[4] != NONE and rng.random() < 0.5
    reweigh = graph.share[WEAK] > 0 and rng.random() < 0.2
    there = graph.labels[suspect[0], suspect[1], suspect[2]] != NONE
    for back, phase in np.ndindex(1 + mutual, 2):
        if phase != suspect[0] and not both:
            continue
        target, source, label = suspect[1 + back], suspect[2 - back], suspect[3 + back]
        labels, allowed = graph.labels[phase, target], rules.allowed[phase, target]
        if labels[source] != label * there or not rules.tradable[target] or reweigh > there:
            return 0
        new, units, parents = label * (there == reweigh), graph.units[phase, target, source], 0
        new_units = WEAK + STRONG - units if reweigh else units if there else draw_units(rng, graph)
        for each in labels:
            parents += each != NONE
        acts = acts_enough(likelihood, likelihood.shared[phase, label - 1], new_units)
        if not (allowed[new, source] and acts) or (not there and parents >= rules.cap[target]):
            return 0
        edge, count = edges[count], count + 1
        edge[PHASE], edge[TARGET], edge[SOURCE] = phase, target, source
        edge[OLD], edge[OLD_UNITS], edge[NEW], edge[NEW_UNITS] = (
            labels[source],
            units,
            new,
            new_units,
        )
    return count


@compilable
def _set(linear: Linear, rules: GraphRules, edges: Ints, column: int) -> float:
    """Give the edges their OLD or NEW labels. Returns the log odds, prior over proposal."""
    likelihood, cells, graph = linear[:3]
    survival, odds = len(likelihood.table) // 2, 0.0
    for k in range(len(edges)):
        phase, target, source = edges[k, PHASE], edges[k, TARGET], edges[k, SOURCE]
        old = int64(graph.labels[phase, target, source]), int64(graph.units[phase, target, source])
        label, units = edges[k, column], edges[k, column + 1]
        if old[0] != NONE:
            relabel(cells, graph, rules, survival, phase, target, source, int64(NONE), old[1])
            odds -= log_edge_odds(graph, rules, phase, target, source, old[0])
        if label != NONE:
            odds += log_edge_odds(graph, rules, phase, target, source, label)
            relabel(cells, graph, rules, survival, phase, target, source, label, units)
        if old[0] == label:
            odds += math.log(graph.share[units] / graph.share[old[1]])
    return odds


@compiled
def trade_rhos(rng: np.random.Generator, linear: Linear, rules: GraphRules) -> None:
    """Stretch every edge's effect by one factor."""
    likelihood, graph = linear.likelihood, linear.graph
    shared, before, changed = likelihood.shared, likelihood.shared.copy(), likelihood.shared.copy()
    has_parent, edges = np.zeros(len(rules.cap), np.bool_), 1
    weakest = np.full((2, CEILING), STRONG)
    for phase, target, source in np.ndindex(graph.labels.shape):
        if graph.labels[phase, target, source] != NONE:
            label = graph.labels[phase, target, source] - 1
            has_parent[target], edges = True, edges + 1
            weakest[phase, label] = min(weakest[phase, label], graph.units[phase, target, source])
    power, odds = math.exp(rng.standard_normal() * 0.5 / math.sqrt(edges)), 0.0
    for phase, k in np.ndindex(2, CEILING):
        if likelihood.free[phase, k]:
            rho = changed[phase, k] = float(1 - all_fail(before[phase, k], power))
            if not (rho < 1 and acts_enough(likelihood, rho, int(weakest[phase, k]))):
                return
            odds += math.log(power * before[phase, k] / rho)  # the Jacobian, in log odds
    targets: Ints = np.flatnonzero(has_parent)
    odds -= log_rhos(likelihood)
    for target in targets:
        odds -= before_change(linear, target)
    _set_rhos(shared, changed, likelihood.ready)
    for target in targets:
        odds += after_change(linear, target)
    accepted = accepts(rng, odds + log_rhos(likelihood))
    if not accepted:
        _set_rhos(shared, before, likelihood.ready)
    for target in targets:
        settle(linear, target, accepted)


@compilable
def _set_rhos(shared: Floats, values: Floats, ready: Bools) -> None:
    for phase, k in np.ndindex(2, CEILING):
        shared[phase, k] = values[phase, k]
    for pair in range(len(ready)):
        ready[pair] = False
