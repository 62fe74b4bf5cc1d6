"""Trophic levels, learned when none are given. They are called tiers, as leaks have levels too.

A `+` edge in survival that does not run to a higher tier has its prior odds discounted. The
discount is learned, and is none where help follows no order.
"""

import math

import numpy as np

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.learn.sampler.state import PLUS, Graph, pick_by_log

TIERS = 4
DISCOUNTS = (1.0, 0.7, 0.5, 0.33, 0.2, 0.1, 0.04)
NO_ORDER_ODDS = 3.0  # of the first discount against each other one
REPEATS = 2


@compiled
def move_tiers(rng: np.random.Generator, graph: Graph) -> None:
    """Draw `graph.tier` and `graph.climb`, given how many edges there are to place."""
    tier, labels, variables = graph.tier, graph.labels[1], len(graph.tier)
    members, by_tier, by_discount = np.zeros(TIERS), np.zeros(TIERS), np.zeros(len(DISCOUNTS))
    edges = climbing = 0.0
    for target in range(variables):
        members[tier[target]] += 1
        for source in range(variables):
            edges += labels[target, source] == PLUS
            climbing += (labels[target, source] == PLUS) & (tier[source] < tier[target])

    discount, climbs = graph.climb[0] / graph.climb[1], np.zeros(TIERS)
    for _ in range(REPEATS):
        for one in range(variables):
            climbs[:] = 0
            for other in range(variables):
                for k in range(tier[other] + 1, TIERS if labels[one, other] == PLUS else 0):
                    climbs[k] += 1
                for k in range(tier[other] if labels[other, one] == PLUS else 0):
                    climbs[k] += 1
            members[tier[one]] -= 1
            climbing -= climbs[tier[one]]
            for k in range(TIERS):
                members[k] += 1
                by_tier[k] = _fit(members, edges, climbing + climbs[k], discount)
                members[k] -= 1
            tier[one] = pick_by_log(rng, by_tier)
            members[tier[one]] += 1
            climbing += climbs[tier[one]]
        for k in range(len(DISCOUNTS)):
            by_discount[k] = _fit(members, edges, climbing, DISCOUNTS[k])
        by_discount[0] += math.log(NO_ORDER_ODDS)
        discount = DISCOUNTS[pick_by_log(rng, by_discount)]
    graph.climb[1] = 1 / _mean_factor(members, discount)
    graph.climb[0] = discount * graph.climb[1]


@compilable
def _fit(members: Floats, edges: float, climbing: float, discount: float) -> float:
    """The log probability that the edges fall where they do."""
    usual = _mean_factor(members, discount)
    return (edges - climbing) * math.log(discount) - edges * math.log(usual)


@compilable
def _mean_factor(members: Floats, discount: float) -> float:
    """Over all ordered pairs. Dividing by it leaves the graph's density to the dyads."""
    variables = rising = 0.0
    for count in members:
        rising += variables * count
        variables += count
    return discount + (1 - discount) * rising / max(variables * (variables - 1), 1)
