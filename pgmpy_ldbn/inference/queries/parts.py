"""Pruning a scenario to what a question depends on, and cutting that into independent parts."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from pgmpy_ldbn._arrays import Bools, Ints
from pgmpy_ldbn.core.dynamics import Dynamics
from pgmpy_ldbn.inference.queries.scenario import UNKNOWN, Scenario


class Part(NamedTuple):
    """Unknown cells that depend on one another, and the known cells that they explain."""

    cells: Ints  # in rising order
    hidden: Bools  # [cell of the part]
    informed: Bools  # [cell of the part]: whether it has evidence, or a descendant with some
    links: Ints  # [link, (child, parent)]: every link from a hidden cell, sorted


def independent_parts(scenario: Scenario, targets: Ints) -> tuple[list[Part], Ints]:
    """The parts among the ancestors of targets and evidence, and the known cells in no part."""
    hidden = (scenario.known == UNKNOWN).ravel()
    links = _links(scenario)
    informed = _with_ancestors(scenario, np.flatnonzero(scenario.observed), links)
    needed = informed | _with_ancestors(scenario, targets, links)
    links = links[needed[links[:, 0]]]
    graph = coo_array((np.ones(len(links)), tuple(links.T)), (len(hidden), len(hidden)))
    label = connected_components(graph, directed=False)[1]
    labels = np.unique(label[needed & hidden])
    in_part = np.isin(label, labels)

    def grouped(rows: Ints, keys: Ints) -> list[Ints]:
        order = np.argsort(keys, kind="stable")
        return np.split(rows[order], np.searchsorted(keys[order], labels))[1:]

    cells = grouped(np.flatnonzero(in_part), label[in_part])
    parts = [
        Part(own, hidden[own], informed[own], own_links)
        for own, own_links in zip(cells, grouped(links, label[links[:, 0]]), strict=True)
    ]
    return parts, np.flatnonzero(needed & ~in_part)


def _parents(dynamics: Dynamics) -> Bools:
    """[phase, node, parent]. A node's own past counts as a parent."""
    nodes = len(dynamics.leak)
    parents = np.tile(np.eye(nodes, dtype=bool), (2, 1, 1))
    gate = dynamics.edge_gates
    parents[gate % 2, gate // 2, dynamics.source] = True
    acts = (dynamics.multiplier[..., 0] != dynamics.multiplier[..., 1]) | (dynamics.slope != 0)
    parents[:, :, dynamics.covariates] |= acts.transpose(1, 0, 2)
    return parents


def _links(scenario: Scenario) -> Ints:
    """[link, (child, parent)]. Where a cell's own past is known, only that phase has parents."""
    parents, before = _parents(scenario.dynamics), scenario.known[:-1]
    child, parent = np.nonzero(parents.any(axis=0))
    appears, survives = (parents[p, child, parent] & (before[:, child] != 1 - p) for p in (0, 1))
    gated = np.isnan(scenario.forced[1:, child])
    t, k = np.nonzero((appears | survives) & gated & (before[:, parent] == UNKNOWN))
    nodes = len(scenario.names)
    return np.column_stack([(t + 1) * nodes + child[k], t * nodes + parent[k]])


def _with_ancestors(scenario: Scenario, cells: Ints, links: Ints) -> Bools:
    reached = np.zeros(scenario.forced.size, bool)
    reached[cells] = True
    starts = np.searchsorted(links[:, 0], np.arange(0, len(reached), len(scenario.names)))
    for into_slice in reversed(np.split(links, starts)):
        reached[into_slice[reached[into_slice[:, 0]], 1]] = True
    return reached
