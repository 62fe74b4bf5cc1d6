"""Gibbs moves on the states that were not observed."""

import math
from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints, int64
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.learn.bayesian.state import (
    NONE,
    STRIDES,
    Cells,
    Graph,
    History,
    Likelihood,
    column,
    compute_rows,
)


class Hidden(NamedTuple):
    first: Ints  # [variable]: where its entries in `rows` begin; the last entry ends them
    rows: Ints
    into: Ints  # [row]: the transition that ends in it, or -1
    out_of: Ints  # [row]: the transition that begins in it, or -1
    misses: Ints  # by entry in `rows`: the visits that did not find it
    usual: Floats  # [variable]: log odds of presence in a row that no transition leads to
    detection: Floats  # [variable]

    @property
    def variables(self) -> Ints:
        """By entry in `rows`."""
        return np.repeat(np.arange(len(self.usual)), np.diff(self.first))


@compiled
def move_hidden(
    rng: np.random.Generator,
    likelihood: Likelihood,
    cells: Cells,
    graph: Graph,
    history: History,
    hidden: Hidden,
) -> None:
    """Redraw each hidden state given the step before it and the step after it."""
    states, slots, points, labels = cells.states, cells.slot, cells.point, graph.labels
    table, ready, variables = likelihood.table, likelihood.ready, len(cells.slot)
    features, centre, slopes = history.features, history.centre, history.slopes
    # The cells that one flip changes: a variable, its new slot and its new point.
    children, changed, new_slot = np.empty((3, variables), np.int64)
    new_point = np.empty(variables, np.float32)
    for variable in range(variables):
        family = _find_children(labels, variable, children)
        log_miss = math.log(max(1 - hidden.detection[variable], 1e-300))
        for entry in range(hidden.first[variable], hidden.first[variable + 1]):
            row = hidden.rows[entry]
            old, before, after = (
                int64(states[row, variable]),
                hidden.into[row],
                hidden.out_of[row],
            )
            flip = 1 - 2 * old
            if before >= 0:
                slot, at = slots[variable, before], column(points[variable, before])
                gain = table[slot ^ 1, at] - table[slot, at]
            else:
                gain = flip * hidden.usual[variable]
            gain += flip * hidden.misses[entry] * log_miss

            count = 0
            if after >= 0:
                own_slot = slots[variable, after] + flip * (len(table) // 2)
                for source in range(variables):
                    if states[row, source]:
                        own_slot += _stride(graph, 1 - old, variable, source)
                        own_slot -= _stride(graph, old, variable, source)
                rise = float(graph.leak[1, variable] - graph.leak[0, variable])
                for k in range(len(slopes)):
                    rise += slopes[k, 1] * (features[k, variable, after] - centre[k, variable, 1])
                    rise -= slopes[k, 0] * (features[k, variable, after] - centre[k, variable, 0])
                changed[0], new_slot[0] = variable, own_slot
                new_point[0] = points[variable, after] + flip * rise
                count = 1
                for c in range(family):
                    child = children[c]
                    stride = _stride(graph, int64(states[row, child]), child, variable)
                    if stride:
                        changed[count], new_point[count] = child, points[child, after]
                        new_slot[count] = slots[child, after] + flip * stride
                        count += 1
            for c in range(count):
                if not ready[new_slot[c] >> 1]:
                    compute_rows(likelihood, new_slot[c])
                gain += table[new_slot[c], column(new_point[c])]
                gain -= table[slots[changed[c], after], column(points[changed[c], after])]

            if rng.random() * (1 + math.exp(-gain)) < 1:
                states[row, variable] = 1 - old
                if before >= 0:
                    slots[variable, before] ^= 1
                for c in range(count):
                    slots[changed[c], after], points[changed[c], after] = new_slot[c], new_point[c]


@compilable
def _stride(graph: Graph, phase: int, target: int, source: int) -> int:
    return STRIDES[graph.labels[phase, target, source]] * graph.units[phase, target, source]


@compilable
def _find_children(labels: Ints, source: int, children: Ints) -> int:
    count = 0
    for target in range(labels.shape[1]):
        if labels[0, target, source] != NONE or labels[1, target, source] != NONE:
            children[count] = target
            count += 1
    return count
