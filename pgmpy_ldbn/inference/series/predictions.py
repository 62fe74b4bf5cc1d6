"""A value for each row of a survey, averaged over the posterior."""

import numpy as np

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.core.context.term import as_context
from pgmpy_ldbn.core.detection import log_likelihoods
from pgmpy_ldbn.core.draw import Draw
from pgmpy_ldbn.core.hidden import Hidden, redraw
from pgmpy_ldbn.data.survey import BLANK
from pgmpy_ldbn.inference.series.filtering import Series, leads_on

_SMOOTHED_DRAWS = 20
_SMOOTHING_WORK = 2_000_000  # states redrawn


def _context(series: Series, number: int, draw: Draw) -> Floats:
    return as_context(draw.shift(series.rows, number, series.posterior.initial))


def _filtered(series: Series, field: str) -> Floats:
    def work(number: int, draw: Draw) -> Floats:
        return getattr(series.filter(draw, _context(series, number, draw)), field)

    mean = np.divide(sum(series.posterior.each(work)), len(series.posterior.draws))
    return mean[:, : len(series.survey.variables)].clip(0, 1)


def chances(series: Series) -> Floats:
    """[row, variable]: P(present at the next step)."""
    return _filtered(series, "ahead")


def log_likelihood(series: Series) -> float:
    """Of every observation after a site's first survey, each given those before it."""
    survey = series.survey
    rows = (
        np.flatnonzero(leads_on(survey, survey.surveyed & np.logical_not(series.rows.recalled))) + 1
    )
    chance, detection = _filtered(series, "expected")[rows], series.posterior.detection
    absent, present = np.exp(
        log_likelihoods(detection, survey.sightings[rows], survey.misses[rows])
    )
    with np.errstate(divide="ignore"):
        fit = np.log(chance * present + (1 - chance) * absent)
    return float(fit[survey.states[rows] != BLANK].sum())


def smoothed(series: Series, seed: int | None) -> Floats:
    """[row, variable]: P(present | all rows). A known state is 0 or 1."""
    draws, entropy = len(series.posterior.draws), np.random.SeedSequence(seed).entropy
    every = -(-draws // _SMOOTHED_DRAWS)
    # A blank before a site's first survey is judged from what follows it.
    forced = series.forced(np.roll(series.survey.steps_to_next == 1, 1))

    def work(number: int, draw: Draw) -> Floats:
        rng = np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=[number]))
        evidence = series.evidence(draw)
        unknown, path = np.isfinite(evidence), (evidence > 0).astype(np.int8, order="C")
        if not unknown.any():
            return path * 1.0
        hidden, tally = Hidden.of(forced, evidence, unknown, ~unknown), np.zeros(path.shape)
        context = _context(series, number, draw)
        sweeps = int(np.clip(_SMOOTHING_WORK // unknown.sum(), 200, 20_000)) * every // draws
        for sweep in range(-5 - sweeps // 10, sweeps):
            redraw(
                rng,
                draw.dynamics,
                context,
                hidden,
                path,
                tally[: None if sweep >= 0 else 0],
                1.0,
                False,
            )
        return np.where(unknown, tally / sweeps, path)

    mean = np.divide(sum(series.posterior.each(work, every)), len(range(0, draws, every)))
    return mean[:, : len(series.survey.variables)].clip(0, 1)
