"""The learned distribution of leaks, by phase and by whether the variable has a `+` parent.

It is a bell of any centre and width, plus a broad floor for variables that differ from the rest.
Without the floor, a variable could not gain its `+` parents one at a time.
"""

from functools import cache

import numpy as np

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn._compile import compiled
from pgmpy_ldbn.learn.sampler.state import LEVEL_LEAK, LEVELS, PLUS, Graph, pick_by_log
from pgmpy_ldbn.model.gate import AND, LOGISTIC

# In levels. Each logistic parent moves the leak, so a narrow bell would hold the parents still.
WIDTHS = {AND: (0.7, 1.5, 3.0, 6.0, 12.0), LOGISTIC: (6.0, 12.0, 18.0)}
FLOOR_SHARES = (0.05, 0.3)
LARGEST_FED_LEAK = 0.9  # above it, help through a gate would have no room to show
_NEVER = 1e-280  # as good as 0, with a finite logarithm


@cache
def leak_shapes(join: int) -> Floats:
    """[has a + parent, level, shape]: log probabilities. All shapes are as likely beforehand."""
    levels, shapes = np.arange(LEVELS), []
    for fed in (False, True):
        possible = (LARGEST_FED_LEAK if fed and join != LOGISTIC else 1) > LEVEL_LEAK
        centres = np.linspace(0, possible.sum() - 1, LEVELS)
        distance = (levels - centres[:, None, None]) / np.array(WIDTHS[join])[:, None]
        bell, floor = np.exp(-(distance**2) / 2), np.sqrt(LEVEL_LEAK * (1 - LEVEL_LEAK)) + 0.1
        bell, floor = (part * possible / (part @ possible)[..., None] for part in (bell, floor))
        mixed = np.array([(1 - share) * bell + share * floor for share in FLOOR_SHARES])
        shapes.append(np.log(mixed + _NEVER).reshape(-1, LEVELS).T)
    return np.array(shapes, np.float32, order="C")


@compiled
def move_leak_prior(rng: np.random.Generator, graph: Graph, shapes: Floats) -> None:
    """Draw `graph.leak_prior` from among the shapes."""
    variables = graph.leak.shape[1]
    for phase in range(2):
        fit = np.zeros((2, shapes.shape[2]))
        for variable in range(variables):
            fed = 0
            for source in range(variables):
                fed |= graph.labels[phase, variable, source] == PLUS
            own, total = shapes[fed, graph.leak[phase, variable]], fit[fed]
            for shape in range(len(own)):
                total[shape] += own[shape]
        for fed in range(2):
            shape = pick_by_log(rng, fit[fed])
            for level in range(LEVELS):
                graph.leak_prior[phase, fed, level] = shapes[fed, level, shape]
