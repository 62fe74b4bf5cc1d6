"""Exact branch and bound over sets of edges, compiled, under a budget of work."""

from __future__ import annotations

import time
from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints, uint32
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.learn.restoration.bounds import Tables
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
    tables = Tables.of(program)
    trail, depth = _Trail.at_root(tables), 0
    best = min(np.zeros_like(start), start, key=program.cost).astype(np.int64)
    best_cost = float(min(program.cost(best), cutoff))
    budget = BUDGET_PER_SQUARED_ROW * (len(program.present) + 10) ** 2
    while depth >= 0 and budget > 0:
        work = min(budget, _SLICE)
        depth, best_cost = _search(tables, trail, depth, best, best_cost, work)
        budget -= work if time.monotonic() < deadline else budget
    bound = np.inf if depth < 0 else program.floor()
    return Solution(best, program.cost(best), "branch and bound", bound)


class _Trail(NamedTuple):
    """Where the search stands, by depth.

    Each set lists its *options* for one more edge. An option may be joined only by those listed
    before it, so every set is met once, and the promising ones early.
    """

    state: Ints  # [depth, row]
    paid: Floats  # [depth]: for the edges above
    options: Ints  # [depth, option]: edges, by rank and then by bound
    bounds: Floats  # [depth, option]
    listed: Ints  # [depth]: the number of options
    tried: Ints  # [depth]: how many of them have been taken up; -1 until they are bounded
    spare: Ints  # [row]: how many of the latest set's options are present

    @classmethod
    def at_root(cls, tables: Tables) -> _Trail:
        depths, edges = len(tables.cheapest), len(tables.edges)
        return cls(
            state=np.tile(tables.root, (depths, 1)),
            paid=np.zeros(depths),
            options=np.tile(np.arange(edges), (depths, 1)),
            bounds=np.zeros((depths, edges)),
            listed=np.full(depths, edges),
            tried=np.full(depths, -1),
            spare=np.zeros(len(tables.root), np.int32),
        )


@compiled
def _search(
    tables: Tables, trail: _Trail, depth: int, best: Ints, best_cost: float, budget: int
) -> tuple[int, float]:
    """Go on depth first, for `budget` work. The depth returned is -1 once the search is over."""
    rows, options, listed, tried = len(tables.root), trail.options, trail.listed, trail.tried
    scratch = np.empty((len(tables.label), 2, rows))
    while depth >= 0 and budget > 0:
        limit = best_cost - _TIE
        if tried[depth] < 0:
            budget -= (rows + 8) * (listed[depth] + 8)
            listed[depth], tried[depth] = _sort_options(tables, trail, depth, limit, scratch), 0
        option = tried[depth]
        tried[depth] += 1
        if option == listed[depth]:
            depth -= 1
        elif trail.bounds[depth, option] < limit:
            cost = _take(tables, trail, depth, option)
            depth += 1
            if cost < limit:
                best[:], best_cost = 0, cost
                for above in range(depth):
                    edge = options[above, tried[above] - 1]
                    best[tables.edges[edge, 0]] = tables.label[tables.edges[edge, 1]] + 1
    return depth, best_cost


@compilable
def _take(tables: Tables, trail: _Trail, depth: int, option: int) -> float:
    """Fill the next depth with the set that has this option too, and return its cost."""
    edges, edge, below = tables.edges, trail.options[depth, option], depth + 1
    candidate, stride = edges[edge, 0], tables.strides[edges[edge, 1]]
    cost = trail.paid[below] = trail.paid[depth] + tables.edge_cost[edge]
    for row in range(len(tables.root)):
        state = trail.state[depth, row] + stride * tables.present[candidate, row]
        trail.state[below, row] = state
        cost += tables.floors[0, 0, uint32(state)]
    trail.listed[below], trail.tried[below] = 0, -1
    for earlier in trail.options[depth, :option]:
        if edges[earlier, 0] != candidate:
            trail.options[below, trail.listed[below]] = earlier
            trail.listed[below] += 1
    return cost


@compilable
def _room(tables: Tables, trail: _Trail, depth: int, top_rank: int, limit: float) -> int:
    """The most edges that the set could gain and still cost less than `limit`. Fills `spare`."""
    present, spare, state = tables.present, trail.spare, trail.state[depth]
    room = min(len(tables.cheapest) - 1 - depth, trail.listed[depth])
    spare[:] = room == 1  # counting costs more than it saves on the last edge
    for option in range(trail.listed[depth] if room > 1 else 0):
        candidate = tables.edges[trail.options[depth, option], 0]
        for row in range(len(spare)):
            spare[row] += present[candidate, row]
    while room:
        floor = trail.paid[depth] + tables.cheapest[room]
        for row in range(len(spare)):
            floor += tables.floors[top_rank, uint32(min(room, spare[row])), uint32(state[row])]
        if floor < limit:
            break
        room -= 1
    return room


@compilable
def _sort_options(tables: Tables, trail: _Trail, depth: int, limit: float, scratch: Floats) -> int:
    """Bound the set's options and put them in order. Returns how many are still of use."""
    present, floors, edges, spare = tables.present, tables.floors, tables.edges, trail.spare
    state, options, bounds = trail.state[depth], trail.options[depth], trail.bounds[depth]
    top_rank, reward, kept = 0, 0.0, 0
    for edge in options[: trail.listed[depth]]:
        top_rank = max(top_rank, edges[edge, 1])
    room = _room(tables, trail, depth, top_rank, limit)
    if not room:
        return 0
    for cost in tables.cheapest[:room]:
        reward = min(reward, cost)
    # scratch[rank, whether the option is present, row]: the row's floor once the option is taken.
    for rank in range(top_rank + 1):
        for there in range(2):
            for row in range(len(state)):
                more = uint32(max(min(room - 1, spare[row] - there), 0))
                after = uint32(state[row] + there * tables.strides[rank])
                scratch[rank, there, row] = floors[rank, more, after]

    for edge in options[: trail.listed[depth]]:
        candidate, rank = edges[edge, 0], edges[edge, 1]
        bound = trail.paid[depth] + tables.edge_cost[edge] + reward
        for row in range(len(state)):
            stayed, moved = scratch[rank, 0, row], scratch[rank, 1, row]
            bound += moved if present[candidate, row] else stayed
        # A hopeless option may still be good after one of a higher rank.
        if bound < limit or (rank < top_rank and room > 1):
            at = kept
            while at and (edges[options[at - 1], 1], bounds[at - 1]) > (rank, bound):
                options[at], bounds[at] = options[at - 1], bounds[at - 1]
                at -= 1
            options[at], bounds[at], kept = edge, bound, kept + 1
    return kept
