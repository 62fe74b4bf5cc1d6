"""One phase of a graph, as named edges and as an array [target, source].

The array holds 0 for no edge, or 1 + the position of the edge's label in ALL_LABELS.
"""

from collections.abc import Sequence

import numpy as np

from pgmpy_ldbn._arrays import Ints
from pgmpy_ldbn.core.gate import LABELS, PHASES
from pgmpy_ldbn.model.structure import Edge, LabeledStructure

ALL_LABELS = (*LABELS, "+weak", "-weak")  # in the order of RHO_NAMES


def edges_of(graph: Ints, names: Sequence[str], phase: int) -> list[Edge]:
    labels = [ALL_LABELS[code - 1] for code in graph[graph > 0]]
    return [
        Edge(names[source], names[target], label[0], PHASES[phase], label[1:] or None)
        for (target, source), label in zip(np.argwhere(graph), labels, strict=True)
    ]


def array_of(model: LabeledStructure, names: Sequence[str], phase: int) -> Ints:
    position = {name: i for i, name in enumerate(names)}
    graph = np.zeros((len(names), len(names)), np.int64)
    for edge in model.all_edges():
        if not {edge.source, edge.target} <= position.keys():
            raise ValueError(
                f"The edge {edge.source!r} -> {edge.target!r} must join two surveyed variables."
            )
        code = 1 + LABELS.index(edge.label) + 2 * (edge.strength == "weak")
        if edge.phase == PHASES[phase]:
            graph[position[edge.target], position[edge.source]] = code
    return graph


def signs_of(graph: Ints) -> Ints:
    """The same graph without its strengths."""
    return np.where(graph > len(LABELS), graph - len(LABELS), graph)
