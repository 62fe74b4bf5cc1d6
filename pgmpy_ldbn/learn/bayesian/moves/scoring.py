"""Scores every one-edge change to a target's parents, jointly with its leak, in one product."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints, float32, int64, uint32
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.learn.bayesian.state import (
    GRID_POINTS,
    NONE,
    PLUS,
    STRIDES,
    WEAK,
    Cells,
    Graph,
    GraphRules,
    Likelihood,
    acts_enough,
    compute_rows,
)

WINDOW = 8  # leak points tried at once
LABELS = len(STRIDES)
_BUCKETS = 4096
_FULL = 255  # a class counts its cells in bytes


class Scratch(NamedTuple):
    """Working space. A class is cells of one target that share a slot and a context."""

    rows: Ints  # the transitions in which the target is in the phase at hand
    bucket: Ints  # hash of a class -> class
    classes: Ints  # [class, (slot, point less the leak, size)]
    packed: Ints  # [class, word]: `present`, eight bytes to a word
    present: Floats  # [class, source]: in how many of the class's cells the source is present
    gain: Floats  # [class, (label - 1, leak)]: what one more parent adds to a cell's fit
    weight: Floats  # [(label - 1, leak), source]: with that edge added
    units: Ints  # [phase, target]: the strength being tried; edges of the other stay put
    window: Ints  # [phase, target, leak]: the points being tried
    stay: Floats  # [phase, target, leak]: the weights with the parents as they are
    mass: Floats  # [phase, target, label, source]: with that label set, summed over the leak
    pair: Floats  # [(label, label)]: the weights for two edges at once

    @classmethod
    def allocate(cls, cells: Cells) -> Scratch:
        (variables, transitions), width = cells.slot.shape, cells.states.shape[1]
        return cls(
            rows=np.zeros(transitions, np.uint32),
            bucket=np.zeros(_BUCKETS, np.uint32),
            classes=np.zeros((transitions + 1, 3), np.int32),
            packed=np.zeros((transitions + 1, width // 8), np.uint64),
            present=np.zeros((transitions + 1, width), np.float32),
            gain=np.zeros((transitions + 1, (LABELS - 1) * WINDOW), np.float32),
            weight=np.zeros(((LABELS - 1) * WINDOW, width), np.float32),
            units=np.zeros((2, variables), np.int64),
            window=np.zeros((2, variables, WINDOW), np.int64),
            stay=np.zeros((2, variables, WINDOW)),
            mass=np.zeros((2, variables, LABELS, variables), np.float32),
            pair=np.zeros(LABELS * LABELS),
        )


@compilable
def score(
    likelihood: Likelihood,
    cells: Cells,
    graph: Graph,
    rules: GraphRules,
    scratch: Scratch,
    phase: int,
    target: int,
    dropped: tuple[int, int],
) -> None:
    """Fill the target's `weight`, `stay` and `mass`: likelihood times the leak's prior.

    Weights are relative to the chain's state, from which the edge `dropped` (source, label) has
    just been taken. If that label is NONE, changes to the present parents are scored too.
    """
    labels, prior = graph.labels[phase, target], graph.leak_prior[phase]
    window, stay = scratch.window[phase, target], scratch.stay[phase, target]
    weight, mass, gain = scratch.weight, scratch.mass[phase, target], scratch.gain
    leak, variables = graph.leak[phase, target], len(labels)
    units = scratch.units[phase, target]
    size = _classify(cells, scratch, len(likelihood.table) // 2, phase, target, leak)
    _fill_gains(likelihood, scratch.classes, size, units, window, stay, gain)

    helpers = 0
    for source in range(variables):
        helpers += labels[source] == PLUS
    added = math.log(graph.share[units])
    has_helper, top = min(helpers, 1), -np.inf
    for g in range(WINDOW):
        top = max(top, stay[g] + prior[has_helper, window[g]])
    # A last class, in which every source is present, brings the rest of the weight to the product.
    for g in range(WINDOW):
        stay[g] -= top
        for label in range(1, LABELS):
            gain[size, (label - 1) * WINDOW + g] = (
                stay[g] + added + prior[has_helper | (label == PLUS), window[g]]
            )
    _multiply(gain[: size + 1], scratch.present[: size + 1], weight)

    reference, (source, label) = 0.0, dropped
    if label != NONE:
        for g in range(WINDOW):
            reference = max(reference, weight[(label - 1) * WINDOW + g, source])
    _exponentiate(weight.reshape(-1), float32(reference))
    for label in range(1, LABELS):
        first = (label - 1) * WINDOW
        for source in range(variables):
            total = float32(0)
            for g in range(WINDOW):
                total += weight[first + g, source]
            mass[label, source] = total

    for source in range(variables):
        old = labels[source]
        for label in range(LABELS if old != NONE else 0):
            mass[label, source] = 0
            if dropped[1] == NONE and label != old and graph.units[phase, target, source] == units:
                then_helper = min(helpers - (old == PLUS) + (label == PLUS), 1)
                change = (STRIDES[label] - STRIDES[old]) * units
                mass[label, source] = _relabelled_mass(
                    likelihood, scratch, size, source, change, window, stay, prior[then_helper]
                )
                if label == NONE:
                    mass[label, source] /= graph.share[units]
    for label in range(1, LABELS):
        if units == WEAK and not acts_enough(
            likelihood, likelihood.shared[phase, label - 1], units
        ):
            mass[label] = 0
    unchanged = 0.0
    for g in range(WINDOW):
        stay[g] = math.exp(stay[g] + prior[has_helper, window[g]] - reference)
        unchanged += stay[g]
    for source in range(variables):
        mass[labels[source], source] = unchanged
    for source in range(variables if phase else 0):
        mass[PLUS, source] *= graph.order_odds[int64(graph.level[source] < graph.level[target])]
    _restrict(rules, labels, phase, target, mass)


@compiled
def _multiply(gain: Floats, present: Floats, weight: Floats) -> None:
    np.dot(gain.T, present, weight)


@compilable
def _classify(
    cells: Cells, scratch: Scratch, survival: int, phase: int, target: int, leak: int
) -> int:
    """Group the target's cells in this phase, count their sources, and return how many groups."""
    slots, points, starts = cells.slot[target], cells.point[target], cells.starts
    rows, bucket, classes, packed = scratch.rows, scratch.bucket, scratch.classes, scratch.packed
    words, count, size = cells.states.view(np.uint64), uint32(0), uint32(0)
    for row in range(len(starts)):
        rows[count] = row
        count += uint32((slots[row] >= survival) == phase)

    # A hash collision merely splits a class in two, so none has to be resolved.
    for i in range(count):
        row = rows[i]
        slot, offset = slots[row], np.int32(np.floor(points[row])) - leak
        key = uint32((slot * 67 + (slot >> 6) * 29 + offset) & (_BUCKETS - 1))
        start = starts[row]
        c = bucket[key]
        if c < size and classes[c, 0] == slot and classes[c, 1] == offset and classes[c, 2] < _FULL:
            classes[c, 2] += 1
            for word in range(packed.shape[1]):
                packed[c, word] += words[uint32(start), word]
        else:
            c = bucket[key] = uint32(size)
            classes[c, 0], classes[c, 1], classes[c, 2] = slot, offset, 1
            size += uint32(1)
            for word in range(packed.shape[1]):
                packed[c, word] = words[uint32(start), word]

    for word in range(packed.shape[1]):
        packed[size, word] = 0x0101010101010101
    counts, present = packed.reshape(-1).view(np.uint8), scratch.present.reshape(-1)
    for k in range((size + 1) * scratch.present.shape[1]):
        present[k] = counts[k]
    return int64(size)


@compilable
def _fill_gains(
    likelihood: Likelihood,
    classes: Ints,
    size: int,
    units: int,
    window: Ints,
    fit: Floats,
    gain: Floats,
) -> None:
    """Set `fit[leak]` to the log-likelihood, and `gain` to what each label would add to it."""
    table, ready = likelihood.table, likelihood.ready
    for g in range(WINDOW):
        fit[g] = 0
    for c in range(size):
        slot = int64(classes[c, 0])
        # At the cap on parents these run into other slots; such candidates are ruled out later.
        helped = min(slot + STRIDES[1] * units, len(table) - 1)
        harmed = min(slot + STRIDES[2] * units, len(table) - 1)
        if not (ready[slot >> 1] and ready[helped >> 1] and ready[harmed >> 1]):
            for needed in (slot, helped, harmed):
                compute_rows(likelihood, needed)
        for g in range(WINDOW):
            at = uint32(min(max(window[g] + classes[c, 1], 0), GRID_POINTS - 1))
            here = table[uint32(slot), at]
            fit[g] += classes[c, 2] * np.float64(here)
            gain[c, g] = table[uint32(helped), at] - here
            gain[c, WINDOW + g] = table[uint32(harmed), at] - here


@compilable
def _relabelled_mass(
    likelihood: Likelihood,
    scratch: Scratch,
    size: int,
    source: int,
    change: int,
    window: Ints,
    fit: Floats,
    prior: Floats,
) -> float:
    """The mass if the slots in which a parent is present move by `change`."""
    table = likelihood.table
    ready = likelihood.ready
    classes = scratch.classes
    present = scratch.present
    for c in range(size):
        if present[c, source] and not ready[(classes[c, 0] + change) >> 1]:
            compute_rows(likelihood, classes[c, 0] + change)
    mass = 0.0
    for g in range(WINDOW):
        total = fit[g] + prior[window[g]]
        for c in range(size):
            slot, count = classes[c, 0], present[c, source]
            at = uint32(min(max(window[g] + classes[c, 1], 0), GRID_POINTS - 1))
            moved = uint32(slot + change if count else slot)
            total += count * (table[moved, at] - table[uint32(slot), at])
        mass += math.exp(min(total, 80.0))
    return mass


@compilable
def _exponentiate(values: Floats, reference: float) -> None:
    """exp(value - reference), within float32's range, in a form that vectorises.

    The relative error is below 1e-4 for any exponent within 20 of zero.
    """
    one, half, third = float32(1), float32(1 / 2), float32(1 / 3)
    low, high, shrink = float32(-60), float32(80), float32(1 / 512)
    for k in range(len(values)):
        x = values[k] - reference
        y = (low if x < low else high if x > high else x) * shrink
        z = one + y * (one + y * half * (one + y * third))
        for _ in range(9):
            z *= z
        values[k] = z


@compilable
def _restrict(rules: GraphRules, labels: Ints, phase: int, target: int, mass: Floats) -> None:
    """Take the mass from each change that the rules forbid."""
    allowed, variables, parents = rules.allowed[phase, target], len(labels), 0
    for source in range(variables):
        parents += labels[source] != NONE
    room = parents < rules.cap[target]
    for label in range(LABELS):
        for source in range(variables):
            fits = room | (label == NONE) | (labels[source] != NONE)
            mass[label, source] *= allowed[label, source] * float32(fits)

    node = phase * variables + target
    for k in range(rules.first_limit[node], rules.first_limit[node + 1]):
        weights, total = rules.limit_weights[k], 0.0
        for source in range(variables):
            total += weights[labels[source], source]
        for label in range(LABELS):
            for source in range(variables):
                value = total + weights[label, source] - weights[labels[source], source]
                if not rules.limits[k, 0] - 1e-9 <= value <= rules.limits[k, 1] + 1e-9:
                    mass[label, source] = 0
