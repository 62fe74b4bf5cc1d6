"""One gate as a chain of small nodes, which take in its parents one at a time."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import product
from typing import cast

import numpy as np
from pgmpy.factors.discrete import TabularCPD
from pgmpy.models.DynamicBayesianNetwork import DynamicNode

from pgmpy_ldbn.core.gate import LABELS, PHASES, Gate, Response
from pgmpy_ldbn.model.cpd import LabeledCPD

MAX_COUNT_COLUMNS = 2**18


def split_gate(cpd: LabeledCPD) -> list[TabularCPD]:
    """CPDs that give the variable the same chances, once the added nodes are summed out."""
    pieces: list[TabularCPD] = []
    split = _count_parents if cpd.response.join == "logistic" else _chain_parents
    name = cast(DynamicNode, cpd.variable).node
    gates = [
        split(gate, cpd.response, f"{name}:{phase}", pieces)
        for phase, gate in zip(PHASES, cpd.gates, strict=False)  # a held variable has one gate
    ]
    response = Response() if cpd.response.join == "logistic" else cpd.response
    return [*pieces, LabeledCPD(cpd.variable, gates, cpd.own_past, response)]


def _chain_parents(gate: Gate, response: Response, stem: str, pieces: list[TabularCPD]) -> Gate:
    """Add nodes that say whether a label's parents have succeeded so far; return what is left."""
    ends = []
    groups = zip(LABELS, (gate.helps, gate.harms), (response.helps, response.harms), strict=True)
    for label, group, needs in groups:
        parents = list(group.items())
        so_far = dict(parents[:1])
        for k, (parent, rho) in enumerate(parents[1:], 2):
            node = DynamicNode(f"{stem}{label}{k}", 1)
            link = Gate(0.0, {**so_far, parent: rho})
            pieces.append(LabeledCPD(node, [link], response=Response(helps=needs)))
            so_far = {node: 1.0}
        ends.append(so_far)
    return replace(gate, helps=ends[0], harms=ends[1])


def _count_parents(gate: Gate, response: Response, stem: str, pieces: list[TabularCPD]) -> Gate:
    """Add nodes that count the present parents of each label and strength, and their outcome.

    Log odds add up, which no chain of binary nodes can express.
    """
    alike = defaultdict(list)
    for label, group in zip(LABELS, (gate.helps, gate.harms), strict=True):
        for parent, rho in group.items():
            alike[label, rho].append(parent)
    groups = list(alike.values())
    sizes = [len(group) + 1 for group in groups]
    if math.prod(sizes) > MAX_COUNT_COLUMNS:
        raise ValueError(
            f"The logistic gate {stem} has {len(groups)} different strengths, so even its split "
            f"table has {math.prod(sizes):,} columns; the limit is {MAX_COUNT_COLUMNS:,}. Let its "
            "edges share strengths, or use LabeledDBNInference."
        )
    counts = [_count(group, f"{stem}#{k}", pieces) for k, group in enumerate(groups, 1)]
    outcome, covariates = DynamicNode(stem, 1), list(gate.covariates)
    whole = LabeledCPD(outcome, [gate], response=response)
    present = np.concatenate(
        [
            whole.chances(covariates, {p for g, n in zip(groups, ns, strict=True) for p in g[:n]})
            for ns in product(*map(range, sizes))
        ]
    )
    cardinality = sizes + [2] * len(covariates)
    pieces.append(TabularCPD(outcome, 2, [1 - present, present], counts + covariates, cardinality))
    return Gate(0.0, {outcome: 1.0})


def _count(parents: Sequence[Hashable], stem: str, pieces: list[TabularCPD]) -> Hashable:
    """Add a running count of the present parents, and return its last node."""
    count = parents[0]
    for k, parent in enumerate(parents[1:], 2):
        node, totals = DynamicNode(f"{stem}.{k}", 1), np.add.outer(range(k), range(2)).ravel()
        pieces.append(TabularCPD(node, k + 1, np.eye(k + 1)[:, totals], [count, parent], [k, 2]))
        count = node
    return count
