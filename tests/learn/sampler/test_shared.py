"""Moves on what all variables share: rhos, ceilings, strengths and history slopes."""

from itertools import product

import numpy as np
import pytest
from chains import (
    fit,
    grid_mean,
    normalised,
    points_of,
    set_edges,
    smooth_fit,
    states_of,
    tiny_chain,
    warm_chain,
)
from scipy.special import betaln
from scipy.stats import beta, norm

from pgmpy_ldbn.core.gate import AND, LOGISTIC
from pgmpy_ldbn.learn.bayesian import prior
from pgmpy_ldbn.learn.bayesian.cells import cell_chances
from pgmpy_ldbn.learn.bayesian.moves.history import move_history
from pgmpy_ldbn.learn.bayesian.moves.shared import move_shared
from pgmpy_ldbn.learn.bayesian.moves.strengths import swap_strengths


@pytest.mark.parametrize("k", [0, 1, 2])
def test_shared_parameters_match_their_integral(k):
    chain = warm_chain()
    graph, states, least = chain.graph, states_of(chain), prior.LEAST_RHO[AND]
    chain.likelihood.free[:] = False
    chain.likelihood.free[1, k] = True
    a, b = prior.RHO[AND] if k < 2 else np.add(prior.MULTIPLIER, (prior.HEADROOM + 2 * 4, 0))
    grid = beta.ppf(np.linspace(0.001, 0.999, 300), a, b)
    weak = k < 2 and (graph.units[1][graph.labels[1] == k + 1] == 1).any()
    grid, weights, draws = grid[grid > (1 - (1 - least) ** 3 if weak else least)], [], []
    for value in grid:
        gate = np.where(np.arange(3) == k, value, chain.likelihood.shared[1])
        fits = (
            fit(chain, states, 1, i, graph.labels[1, i], graph.leak[1, i], gate) for i in range(4)
        )
        weights.append(sum(fits)[0])
    for _ in range(5000):
        move_shared(chain.rng, chain.likelihood, chain.cells, graph, chain.histogram)
        draws.append(chain.likelihood.shared[1, k])
    assert np.mean(draws) == pytest.approx(grid_mean(grid, weights), abs=0.015)


def test_a_history_slope_matches_its_integral():
    chain, draws = warm_chain(), []
    states, history = states_of(chain), chain.history._replace(slopes=chain.history.slopes[:1])
    for _ in range(30_000):
        move_history(chain.rng, chain.likelihood.table, chain.cells, history)
        draws.append(history.slopes[0, 1])
    grid, weights = np.append(0, norm.ppf(np.linspace(0.501, 0.999, 250), 0, prior.SLOPE_SD)), []
    for history.slopes[0, 1] in grid:
        fits = (smooth_fit(chain, v, own).sum() for v, own in enumerate(points_of(chain, states)))
        weights.append(sum(fits) - (np.log(250) if history.slopes[0, 1] else 0))
    assert np.mean(np.equal(draws, 0)) == pytest.approx(grid_mean(grid == 0, weights), abs=0.03)
    assert np.mean(draws) == pytest.approx(grid_mean(grid, weights), abs=0.02)


def swaps(chain, count):
    """[draw, (whether each of two edges is weak, the share of weak edges, whether it swapped)]."""
    graph, draws = chain.graph, []
    for _ in range(count):
        before = graph.units.copy()
        swap_strengths(chain.rng, chain.likelihood, chain.cells, graph)
        weak = graph.units[(0, 1), (0, 1), (1, 0)] == 1
        draws.append((*weak, graph.share[1], (graph.units != before).any()))
    return np.array(draws)


@pytest.mark.parametrize("join", [AND, LOGISTIC])
def test_weak_and_strong_edges_that_fit_alike_have_their_prior_odds(join):
    chain, sizes = tiny_chain(join), np.array([(0.35, 0.3), (0.4, 0.32)])
    chain.likelihood.shared[:, :2] = 1 - np.exp(-sizes)
    set_edges(chain, {(1, 1, 0): (1, 3), (0, 0, 1): (2, 3)})
    chances, (a, b) = cell_chances(chain.likelihood.table, chain.cells), prior.WEAK_SHARE
    # Swaps triple the sizes, so these are densities of their logarithms. Two rhos have no edge.
    powers, weights = np.array(list(product(range(4), (0, 1), (0, 1), range(4)))), []
    for power in powers:
        size, weak = sizes.ravel() * 3.0**power, power[1:3].sum()
        density = (beta.logpdf(-np.expm1(-size), *prior.RHO[join]) - size + np.log(size)).sum()
        unlike = 4 * np.log(size).var() / (3 * prior.EFFECT_SPREAD**2) * (join == LOGISTIC)
        weights.append(density - 3 * np.log1p(unlike) + betaln(a + weak, b + 2 - weak))
    exact = normalised(np.array(weights)) @ powers[:, 1:3]
    draws = swaps(chain, 80_000)
    assert ((exact > 0.1) & (exact < 0.9)).all()
    assert draws[:, :2].mean(axis=0) == pytest.approx(exact, abs=0.015)
    for weak in (0, 2):
        drawn = draws[(draws[:, :2].sum(axis=1) == weak) & (draws[:, 3] == 1), 2]
        assert drawn.mean() == pytest.approx((a + weak) / (a + b + 2), abs=0.015)
    for _ in range(200):
        swaps(chain, 1)
        assert cell_chances(chain.likelihood.table, chain.cells) == pytest.approx(chances, abs=1e-5)


@pytest.mark.parametrize(
    ("other_units", "rho"), [(3, 0.7), (1, 0.3)], ids=["mixed strengths", "too slight if strong"]
)
def test_strengths_are_swapped_only_where_the_prior_allows(other_units, rho):
    chain = tiny_chain()
    chain.likelihood.shared[:, :2] = (0.7, 0.7), (rho, 0.7)
    set_edges(chain, {(1, 1, 0): (1, 1), (1, 0, 1): (1, other_units)})
    assert swaps(chain, 200)[:, 1].all()
    assert chain.likelihood.shared[1, 0] == rho
