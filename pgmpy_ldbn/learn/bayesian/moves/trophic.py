"""Trophic levels, learned when none are given.

A `+` edge in survival that does not run to a higher level has its prior odds lowered. The
penalty is learned, and is none where help follows no order.
"""

import math

import numpy as np

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.learn.bayesian.prior import DISORDER, NO_ORDER_ODDS
from pgmpy_ldbn.learn.bayesian.state import PLUS, Graph, pick_by_log

REPEATS = 2


@compiled
def move_trophic_levels(rng: np.random.Generator, graph: Graph, levels: int) -> None:
    """Draw `graph.level` and `graph.order_odds`, given how many edges there are to place."""
    level, labels, variables = graph.level, graph.labels[1], len(graph.level)
    members, by_level, by_penalty = np.zeros(levels), np.zeros(levels), np.zeros(len(DISORDER))
    edges = all_upward = 0.0
    for target in range(variables):
        members[level[target]] += 1
        for source in range(variables):
            edges += labels[target, source] == PLUS
            all_upward += (labels[target, source] == PLUS) & (level[source] < level[target])

    penalty, upward = graph.order_odds[0] / graph.order_odds[1], np.zeros(levels)
    for _ in range(REPEATS):
        for one in range(variables):
            upward[:] = 0
            for other in range(variables):
                for k in range(level[other] + 1, levels if labels[one, other] == PLUS else 0):
                    upward[k] += 1
                for k in range(level[other] if labels[other, one] == PLUS else 0):
                    upward[k] += 1
            members[level[one]] -= 1
            all_upward -= upward[level[one]]
            for k in range(levels):
                members[k] += 1
                by_level[k] = _fit(members, edges, all_upward + upward[k], penalty)
                members[k] -= 1
            level[one] = pick_by_log(rng, by_level)
            members[level[one]] += 1
            all_upward += upward[level[one]]
        for k in range(len(DISORDER)):
            by_penalty[k] = _fit(members, edges, all_upward, DISORDER[k])
        by_penalty[0] += math.log(NO_ORDER_ODDS)
        penalty = DISORDER[pick_by_log(rng, by_penalty)]
    graph.order_odds[1] = 1 / _mean_factor(members, penalty)
    graph.order_odds[0] = penalty * graph.order_odds[1]


@compilable
def _fit(members: Floats, edges: float, all_upward: float, penalty: float) -> float:
    """The log probability that the edges fall where they do."""
    usual = _mean_factor(members, penalty)
    return (edges - all_upward) * math.log(penalty) - edges * math.log(usual)


@compilable
def _mean_factor(members: Floats, penalty: float) -> float:
    """Over all ordered pairs. Dividing by it leaves the graph's density to the dyads."""
    variables = rising = 0.0
    for count in members:
        rising += variables * count
        variables += count
    return penalty + (1 - penalty) * rising / max(variables * (variables - 1), 1)
