"""Run independent chains in stages of growing length, until every edge has settled."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.sparse import csr_array, vstack

from pgmpy_ldbn._arrays import Floats, float32
from pgmpy_ldbn.core.posterior import LEAST_SIZE, MAX_ERROR, MAX_R_HAT, Convergence
from pgmpy_ldbn.learn.bayesian.chain import Chain
from pgmpy_ldbn.learn.bayesian.diagnostics import (
    effective_size,
    is_drifting,
    monte_carlo_error,
    r_hat,
)
from pgmpy_ldbn.learn.bayesian.problem import Problem
from pgmpy_ldbn.learn.bayesian.sample import Sample
from pgmpy_ldbn.learn.bayesian.snapshot import Snapshot
from pgmpy_ldbn.learn.bayesian.stages import Runner
from pgmpy_ldbn.learn.bayesian.suspects import list_suspects

Item = TypeVar("Item")

CHAINS = 4
WARM_UP = (15, 15)  # sweeps, each followed by a step out of the traps
# Each stage is about 1.4 times the one before, and the last so many make the answer. So the first
# quarter of a long run is warm-up too.
KEPT_STAGES, FEWEST_SWEEPS = 4, 60
DRAWS = 80  # at least, which leaves two beyond each end of a 95% interval
# By default each chain may do this much work, about a minute's, within these sweeps.
MAX_WORK, USUAL_LIMIT = 1_100_000_000, (300, 12_400)
DISPUTED = 1.1  # the R-hat from which chains disagree, and are not merely short
SPARED = (
    0.02  # of many edges, a few always lag. They need not hold up the rest, but may be disputed.
)
PLAUSIBLE = 0.05  # a less probable edge is not judged
_NEGLIGIBLE = 0.005  # a smaller mean of one batch is not kept for judging


@dataclass(eq=False)
class _Stage:
    """What one chain gathers in one stage: after each batch of sweeps, its mean and a snapshot."""

    kept: bool = True
    done: int = 0
    snapshots: list[Snapshot] = field(default_factory=list)
    batches: list[csr_array] = field(default_factory=list)
    probability: Floats | float = 0.0  # [phase, target, source, label], summed over the batches
    squares: Floats | float = 0.0
    context: Floats | float = 0.0  # [phase, variable, cell]: in points, summed over the snapshots

    def after(self, chain: Chain, done: int) -> None:
        if not self.kept:
            chain.escape_traps()
            chain.tune(chain.suspects)
            return
        batch, points = chain.tally.transpose(0, 1, 3, 2) / (done - self.done), chain.points()
        chain.tally[:], self.done = 0, done
        self.probability += batch
        self.squares += batch**2
        self.batches.append(csr_array((batch * (batch > _NEGLIGIBLE)).reshape(1, -1)))
        self.snapshots.append(Snapshot.of(chain, points))
        self.context += float32(points - chain.graph.leak[..., None] - 0.5)


class _Pooled(NamedTuple):
    """One stage of all chains. The large arrays are kept only as means."""

    probability: Floats
    context: Floats
    snapshots: list[list[Snapshot]]
    batches: list[list[csr_array]]


def run_chains(
    problem: Problem,
    join: int,
    runner: Runner,
    seed: int | None = 0,
    chain_count: int = CHAINS,
    max_sweeps: int | None = None,
) -> Sample:
    """Each chain has its own random stream, so the answer does not depend on who runs it."""
    chains = [
        Chain(problem, join, each) for each in np.random.SeedSequence(seed).spawn(chain_count)
    ]
    runner.run(chains, [_Stage(kept=False) for _ in chains], sum(WARM_UP), WARM_UP[0])
    limit = max_sweeps or np.clip(MAX_WORK // problem.size, *USUAL_LIMIT)
    batches = 5 if 5 * KEPT_STAGES * chain_count >= DRAWS else 10
    stages: deque[_Pooled] = deque(maxlen=KEPT_STAGES)
    convergence, done = [], 0
    for sweeps in _stage_lengths():
        if done + sweeps > limit:
            break
        stages.append(_run_stage(chains, runner, sweeps, batches))
        done += sweeps
        if len(stages) == KEPT_STAGES:
            probability = np.divide(sum(stage.probability for stage in stages), KEPT_STAGES)
            snapshots = _by_chain([stage.snapshots for stage in stages])
            means = _by_chain([stage.batches for stage in stages])
            verdict, disputed = _judge(probability.clip(0, 1, probability), means, snapshots, done)
            convergence.append(verdict)
            if verdict.converged:
                break
    context = np.divide(sum(stage.context for stage in stages), KEPT_STAGES)
    return Sample(problem, join, probability, disputed, snapshots, context, tuple(convergence))


def _run_stage(chains: list[Chain], runner: Runner, sweeps: int, batches: int) -> _Pooled:
    """It ends by pointing the chains' trades at the edges that wavered."""
    stages = runner.run(chains, [_Stage() for _ in chains], sweeps, sweeps // batches)
    probability, squares, context = (
        np.divide(sum(getattr(stage, name) for stage in stages), batches * len(chains))
        for name in ("probability", "squares", "context")
    )
    suspects = list_suspects(probability, squares - probability**2)
    for chain in chains:
        chain.tune(suspects)
    return _Pooled(probability, context, [s.snapshots for s in stages], [s.batches for s in stages])


def _by_chain(by_stage: list[list[list[Item]]]) -> tuple[tuple[Item, ...], ...]:
    return tuple(
        tuple(item for part in own for item in part) for own in zip(*by_stage, strict=True)
    )


def _stage_lengths() -> Iterator[int]:
    """10, 10, 20, 20, 30, 40, 60, 80, 110 and so on: each a whole number of batches."""
    return (10 * max(round(2 ** ((k - 1) / 2) + 0.1), 1) for k in count())


def _judge(
    probability: Floats,
    by_chain: tuple[tuple[csr_array, ...], ...],
    snapshots: tuple[tuple[Snapshot, ...], ...],
    sweeps: int,
) -> tuple[Convergence, np.ndarray]:
    """The verdict, and the edges of which the chains give different accounts."""
    plausible, disputed = np.flatnonzero(probability > PLAUSIBLE), np.zeros(probability.shape, bool)
    kept = vstack([batch for own in by_chain for batch in own], "csr")
    # An edge that is never there stands in where none is plausible.
    batches = np.pad(kept[:, plausible].toarray().astype(float), ((0, 0), (0, 1)))
    batches = batches.reshape(len(by_chain), -1, len(plausible) + 1)
    errors, r_hats, means = monte_carlo_error(batches), r_hat(batches), batches.mean(axis=1)
    sizes = effective_size(means.mean(axis=0), errors).clip(max=sweeps * len(by_chain))
    disputed.flat[plausible] = ((r_hats > DISPUTED) & (means.min(axis=0) <= 0.5))[:-1]
    error = float(np.sqrt(np.square(errors).sum() / max(len(plausible), 5)))
    spared = int(SPARED * len(plausible))
    worst = float(np.sort(r_hats)[-1 - spared]), float(np.sort(sizes)[spared])
    settled = error <= MAX_ERROR and worst[0] <= MAX_R_HAT and worst[1] >= LEAST_SIZE
    fits = np.array([[snapshot.fit for snapshot in own] for own in snapshots])
    settled = settled and not is_drifting(fits)
    gap = float(np.ptp(means, axis=0).max())
    return Convergence(sweeps, error, gap, bool(settled), *worst), disputed
