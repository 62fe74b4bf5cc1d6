"""A program as the tables from which branch and bound reads its costs and bounds.

A set of edges is bounded by letting each row have the further edges that suit it best. That is weak
while one label can undo another, so a set takes its labels in turn: after an edge of one *rank*
come only edges of that rank or a lower one.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.learn.restoration.program import Program

_FORBIDDEN = 1e9  # stands for an infinite cost, where sums must still be told apart


class Tables(NamedTuple):
    """A row's *state* is the position of its cost among the flattened, distinct rows of costs."""

    present: Ints  # [candidate, row]
    root: Ints  # [row]: its state without edges
    floors: Floats  # [rank, k, state]: the least cost after up to k more edges, of up to that rank
    strides: Ints  # [rank]: what one more parent adds to a state
    label: Ints  # [rank]
    edges: Ints  # [edge, (candidate, rank)]
    edge_cost: Floats  # [edge]
    cheapest: Floats  # [k]: the least that k edges cost

    @classmethod
    def of(cls, program: Program) -> Tables:
        size, labels = program.max_edges + 1, program.edge_cost.shape[1]
        kinds: dict[bytes, int] = {}
        kind = np.array([kinds.setdefault(c.tobytes(), len(kinds)) for c in program.row_cost], int)
        _, first, repeats = np.unique(kind, return_index=True, return_counts=True)
        costs = program.row_cost[first].astype(float)
        label = _ranked_labels(costs, repeats)
        floors = np.array([_floors(costs, label[: rank + 1]) for rank in range(labels)])
        edge_cost = program.edge_cost[:, label].astype(float)
        usable = np.isfinite(edge_cost)
        ascending = np.r_[np.sort(edge_cost.min(axis=1)), np.full(size, np.inf)]
        return cls(
            present=np.ascontiguousarray(program.present.T, dtype=np.uint8),
            root=kind * size**labels,
            floors=floors.reshape(labels, size, costs.size),
            strides=size ** (labels - 1 - label),
            label=label,
            edges=np.ascontiguousarray(np.argwhere(usable)),
            edge_cost=edge_cost[usable],
            cheapest=np.r_[0, ascending[: size - 1].cumsum()],
        )


def _floors(costs: Floats, labels: Ints) -> Floats:
    """[k, row, counts...]: the least that a row can cost after at most k more of these labels."""
    floors = np.repeat(costs[None], costs.shape[1], axis=0)
    for k in range(1, len(floors)):
        floors[k] = floors[k - 1]
        for label in labels:
            lower, higher = (floors[i].swapaxes(0, label + 1) for i in (k, k - 1))
            np.minimum(lower[:-1], higher[1:], out=lower[:-1])
    return floors


def _ranked_labels(costs: Floats, repeats: Ints) -> Ints:
    """[rank]. Labels whose harm the others cannot undo rank high, so they are chosen first."""
    axes = tuple(range(1, costs.ndim))
    harm = [repeats @ np.delete(costs, 0, axis).min(axes, initial=_FORBIDDEN) for axis in axes]
    return np.argsort(harm, kind="stable")
