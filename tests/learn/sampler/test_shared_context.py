"""Moves on the scores that all variables read: those of sites, of times and of surveys."""

import numpy as np
import pytest
from chains import (
    normalised,
    offsets,
    points_of,
    set_edges,
    smooth_fit,
    states_of,
    tiny_chain,
    without_data,
)
from scipy.stats import chi2, norm
from scipy.stats import t as student

from benchmarks.calibration import survey_size
from pgmpy_ldbn.learn.bayesian import prior
from pgmpy_ldbn.learn.bayesian.moves.factors import _move_scores, move_factors, share_out_habitat
from pgmpy_ldbn.learn.bayesian.moves.surveys import move_surveys

QUARTILES = np.array([0.25, 0.5, 0.75])


def shares_below(values, bounds):
    return (np.reshape(values, (-1, 1)) < bounds).mean(axis=0)


def test_without_data_the_factors_follow_their_prior():
    chain, rng, draws = without_data(tiny_chain()), np.random.default_rng(0), []
    factors = chain.factors
    for shocks in rng.normal(size=(20_000, *factors.loadings.shape)):
        # An exact draw of the means and loadings, which `move_own` would take long to make.
        factors.mean[:] = rng.normal(0, prior.LOADING_MEAN_SD, len(shocks))
        factors.loadings[:] = factors.mean[:, None] + factors.spread[:, None] * shocks
        move_factors(chain.rng, chain.linear)
        draws.append((factors.scores[:4, :4].copy(), factors.mean.copy(), factors.spread**-2))
    scores, means, precisions = (np.array(each) for each in zip(*draws, strict=True))
    assert scores.std(axis=(0, 2)) == pytest.approx(1, abs=0.05)
    assert means.std(axis=0) / prior.LOADING_MEAN_SD == pytest.approx(1, abs=0.03)
    precisions *= prior.LOADING_SCATTER
    assert precisions.mean(axis=0) == pytest.approx(1, abs=0.2)
    assert shares_below(precisions, chi2.ppf(QUARTILES, 1)) == pytest.approx(QUARTILES, abs=0.02)


@pytest.mark.parametrize("kind", ["sites", "years"])
def test_scores_match_their_integral(kind):
    chain, draws = tiny_chain(), []
    factors, states, own = chain.factors, states_of(chain), chain.problem.design.kinds[kind]
    factors.loadings[own], factors.scores[own] = [(8, -3), (4, 7)], 0
    set_edges(chain, {(1, 1, 0): (1, 3)})
    grid = np.stack(np.meshgrid(*[np.linspace(-5, 5, 61)] * 2), axis=2).reshape(-1, 2)
    shifts, points = grid @ factors.loadings[own], points_of(chain, states)
    fits = sum(smooth_fit(chain, v, points[v] + shifts[:, v, None]) for v in range(2))
    group, groups = factors.group[own.start], factors.groups[own.start]
    density = norm.logpdf(grid).sum(axis=1)
    weights = np.array(
        [normalised(density + fits[:, group == g].sum(axis=1)) for g in range(groups)]
    )
    for _ in range(10_000):
        _move_scores(chain.rng, chain.linear, own.start, own.stop)
        draws.append(factors.scores[own, :groups].T.copy())
    assert np.mean(draws, axis=0) == pytest.approx(weights @ grid, abs=0.04)
    assert np.square(draws).mean(axis=0) == pytest.approx(weights @ grid**2, abs=0.03, rel=0.06)


def test_sharing_out_a_habitat_keeps_its_total_and_matches_the_posterior_of_its_parts():
    chain, rng, draws = tiny_chain(), np.random.default_rng(0), []
    factors, habitat = chain.factors, chain.factors.effects[0]
    total = np.array([(4.0, -3, 1, 0), (5, -1, -2, 2)])
    habitat.effect[..., 0], factors.scores[:2], habitat.scale[:] = total, 0, (2, 3)
    before = offsets(chain, states_of(chain))
    for _ in range(20_000):
        share_out_habitat(chain.rng, factors)
        draws.append((habitat.effect.ravel().copy(), factors.loadings[:2].ravel().copy()))
    assert offsets(chain, states_of(chain)) == pytest.approx(before)

    loadings, scores = rng.normal(0.5, 2, (400_000, 2, 2)), rng.normal(size=(400_000, 2, 4))
    left = total - loadings.transpose(0, 2, 1) @ scores
    weights = normalised(student.logpdf(left / [[2], [3]], prior.FREEDOM).sum(axis=(1, 2)))
    for drawn, exact in zip(zip(*draws, strict=True), (left, loadings), strict=True):
        exact = exact.reshape(len(exact), -1)
        assert np.mean(drawn, axis=0) == pytest.approx(weights @ exact, abs=0.1)
        assert np.abs(drawn).mean(axis=0) == pytest.approx(weights @ abs(exact), abs=0.06)


def survey_draws(chain, count):
    surveys, draws = chain.factors.surveys, []
    for _ in range(count):
        move_surveys(chain.rng, chain.likelihood.table, chain.cells, surveys)
        draws.append(np.append(surveys.shape, surveys.scores))
    return np.split(np.transpose(draws), [1, 2])


def test_without_data_the_surveys_scores_follow_their_prior():
    (size,), (kept,), scores = survey_draws(without_data(tiny_chain(times=3)), 60_000)
    bounds = survey_size(QUARTILES)
    assert shares_below(size, bounds) == pytest.approx(QUARTILES, abs=0.02)
    bounds = QUARTILES * prior.MOST_PERSISTENCE
    assert shares_below(kept, bounds) == pytest.approx(QUARTILES, abs=0.02)
    assert scores.std() == pytest.approx(1, abs=0.02)
    assert np.std((scores[1] - kept * scores[0]) / np.sqrt(1 - kept**2)) == pytest.approx(
        1, abs=0.03
    )
    assert np.mean(scores[3] * scores[2]) == pytest.approx(0, abs=0.06)  # another site


def test_the_surveys_scores_match_their_importance_sampled_posterior():
    chain, rng, count = tiny_chain(variables=3, times=3), np.random.default_rng(0), 200_000
    chain.factors.surveys.scores[:] = 0
    set_edges(chain, {})
    size = survey_size(rng.random(count))
    kept, scores = rng.uniform(0, prior.MOST_PERSISTENCE, count), rng.normal(size=(4, 3, count))
    for t in (1, 2):
        scores[:, t] = kept * scores[:, t - 1] + np.sqrt(1 - kept**2) * scores[:, t]
    scores, points = scores.reshape(12, count), points_of(chain, states_of(chain))
    shifts = (size * scores[chain.cells.ends]).T
    weights = normalised(
        sum(smooth_fit(chain, v, points[v] + shifts).sum(axis=1) for v in range(3))
    )
    drawn = survey_draws(chain, 60_000)
    assert abs(weights @ size - size.mean()) > 0.2  # the data matter
    assert drawn[0].mean() == pytest.approx(weights @ size, abs=0.05)
    assert drawn[1].mean() == pytest.approx(weights @ kept, abs=0.015)
    assert drawn[2].mean(axis=1) == pytest.approx(scores @ weights, abs=0.07)
