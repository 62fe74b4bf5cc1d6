"""The share of steps that each node is present for, in the long run."""

from dataclasses import replace

import numpy as np
from scipy.sparse.linalg import LinearOperator, gmres

from pgmpy_ldbn._arrays import Bools, Floats
from pgmpy_ldbn.inference.queries.exact.engine import MAX_STORED, Needs, check_size
from pgmpy_ldbn.inference.queries.exact.factors import Algebra, Table
from pgmpy_ldbn.inference.queries.exact.step import Step
from pgmpy_ldbn.inference.queries.parts import independent_parts
from pgmpy_ldbn.inference.queries.sampled.engine import standard_error
from pgmpy_ldbn.inference.queries.scenario import UNKNOWN, Scenario
from pgmpy_ldbn.inference.queries.solver import Solver

_KRYLOV_VECTORS = 64
_MAX_AUTO_WORK = 5e7  # of one step, which is taken some tens of times
_BATCH = 100  # simulated paths between looks at the error
_MAX_CELLS = 2e8


def long_run_occupancy(solver: Solver, scenario: Scenario, horizon: int) -> Floats:
    """[node]. The run starts from the last slice, and what is forced there stays forced."""
    nodes, last = len(scenario.names), len(scenario.forced) - 1
    held = scenario.forced[last]
    forced = np.stack([np.where(np.isnan(held), 0.5, held), held])
    one_step = replace(scenario, forced=forced, log_fit=np.zeros((2, nodes, 2)))
    shares, sampled = held.copy(), np.zeros(nodes, bool)
    free = np.flatnonzero(one_step.known[1] == UNKNOWN)
    must_be_exact = solver.engine == "exact"
    for part in independent_parts(one_step, nodes + free)[0]:
        own = part.cells[part.cells < nodes]
        exact = solver.exact_engine(one_step, part, own, Needs())
        entries = _KRYLOV_VECTORS << len(own)
        if must_be_exact:
            check_size("the search for the long run", entries, MAX_STORED)
        limit = None
        if exact and entries <= MAX_STORED and (must_be_exact or exact.work <= _MAX_AUTO_WORK):
            start = solver.joint(scenario, last * nodes + own)
            limit = _limit(exact.steps[1], start.ravel())
        if limit is not None:
            shares[own] = [limit.reshape(1 << k, 2, -1)[:, 1].sum() for k in range(len(own))]
        elif must_be_exact:
            raise ValueError('The long run is approached too slowly to solve. Use engine="auto".')
        else:
            sampled[own] = True
    if sampled.any():
        shares[sampled] = _simulate(solver, scenario, horizon, sampled)
    return shares.clip(0, 1)


def _limit(step: Step, start: Floats) -> Floats | None:
    """The mean distribution over endless steps, or None if it was not found.

    GMRES changes the start only by differences between successive steps. So it finds the limit
    from this start, even of a chain that cycles or that has several stationary distributions.
    """
    gates = [Table(np.exp(values), axes) for values, axes in step.gates()]

    def loss(table: Floats) -> Floats:
        return table - step.apply(table, gates, Algebra.SUM)

    operator = LinearOperator((len(start), len(start)), loss, dtype=float)
    excess, failed = gmres(
        operator, loss(start), rtol=0, atol=1e-14, restart=_KRYLOV_VECTORS, maxiter=20
    )
    return None if failed else start - excess


def _simulate(solver: Solver, scenario: Scenario, horizon: int, wanted: Bools) -> Floats:
    """The mean over the later half of the horizon. A drift within that half counts as error."""
    more = [(0, horizon), (0, 0)]
    forced = np.pad(scenario.forced, more, "edge")
    log_fit = np.pad(scenario.log_fit, [*more, (0, 0)])
    longer, quarter = replace(scenario, forced=forced, log_fit=log_fit), horizon // 4
    quarters = np.zeros((0, 2, wanted.sum()))
    while True:
        late = solver.draw(longer, _BATCH)[:, -2 * quarter :, wanted]
        quarters = np.concatenate([quarters, late.reshape(_BATCH, 2, quarter, -1).mean(axis=2)])
        error = max(standard_error(quarters.mean(axis=1)), 1 / (len(quarters) * horizon))
        if error <= solver.tolerance or len(quarters) * forced.size >= _MAX_CELLS:
            break
    change = quarters[:, 1] - quarters[:, 0]
    drift = np.abs(change.mean(axis=0)).max() - 4 * standard_error(change)
    solver.errors.append(error + max(drift, 0.0))
    return quarters.mean(axis=(0, 1))
