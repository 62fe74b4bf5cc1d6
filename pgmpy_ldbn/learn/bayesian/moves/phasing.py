"""The move on how alike the two phases' edges are expected to be."""

import math

import numpy as np

from pgmpy_ldbn._compile import compiled
from pgmpy_ldbn.learn.bayesian.state import Graph, GraphRules, pick_by_log


@compiled
def move_phasing(rng: np.random.Generator, graph: Graph, rules: GraphRules) -> None:
    """Draw the dyads' prior counts. All choices have one total, so its term cancels."""
    choices, share, old = rules.dyad_counts, rules.dyad_share, graph.phasing[0]
    seen, fit = np.empty(len(share)), np.zeros(len(choices))
    for kind in range(len(share)):
        seen[kind] = round(graph.frequency[kind] / share[kind] - choices[old, kind])
        for k in range(len(choices) if seen[kind] else 0):
            fit[k] += math.lgamma(choices[k, kind] + seen[kind]) - math.lgamma(choices[k, kind])
    new = graph.phasing[0] = pick_by_log(rng, fit)
    for kind in range(len(share)):
        graph.frequency[kind] = (choices[new, kind] + seen[kind]) * share[kind]
