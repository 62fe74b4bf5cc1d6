"""A short run that settles the model to be sampled: its response, and its discount.

It has a random stream of its own, so both depend on the survey and never on the user's seed.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.core.gate import AND, LOGISTIC
from pgmpy_ldbn.learn.bayesian.chain import Chain
from pgmpy_ldbn.learn.bayesian.discount import Copies, Discount, Residuals
from pgmpy_ldbn.learn.bayesian.problem import Problem
from pgmpy_ldbn.learn.bayesian.stages import Runner
from pgmpy_ldbn.learn.bayesian.state import POINTS_PER_LOGIT
from pgmpy_ldbn.learn.bayesian.suspects import list_suspects

STAGES = (24, 24, 48, 96, 192)  # sweeps; later ones run while there is doubt, and work allows
LOOKS = 24  # at each chain, in a stage
MAX_WORK = 50_000_000
# In standard errors: the lead that overrules the usual response, and the distance from that which
# ends the run.
NEEDED_LEAD, CLEAR = 1.0, 2.0
# The usual response is the gate, but the logistic one where context moves the log odds by more than
# this. There a gate's edges can stand in for a floor or a ceiling to the context, and chains stick.
# So the gate needs a lead as large as the context's variance, up to one that leaves no doubt.
STRONG_CONTEXT, SURE_LEAD = 1.0, 3.0
_NOISE = 5.0  # in log-likelihood: about how far two short chains of one response differ
SLIGHT = 0.5  # in log odds: a mean discount that no longer run is spent on


class Pilot(NamedTuple):
    join: int
    lead: float | None  # of the logistic response, in standard errors, if the data chose
    discount: Discount


@dataclass(eq=False)
class _Fit:
    residuals: Residuals
    total: Floats | float = 0.0  # [variable, cell]: log-likelihood, summed over the looks
    squares: Floats | float = 0.0
    context: Floats | float = 0.0  # [variable, transition]: its mean, less the surveys' scores
    edges: Floats | float = 0.0  # [target]: its mean number of parents

    def after(self, chain: Chain, done: int) -> None:
        fit = chain.observed_fit()
        self.total, self.squares = self.total + fit, self.squares + fit**2
        self.edges += np.count_nonzero(chain.graph.labels, axis=(0, 2)) / LOOKS
        starts, surveys = chain.cells.starts, chain.factors.surveys
        lasting = (
            chain.points()[0, :, : len(starts)] - surveys.shape[0] * surveys.scores[starts + 1]
        )
        self.context += lasting / LOOKS
        self.residuals.add(chain.residuals())

    def context_variance(self) -> float:
        return float(np.var(self.context, axis=1).mean() / POINTS_PER_LOGIT**2)

    def waic(self) -> Floats:
        """[variable, cell]: about the log-likelihood that it would have if it were held out."""
        mean = np.divide(self.total, LOOKS)
        return mean - (self.squares / LOOKS - mean**2) / 2


def run_pilot(problem: Problem, join: int | None, runner: Runner) -> Pilot:
    joins = (AND, LOGISTIC) if join is None else (join,)
    chains = [Chain(problem, each, np.random.SeedSequence(each)) for each in joins]
    copies, leads, lead, best, clear = Copies(problem.survey), [], None, 0, True
    for number, sweeps in enumerate(STAGES):
        fits = runner.run(
            chains, [_Fit(Residuals(copies)) for _ in chains], sweeps, sweeps // LOOKS
        )
        for chain in chains:
            chain.escape_traps()
            probability = chain.tally.transpose(0, 1, 3, 2) / sweeps
            chain.tune(list_suspects(probability, probability * (1 - probability) / 4))
        if not number:
            continue
        if join is None:
            leads.append(_lead(fits[1], fits[0]))
            lead, variance = float(np.mean(leads[-2:])), fits[0].context_variance()
            margin = lead + (
                min(variance, SURE_LEAD) if variance > STRONG_CONTEXT else -NEEDED_LEAD
            )
            best, clear = int(margin > 0), abs(margin) > CLEAR
        discount = fits[best].residuals.discount()
        slight = -discount.log_odds().mean() < SLIGHT
        if (clear and slight) or 4 * sweeps * problem.size > MAX_WORK:
            break
        # False edges hide what they feed on, which shows once they are gone.
        discounted = problem.discounted(discount.log_odds())
        for chain in chains:
            chain.problem = discounted
    return Pilot(joins[best], lead, discount)


def _lead(one: _Fit, other: _Fit) -> float:
    """How much better one chain fits than the other, in standard errors.

    Without edges the responses are one model, so only targets that have edges can tell them apart.
    """
    difference = (one.waic() - other.waic())[one.edges + other.edges > 0.5]
    difference = difference[~np.isnan(difference)]
    return float(difference.sum() / np.sqrt(difference @ difference + _NOISE**2))
