"""The 0-1 program. It knows costs and constraints, and nothing of gates, priors or names."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints, distinct_rows


class Constraint(NamedTuple):
    """low <= the sum of `weights[candidate, label]` over the chosen edges <= high."""

    weights: Floats
    low: float = -np.inf
    high: float = np.inf


@dataclass(frozen=True, eq=False)
class Program:
    """Give each candidate one label or none, at the least total cost.

    A row costs `row_cost[row, n_1, ..., n_L]`, where n_l counts the chosen candidates of label l
    that are present in it. Each count axis runs from 0 to `max_edges`. An infinite cost forbids.
    A row in which all candidates are present puts a cost on the totals by label.

    A choice is an array [candidate] of 0 for no edge, or 1 + the label.
    """

    present: Bools  # [row, candidate]
    row_cost: Floats
    edge_cost: Floats  # [candidate, label]
    constraints: tuple[Constraint, ...] = ()

    @property
    def max_edges(self) -> int:
        return self.row_cost.shape[1] - 1

    def one_hot(self, choice: Ints) -> Bools:
        """[candidate, label]."""
        return np.asarray(choice[:, None] == np.arange(1, self.edge_cost.shape[1] + 1))

    def counts(self, choice: Ints) -> Ints:
        """[row, label]."""
        return self.present.astype(np.int64) @ self.one_hot(choice)

    def floor(self) -> float:
        """A cost that no choice is below."""
        rows = self.row_cost.reshape(len(self.present), -1).min(axis=1) if len(self.present) else 0
        rewards = np.sort(self.edge_cost.min(axis=1).clip(max=0))[: self.max_edges]
        return float(np.sum(rows) + rewards.sum())

    def cost(self, choice: Ints) -> float:
        """Infinite if the choice breaks a constraint."""
        chosen = self.one_hot(choice)
        broken = (
            not low - 1e-9 <= weights[chosen].sum() <= high + 1e-9
            for weights, low, high in self.constraints
        )
        if np.count_nonzero(choice) > min(self.max_edges, chosen.sum()) or any(broken):
            return np.inf
        rows = self.row_cost[(np.arange(len(self.present)), *self.counts(choice).T)]
        return float(rows.sum() + self.edge_cost[chosen].sum())


class Solution(NamedTuple):
    choice: Ints
    cost: float  # infinite if no choice is allowed
    solver: str
    bound: float = np.inf  # if the search was cut short: the least that a choice might cost

    @property
    def proven(self) -> bool:
        return self.bound == np.inf

    @property
    def gap(self) -> float:
        """How far the cost may be above the least."""
        return 0.0 if self.proven else max(self.cost - self.bound, 0.0)


def merge_rows(present: Bools, row_cost: Floats) -> tuple[Bools, Floats]:
    """Sum the costs of rows in which the same candidates are present."""
    first, group = distinct_rows(present)
    total = np.zeros((len(first), *row_cost.shape[1:]))
    np.add.at(total, group, row_cost)
    return present[first], total
