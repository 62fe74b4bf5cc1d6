"""A Gibbs sampler for a survey's unknown states, given all its rows."""

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.core.dynamics import Dynamics, node_chance
from pgmpy_ldbn.inference.series.filtering import Draw, Rows, fill_shift, update

_FLOOR = 1e-6  # lets the chain leave a start that hard zeros make impossible


@compiled
def add_smoothed(
    rng: np.random.Generator, draw: Draw, rows: Rows, warm_up: int, sweeps: int, total: Floats
) -> None:
    """Add P(present | every row) to `total[row, node]`, for the cells that are not known."""
    dynamics, (count, nodes) = draw.dynamics, rows.odds.shape
    first_child, children = _children(dynamics)
    states, shifts = np.zeros((count, nodes), np.int8), np.zeros((count, nodes, 2), np.float32)
    for row in range(count):
        fill_shift(draw, rows, row, shifts[row])

    for sweep in range(-warm_up, sweeps):
        for row in range(count):
            for node in range(nodes):
                odds = rows.odds[row, node]
                if not 0 < odds < np.inf:
                    states[row, node] = odds > 0
                    continue
                chance = rows.initial[node]
                if rows.continues[row]:
                    chance = _chance(dynamics, states, shifts, row - 1, node)
                # The first sweep only draws forward: the later rows are not filled in yet.
                if sweep > -warm_up and row + 1 < count and rows.continues[row + 1]:
                    for child in children[first_child[node] : first_child[node + 1]]:
                        for state in range(2):
                            states[row, node] = state
                            fit = _chance(dynamics, states, shifts, row, child)
                            fit = fit if states[row + 1, child] else 1 - fit
                            odds = odds * fit if state else odds / fit
                chance = update(chance, odds)[0]
                states[row, node] = rng.random() < chance
                if sweep >= 0:
                    total[row, node] += chance / sweeps


@compilable
def _chance(dynamics: Dynamics, states: Ints, shifts: Floats, row: int, node: int) -> float:
    shift = float(shifts[row, node, 0]), float(shifts[row, node, 1])
    return min(max(node_chance(dynamics, states[row], node, shift), _FLOOR), 1 - _FLOOR)


@compiled
def _children(dynamics: Dynamics) -> tuple[Ints, Ints]:
    """Where each node's children begin, and the children. A node is its own child."""
    nodes = len(dynamics.leak)
    reads = np.zeros((nodes, nodes), np.bool_)
    for node in range(nodes):
        reads[node, node] = True
        for edge in range(dynamics.first_edge[2 * node], dynamics.first_edge[2 * node + 2]):
            reads[dynamics.source[edge], node] = True
        for covariate in dynamics.covariates:
            reads[covariate, node] = True
    first, children = np.zeros(nodes + 1, np.int64), np.flatnonzero(reads)
    for k in range(len(children)):
        first[children[k] // nodes + 1] = k + 1
        children[k] %= nodes
    return first, children
