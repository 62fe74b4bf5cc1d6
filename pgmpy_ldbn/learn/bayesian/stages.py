"""Running several chains side by side for a number of sweeps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from joblib import Parallel, delayed
from tqdm import tqdm

from pgmpy_ldbn.learn.bayesian.chain import Chain

# Work is sweeps times Problem.size, per chain. A unit takes about a twentieth of a microsecond.
_WORK_PER_TASK = 6_000_000  # so that Ctrl-C is prompt


class Watcher(Protocol):
    """Gathers something from one chain."""

    def after(self, chain: Chain, done: int) -> None:
        """Called after every so many sweeps of the stage."""


Watching = TypeVar("Watching", bound=Watcher)


@dataclass(eq=False)
class Runner:
    parallel: Parallel
    progress: tqdm

    def run(
        self, chains: list[Chain], watchers: Sequence[Watching], sweeps: int, every: int
    ) -> list[Watching]:
        """A worker may send back copies, so `chains` is updated and the watchers are returned."""
        self.progress.total = self.progress.n + sweeps
        at_once = max(_WORK_PER_TASK // chains[0].problem.size, 1)
        for done in range(0, sweeps, at_once):
            part = done, min(done + at_once, sweeps), every
            jobs = (delayed(_advance)(*pair, *part) for pair in zip(chains, watchers, strict=True))
            chains[:], watchers = map(list, zip(*self.parallel(jobs), strict=True))
            self.progress.update(part[1] - done)
        return list(watchers)


def _advance(
    chain: Chain, watcher: Watcher, done: int, end: int, every: int
) -> tuple[Chain, Watcher]:
    if not done:
        chain.tally[:] = 0
    while done < end:
        count = min(every - done % every, end - done)
        chain.sweep(count)
        done += count
        if done % every == 0:
            watcher.after(chain, done)
    return chain, watcher
