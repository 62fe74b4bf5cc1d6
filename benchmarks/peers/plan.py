"""What a run covers, and how it calls the default method."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from pgmpy_ldbn import LabeledDBN, LabeledDBNEstimator

OURS, TREES = "pgmpy-ldbn", "boosted trees"


class Plan(NamedTuple):
    seeds: int = 6
    speed_sizes: tuple[int, ...] = (45, 100, 300)
    time_limit: int = 100  # seconds, for one run of a peer in `speed`
    variables: tuple[int, ...] = (100, 300, 1000)  # at 20 sites of 50 steps
    transitions: tuple[int, ...] = (1000, 10_000, 100_000)  # at 30 variables
    feature_sizes: tuple[tuple[int, int], ...] = ((12, 5), (60, 30))  # variables, sites
    most_sites: int | None = None  # of each real survey
    data: Path | None = None
    repeats: int = 2  # in `placebo`, `planted`, `sensitivity` and `convergence`
    survey_limit: int = 60  # seconds, for one run of a peer on a real survey
    cache: Path = Path(__file__).parents[2] / ".benchmark_cache"
    learners: tuple[str, ...] = ()  # the ones to run, or all if empty
    surveys: tuple[str, ...] = ()  # the same, real or simulated

    def covers(self, learner: str, survey: str | None = None) -> bool:
        """Whether to run it. What is not run is read from the cache."""
        wanted = survey is None or not self.surveys or survey in self.surveys
        return wanted and (not self.learners or learner in self.learners)


BRIEF = 540  # sweeps
QUICK = Plan(1, (20, 30), 5, (15, 30), (200, 400), ((12, 5),), most_sites=3, repeats=1)


def learn(table: pd.DataFrame, method: str = "bayesian", seed: int = 0) -> LabeledDBN:
    return LabeledDBNEstimator(table).estimate(method, seed=seed, show_progress=False)


def learn_briefly(table: pd.DataFrame) -> LabeledDBN:
    """For the many fits behind the figures of accuracy."""
    return LabeledDBNEstimator(table).estimate(max_sweeps=BRIEF, show_progress=False)


def progress(message: str) -> None:
    print(f"  {message}", flush=True)
