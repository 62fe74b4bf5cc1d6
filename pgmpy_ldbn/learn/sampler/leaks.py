"""The learned distribution of leaks, by phase and by whether the variable has a `+` parent.

It is a histogram at two scales, so it can be broad, or as narrow as one level.
"""

import math

import numpy as np

from pgmpy_ldbn._compile import compiled
from pgmpy_ldbn.learn.sampler.state import LEVEL_LEAK, LEVELS, PLUS, Graph
from pgmpy_ldbn.model.gate import LOGISTIC

LEVELS_PER_BIN = 6
# Six prior observations, spread over all the bins and heaped towards the middle.
_shape = np.sqrt(LEVEL_LEAK * (1 - LEVEL_LEAK)).reshape(-1, LEVELS_PER_BIN).mean(axis=1) + 0.1
BIN_PRIOR_COUNTS = 6 * _shape / _shape.sum()
LEVEL_PRIOR_COUNT = 1.0
LARGEST_FED_LEAK = 0.88  # above it, help through a gate would have no room to show


@compiled
def move_leak_prior(rng: np.random.Generator, graph: Graph, join: int) -> None:
    """Draw `graph.leak_prior`."""
    variables = graph.leak.shape[1]
    for phase in range(2):
        counts = np.zeros((2, LEVELS))
        for variable in range(variables):
            fed = 0
            for source in range(variables):
                fed |= graph.labels[phase, variable, source] == PLUS
            counts[fed, graph.leak[phase, variable]] += 1
        for fed in range(2):
            mass, total = counts[fed], 0.0
            for b in range(len(BIN_PRIOR_COUNTS)):
                members, within = BIN_PRIOR_COUNTS[b], 0.0
                levels = range(b * LEVELS_PER_BIN, (b + 1) * LEVELS_PER_BIN)
                for level in levels:
                    members += mass[level]
                    mass[level] = rng.standard_gamma(mass[level] + LEVEL_PRIOR_COUNT)
                    within += mass[level]
                share = 1e-280  # as good as 0, with a finite logarithm
                if not fed or join == LOGISTIC or LEVEL_LEAK[b * LEVELS_PER_BIN] < LARGEST_FED_LEAK:
                    share = rng.standard_gamma(members) + 1e-12
                total += share
                for level in levels:
                    mass[level] *= share / within
            for level in range(LEVELS):
                graph.leak_prior[phase, fed, level] = math.log(mass[level] / total)
