"""The sampler's snapshots as the draws that a model forecasts with."""

import numpy as np
from scipy.special import expit

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.core.dynamics import Dynamics
from pgmpy_ldbn.core.gate import JOINS, Response
from pgmpy_ldbn.data.survey import share_present
from pgmpy_ldbn.inference.series.filtering import Draw
from pgmpy_ldbn.inference.series.predictions import Forecaster
from pgmpy_ldbn.learn.bayesian.sample import Posterior
from pgmpy_ldbn.learn.bayesian.state import (
    CEILING,
    FIRST_MULTIPLIER,
    GRID_LOG_ODDS,
    PLUS,
    POINTS_PER_LOGIT,
    STRONG,
)


def forecaster(posterior: Posterior, switches: Floats) -> Forecaster:
    """`switches[covariate, state]` is the chance that the covariate is 1 at the next step."""
    survey = posterior.problem.survey
    draws = tuple(_draw(posterior, number, switches) for number in range(len(posterior.snapshots)))
    initial = np.concatenate([posterior.mean("occupancy"), share_present(survey.conditions)])
    detection = posterior.mean("detection")
    return Forecaster(survey.variables, draws, initial, detection, survey.sites, survey.occupancy)


def _draw(posterior: Posterior, number: int, switches: Floats) -> Draw:
    snapshot, covariate_slopes = posterior.snapshots[number], posterior.covariate_slopes[number]
    problem, covariates = posterior.problem, len(switches)
    variables = len(problem.survey.variables)
    loadings = snapshot.loadings / POINTS_PER_LOGIT
    # A forecast is for the average time, and for the average site unless the site is known.
    means = np.array([scores.mean() for scores in snapshot.scores])
    covariate_means = problem.survey.conditions[problem.survey.starts].mean(axis=0)
    centre = np.einsum("kp,kvp->vp", snapshot.slopes, problem.history.centre) / POINTS_PER_LOGIT
    lift = means @ loadings[: len(means)] - covariate_means @ covariate_slopes
    leak = expit(GRID_LOG_ODDS[snapshot.leak.T] - centre + lift[:, None])

    def by_node(of_variables: Floats, of_covariates: float) -> Floats:
        rest = np.full((covariates, *of_variables.shape[1:]), of_covariates, float)
        return np.concatenate([of_variables, rest])

    target, phase, source, label = snapshot.edges.T
    multiplier = snapshot.shared[:, FIRST_MULTIPLIER:].reshape(2, covariates, 2)
    acts = problem.acts[:, None].repeat(2, axis=1)
    dynamics = Dynamics(
        response=Response(join=JOINS[posterior.join]).code,
        first_edge=np.searchsorted(2 * target + phase, np.arange(2 * (variables + covariates) + 1)),
        source=source.copy(),
        helps=label == PLUS,
        rho=1 - (1 - snapshot.shared[phase, label - 1]) ** (snapshot.units / STRONG),
        leak=np.ascontiguousarray(np.concatenate([leak, switches])),
        ceiling=by_node(np.tile(snapshot.shared[:, CEILING], (variables, 1)), 1),
        covariates=np.arange(variables, variables + covariates),
        multiplier=by_node(np.where(acts[..., None], multiplier, 1), 1),
        slope=by_node(acts * covariate_slopes.T[:, None], 0),
    )
    rank, sites = problem.site_factors, len(problem.survey.sites)
    site_scores = np.reshape(snapshot.scores[:rank], (rank, sites)).T - means[:rank]
    return Draw(
        dynamics,
        snapshot.slopes.T.copy(),
        site_scores.copy(),
        loadings[:rank].T.copy(),
        posterior.measure_slopes[number].T.copy(),
    )
