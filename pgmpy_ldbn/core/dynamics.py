"""A whole network as arrays, and the kernels that take it one step forward."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.core.gate import Gate, Response, add_parent, gate, shift_leak


class Dynamics(NamedTuple):
    """Every node's two gates. A covariate is a node too, whose gates have only a leak."""

    response: tuple[int, bool, bool]  # Response.code
    first_edge: Ints  # [2 * node + phase]: where that gate's edges begin; the last entry ends them
    source: Ints  # [edge]
    helps: Bools  # [edge]
    rho: Floats  # [edge]
    leak: Floats  # [node, phase]
    ceiling: Floats  # [node, phase]
    covariates: Ints  # [covariate]: its node
    multiplier: Floats  # [node, phase, covariate, state]
    slope: Floats  # [node, phase, covariate]

    @classmethod
    def from_gates(cls, gates: Mapping[Hashable, Sequence[Gate]], response: Response) -> Dynamics:
        """Nodes are numbered in the order of `gates`, which gives each a gate for each phase."""
        position = {node: i for i, node in enumerate(gates)}
        flat = [each for pair in gates.values() for each in pair]
        edges = [
            (position[parent], helps, rho)
            for each in flat
            for helps, group in ((True, each.helps), (False, each.harms))
            for parent, rho in group.items()
        ]
        source, helps, rho = np.array(edges, dtype=float).reshape(-1, 3).T
        covariates = list(dict.fromkeys(name for each in flat for name in each.covariates))
        effects = np.array(
            [[each.covariates.get(name, (1, 1, 0)) for name in covariates] for each in flat], float
        ).reshape(len(gates), 2, len(covariates), 3)
        return cls(
            response=response.code,
            first_edge=np.cumsum([0, *(len(each.helps) + len(each.harms) for each in flat)]),
            source=source.astype(np.int64),
            helps=helps.astype(bool),
            rho=rho.copy(),
            leak=np.array([each.leak for each in flat], float).reshape(-1, 2),
            ceiling=np.array([each.ceiling for each in flat], float).reshape(-1, 2),
            covariates=np.array([position[name] for name in covariates], np.int64),
            multiplier=effects[..., :2].copy(),
            slope=effects[..., 2].copy(),
        )


@compilable
def node_chance(
    dynamics: Dynamics, now: Floats | Ints, node: int, shift: tuple[float, float] = (0.0, 0.0)
) -> float:
    """P(the node is present at the next step). `step_chances` explains the arguments."""
    (join, help_needs_all, harm_needs_all), first_edge, source, helps, rho = dynamics[:5]
    leak, ceiling, covariates, multiplier, slope = dynamics[5:]
    total = 0.0
    for phase in range(2):
        weight = now[node] if phase else 1 - now[node]
        if weight == 0:
            continue
        no_help = no_harm = 1.0
        has_help = has_harm = False
        for edge in range(first_edge[2 * node + phase], first_edge[2 * node + phase + 1]):
            success = rho[edge] * now[source[edge]]
            if helps[edge]:
                no_help = add_parent(no_help, success, help_needs_all and has_help)
                has_help = True
            else:
                no_harm = add_parent(no_harm, success, harm_needs_all and has_harm)
                has_harm = True
        scale, lift = ceiling[node, phase], shift[phase]
        for c in range(len(covariates)):
            on = now[covariates[c]]
            scale *= (1 - on) * multiplier[node, phase, c, 0] + on * multiplier[node, phase, c, 1]
            lift += on * slope[node, phase, c]
        own = shift_leak(leak[node, phase], math.exp(lift)) if lift else leak[node, phase]
        total += weight * gate(join, own, no_help, no_harm, scale)
    return min(total, 1.0)


@compilable
def step_chances(dynamics: Dynamics, now: Floats, shift: Floats, chances: Floats) -> None:
    """Fill `chances[node]` with P(present at the next step).

    `now[node]` is 0, 1, or the probability of a state that is not known, which is then taken as
    independent of the others. `shift[node, phase]` is added to the log odds of the leak.
    """
    for node in range(len(chances)):
        chances[node] = node_chance(dynamics, now, node, (shift[node, 0], shift[node, 1]))


@compiled
def tabulate(dynamics: Dynamics, node: int, parents: Ints, others: Ints) -> Floats:
    """The node's chance for each state of `parents`, of which the last changes fastest.

    `others[node]` gives the states of the remaining nodes.
    """
    table, now = np.empty(1 << len(parents)), others.copy()
    for column in range(len(table)):
        for k in range(len(parents)):
            now[parents[k]] = (column >> (len(parents) - 1 - k)) & 1
        table[column] = node_chance(dynamics, now, node)
    return table


@compilable
def _cell_chance(dynamics: Dynamics, forced: Floats, path: Ints, t: int, node: int) -> float:
    """P(present) for one cell of `path[slice, node]`, given the slice before it.

    Where `forced[slice, node]` is not NaN it replaces the gate. It must cover slice 0.
    """
    chance = forced[t, node]
    return node_chance(dynamics, path[t - 1], node) if math.isnan(chance) else chance


@compiled
def fill_paths(
    rng: np.random.Generator, dynamics: Dynamics, forced: Floats, paths: Ints, cells: Ints
) -> None:
    """Draw some cells of `paths[path, slice, node]`: slice * nodes + node, in rising order."""
    for k in range(len(paths)):
        path = paths[k]
        for cell in cells:
            t, node = divmod(cell, path.shape[1])
            path[t, node] = rng.random() < _cell_chance(dynamics, forced, path, t, node)


@compiled
def log_chances(dynamics: Dynamics, forced: Floats, path: Ints, cells: Ints) -> Floats:
    """[cell]: the log chance of its state in `path[slice, node]`, given the slice before."""
    chances = np.empty(len(cells))
    for k in range(len(cells)):
        t, node = divmod(cells[k], path.shape[1])
        present = _cell_chance(dynamics, forced, path, t, node)
        chances[k] = present if path[t, node] else 1 - present
    return np.log(chances)
