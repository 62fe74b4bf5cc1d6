"""What a run covers, and how it calls the default method."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from pgmpy_ldbn import LabeledDBN, LabeledDBNEstimator

OURS = "pgmpy-ldbn"


class Plan(NamedTuple):
    seeds: int = 6
    speed_sizes: tuple[int, ...] = (45, 100, 300)
    time_limit: int = 100  # seconds, for one run of a peer in `speed`
    variables: tuple[int, ...] = (100, 300, 1000)  # at 20 sites of 50 steps
    transitions: tuple[int, ...] = (1000, 10_000, 100_000)  # at 30 variables
    feature_sizes: tuple[tuple[int, int], ...] = ((12, 5), (60, 30))  # variables, sites
    most_sites: int | None = None  # of each real survey
    data: Path | None = None


QUICK = Plan(1, (20, 30), 5, (15, 30), (200, 400), ((12, 5),), most_sites=3)


def learn(table: pd.DataFrame, method: str = "bayesian") -> LabeledDBN:
    return LabeledDBNEstimator(table).estimate(method, show_progress=False)


def progress(message: str) -> None:
    print(f"  {message}", flush=True)
