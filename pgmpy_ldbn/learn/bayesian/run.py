"""Run the chains in stages of doubling length, until the edge probabilities have settled."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from pgmpy_ldbn._arrays import Floats, float32
from pgmpy_ldbn.core.gate import AND, LOGISTIC
from pgmpy_ldbn.core.posterior import AGREEING_SHARE, MAX_DISAGREEMENT, MAX_ERROR, Convergence
from pgmpy_ldbn.learn.bayesian.chain import Chain, Snapshot
from pgmpy_ldbn.learn.bayesian.problem import Problem
from pgmpy_ldbn.learn.bayesian.sample import Sample

CHAINS = 2
WARM_UP = (15, 15, 30, 60)  # sweeps; the later stages run only while the response is in doubt
CLOSE_CALL = 240  # more sweeps, since shorter runs leave a lead uncertain by about 1
FIRST_STAGE = 20  # sweeps; each stage is twice the one before, and the last two make the answer
FEWEST_SWEEPS = 3 * FIRST_STAGE
USUAL_LIMIT = (140, 1260)  # by default MAX_WORK sets the limit on sweeps, within this range
CLEAR_LEAD, NEEDED_LEAD = 4.0, 1.5  # in standard errors: to end the warm-up, and to leave the gate
EDGE_CHARGE = 1.5  # in log-likelihood
SNAPSHOTS_PER_STAGE = 20  # 80 in all, which leaves two beyond each end of a 95% interval
PLAUSIBLE = 0.05  # the Monte Carlo error is the root mean square over edges this probable
# Work is sweeps times Problem.size, per chain. A unit takes about a tenth of a microsecond.
MIN_WORK = 3_000_000  # or 300 sweeps, if little is unseen: chains from one state agree at first
MAX_WORK = 70_000_000
_WORK_PER_TASK = 3_000_000  # so that Ctrl-C is prompt


@dataclass(eq=False)
class _Stage:
    """What one chain gathers in one stage."""

    sweeps: int
    judged: bool  # whether to measure the chain's fit, to compare responses
    kept: bool  # whether to take snapshots
    snapshots: list[Snapshot] = field(default_factory=list)
    context: Floats | float = 0.0  # [phase, variable, transition]: in points, summed over those
    fit: Floats | float = 0.0  # [cell]: log-likelihood, summed over the sweeps
    squared_fit: Floats | float = 0.0
    probability: Floats = field(default_factory=lambda: np.zeros(0))

    def waic(self) -> Floats:
        """[cell]: an estimate of the log-likelihood that it would have if it were held out."""
        mean = np.divide(self.fit, self.sweeps)
        return mean - (self.squared_fit / self.sweeps - mean**2) / 2


def run_chains(
    problem: Problem,
    join: int | None,
    seed: int | None,
    parallel: Parallel,
    progress: tqdm,
    max_sweeps: int | None = None,
) -> Sample:
    """Each chain has its own random stream, so the answer does not depend on who runs it."""
    streams = np.random.SeedSequence(seed).spawn(CHAINS + 1)
    joins = (AND, LOGISTIC) if join is None else (join, join)
    chains = [Chain(problem, *pair) for pair in zip(joins, streams, strict=False)]
    progress.total = FEWEST_SWEEPS

    def run(sweeps: int, judged: bool = False, kept: bool = True) -> list[_Stage]:
        stages = [_Stage(sweeps, judged, kept) for _ in chains]
        at_once = max(_WORK_PER_TASK // problem.size, 1)
        for done in range(0, sweeps, at_once):
            batch = range(done, min(done + at_once, sweeps))
            jobs = (delayed(_advance)(*pair, batch) for pair in zip(chains, stages, strict=True))
            chains[:], stages = map(list, zip(*parallel(jobs), strict=True))
            progress.update(len(batch))
        return stages

    lead = None  # of the logistic response over the gate, in standard errors
    for number, sweeps in enumerate((*WARM_UP, CLOSE_CALL)):
        progress.total += sweeps
        first, second = run(sweeps, judged=join is None and number > 0, kept=False)
        for chain in chains:
            chain.escape_traps()
        if first.judged:
            lead = _lead(second, first)
        if number and (
            lead is None or abs(lead) > CLEAR_LEAD or 4 * sweeps * problem.size > MAX_WORK
        ):
            break
        close = 0 < (lead or 0) < 2 * NEEDED_LEAD and 2 * CLOSE_CALL * problem.size <= MAX_WORK
        if sweeps == WARM_UP[-1] and not close:
            break
    if lead is not None:
        winner = chains[int(lead > NEEDED_LEAD)]
        chains[:] = winner, winner.fork(streams[-1])

    limit = max_sweeps or np.clip(MAX_WORK // problem.size, *USUAL_LIMIT)
    fewest = min(MIN_WORK // problem.size, limit // 2 if problem.graph_rules.toggles else 300)
    latest, done = run(FIRST_STAGE), FIRST_STAGE
    convergence: list[Convergence] = []
    while done + (sweeps := 2 * latest[0].sweeps) <= limit:
        progress.total += sweeps if convergence else 0
        earlier, latest, done = latest, run(sweeps), done + sweeps
        probability, error, differences = _pool(earlier, latest)
        settled = bool(
            done >= fewest
            and error <= MAX_ERROR
            and np.quantile(differences, AGREEING_SHARE) <= MAX_DISAGREEMENT
        )
        convergence.append(Convergence(done, error, float(differences.max()), settled))
        if settled:
            break
    by_chain = tuple((*a.snapshots, *b.snapshots) for a, b in zip(earlier, latest, strict=True))
    context = np.divide(sum(stage.context for stage in earlier + latest), sum(map(len, by_chain)))
    join = chains[0].likelihood.join
    return Sample(problem, join, lead, probability, by_chain, context, tuple(convergence))


def _lead(one: _Stage, other: _Stage) -> float:
    """How much better one chain fits than the other, in standard errors.

    Either response can mimic the other with enough weak edges, so each edge is charged for. The
    charge only decides close calls: with few data, the worse response simply finds fewer edges.
    """
    difference = one.waic() - other.waic()
    extra_edges = one.probability.sum() - other.probability.sum()
    error = np.sqrt(difference.size * difference.var()) + 1
    return float(difference.sum() / error - np.clip(EDGE_CHARGE * extra_edges / error, -1.5, 1.5))


def _advance(chain: Chain, stage: _Stage, sweeps: range) -> tuple[Chain, _Stage]:
    if sweeps.start == 0:
        chain.tally[:] = 0
    if stage.judged:
        for _ in sweeps:
            chain.sweep()
            fit = chain.observed_fit()
            stage.fit, stage.squared_fit = stage.fit + fit, stage.squared_fit + fit**2
    else:
        done, apart = sweeps.start, stage.sweeps // (SNAPSHOTS_PER_STAGE if stage.kept else 1)
        while done < sweeps.stop:
            count = min(apart - done % apart, sweeps.stop - done)
            chain.sweep(count)
            done += count
            if stage.kept and done % apart == 0:
                points = chain.points()
                stage.snapshots.append(chain.snapshot(points))
                stage.context += float32(points - chain.graph.leak[..., None] - 0.5)
    if sweeps.stop == stage.sweeps:
        stage.probability = chain.tally.transpose(0, 1, 3, 2) / stage.sweeps
    return chain, stage


def _pool(earlier: list[_Stage], latest: list[_Stage]) -> tuple[Floats, float, Floats]:
    """The probabilities, their typical Monte Carlo error, and the chains' differences."""
    sweeps = earlier[0].sweeps + latest[0].sweeps
    by_chain = np.array(
        [
            (a.probability * a.sweeps + b.probability * b.sweeps) / sweeps
            for a, b in zip(earlier, latest, strict=True)
        ]
    )
    probability = by_chain.mean(axis=0).clip(0, 1)
    # Each stage of each chain is one batch mean.
    plausible, batches = probability > PLAUSIBLE, earlier + latest
    scatter = sum(
        s.sweeps * np.square((s.probability - probability)[plausible]).sum() for s in batches
    )
    variance = scatter / ((len(batches) - 1) * sweeps * CHAINS)
    error = np.sqrt(variance / max(plausible.sum(), 5))
    return probability, float(error), np.append(np.ptp(by_chain[:, plausible], axis=0), 0)
