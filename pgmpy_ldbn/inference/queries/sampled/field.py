"""A part laid out for sampling, with each gate looked up by its few hidden parents."""

from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn._compile import compiled
from pgmpy_ldbn.core.dynamics import Dynamics, tabulate
from pgmpy_ldbn.inference.queries.parts import Part
from pgmpy_ldbn.inference.queries.scenario import UNKNOWN, Scenario

_MAX_TABULATED = 6  # hidden parents; a gate with more is computed each time


class Lookup(NamedTuple):
    first_parent: Ints  # [cell]: where its hidden parents begin; the last entry ends them
    parent: Ints  # [link]
    first_row: Ints  # [cell]: where its table begins, or -1 if it has none


class Field(NamedTuple):
    """Paths are flat here: [cell]."""

    dynamics: Dynamics
    lookup: Lookup
    chance: Floats  # [row]: of presence
    log_chance: Floats  # [row, state]
    log_fit: Floats  # [cell, state], at most 0
    known: Bools  # [cell]
    moving: Ints  # the hidden cells that the evidence bears on
    later: Ints  # the other hidden cells, which are simulated from those
    evidence: Ints  # the cells that have some
    runs: Ints  # [run, (first, last)]: moving cells of one node in consecutive slices
    first_child: Ints  # [cell]: as `first_parent`
    child: Ints  # [link]: a cell that the evidence bears on, outside the parent's run

    @classmethod
    def of(cls, scenario: Scenario, part: Part) -> "Field":
        nodes, all_cells = len(scenario.names), np.arange(scenario.forced.size + 1)
        child, parent = part.links.T.copy()
        first_parent = np.searchsorted(child, all_cells)
        lookup = Lookup(first_parent, parent, np.full(scenario.forced.size, -1))
        small = part.cells[np.diff(first_parent)[part.cells] <= _MAX_TABULATED]
        sizes = 1 << np.diff(first_parent)[small]
        lookup.first_row[small] = sizes.cumsum() - sizes
        chance, blank = np.empty(sizes.sum()), scenario.blank_paths(1)[0]
        _fill_tables(scenario.dynamics, scenario.forced, blank, lookup, small, chance)
        with np.errstate(divide="ignore"):
            log_chance = np.log(np.column_stack([1 - chance, chance]))

        moving = part.cells[part.hidden & part.informed]
        by_node = moving[np.argsort(moving % nodes, kind="stable")]
        first, last = (by_node[~np.isin(by_node + shift, moving)] for shift in (-nodes, nodes))
        in_run = (child == parent + nodes) & np.isin(child, moving)
        kept = np.flatnonzero(np.isin(child, part.cells[part.informed]) & ~in_run)
        kept = kept[np.argsort(parent[kept], kind="stable")]
        log_fit = scenario.log_fit.reshape(-1, 2)
        return cls(
            dynamics=scenario.dynamics,
            lookup=lookup,
            chance=chance,
            log_chance=log_chance,
            log_fit=log_fit - log_fit.max(axis=1, keepdims=True),
            known=scenario.known.ravel() != UNKNOWN,
            moving=moving,
            later=part.cells[part.hidden & ~part.informed],
            evidence=part.cells[scenario.observed.flat[part.cells]],
            runs=np.column_stack([first, last]),
            first_child=np.searchsorted(parent[kept], all_cells),
            child=child[kept],
        )


@compiled
def _fill_tables(
    dynamics: Dynamics, forced: Floats, path: Ints, lookup: Lookup, cells: Ints, chance: Floats
) -> None:
    for cell in cells:
        t, node = divmod(cell, path.shape[1])
        row = lookup.first_row[cell]
        chance[row] = forced[t, node]
        if np.isnan(chance[row]):
            parents = lookup.parent[lookup.first_parent[cell] : lookup.first_parent[cell + 1]]
            table = tabulate(dynamics, node, parents % path.shape[1], path[t - 1])
            for k in range(len(table)):
                chance[row + k] = table[k]
