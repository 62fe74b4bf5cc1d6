"""Exact branch and bound over sets of edges, compiled, under a budget of work."""

import time
from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.learn.restoration.program import Program, Solution

# Work is counted in row costs read. python-mip slows down steeply as rows are added, so a program
# with more of them is kept here for longer.
BUDGET_PER_SQUARED_ROW = 4_000_000
_SLICE = 100_000_000  # between looks at the clock, which also let Ctrl-C through
_TIE = 1e-9


def branch_and_bound(
    program: Program, start: Ints, cutoff: float = np.inf, deadline: float = np.inf
) -> Solution:
    """Improve on `start`, until the budget or the time runs out. Ignores linear constraints."""
    rows, labels = len(program.present), program.edge_cost.shape[1]
    # floors[k]: the least that a row can cost after at most k more edges.
    floors = np.repeat(program.row_cost[None].astype(float), program.max_edges + 1, axis=0)
    for k in range(1, len(floors)):
        floors[k] = floors[k - 1]
        for axis in range(1, labels + 1):
            lower, higher = (np.moveaxis(floors[i], axis, 0) for i in (k, k - 1))
            np.minimum(lower[:-1], higher[1:], out=lower[:-1])

    usable = np.flatnonzero(np.isfinite(program.edge_cost).any(axis=1))
    order = usable[np.argsort(start[usable] == 0, kind="stable")]
    present = np.ascontiguousarray(program.present.T[order], dtype=np.int64)
    edge_cost = np.ascontiguousarray(program.edge_cost[order], dtype=float)
    tables = _Tables(
        present,
        _after(present),
        floors.reshape(len(floors), rows, len(floors) ** labels),
        len(floors) ** np.arange(labels - 1, -1, -1),
        edge_cost,
        _after(edge_cost.min(axis=1).clip(max=0)),
    )
    trail = _Trail(
        np.zeros(len(floors), np.int64),
        np.zeros((len(floors), rows), np.int64),
        np.zeros(len(floors)),
    )
    choice = min(np.zeros_like(start), start, key=program.cost)
    best, best_cost = choice[order].astype(np.int64), min(program.cost(choice), cutoff)
    depth, entering, budget = (
        (0 if program.max_edges else -1),
        True,
        BUDGET_PER_SQUARED_ROW * (rows + 10) ** 2,
    )
    while depth >= 0 and budget > 0:
        before, work = best_cost, min(budget, _SLICE)
        depth, entering, best_cost = _search(tables, trail, depth, entering, best, best_cost, work)
        if best_cost < before:
            choice = np.zeros_like(start)
            choice[order] = best
        budget -= work if time.monotonic() < deadline else budget
    bound = np.inf if depth < 0 else program.floor()
    return Solution(choice, program.cost(choice), "branch and bound", bound)


class _Tables(NamedTuple):
    present: Ints  # [candidate, row]
    present_later: Ints  # [candidate, row]: how many of the later candidates are present
    floors: Floats  # [edges left, row, counts]
    strides: Ints  # [label]: what one more parent adds to the index of the counts
    edge_cost: Floats  # [candidate, label]
    reward_later: Floats  # [candidate]: the sum of the later candidates' negative costs


class _Trail(NamedTuple):
    """Where the search stands, by depth."""

    path: Ints  # edges, as candidate * labels + label, in rising order
    counts: Ints  # [depth, row]
    paid: Floats  # for the edges above


def _after(values: np.ndarray) -> np.ndarray:
    """[candidate, ...]: the sum over the candidates that come later."""
    return values.sum(axis=0) - values.cumsum(axis=0)


@compiled
def _search(
    tables: _Tables,
    trail: _Trail,
    depth: int,
    entering: bool,
    best: Ints,
    best_cost: float,
    budget: int,
) -> tuple[int, bool, float]:
    """Go on depth first, for `budget` work. The depth returned is -1 once the search is over."""
    present, present_later, floors, strides, edge_cost, reward_later = tables
    (candidates, rows), labels, cap = present.shape, len(strides), len(floors) - 1
    (path, counts, paid), cost = trail, floors[0]
    stay, move = np.empty(rows), np.empty((labels, rows))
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
    return depth, entering, best_cost


@compilable
def _choose_sum(present: Ints, candidate: int, move: Floats, label: int, stay: Floats) -> float:
    total = 0.0
    for row in range(len(stay)):
        moved, stayed = move[label, row], stay[row]
        total += moved if present[candidate, row] else stayed
    return total
