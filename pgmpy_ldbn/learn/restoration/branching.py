"""Exact branch and bound over sets of edges, compiled, under a budget of work."""

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.learn.restoration.program import Program, Solution

BUDGET = 3_000_000_000  # row costs read: about a second
_TIE = 1e-9


def branch_and_bound(program: Program, start: Ints, budget: int = BUDGET) -> Solution:
    """Improve on `start`. The gap is infinite if the budget ran out. Ignores linear constraints."""
    rows, labels = len(program.present), program.edge_cost.shape[1]
    # floors[k]: the least that a row can cost after at most k more edges.
    floors = np.repeat(program.row_cost[None].astype(float), program.max_edges + 1, axis=0)
    for k in range(1, len(floors)):
        floors[k] = floors[k - 1]
        for axis in range(1, labels + 1):
            lower, higher = (np.moveaxis(floors[i], axis, 0) for i in (k, k - 1))
            np.minimum(lower[:-1], higher[1:], out=lower[:-1])

    order = np.argsort(start == 0, kind="stable")
    present = np.ascontiguousarray(program.present.T[order], dtype=np.int64)
    edge_cost = np.ascontiguousarray(program.edge_cost[order], dtype=float)
    best = start[order].astype(np.int64)
    finished = _search(
        present,
        _after(present),
        floors.reshape(len(floors), rows, (program.max_edges + 1) ** labels),
        (program.max_edges + 1) ** np.arange(labels - 1, -1, -1),
        edge_cost,
        _after(edge_cost.min(axis=1).clip(max=0)),
        best,
        program.cost(start),
        budget,
    )
    choice = best[np.argsort(order)]
    return Solution(choice, program.cost(choice), "branch and bound", 0.0 if finished else np.inf)


def _after(values: np.ndarray) -> np.ndarray:
    """[candidate, ...]: the sum over the candidates that come later."""
    return values.sum(axis=0) - values.cumsum(axis=0)


@compiled
def _search(
    present: Ints,
    present_later: Ints,
    floors: Floats,
    strides: Ints,
    edge_cost: Floats,
    reward_later: Floats,
    best: Ints,
    best_cost: float,
    budget: int,
) -> bool:
    """Depth first; an edge is `candidate * labels + label`, and a path lists them in order."""
    (candidates, rows), labels, cap = present.shape, len(strides), len(floors) - 1
    cost = floors[0]
    path = np.zeros(cap + 1, np.int64)
    counts = np.zeros((cap + 1, rows), np.int64)  # each row's counts by label, as one index
    paid = np.zeros(cap + 1)
    stay, move = np.empty(rows), np.empty((labels, rows))

    empty = cost[:, 0].sum()
    if empty < best_cost + _TIE:
        best[:], best_cost = 0, empty
    depth, entering = (0 if cap else -1), True
    while depth >= 0 and budget > 0:
        here = counts[depth]
        if entering:  # score every set with one more edge
            first = path[depth - 1] // labels + 1 if depth else 0
            for row in range(rows):
                stay[row] = cost[row, here[row]]
                for label in range(labels):
                    move[label, row] = cost[row, here[row] + strides[label]]
            for candidate in range(first, candidates):
                for label in range(labels):
                    total = paid[depth] + edge_cost[candidate, label]
                    if total < np.inf:
                        total += _choose_sum(present, candidate, move, label, stay)
                    if total < best_cost - _TIE:
                        best[:], best_cost = 0, total
                        for k in range(depth):
                            best[path[k] // labels] = path[k] % labels + 1
                        best[candidate] = label + 1
            budget -= (rows + 8) * labels * (candidates - first + 8)
            path[depth], entering = first * labels - 1, False

        path[depth] += 1
        candidate, label = divmod(path[depth], labels)
        if depth == cap - 1 or candidate >= candidates - 1:
            depth -= 1
            continue
        paid[depth + 1] = paid[depth] + edge_cost[candidate, label]
        bound, left = paid[depth + 1] + reward_later[candidate], cap - depth - 1
        if bound < np.inf:
            for row in range(rows):
                count = here[row] + strides[label] * present[candidate, row]
                counts[depth + 1, row] = count
                bound += floors[min(left, present_later[candidate, row]), row, count]
            budget -= 4 * rows
        if bound < best_cost - _TIE:
            depth, entering = depth + 1, True
    return depth < 0


@compilable
def _choose_sum(present: Ints, candidate: int, move: Floats, label: int, stay: Floats) -> float:
    total = 0.0
    for row in range(len(stay)):
        moved, stayed = move[label, row], stay[row]
        total += moved if present[candidate, row] else stayed
    return total
