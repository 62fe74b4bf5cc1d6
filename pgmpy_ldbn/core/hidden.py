"""The Gibbs step for states that were not seen. Learning, imputing and queries all take it.

It redraws a *run* at a time: the hidden states of one node in consecutive rows of a path.
"""

import math
from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn._compile import compilable, compiled, inlined
from pgmpy_ldbn.core.dynamics import Dynamics, phase_chance

# Stands for log 0 in a known state, so that a path which contradicts it can find a way out.
CONTRADICTION = -200.0
IGNORED, DRAWN, KNOWN = range(3)


class Hidden(NamedTuple):
    runs: Ints  # [run, (node, first row, last row)]
    forced: Floats  # [row, node]: a chance that replaces the gate, or NaN. It covers row 0.
    evidence: Floats  # [row, node]: the log likelihood ratio for presence
    role: Ints  # [row, node]: DRAWN, KNOWN, or IGNORED where nothing depends on it

    @classmethod
    def of(cls, forced: Floats, evidence: Floats, drawn: Bools, known: Bools) -> "Hidden":
        follows = drawn & np.isnan(forced) & np.roll(drawn, 1, axis=0)
        node, first = np.nonzero((drawn & ~follows).T)
        last = np.nonzero((drawn & ~np.roll(follows, -1, axis=0)).T)[1]
        role = (DRAWN * drawn + KNOWN * known).astype(np.int8, order="C")
        forced = np.ascontiguousarray(forced, float)
        evidence = np.ascontiguousarray(evidence, float)
        return cls(np.column_stack([node, first, last]), forced, evidence, role)


@compiled
def readers(dynamics: Dynamics) -> tuple[Ints, Ints]:
    """The gates that read each node, as 2 * child + phase, and where each node's gates begin."""
    gates, covariates = dynamics.leak.size, dynamics.covariates
    first = np.zeros(gates // 2 + 2, np.int64)
    reading = np.empty(len(dynamics.source) + gates * len(covariates), np.int64)
    for placing in range(2):  # count, and then place
        for gate in range(gates):
            edges = dynamics.source[dynamics.first_edge[gate] : dynamics.first_edge[gate + 1]]
            for parents in (edges, covariates):
                for parent in parents:
                    if placing:
                        reading[first[parent + 1]] = gate
                    first[parent + 2 - placing] += 1
        for node in range(0 if placing else gates // 2):
            first[node + 2] += first[node + 1]
    return reading, first


@inlined
def _pull(
    dynamics: Dynamics,
    context: Floats,
    hidden: Hidden,
    path: Ints,
    row: int,
    node: int,
    gates: Ints,
    weight: float,
    ends_run: bool,
) -> float:
    """How much its evidence, and the next row outside its run, favour the cell's presence."""
    total, now = weight * hidden.evidence[row, node], path[row]
    for k in range(len(gates) + ends_run if row + 1 < len(path) else 0):
        child = gates[k] // 2 if k < len(gates) else node
        role = hidden.role[row + 1, child]
        unread = k < len(gates) and (child == node or gates[k] % 2 != now[child])
        if unread or role == IGNORED or not math.isnan(hidden.forced[row + 1, child]):
            continue
        absent = present = 0.0
        for state in range(2):
            now[node] = state
            chance = phase_chance(dynamics, now, child, int(now[child]), context, row)
            absent, present = present, chance if path[row + 1, child] else 1 - chance
        if role == KNOWN:
            least = math.exp(CONTRADICTION)
            total += weight * math.log(max(present, least) / max(absent, least))
        else:
            total += np.log(present / absent)
    return total


@compiled
def redraw(
    rng: np.random.Generator,
    dynamics: Dynamics,
    context: Floats,
    hidden: Hidden,
    path: Ints,
    tally: Floats,
    weight: float,
    greedy: bool,
) -> None:
    """Redraw each run of `path[row, node]` given the rest, or give it its best states.

    Evidence is raised to the power `weight`. The chances are added to `tally`, if it has rows.
    """
    _redraw(
        rng,
        dynamics,
        context,
        hidden,
        path,
        tally,
        weight,
        greedy,
        *readers(dynamics),
        np.empty((len(path), 2)),
    )


@compilable
def _redraw(
    rng: np.random.Generator,
    dynamics: Dynamics,
    context: Floats,
    hidden: Hidden,
    path: Ints,
    tally: Floats,
    weight: float,
    greedy: bool,
    reading: Ints,
    first_reader: Ints,
    ahead: Floats,  # [row, state before]: P(present | that, and the other nodes)
) -> None:
    for run in range(len(hidden.runs)):
        node, first, last = hidden.runs[run, 0], hidden.runs[run, 1], hidden.runs[run, 2]
        gates, future = reading[first_reader[node] : first_reader[node + 1]], 0.0
        for row in range(last, first - 1, -1):
            pull = _pull(dynamics, context, hidden, path, row, node, gates, weight, row == last)
            pull = 0.0 if math.isnan(pull + future) else pull + future  # NaN: neither is possible
            # Finite odds are capped where they still leave the weaker state a chance.
            weak, totals = 0.0 if math.isinf(pull) else math.exp(-min(abs(pull), 600.0)), (0.0, 0.0)
            for before in range(2 if row > first else 1):
                chance = hidden.forced[row, node]
                if math.isnan(chance):
                    phase = before if row > first else int(path[row - 1, node])
                    chance = phase_chance(dynamics, path[row - 1], node, phase, context, row - 1)
                absent = (1 - chance) * (1.0 if pull < 0 else weak)
                present = chance * (weak if pull < 0 else 1.0)
                total = max(absent, present) if greedy else absent + present
                ahead[row, before] = present > absent if greedy else total and present / total
                totals = (totals[1], total)
            if row > first:
                future = np.log(totals[1] / totals[0])
        state, mean, ahead[first, 1] = 0, 0.0, 0.0
        for row in range(first, last + 1):
            state = int(rng.random() < ahead[row, state])
            mean = (1 - mean) * ahead[row, 0] + mean * ahead[row, 1]
            path[row, node] = state
            if len(tally):
                tally[row, node] += mean
