"""Forecasts of the last steps of real surveys, from a fit to the earlier ones.

A forecast is an array [horizon, site, start, species] of chances of presence.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import xlogy
from sklearn.ensemble import HistGradientBoostingClassifier

from benchmarks.papers.page import Section
from benchmarks.peers.cache import recall
from benchmarks.peers.cells import mean_cell
from benchmarks.peers.plan import OURS, TREES, Plan, learn_briefly, progress
from benchmarks.peers.surveys import real_surveys, surveyed_table
from pgmpy_ldbn._arrays import Floats, Ints


class Split(NamedTuple):
    fitted: int  # steps
    horizons: tuple[int, ...]
    stride: int = 1  # steps between the starts of forecasts

    def starts(self, states: Floats) -> Ints:
        return np.arange(self.fitted - 1, states.shape[1] - 1, self.stride)


SPLITS = {
    "tatoosh": Split(14, (1, 3)),
    "france_fish": Split(6, (1, 2)),
    "portal": Split(360, (1, 6, 12), stride=9),
    "channel_islands": Split(24, (1, 3, 5)),
}
MEMORIES = (0.6, 0.9, 0.98)  # the weight that a record keeps with each step of age
FLOOR = 1e-4  # on every forecast, so that one surprise does not decide the mean


def forecast(plan: Plan) -> Section:
    results = []
    for name, states in real_surveys(plan).items():
        progress(name)
        split = SPLITS[name]
        task = f"forecast {split.fitted} {split.horizons} {split.stride}"
        forecasts = {
            learner: recall(plan, learner, name, task, states, partial(method, states, split))
            for learner, method in {OURS: by_model, TREES: by_trees}.items()
        } | {"no edges": by_own_rates(states, split)}
        for k, horizon in enumerate(split.horizons):
            seen = outcomes(states, horizon)[:, split.starts(states)]
            row = {"log loss": name, "steps ahead": horizon, "records": np.isfinite(seen).sum()}
            for learner, chances in forecasts.items():
                loss = None if chances is None else log_loss(seen, chances[k])
                row[learner] = mean_cell([loss], 4)
            results.append(row)
    return Section([pd.DataFrame(results)])


def outcomes(states: Floats, horizon: int) -> Floats:
    """At each step, the record `horizon` steps later. It is blank unless both were observed."""
    return np.where(np.isnan(states), np.nan, _moved(states, -horizon))


def log_loss(seen: Floats, chances: Floats) -> float:
    known = ~np.isnan(seen)
    y, p = seen[known], chances[known].clip(FLOOR, 1 - FLOOR)
    return float(-(xlogy(y, p) + xlogy(1 - y, 1 - p)).mean())


def by_model(states: Floats, split: Split) -> Floats:
    model, starts = learn_briefly(surveyed_table(states[:, : split.fitted])), split.starts(states)
    sites, _, size = states.shape
    chances = np.full((max(split.horizons) + 1, sites, len(starts), size), np.nan)
    for k, start in enumerate(starts):
        if current := np.flatnonzero(np.isfinite(states[:, start]).any(axis=1)).tolist():
            past = surveyed_table(states[:, : start + 1])
            table = model.forecast(past, max(split.horizons), sites=current)
            step, site, species = table[["step", "site", "variable"]].to_numpy(int).T
            chances[step, site, k, species] = table["probability"]
    return chances[list(split.horizons)]


def by_trees(states: Floats, split: Split) -> Floats:
    """One classifier for each horizon, which all species share."""
    inputs, chances = history(states), []
    asked = inputs[:, split.starts(states)]
    for horizon in split.horizons:
        answers = outcomes(states[:, : split.fitted], horizon)
        known = ~np.isnan(answers)
        trees = HistGradientBoostingClassifier(
            learning_rate=0.05, max_iter=500, max_depth=4, early_stopping=True, random_state=0
        ).fit(inputs[:, : split.fitted][known], answers[known])
        chances.append(trees.predict_proba(asked.reshape(-1, asked.shape[-1]))[:, 1])
    return np.reshape(chances, (-1, *asked.shape[:-1]))


def by_own_rates(states: Floats, split: Split) -> Floats:
    before = states[:, : split.fitted]
    after = outcomes(before, 1)
    appears, stays = (
        ((was & (after == 1)).sum(axis=(0, 1)) + 0.5) / (was.sum(axis=(0, 1)) + 1)
        for was in ((before == state) & ~np.isnan(after) for state in (0, 1))
    )
    # A two-state chain nears its long-run occupancy geometrically.
    usual, now = appears / (1 + appears - stays), states[:, split.starts(states)]
    return np.array([usual + (now - usual) * (stays - appears) ** h for h in split.horizons])


def history(states: Floats) -> Floats:
    """[site, step, species, input]: what the trees see, all of it from that step or before."""
    seen, present = np.isfinite(states).astype(float), np.nan_to_num(states)
    inputs = [states, _moved(states, 1), np.arange(states.shape[2])]
    # The species at this site, the species at all sites, and all species at this site.
    for axes, memories in (((), MEMORIES), (0, (0, *MEMORIES)), (2, (0,))):
        counts = np.array([part.sum(axis=axes, keepdims=True) for part in (present, seen)])
        for memory in memories:
            hits, tries = lfilter([1], [1, -memory], counts, axis=2)
            inputs.append(hits / np.where(tries > 0, tries, np.nan))
    return np.stack(np.broadcast_arrays(*inputs), axis=-1)


def _moved(states: Floats, steps: int) -> Floats:
    """Later by so many steps, with blanks where nothing moves in."""
    source = np.arange(states.shape[1]) - steps
    inside = (source >= 0) & (source < states.shape[1])
    return np.where(inside[:, None], states.take(source, axis=1, mode="clip"), np.nan)
