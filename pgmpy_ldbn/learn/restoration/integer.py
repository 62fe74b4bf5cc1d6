"""The program on python-mip."""

import logging
from threading import Lock

import mip
import numpy as np

from pgmpy_ldbn._arrays import Ints
from pgmpy_ldbn.learn.restoration.program import Program, Solution

_BACKENDS = {
    "mip": (mip.CBC, "reinstall python-mip"),
    "highs": (mip.HIGHS, "run pip install 'mip[highs]'"),
    "gurobi": (mip.GUROBI, "install Gurobi and its licence"),
}
# python-mip warns on its way to the HiGHS library that it then uses.
logging.getLogger("mip.highs").setLevel(logging.ERROR)
_ONE_AT_A_TIME = Lock()  # CBC keeps global state


def new_model(solver: str) -> mip.Model:
    """An empty, silent model that accepts only proven optima."""
    backend, remedy = _BACKENDS[solver]
    try:
        model = mip.Model(solver_name=backend)
    except (OSError, ImportError, mip.InterfacingError) as error:
        raise ValueError(f"The solver {solver!r} is not available: {remedy}.") from error
    model.verbose = 0
    model.max_mip_gap = 0
    if backend == mip.CBC:
        model.preprocess = model.cuts = 0  # several times faster on these programs
    return model


def solve_with_mip(program: Program, start: Ints, solver: str, seconds: float) -> Solution:
    """One binary per edge; per row, one-hot variables over its counts, tied to the edges."""
    allowed = np.isfinite(program.edge_cost)
    counts = np.indices(program.row_cost.shape[1:]).reshape(allowed.shape[1], -1).T
    row_costs = program.row_cost.reshape(len(program.present), len(counts))
    # [row, counts]: those that the candidates present in the row can reach, at a finite cost.
    reachable = (
        np.isfinite(row_costs)
        & (counts <= (program.present.astype(int) @ allowed)[:, None]).all(axis=2)
        & (counts.sum(axis=1) <= program.present.sum(axis=1).clip(max=program.max_edges)[:, None])
    )
    no_edges, name = np.zeros_like(start), solver if solver in _BACKENDS else "mip"
    if not allowed.any() or not reachable.any(axis=1).all():
        return Solution(no_edges, program.cost(no_edges), name)

    with _ONE_AT_A_TIME:
        model = new_model(name)
        edges = np.array([model.add_var(var_type=mip.BINARY) for _ in range(allowed.sum())])
        candidate, label = np.nonzero(allowed)
        objective = [_dot(edges, program.edge_cost[allowed])]
        initial = list(zip(edges, program.one_hot(start)[allowed].astype(float), strict=True))

        model += mip.xsum(edges) <= program.max_edges
        for j in np.flatnonzero(allowed.sum(axis=1) > 1):
            model += mip.xsum(edges[candidate == j]) <= 1
        for weights, low, high in program.constraints:
            if not weights[allowed].any():
                continue  # constant: the final check of the cost decides
            if low > -np.inf:
                model += _dot(edges, weights[allowed]) >= float(low)
            if high < np.inf:
                model += _dot(edges, weights[allowed]) <= float(high)
        rows = zip(program.present, row_costs, reachable, program.counts(start), strict=True)
        for present, cost, options, start_counts in rows:
            picks = np.array([model.add_var(var_type=mip.BINARY) for _ in range(options.sum())])
            model += mip.xsum(picks) == 1
            for which, count in enumerate(counts[options].T):
                chosen = edges[present[candidate] & (label == which)]
                if len(chosen):
                    model += _dot(picks, count) == mip.xsum(chosen)
            objective.append(_dot(picks, cost[options]))
            at_start = (counts[options] == start_counts).all(axis=1)
            initial += [(pick, 1.0) for pick in picks[at_start]]

        model.objective = mip.minimize(mip.xsum(objective))
        if program.cost(start) < np.inf:
            model.start = initial
        status = model.optimize(max_seconds=max(seconds, 0.001)).name
        if status in ("INFEASIBLE", "INT_INFEASIBLE"):
            return Solution(no_edges, np.inf, name)
        if status not in ("OPTIMAL", "FEASIBLE", "NO_SOLUTION_FOUND"):
            raise RuntimeError(f"python-mip stopped with status {status}.")
        choice, bound = np.zeros_like(start), np.inf
        if status != "NO_SOLUTION_FOUND":
            taken = np.array([edge.x > 0.5 for edge in edges])
            choice[candidate[taken]] = label[taken] + 1
        if status != "OPTIMAL":
            choice = min(choice, start, key=program.cost)
            bound = program.floor()
            if status == "FEASIBLE" and (proved := model.objective_bound) is not None:
                bound = max(bound, min(proved, program.cost(choice)))
    return Solution(choice, program.cost(choice), name, bound)


def _dot(variables: np.ndarray, weights: np.ndarray) -> mip.LinExpr:
    used = weights != 0
    return mip.LinExpr(variables[used].tolist(), weights[used].astype(float).tolist())
