"""The real surveys, and copies of them in which part of the true network is known."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.peers.plan import Plan
from benchmarks.peers.scenarios import Trial, as_table
from pgmpy_ldbn import LabeledDBNEstimator
from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn.data.survey import BLANK, Survey
from pgmpy_ldbn.evaluate import alterations

AMOUNTS = "amounts.csv"
FILES = {
    "tatoosh": "tatoosh/tidy.csv",
    "france_fish": "france_fish/tidy.csv",
    "portal": "portal/tidy.csv",
    "channel_islands": f"channel_islands/{AMOUNTS}",
}
PLANTED_EDGES, PLANTED_RHO = 10, 0.4
POOL = 8  # species of each half that may get a planted edge


class Altered(NamedTuple):
    trial: Trial
    known: Bools  # [source, target]: where `trial.signs` is the truth


def real_surveys(plan: Plan) -> dict[str, Floats]:
    return {name: read(plan.data / file)[: plan.most_sites] for name, file in FILES.items()}


def read(path: Path) -> Floats:
    """[site, step, species]. Amounts become 1 where they are above the species' median."""
    table = pd.read_csv(path, index_col=["site", "time"])
    if path.name == AMOUNTS:
        table = table.gt(table.median()).astype(float).mask(table.isna())
    sites, times = (table.index.unique(level) for level in ("site", "time"))
    grid = pd.MultiIndex.from_product([sites, range(times.min(), times.max() + 1)])
    return table.reindex(grid).to_numpy(float).reshape(len(sites), -1, table.shape[1])


def surveyed_table(states: Floats) -> pd.DataFrame:
    return as_table(states).dropna(how="all")


def observed_transitions(trial: Trial) -> Ints:
    """For the peers: each pair of surveys one step apart, as a series of its own.

    Filling in whole surveys would make up transitions in which nothing changes.
    """
    surveyed, filled = ~np.isnan(trial.states).all(axis=2), trial.filled()
    return np.stack([filled[:, :-1], filled[:, 1:]], axis=2)[surveyed[:, :-1] & surveyed[:, 1:]]


def shuffled(rng: Generator, states: Floats) -> Altered:
    trial = _without_edges(alterations.shuffled(_as_survey(states), rng), states.shape)
    return Altered(trial, np.ones_like(trial.signs, bool))


def shifted(rng: Generator, states: Floats) -> Altered:
    survey, size = _as_survey(states), states.shape[2]
    half = [str(i) for i in np.flatnonzero(rng.permutation(size) < size // 2)]
    trial = _without_edges(alterations.shifted(survey, half), states.shape)
    moved = np.isin(survey.variables, half)
    return Altered(trial, moved[:, None] ^ moved)


def planted(rng: Generator, states: Floats) -> Altered:
    """A shifted survey, with edges from one half to the other."""
    (signs, states), across = shifted(rng, states)
    # A species that hardly ever changes could show no edge, as a source or as a target.
    by_changes = np.argsort(-np.nansum(abs(np.diff(states, axis=1)), axis=(0, 1)), kind="stable")
    is_source = across[rng.integers(len(across)), by_changes]
    sources, targets = by_changes[is_source][:POOL], by_changes[~is_source][:POOL]
    picks = rng.choice(len(sources) * len(targets), PLANTED_EDGES, replace=False)
    source, target = sources[picks // len(targets)], targets[picks % len(targets)]
    # Harm shows best on a common target, and help on a rare one.
    harms = rng.random(PLANTED_EDGES) < np.nanmean(states, axis=(0, 1))[target]
    signs[source, target] = np.where(harms, -1, 1)
    return Altered(Trial(signs, through_gate(rng, states, signs, PLANTED_RHO)), across)


def through_gate(rng: Generator, states: Floats, signs: Ints, rho: float) -> Floats:
    """Each present source decides its target's next record with chance `rho`. Harm beats help."""
    present = np.pad(states[:, :-1] == 1, ((0, 0), (1, 0), (0, 0))).astype(int)
    helped, harmed = (
        rng.random(states.shape) >= (1 - rho) ** (present @ (signs == sign)) for sign in (1, -1)
    )
    return np.select([np.isnan(states), harmed, helped], [np.nan, 0, 1], states)


def _as_survey(states: Floats) -> Survey:
    return LabeledDBNEstimator(as_table(states)).survey


def _without_edges(survey: Survey, shape: tuple[int, ...]) -> Trial:
    """Its species are in the order of `survey.variables`, which is not that of the original."""
    states = np.full(shape, np.nan)
    sites = np.array(survey.sites, int)[survey.site]
    states[sites, survey.time.astype(int)] = np.where(survey.states == BLANK, np.nan, survey.states)
    return Trial(np.zeros((shape[2],) * 2, int), states)
