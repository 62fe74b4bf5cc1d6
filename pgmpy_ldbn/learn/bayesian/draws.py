"""The sampler's snapshots, as the posterior that a model holds."""

import numpy as np
from scipy.special import expit, logit

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.core.context.effort import Effort
from pgmpy_ldbn.core.context.history import AT_THE_SITE, HISTORY, History
from pgmpy_ldbn.core.context.measures import Measures
from pgmpy_ldbn.core.context.seasons import Seasons
from pgmpy_ldbn.core.context.sites import Habitats, Sites
from pgmpy_ldbn.core.context.stations import Spells
from pgmpy_ldbn.core.context.surveys import Surveys
from pgmpy_ldbn.core.context.term import ContextTerm, in_both_phases
from pgmpy_ldbn.core.context.years import Trends, Years
from pgmpy_ldbn.core.draw import Draw
from pgmpy_ldbn.core.posterior import Posterior
from pgmpy_ldbn.data.survey import Survey, share_present
from pgmpy_ldbn.learn.bayesian.prior import FREEDOM
from pgmpy_ldbn.learn.bayesian.problem import Problem
from pgmpy_ldbn.learn.bayesian.sample import Sample
from pgmpy_ldbn.learn.bayesian.snapshot import OwnEffects, Snapshot
from pgmpy_ldbn.learn.bayesian.state import POINTS_PER_LOGIT

_SD_PER_SCALE = np.sqrt(FREEDOM / (FREEDOM - 2))


def posterior_of(sample: Sample, survey: Survey) -> Posterior:
    """Its `current` chances are still those of the whole survey."""
    switches, rng = survey.covariate_switches, np.random.default_rng(0)
    chains = tuple(tuple(_draw(sample.problem, s, switches, rng) for s in c) for c in sample.chains)
    initial = np.concatenate([sample.mean("occupancy"), share_present(survey.conditions)])
    learned = survey.sites, survey, sample.probability, sample.convergence
    return Posterior(survey.variables, chains, initial, initial, *learned)


def _draw(problem: Problem, snapshot: Snapshot, switches: Floats, rng: np.random.Generator) -> Draw:
    survey = problem.survey
    loadings = {kind: snapshot.loadings[place] for kind, place in problem.design.kinds.items()}
    # The sampler centres history and covariates, and not scores. A draw does the opposite.
    base = snapshot.site_scores.mean(axis=1) @ loadings["sites"]
    base += snapshot.year_scores.mean(axis=1) @ loadings["years"]
    first = logit(survey.occupancy) + loadings["first"][0] + base
    base -= survey.conditions[survey.starts].mean(axis=0) @ loadings["binary"]
    centre = np.einsum("kp,kvp->pv", snapshot.slopes, problem.history.centre)
    leak = expit(logit(snapshot.fine_leak) + base - centre / POINTS_PER_LOGIT)
    slope = in_both_phases(loadings["binary"]).transpose(1, 2, 0)
    dynamics = snapshot.dynamics._replace(
        leak=np.ascontiguousarray(np.vstack([leak.T, switches])),
        slope=np.ascontiguousarray(np.pad(slope, ((0, len(switches)), (0, 0), (0, 0)))),
    )
    terms = tuple(t for t in _terms(problem, snapshot, loadings, rng) if t.coefficients.size)
    return Draw(dynamics, snapshot.detection, snapshot.effects, terms, first)


def _terms(
    problem: Problem, snapshot: Snapshot, loadings: dict[str, Floats], rng: np.random.Generator
) -> list[ContextTerm]:
    survey, design, (habitat, trend, spells) = problem.survey, problem.design, snapshot.own
    slopes = {kind: in_both_phases(own) for kind, own in loadings.items()}
    sites, years = (s - s.mean(1)[:, None] for s in (snapshot.site_scores, snapshot.year_scores))
    by_station = tuple(_trends(spells, k, design.steps) for k in range(spells.effect.shape[1]))
    ones = np.ones((1, len(habitat.effect), 2))
    return [
        History(
            np.pad(snapshot.slopes, ((0, len(HISTORY) - AT_THE_SITE), (0, 0)))[:, None].repeat(
                len(survey.variables), 1
            ),
            survey.occupancy,
        ),
        Sites(slopes["sites"], sites.astype(np.float32), sites.std(axis=1)),
        Habitats(ones, habitat.effect[..., 0], habitat.scale * _SD_PER_SCALE),
        Years.of(loadings["years"], design.steps, years, rng),
        _trends(trend, 0, design.steps),
        Spells(by_station[0].coefficients, design.stations, by_station, survey.stations),
        Seasons(slopes["seasons"], design.period),
        Surveys(
            np.full((1, len(survey.variables), 2), snapshot.survey_size),
            snapshot.survey_persistence,
        ),
        Effort(slopes["effort"]),
        Measures(slopes["measures"], np.zeros(len(survey.measures))),
    ]


def _trends(own: OwnEffects, series: int, steps: Ints) -> Trends:
    trend, kept = own.effect[:, series], own.persistence[None]
    # The first step has no earlier one to give its outlook, and stands in for that itself.
    outlook = np.hstack([trend[:, :1], trend]) * kept[..., None].astype(np.float32)
    sd = own.scale[None] * _SD_PER_SCALE
    return Trends(np.ones((2, len(trend), 2)), steps[-trend.shape[1] :], outlook, kept, kept, sd)
