"""The move on the distribution that the leaks share."""

import numpy as np

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn._compile import compiled
from pgmpy_ldbn.learn.bayesian.moves.changes import has_helper
from pgmpy_ldbn.learn.bayesian.state import GRID_POINTS, Graph, pick_by_log


@compiled
def move_leak_prior(rng: np.random.Generator, graph: Graph, shapes: Floats) -> None:
    """Draw `graph.leak_prior` from among the shapes."""
    variables = graph.leak.shape[1]
    for phase in range(2):
        fit = np.zeros((2, shapes.shape[2]))
        for variable in range(variables):
            helped = has_helper(graph.labels[phase, variable])
            own, total = shapes[helped, graph.leak[phase, variable]], fit[helped]
            for shape in range(len(own)):
                total[shape] += own[shape]
        for helped in range(2):
            shape = pick_by_log(rng, fit[helped])
            for point in range(GRID_POINTS):
                graph.leak_prior[phase, helped, point] = shapes[helped, point, shape]
