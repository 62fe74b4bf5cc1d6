"""Kernels that move one trajectory, `path[cell]`, about the posterior of a part.

Evidence is raised to a power, its `weight`. At 0 a trajectory is a plain simulation in which the
known cells are imposed, and at 1 it follows the posterior.
"""

import math

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints, uint32
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.core.dynamics import Dynamics, node_chance
from pgmpy_ldbn.inference.queries.sampled.field import Field, Lookup

# Stands for log 0 in the evidence, so that a trajectory which contradicts it can find a way out.
_CONTRADICTION = -200.0
# With more observations than this a jump is seldom accepted, so it is tried less often.
_JUMPABLE = 50


@compilable
def _row(lookup: Lookup, path: Ints, cell: int) -> int:
    """The cell's row in the tables, or -1."""
    at, row = uint32(cell), 0
    if lookup.first_row[at] < 0:
        return -1
    for link in range(lookup.first_parent[at], lookup.first_parent[uint32(cell + 1)]):
        row = 2 * row + path[uint32(lookup.parent[uint32(link)])]
    return int(lookup.first_row[at] + row)


@compilable
def _computed(dynamics: Dynamics, path: Ints, cell: int) -> float:
    nodes = len(dynamics.leak)
    start = cell - cell % nodes
    return node_chance(dynamics, path[start - nodes : start], cell - start)


@compilable
def _chance(field: Field, path: Ints, cell: int) -> float:
    """Of presence, given the slice before."""
    row = _row(field.lookup, path, cell)
    return field.chance[row] if row >= 0 else _computed(field.dynamics, path, cell)


@compilable
def _log_chance(field: Field, path: Ints, cell: int) -> float:
    """Of the state that the cell has."""
    row = _row(field.lookup, path, cell)
    if row >= 0:
        return field.log_chance[row, path[cell]]
    present = _computed(field.dynamics, path, cell)
    return np.log(present if path[cell] else 1 - present)


@compilable
def _simulate(rng: np.random.Generator, field: Field, path: Ints, cells: Ints) -> None:
    for cell in cells:
        path[cell] = rng.random() < _chance(field, path, cell)


@compilable
def _fit(field: Field, path: Ints, floor: float) -> float:
    """The log-likelihood of the evidence, up to a constant. It gives up once below `floor`."""
    total = 0.0
    for cell in field.evidence:
        if field.known[cell]:
            total += max(_log_chance(field, path, cell), _CONTRADICTION)
        else:
            total += field.log_fit[cell, path[cell]]
        if total < floor:
            break
    return total


@compilable
def _log_odds(field: Field, path: Ints, cell: int, weight: float) -> float:
    """How much its evidence, and its children outside its run, favour the cell's presence."""
    total = weight * (field.log_fit[cell, 1] - field.log_fit[cell, 0])
    for link in range(field.first_child[cell], field.first_child[cell + 1]):
        child = field.child[link]
        power, least = (weight, _CONTRADICTION) if field.known[child] else (1.0, -np.inf)
        for state in range(2):
            path[cell] = state
            total += (2 * state - 1) * power * max(_log_chance(field, path, child), least)
    return total


@compilable
def _weigh_run(
    field: Field, path: Ints, first: int, last: int, weight: float, greedy: bool, ahead: Floats
) -> None:
    """Go back along a run, and set `ahead[cell, state before]` to P(present | the other nodes)."""
    nodes, future = len(field.dynamics.leak), 0.0
    for cell in range(last, first - 1, -nodes):
        pull, totals = future + _log_odds(field, path, cell, weight), (0.0, 0.0)
        # Finite odds are capped where they still leave the weaker state a chance.
        weak = 0.0 if math.isinf(pull) else math.exp(-min(abs(pull), 600.0))
        for before in range(2):
            if cell > first:
                path[cell - nodes] = before
            chance = _chance(field, path, cell)
            absent = (1 - chance) * (1.0 if pull < 0 else weak)
            present = chance * (weak if pull < 0 else 1.0)
            total = max(absent, present) if greedy else absent + present
            ahead[cell, before] = present > absent if greedy else present / total if total else 0.0
            totals = (totals[1], total)
        if cell > first:
            future = np.log(totals[1] / totals[0])


@compiled
def sweep(
    rng: np.random.Generator, field: Field, path: Ints, weight: float, greedy: bool, tally: Floats
) -> None:
    """Redraw each run given the rest, or give it its best states. `tally` adds up the chances."""
    ahead = np.empty((len(path), 2))
    for run in range(len(field.runs)):
        first, last = field.runs[run, 0], field.runs[run, 1]
        _weigh_run(field, path, first, last, weight, greedy, ahead)
        state, mean = 0, 0.0
        for cell in range(first, last + 1, len(field.dynamics.leak)):
            state = int(rng.random() < ahead[cell, state])
            mean = (1 - mean) * ahead[cell, 0] + mean * ahead[cell, 1]
            path[cell] = state
            tally[cell] += mean


@compiled
def _propose(rng: np.random.Generator, field: Field, path: Ints, floor: float) -> bool:
    """Replace the path by a fresh simulation, if that fits the evidence better than `floor`."""
    fresh = path.copy()
    _simulate(rng, field, fresh, field.moving)
    if _fit(field, fresh, floor) < floor:
        return False
    for cell in field.moving:
        path[cell] = fresh[cell]
    return True


@compiled
def _move(rng: np.random.Generator, field: Field, path: Ints, weight: float, tally: Floats) -> None:
    # The Metropolis jump crosses between explanations that no change of one node connects.
    if rng.random() * len(field.evidence) < _JUMPABLE:
        _propose(rng, field, path, _fit(field, path, -np.inf) - rng.exponential() / weight)
    sweep(rng, field, path, weight, False, tally)


@compiled
def anneal(rng: np.random.Generator, field: Field, path: Ints, steps: int) -> float:
    """Bring in the evidence by degrees. Returns the log importance weight of the new path."""
    _simulate(rng, field, path, field.moving)
    log_weight, before, unused = 0.0, 0.0, np.zeros(len(path))
    for step in range(1, steps + 1):
        weight = (step / steps) ** 2
        log_weight += (weight - before) * _fit(field, path, -np.inf)
        _move(rng, field, path, weight, unused)
        before = weight
    return log_weight


@compiled
def reject(rng: np.random.Generator, field: Field, paths: Ints, tries: int) -> int:
    """Draw `paths[path, cell]` by rejection. Returns how many, if one runs out of tries."""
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
    tally, states = np.zeros(len(path)), np.empty((sweeps, len(targets)), np.int8)
    for k in range(sweeps):
        _move(rng, field, path, 1.0, tally)
        for cell in field.later:
            chance = _chance(field, path, cell)
            path[cell] = rng.random() < chance
            tally[cell] += chance
        for j in range(len(targets)):
            states[k, j] = path[targets[j]]
    return tally[targets] / sweeps, states
