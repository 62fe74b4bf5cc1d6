"""The pgmpy network as a summary of the posterior: one graph, at the end of the survey."""

from collections import defaultdict
from dataclasses import replace
from math import ceil, floor
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.core.context.measures import Measures
from pgmpy_ldbn.core.context.seasons import Seasons
from pgmpy_ldbn.core.context.term import Rows, as_context
from pgmpy_ldbn.core.draw import Draw
from pgmpy_ldbn.core.dynamics import Dynamics, all_gate_inputs
from pgmpy_ldbn.core.gate import LABELS, PHASES, all_fail, gate, leak_for, shift_leak
from pgmpy_ldbn.core.posterior import Posterior, summarise
from pgmpy_ldbn.data.survey import BLANK, Survey
from pgmpy_ldbn.learn.bayesian.draws import posterior_of
from pgmpy_ldbn.learn.bayesian.problem import shared_places
from pgmpy_ldbn.learn.bayesian.sample import Sample
from pgmpy_ldbn.learn.bayesian.state import CEILING, STRONG
from pgmpy_ldbn.learn.fitting.estimates import estimate_roots
from pgmpy_ldbn.model.context import CovariateSlopes, SiteShifts
from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.model.parameters import Key, Parameters

_GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly round a circle
_SUREST = 1e-3  # no chance is nearer to 0 or 1, so that evidence can always say otherwise


def adopt(model: LabeledDBN, survey: Survey, sample: Sample) -> None:
    """Give a model, which has its graph and its fixed parameters, all the rest."""
    posterior, fixed, names = posterior_of(sample, survey), model.parameters, survey.variables
    current, nodes = posterior.current_sites(), (*names, *survey.covariates)
    last = _last_states(sample, posterior)
    posterior = replace(posterior, current=last[current].mean(axis=0))

    draws = _shared(sample)
    graph, rho = _chosen_graph(model, sample, posterior, draws)
    leaks, typical, by_site = _leaks(posterior, graph, rho, last)
    leak_keys = [Key("leak", phase, name) for phase in PHASES for name in names]
    draws |= zip(leak_keys, leaks.reshape(len(leaks), -1).T, strict=True)
    draws = {key: own for key, own in draws.items() if not isinstance(fixed.source(key), Key)}
    initial = zip((Key("initial", variable=name) for name in nodes), posterior.current, strict=True)
    values = dict(zip(leak_keys, typical.ravel(), strict=True)) | dict(initial)
    model.parameters = estimate_roots(survey).updated(_estimates(draws, values)).updated(fixed)

    shifts = np.zeros((*last.shape, 3), np.float32)
    shifts[:, : len(names), :2] = _shift(by_site, typical[..., None]).T
    shifts[..., 2] = _shift(last, posterior.current)
    measurements = survey.measurements[survey.last_surveys].astype(float)
    model.sites_ = SiteShifts(survey.sites, nodes, shifts, current, measurements)
    model.slopes_ = _slopes(posterior, survey, measurements[current].mean(axis=0))
    model.posterior_, model.site_ = posterior, None


def _estimates(draws: dict[Key, Floats], values: dict[Key, Any]) -> Parameters:
    """Intervals for the parameters with `draws`, and their means where `values` has none."""
    means, lows, highs = summarise(
        np.reshape([*draws.values()], (len(draws), -1 if draws else 1)).T
    )
    values = {key: float(x) for key, x in (dict(zip(draws, means, strict=True)) | values).items()}
    # Rounded outward, since no draw is exactly 0 or 1, though the truth may be.
    intervals = {
        key: (floor(min(low, values[key]) * 1e3) / 1e3, ceil(max(high, values[key]) * 1e3) / 1e3)
        for key, low, high in zip(draws, lows, highs, strict=True)
    }
    return Parameters(values, intervals)


def _shift(chance: Floats, usual: Floats) -> Floats:
    shift = logit(chance.clip(1e-9, 1 - 1e-9)) - logit(usual.clip(1e-9, 1 - 1e-9))
    return shift.round(9)  # so that with one site it is exactly 0


def _last_states(sample: Sample, posterior: Posterior) -> Floats:
    """[site, node]: the chance of presence at the site's last survey."""
    survey = sample.problem.survey
    conditions = pd.DataFrame(survey.conditions).mask(survey.conditions == BLANK)
    conditions = conditions.groupby(survey.site).ffill().to_numpy(float)[survey.last_surveys]
    last = np.hstack([sample.mean("last_states"), conditions])
    return np.where(np.isnan(last), posterior.initial, last).clip(_SUREST, 1 - _SUREST)


def _shared(sample: Sample) -> dict[Key, Floats]:
    """[draw] by parameter, for those that do not depend on the graph."""
    problem, draws = sample.problem, {}
    covariates = problem.survey.covariates
    shared, detection = sample.each("shared"), sample.each("detection")
    for phase, when in enumerate(PHASES):
        for k, place in enumerate(shared_places(when, covariates)):
            if k > CEILING or (k == CEILING and not covariates):
                draws[place] = shared[:, phase, k]
    for i in np.flatnonzero(np.isnan(problem.detection.known)):
        draws[Key("detection", variable=problem.survey.variables[i])] = detection[:, i]
    slopes = sample.covariate_slopes
    for i, c in np.argwhere(problem.acts):
        draws[Key("slope", "", problem.survey.variables[i], covariates[c])] = slopes[:, c, i]
    return draws


def _chosen_graph(
    model: LabeledDBN, sample: Sample, posterior: Posterior, draws: dict[Key, Floats]
) -> tuple[dict[str, Any], Floats]:
    """The graph's fields of Dynamics, and rho [draw, edge]. Each shared rho joins `draws`.

    In a draw, that is the mean rho of the edges that share it.
    """
    position = {name: i for i, name in enumerate(posterior.variables)}
    edges = sorted(model.all_edges(), key=lambda e: (position[e.target], PHASES.index(e.phase)))
    numbers = [
        (PHASES.index(e.phase), position[e.target], position[e.source], LABELS.index(e.label))
        for e in edges
    ]
    phase, target, source, label = np.array(numbers, np.int64).reshape(-1, 4).T.copy()
    keys, table = posterior.by_edge(lambda draw: draw.dynamics.rho, np.nan)
    wanted = pd.Index(keys).get_indexer(posterior.edge_key(phase, target, source, label))
    rho = np.pad(table, ((0, 0), (0, 1)), constant_values=np.nan)[:, wanted]
    # A draw without the edge borrows its rho from a neighbour that has it.
    rho = pd.DataFrame(rho).ffill().bfill().to_numpy()
    strength = sample.units[phase, target, source]
    unseen = 1 - all_fail(sample.each("shared")[:, phase, label], strength / STRONG)
    rho = np.where(np.isnan(rho), unseen, rho)
    sharing = defaultdict(list)
    for number, edge in enumerate(edges):
        sharing[edge.rho].append(number)
    for key, own in sharing.items():
        if isinstance(key, Key):
            draws[key] = rho[:, own].mean(axis=1)
        rho[:, own] = draws[key][:, None] if isinstance(key, Key) else key
    first = np.searchsorted(2 * target + phase, np.arange(2 * len(posterior.initial) + 1))
    return {"first_edge": first, "source": source, "helps": label == 0}, rho


def _leaks(
    posterior: Posterior, graph: dict[str, Any], rho: Floats, last: Floats
) -> tuple[Floats, Floats, Floats]:
    """The draws' own leaks [draw, phase, variable], the chosen graph's, and those by site.

    Under the chosen graph, a leak gives the mean chance that the draws give under their own. The
    first two are for the current sites; each counts for the phase that the variable is in there.
    """
    rows, variables = posterior.own_rows(), len(posterior.variables)
    rows = replace(rows, chosen=rows.whole.last_surveys)
    current, weights = posterior.current_sites(), np.stack([1 - last.T, last.T])[:, :variables]

    def inputs(dynamics: Dynamics) -> Floats:
        return all_gate_inputs(dynamics, posterior.current)[:, :, :variables, None]

    leaks, matched = [], np.zeros((2, variables, 1 + len(last)))
    for number, draw in enumerate(posterior.draws):
        join, (*own, covariates) = draw.dynamics.response[0], inputs(draw.dynamics)
        chosen = inputs(draw.dynamics._replace(**graph, rho=rho[number].copy()))[:3]
        shifts = _any_time(draw, number, rows, posterior.initial)
        context = as_context(shifts + covariates)
        chance = gate(join, shift_leak(draw.dynamics.leak.T[:, :variables, None], context), *own)
        chance = chance.mean(axis=0)
        mean = np.average(chance[..., current], 2, weights[..., current], keepdims=True)
        leak = leak_for(join, np.concatenate([mean, chance], axis=2), *chosen)
        matched += shift_leak(leak, np.exp(-covariates)) / len(rho)
        leaks.append(shift_leak(leak_for(join, mean, *own), np.exp(-covariates))[..., 0])
    return np.array(leaks), matched[..., 0], matched[..., 1:]


def _any_time(draw: Draw, number: int, rows: Rows, initial: Floats) -> Floats:
    """[time, phase, variable, row]: shifts in lucky years and their opposites, in all seasons."""
    times, shifts = 4 if any(isinstance(term, Seasons) for term in draw.terms) else 2, []
    for k in range(times):
        share = (k + number * _GOLDEN % 1) / times
        timeless = replace(draw, terms=tuple(term.at_any_time(share) for term in draw.terms))
        shifts.append(timeless.shift(rows, number ^ k % 2, initial))
    return np.array(shifts)


def _slopes(posterior: Posterior, survey: Survey, centre: Floats) -> CovariateSlopes | None:
    terms = [term for draw in posterior.draws for term in draw.terms if isinstance(term, Measures)]
    if not terms:
        return None
    slopes, first = np.array([term.coefficients[..., 0] for term in terms]), 0
    for scale in survey.layout.scales:
        own, first = slopes[:, first : first + len(scale.measures)], first + len(scale.measures)
        if scale.categories:  # only their differences count: show them from their mean
            own -= np.average(own, axis=1, weights=scale.means, keepdims=True)
    return CovariateSlopes(survey.measures, survey.variables, np.dstack(summarise(slopes)), centre)
