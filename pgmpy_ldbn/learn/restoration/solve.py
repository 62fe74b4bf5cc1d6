"""Which solver gets a program."""

from __future__ import annotations

import time
from dataclasses import dataclass

import numpy as np

from pgmpy_ldbn._arrays import Ints
from pgmpy_ldbn.learn.restoration.branching import branch_and_bound
from pgmpy_ldbn.learn.restoration.program import Program, Solution

SOLVERS = ("auto", "mip", "highs", "gurobi")


@dataclass(frozen=True)
class Solver:
    name: str = "auto"
    time_limit: float | None = None  # seconds per program

    def __post_init__(self) -> None:
        if self.name not in SOLVERS:
            raise ValueError(f"solver must be one of {SOLVERS}; got {self.name!r}.")
        if self.time_limit is not None and not self.time_limit > 0:
            raise ValueError(f"time_limit must be above 0 seconds; got {self.time_limit!r}.")
        if self.name != "auto":
            from pgmpy_ldbn.learn.restoration.integer import new_model

            new_model(self.name)  # refuse a missing solver before any work is done


def solve(
    program: Program, start: Ints, solver: Solver | None = None, cutoff: float = np.inf
) -> Solution:
    """The best choice. Under "auto", python-mip gets what branch and bound cannot close.

    If no choice costs less than `cutoff`, the answer may be any that costs more.
    """
    solver = solver or Solver()
    deadline = time.monotonic() + (solver.time_limit or np.inf)
    if solver.name == "auto" and not program.constraints:
        solution = branch_and_bound(program, start, cutoff, deadline)
        if solution.proven or time.monotonic() >= deadline:
            return solution
        start = solution.choice
    from pgmpy_ldbn.learn.restoration.integer import solve_with_mip  # slow to import, rarely needed

    return solve_with_mip(program, start, solver.name, deadline - time.monotonic())
