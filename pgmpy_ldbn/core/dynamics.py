"""A whole network as arrays, and the kernels that take it one step forward."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints, uint32
from pgmpy_ldbn._compile import compilable, compiled, inlined
from pgmpy_ldbn.core.gate import Gate, Response, add_parent, gate, shift_leak

NO_CONTEXT = np.ones((2, 0, 0), np.float32)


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

    @property
    def edge_gates(self) -> Ints:
        """[edge]: 2 * its target + its phase."""
        return np.repeat(np.arange(self.leak.size), np.diff(self.first_edge))

    @property
    def edges(self) -> tuple[Ints, Ints, Ints]:
        """Each edge's phase, target and source."""
        target, phase = divmod(self.edge_gates, 2)
        return phase, target, self.source


@inlined
def gate_inputs(
    dynamics: Dynamics, now: Floats | Ints, node: int, phase: int
) -> tuple[float, float, float, float]:
    """The chances of no help and of no harm, the multiplier, and the covariates' shift.

    `now[node]` is 0, 1, or the probability of a state that is not known, which is then taken as
    independent of the others.
    """
    (_, help_needs_all, harm_needs_all), first_edge, source, helps, rho = dynamics[:5]
    ceiling, covariates, multiplier, slope = dynamics[6:]
    no_help = no_harm = 1.0
    has_help = has_harm = False
    for edge in range(
        first_edge[uint32(2 * node + phase)], first_edge[uint32(2 * node + phase + 1)]
    ):
        success = rho[uint32(edge)] * now[uint32(source[uint32(edge)])]
        if helps[uint32(edge)]:
            no_help = add_parent(no_help, success, help_needs_all and has_help)
            has_help = True
        else:
            no_harm = add_parent(no_harm, success, harm_needs_all and has_harm)
            has_harm = True
    scale, shift = ceiling[uint32(node), uint32(phase)], 0.0
    for c in range(len(covariates)):
        on = now[covariates[c]]
        scale *= (1 - on) * multiplier[node, phase, c, 0] + on * multiplier[node, phase, c, 1]
        shift += on * slope[node, phase, c]
    return no_help, no_harm, scale, shift


@inlined
def phase_chance(
    dynamics: Dynamics, now: Floats | Ints, node: int, phase: int, context: Floats, row: int
) -> float:
    """P(the node is present at the next step), were it in this phase.

    `context[phase, variable, row]` multiplies the odds of the leak. Nodes beyond it have none.
    """
    no_help, no_harm, multiplier, shift = gate_inputs(dynamics, now, node, phase)
    odds = math.exp(shift) if shift else 1.0
    if node < context.shape[1]:
        odds *= context[uint32(phase), uint32(node), uint32(row)]
    leak = dynamics.leak[uint32(node), uint32(phase)]
    leak = leak if odds == 1 else shift_leak(leak, odds)
    return gate(dynamics.response[0], leak, no_help, no_harm, multiplier)


@inlined
def node_chance(
    dynamics: Dynamics, now: Floats | Ints, node: int, context: Floats, row: int
) -> float:
    """The same, in the phase that the node is in."""
    total = 0.0
    for phase in range(2):
        weight = now[node] if phase else 1 - now[node]
        if weight:
            total += weight * phase_chance(dynamics, now, node, phase, context, row)
    return min(total, 1.0)


@compiled
def next_chances(dynamics: Dynamics, now: Floats, context: Floats) -> Floats:
    """[row, node]: P(present at the next step), from `now[row, node]`."""
    chances = np.empty(now.shape)
    for row in range(len(now)):
        for node in range(now.shape[1]):
            chances[row, node] = node_chance(dynamics, now[row], node, context, row)
    return chances


@compiled
def all_gate_inputs(dynamics: Dynamics, now: Floats) -> Floats:
    """[input, phase, node]: the `gate_inputs` of every gate."""
    inputs = np.empty((4, 2, len(now)))
    for phase, node in np.ndindex(2, len(now)):
        for k, value in enumerate(gate_inputs(dynamics, now, node, phase)):
            inputs[k, phase, node] = value
    return inputs


@compiled
def edge_effects(dynamics: Dynamics, now: Floats, context: Floats) -> Floats:
    """[edge]: how much its source's presence changes its target's chance.

    That is a mean over the rows of `now` in which the target is in the edge's phase.
    """
    effects = np.zeros(len(dynamics.source))
    for node, phase in np.ndindex(dynamics.leak.shape):
        _add_effects(dynamics, now, context, node, phase, effects)
    return effects


@compilable
def _add_effects(
    dynamics: Dynamics, now: Floats, context: Floats, node: int, phase: int, effects: Floats
) -> None:
    edges = range(dynamics.first_edge[2 * node + phase], dynamics.first_edge[2 * node + phase + 1])
    total = 0.0
    for row in range(len(now) if len(edges) else 0):
        states = now[row]
        # The first row stands in for a phase that none is in.
        weight = (states[node] if phase else 1 - states[node]) + 1e-9 * (row == 0)
        if not weight:
            continue
        total, as_seen = total + weight, phase_chance(dynamics, states, node, phase, context, row)
        for edge in edges:
            source = uint32(dynamics.source[edge])
            seen = states[source]
            for state in range(2):
                states[source], chance = state, as_seen
                if state != seen:
                    chance = phase_chance(dynamics, states, node, phase, context, row)
                effects[edge] += weight * (2 * state - 1) * chance
            states[source] = seen
    for edge in edges:
        effects[edge] /= total


@compiled
def tabulate(dynamics: Dynamics, node: int, parents: Ints, others: Ints) -> Floats:
    """The node's chance for each state of `parents`, of which the last changes fastest.

    `others[node]` gives the states of the remaining nodes.
    """
    table, now = np.empty(1 << len(parents)), others.copy()
    for column in range(len(table)):
        for k in range(len(parents)):
            now[parents[k]] = (column >> (len(parents) - 1 - k)) & 1
        table[column] = node_chance(dynamics, now, node, NO_CONTEXT, 0)
    return table


@inlined
def cell_chance(dynamics: Dynamics, forced: Floats, path: Ints, t: int, node: int) -> float:
    """P(present) for one cell of `path[slice, node]`, given the slice before it.

    Where `forced[slice, node]` is not NaN it replaces the gate. It must cover slice 0.
    """
    chance = forced[t, node]
    if math.isnan(chance):
        return node_chance(dynamics, path[t - 1], node, NO_CONTEXT, 0)
    return chance


@compilable
def fill_path(
    rng: np.random.Generator, dynamics: Dynamics, forced: Floats, path: Ints, cells: Ints
) -> None:
    """Draw some cells of `path[slice, node]`: slice * nodes + node, in rising order."""
    for cell in cells:
        t, node = divmod(cell, path.shape[1])
        path[t, node] = rng.random() < cell_chance(dynamics, forced, path, t, node)


@compiled
def fill_paths(
    rng: np.random.Generator, dynamics: Dynamics, forced: Floats, paths: Ints, cells: Ints
) -> None:
    for k in range(len(paths)):
        fill_path(rng, dynamics, forced, paths[k], cells)


@compiled
def log_chances(dynamics: Dynamics, forced: Floats, path: Ints, cells: Ints) -> Floats:
    """[cell]: the log chance of its state in `path[slice, node]`, given the slice before."""
    chances = np.empty(len(cells))
    for k in range(len(cells)):
        t, node = divmod(cells[k], path.shape[1])
        present = cell_chance(dynamics, forced, path, t, node)
        chances[k] = present if path[t, node] else 1 - present
    return np.log(chances)
