"""The move on the distribution that the leaks share."""

import numpy as np

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn._compile import compiled
from pgmpy_ldbn.learn.bayesian.state import GRID_POINTS, PLUS, Graph, pick_by_log


@compiled
def move_leak_prior(rng: np.random.Generator, graph: Graph, shapes: Floats) -> None:
    """Draw `graph.leak_prior` from among the shapes."""
    variables = graph.leak.shape[1]
    for phase in range(2):
        fit = np.zeros((2, shapes.shape[2]))
        for variable in range(variables):
            has_helper = 0
            for source in range(variables):
                has_helper |= graph.labels[phase, variable, source] == PLUS
            own, total = shapes[has_helper, graph.leak[phase, variable]], fit[has_helper]
            for shape in range(len(own)):
                total[shape] += own[shape]
        for has_helper in range(2):
            shape = pick_by_log(rng, fit[has_helper])
            for point in range(GRID_POINTS):
                graph.leak_prior[phase, has_helper, point] = shapes[has_helper, point, shape]
