"""Where a chain starts. No two start alike, so their agreement later means something."""

import math

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.special import logit

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.core.context.term import totals_by
from pgmpy_ldbn.data.survey import BLANK, Survey
from pgmpy_ldbn.learn.bayesian import prior
from pgmpy_ldbn.learn.bayesian.problem import Problem
from pgmpy_ldbn.learn.bayesian.state import (
    CEILING,
    GRID_POINTS,
    POINTS_PER_LOGIT,
    STRONG,
    WEAK,
    Effects,
    Factors,
    Graph,
    SurveyScores,
    nearest_point,
)


def first_states(survey: Survey, rng: np.random.Generator) -> Ints:
    """The states, with each blank set to the site's last observation, or else drawn."""
    blank = survey.states == BLANK
    if not blank.any():
        return survey.states.astype(np.uint8, order="C")
    last = pd.DataFrame(np.where(blank, np.float32("nan"), survey.states))
    guess = last.groupby(survey.site).ffill().to_numpy()
    drawn = rng.random(guess.shape, np.float32) < survey.occupancy
    return np.where(np.isnan(guess), drawn, guess).astype(np.uint8, order="C")


def first_shared(problem: Problem, rng: np.random.Generator) -> Floats:
    is_rho = np.arange(problem.shared.shape[1]) < CEILING
    drawn = np.where(is_rho, rng.uniform(0.4, 0.9, is_rho.shape), 0.95)
    return np.where(np.isnan(problem.shared), drawn, problem.shared)


def first_graph(problem: Problem, rates: Floats, rng: np.random.Generator) -> Graph:
    """The smallest graph that the rules allow, and a stray parent for half of the free targets."""
    rules, labels, dyads = problem.graph_rules, problem.first_graph.copy(), problem.dyads
    variables = labels.shape[1]
    phase, target = np.indices((2, variables))
    source, label = rng.integers(variables, size=phase.shape), rng.integers(1, 3, phase.shape)
    free = (np.diff(rules.first_limit) == 0).reshape(phase.shape) & ~labels.any(axis=2)
    stray = free & (rules.cap > 0) & (rules.allowed[phase, target, label, source] > 0)
    labels[phase, target, source] += (label * stray * (rng.random(phase.shape) < 0.5)).astype("i1")

    share = np.zeros(STRONG + 1)
    # A rho that the user has fixed is that of every edge.
    share[[WEAK, STRONG]] = (0.05, 0.95) if np.isnan(problem.shared[:, :CEILING]).all() else (0, 1)
    codes, phasing = dyads.codes(labels), rng.integers(len(prior.PHASINGS), size=1)
    return Graph(
        labels=labels,
        units=np.full_like(labels, STRONG),
        share=share,
        dyad=codes,
        frequency=dyads.counts(codes, phasing[0]) * dyads.share,
        phasing=phasing,
        level=rng.integers(0, rules.levels, (variables,)),
        order_odds=np.ones(2),
        leak=np.where(rules.fixed_leak < 0, nearest_point(rates), rules.fixed_leak),
        fraction=np.zeros((2, variables)),
        leak_prior=np.zeros((2, 2, GRID_POINTS)),
    )


def first_factors(problem: Problem, states: Ints, rng: np.random.Generator) -> Factors:
    """A random share of each variable's differences between sites, and between times."""
    design, survey = problem.design, problem.survey
    kinds, outcomes, (rows, variables) = design.kinds, states[design.ends].T == 1, states.shape
    sites, times, count = len(survey.sites), len(design.steps), kinds["effort"].stop
    scores, loadings = np.zeros((count, max(rows, sites))), np.zeros((count, variables))
    group, groups = np.tile(np.arange(rows), (count, 1)), np.zeros(count, np.int64)

    own = {}
    for kind, by, size in ("sites", design.site, sites), ("years", design.time, times):
        found = totals_by(by, outcomes, size) + survey.occupancy[:, None] / 2
        contrast = logit(found / (np.bincount(by, minlength=size) + 0.5))
        if kind == "years":  # a long series shows its slow changes, and hides its quick ones
            contrast = gaussian_filter1d(contrast, math.sqrt(size) / 8, mode="nearest")
        contrast = (contrast - contrast.mean(axis=1, keepdims=True)) * POINTS_PER_LOGIT
        contrast *= rng.uniform(0.4, 1) * (sites > 1)
        (left, strength, right), rank = np.linalg.svd(contrast, False), design.count(kind)
        scores[kinds[kind], :size] = right[:rank] * np.sqrt(size)
        loadings[kinds[kind]] = (left * strength)[:, :rank].T / np.sqrt(size)
        group[kinds[kind]], groups[kinds[kind]] = by, size
        own[kind] = contrast - loadings[kinds[kind]].T @ scores[kinds[kind], :size]
    for kind, features in design.measured.items():
        scores[kinds[kind], :rows] = features
    acts = np.ones(loadings.shape, bool)
    acts[kinds["binary"]] = problem.acts.T

    # With one site, a variable's leak is its habitat, and its history says what a trend would.
    spells = np.zeros((variables, max(len(design.stations), 1), times))
    effects = (
        _effects(design.site, own["sites"][..., None], sites > 1),
        _effects(design.time, own["years"][:, None], sites > 1 and times > 2),
        _effects(design.station * times + design.time, spells, bool(design.stations)),
    )
    richness = pd.Series(states.sum(axis=1, dtype=float))
    richness = (richness - richness.groupby(survey.site).transform("mean")).to_numpy()
    return Factors(
        group=group,
        groups=groups,
        scores=scores,
        loadings=loadings,
        acts=acts,
        mean=loadings.mean(axis=1),
        spread=loadings.std(axis=1) + 2,
        site_factors=design.count("sites"),
        first_survey=kinds["first"].start,
        usual=logit(survey.occupancy) * POINTS_PER_LOGIT + GRID_POINTS / 2,
        effects=effects,
        surveys=SurveyScores(
            (richness / (richness.std() + 1e-9) + rng.standard_normal(rows)) / np.sqrt(2),
            # With one variable, a score that lasts could not be told from its own memory.
            np.isin(np.arange(rows), survey.starts + 1) & (variables > 1),
            rng.uniform((0.5, 0), (POINTS_PER_LOGIT / 3, 0.8)),
        ),
    )


def _effects(group: Ints, effect: Floats, used: bool) -> Effects:
    effect = np.ascontiguousarray(effect[: len(effect) * used])
    steps = np.diff(effect) if effect.shape[2] > 1 else effect
    scale = np.sqrt(np.square(steps).mean(axis=(1, 2))) + 1
    persistence = np.full(len(effect), prior.PERSISTENCES[2] * (effect.shape[2] > 1))
    log_median = np.log(scale).sum(keepdims=True) / max(len(scale), 1)
    return Effects(group.astype(np.int32), effect, scale, persistence, log_median)
