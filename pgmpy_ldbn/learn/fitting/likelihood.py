"""The likelihood of a graph's parameters, maximised with SciPy.

Each parameter x is on the log-odds scale. Each of the gate's four inputs is then a function of one
sum of the terms x, log(sigmoid(x)) and log(sigmoid(-x)), so one sparse matrix holds the model.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn.core.gate import gate

LEAK, HELP, HARM, MULTIPLIER = range(4)  # the gate's inputs
ITSELF, LOG_SUCCESS, LOG_FAILURE = range(3)  # a parameter's terms
BOUND = 14.0
_TINY = 1e-30


class Prior(NamedTuple):
    """By parameter: successes * log p + failures * log(1 - p) - precision * x^2 / 2."""

    successes: Floats
    failures: Floats
    precision: Floats


@dataclass(frozen=True, eq=False)
class GateLikelihood:
    response: tuple[int, bool, bool]
    design: sparse.csr_array  # [(row, input), (parameter, term)]
    outcome: Ints  # [row]
    weight: Floats  # [row]

    def _chances(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        """Each row's chance, its derivative by each input's sum, and each term's by its x."""
        join, help_needs_all, harm_needs_all = self.response
        terms = np.column_stack([x, log_expit(x), log_expit(-x)])
        sums = (self.design @ terms.ravel()).reshape(-1, 4).T
        leak, products = expit(sums[LEAK]), np.exp(sums[HELP:])
        inputs, rates = np.vstack([leak, products]), np.vstack([leak * (1 - leak), products])
        for k, needs_all in ((HELP, help_needs_all), (HARM, harm_needs_all)):
            if needs_all:
                inputs[k], rates[k] = 1 - inputs[k], -rates[k]
        # The gate is a rational function, so a complex step gives its derivatives exactly.
        stepped = gate(join, *(inputs[:, None] + 1e-20j * np.eye(4)[:, :, None]))
        term_rates = np.column_stack([np.ones_like(x), expit(-x), -expit(x)])
        return stepped[0].real, (stepped.imag * 1e20 * rates).T, term_rates

    def evaluate(self, x: Floats) -> tuple[float, Floats]:
        """The log-likelihood and its gradient."""
        chance, rates, term_rates = self._chances(x)
        fit = np.where(self.outcome, chance, 1 - chance).clip(min=_TINY)
        pull = np.where(self.outcome, self.weight, -self.weight) / fit
        by_term = (pull[:, None] * rates).ravel() @ self.design
        return float(self.weight @ np.log(fit)), (by_term.reshape(-1, 3) * term_rates).sum(axis=1)

    def information(self, x: Floats) -> sparse.csr_array:
        """Fisher's information [parameter, parameter]."""
        chance, rates, term_rates = self._chances(x)
        entries = self.design.tocoo()
        scale = np.sqrt(self.weight / (chance * (1 - chance)).clip(min=1e-12))
        values = (rates * scale[:, None]).ravel()[entries.row] * term_rates.ravel()[entries.col]
        jacobian = sparse.csr_array(
            (values * entries.data, (entries.row // 4, entries.col // 3)), (len(chance), len(x))
        )
        return sparse.csr_array(jacobian.T @ jacobian)


def maximise(
    likelihood: GateLikelihood, start: Floats, free: Bools, prior: Prior
) -> tuple[Floats, Floats]:
    """The mode, and the standard error of each free parameter. `prior` covers the free ones."""
    x = start.copy()

    def curvature() -> sparse.csr_array:
        p = expit(x[free])
        own = (prior.successes + prior.failures) * p * (1 - p) + prior.precision + 1e-6
        return likelihood.information(x)[free][:, free] + sparse.diags_array(own)

    def loss(scaled: Floats) -> tuple[float, Floats]:
        x[free] = z = scaled / scale
        value, gradient = likelihood.evaluate(x)
        value += prior.successes @ log_expit(z) + prior.failures @ log_expit(-z)
        value -= prior.precision @ z**2 / 2
        pull = prior.successes * expit(-z) - prior.failures * expit(z) - prior.precision * z
        return -value, -(gradient[free] + pull) / scale

    if not free.any():
        return x, np.zeros(0)
    # In units of standard errors the problem is nearly round, and needs few steps.
    scale = np.sqrt(curvature().diagonal() + 1)
    bounds = np.outer(scale, [-BOUND, BOUND])
    options = {"ftol": 1e-11, "gtol": 1e-4, "maxiter": 1000}
    result = minimize(
        loss, x[free] * scale, jac=True, method="L-BFGS-B", bounds=bounds, options=options
    )
    x[free] = result.x / scale
    return x, np.sqrt(np.linalg.inv(curvature().toarray()).diagonal().clip(min=0))
