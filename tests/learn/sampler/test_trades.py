"""Moves on edges and rhos that the context absorbs, against answers with it integrated out."""

from itertools import product

import numpy as np
import pytest
from chains import (
    SHARE,
    OwnDraws,
    dyad_count,
    grid_mean,
    move_context,
    normalised,
    order_odds,
    points_of,
    set_edges,
    start_chain,
    states_of,
    suspect_all,
    tiny_chain,
)
from scipy.special import logsumexp
from scipy.stats import beta
from webs import chain_web, survey_of

from pgmpy_ldbn import EdgeConstraint, Knowledge
from pgmpy_ldbn.core.gate import AND, LOGISTIC
from pgmpy_ldbn.learn.bayesian import prior
from pgmpy_ldbn.learn.bayesian.moves.absorbing import after_change, before_change, settle
from pgmpy_ldbn.learn.bayesian.moves.linear import prepare
from pgmpy_ldbn.learn.bayesian.moves.trades import trade_edges, trade_rhos

EDGE_STATES = (0, 3), (1, 1), (1, 3), (2, 1), (2, 3)  # as (label, units)
PLACES = (0, 0, 1), (0, 1, 0), (1, 0, 1), (1, 1, 0)  # in the order of a dyad
DISCOUNT = np.array([[[0, 1.5], [0.5, 0]], [[0, 2.0], [0.0, 0]]])  # raised, so edges are common
RHOS = np.array([(0.8, 0.3), (0.7, 0.85)])  # no weak `-` edge acts enough in appearance


def features(labels, units):
    """Of `[graph, place]`: each edge, each weak one, and each two at once."""
    there = labels > 0
    pairs = (there[:, :, None] & there[:, None]).reshape(len(labels), -1)
    return np.hstack([labels == 1, labels == 2, there & (units == 1), pairs])


def exact_features(chain, options=EDGE_STATES):
    evidence = {}
    for target in range(2):
        own = OwnDraws(chain, target, 100_000)
        for states in product(options, repeat=2):
            labels, units = np.transpose(states)[..., None] * np.eye(2, dtype=int)[1 - target]
            evidence[target, states] = logsumexp(own.log_weights(labels, units))
    graphs, weights = list(product(options, repeat=4)), []
    for states in graphs:
        odds = dyad_count(chain, chain.graph.phasing[0], tuple(label for label, _ in states))
        for place, (label, units) in zip(PLACES, states, strict=True):
            if label:
                effect = 1 - (1 - RHOS[place[0], label - 1]) ** (units / 3)
                odds *= SHARE[units] * (effect >= prior.LEAST_RHO[chain.likelihood.join])
                odds *= np.exp(DISCOUNT[place]) * order_odds(chain.graph, *place, label)
        fit = evidence[0, states[::2]] + evidence[1, states[1::2]]
        weights.append(np.log(odds) + fit if odds else -np.inf)
    return normalised(np.array(weights)) @ features(*np.moveaxis(graphs, 2, 0))


@pytest.mark.parametrize("join", [AND, LOGISTIC])
def test_traded_edges_match_the_posterior_with_the_context_integrated_out(join):
    chain, draws = tiny_chain(join), []
    chain.likelihood.shared[:, :2], chain.graph.phasing[0] = RHOS, 0
    set_edges(chain, {})
    rules, where = chain.problem.discounted(DISCOUNT).graph_rules, tuple(np.transpose(PLACES))
    suspects = [(*p, *rest) for p in PLACES for rest in product((1, 2), range(3), range(2))]
    suspects = np.array(suspects)
    for _ in range(12_000):
        move_context(chain)
        trade_edges(chain.rng, chain.linear, rules, suspects, 60)
        draws.append((chain.graph.labels[where], chain.graph.units[where]))
    exact = exact_features(chain)
    assert ((exact[:8] > 0.1) & (exact[:8] < 0.9)).sum() >= 4  # or the test would be an easy one
    assert features(*np.swapaxes(draws, 0, 1)).mean(axis=0) == pytest.approx(exact, abs=0.03)


def test_required_edges_are_reweighed_by_their_posterior():
    """Elsewhere edges take their strengths mostly by going and coming back."""
    chain, draws = tiny_chain(), []
    chain.likelihood.shared[:, :2] = RHOS
    set_edges(chain, dict.fromkeys(PLACES, (1, 3)))
    rules, where = chain.problem.graph_rules, tuple(np.transpose(PLACES))
    rules.allowed[:, :, 0] = 0
    suspects = np.array([(*place, 1, 1, both) for place in PLACES for both in range(2)])
    for _ in range(6000):
        move_context(chain)
        trade_edges(chain.rng, chain.linear, rules, suspects, 60)
        draws.append((chain.graph.labels[where], chain.graph.units[where]))
    exact = exact_features(chain, [(1, 1), (1, 3)])
    assert features(*np.swapaxes(draws, 0, 1)).mean(axis=0) == pytest.approx(exact, abs=0.03)


@pytest.mark.parametrize("join", [AND, LOGISTIC])
def test_the_context_absorbs_a_change_of_parents_and_its_reverse_undoes_that(join):
    chain = tiny_chain(join)
    old, new = {(0, 1, 0): (2, 1)}, {(0, 1, 0): (1, 3), (1, 1, 0): (1, 3)}
    set_edges(chain, old)
    points, odds = [chain.cells.point[1].copy()], []
    for edges in (new, old):
        before = before_change(chain.linear, 1)
        set_edges(chain, edges)
        odds.append(after_change(chain.linear, 1) - before)
        settle(chain.linear, 1, True)
        points.append(chain.cells.point[1].copy())
    assert (points[1] - points[0]).mean() < -0.3  # it makes room for the help
    assert points[2] == pytest.approx(points[0], abs=1e-3)
    assert odds[1] == pytest.approx(-odds[0], abs=1e-3)


def test_trades_obey_the_rules():
    knowledge = Knowledge(
        required=[("otter", "kelp", "+")],
        forbidden=[("urchin", "otter")],
        constraints=[EdgeConstraint("urchin", ["kelp", "otter"], "+", at_most=1)],
    )
    chain = start_chain(survey_of(chain_web(), 2, 10), cap=2, knowledge=knowledge)
    chain.sweep()
    prepare(chain.linear, chain.problem.graph_rules)
    suspect_all(chain)
    rules, labels = (
        chain.problem.discounted(np.full((2, 4, 4), 3.0)).graph_rules,
        chain.graph.labels,
    )
    first, draws = labels.copy(), []
    for _ in range(300):
        trade_edges(chain.rng, chain.linear, rules, chain.suspects[0], 20)
        draws.append(labels.copy())
    draws = np.array(draws)
    kelp, urchin, otter = map(chain.problem.survey.variables.index, ("kelp", "urchin", "otter"))
    assert (draws[:, 1, kelp, otter] == 1).all()
    assert not draws[:, :, otter, urchin].any()
    assert (draws[:, :, urchin] == first[:, urchin]).all()
    assert np.count_nonzero(draws, axis=3).max() == 2
    assert chain.cells.point == pytest.approx(points_of(chain, states_of(chain)), abs=0.01)


@pytest.mark.parametrize("join", [AND, LOGISTIC])
def test_traded_rhos_match_their_integral(join):
    """They stay on one ray, along which the likeness of logistic effects does not change."""
    chain, sizes = tiny_chain(join), np.array([(1.2, 0.9), (1.5, 1.0)])
    chain.likelihood.shared[:, :2] = 1 - np.exp(-sizes)
    set_edges(chain, {(0, 1, 0): (1, 3), (1, 1, 0): (1, 1), (1, 0, 1): (2, 3)})
    least = -np.log(1 - prior.LEAST_RHO[join]) / min(sizes.min(), sizes[1, 0] / 3)
    bounds, own = (
        np.linspace(np.log(least), 1.5, 25),
        [OwnDraws(chain, v, 15_000) for v in range(2)],
    )
    grid, weights, draws = (bounds[1:] + bounds[:-1]) / 2, [], []
    for stretch in grid:
        shared, size = chain.likelihood.shared.copy(), sizes * np.exp(stretch)
        shared[:, :2] = 1 - np.exp(-size)
        density = (beta.logpdf(shared[:, :2], *prior.RHO[join]) - size + np.log(size)).sum()
        weights.append(density + sum(logsumexp(each.log_weights(shared=shared)) for each in own))
    for _ in range(10_000):
        move_context(chain)
        trade_rhos(chain.rng, chain.linear, chain.problem.graph_rules)
        draws.append(np.log(-np.log(1 - chain.likelihood.shared[0, 0]) / sizes[0, 0]))
    mean = grid_mean(grid, weights)
    assert np.mean(draws) == pytest.approx(mean, abs=0.03)
    assert np.std(draws) == pytest.approx(np.sqrt(grid_mean((grid - mean) ** 2, weights)), abs=0.02)


def test_a_fixed_rho_is_not_traded():
    chain = start_chain(survey_of(chain_web(), 2, 20), parameters={"rho_plus": 0.8})
    chain.sweep(5)
    before = chain.likelihood.shared.copy()
    for _ in range(50):
        trade_rhos(chain.rng, chain.linear, chain.problem.graph_rules)
    assert (chain.likelihood.shared[:, 0] == 0.8).all()
    assert (chain.likelihood.shared[:, 1] != before[:, 1]).all()
