"""The learned spread of parent counts: all alike, say, or many variables with none.

Dyads alone make the count binomial. Each count then gets a factor: how often it occurs over how
often it is expected, shrunk towards 1. The expectation is that of the graph's present density, so
this step is an approximate one.
"""

import numpy as np

from pgmpy_ldbn._compile import compiled
from pgmpy_ldbn.learn.bayesian.state import MAX_PARENTS, NONE, Graph

SHRINKAGE = 2.0  # the shape and the rate of each factor's Gamma prior


@compiled
def move_parent_counts(rng: np.random.Generator, graph: Graph) -> None:
    """Draw `graph.next_parent`."""
    labels, variables = graph.labels, len(graph.level)
    seen, edges, in_both = np.zeros((2, MAX_PARENTS + 2)), np.zeros(2), 0
    for phase in range(2):
        for target in range(variables):
            parents = 0
            for source in range(variables):
                parents += labels[phase, target, source] != NONE
                in_both += (labels[0, target, source] != NONE) & (labels[1, target, source] != NONE)
            seen[phase, parents] += 1
            edges[phase] += parents

    # Where the phases have the same parents, each must bring only half of the factor.
    power = 1 / (1 + in_both / (edges[0] + edges[1] + 1))
    for phase in range(2):
        density = (edges[phase] + 0.5) / (variables * (variables - 1) + 1)
        expected, previous = variables * (1 - density) ** (variables - 1), 1.0
        for count in range(MAX_PARENTS + 2):
            factor = rng.standard_gamma(SHRINKAGE + seen[phase, count]) / (SHRINKAGE + expected)
            if count:
                graph.next_parent[phase, count - 1] = (factor / previous) ** power
            previous = factor
            expected *= max(variables - 1 - count, 0) / (count + 1) * density / (1 - density)
