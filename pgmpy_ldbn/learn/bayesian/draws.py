"""The sampler's snapshots, as the posterior that a model holds."""

import numpy as np
from scipy.special import expit, logit

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.core.context.history import History
from pgmpy_ldbn.core.context.measures import Measures
from pgmpy_ldbn.core.context.sites import Sites
from pgmpy_ldbn.core.context.term import in_both_phases
from pgmpy_ldbn.core.context.years import Trends, Years
from pgmpy_ldbn.core.draw import Draw
from pgmpy_ldbn.core.posterior import Posterior
from pgmpy_ldbn.data.survey import Survey, share_present
from pgmpy_ldbn.learn.bayesian.chain import Snapshot
from pgmpy_ldbn.learn.bayesian.moves.trends import FREEDOM
from pgmpy_ldbn.learn.bayesian.problem import Problem
from pgmpy_ldbn.learn.bayesian.sample import Sample
from pgmpy_ldbn.learn.bayesian.state import POINTS_PER_LOGIT


def posterior_of(sample: Sample, survey: Survey) -> Posterior:
    """Its `current` chances are still those of the whole survey."""
    switches, rng = survey.covariate_switches, np.random.default_rng(0)
    chains = tuple(tuple(_draw(sample.problem, s, switches, rng) for s in c) for c in sample.chains)
    initial = np.concatenate([sample.mean("occupancy"), share_present(survey.conditions)])
    learned = survey.sites, survey, sample.probability, sample.convergence
    return Posterior(survey.variables, chains, initial, initial, *learned)


def _draw(problem: Problem, snapshot: Snapshot, switches: Floats, rng: np.random.Generator) -> Draw:
    survey, ranks = problem.survey, [problem.site_factors, problem.time_factors, len(switches)]
    sites, years, binary, measured = np.split(
        snapshot.loadings / POINTS_PER_LOGIT, np.cumsum(ranks)
    )
    site_scores, year_scores = snapshot.site_scores, snapshot.year_scores
    # The sampler centres history and covariates, and not scores. A draw does the opposite.
    base = site_scores.mean(axis=1) @ sites + year_scores.mean(axis=1) @ years
    base -= survey.conditions[survey.starts].mean(axis=0) @ binary
    centre = np.einsum("kp,kvp->pv", snapshot.slopes, problem.history.centre)
    leak = expit(logit(snapshot.fine_leak) + base - centre / POINTS_PER_LOGIT)
    slope = np.pad(in_both_phases(binary).transpose(1, 2, 0), ((0, len(switches)), (0, 0), (0, 0)))
    leak, slope = np.ascontiguousarray(np.vstack([leak.T, switches])), np.ascontiguousarray(slope)

    site_scores, year_scores = (s - s.mean(axis=1)[:, None] for s in (site_scores, year_scores))
    terms = (
        History(snapshot.slopes[:, None].repeat(len(base), 1), survey.occupancy),
        Sites(in_both_phases(sites), site_scores.astype(np.float32), site_scores.std(axis=1)),
        Years.of(years, problem.steps, year_scores, rng),
        _trends(snapshot, problem.steps),
        Measures(in_both_phases(measured), np.zeros(len(measured))),
    )
    dynamics = snapshot.dynamics._replace(leak=leak, slope=slope)
    used = tuple(term for term in terms if term.coefficients.size)
    return Draw(dynamics, snapshot.detection, snapshot.effects, used)


def _trends(snapshot: Snapshot, steps: Ints) -> Trends:
    trend, kept = snapshot.trend / POINTS_PER_LOGIT, snapshot.trend_persistence[None]
    # The first step has no earlier one to give its outlook, and stands in for that itself.
    outlook = np.hstack([trend[:, :1], trend]) * kept[..., None].astype(np.float32)
    sd = snapshot.trend_scale[None] / POINTS_PER_LOGIT * np.sqrt(FREEDOM / (FREEDOM - 2))
    return Trends(np.ones((2, len(trend), 2)), steps[-trend.shape[1] :], outlook, kept, kept, sd)
