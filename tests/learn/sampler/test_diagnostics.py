"""R-hat and Monte Carlo errors, against closed forms and against ArviZ."""

import numpy as np
import pytest
from scipy.signal import lfilter

from pgmpy_ldbn.learn.bayesian.diagnostics import effective_size, monte_carlo_error, r_hat


def autoregression(kept, shape):
    """[chain, batch, edge], with a variance of 1."""
    shocks = np.random.default_rng(0).normal(size=shape)
    shocks[:, 1:] *= np.sqrt(1 - kept**2)
    return lfilter([1], [1, -kept], shocks, axis=1)


def switching(stay, shape):
    """[chain, sweep, edge]: 0s and 1s at even odds, whose autocorrelation is 2 * stay - 1."""
    chances = np.where(np.arange(shape[1]), 1 - stay, 0.5)[:, None]
    return (np.random.default_rng(0).random(shape) < chances).cumsum(axis=1) % 2 * 1.0


@pytest.mark.parametrize("kept", [0, 0.5, 0.9])
def test_the_error_of_an_autoregression_matches_its_closed_form(kept):
    errors = monte_carlo_error(0.5 + 0.1 * autoregression(kept, (4, 2000, 50)))
    assert errors.mean() == pytest.approx(0.1 * np.sqrt((1 + kept) / (1 - kept) / 8000), rel=0.05)


@pytest.mark.parametrize("kept", [0, 0.5, 0.8])
def test_the_error_of_a_short_run_matches_the_scatter_of_its_means(kept):
    batches = 0.5 + 0.1 * autoregression(kept, (4, 30, 4000))
    errors = monte_carlo_error(batches)
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(batches.mean(axis=(0, 1)).std(), rel=0.2)


@pytest.mark.parametrize("batch", [1, 20])
def test_the_effective_size_does_not_depend_on_the_batches(batch):
    batches = switching(0.9, (4, 4000, 50)).reshape(4, -1, batch, 50).mean(axis=2)
    sizes = effective_size(batches.mean(axis=(0, 1)), monte_carlo_error(batches))
    assert sizes.mean() == pytest.approx(16_000 * (1 - 0.8) / (1 + 0.8), rel=0.1)
    assert r_hat(batches) == pytest.approx(1, abs=0.01)


def test_chains_that_are_stuck_apart_count_as_a_handful_of_draws():
    batches = np.repeat([0.0, 0, 1, 1], 20).reshape(4, 20, 1)
    error = monte_carlo_error(batches)
    assert error >= np.std([0, 0, 1, 1]) / 2  # what four independent draws would leave
    assert effective_size(np.array([0.5]), error) <= 4
    assert r_hat(batches) > 1.5


def test_chains_that_all_drift_alike_are_caught_by_their_halves():
    batches = np.tile(np.repeat([0.3, 0.7], 10), (4, 1))[..., None]
    assert r_hat(batches) == pytest.approx(np.sqrt(1 + 0.2**2 * 8 / 7 / 0.21))


@pytest.mark.parametrize("probability", [0, 0.4, 1])
def test_an_edge_that_never_changes_is_settled(probability):
    batches = np.full((4, 20, 1), float(probability))
    error = monte_carlo_error(batches)
    assert r_hat(batches) == pytest.approx(1)
    assert 0 < error < 1e-5
    assert 1e6 < effective_size(batches.mean(axis=(0, 1)), error) < np.inf


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("stay", [0.6, 0.9, 0.98])
def test_they_agree_with_arviz(stay):
    arviz, draws = pytest.importorskip("arviz"), switching(stay, (4, 1000, 5))
    edges = np.moveaxis(draws, 2, 0)
    errors = [arviz.mcse(edge, method="mean") for edge in edges]
    assert monte_carlo_error(draws) == pytest.approx(np.ravel(errors), rel=0.02)
    r_hats = [arviz.rhat(edge, method="split") for edge in edges]
    assert r_hat(draws) == pytest.approx(np.ravel(r_hats), abs=0.002)
