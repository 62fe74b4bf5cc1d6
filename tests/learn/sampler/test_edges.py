"""The scan over edges and the graph's learned priors, each held to an enumerated posterior."""

from itertools import product

import numpy as np
import pytest
from chains import (
    DYADS,
    LEAK_PRIOR,
    SHARE,
    dyad_count,
    fit,
    grid_mean,
    normalised,
    order_odds,
    set_edges,
    start_chain,
    states_of,
    warm_chain,
)
from scipy.special import gammaln, logsumexp
from webs import chain_web, survey_of

from pgmpy_ldbn import EdgeConstraint, Knowledge
from pgmpy_ldbn.core.gate import AND, LOGISTIC
from pgmpy_ldbn.learn.bayesian import prior
from pgmpy_ldbn.learn.bayesian.moves.crowds import move_crowd
from pgmpy_ldbn.learn.bayesian.moves.edges import move_edges
from pgmpy_ldbn.learn.bayesian.moves.leaks import move_leak_prior
from pgmpy_ldbn.learn.bayesian.moves.phasing import move_phasing
from pgmpy_ldbn.learn.bayesian.moves.strengths import move_strengths
from pgmpy_ldbn.learn.bayesian.moves.trophic import move_trophic_levels

DISCOUNT = np.random.default_rng(0).uniform(-1, 0, (2, 3, 3))
MORE_LINKS = 40  # on the prior counts of dyads with edges, so that those come and go often


def mirrored(dyad):
    return dyad[1], dyad[0], dyad[3], dyad[2]


def log_dyads(chain, phasing, choice, more_links=1):
    """Of `choice[pair, graph]` among DYADS, with their frequencies summed out."""
    kinds = sorted({min(dyad, mirrored(dyad)) for dyad in DYADS})
    kind = np.array([kinds.index(min(dyad, mirrored(dyad))) for dyad in DYADS])
    ways, chosen = np.bincount(kind), kind[choice]
    alpha = np.array([dyad_count(chain, phasing, dyad) for dyad in kinds]) * ways
    alpha[1:] *= more_links
    total = gammaln(alpha.sum()) - gammaln(alpha.sum() + len(choice))
    for k, own in enumerate(chosen):
        total += np.log((alpha[own] + (chosen[:k] == own).sum(axis=0)) / ways[own])
    return total


def exact_edge_probabilities(chain, obeys):
    """Over all graphs of three variables, with leaks, strengths and dyad frequencies summed out."""
    states, graph, choice = states_of(chain), chain.graph, np.indices((81, 81, 81)).reshape(3, -1)
    labels = np.zeros((2, 3, 3, choice.shape[1]), np.int8)
    for k, (i, j) in enumerate([(0, 1), (0, 2), (1, 2)]):
        labels[[0, 0, 1, 1], [i, j, i, j], [j, i, j, i]] = np.array(DYADS)[choice[k]].T
    weight = log_dyads(chain, graph.phasing[0], choice, MORE_LINKS)
    for phase, target in np.ndindex(2, 3):
        evidence = np.full((3, 3, 3), -np.inf)
        for parents in product(range(3), repeat=3):
            if obeys(phase, target, parents) and not parents[target]:
                leak_prior, terms = LEAK_PRIOR[int(1 in parents)], []
                for units in product((1, 3), repeat=3):
                    by_leak = fit(chain, states, phase, target, parents, np.arange(96), units=units)
                    terms.append(by_leak + leak_prior + np.log(SHARE[list(units)]).sum())
                evidence[parents] = logsumexp(terms) + sum(
                    DISCOUNT[phase, target, j] + np.log(order_odds(graph, phase, target, j, label))
                    for j, label in enumerate(parents)
                    if label
                )
        weight += evidence[tuple(labels[phase, target])]
    return np.stack([(labels == label) @ normalised(weight) for label in (1, 2)], axis=2)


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
    ids=["gate", "logistic", "cap", "knowledge"],
)
@pytest.mark.parametrize("crowds", [False, True])
def test_edge_probabilities_match_the_enumerated_posterior(options, obeys, crowds):
    chain = start_chain(survey_of(chain_web(), 2, 15, seed=3).drop(columns="crab"), **options)
    graph, rules = chain.graph, chain.problem.discounted(DISCOUNT).graph_rules
    graph.leak_prior[:], graph.order_odds[:], graph.phasing[0] = LEAK_PRIOR, (0.6, 1.8), 0
    rules.dyad_counts[:, 1:] *= MORE_LINKS
    graph.fraction[:] = np.linspace(-0.4, 0.4, 3)
    chain.likelihood.shared[:, :2] = (0.8, 0.65), (0.7, 0.85)  # even a weak edge acts enough
    edges = map(tuple, np.argwhere(chain.problem.first_graph))
    set_edges(chain, {edge: (chain.problem.first_graph[edge], 3) for edge in edges})
    arguments, sweeps = (chain.rng, chain.likelihood, chain.cells, graph), 40_000
    for _ in range(sweeps):
        graph.share[:] = SHARE
        move_edges(*arguments, rules, chain.scratch, chain.tally)
        move_strengths(*arguments)
        graph.share[:] = SHARE
        for _ in range(3 * crowds):
            move_crowd(*arguments, rules)
    exact = exact_edge_probabilities(chain, obeys)
    assert ((exact > 0.1) & (exact < 0.9)).sum() >= 3  # or the test would be an easy one
    tolerance = 0.03 if "knowledge" in options else 0.015  # constraints slow the mixing
    assert chain.tally / sweeps == pytest.approx(exact, abs=tolerance)


@pytest.mark.parametrize(
    "dyads",
    [
        [(0, 0, 0, 0)] * 3,
        [(1, 2, 1, 2), (2, 1, 2, 1), (0, 0, 0, 0)],
        [(1, 0, 1, 0), (0, 0, 0, 1), (0, 0, 1, 0)],
        [(1, 0, 2, 0), (0, 2, 0, 2), (0, 1, 0, 1)],
    ],
)
def test_the_phasing_matches_its_enumerated_posterior(dyads):
    chain, edges = start_chain(survey_of(chain_web(), 2, 15).drop(columns="crab")), {}
    for (i, j), dyad in zip([(0, 1), (0, 2), (1, 2)], dyads, strict=True):
        places = (0, i, j), (0, j, i), (1, i, j), (1, j, i)
        edges |= {place: (label, 3) for place, label in zip(places, dyad, strict=True)}
    set_edges(chain, edges)
    graph, choice, draws = chain.graph, np.array([DYADS.index(dyad) for dyad in dyads]), []
    for _ in range(6000):
        move_phasing(chain.rng, graph, chain.problem.graph_rules)
        draws.append(graph.phasing[0])
    exact = normalised([log_dyads(chain, k, choice) for k in range(len(prior.PHASINGS))])
    assert np.bincount(draws, minlength=len(exact)) / 6000 == pytest.approx(exact, abs=0.02)
    counts = chain.problem.dyads.counts(graph.dyad, graph.phasing[0])
    assert graph.frequency == pytest.approx(counts * chain.problem.dyads.share)


def test_the_leak_prior_is_the_posterior_mixture_of_its_shapes():
    chain, shapes = warm_chain(), prior.leak_shapes(AND)
    graph, draws = chain.graph, []
    graph.leak[0], graph.labels[0] = (48, 50, 51, 20), 0
    assert np.exp(shapes).sum(axis=1) == pytest.approx(1, abs=1e-5)
    for _ in range(4000):
        move_leak_prior(chain.rng, graph, shapes)
        draws.append(np.exp(graph.leak_prior[0, 0]))
    exact = grid_mean(np.exp(shapes[0].T), shapes[0, graph.leak[0]].sum(axis=0))
    assert np.mean(draws, axis=0) == pytest.approx(exact, abs=0.005)


def test_trophic_levels_match_the_enumerated_posterior():
    chain, edges = warm_chain(), [(0, 1), (1, 2), (0, 2), (0, 3)]
    set_edges(chain, {(1, target, source): (1, 3) for source, target in edges})
    graph, states, weights, draws = chain.graph, [], [], []
    for penalty, *level in product(prior.DISORDER, *[range(prior.LEVELS)] * 4):
        factor = np.where(np.less.outer(level, level), 1, penalty) * (1 - np.eye(4))
        odds = prior.NO_ORDER_ODDS if penalty == 1 else 1
        weights.append(odds * np.prod([factor[edge] / factor.sum() for edge in edges]))
        states.append([penalty, *level])
    for _ in range(20_000):
        move_trophic_levels(chain.rng, graph, prior.LEVELS)
        draws.append([graph.order_odds[0] / graph.order_odds[1], *graph.level])
    assert np.mean(draws, axis=0) == pytest.approx(np.average(states, 0, weights), abs=0.03)
