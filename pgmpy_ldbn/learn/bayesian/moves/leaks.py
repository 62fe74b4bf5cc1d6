"""The learned distribution of leaks, by phase and by whether the variable has a `+` parent.

It is a bell of any centre and width, plus a broad floor for variables that differ from the rest.
Without the floor, a variable could not gain its `+` parents one at a time.
"""

from functools import cache

import numpy as np

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn._compile import compiled
from pgmpy_ldbn.core.gate import AND, LOGISTIC
from pgmpy_ldbn.learn.bayesian.state import GRID_LEAK, GRID_POINTS, PLUS, Graph, pick_by_log

# In points. Each logistic parent moves the leak, so a narrow bell would hold the parents still.
WIDTHS = {AND: (0.7, 1.5, 3.0, 6.0, 12.0), LOGISTIC: (6.0, 12.0, 18.0)}
FLOOR_SHARES = (0.05, 0.3)
LARGEST_HELPED_LEAK = 0.9  # above it, help through a gate would have no room to show
_NEVER = 1e-280  # as good as 0, with a finite logarithm


@cache
def leak_shapes(join: int, searching: bool = True) -> Floats:
    """[has a + parent, point, shape]: log probabilities. All shapes are as likely beforehand."""
    points, shapes = np.arange(GRID_POINTS), []
    for has_helper in (False, True):
        capped = searching and has_helper and join != LOGISTIC
        possible = (LARGEST_HELPED_LEAK if capped else 1) > GRID_LEAK
        centres = np.linspace(0, possible.sum() - 1, GRID_POINTS)
        distance = (points - centres[:, None, None]) / np.array(WIDTHS[join])[:, None]
        bell, floor = np.exp(-(distance**2) / 2), np.sqrt(GRID_LEAK * (1 - GRID_LEAK)) + 0.1
        bell, floor = (part * possible / (part @ possible)[..., None] for part in (bell, floor))
        mixed = np.array([(1 - share) * bell + share * floor for share in FLOOR_SHARES])
        shapes.append(np.log(mixed + _NEVER).reshape(-1, GRID_POINTS).T)
    return np.array(shapes, np.float32, order="C")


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
