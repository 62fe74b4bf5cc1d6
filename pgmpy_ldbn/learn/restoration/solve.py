"""Which solver gets a program."""

from pgmpy_ldbn._arrays import Ints
from pgmpy_ldbn.learn.restoration.branching import branch_and_bound
from pgmpy_ldbn.learn.restoration.program import Program, Solution

SOLVERS = ("auto", "mip")


def solve(program: Program, start: Ints, solver: str = "auto") -> Solution:
    """The best choice. Under "auto", python-mip gets what branch and bound cannot close."""
    if solver == "auto" and not program.constraints:
        solution = branch_and_bound(program, start)
        if not solution.gap:
            return solution
        start = solution.choice
    from pgmpy_ldbn.learn.restoration.integer import solve_with_mip  # slow to import, rarely needed

    return solve_with_mip(program, start)
