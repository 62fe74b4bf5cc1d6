"""Which parameters a graph has, their priors, and their estimates with intervals."""

from __future__ import annotations

import numpy as np
from scipy.special import expit, logit

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.core.gate import PHASES
from pgmpy_ldbn.data.survey import BLANK, Survey, share_present
from pgmpy_ldbn.learn.cases import Cases
from pgmpy_ldbn.learn.fitting.design import Design
from pgmpy_ldbn.learn.fitting.likelihood import Prior, maximise
from pgmpy_ldbn.model.gated import GatedStructure
from pgmpy_ldbn.model.parameters import MULTIPLIER_NAMES, RHO_NAMES, Key, Parameters

SLOPE_SD = 0.5
_Z_95 = 1.96
_POINTS = np.array([0, -1, 1])  # the estimate, then the ends of its interval


def estimate_gates(model: GatedStructure, survey: Survey, fixed: Parameters) -> Parameters:
    """A leak per variable and phase, under weak priors and with no context."""
    variables, cases = survey.variables, Cases.observed(survey)
    covariates = model.covariates

    def source(place: Key, has_helper: bool) -> Key | float:
        given = fixed.source(place)
        if isinstance(given, Key):
            return given
        # With covariates, their multipliers take the ceiling's place.
        return 1.0 if place.parameter == "ceiling" and covariates else place

    design = Design(model, variables, cases, source)
    free = [key for key in design.numbers if isinstance(key, Key) and key not in fixed.values]
    settings = np.array([_start_and_prior(key, cases, covariates) for key in free])
    start, *prior = settings.reshape(-1, 4).T
    starts = Parameters(dict(zip(free, start, strict=True)))
    return fit_design(design, starts, fixed, Prior(*prior))[0]


def _start_and_prior(key: Key, cases: Cases, covariates: list[str]) -> tuple[float, ...]:
    """The starting value, then the fields of Prior."""
    if key.parameter == "slope":
        return 0.0, 0.0, 0.0, SLOPE_SD**-2
    if key.parameter == "leak":
        return 0.5, 0.5, 0.5, 0.0
    if key.parameter in RHO_NAMES:
        return 0.5, 1.0, 1.0, 0.0
    if key.covariate:
        conditions = cases.conditions[covariates.index(key.covariate)]
        state = conditions == MULTIPLIER_NAMES.index(key.parameter)
        seen = (cases.before == PHASES.index(key.phase)) & (cases.after != BLANK)
        own, other = (share_present(cases.after[seen & rows]) for rows in (state, ~state))
        if own < other:
            return 0.8, 2.0, 0.5, 0.0
    # The data hardly tell a lower ceiling from lower leaks, so the best case is held near 1.
    return 0.98, 10 + 2.0 * len(cases.before), 0.25, 0.0


def fit_design(
    design: Design, starts: Parameters, fixed: Parameters, prior: Prior
) -> tuple[Parameters, float]:
    """The estimates and their log-likelihood. `prior` lists the free parameters in order."""
    if not design.numbers:
        return fixed, 0.0
    known = {**starts.values, **fixed.values}
    start = np.array([_to_scale(s, known[s] if isinstance(s, Key) else s) for s in design.numbers])
    free = {s: n for s, n in design.numbers.items() if isinstance(s, Key) and s not in fixed.values}
    is_free = np.isin(np.arange(len(start)), list(free.values()))
    likelihood = design.likelihood()
    mode, errors = maximise(likelihood, start, is_free, prior)

    values, intervals = {}, {}
    for (key, number), error in zip(free.items(), errors, strict=True):
        points = mode[number] + _Z_95 * error * _POINTS
        if key.parameter != "slope":
            points = _chance_interval(mode[number], error)
        values[key], intervals[key] = float(points[0]), (float(points[1]), float(points[2]))
    estimates = Parameters({**dict(sorted(values.items())), **fixed.values}, intervals)
    return estimates, likelihood.evaluate(mode)[0]


def _chance_interval(log_odds: float, error: float) -> Floats:
    """On the arcsine scale, where an interval stays sensible near 0 and 1."""
    chance = expit(log_odds)
    half_width = _Z_95 * error * np.sqrt(chance * (1 - chance)) / 2
    angles = np.arcsin(np.sqrt(chance)) + half_width * _POINTS
    return np.sin(angles.clip(0, np.pi / 2)) ** 2


def _to_scale(source: Key | float, value: float) -> float:
    return value if isinstance(source, Key) and source.parameter == "slope" else float(logit(value))


def estimate_roots(survey: Survey) -> Parameters:
    """Slice 0, from the share of presences in the whole survey, and each covariate's chain."""
    shares = np.concatenate([survey.occupancy, share_present(survey.conditions)])
    names = survey.variables + survey.covariates
    values = {Key("initial", variable=n): float(p) for n, p in zip(names, shares, strict=True)}
    for name, (on, stays) in zip(survey.covariates, survey.covariate_switches, strict=True):
        values[Key("switch_on", covariate=name)] = float(on)
        values[Key("switch_off", covariate=name)] = float(1 - stays)
    return Parameters(values)
