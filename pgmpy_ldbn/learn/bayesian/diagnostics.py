"""R-hat and the effective sample size of each edge, from the means of batches of sweeps."""

import numpy as np

from pgmpy_ldbn._arrays import Floats

# An edge that is nearly sure, or nearly out, has almost no variance to compare its error with. It
# is judged as an edge of probability 0.2 would be.
_LEAST_VARIANCE = 0.16
_SLIGHT_DRIFT = 0.002  # it changes the chance of a record by 0.2%


def r_hat(batches: Floats) -> Floats:
    """[edge]: split R-hat, from `batches[chain, batch, edge]`.

    An edge is there or not, so the mean of its draws gives their variance too.
    """
    means = _halves(batches).mean(axis=1)
    within = (means * (1 - means)).mean(axis=0).clip(min=_LEAST_VARIANCE)
    return np.sqrt(1 + means.var(axis=0, ddof=1) / within)


def monte_carlo_error(batches: Floats) -> Floats:
    """[edge]: of the mean, by Geyer's initial monotone sequence over the split chains."""
    halves = _halves(batches)
    count, length, _ = halves.shape
    means = halves.mean(axis=1, keepdims=True)
    spectrum = abs(np.fft.rfft(halves - means, 2 * length, axis=1)) ** 2
    covariance = np.fft.irfft(spectrum, axis=1)[:, :length].mean(axis=0) / length
    variance = covariance[0] + means[:, 0].var(axis=0, ddof=1) + 1e-12
    correlation = 1 - (covariance[0] * length / (length - 1) - covariance) / variance
    correlation[0] = 1
    pairs = np.minimum.accumulate(correlation[:-1:2] + correlation[1::2]).clip(min=0)
    return np.sqrt(variance * (2 * pairs.sum(axis=0) - 1).clip(min=1) / (count * length))


def effective_size(probability: Floats, error: Floats) -> Floats:
    """[edge]: how many independent draws would leave this error."""
    return (probability * (1 - probability)).clip(min=_LEAST_VARIANCE) / error**2


def is_drifting(fits: Floats) -> bool:
    """Whether `fits[chain, draw]`, log-likelihoods per record, still move beyond doubt.

    With no edge in doubt, nothing else would keep the context from being used half-learned.
    """
    early, late = np.split(fits, 2, axis=1)
    return bool(abs(late.mean() - early.mean()) > _SLIGHT_DRIFT + late.std(axis=1).mean() / 2)


def _halves(batches: Floats) -> Floats:
    return np.concatenate(np.split(batches, 2, axis=1))
