"""Each move is held to a posterior that is enumerated, or integrated on a grid."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from numba import njit
from scipy.special import digamma, expit, gammaln, logit, logsumexp, xlog1py
from scipy.stats import beta, binom, norm
from scipy.stats import t as student
from webs import chain_web, survey_of

from pgmpy_ldbn import EdgeConstraint, Knowledge, LabeledDBN
from pgmpy_ldbn.core.gate import AND, LOGISTIC, PHASES
from pgmpy_ldbn.data.frames import read_survey
from pgmpy_ldbn.data.survey import Layout
from pgmpy_ldbn.learn.bayesian import dyads
from pgmpy_ldbn.learn.bayesian.chain import Chain
from pgmpy_ldbn.learn.bayesian.moves import (
    changes,
    context,
    leaks,
    parent_counts,
    shared,
    trends,
    trophic,
)
from pgmpy_ldbn.learn.bayesian.moves.edges import move_edges
from pgmpy_ldbn.learn.bayesian.moves.hidden import move_hidden
from pgmpy_ldbn.learn.bayesian.moves.strengths import move_strengths
from pgmpy_ldbn.learn.bayesian.problem import Problem
from pgmpy_ldbn.learn.bayesian.state import GRID_LOG_ODDS, PATTERN_STRIDE, STRIDES, grid_leaks
from pgmpy_ldbn.learn.settings import Settings

SHARE = np.array([0, 0.3, 0, 0.7])  # of weak and strong edges


def start_chain(data, covariates=(), cap=21, knowledge=None, parameters=None, join=AND):
    survey = read_survey(data, Layout(covariates=covariates))
    model = LabeledDBN(variables=survey.variables, covariates=covariates, parameters=parameters)
    rules = Settings(knowledge=knowledge or Knowledge()).rules(survey.variables, PHASES, cap)
    return Chain(Problem.of(survey, model, rules), join, np.random.SeedSequence(0))


def offsets(chain, states):
    """[variable, transition]: the context in points, worked out afresh."""
    before, factors, history = states[chain.cells.starts].T, chain.factors, chain.history
    total = factors.loadings.T @ np.take_along_axis(factors.scores, factors.group, axis=1)
    if len(factors.trends.effect):
        total += factors.trends.effect[:, factors.trends.time]
    for slope, feature, centre in zip(
        history.slopes, history.features, history.centre, strict=True
    ):
        total += slope[before] * (feature - np.take_along_axis(centre, before, axis=1))
    return total


def fit(chain, states, phase, target, labels, leak, gate=None, units=None):
    """The log-likelihood of one target in one phase, for each of the leak points `leak`."""
    starts = chain.cells.starts
    before, outcome = states[starts], states[starts + 1, target]
    rho_plus, rho_minus, m = chain.likelihood.shared[phase] if gate is None else gate
    point = np.floor(np.reshape(leak, (-1, 1)) + 0.5 + offsets(chain, states)[target])
    own = expit(GRID_LOG_ODDS[point.clip(0, 95).astype(int)])
    units = chain.graph.units[phase, target] if units is None else np.array(units)
    plus, minus = (before @ ((np.array(labels) == label) * units / 3) for label in (1, 2))
    chance = m * (1 - (1 - own) * (1 - rho_plus) ** plus) * (1 - rho_minus) ** minus
    if chain.likelihood.join == LOGISTIC:
        effects = minus * np.log(1 - rho_minus) - plus * np.log(1 - rho_plus)
        chance = m * expit(logit(own) + effects)
    return np.log(np.where(outcome, chance, 1 - chance)) @ (before[:, target] == phase)


def states_of(chain):
    return chain.cells.states[:, : len(chain.cells.slot)].astype(int)


def total_fit(chain, states):
    graph = chain.graph
    return sum(
        fit(chain, states, phase, i, graph.labels[phase, i], graph.leak[phase, i])[0]
        for phase, i in np.ndindex(graph.leak.shape)
    )


def mirrored(dyad):
    return dyad[1], dyad[0], dyad[3], dyad[2]


def prior_count(dyad, join):
    """For (forward, backward) labels in appearance and then in survival."""
    one = np.array([[0, 0.075, 0.075], [0.075, 0.015, 0.045], [0.075, 0.045, 0.015]])
    first, second = one[dyad[:2]], one[dyad[2:]]
    alone, any_two, same_two = (1, 2, 0.3) if join == AND else (0.01, 0.01, 5)
    if first and second:
        return any_two * first * second + same_two * first * (dyad[:2] == dyad[2:])
    return alone * (first + second) or 1 + dyads.FEWEST_EMPTY


def exact_edge_probabilities(chain, obeys):
    """Over all graphs of three variables, with leaks, strengths and dyad frequencies summed out."""
    states, pairs = states_of(chain), [(0, 1), (0, 2), (1, 2)]
    options = list(product(range(3), repeat=4))
    kinds = sorted({min(dyad, mirrored(dyad)) for dyad in options})
    kind = np.array([kinds.index(min(dyad, mirrored(dyad))) for dyad in options])
    ways = np.bincount(kind)
    alpha = np.array([prior_count(dyad, chain.likelihood.join) for dyad in kinds]) * ways

    choice = np.indices((81, 81, 81)).reshape(3, -1)
    labels, weight = np.zeros((2, 3, 3, choice.shape[1]), np.int8), np.zeros(choice.shape[1])
    for k, (i, j) in enumerate(pairs):
        labels[[0, 0, 1, 1], [i, j, i, j], [j, i, j, i]] = np.array(options)[choice[k]].T
        earlier = (kind[choice[:k]] == kind[choice[k]]).sum(axis=0)
        count = alpha[kind[choice[k]]] + earlier
        weight += gammaln(count + 1) - gammaln(count) - np.log(ways[kind[choice[k]]])
    for phase, target in np.ndindex(2, 3):
        evidence = np.full((3, 3, 3), -np.inf)
        for parents in product(range(3), repeat=3):
            if obeys(phase, target, parents):
                prior, terms = chain.graph.leak_prior[phase, int(1 in parents)], []
                for units in product((1, 3), repeat=3):
                    by_leak = fit(chain, states, phase, target, parents, np.arange(96), units=units)
                    terms.append(by_leak + prior + np.log(SHARE[list(units)]).sum())
                odds = chain.graph.next_parent[phase, : np.count_nonzero(parents)].prod()
                for source in np.flatnonzero(np.equal(parents, 1)) if phase else ():
                    odds *= chain.graph.order_odds[
                        int(chain.graph.level[source] < chain.graph.level[target])
                    ]
                evidence[parents] = logsumexp(terms) + np.log(odds)
        weight += evidence[tuple(labels[phase, target])]
    posterior = np.exp(weight - logsumexp(weight))
    return np.stack([(labels == label) @ posterior for label in (1, 2)], axis=2)


KNOWN = Knowledge(
    required=[("otter", "kelp")],
    forbidden=[("kelp", "otter", "-")],
    constraints=[EdgeConstraint("urchin", ["kelp", "otter"], "+", at_least=1, phase="appearance")],
)


def obeys_known(phase, target, parents):
    """Kelp is 0, the urchin 1 and the otter 2."""
    rules = {(1, 0): parents[2] > 0, (0, 1): 1 in parents}
    return rules.get((phase, target), True) and (target, parents[0]) != (2, 2)


@pytest.mark.parametrize(
    ("options", "obeys"),
    [
        ({}, lambda phase, target, parents: True),
        ({"join": LOGISTIC}, lambda phase, target, parents: True),
        ({"cap": 1}, lambda phase, target, parents: np.count_nonzero(parents) <= 1),
        ({"knowledge": KNOWN}, obeys_known),
    ],
)
def test_edge_probabilities_match_the_enumerated_posterior(options, obeys):
    chain = start_chain(survey_of(chain_web(), 2, 15, seed=3).drop(columns="crab"), **options)
    chain.graph.leak_prior[:] = norm.logpdf(GRID_LOG_ODDS, [[1], [-1]], 2) - np.log(6)
    chain.graph.next_parent[:, :2], chain.graph.order_odds[:] = [[3, 2], [4, 0.5]], (0.6, 1.8)
    arguments = chain.likelihood, chain.cells, chain.graph, chain.problem.graph_rules, chain.scratch
    for _ in range(100_000):
        chain.graph.share[:] = SHARE
        move_edges(chain.rng, *arguments, chain.tally)
        move_strengths(chain.rng, *arguments[:3])
    exact = exact_edge_probabilities(chain, obeys)
    assert ((exact > 0.1) & (exact < 0.9)).sum() >= 3  # or the test would be an easy one
    tolerance = 0.03 if "knowledge" in options else 0.015  # constraints slow the mixing
    assert chain.tally / 100_000 == pytest.approx(exact, abs=tolerance)


def test_hidden_states_match_the_enumerated_posterior():
    data = survey_of(chain_web(), 3, 30).astype(float)
    data.loc[[0, 5, 6], "kelp"] = data.loc[[5, 6, 29], "urchin"] = np.nan
    chain = start_chain(data)
    for _ in range(50):
        chain.sweep()
    assert chain.graph.labels.any()
    cells = tuple(np.argwhere(chain.problem.survey.states < 0).T)
    states, fills, weights = states_of(chain), list(product((0, 1), repeat=6)), []
    for fill in fills:
        states[cells] = fill
        weights.append(total_fit(chain, states) + states[0] @ logit(chain.occupancy))
    exact = np.exp(weights - logsumexp(weights)) @ fills

    arguments = chain.likelihood, chain.cells, chain.graph, chain.history, chain.factors
    arguments += chain.hidden, chain.problem.graph_rules._replace(toggles=0)
    draws = []
    for _ in range(15_000):
        move_hidden(chain.rng, *arguments)
        draws.append(chain.cells.states[cells])
    assert np.mean(draws, axis=0) == pytest.approx(exact, abs=0.025)


@pytest.mark.parametrize("detection", [1, 0.8])
def test_an_edge_with_unseen_ends_matches_the_enumerated_posterior(detection):
    data = survey_of(chain_web(), 2, 8, seed=1).drop(columns="crab").astype(float)
    data.loc[[0, 3], "kelp"] = data.loc[[3, 4], "urchin"] = np.nan
    data["urchin"] = data.urchin.mask((data.urchin == 0) & (data.index > 5), 1)  # few to sum over
    data["otter"] = data.otter.mask(data.index == 4)
    chain = start_chain(data, parameters={"detection": {"urchin": detection}})
    graph, unseen, parents = chain.graph, chain.problem.unseen, (1, 0, 0)
    rules = chain.problem.graph_rules._replace(suspects=np.array([[1, 1, 0, 1]]), toggles=1)
    graph.leak_prior[:] = norm.logpdf(GRID_LOG_ODDS, [[1], [-1]], 2) - np.log(6)
    graph.next_parent[:], graph.order_odds[:], graph.share[:] = 100, (0.6, 1.8), SHARE
    graph.labels[1, 2, 1] = 1  # the urchin has a child of its own
    states, points, weights = states_of(chain), np.arange(96), []
    for fill in product((0, 1), repeat=unseen.sum()):
        states[unseen] = fill
        rest = total_fit(chain, states) - fit(chain, states, 1, 1, (0, 0, 0), graph.leak[1, 1])[0]
        rest += states[[0, 8]].sum(axis=0) @ logit(chain.occupancy)
        rest += xlog1py(states[:, 1] @ chain.problem.survey.misses[:, 1], -detection)
        without = fit(chain, states, 1, 1, (0, 0, 0), points) + graph.leak_prior[1, 0]
        odds = 100 * 1.8 * prior_count((0, 0, 0, 1), AND) / (prior_count((0, 0, 0, 0), AND) + 2)
        with_edge = [
            fit(chain, states, 1, 1, parents, points, units=[k] * 3) + np.log(odds * SHARE[k])
            for k in (1, 3)
        ]
        weights.append(rest + np.array([without, *(with_edge + graph.leak_prior[1, 1])]))
    exact = np.exp(weights - logsumexp(weights)).sum(axis=0)

    arguments = chain.likelihood, chain.cells, graph, chain.history, chain.factors, chain.hidden
    draws = []
    for _ in range(40_000):
        move_hidden(chain.rng, *arguments, rules)
        draws.append((graph.labels[1, 1, 0], graph.leak[1, 1]))
    assert 0.1 < exact[0].sum() < 0.9
    assert np.mean(draws, axis=0)[0] == pytest.approx(1 - exact[0].sum(), abs=0.015)
    assert np.mean(draws, axis=0)[1] == pytest.approx(exact.sum(axis=0) @ points, abs=0.6)


@pytest.fixture
def warm_chain():
    chain = start_chain(survey_of(chain_web(), 2, 40))
    for _ in range(50):
        chain.sweep()
    return chain


def grid_mean(grid, log_weights):
    return np.exp(log_weights - logsumexp(log_weights)) @ grid


@pytest.mark.parametrize("k", [0, 1, 2])
def test_shared_parameters_match_their_integral(warm_chain, k):
    chain, graph, states = warm_chain, warm_chain.graph, states_of(warm_chain)
    chain.likelihood.free[:] = False
    chain.likelihood.free[1, k] = True
    a, b = (
        shared.RHO_PRIOR if k < 2 else np.add(shared.MULTIPLIER_PRIOR, (shared.HEADROOM + 2 * 4, 0))
    )
    grid = beta.ppf(np.linspace(0.001, 0.999, 300), a, b)
    weak = k < 2 and (graph.units[1][graph.labels[1] == k + 1] == 1).any()
    grid, weights = grid[grid > (1 - 0.85**3 if weak else 0.15)], []
    for value in grid:
        gate = np.where(np.arange(3) == k, value, chain.likelihood.shared[1])
        fits = (
            fit(chain, states, 1, i, graph.labels[1, i], graph.leak[1, i], gate) for i in range(4)
        )
        weights.append(sum(fits)[0])
    draws = []
    for _ in range(5000):
        shared.move_shared(chain.rng, chain.likelihood, chain.cells, graph, chain.histogram)
        draws.append(chain.likelihood.shared[1, k])
    assert np.mean(draws) == pytest.approx(grid_mean(grid, np.array(weights)), abs=0.015)


def test_a_history_slope_matches_its_integral(warm_chain):
    chain, states = warm_chain, states_of(warm_chain)
    history = chain.history._replace(slopes=chain.history.slopes[:1])
    draws = []
    for _ in range(30_000):
        context.move_history(chain.rng, chain.likelihood.table, chain.cells, history)
        draws.append(history.slopes[0, 1])
    grid, weights = np.append(0, norm.ppf(np.linspace(0.501, 0.999, 250))), []
    for history.slopes[0, 1] in grid:
        weights.append(total_fit(chain, states) - (np.log(250) if history.slopes[0, 1] else 0))
    assert np.mean(np.equal(draws, 0)) == pytest.approx(
        grid_mean(grid == 0, np.array(weights)), abs=0.03
    )
    assert np.mean(draws) == pytest.approx(grid_mean(grid, np.array(weights)), abs=0.02)


def test_without_data_the_factors_follow_their_prior(warm_chain):
    factors, flat = warm_chain.factors, np.zeros_like(warm_chain.likelihood.table)
    scores, precisions = [], []
    for _ in range(20_000):
        context.move_factors(warm_chain.rng, flat, warm_chain.cells, factors)
        scores.append(factors.scores[0, :2].copy())
        precisions.append(factors.spread**-2)
    assert np.std(scores) == pytest.approx(1, abs=0.05)
    assert np.mean(precisions) * context.LOADING_SCATTER == pytest.approx(1, abs=0.2)


def test_without_data_the_trends_follow_their_prior():
    chain = start_chain(survey_of(chain_web(), 2, 6))
    own, flat = chain.factors.trends, np.zeros_like(chain.likelihood.table)
    steps, scales, kept = [], [], []
    for _ in range(200_000):
        trends.move_trends(chain.rng, flat, chain.cells, own)
        steps.append((own.effect[:, 3] - own.persistence * own.effect[:, 2]) / own.scale)
        scales.append(np.log(own.scale))
        kept.append(own.persistence.copy())
    quantiles = [0.5, 0.75, 0.95]
    assert np.quantile(steps, quantiles) == pytest.approx(student.ppf(quantiles, 3), abs=0.08)
    assert np.mean(scales) == pytest.approx(trends.LOG_SCALE, abs=0.3)
    assert np.std(scales) == pytest.approx(np.hypot(1, trends.LOG_SCALE_SD), abs=0.2)
    assert np.mean(kept) == pytest.approx(trends.PERSISTENCES.mean(), abs=0.01)


def test_the_leak_prior_is_the_posterior_mixture_of_its_shapes(warm_chain):
    graph, shapes = warm_chain.graph, leaks.leak_shapes(AND)
    graph.leak[0], graph.labels[0] = (48, 50, 51, 20), 0
    assert np.exp(shapes).sum(axis=1) == pytest.approx(1, abs=1e-5)
    draws = []
    for _ in range(4000):
        leaks.move_leak_prior(warm_chain.rng, graph, shapes)
        draws.append(np.exp(graph.leak_prior[0, 0]))
    exact = grid_mean(np.exp(shapes[0].T), shapes[0, graph.leak[0]].sum(axis=0))
    assert np.mean(draws, axis=0) == pytest.approx(exact, abs=0.005)


def test_trophic_levels_match_the_enumerated_posterior(warm_chain):
    graph, edges = warm_chain.graph, [(0, 1), (1, 2), (0, 2), (0, 3)]
    graph.labels[:] = 0
    for source, target in edges:
        graph.labels[1, target, source] = 1
    states, weights = [], []
    for discount, *level in product(trophic.DISCOUNTS, *[range(trophic.LEVELS)] * 4):
        factor = np.where(np.less.outer(level, level), 1, discount) * (1 - np.eye(4))
        prior = trophic.NO_ORDER_ODDS if discount == 1 else 1
        weights.append(prior * np.prod([factor[edge] / factor.sum() for edge in edges]))
        states.append([discount, *level])
    draws = []
    for _ in range(20_000):
        trophic.move_trophic_levels(warm_chain.rng, graph)
        draws.append([graph.order_odds[0] / graph.order_odds[1], *graph.level])
    assert np.mean(draws, axis=0) == pytest.approx(np.average(states, 0, weights), abs=0.03)


def test_a_common_count_of_parents_gains_by_its_excess_over_the_binomial(warm_chain):
    graph, shrinkage = warm_chain.graph, parent_counts.SHRINKAGE
    graph.labels[:] = 0
    graph.labels[1] = np.roll(np.eye(4), 1, axis=0)
    draws = []
    for _ in range(20_000):
        parent_counts.move_parent_counts(warm_chain.rng, graph)
        draws.append(np.log(graph.next_parent[1, :2]))
    expected = 4 * binom.pmf([0, 1, 2], 3, 4.5 / 13)
    factors = digamma(shrinkage + np.array([0, 4, 0])) - np.log(shrinkage + expected)
    assert np.mean(draws, axis=0) == pytest.approx(np.diff(factors), abs=0.03)


def test_the_fit_of_a_record_sums_over_the_state_that_it_hides():
    chain = start_chain(survey_of(chain_web(), 2, 20), parameters={"detection": 0.6})
    chain.sweep(30)
    starts, cells = chain.cells.starts, chain.cells
    of_guess = np.exp(chain.likelihood.table[cells.slot, cells.point.clip(0, 95).astype(int)])
    guess, seen = states_of(chain)[starts + 1].T, chain.problem.survey.states[starts + 1].T
    assert (guess != seen).any()
    found = 0.6 * np.where(guess, of_guess, 1 - of_guess)
    expected = np.where(seen, found, 1 - found).ravel()
    assert np.exp(chain.observed_fit()) == pytest.approx(expected, abs=1e-5)


def test_the_running_arrays_stay_true_to_the_state():
    data = survey_of(chain_web(["z"]), 5, 20).astype(float)
    data.iloc[:, 2:6] = data.iloc[:, 2:6].mask(np.random.default_rng(0).random((100, 4)) < 0.2)
    chain = start_chain(pd.DataFrame(data), ("z",))
    for _ in range(300):
        chain.sweep()
    states, graph, problem = states_of(chain), chain.graph, chain.problem
    before, after = states[chain.cells.starts].T, states[chain.cells.starts + 1].T
    parents = np.where(before, *((np.array(STRIDES)[graph.labels] * graph.units)[::-1] @ before))
    slots = (before * len(problem.patterns) + problem.pattern) * PATTERN_STRIDE + parents + after
    point = np.take_along_axis(graph.leak.T, before, axis=1) + 0.5 + offsets(chain, states)
    assert (chain.cells.slot == slots).all()
    assert chain.cells.point == pytest.approx(point, abs=0.01)
    assert (graph.dyad == problem.dyads.codes(graph.labels)).all()
    assert graph.frequency == pytest.approx(
        problem.dyads.counts(graph.dyad, AND) * problem.dyads.share
    )


def test_the_grid_of_leaks_reaches_as_far_as_a_long_survey_can_tell():
    assert grid_leaks(300) == pytest.approx(expit(GRID_LOG_ODDS))
    assert 10**6 * np.log(grid_leaks(10**6)[-1]) == pytest.approx(-1)


def test_a_crowd_of_helpers_gives_way_to_a_certain_leak():
    data = pd.DataFrame(np.random.default_rng(0).random((500, 6)) < 0.7).assign(rock=1)
    chain = start_chain(data, knowledge=Knowledge(required=[(i, "rock", "+") for i in range(6)]))
    chain.escape_traps()
    assert chain.graph.labels.sum() == 6  # required edges stay
    chain.graph.leak[1, 6] -= 60
    chain.cells.point[6] -= 60
    chain.problem.graph_rules.allowed[:, :, 0] = True
    chain.escape_traps()
    assert not chain.graph.labels.any()
    assert chain.graph.leak[1, 6] == 95


def test_a_weak_edge_from_an_ever_present_source_gives_way_to_the_leak():
    data = pd.DataFrame({"fly": np.random.default_rng(0).random(5000) < 0.6, "rock": True})
    chain = start_chain(data)
    graph, rate = chain.graph, chain.graph.leak[0, 0]
    state = chain.cells, graph, chain.problem.graph_rules, len(chain.likelihood.table) // 2, 0, 0
    chain.likelihood.shared[0, 2] = 1
    njit(changes.relabel)(*state, 1, 1, 1)
    changes.set_leak(chain.cells, graph, *state[3:], rate - 4)
    chain.escape_traps()
    assert not graph.labels.any()
    assert graph.leak[0, 0] == rate
