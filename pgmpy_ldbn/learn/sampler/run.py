"""Run the chains in stages of doubling length, until the edge probabilities have settled."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import chain as flatten

import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.learn.sampler.chain import Chain, Snapshot
from pgmpy_ldbn.learn.sampler.posterior import Posterior
from pgmpy_ldbn.learn.sampler.problem import Problem
from pgmpy_ldbn.model.record import Convergence

CHAINS = 2
STAGES = (20, 20, 40, 80, 160, 320, 640)  # sweeps; the last two that were run make the answer
SNAPSHOTS_PER_STAGE = 10
PLAUSIBLE = 0.05  # the Monte Carlo error is the root mean square over edges this probable
MAX_ERROR = 0.025
MAX_DISAGREEMENT = 0.2
_CELLS_PER_TASK = 4_000_000  # about a third of a second, so that Ctrl-C is prompt


@dataclass(frozen=True, eq=False)
class _Stage:
    sweeps: int
    probability: Floats  # [chain, phase, target, source, label]
    snapshots: list[Snapshot]


def sample(problem: Problem, seed: int | None, parallel: Parallel, progress: tqdm) -> Posterior:
    """Each chain has its own random stream, so the answer does not depend on who runs it."""
    chains = [Chain(problem, stream) for stream in np.random.SeedSequence(seed).spawn(CHAINS)]
    stages: list[_Stage] = []
    convergence: list[Convergence] = []
    for number, sweeps in enumerate(STAGES):
        progress.total = sum(STAGES[: max(number + 1, 3)])
        chains, stage = _run_stage(chains, sweeps, parallel, progress)
        stages = [*stages[-1:], stage]
        if number >= 2:
            probability, error, disagreement = _pool(stages)
            settled = error <= MAX_ERROR and disagreement <= MAX_DISAGREEMENT
            convergence.append(Convergence(sum(STAGES[: number + 1]), error, disagreement, settled))
            if settled:
                break
    snapshots = tuple(flatten.from_iterable(stage.snapshots for stage in stages))
    return Posterior(problem, probability, snapshots, tuple(convergence))


def _run_stage(
    chains: list[Chain], sweeps: int, parallel: Parallel, progress: tqdm
) -> tuple[list[Chain], _Stage]:
    thinning = sweeps // SNAPSHOTS_PER_STAGE
    variables, transitions = chains[0].cells.slot.shape
    at_once = max(_CELLS_PER_TASK // (variables * (transitions + 3 * variables + 200)), 1)
    snapshots: list[list[Snapshot]] = [[] for _ in chains]
    for done in range(0, sweeps, at_once):
        batch = range(done, min(done + at_once, sweeps))
        results = parallel(delayed(_advance)(chain, batch, thinning) for chain in chains)
        chains = [chain for chain, _ in results]
        for kept, (_, new) in zip(snapshots, results, strict=True):
            kept += new
        progress.update(len(batch))
    probability = np.stack([chain.tally.transpose(0, 1, 3, 2) for chain in chains]) / sweeps
    return chains, _Stage(sweeps, probability, list(flatten.from_iterable(snapshots)))


def _advance(chain: Chain, sweeps: range, thinning: int) -> tuple[Chain, list[Snapshot]]:
    if sweeps.start == 0:
        chain.tally[:] = 0
    snapshots = []
    for sweep in sweeps:
        chain.sweep()
        if (sweep + 1) % thinning == 0:
            snapshots.append(chain.snapshot())
    return chain, snapshots


def _pool(stages: list[_Stage]) -> tuple[Floats, float, float]:
    """The probabilities, their typical Monte Carlo error, and the chains' largest difference."""
    sweeps = sum(stage.sweeps for stage in stages)
    by_chain = np.sum([stage.probability * (stage.sweeps / sweeps) for stage in stages], axis=0)
    probability = by_chain.mean(axis=0).clip(0, 1)
    # Each stage of each chain is one batch mean.
    plausible = probability > PLAUSIBLE
    deviations = (stage.probability[:, plausible] - probability[plausible] for stage in stages)
    scatter = sum(s.sweeps * np.square(d).sum() for s, d in zip(stages, deviations, strict=True))
    variance = scatter / ((len(stages) * CHAINS - 1) * sweeps * CHAINS)
    error = np.sqrt(variance / max(plausible.sum(), 5))
    return probability, float(error), float(np.ptp(by_chain, axis=0).max())
