"""Gibbs moves on the edges. Each sums over a window of leaks, and ends by drawing one of them.

The dyad frequencies are integrated out, so a dyad's prior weight is the count of its kind.
"""

import numpy as np

from pgmpy_ldbn._arrays import Floats, int64, uint32
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.core.gate import LOGISTIC
from pgmpy_ldbn.learn.bayesian.moves.changes import relabel, set_leak
from pgmpy_ldbn.learn.bayesian.moves.scoring import LABELS, WINDOW, Scratch, score
from pgmpy_ldbn.learn.bayesian.state import (
    BACKWARD,
    FORWARD,
    GRID_POINTS,
    NONE,
    STRONG,
    WEAK,
    Cells,
    Graph,
    GraphRules,
    Likelihood,
    pick,
)

# In points. A gate's first helper moves the leak across its whole range; a logistic one nudges it.
GATE_STRIDES, LOGISTIC_STRIDES = (1, 3, 12, 12), (1, 2, 2, 3)
# Two of a pair's four edges, each as (phase, whether it runs backward). A sweep takes each edge
# either with its reverse, or with itself in the other phase.
RECIPROCAL, BOTH_PHASES = ((0, 0, 0, 1), (1, 0, 1, 1)), ((0, 0, 1, 0), (0, 1, 1, 1))


@compiled
def move_edges(
    rng: np.random.Generator,
    likelihood: Likelihood,
    cells: Cells,
    graph: Graph,
    rules: GraphRules,
    scratch: Scratch,
    tally: Floats,
) -> None:
    """One sweep. Adds conditional probabilities to `tally[phase, target, label, source]`."""
    variables, survival = len(cells.slot), len(likelihood.table) // 2
    strides = LOGISTIC_STRIDES if likelihood.join == LOGISTIC else GATE_STRIDES
    for target in range(variables):
        for phase in range(2):
            _open_window(rng, strides, graph, rules, scratch, phase, target)
            _replace_parent(rng, likelihood, cells, graph, rules, scratch, phase, target)
            _open_window(rng, strides, graph, rules, scratch, phase, target)
            score(likelihood, cells, graph, rules, scratch, phase, target, (int64(0), int64(0)))
    _redraw_dyads(rng, likelihood, cells, graph, rules, scratch, tally)
    for target in range(variables):
        for phase in range(2):
            leak = scratch.window[phase, target, pick(rng, scratch.stay[phase, target])]
            set_leak(cells, graph, survival, phase, target, leak)


@compilable
def _open_window(
    rng: np.random.Generator,
    strides: tuple[int, ...],
    graph: Graph,
    rules: GraphRules,
    scratch: Scratch,
    phase: int,
    target: int,
) -> None:
    """Pick the strength to try, and evenly spaced leaks around a ring of the points.

    The present leak is anywhere among them with equal chance, so the window does not favour it.
    """
    leak, stride = graph.leak[phase, target], strides[int(rng.random() * len(strides))]
    weak = graph.share[WEAK] > 0 and rng.random() < min(graph.share[WEAK] + 0.05, 0.5)
    scratch.units[phase, target] = WEAK if weak else STRONG
    first = leak - stride * int(rng.random() * WINDOW)
    for g in range(WINDOW):
        learned = rules.fixed_leak[phase, target] < 0
        scratch.window[phase, target, g] = (first + stride * g) % GRID_POINTS if learned else leak


@compilable
def _replace_parent(
    rng: np.random.Generator,
    likelihood: Likelihood,
    cells: Cells,
    graph: Graph,
    rules: GraphRules,
    scratch: Scratch,
    phase: int,
    target: int,
) -> None:
    """Drop one parent or none, then draw any replacement or none: a move between look-alikes."""
    labels, optional = graph.labels[phase, target], rules.allowed[phase, target, NONE]
    own, units = graph.units[phase, target], scratch.units[phase, target]
    variables, survival, kept = len(labels), len(likelihood.table) // 2, 0
    for source in range(variables):
        kept += (labels[source] != NONE) & (optional[source] > 0) & (own[source] == units)
    may_resize = rng.random() < 0.3  # else it only swaps, and skips a target with no parent
    if not kept + may_resize:
        return
    countdown, dropped, old = int(rng.random() * (kept + may_resize)), int64(0), int64(NONE)
    for source in range(variables):
        if labels[source] != NONE and optional[source] and own[source] == units:
            if countdown == 0:
                dropped, old, kept = source, int64(labels[source]), kept - 1
            countdown -= 1
    if old != NONE:
        relabel(cells, graph, rules, survival, phase, target, dropped, int64(NONE), units)
    score(likelihood, cells, graph, rules, scratch, phase, target, (dropped, old))

    mass, frequency, kind = scratch.mass[phase, target], graph.frequency, rules.dyad_kind
    # With one more parent, the reverse move is less likely to pick the right one to drop.
    reversal, none, codes = (kept + 1) / (kept + 2), mass[NONE, target], graph.dyad[target]
    for source in range(variables):
        code, scale = codes[source], 0.0
        if labels[source] == NONE and source != target:
            scale = reversal / (frequency[kind[code]] - rules.dyad_share[kind[code]])
        mass[NONE, source] = 0
        for label in range(1, LABELS):
            mass[label, source] *= scale and scale * frequency[kind[code + label * FORWARD[phase]]]
    mass[NONE, target] = none * may_resize

    label, source = divmod(pick(rng, mass.reshape(-1)), variables)
    by_leak = scratch.stay[phase, target]
    if label != NONE:
        relabel(cells, graph, rules, survival, phase, target, source, label, units)
        for g in range(WINDOW):
            by_leak[g] = scratch.weight[(label - 1) * WINDOW + g, source]
    set_leak(
        cells, graph, survival, phase, target, scratch.window[phase, target, pick(rng, by_leak)]
    )


@compilable
def _redraw_dyads(
    rng: np.random.Generator,
    likelihood: Likelihood,
    cells: Cells,
    graph: Graph,
    rules: GraphRules,
    scratch: Scratch,
    tally: Floats,
) -> None:
    """Redraw edges two at a time, so that those which the prior ties come and go together."""
    labels, mass, frequency, dyad = graph.labels, scratch.mass, graph.frequency, graph.dyad
    kind, share, survival = rules.dyad_kind, rules.dyad_share, len(likelihood.table) // 2
    weights = scratch.pair
    blocks = (
        RECIPROCAL if rng.random() < (0.3 if likelihood.join == LOGISTIC else 0.7) else BOTH_PHASES
    )
    for one in range(len(dyad)):
        for other in range(one):
            for phase_a, back_a, phase_b, back_b in blocks:
                target_a, source_a = (other, one) if back_a else (one, other)
                target_b, source_b = (other, one) if back_b else (one, other)
                digit_a = BACKWARD[phase_a] if back_a else FORWARD[phase_a]
                digit_b = BACKWARD[phase_b] if back_b else FORWARD[phase_b]
                old_a = labels[phase_a, target_a, source_a]
                old_b = labels[phase_b, target_b, source_b]
                own = kind[dyad[one, other]]
                rest, total = dyad[one, other] - old_a * digit_a - old_b * digit_b, 0.0
                for a in range(LABELS):
                    for b in range(LABELS):
                        new = kind[uint32(rest + a * digit_a + b * digit_b)]
                        weight = frequency[new] - (share[own] if new == own else 0.0)
                        weight *= mass[phase_a, target_a, a, source_a]
                        weight *= mass[phase_b, target_b, b, source_b]
                        weights[a * LABELS + b] = weight
                        total += weight
                for label in range(1, LABELS):
                    first = second = 0.0
                    for k in range(LABELS):
                        first += weights[label * LABELS + k]
                        second += weights[k * LABELS + label]
                    tally[phase_a, target_a, label - 1, source_a] += first / total
                    tally[phase_b, target_b, label - 1, source_b] += second / total

                if rng.random() * total < weights[old_a * LABELS + old_b]:
                    continue
                weights[old_a * LABELS + old_b] = 0
                a, b = divmod(pick(rng, weights), LABELS)
                for phase, target, source, label in (
                    (int64(phase_a), target_a, source_a, a),
                    (int64(phase_b), target_b, source_b, b),
                ):
                    if label != labels[phase, target, source]:
                        relabel(
                            cells,
                            graph,
                            rules,
                            survival,
                            phase,
                            target,
                            source,
                            label,
                            scratch.units[phase, target],
                        )
                        none = int64(NONE)
                        score(likelihood, cells, graph, rules, scratch, phase, target, (none, none))
