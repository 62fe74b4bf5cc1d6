from itertools import product

import numpy as np
import pytest

from pgmpy_ldbn.core.gate import AND, OR, gate
from pgmpy_ldbn.learn.restoration import branching
from pgmpy_ldbn.learn.restoration.program import Constraint, Program
from pgmpy_ldbn.learn.restoration.solve import Solver, solve


def random_program(seed, constrained=False):
    """Costs with no structure, some of them negative or infinite."""
    rng = np.random.default_rng(seed)
    rows, candidates, labels, cap = rng.integers([1, 1, 1, 0], [9, 6, 4, 5])
    row_cost = rng.normal(size=(rows, *[cap + 1] * labels))
    row_cost[rng.random(row_cost.shape) < 0.1] = np.inf
    edge_cost = np.where(
        rng.random((candidates, labels)) < 0.2, np.inf, rng.normal(size=(candidates, labels))
    )
    weights = rng.integers(-1, 2, edge_cost.shape).astype(float)
    constraints = (Constraint(weights, low=1, high=2),) if constrained else ()
    return Program(rng.random((rows, candidates)) < 0.6, row_cost, edge_cost, constraints)


def cost_of(program, choice):
    edges = [(j, label - 1) for j, label in enumerate(choice) if label]
    if len(edges) > program.max_edges:
        return np.inf
    if any(not low <= sum(w[e] for e in edges) <= high for w, low, high in program.constraints):
        return np.inf
    total = sum(program.edge_cost[e] for e in edges)
    for present, costs in zip(program.present, program.row_cost, strict=True):
        counts = [sum(present[j] for j, k in edges if k == label) for label in range(costs.ndim)]
        total += costs[tuple(counts)]
    return total


def brute_force(program):
    candidates, labels = program.edge_cost.shape
    return min(cost_of(program, choice) for choice in product(range(labels + 1), repeat=candidates))


def no_edges(program):
    return np.zeros(len(program.edge_cost), int)


@pytest.mark.parametrize("solver", ["auto", "mip", "highs"])
@pytest.mark.parametrize("constrained", [False, True])
def test_both_solvers_match_brute_force(solver, constrained):
    if solver == "highs":
        pytest.importorskip("highsbox")
    for seed in range(120):
        program = random_program(seed, constrained)
        solution, best = solve(program, no_edges(program), Solver(solver)), brute_force(program)
        assert solution.cost == pytest.approx(best, abs=1e-7), seed
        assert best == np.inf or cost_of(program, solution.choice) == pytest.approx(best, abs=1e-7)
        usual = "mip" if constrained else "branch and bound"
        assert solution.solver == solver.replace("auto", usual)


@pytest.mark.parametrize("join", [AND, OR])
def test_deep_searches_match_brute_force(join):
    """Gates, whose labels undo each other, with room for most of the candidates."""
    plus, minus = np.indices((7, 7))
    for seed in range(12):
        rng = np.random.default_rng(seed)
        chance = gate(join, 0.2 * (seed % 2), 0.4**plus, 0.6**minus, 0.95)
        present = rng.random((60, 7)) < 0.5
        truth = chance[present[:, :3].sum(axis=1), present[:, 3:5].sum(axis=1)]
        outcome = rng.random(60) < truth
        with np.errstate(divide="ignore"):
            row_cost = -np.log(np.where(outcome[:, None, None], chance, 1 - chance))
        program = Program(present, row_cost, rng.normal(0, 0.3, (7, 2)))
        best = min(program.cost(np.array(choice)) for choice in product(range(3), repeat=7))
        assert solve(program, no_edges(program)).cost == pytest.approx(best, abs=1e-7), seed


def test_mip_finishes_what_the_budget_cuts_short(monkeypatch):
    monkeypatch.setattr(branching, "BUDGET_PER_SQUARED_ROW", 1)
    solutions = [(p, solve(p, no_edges(p))) for p in map(random_program, range(30))]
    assert {solution.solver for _, solution in solutions} == {"mip", "branch and bound"}
    for program, solution in solutions:
        assert solution.cost == pytest.approx(brute_force(program), abs=1e-7)
