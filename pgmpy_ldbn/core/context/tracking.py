"""A Kalman filter for the features that were not learned: those of new sites and later years."""

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints, as_kernel_input
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.core.context.term import Clues


def track(
    mean: Floats,
    sd: Floats,
    carry: Floats,
    noise: Floats,
    begins: Bools,
    elapsed: Ints,
    coefficients: Floats,
    clues: Clues | None,
    deviates: Floats,
) -> Floats:
    """[feature, variable or 1, entry]: a draw of each entry, given the clues of the earlier ones.

    Where a series `begins`, features have this `mean` and `sd`, each [feature, variable or 1]. In
    each step `elapsed` before an entry, `carry` multiplies them and they gain this much `noise`.
    A first survey's clue comes before those steps. `deviates` are [feature, series, entry or 1].
    """
    known = np.zeros((4, coefficients.shape[1], len(elapsed))) if clues is None else clues
    carry = np.broadcast_to(carry, (len(sd), *sd.shape))
    arrays = mean, sd, carry, noise, coefficients[..., 0], known, deviates
    return _track(begins, elapsed.astype(np.int64), *(as_kernel_input(a, float) for a in arrays))


@compiled
def _track(
    begins: Bools,
    elapsed: Ints,
    first_mean: Floats,
    first_sd: Floats,
    carry: Floats,
    noise: Floats,
    loadings: Floats,
    clues: Floats,
    deviates: Floats,
) -> Floats:
    size, series = first_mean.shape
    drawn = np.zeros((size, series, len(elapsed)))
    gain = np.zeros(size)
    root = np.zeros((size, size))
    # The last column of `belief` is the mean, and the others are the covariance.
    belief, moved = np.zeros((size, size + 1)), np.zeros((size, size + 1))
    for b, entry in np.ndindex(series, len(elapsed)):
        for i, j in np.ndindex(size * begins[entry], size + 1):
            belief[i, j] = first_mean[i, b] if j == size else first_sd[i, b] ** 2 * (i == j)
        _learn(belief, gain, loadings, clues[2, :, entry], clues[3, :, entry], b, series)
        for _ in range(elapsed[entry]):
            moved[:] = 0
            for i, j, k in np.ndindex(size, size + 1, size):
                moved[i, j] += carry[i, k, b] * belief[k, j]
            for i, j in np.ndindex(size, size + 1):
                belief[i, j] = moved[i, j] if j == size else noise[i, b] ** 2 * (i == j)
            for i, j, k in np.ndindex(size, size, size):
                belief[i, j] += moved[i, k] * carry[j, k, b]

        for i in range(size):  # by Cholesky's root, which LAPACK refuses where a variance is 0
            drawn[i, b, entry] = belief[i, size]
            for j in range(i + 1):
                rest = belief[i, j]
                for k in range(j):
                    rest -= root[i, k] * root[j, k]
                root[i, j] = np.sqrt(max(rest, 1e-18)) if i == j else rest / root[j, j]
                drawn[i, b, entry] += root[i, j] * deviates[j, b, entry % deviates.shape[2]]
        _learn(belief, gain, loadings, clues[0, :, entry], clues[1, :, entry], b, series)
    return drawn


@compilable
def _learn(
    belief: Floats,
    gain: Floats,
    loadings: Floats,
    precision: Floats,
    weighted_shift: Floats,
    b: int,
    series: int,
) -> None:
    """Update series b's belief with the clues of its variables."""
    size = len(belief)
    for variable in range(b, loadings.shape[1], series):
        weight, surprise, spread = precision[variable], weighted_shift[variable], 1.0
        if not weight:
            continue
        for i in range(size):
            gain[i] = 0
            for j in range(size):
                gain[i] += belief[i, j] * loadings[j, variable]
            spread += weight * gain[i] * loadings[i, variable]
            surprise -= weight * belief[i, size] * loadings[i, variable]
        for i in range(size):
            belief[i, size] += gain[i] * surprise / spread
            for j in range(size):
                belief[i, j] -= gain[i] * gain[j] * (weight / spread)
