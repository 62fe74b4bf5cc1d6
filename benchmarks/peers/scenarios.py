"""Simulated surveys whose true network is known."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.signal import lfilter
from scipy.special import expit

from pgmpy_ldbn import LabeledDBN, k_graph
from pgmpy_ldbn._arrays import Floats, Ints

SPECIES = 20


class Trial(NamedTuple):
    signs: Ints  # [source, target]: 1, -1, or 0 for no edge
    states: Floats  # [site, step, variable]: 0, 1, or NaN where not observed

    def filled(self) -> Ints:
        """For learners that take no blanks: each gets its site's last value, or else its first."""
        sites = [pd.DataFrame(site).ffill().bfill().fillna(0) for site in self.states]
        return np.array(sites, int, order="C")


def as_table(states: Floats) -> pd.DataFrame:
    """A row for each site and step. A variable is named by its position."""
    index = pd.MultiIndex.from_product(map(range, states.shape[:2]), names=["site", "time"])
    return pd.DataFrame(states.reshape(len(index), -1), index).rename(columns=str)


def web_signs(rng: Generator, size: int) -> Ints:
    """A prey helps its predator, which harms it in return."""
    model = k_graph(size, k=4, positive=size * 11 // 10, seed=rng).model
    edges, position = model.labeled_edges(), pd.Index(model.variables).get_indexer
    signs = np.zeros((size, size), int)
    signs[position(edges.source), position(edges.target)] = np.where(edges.label == "+", 1, -1)
    return signs


def one_way_signs(rng: Generator, size: int, choices: tuple[int, ...] = (1, -1)) -> Ints:
    """Two edges for each variable, on average, and none of them answered."""
    pairs = rng.choice(np.transpose(np.triu_indices(size, 1)), 2 * size, replace=False)
    signs = np.zeros((size, size), int)
    signs[tuple(rng.permuted(pairs, axis=1).T)] = rng.choice(choices, len(pairs))
    return signs


def _gated(
    rng: Generator, signs: Ints, phase: str, sites: int, steps: int, **parameters: float
) -> Trial:
    names = list(map(str, range(len(signs))))
    edges = [(names[i], names[j], "+-"[int(signs[i, j] < 0)], phase) for i, j in np.argwhere(signs)]
    model = LabeledDBN(edges, variables=names, parameters=parameters)
    table = model.simulate(sites, steps, seed=rng, return_format="tidy")
    return Trial(signs, table[names].to_numpy(float).reshape(sites, steps, -1))


def food_web(
    rng: Generator,
    size: int = SPECIES,
    sites: int = 10,
    steps: int = 30,
    graph: Callable[[Generator, int], Ints] = web_signs,
) -> Trial:
    """The papers' model: parents act on survival, through the gate."""
    parameters = {"epsilon": 0.8, "rho_plus": 0.8, "rho_minus": 0.8}
    return _gated(rng, graph(rng, size), "survival", sites, steps, **parameters)


def epidemic(rng: Generator) -> Trial:
    """Susceptible, infected, susceptible: parents act on appearance."""
    signs = one_way_signs(rng, SPECIES, choices=(1,))
    return _gated(rng, signs, "appearance", 1, 300, appearance=0.08, survival=0.5, rho_plus=0.35)


def warm_up_trial() -> Trial:
    """Learning this first keeps imports and compilation out of a timing."""
    return food_web(np.random.default_rng(0), size=10, sites=5)


def with_blanks(rng: Generator, states: Floats, share: float) -> Floats:
    return np.where(rng.random(states.shape) < share, np.nan, states)


def gaps(rng: Generator) -> Trial:
    signs, states = food_web(rng, sites=5)
    return Trial(signs, with_blanks(rng, states, 0.3))


def _additive(rng: Generator, effects: Floats, context: Floats) -> Floats:
    """States whose log odds are their own rate and past, the parents' effects and the context."""
    states = rng.integers(2, size=context.shape).astype(float)
    weights, rate = effects + 2 * np.eye(len(effects)), rng.normal(0, 0.7, len(effects))
    for step in range(1, context.shape[1]):
        chance = expit(rate + (states[:, step - 1] - 0.5) @ weights + context[:, step])
        states[:, step] = rng.random(chance.shape) < chance
    return states


def logistic(rng: Generator) -> Trial:
    signs = one_way_signs(rng, SPECIES)
    effects = signs * rng.uniform(0.5, 2, signs.shape)
    return Trial(signs, _additive(rng, effects, np.zeros((10, 30, SPECIES))))


def lotka_volterra(rng: Generator, sites: int = 10, steps: int = 30, warm_up: int = 20) -> Trial:
    """Noisy Ricker dynamics of abundances. A species is seen when it is above its median."""
    signs = web_signs(rng, SPECIES)
    effects = signs * rng.uniform(0.1, 0.4, signs.shape) - 0.6 * np.eye(SPECIES)
    abundance = np.ones((sites, warm_up + steps, SPECIES))
    for step in range(1, warm_up + steps):
        last = abundance[:, step - 1]
        growth = (last - 1) @ effects + rng.normal(0, 0.25, last.shape)
        abundance[:, step] = last * np.exp(growth) + 0.01  # immigrants, so that none is lost
    surveyed = abundance[:, warm_up:]
    return Trial(signs, (surveyed > np.median(surveyed, axis=(0, 1))).astype(float))


def unrelated(rng: Generator, site_sd: float = 0, year_sd: float = 0, drift_sd: float = 0) -> Trial:
    """No edges. Sites and years are good or bad for all species; each has a drift of its own."""
    sites, steps = 10, 40
    context = (
        rng.normal(0, site_sd, (sites, 1, 1))
        + lfilter([0.6], [1, -0.8], rng.normal(0, year_sd, (steps, 1)), axis=0)  # in runs
        + rng.normal(0, drift_sd, (steps, SPECIES)).cumsum(axis=0)
    )
    signs = np.zeros((SPECIES, SPECIES), int)
    return Trial(signs, _additive(rng, signs, context))


Scenario = Callable[[Generator], Trial]
NETWORKS: dict[str, Scenario] = {
    "food web, 1 site": partial(food_web, sites=1),
    "food web, 3 sites": partial(food_web, sites=3),
    "food web, 10 sites": food_web,
    "no reciprocity": partial(food_web, sites=3, graph=one_way_signs),
    "epidemic": epidemic,
    "gaps": gaps,
    "logistic": logistic,
    "Lotka-Volterra": lotka_volterra,
}
NO_NETWORK: dict[str, Scenario] = {
    "shared sites": partial(unrelated, site_sd=1),
    "shared years": partial(unrelated, year_sd=1),
    "drift": partial(unrelated, drift_sd=0.3),
}
