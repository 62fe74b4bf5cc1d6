"""Moves on each variable's leaks, loadings and effects, and on the scales of those effects."""

import numpy as np
import pytest
from chains import (
    NARROW_LEAK_PRIOR,
    OwnDraws,
    grid_mean,
    move_context,
    normalised,
    points_of,
    rich_chain,
    set_edges,
    smooth_fit,
    states_of,
    suspect_all,
    tiny_chain,
    without_data,
)
from scipy.special import logsumexp
from scipy.stats import norm
from scipy.stats import t as student

from pgmpy_ldbn.core.gate import AND, LOGISTIC
from pgmpy_ldbn.learn.bayesian import prior
from pgmpy_ldbn.learn.bayesian.moves import linear
from pgmpy_ldbn.learn.bayesian.moves.effects import move_effects
from pgmpy_ldbn.learn.bayesian.state import nearest_point


def own_vector(chain, v):
    graph, factors = chain.graph, chain.factors
    effects = (each.effect[v].ravel() for each in factors.effects)
    return np.hstack([graph.leak[:, v] + graph.fraction[:, v], factors.loadings[:, v], *effects])


def matrix_of(function, inputs, outputs):
    """[output, input], of a linear `function(values, result)`."""
    columns = np.zeros((inputs, outputs), np.float32)
    for unit, column in zip(np.eye(inputs, dtype=np.float32), columns, strict=True):
        function(unit, column)
    return columns.T


def test_spread_is_what_a_step_does_to_the_points_and_gather_is_its_transpose():
    chain = rich_chain()
    chain.sweep(3)
    own, states = chain.linear, states_of(chain)
    linear.prepare(own, chain.problem.graph_rules)
    linear.take_up(own, 1)
    entries, cells = own.step.shape[1], own.change.shape[1]
    spread = matrix_of(lambda *pair: linear.spread(own, *pair), entries, cells)
    gather = matrix_of(lambda *pair: linear.gather(own, *pair), cells, entries)
    assert gather == pytest.approx(spread.T, abs=1e-6)

    own.step[1], before = chain.rng.normal(0, 0.5, entries), points_of(chain, states)[1]
    linear.take_step(own, 1)
    assert points_of(chain, states)[1] - before == pytest.approx(spread @ own.step[1], abs=1e-4)


def test_whiten_and_advance_are_transposes_and_undo_the_curvature_of_the_prior():
    own = without_data(tiny_chain()).linear
    size, unit = own.step.shape[1], np.eye(own.step.shape[1])

    def whiten(values, result):
        result[:] = values
        linear.whiten(own, 0, result)

    root = matrix_of(whiten, size, size)
    advance = matrix_of(lambda p, step: linear.advance(own, 0, p, 1.0, step), size, size)
    force = matrix_of(lambda *pair: linear.add_prior_force(own, 0, *pair, True), size, size)
    assert advance == pytest.approx(root.T, abs=1e-5)
    assert -root @ force @ root.T == pytest.approx(unit, abs=1e-4)


@pytest.mark.parametrize("join", [AND, LOGISTIC])
def test_a_variables_own_context_matches_its_importance_sampled_posterior(join):
    chain, draws = tiny_chain(join), []
    set_edges(chain, {(1, 1, 0): (1, 3), (0, 1, 0): (2, 3)})
    for _ in range(15_000):
        move_context(chain)
        draws.append(own_vector(chain, 1))
    own = OwnDraws(chain, 1, 300_000)
    values, weights = (
        np.hstack([own.leaks, own.loadings, *own.effects]),
        normalised(own.log_weights()),
    )
    centre, width = np.median(values, axis=0), values.std(axis=0)
    assert abs(weights @ (values - centre) / width).max() > 0.5  # the data matter
    for bound in (centre - width / 2, centre, centre + width / 2):
        assert (draws < bound).mean(axis=0) == pytest.approx(weights @ (values < bound), abs=0.03)


def test_without_data_the_own_context_follows_its_prior():
    chain = tiny_chain()
    set_edges(chain, {(1, 1, 0): (1, 3)})
    without_data(chain)
    draws, spells = [], chain.factors.effects[2]
    for _ in range(30_000):
        move_context(chain)
        draws.append((own_vector(chain, 1)[: 2 + len(chain.factors.mean)], spells.effect.copy()))
    own, effect = (np.array(each) for each in zip(*draws, strict=True))
    leaks = [grid_mean(np.arange(96), each) for each in NARROW_LEAK_PRIOR]
    assert own[:, :2].mean(axis=0) == pytest.approx(leaks, abs=0.5)
    assert np.std(own[:, :2] - own[:, :2].round()) == pytest.approx(12**-0.5, abs=0.005)
    assert (own[:, 2:].mean(), own[:, 2:].std()) == pytest.approx((0.5, 2), abs=0.03)
    quantiles = [0.5, 0.75, 0.95]
    for steps in (effect[..., 3] - 0.7 * effect[..., 2], effect[..., 0] * np.sqrt(1 - 0.7**2)):
        exact = student.ppf(quantiles, prior.FREEDOM)
        assert np.quantile(steps / 1.5, quantiles) == pytest.approx(exact, abs=0.08)


def test_fixed_leaks_and_loadings_stay_fixed():
    chain = rich_chain(parameters={"survival": {"kelp": 0.2}})
    covariate = chain.problem.design.kinds["binary"].start
    chain.factors.acts[covariate, 2] = False
    suspect_all(chain)
    chain.sweep(100)
    assert (chain.graph.leak[1, 1], chain.graph.fraction[1, 1]) == (nearest_point(0.2), 0)
    assert np.count_nonzero(chain.graph.fraction) == 7
    assert ((chain.factors.loadings == 0) == ~chain.factors.acts).all()


def test_without_data_the_scales_of_effects_follow_their_prior():
    chain, scales, kept = without_data(tiny_chain(times=3)), [], []
    own, rng = chain.factors.effects[2], np.random.default_rng(0)
    for shocks in rng.standard_t(prior.FREEDOM, (40_000, *own.effect.T.shape)) * 1.0:
        shocks *= own.scale  # an exact draw of the effects, which `move_effects` only stretches
        shocks[0] /= np.sqrt(1 - own.persistence**2)
        for t in (1, 2):
            shocks[t] += own.persistence * shocks[t - 1]
        own.effect[:] = shocks.T
        move_effects(chain.rng, chain.likelihood.table, chain.cells, own)
        scales.append(np.log(own.scale))
        kept.append(own.persistence.copy())
    assert np.mean(scales) == pytest.approx(prior.LOG_SCALE, abs=0.3)
    assert np.std(scales) == pytest.approx(np.hypot(1, prior.LOG_SCALE_SD), abs=0.2)
    assert np.mean(kept) == pytest.approx(prior.PERSISTENCES.mean(), abs=0.01)


@pytest.mark.parametrize("kind", [0, 1, 2], ids=["habitat", "trend", "spell"])
def test_the_size_and_scale_of_effects_match_their_integral(kind):
    """Each variable's effects stay on one ray. The grid is [log size, log scale, log median]."""
    chain, grid = tiny_chain(times=12), np.linspace(-11, 7, 145)
    own, states = chain.factors.effects[kind], states_of(chain)
    own.effect[:] = 0
    rest, left = points_of(chain, states), states[chain.cells.ends].T - 0.5
    for v in range(2):
        sums = np.bincount(own.group, left[v]) + chain.rng.normal(0, 0.3, own.effect[v].size)
        own.effect[v] = sums.reshape(own.effect[v].shape)
    set_edges(chain, {})
    ray, options = own.effect.copy(), prior.PERSISTENCES if kind else np.zeros(1)

    terms = []  # [variable][persistence, log size, log scale]
    for v in range(2):
        points = rest[v] + np.exp(grid)[:, None] * ray[v].ravel()[own.group]
        fits, lags = smooth_fit(chain, v, points).sum(axis=1), np.subtract.outer(grid, grid)
        terms.append([])
        for kept in options:
            first = np.sqrt(1 - kept**2)
            steps = np.append(ray[v, :, 0] * first, ray[v, :, 1:] - kept * ray[v, :, :-1])
            density = (student.logpdf(np.exp(lags)[..., None] * steps, prior.FREEDOM)).sum(axis=2)
            terms[v].append(
                density + len(steps) * lags + len(ray[v]) * np.log(first) + fits[:, None]
            )
    link = norm.logpdf(grid[:, None], grid)
    other = logsumexp(logsumexp(terms[1], axis=(0, 1))[:, None] + link, axis=0)
    other += norm.logpdf(grid, prior.LOG_SCALE, prior.LOG_SCALE_SD)
    exact = normalised(np.array(terms[0]) + logsumexp(link + other, axis=1))

    draws = []
    for _ in range(40_000):
        move_effects(chain.rng, chain.likelihood.table, chain.cells, own)
        draws.append((own.persistence[0], own.effect[0, 0, 0] / ray[0, 0, 0], own.scale[0]))
    kept, size, scale = np.transpose(draws)
    assert kept.mean() == pytest.approx(exact.sum(axis=(1, 2)) @ options, abs=0.01)
    assert np.log(size).mean() == pytest.approx(exact.sum(axis=(0, 2)) @ grid, abs=0.15)
    lag = (exact * np.subtract.outer(grid, grid)).sum()
    assert np.log(size / scale).mean() == pytest.approx(lag, abs=0.02)
