"""Small chains for the sampler's tests, and its model written out again as an oracle."""

from copy import deepcopy
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit, logit, logsumexp
from scipy.stats import norm
from webs import chain_web, survey_of

from pgmpy_ldbn import Knowledge, LabeledDBN
from pgmpy_ldbn.core.gate import AND, LOGISTIC, PHASES
from pgmpy_ldbn.data.frames import read_survey
from pgmpy_ldbn.data.survey import Layout, Scale
from pgmpy_ldbn.learn.bayesian import prior
from pgmpy_ldbn.learn.bayesian.cells import place_cells
from pgmpy_ldbn.learn.bayesian.chain import Chain
from pgmpy_ldbn.learn.bayesian.moves.hamiltonian import move_own
from pgmpy_ldbn.learn.bayesian.moves.linear import prepare
from pgmpy_ldbn.learn.bayesian.problem import Problem
from pgmpy_ldbn.learn.bayesian.state import GRID_LOG_ODDS, GRID_POINTS, POINTS_PER_LOGIT
from pgmpy_ldbn.learn.bayesian.suspects import list_suspects
from pgmpy_ldbn.learn.settings import Settings

SHARE = np.array([0, 0.3, 0, 0.7])  # of weak and strong edges
LEAK_PRIOR = norm.logpdf(GRID_LOG_ODDS, [[1], [-1]], 2) - np.log(POINTS_PER_LOGIT)  # by helper
NARROW_LEAK_PRIOR = norm.logpdf(GRID_LOG_ODDS, [[0.3], [-0.3]], 0.8) - np.log(POINTS_PER_LOGIT)


def start_chain(data, cap=21, knowledge=None, parameters=None, join=AND, **layout):
    survey = read_survey(data, Layout(**{"period": 0} | layout))
    names = survey.variables
    model = LabeledDBN(variables=names, covariates=survey.covariates, parameters=parameters)
    rules = Settings(knowledge=knowledge or Knowledge()).rules(names, PHASES, cap)
    return Chain(Problem.of(survey, model, rules), join, np.random.SeedSequence(0))


def warm_chain():
    chain = start_chain(survey_of(chain_web(), 2, 40))
    chain.sweep(50)
    return chain


def rich_chain(blank=0.2, **options):
    """With stations, seasons, effort, a gap, and a binary and a continuous covariate."""
    rng, data = np.random.default_rng(0), survey_of(chain_web(["z"]), 6, 20).astype(float)
    names = ["kelp", "urchin", "otter", "crab"]
    data[names] = data[names].mask(rng.random((120, 4)) < blank)
    data = data.assign(bay=np.arange(120) // 60, site=np.arange(120) // 20 % 3)
    data = data.assign(heat=rng.normal(size=120), hours=rng.uniform(1, 4, 120))
    data.loc[30, "z"] = np.nan
    layout = {"site": ("bay", "site"), "effort": "hours", "scales": (Scale("heat"),), "period": 5}
    return start_chain(data, covariates=("z",), **layout, **options)


def tiny_chain(join=AND, variables=2, times=6):
    """Two stations of two plots, with a context so mild that its prior can stand for a proposal."""
    index = pd.MultiIndex.from_product([range(2), range(2), range(times)])
    states = np.random.default_rng(4).random((len(index), variables)) < 0.5
    states[1:, 1] = states[:-1, 0] ^ (np.arange(len(index) - 1) % 5 == 0)
    data = pd.DataFrame(states, index.set_names(["bay", "site", "time"])).add_prefix("v")
    chain = start_chain(data.reset_index(), join=join, site=("bay", "site"), period=3)
    graph, factors = chain.graph, chain.factors
    graph.leak_prior[:], graph.share[:], graph.order_odds[:] = NARROW_LEAK_PRIOR, SHARE, (0.6, 1.8)
    factors.mean[:], factors.spread[:] = 0.5, 2
    for effects in factors.effects:
        effects.scale[:], effects.persistence[:] = 1.5, 0.7 * (effects.effect.shape[2] > 1)
    set_edges(chain, {})
    return chain


def set_edges(chain, edges):
    """From {(phase, target, source): (label, units)}. Whatever else has changed is taken up."""
    graph, dyads = chain.graph, chain.problem.dyads
    graph.labels[:] = 0
    for edge, (label, units) in edges.items():
        graph.labels[edge], graph.units[edge] = label, units
    graph.dyad[:] = dyads.codes(graph.labels)
    graph.frequency[:] = dyads.counts(graph.dyad, graph.phasing[0]) * dyads.share
    chain.likelihood.ready[:] = False
    place_cells(chain.likelihood, chain.cells, graph, chain.points())
    prepare(chain.linear, chain.problem.graph_rules)


def suspect_all(chain):
    variables = len(chain.cells.slot)
    possible = np.ones((2, 1, 1, 2)) * (1 - np.eye(variables))[..., None]
    chain.tune(list_suspects(possible / 3, possible / 5))


def without_data(chain):
    """Flatten the table, so that moves on the context have only their prior to follow."""
    chain.likelihood.table[:], chain.likelihood.ready[:] = 0, True
    chain.linear.chance[:] = 0
    prepare(chain.linear, chain.problem.graph_rules)
    return chain


def move_context(chain):
    move_own(chain.rng, chain.linear)


def states_of(chain):
    return chain.states.astype(int)


def offsets(chain, states):
    """[variable, cell]: the context in points, worked out afresh."""
    before, factors, history = states[chain.cells.starts].T, chain.factors, chain.history
    total = factors.loadings.T @ np.take_along_axis(factors.scores, factors.group, axis=1)
    total += factors.surveys.shape[0] * factors.surveys.scores[chain.cells.ends]
    for effects in factors.effects:
        if len(effects.effect):
            total += effects.effect.reshape(len(total), -1)[:, effects.group]
    for slope, feature, centre in zip(
        history.slopes, history.features, history.centre, strict=True
    ):
        deviation = feature - np.take_along_axis(centre, before, axis=1)
        total[:, : before.shape[1]] += slope[before] * deviation
    return total


def points_of(chain, states):
    """[variable, cell]: with the leak, or in a first survey the usual occupancy."""
    graph, before, points = chain.graph, states[chain.cells.starts].T, offsets(chain, states)
    leaks = np.take_along_axis((graph.leak + graph.fraction).T, before, axis=1)
    points[:, : before.shape[1]] += leaks + 0.5
    points[:, before.shape[1] :] += chain.factors.usual[:, None]
    return points


def leak_at(point):
    log_odds = (point - GRID_POINTS / 2) / POINTS_PER_LOGIT
    return expit(log_odds.clip(GRID_LOG_ODDS[0], GRID_LOG_ODDS[-1]))


def gated(join, leak, plus, minus, rho_plus, rho_minus, ceiling):
    if join == LOGISTIC:
        effects = minus * np.log(1 - rho_minus) - plus * np.log(1 - rho_plus)
        return ceiling * expit(logit(leak) + effects)
    return ceiling * (1 - (1 - leak) * (1 - rho_plus) ** plus) * (1 - rho_minus) ** minus


def fit(chain, states, phase, target, labels, leak, gate=None, units=None):
    """The log-likelihood of one target in one phase, at the nearest column, for each `leak`."""
    starts, graph = chain.cells.starts, chain.graph
    before, outcome = states[starts], states[starts + 1, target]
    context = graph.fraction[phase, target] + offsets(chain, states)[target, : len(starts)]
    own = leak_at(np.floor(np.reshape(leak, (-1, 1)) + 0.5 + context) + 0.5)
    units = graph.units[phase, target] if units is None else np.array(units)
    counts = (before @ ((np.array(labels) == label) * units / 3) for label in (1, 2))
    gate = chain.likelihood.shared[phase] if gate is None else gate
    chance = gated(chain.likelihood.join, own, *counts, *gate)
    return np.log(np.where(outcome, chance, 1 - chance)) @ (before[:, target] == phase)


def total_fit(chain, states):
    """Of the transitions at their nearest columns, and of the first surveys."""
    graph, count = chain.graph, len(chain.cells.starts)
    first = leak_at(points_of(chain, states)[:, count:])
    total = np.log(np.where(states[chain.cells.ends[count:]].T, first, 1 - first)).sum()
    return total + sum(
        fit(chain, states, phase, i, graph.labels[phase, i], graph.leak[phase, i])[0]
        for phase, i in np.ndindex(graph.leak.shape)
    )


def smooth_fit(chain, target, points, labels=None, units=None, shared=None):
    """[..., cell]: the target's log-likelihood at `points[..., cell]`, with no grid at all."""
    states, starts, graph = states_of(chain), chain.cells.starts, chain.graph
    labels = graph.labels[:, target] if labels is None else labels
    units = graph.units[:, target] if units is None else units
    shared = chain.likelihood.shared if shared is None else shared
    before, phase, chance = states[starts], states[starts, target], leak_at(points)
    counts = ((before * ((labels == label) * units / 3)[phase]).sum(axis=1) for label in (1, 2))
    own = chance[..., : len(starts)]
    own[:] = gated(chain.likelihood.join, own, *counts, *shared[phase].T)
    return np.log(np.where(states[chain.cells.ends, target], chance, 1 - chance))


class OwnDraws:
    """All that one variable has of its own, from its prior, as if it had no `+` parent."""

    def __init__(self, chain, target, count):
        rng, factors, rest = np.random.default_rng(target), chain.factors, deepcopy(chain)
        self.chain, self.target = chain, target
        weights = np.exp(NARROW_LEAK_PRIOR[0])
        self.column = rng.choice(GRID_POINTS, (count, 2), p=weights / weights.sum())
        self.leaks = self.column + rng.uniform(-0.5, 0.5, (count, 2))
        self.loadings = rng.normal(factors.mean, factors.spread, (count, len(factors.mean)))
        self.points = self.loadings @ np.take_along_axis(factors.scores, factors.group, axis=1)
        phase = states_of(chain)[chain.cells.starts, target]
        self.points[:, : len(phase)] += self.leaks[:, phase]
        self.effects = []
        for effects in factors.effects:
            kept, shape = effects.persistence[target], effects.effect.shape[1:]
            effect = rng.standard_t(prior.FREEDOM, (count, *shape)) * effects.scale[target]
            effect[..., 0] /= np.sqrt(1 - kept**2)
            for t in range(1, shape[1]):
                effect[..., t] += kept * effect[..., t - 1]
            self.effects.append(effect.reshape(count, -1))
            self.points += self.effects[-1][:, effects.group]
        for own in (rest.graph.leak, rest.graph.fraction, rest.factors.loadings):
            own[:] = 0
        for effects in rest.factors.effects:
            effects.effect[:] = 0
        self.points += points_of(rest, states_of(chain))[target]

    def log_weights(self, labels=None, units=None, shared=None):
        """[draw]: with `labels[phase, source]` as the target's parents."""
        labels = self.chain.graph.labels[:, self.target] if labels is None else labels
        helped = (labels == 1).any(axis=1).astype(int)
        odds = NARROW_LEAK_PRIOR[helped, self.column] - NARROW_LEAK_PRIOR[0, self.column]
        fits = smooth_fit(self.chain, self.target, self.points, labels, units, shared)
        return odds.sum(axis=1) + fits.sum(axis=1)


def dyad_count(chain, phasing, dyad):
    """The prior count of (forward, backward) labels in appearance and then in survival."""
    one, (alone, any_two, same_two) = prior.ONE_PHASE.reshape(3, 3), prior.PHASINGS[phasing]
    first, second = one[dyad[:2]], one[dyad[2:]]
    if first and second:
        same = dyad[:2] == dyad[2:]
        return prior.LINKED_PAIRS * (any_two * first * second + same_two * first * same)
    variables = len(chain.cells.slot)
    empty = variables / 2 + prior.EMPTY_SHARE * variables * (variables - 1) / 2
    return prior.LINKED_PAIRS * alone * (first + second) / 2 or 1 + max(empty, prior.FEWEST_EMPTY)


DYADS = list(product(range(3), repeat=4))


def order_odds(graph, phase, target, source, label):
    upward = int(graph.level[source] < graph.level[target])
    return graph.order_odds[upward] if (phase, label) == (1, 1) else 1


def normalised(log_weights):
    return np.exp(log_weights - logsumexp(log_weights))


def grid_mean(grid, log_weights):
    return normalised(np.array(log_weights)) @ grid
