"""Kernels that move one trajectory, `path[slice, node]`, about the posterior of a part.

Evidence is raised to a power, its `weight`. At 0 a trajectory is a plain simulation in which the
known cells are imposed, and at 1 it follows the posterior.
"""

from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.core.dynamics import NO_CONTEXT, Dynamics, cell_chance, fill_path
from pgmpy_ldbn.core.hidden import CONTRADICTION, Hidden, redraw
from pgmpy_ldbn.inference.queries.parts import Part
from pgmpy_ldbn.inference.queries.scenario import UNKNOWN, Scenario

# With more observations than this a jump is seldom accepted, so it is tried less often.
_JUMPABLE = 50


class Field(NamedTuple):
    """A part, laid out for the kernels."""

    dynamics: Dynamics
    context: Floats
    hidden: Hidden
    log_fit: Floats  # [cell, state], at most 0
    known: Bools  # [cell]
    moving: Ints  # the hidden cells that the evidence bears on
    later: Ints  # the other hidden cells, which are simulated from those
    evidence: Ints  # the cells that have some

    @classmethod
    def of(cls, scenario: Scenario, part: Part) -> "Field":
        informed, known = np.zeros(scenario.forced.shape, bool), scenario.known != UNKNOWN
        informed.flat[part.cells[part.informed]] = True
        log_fit = scenario.log_fit - scenario.log_fit.max(axis=2, keepdims=True)
        ratio = log_fit[..., 1] - log_fit[..., 0]
        return cls(
            dynamics=scenario.dynamics,
            context=NO_CONTEXT,
            hidden=Hidden.of(scenario.forced, ratio, informed & ~known, informed & known),
            log_fit=log_fit.reshape(-1, 2),
            known=known.ravel(),
            moving=part.cells[part.hidden & part.informed],
            later=part.cells[part.hidden & ~part.informed],
            evidence=part.cells[scenario.observed.flat[part.cells]],
        )


@compilable
def _fit(field: Field, path: Ints, floor: float) -> float:
    """The log-likelihood of the evidence, up to a constant. It gives up once below `floor`."""
    total = 0.0
    for cell in field.evidence:
        t, node = divmod(cell, path.shape[1])
        if field.known[cell]:
            present = cell_chance(field.dynamics, field.hidden.forced, path, t, node)
            total += max(np.log(present if path[t, node] else 1 - present), CONTRADICTION)
        else:
            total += field.log_fit[cell, path[t, node]]
        if total < floor:
            break
    return total


@compiled
def _propose(rng: np.random.Generator, field: Field, path: Ints, floor: float) -> bool:
    """Replace the path by a fresh simulation, if that fits the evidence better than `floor`."""
    fresh = path.copy()
    fill_path(rng, field.dynamics, field.hidden.forced, fresh, field.moving)
    if _fit(field, fresh, floor) < floor:
        return False
    for cell in field.moving:
        path.flat[cell] = fresh.flat[cell]
    return True


@compiled
def _move(rng: np.random.Generator, field: Field, path: Ints, weight: float, tally: Floats) -> None:
    # The Metropolis jump crosses between explanations that no change of one node connects.
    if rng.random() * len(field.evidence) < _JUMPABLE:
        _propose(rng, field, path, _fit(field, path, -np.inf) - rng.exponential() / weight)
    redraw(rng, field.dynamics, field.context, field.hidden, path, tally, weight, bool(0))


@compiled
def anneal(rng: np.random.Generator, field: Field, path: Ints, steps: int) -> float:
    """Bring in the evidence by degrees. Returns the log importance weight of the new path."""
    fill_path(rng, field.dynamics, field.hidden.forced, path, field.moving)
    log_weight, before, no_tally = 0.0, 0.0, np.zeros((0, 0))
    for step in range(1, steps + 1):
        weight = (step / steps) ** 2
        log_weight += (weight - before) * _fit(field, path, -np.inf)
        _move(rng, field, path, weight, no_tally)
        before = weight
    return log_weight


@compiled
def reject(rng: np.random.Generator, field: Field, paths: Ints, tries: int) -> int:
    """Draw the paths by rejection. Returns how many, if one runs out of tries."""
    for k in range(len(paths)):
        for _ in range(tries):
            if _propose(rng, field, paths[k], -rng.exponential()):
                break
        else:
            return k
    return len(paths)


@compiled
def advance(
    rng: np.random.Generator, field: Field, path: Ints, sweeps: int, targets: Ints
) -> tuple[Floats, Ints]:
    """Run a chain on. Returns the targets' mean chances, and their states after each sweep."""
    tally, states = np.zeros(path.shape), np.empty((sweeps, len(targets)), np.int8)
    for k in range(sweeps):
        _move(rng, field, path, 1.0, tally)
        for cell in field.later:
            t, node = divmod(cell, path.shape[1])
            chance = cell_chance(field.dynamics, field.hidden.forced, path, t, node)
            path[t, node] = rng.random() < chance
            tally[t, node] += chance
        for j in range(len(targets)):
            states[k, j] = path.flat[targets[j]]
    return tally.ravel()[targets] / sweeps, states
