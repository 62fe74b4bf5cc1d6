"""Do the edges help to forecast surveys that learning never saw?"""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Bools
from pgmpy_ldbn.core.detection import chance_found
from pgmpy_ldbn.core.posterior import LONGEST_GAP
from pgmpy_ldbn.data.survey import BLANK, CONTINUOUS, Survey
from pgmpy_ldbn.inference.series.predictions import chances
from pgmpy_ldbn.learn.estimator import LabeledDBNEstimator
from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.model.parameters import check_probability

SUREST = 1e-6  # one surprise to the published model's hard zeros must not cost infinitely much
_SAME_WITHOUT_EDGES = ("acts_on", "seed", "n_jobs", "show_progress")


class ForecastSkill(NamedTuple):
    log_loss: float  # in nats, per held-out observation
    no_edges_log_loss: float
    skill: float  # 1 - log_loss / no_edges_log_loss: above 0 if the edges help
    held_out: str  # in words, such as "the last 6 of 25 steps"


def forecast_skill(
    estimator: LabeledDBNEstimator, hold_out: str = "steps", share: float = 0.25, **options: Any
) -> ForecastSkill:
    """Learn from part of a survey, with edges and without, and forecast the rest a step ahead.

    The model without edges is the default method's, with all of its context: each variable's own
    rates and history, site factors and covariates. So the skill is that of the edges alone.

    Parameters
    ----------
    estimator : LabeledDBNEstimator
        It holds the whole survey.
    hold_out : "steps" or "sites"
        The last steps of the survey, or sites drawn at random with the `seed` of the options.
    share : float
        The share of the steps or sites to hold out; at least one is.
    **options
        Passed to `estimator.estimate`.
    """
    if not isinstance(estimator, LabeledDBNEstimator):
        raise TypeError(
            f"forecast_skill takes a LabeledDBNEstimator(data); got {type(estimator).__name__}."
        )
    if not 0 < check_probability(share, "share") < 1:
        raise ValueError(f"share must be above 0 and below 1; got {share!r}.")
    survey = estimator.survey.bridged(LONGEST_GAP)
    held, words = _split(survey, hold_out, share, options.get("seed", 0))
    survey = _rescaled(survey, survey.surveyed & ~held)
    trainer = estimator.narrowed(survey.take(~held).without_blank_rows())
    if not len(trainer.survey.take(trainer.survey.surveyed).starts):
        raise ValueError(
            f"Holding out {words} leaves no transition to learn from. The survey needs more "
            f"{hold_out}, or another hold_out=."
        )
    scored = held & _ends_transition(survey)
    bare = {name: options[name] for name in _SAME_WITHOUT_EDGES if name in options}
    loss = _log_loss(trainer.estimate(**options), survey, scored)
    bare_loss = _log_loss(trainer.estimate(max_indegree=0, response="gate", **bare), survey, scored)
    return ForecastSkill(loss, bare_loss, 1 - loss / bare_loss, words)


def _ends_transition(survey: Survey) -> Bools:
    """[row]: whether it was surveyed, and so was the step before."""
    return survey.surveyed & np.roll(survey.surveyed & (survey.steps_to_next == 1), 1)


def _split(survey: Survey, hold_out: str, share: float, seed: int | None) -> tuple[Bools, str]:
    """[row]: whether it is held out, and the same in words. Some held-out row can be scored."""
    if hold_out not in ("steps", "sites"):
        raise ValueError(f"hold_out must be 'steps' or 'sites'; got {hold_out!r}.")
    unit = survey.step if hold_out == "steps" else survey.site
    candidates = np.unique(unit[_ends_transition(survey)])
    count = max(round(share * len(candidates)), 1)
    if hold_out == "steps":
        held = unit >= candidates[-count]
    else:
        held = np.isin(unit, np.random.default_rng(seed).choice(candidates, count, replace=False))
    some, every = (len(np.unique(unit[survey.surveyed & rows])) for rows in (held, True))
    return held, f"{'the last ' if hold_out == 'steps' else ''}{some} of {every} {hold_out}"


def _rescaled(survey: Survey, training: Bools) -> Survey:
    """Covariates were standardised over all rows. Do it again, over the training rows alone."""
    if not (survey.measures and training.any()):
        return survey
    seen = survey.measurements[training]
    continuous = [
        scale.kind == CONTINUOUS for scale in survey.layout.scales for _ in scale.measures
    ]
    sd = np.where(continuous & (np.ptp(seen, axis=0) > 0), seen.std(axis=0), 1)
    return replace(survey, measurements=(survey.measurements - seen.mean(axis=0)) / sd)


def _log_loss(model: LabeledDBN, survey: Survey, scored: Bools) -> float:
    """Of whether each variable is found in the scored rows, as forecast from the rows before."""
    series = model.series(replace(survey, origin=np.arange(len(survey))))
    rows = np.flatnonzero(scored)
    survey = survey.select(series.survey.variables)
    ahead = chances(series)[series.survey.origin >= 0]
    visits = survey.misses[rows] + survey.sightings[rows]
    found = ahead[rows - 1] * chance_found(series.posterior.detection, visits)
    states = survey.states[rows]
    chance = np.where(states == 1, found, 1 - found)[states != BLANK]
    return float(-np.log(chance.clip(min=SUREST)).mean())
