"""A Kalman filter for the features that were not learned: those of new sites and later years."""

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn._compile import compiled
from pgmpy_ldbn.core.context.term import Clues


def track(
    start: tuple[Floats, Floats],
    change: tuple[Floats, Floats],
    elapsed: Ints,
    loadings: Floats,
    clues: Clues | None,
    deviates: Floats,
) -> Floats:
    """[feature, entry]: a draw of each entry's features, given the clues of the earlier ones.

    `start` is their mean and variance. In each of the steps `elapsed` before an entry they are
    multiplied by `change[0]`, and gain the variance `change[1]`. At -1 they start afresh.
    """
    known = clues or np.zeros((2, loadings.shape[1], len(elapsed)))
    arrays = [np.require(a, float, "CW") for a in (*start, *change, loadings, *known)]
    means, covariances = _filter(elapsed.astype(np.int64), *arrays)
    return (means + np.linalg.cholesky(covariances + 1e-12 * np.eye(len(loadings))) @ deviates).T


@compiled
def _filter(
    elapsed: Ints,
    first_mean: Floats,
    first_variance: Floats,
    carry: Floats,
    noise: Floats,
    loadings: Floats,
    precision: Floats,
    weighted_shift: Floats,
) -> tuple[Floats, Floats]:
    size = len(loadings)
    means, covariances = np.zeros((len(elapsed), size)), np.zeros((len(elapsed), size, size))
    # The last column of `belief` is the mean, and the others are the covariance.
    belief, moved, gain = np.zeros((size, size + 1)), np.zeros((size, size + 1)), np.zeros(size)
    for entry in range(len(elapsed)):
        for i, j in np.ndindex(size if entry == 0 or elapsed[entry] < 0 else 0, size + 1):
            belief[i, j] = first_mean[i] if j == size else first_variance[i] * (i == j)
        for _ in range(elapsed[entry]):
            moved[:] = 0
            for i, j, k in np.ndindex(size, size + 1, size):
                moved[i, j] += carry[i, k] * belief[k, j]
            for i, j in np.ndindex(size, size + 1):
                belief[i, j] = moved[i, j] if j == size else noise[i] * (i == j)
            for i, j, k in np.ndindex(size, size, size):
                belief[i, j] += moved[i, k] * carry[j, k]
        for i, j in np.ndindex(size, size):
            means[entry, i], covariances[entry, i, j] = belief[i, size], belief[i, j]

        for variable in range(loadings.shape[1]):
            weight, surprise = precision[variable, entry], weighted_shift[variable, entry]
            spread = 1.0
            for i in range(size):
                gain[i] = 0
                for j in range(size):
                    gain[i] += belief[i, j] * loadings[j, variable]
                spread += weight * gain[i] * loadings[i, variable]
                surprise -= weight * belief[i, size] * loadings[i, variable]
            for i in range(size):
                belief[i, size] += gain[i] * surprise / spread
                for j in range(size):
                    belief[i, j] -= gain[i] * gain[j] * weight / spread
    return means, covariances
