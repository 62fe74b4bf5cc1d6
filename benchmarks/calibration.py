"""Simulation-based calibration of the default method's sampler.

    python -m benchmarks.calibration --repeats 400

`World` draws every unknown from the prior, and a tiny survey from the model, with none of the
sampler's code. If the sampler is exact, each true value has a uniform rank among its draws. Too
little thinning also shows, as a surplus at both ends.

The history features and the usual occupancies, which a real run takes from the records, are fixed
inputs here. Empty dyads have a lower prior count, or edges would be too rare to test.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import chisquare, norm, rankdata, ttest_1samp

from pgmpy_ldbn import LabeledDBN
from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.core.gate import AND, JOINS, LOGISTIC, PHASES
from pgmpy_ldbn.data.frames import read_survey
from pgmpy_ldbn.data.survey import BLANK, Layout
from pgmpy_ldbn.learn.bayesian import prior
from pgmpy_ldbn.learn.bayesian.cells import place_cells
from pgmpy_ldbn.learn.bayesian.chain import Chain
from pgmpy_ldbn.learn.bayesian.problem import Problem
from pgmpy_ldbn.learn.bayesian.state import (
    GRID_LOG_ODDS,
    GRID_POINTS,
    MAX_PARENTS,
    MINUS,
    PLUS,
    POINTS_PER_LOGIT,
    STRONG,
    WEAK,
)
from pgmpy_ldbn.learn.bayesian.suspects import list_suspects
from pgmpy_ldbn.learn.settings import Settings

VARIABLES, STATIONS, PLOTS, TIMES, PERIOD = 4, 2, 2, 12, 3
SITES = STATIONS * PLOTS
SITE_FACTORS, TIME_FACTORS = 2, 2
EMPTY_DYADS = 1.5
BLANK_SHARE = 0.1
DETECTION = 0.8  # of the first variable; the others are never missed
EFFECT_SHAPES = (SITES, 1), (1, TIMES), (STATIONS, TIMES)  # as (series, times)
EFFECT_NAMES = "habitat", "trend", "spell"
DRAWS, BINS = 31, 8
_CANDIDATES = 20_000


class Network(NamedTuple):
    """The unknowns whose joint prior is known only up to a constant."""

    labels: Ints  # [phase, target, source]
    units: Ints
    weak_share: float
    phasing: int
    level: Ints
    penalty: float
    rho: Floats  # [phase, label - 1]


class Unknowns(NamedTuple):
    network: Network
    multipliers: Floats  # [phase, (ceiling, the covariate's two)]
    leak: Floats  # [phase, variable], in points
    slopes: Floats  # [feature, phase]
    site_scores: Floats  # [factor, site]
    time_scores: Floats  # [factor, time]
    loadings: Floats  # [factor, variable]: sites, times, first survey, covariate, seasons
    mean: Floats  # [factor]
    spread: Floats
    effects: list[Floats]  # by kind: [variable, series, time]
    scale: Floats  # [kind, variable]
    persistence: Floats
    log_median: Floats  # [kind]
    survey_scores: Floats  # [site, time]
    survey_shape: Floats  # the size, and the share that carries on
    states: Ints  # [site, time, variable]


class World:
    """One response, with or without a binary covariate."""

    def __init__(self, join: int, has_covariate: bool, rng: np.random.Generator) -> None:
        self.join, self.has_covariate, self.rng = join, has_covariate, rng
        self.covariate = rng.integers(2, size=(SITES, TIMES))
        self.usual = rng.normal(GRID_POINTS / 2, POINTS_PER_LOGIT / 2, VARIABLES)
        self.discount = rng.uniform(-0.5, 0, (2, VARIABLES, VARIABLES))
        table = pd.DataFrame(
            rng.integers(2, size=(SITES * TIMES, VARIABLES)),
            pd.MultiIndex.from_product(
                [range(STATIONS), range(PLOTS), range(TIMES)], names=["station", "plot", "time"]
            ),
        ).add_prefix("v")
        covariates = ("z",) * has_covariate
        table = table.assign(**dict.fromkeys(covariates, self.covariate.ravel())).reset_index()
        layout = Layout(("station", "plot"), "time", covariates=covariates, period=PERIOD)
        self.template = read_survey(table, layout)
        names = self.template.variables
        known = {"detection": {names[0]: DETECTION}}
        self.model = LabeledDBN(variables=names, covariates=covariates, parameters=known)
        self.rules = Settings().rules(names, PHASES, MAX_PARENTS)
        self.history = Problem.of(self.template, self.model, self.rules).history
        self._networks = self._draw_networks()

    def draw(self) -> Unknowns:
        rng, network = self.rng, next(self._networks)
        count = SITE_FACTORS + TIME_FACTORS + 1 + self.has_covariate + 2
        mean = rng.normal(0, prior.LOADING_MEAN_SD, count)
        spread = np.sqrt(prior.LOADING_SCATTER / rng.chisquare(1, count))
        log_median = rng.normal(prior.LOG_SCALE, prior.LOG_SCALE_SD, 3)
        scale = rng.lognormal(log_median[:, None], 1, (3, VARIABLES))
        persistence = rng.choice(prior.PERSISTENCES, (3, VARIABLES)) * [[0], [1], [1]]
        effects = []
        for shape, size, kept in zip(EFFECT_SHAPES, scale, persistence, strict=True):
            steps = rng.standard_t(prior.FREEDOM, (VARIABLES, *shape)) * size[:, None, None]
            effects.append(_autoregression(steps, kept[:, None]))
        size, kept = (
            float(survey_size(rng.random())),
            rng.uniform(0, prior.MOST_PERSISTENCE),
        )
        shocks = rng.normal(0, np.sqrt(1 - kept**2), (SITES, TIMES))
        unknowns = Unknowns(
            network=network,
            multipliers=np.array([self._draw_multipliers() for _ in PHASES]),
            leak=self._draw_leaks(network.labels),
            slopes=abs(rng.normal(0, prior.SLOPE_SD, (2, 2))) * rng.integers(2, size=(2, 2)),
            site_scores=rng.normal(size=(SITE_FACTORS, SITES)),
            time_scores=rng.normal(size=(TIME_FACTORS, TIMES)),
            loadings=rng.normal(mean, spread, (VARIABLES, count)).T,
            mean=mean,
            spread=spread,
            effects=effects,
            scale=scale,
            persistence=persistence,
            log_median=log_median,
            survey_scores=_autoregression(shocks, kept),
            survey_shape=np.array([size, kept]),
            states=np.zeros((SITES, TIMES, VARIABLES), int),
        )
        luck = rng.random(unknowns.states.shape)
        for t in range(TIMES):
            unknowns.states[:, t] = luck[:, t] < self.chances(unknowns)[:, t]
        return unknowns

    def chances(self, unknowns: Unknowns) -> Floats:
        """[site, time, variable]: of presence, given the states one step before."""
        points, network, before = self._context(unknowns), unknowns.network, unknowns.states[:, :-1]
        points[:, 0] += self.usual - GRID_POINTS / 2
        features = self.history.features.reshape(2, VARIABLES, SITES, -1).transpose(2, 3, 1, 0)
        own = [
            unknowns.leak[phase]
            + (features - self.history.centre[..., phase].T) @ unknowns.slopes[:, phase]
            for phase in range(2)
        ]
        points[:, 1:] += np.choose(before, own) - (GRID_POINTS - 1) / 2
        log_odds = (points / POINTS_PER_LOGIT).clip(GRID_LOG_ODDS[0], GRID_LOG_ODDS[-1])

        def log_failure(label: int) -> Floats:
            weights = (network.labels == label) * network.units / STRONG
            weights *= np.log1p(-network.rho[:, label - 1, None, None])
            return np.choose(before, [before @ each.T for each in weights])

        chances, no_help, no_harm = expit(log_odds), log_failure(PLUS), log_failure(MINUS)
        if self.join == LOGISTIC:
            chances[:, 1:] = expit(log_odds[:, 1:] - no_help + no_harm)
        else:
            chances[:, 1:] = (1 - (1 - chances[:, 1:]) * np.exp(no_help)) * np.exp(no_harm)
        column = (1 + self.covariate[:, :-1, None]) * self.has_covariate
        chances[:, 1:] *= unknowns.multipliers[before, column]
        return chances

    def log_likelihood(self, unknowns: Unknowns) -> float:
        chances = self.chances(unknowns)
        return float(np.log(np.where(unknowns.states, chances, 1 - chances) + 1e-9).sum())

    def chain_for(self, states: Ints) -> Chain:
        """Survey these states, and start a chain on the records in the ordinary way."""
        rng, states = self.rng, states.reshape(-1, VARIABLES).copy()
        states[:, 0] *= rng.random(len(states)) < DETECTION
        states[rng.random(states.shape) < BLANK_SHARE] = BLANK
        arrays = {"states": states, "misses": states == 0, "sightings": states == 1}
        arrays = {
            name: each.astype(getattr(self.template, name).dtype) for name, each in arrays.items()
        }
        problem = Problem.of(replace(self.template, **arrays), self.model, self.rules)
        problem.graph_rules.dyad_counts[:, problem.dyads.kind[0]] = EMPTY_DYADS
        # So few unseen states would not call for `toggle_edge`, which is to be tested too.
        edges = np.ascontiguousarray(np.argwhere(self.rules.allowed) + np.array([0, 0, 0, PLUS]))
        rules = problem.graph_rules._replace(suspects=edges, toggles=1)
        problem = replace(problem, history=self.history, graph_rules=rules)
        seed = np.random.SeedSequence(rng.integers(2**32))
        chain = Chain(problem.discounted(self.discount), self.join, seed)
        chain.factors.usual[:] = self.usual
        _refresh(chain)
        return chain

    def _context(self, unknowns: Unknowns) -> Floats:
        """[site, time, variable], in points. A survey feels the step before it."""
        time = np.arange(TIMES)
        angle = 2 * np.pi * (time - 1) / PERIOD
        covariate = self.covariate[:, np.maximum(time - 1, 0)] - self.covariate[:, :-1].mean()
        scores = np.broadcast_arrays(
            *unknowns.site_scores[..., None],
            *unknowns.time_scores,
            time == 0,
            *[covariate] * self.has_covariate,
            np.cos(angle),
            np.sin(angle),
        )
        habitat, trend, spell = unknowns.effects
        own = habitat + trend + spell.repeat(PLOTS, axis=1)
        own += unknowns.survey_shape[0] * unknowns.survey_scores
        return np.stack(scores, axis=2) @ unknowns.loadings + own.transpose(1, 2, 0)

    def _draw_leaks(self, labels: Ints) -> Floats:
        rng, shapes = self.rng, np.exp(prior.leak_shapes(self.join).astype(float))
        chosen, leak = rng.integers(shapes.shape[2], size=(2, 2)), np.empty((2, VARIABLES))
        for phase, target in np.ndindex(leak.shape):
            helped = int(PLUS in labels[phase, target])
            weights = shapes[helped, :, chosen[phase, helped]]
            leak[phase, target] = rng.choice(GRID_POINTS, p=weights / weights.sum())
        return leak + rng.uniform(-0.5, 0.5, leak.shape)

    def _draw_multipliers(self) -> Floats:
        free = np.array([not self.has_covariate, *[self.has_covariate] * 2])
        while True:
            drawn = np.where(free, self.rng.beta(*prior.MULTIPLIER, 3), 1)
            weight = drawn[free].max() ** (prior.HEADROOM + 2 * VARIABLES)
            if self.rng.random() < weight and drawn.min() > prior.SMALLEST_MULTIPLIER:
                return drawn

    def _draw_rhos(self) -> Floats:
        """[draw, phase, label - 1], before the edges rule out those that hardly act."""
        rng, rho = self.rng, self.rng.beta(*prior.RHO[self.join], (_CANDIDATES, 4))
        if self.join != LOGISTIC:
            return rho.reshape(-1, 2, 2)
        # Their likeness makes the effects' logarithms differ as a multivariate t on 3 degrees.
        apart = rng.normal(0, prior.EFFECT_SPREAD, rho.shape)
        apart /= np.sqrt(rng.chisquare(3, (len(rho), 1)) / 3)
        size = np.log(-np.log1p(-rho[:, :1])) + (apart - apart[:, :1]).clip(-30, 30)
        most = log_size_density(np.linspace(-10, 5, 10_000)).max()
        kept = rng.random(len(rho)) < (log_size_density(size[:, 1:]) / most).prod(axis=1)
        return -np.expm1(-np.exp(size[kept])).reshape(-1, 2, 2)

    def _draw_networks(self) -> Iterator[Network]:
        """By rejection, from the product of the parts that are normalised."""
        rng, pairs = self.rng, VARIABLES * (VARIABLES - 1)
        odds = np.array([prior.NO_ORDER_ODDS] + [1] * (len(prior.DISORDER) - 1))
        most = max(
            (penalty + (1 - penalty) * rising / pairs) ** -rising
            for penalty in prior.DISORDER
            for rising in range(pairs // 2 + 1)
        )
        while True:
            rho = self._draw_rhos()
            count = len(rho)
            phasing = rng.integers(len(prior.PHASINGS), size=count)
            labels, share = _draw_dyads(rng, phasing), rng.beta(*prior.WEAK_SHARE, count)
            units = np.where(rng.random(labels.T.shape) < share, WEAK, STRONG).T
            level = rng.integers(prior.LEVELS, size=(count, VARIABLES))
            penalty = rng.choice(prior.DISORDER, count, p=odds / odds.sum())

            factor = np.where(level[:, :, None] > level[:, None], 1, penalty[:, None, None])
            factor /= factor[:, ~np.eye(VARIABLES, dtype=bool)].mean(axis=1)[:, None, None]
            weight = np.where(labels[:, 1] == PLUS, factor, 1).prod(axis=(1, 2))
            weight *= np.exp(((labels > 0) * self.discount).sum(axis=(1, 2, 3)))
            for label in (PLUS, MINUS):
                weakest = np.where(labels == label, units, STRONG).min(axis=(2, 3))
                effect = 1 - (1 - rho[..., label - 1]) ** (weakest / STRONG)
                weight *= (effect >= prior.LEAST_RHO[self.join]).all(axis=1)
            for k in np.flatnonzero(rng.random(count) * most < weight):
                yield Network(
                    labels[k], units[k], share[k], phasing[k], level[k], penalty[k], rho[k]
                )


def survey_size(share: Floats | float) -> Floats:
    """The quantiles of its prior."""
    normal = norm(prior.LOG_SCALE, prior.LOG_SCALE_SD)
    return np.exp(normal.ppf(share * normal.cdf(np.log(prior.LARGEST_SURVEY_SIZE))))


def log_size_density(size: Floats) -> Floats:
    """The Beta prior of a rho, as a density of log(-log(1 - rho)), less a constant."""
    (a, b), effect = prior.RHO[LOGISTIC], np.exp(size)
    return (-np.expm1(-effect)) ** (a - 1) * np.exp(-b * effect) * effect


def dyad_counts(empty: float) -> Floats:
    """[phasing, labels in appearance, labels in survival], each as 3 * backward + forward."""
    one, none = prior.ONE_PHASE, np.eye(9)[0]
    kinds = (np.outer(one, none) + np.outer(none, one)) / 2, np.outer(one, one), np.diag(one)
    return prior.LINKED_PAIRS * np.tensordot(prior.PHASINGS, kinds, 1) + empty * np.outer(
        none, none
    )


def _draw_dyads(rng: np.random.Generator, phasing: Ints) -> Ints:
    """[draw, phase, target, source], by Pólya's urn. A copy may face either way."""
    counts, draws = dyad_counts(EMPTY_DYADS).reshape(-1, 81).cumsum(axis=1)[phasing], len(phasing)
    labels, urn = np.zeros((draws, 2, VARIABLES, VARIABLES), np.int8), []
    for k, (one, other) in enumerate(combinations(range(VARIABLES), 2)):
        ball = rng.random(draws) * (counts[:, -1] + k)
        code = (ball[:, None] > counts[:, :-1]).sum(axis=1)
        fresh = np.stack(np.unravel_index(code, (3,) * 4), axis=1).reshape(draws, 2, 2)
        earlier = np.floor(ball - counts[:, -1]).astype(int).clip(min=-1)
        dyad = np.array([*urn, fresh])[earlier, np.arange(draws)]
        urn.append(np.where(rng.random((draws, 1, 1)) < 0.5, dyad, dyad[..., ::-1]))
        labels[:, :, one, other], labels[:, :, other, one] = np.moveaxis(urn[-1], 2, 0)
    return labels


def _autoregression(steps: Floats, kept: Floats | float) -> Floats:
    series = steps.copy()
    series[..., 0] /= np.sqrt(1 - kept**2)
    for t in range(1, steps.shape[-1]):
        series[..., t] += kept * series[..., t - 1]
    return series


def unknowns_of(chain: Chain) -> Unknowns:
    """Views of the chain's state, most of which its next sweep overwrites."""
    graph, factors, shared = chain.graph, chain.factors, chain.likelihood.shared
    penalty = round(graph.order_odds[0] / graph.order_odds[1], 9)
    network = graph.labels, graph.units, graph.share[WEAK], graph.phasing[0], graph.level, penalty
    return Unknowns(
        network=Network(*network, shared[:, :2]),
        multipliers=np.hstack([shared[:, 2:], np.ones((2, 2))])[:, :3],
        leak=graph.leak + graph.fraction,
        slopes=chain.history.slopes,
        site_scores=factors.scores[:SITE_FACTORS, :SITES],
        time_scores=factors.scores[SITE_FACTORS : SITE_FACTORS + TIME_FACTORS, :TIMES],
        loadings=factors.loadings,
        mean=factors.mean,
        spread=factors.spread,
        effects=[each.effect for each in factors.effects],
        scale=np.array([each.scale for each in factors.effects]),
        persistence=np.array([each.persistence for each in factors.effects]),
        log_median=np.array([each.log_median[0] for each in factors.effects]),
        survey_scores=factors.surveys.scores.reshape(SITES, TIMES),
        survey_shape=factors.surveys.shape,
        states=chain.states.reshape(SITES, TIMES, VARIABLES).astype(int),
    )


def put_at(chain: Chain, unknowns: Unknowns) -> None:
    """All but the leaks' shapes, which a sweep draws before it reads them."""
    graph, network, dyads, own = (
        chain.graph,
        unknowns.network,
        chain.problem.dyads,
        unknowns_of(chain),
    )
    graph.labels[:], graph.units[:], graph.level[:] = network.labels, network.units, network.level
    graph.share[[WEAK, STRONG]] = network.weak_share, 1 - network.weak_share
    graph.phasing[0], graph.dyad[:] = network.phasing, dyads.codes(graph.labels)
    graph.frequency[:] = dyads.counts(graph.dyad, network.phasing) * dyads.share
    graph.order_odds[:] = network.penalty, 1  # a sweep reads their ratio, and then scales them
    graph.leak[:] = unknowns.leak.round()
    graph.fraction[:] = unknowns.leak - graph.leak
    shared = chain.likelihood.shared
    shared[:] = np.hstack([network.rho, unknowns.multipliers])[:, : shared.shape[1]]
    for name in ("slopes", "site_scores", "time_scores", "loadings", "mean", "spread"):
        getattr(own, name)[:] = getattr(unknowns, name)
    own.survey_scores[:], own.survey_shape[:] = unknowns.survey_scores, unknowns.survey_shape
    for k, effects in enumerate(chain.factors.effects):
        effects.effect[:], effects.scale[:] = unknowns.effects[k], unknowns.scale[k]
        effects.persistence[:], effects.log_median[0] = (
            unknowns.persistence[k],
            unknowns.log_median[k],
        )
    chain.states[:] = unknowns.states.reshape(-1, VARIABLES)
    _refresh(chain)


def _refresh(chain: Chain) -> None:
    chain.likelihood.ready[:] = False
    place_cells(chain.likelihood, chain.cells, chain.graph, chain.points())


def statistics(world: World, unknowns: Unknowns) -> dict[str, float]:
    network, edges = unknowns.network, unknowns.network.labels > 0
    sizes = np.log(abs(unknowns.loadings)).mean(axis=1)
    found = {
        "log-likelihood": world.log_likelihood(unknowns),
        "edges": edges.sum(),
        "+ edges": (network.labels == PLUS).sum(),
        "weak edges": (edges & (network.units == WEAK)).sum(),
        "mutual edges": (edges & edges.transpose(0, 2, 1)).sum(),
        "edges in both phases": (edges[0] & edges[1]).sum(),
        "one edge": edges[1, 0, 1],
        "weak share": network.weak_share,
        "phasing": network.phasing,
        "disorder": network.penalty,
        "rho+ in survival": network.rho[1, 0],
        "rho- in appearance": network.rho[0, 1],
        "mean rho": network.rho.mean(),
        "multipliers": unknowns.multipliers.prod(),
        "appearance leak": unknowns.leak[0, 0],
        "survival leak": unknowns.leak[1, 1],
        "spread of leaks": unknowns.leak.std(),
        "appearance slope": unknowns.slopes[0, 0],
        "survival slope": unknowns.slopes[1, 1],
        "site scores": np.square(unknowns.site_scores).mean(),
        "time scores": np.square(unknowns.time_scores).mean(),
        "site loadings": sizes[:SITE_FACTORS].mean(),
        "first survey's loading": unknowns.loadings[SITE_FACTORS + TIME_FACTORS, 2],
        "season's loading": unknowns.loadings[-1, 3],
        "means of loadings": np.square(unknowns.mean).mean(),
        "spreads of loadings": np.log(unknowns.spread).mean(),
        "persistence": unknowns.persistence.mean(),
        "survey size": unknowns.survey_shape[0],
        "survey persistence": unknowns.survey_shape[1],
        "survey scores": np.square(unknowns.survey_scores).mean(),
        "presences": unknowns.states.sum(),
    }
    for name, effect, scale in zip(EFFECT_NAMES, unknowns.effects, unknowns.scale, strict=True):
        found[name], found[f"{name} scales"] = effect[1, -1, -1], np.log(scale).mean()
        found[f"{name} over scale"] = np.log(abs(effect.T) / scale).mean()
    return {name: float(value) for name, value in found.items()}


def worlds(seed: int) -> list[World]:
    rng = np.random.default_rng(seed)
    return [World(join, z, rng.spawn(1)[0]) for z in (False, True) for join in (AND, LOGISTIC)]


def drift_from_the_truth(repeats: int, sweeps: int, seed: int = 0) -> pd.Series:
    """[statistic]: the p-value that sweeps leave its distribution alone (Gandy and Scott, 2020).

    The truth is a draw from the posterior, so this needs no mixing, and says nothing of it.
    """
    cases, before, after = worlds(seed), [], []
    possible = np.broadcast_to(
        ~np.eye(VARIABLES, dtype=bool)[..., None], (2, VARIABLES, VARIABLES, 2)
    )
    suspects = list_suspects(possible / 3, possible / 5)
    for repeat in range(repeats):
        world = cases[repeat % len(cases)]
        truth = world.draw()
        chain = world.chain_for(truth.states)
        chain.tune(suspects)  # before it is put at the truth, on which its moves must not depend
        put_at(chain, truth)
        chain.sweep(sweeps)
        before.append(statistics(world, truth))
        after.append(statistics(world, unknowns_of(chain)))
    ranks = rankdata(pd.DataFrame(before + after), axis=0)
    return pd.Series(ttest_1samp(ranks[repeats:] - ranks[:repeats], 0).pvalue, list(before[0]))


def calibrate(world: World, thinning: int) -> tuple[pd.Series, Floats, Floats]:
    """The truth's ranks among one chain's draws; then each edge's probability, and its truth."""
    truth = world.draw()
    chain, draws = world.chain_for(truth.states), []
    for sweeps in (thinning, 2 * thinning, 4 * thinning):
        chain.tally[:] = 0
        chain.sweep(sweeps)
        probability = chain.tally.transpose(0, 1, 3, 2) / sweeps
        chain.escape_traps()
        chain.tune(list_suspects(probability, probability * (1 - probability)))
    chain.sweep(thinning)
    chain.tally[:] = 0
    for _ in range(DRAWS):
        chain.sweep(thinning)
        draws.append(statistics(world, unknowns_of(chain)))
    excess = pd.DataFrame(draws) - pd.Series(statistics(world, truth))
    ranks = (excess < 0).sum() + world.rng.integers((excess == 0).sum() + 1)
    probability = chain.tally.transpose(0, 1, 3, 2) / (DRAWS * thinning)
    there = truth.network.labels[..., None] == np.array([PLUS, MINUS])
    return ranks, probability[world.rules.allowed], there[world.rules.allowed]


def rank_table(ranks: pd.DataFrame, joins: Ints) -> pd.DataFrame:
    """[statistic]: its counts by bin, and chi-square p-values in all and by response."""
    hits = (ranks.to_numpy() * BINS // (DRAWS + 1))[..., None] == np.arange(BINS)
    table = pd.DataFrame(hits.sum(axis=0), ranks.columns)
    table["p"] = chisquare(table, axis=1).pvalue
    for join in np.unique(joins):
        table[f"p, {JOINS[join]}"] = chisquare(hits[joins == join].sum(axis=0), axis=1).pvalue
    return table


def edge_table(probability: Floats, there: Floats) -> pd.DataFrame:
    """By bin of `probability[repeat, edge]`. Errors allow for ties within a survey."""
    bounds, rows = (0, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 0.95), {}
    for k, low in enumerate(bounds):
        inside = np.digitize(probability, bounds[1:]) == k
        if inside.any():
            error = np.linalg.norm(((there - probability) * inside).sum(axis=1)) / inside.sum()
            rows[low] = inside.sum(), probability[inside].mean(), there[inside].mean(), error
    columns = ["edges", "mean probability", "share true", "standard error"]
    return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("from")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=400, help="simulated surveys")
    parser.add_argument("--thinning", type=int, default=50, help="sweeps between draws")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    cases = worlds(options.seed)
    cases = [cases[repeat % len(cases)] for repeat in range(options.repeats)]
    ranks, probability, there = zip(*(calibrate(w, options.thinning) for w in cases), strict=True)
    table = rank_table(pd.DataFrame(ranks), np.array([world.join for world in cases]))
    print(table.round(4).to_string(), end="\n\n")
    print(f"Smallest p, times {len(table)} statistics: {min(table.p.min() * len(table), 1):.3g}\n")
    print(edge_table(np.array(probability), np.array(there)).round(3).to_string())


if __name__ == "__main__":
    main()
