"""Kernels that move one trajectory about the posterior of a part.

Evidence is raised to a power, its `weight`. At 0 a trajectory is a plain simulation in which the
known cells are imposed, and at 1 it follows the posterior.
"""

import math
from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.model.dynamics import Dynamics, cell_chance, draw_cells

# Stands for log 0 in the evidence, so that a trajectory which contradicts it can find a way out.
_CONTRADICTION = -200.0


class Field(NamedTuple):
    """A part, as the kernels read it."""

    dynamics: Dynamics
    forced: Floats  # [slice, node]
    log_fit: Floats  # [slice, node, state]
    known: Bools  # [slice, node]
    moving: Bools  # [slice, node]: the hidden cells that the evidence bears on
    moving_cells: Ints
    later_cells: Ints  # the other hidden cells, which are simulated from the rest
    evidence_cells: Ints
    first_child: Ints  # [cell]: where its children begin; the last entry ends them
    child: Ints  # [link]: a node in the next slice, other than the parent's own


@compilable
def _chance(dynamics: Dynamics, forced: Floats, path: Ints, t: int, node: int) -> float:
    """Of the state that the cell has."""
    present = cell_chance(dynamics, forced, path, t, node)
    return present if path[t, node] else 1 - present


@compilable
def _log_evidence(chance: float) -> float:
    return math.log(chance) if chance > 0 else _CONTRADICTION


@compiled
def log_chances(dynamics: Dynamics, forced: Floats, path: Ints, cells: Ints) -> Floats:
    """[cell]: the log chance of its state in `path`, given the slice before."""
    chances = np.empty(len(cells))
    for k in range(len(cells)):
        t, node = divmod(cells[k], path.shape[1])
        chances[k] = _chance(dynamics, forced, path, t, node)
    return np.log(chances)


@compilable
def _fit(field: Field, path: Ints, floor: float) -> float:
    """The log-likelihood of the evidence, up to a constant. It gives up once below `floor`."""
    total = 0.0
    for cell in field.evidence_cells:
        t, node = divmod(cell, path.shape[1])
        if field.known[t, node]:
            total += _log_evidence(_chance(field.dynamics, field.forced, path, t, node))
        else:
            total += field.log_fit[t, node, path[t, node]]
        if total < floor:
            break
    return total


@compilable
def _children_log_odds(field: Field, path: Ints, t: int, node: int, weight: float) -> float:
    """How much more the other nodes of the next slice favour the cell's presence than absence."""
    cell, total = t * path.shape[1] + node, 0.0
    for link in range(field.first_child[cell], field.first_child[cell + 1]):
        child = field.child[link]
        path[t, node] = 0
        without = _chance(field.dynamics, field.forced, path, t + 1, child)
        path[t, node] = 1
        within = _chance(field.dynamics, field.forced, path, t + 1, child)
        if field.known[t + 1, child]:
            total += weight * (_log_evidence(within) - _log_evidence(without))
        elif within != without:
            total += np.log(within / without)
    return total


@compilable
def _weigh_run(
    field: Field, path: Ints, node: int, run: range, weight: float, odds: Floats
) -> None:
    """Fill `odds[slice]` with the log odds that each cell of a run has from all but its chain."""
    dynamics, forced, last = field.dynamics, field.forced, run.stop - 1
    for t in run:
        soft = field.log_fit[t, node, 1] - field.log_fit[t, node, 0]
        odds[t] = weight * soft + _children_log_odds(field, path, t, node, weight)
    if run.stop < len(path) and field.known[run.stop, node]:
        for state in range(2):
            path[last, node] = state
            fit = _log_evidence(_chance(dynamics, forced, path, run.stop, node))
            odds[last] += weight * (fit if state else -fit)


@compilable
def _redraw_run(
    rng: np.random.Generator,
    field: Field,
    path: Ints,
    node: int,
    run: range,
    greedy: bool,
    odds: Floats,
    ahead: Floats,
    tally: Floats,
) -> None:
    """Redraw a node over a run of slices at once: weigh backward, then choose forward.

    `ahead[slice, state before]` becomes P(present), given all the other nodes.
    """
    future = 0.0
    for t in range(run.stop - 1, run.start - 1, -1):
        pull, totals = odds[t] + future, (0.0, 0.0)
        # Finite odds are capped where they still leave the weaker state a chance.
        weak = 0.0 if math.isinf(pull) else math.exp(-min(abs(pull), 600.0))
        for before in range(2):
            if t > run.start:
                path[t - 1, node] = before
            chance = cell_chance(field.dynamics, field.forced, path, t, node)
            absent, present = (
                (1 - chance, chance * weak) if pull < 0 else ((1 - chance) * weak, chance)
            )
            total = max(absent, present) if greedy else absent + present
            ahead[t, before] = present > absent if greedy else present / total if total else 0.0
            totals = (totals[1], total)
        future = np.log(totals[1] / totals[0])
    state, mean = 0, 0.0
    for t in run:
        state = int(rng.random() < ahead[t, state])
        mean = (1 - mean) * ahead[t, 0] + mean * ahead[t, 1]
        path[t, node] = state
        tally[t, node] += mean


@compiled
def sweep(
    rng: np.random.Generator, field: Field, path: Ints, weight: float, greedy: bool, tally: Floats
) -> None:
    """Redraw each node given the others, or give it its best states. `tally` adds up chances."""
    slices, nodes = path.shape
    odds, ahead = np.empty(slices), np.empty((slices, 2))
    for node in range(nodes):
        start = 0
        for t in range(slices + 1):
            if t == slices or not field.moving[t, node]:
                if t > start:
                    run = range(start, t)
                    _weigh_run(field, path, node, run, weight, odds)
                    _redraw_run(rng, field, path, node, run, greedy, odds, ahead, tally)
                start = t + 1


@compiled
def propose(rng: np.random.Generator, field: Field, path: Ints, floor: float) -> bool:
    """Replace the path by a fresh simulation, if that fits the evidence better than `floor`."""
    fresh = path.copy()
    draw_cells(rng, field.dynamics, field.forced, fresh, field.moving_cells)
    if _fit(field, fresh, floor) < floor:
        return False
    for cell in field.moving_cells:
        path.flat[cell] = fresh.flat[cell]
    return True


@compiled
def _move(rng: np.random.Generator, field: Field, path: Ints, weight: float, tally: Floats) -> None:
    # The Metropolis jump crosses between explanations that no change of one node connects.
    propose(rng, field, path, _fit(field, path, -np.inf) - rng.exponential() / weight)
    sweep(rng, field, path, weight, False, tally)


@compiled
def anneal(rng: np.random.Generator, field: Field, path: Ints, steps: int) -> float:
    """Bring in the evidence by degrees. Returns the log importance weight of the new path."""
    draw_cells(rng, field.dynamics, field.forced, path, field.moving_cells)
    log_weight, before, unused = 0.0, 0.0, np.zeros(path.shape)
    for step in range(1, steps + 1):
        weight = (step / steps) ** 2
        log_weight += (weight - before) * _fit(field, path, -np.inf)
        _move(rng, field, path, weight, unused)
        before = weight
    return log_weight


@compiled
def reject(rng: np.random.Generator, field: Field, path: Ints, tries: int) -> bool:
    """Try for an exact draw from the posterior, by rejection."""
    while tries and not propose(rng, field, path, -rng.exponential()):
        tries -= 1
    return tries > 0


@compiled
def advance(
    rng: np.random.Generator, field: Field, path: Ints, sweeps: int, targets: Ints
) -> tuple[Floats, Ints]:
    """Run a chain on. Returns the targets' mean chances, and their states after each sweep."""
    tally, states = np.zeros(path.shape), np.empty((sweeps, len(targets)), np.int8)
    for k in range(sweeps):
        _move(rng, field, path, 1.0, tally)
        for cell in field.later_cells:
            t, node = divmod(cell, path.shape[1])
            chance = cell_chance(field.dynamics, field.forced, path, t, node)
            path[t, node] = rng.random() < chance
            tally[t, node] += chance
        for j in range(len(targets)):
            states[k, j] = path.flat[targets[j]]
    return tally.ravel()[targets] / sweeps, states
