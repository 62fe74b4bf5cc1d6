"""The 0-1 program that settles the doubtful parents of one target in one phase."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logsumexp

from pgmpy_ldbn._arrays import Floats, Ints, distinct_rows
from pgmpy_ldbn.core.gate import all_fail, gate
from pgmpy_ldbn.learn.bayesian.sample import Sample
from pgmpy_ldbn.learn.bayesian.state import (
    CEILING,
    GRID_LOG_ODDS,
    MINUS,
    PATTERN_STRIDE,
    PLUS,
    POINTS_PER_LOGIT,
    SMALLEST_CHANCE,
    STRONG,
    slot_inputs,
)
from pgmpy_ldbn.learn.restoration.program import Constraint, Program, Solution, merge_rows
from pgmpy_ldbn.learn.restoration.solve import Solver, solve

PLAUSIBLE = 0.2  # a less probable edge is left out
MAX_DOUBTFUL = 10  # per target and phase


@dataclass(frozen=True, eq=False)
class Node:
    """One target in one phase. A row is a group of its cases that are alike."""

    candidates: Ints
    start: Ints  # [candidate]: a choice that obeys the rules
    constraints: tuple[Constraint, ...]
    edge_cost: Floats  # [candidate, label]
    min_edges: int
    max_edges: int
    present: np.ndarray  # [row, candidate]
    kept: Floats  # [row, label]: the fixed parents that are present, in strong edges
    strength: float  # of a candidate, in strong edges
    outcome: Ints  # [row]
    weight: Floats  # [row]
    context: Floats  # [row]
    multiplier: Floats  # [row]
    rho: Floats  # [label]
    join: int
    has_helper: bool  # by a fixed parent
    leaks: Floats  # log odds that the sampler visited
    leak_prior: Floats  # [has a + parent, point]: log probability

    def misfit(self, plus: Ints, minus: Ints, leak: Floats | float) -> Floats:
        """[..., row]: the cost of each row, with this many more parents present."""
        no_help = all_fail(self.rho[0], self.kept[:, 0] + plus * self.strength)
        no_harm = all_fail(self.rho[1], self.kept[:, 1] + minus * self.strength)
        chance = gate(self.join, expit(leak + self.context), no_help, no_harm, self.multiplier)
        fit = np.where(self.outcome, chance, 1 - chance)
        return -self.weight * np.log(fit.clip(min=SMALLEST_CHANCE))

    def program(self, leak: float) -> Program:
        count = np.arange(self.max_edges + 1)
        costs = self.misfit(count[:, None, None], count[:, None], leak)
        present, costs = merge_rows(self.present, np.moveaxis(costs, 2, 0))
        too_few = np.where(count[:, None] + count < self.min_edges, np.inf, 0)
        everyone = np.ones(len(self.candidates), bool)
        return Program(
            np.vstack([present, everyone]),
            np.vstack([costs, [too_few]]),
            self.edge_cost,
            self.constraints,
        )

    def cost(self, choice: Ints) -> float:
        """Of a choice, with the leak summed out over its prior."""
        plus, minus = (self.present[:, choice == label].sum(axis=1) for label in (PLUS, MINUS))
        misfit = self.misfit(plus, minus, GRID_LOG_ODDS[:, None]).sum(axis=1)
        prior = self.leak_prior[int(self.has_helper or PLUS in choice)]
        chosen = np.flatnonzero(choice)
        return float(self.edge_cost[chosen, choice[chosen] - 1].sum() - logsumexp(prior - misfit))


def settle(node: Node, solver: Solver) -> tuple[Ints, Solution]:
    """A program holds the leak fixed, so solve at a few leaks and keep the best overall."""
    solutions = [solve(node.program(leak), node.start, solver) for leak in node.leaks]
    choices = np.unique([node.start, *(solution.choice for solution in solutions)], axis=0)
    choice = choices[0] if len(choices) == 1 else min(choices, key=node.cost)
    least_sure = max(solutions, key=lambda solution: (solution.gap, solution.solver))
    return node.candidates, least_sure._replace(choice=choice)


class NodeBuilder:
    def __init__(self, sample: Sample, doubtful: np.ndarray) -> None:
        self.sample, self.doubtful = sample, doubtful
        self.shared = sample.mean("shared")
        self.leak_prior = np.log(sample.mean("leak_prior"))
        self.edge_costs = np.zeros(sample.probability.shape, np.float32)
        self.edge_costs[doubtful] = sample.edge_costs(*np.nonzero(doubtful))
        leaks = [snapshot.leak for snapshot in sample.snapshots]
        self.leaks = np.quantile(leaks, [0.1, 0.5, 0.9], axis=0, method="nearest")

    def node(self, phase: int, target: int, fixed: Ints, drawn: Ints | None) -> Node:
        problem, (case, (before, after), weight) = self.sample.problem, self.sample.transitions
        probability = self.sample.probability[phase, target]
        doubtful = self.doubtful[phase, target]
        ranked = np.flatnonzero(doubtful)[
            np.argsort(-probability[doubtful].max(axis=1), kind="stable")
        ]
        candidates = ranked[:MAX_DOUBTFUL] if drawn is None else ranked
        stated = probability[candidates]
        room = int(problem.rules.cap[target] - np.count_nonzero(fixed))
        cut = np.where(stated.max(axis=1) > 0.5, stated.argmax(axis=1) + 1, 0)
        # The most probable set may be far from the typical one in size, so its size is bounded.
        expected = min(int(stated.sum() + 0.5), room)
        cut[expected:] = 0
        start = cut if drawn is None else drawn[candidates].astype(np.int64)
        usable = (stated >= PLAUSIBLE) | (start[:, None] == (PLUS, MINUS))
        edge_cost = np.where(usable, self.edge_costs[phase, target, candidates], np.inf)
        size = int(np.count_nonzero(start))
        fewest, most = min(size, int(np.count_nonzero(cut))), max(size, expected)
        constraints = []
        for weights, low, high in problem.rules.constraints.get((phase, target), ()):
            spent = weights[fixed[:, None] == (PLUS, MINUS)].sum()
            constraints.append(Constraint(weights[candidates], low - spent, high - spent))
        leak_prior = self.leak_prior[phase]
        fixed_leak = problem.graph_rules.fixed_leak[phase, target]
        if fixed_leak >= 0:
            leak_prior = np.where(np.arange(len(GRID_LOG_ODDS)) == fixed_leak, leak_prior, -np.inf)

        inside, units = np.flatnonzero(before[target] == phase), self.sample.units[phase, target]
        table = np.vstack(
            [
                *(
                    np.rint(units[fixed == k]) @ before[fixed == k][:, inside]
                    for k in (PLUS, MINUS)
                ),
                after[target, inside],
                np.rint(self.sample.context[phase, target, case[inside]]),
                problem.pattern[target, case[inside]],
                before[candidates][:, inside],
            ]
        ).T.astype(np.int64)
        first, group = distinct_rows(table)
        kept, outcome, point, pattern, present = np.hsplit(table[first], [2, 3, 4, 5])
        slots = (phase * len(problem.patterns) + np.arange(len(problem.patterns))) * PATTERN_STRIDE
        multipliers = np.array(
            [slot_inputs(self.shared, problem.patterns, s)[2] for s in slots.tolist()]
        )
        return Node(
            candidates=candidates,
            start=start,
            constraints=tuple(constraints),
            edge_cost=edge_cost,
            min_edges=fewest,
            max_edges=min(len(candidates), room, most),
            present=present.astype(bool),
            kept=kept / STRONG,
            strength=float(units[candidates].mean() / STRONG),
            outcome=outcome[:, 0],
            weight=np.bincount(group, weight[inside]).astype(float),
            context=point[:, 0] / POINTS_PER_LOGIT,
            multiplier=multipliers[pattern[:, 0]],
            rho=self.shared[phase, :CEILING],
            join=self.sample.join,
            has_helper=PLUS in fixed,
            leaks=GRID_LOG_ODDS[np.unique(self.leaks[:, phase, target])],
            leak_prior=leak_prior,
        )
