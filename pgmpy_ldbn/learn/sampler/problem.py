"""A survey, arranged for the sampler. Every chain starts from the same problem."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn.data.survey import BLANK, Survey
from pgmpy_ldbn.learn.sampler.context import INFORMATION
from pgmpy_ldbn.learn.sampler.dyads import Dyads, classify_dyads
from pgmpy_ldbn.learn.sampler.hidden import Hidden
from pgmpy_ldbn.learn.sampler.state import (
    CEILING,
    FIRST_MULTIPLIER,
    LEVELS_PER_LOGIT,
    MAX_PARENTS,
    NOT_ACTING,
    GraphRules,
    History,
)
from pgmpy_ldbn.model.history import history_features

SITE_FACTORS = 3
TIME_FACTORS = 2
MAX_PATTERNS = 64


@dataclass(frozen=True, eq=False)
class Problem:
    survey: Survey
    acts: Bools  # [variable, covariate]
    patterns: Ints  # [pattern, covariate]
    pattern: Ints  # [variable, transition]
    shared: Floats  # [phase, shared parameter]: NaN where it is learned
    rules: GraphRules
    dyads: Dyads
    history: History
    hidden: Hidden
    site: Ints  # [transition]
    time: Ints  # [transition]

    @classmethod
    def of(cls, survey: Survey, max_indegree: int | None = None) -> Problem:
        variables, starts = len(survey.variables), survey.starts
        acts = np.ones((variables, len(survey.covariates)), bool)
        patterns, pattern = _patterns(survey.conditions[starts], acts)
        shared = np.full((2, FIRST_MULTIPLIER + 2 * len(survey.covariates)), np.nan)
        if survey.covariates:
            shared[:, CEILING] = 1  # the multipliers take its place
        pair_class = np.zeros((variables, variables), np.int16)
        dyads = classify_dyads(pair_class)
        cap = MAX_PARENTS if max_indegree is None else min(max_indegree, MAX_PARENTS)
        allowed = np.ones((2, variables, 3, variables), bool)
        allowed[:, np.arange(variables), 1:, np.arange(variables)] = False
        rules = GraphRules(
            dyads.kind,
            dyads.share,
            allowed,
            np.full((2, variables), cap),
            np.zeros(2 * variables + 1, np.int64),
            np.zeros((0, 3, variables)),
            np.zeros((0, 2)),
        )
        return cls(
            survey=survey,
            acts=acts,
            patterns=patterns,
            pattern=pattern,
            shared=shared,
            rules=rules,
            dyads=dyads,
            history=_history(survey),
            hidden=_hidden(survey),
            site=survey.site[starts],
            time=np.unique(survey.step[starts], return_inverse=True)[1],
        )

    @property
    def site_factors(self) -> int:
        return min(SITE_FACTORS, len(self.survey.sites) - 1, len(self.survey.variables))

    @property
    def time_factors(self) -> int:
        return min(TIME_FACTORS, int(self.time.max()), len(self.survey.variables))

    @property
    def measured(self) -> Floats:
        """[covariate, transition], centred."""
        values = self.survey.conditions[self.survey.starts].T
        return values - values.mean(axis=1, keepdims=True)


def _patterns(conditions: Ints, acts: Bools) -> tuple[Ints, Ints]:
    """The distinct covariate states that cells meet, and which of them each cell meets."""
    seen, by_transition = np.unique(conditions, axis=0, return_inverse=True)
    scopes, by_variable = np.unique(acts, axis=0, return_inverse=True)
    met = np.where(scopes[:, None], seen, NOT_ACTING).reshape(len(scopes) * len(seen), -1)
    patterns, number = np.unique(met, axis=0, return_inverse=True)
    if len(patterns) > MAX_PATTERNS:
        raise ValueError(
            f"The binary covariates occur in {len(patterns)} combinations, and the limit is "
            f"{MAX_PATTERNS}. Use fewer covariates."
        )
    number = number.reshape(len(scopes), len(seen)).astype(np.int8)
    return patterns.astype(np.int64), number[by_variable.ravel()][:, by_transition.ravel()]


def _history(survey: Survey) -> History:
    features = history_features(survey, survey.occupancy).take(survey.starts, axis=2)
    features *= LEVELS_PER_LOGIT
    before = survey.states[survey.starts].T
    centre = np.zeros((*features.shape[:2], 2), np.float32)
    information = np.zeros((len(features), 2))
    for phase in range(2):
        inside = before == phase
        for k, feature in enumerate(features):
            centre[k, :, phase] = (feature * inside).sum(axis=1) / np.maximum(inside.sum(axis=1), 1)
            deviation = (feature - centre[k, :, phase, None]) * inside
            information[k, phase] = INFORMATION * np.square(deviation).sum()
    return History(features, centre, information, np.zeros_like(information))


def _hidden(survey: Survey) -> Hidden:
    into, out_of = np.full((2, len(survey)), -1)
    into[survey.starts + 1] = out_of[survey.starts] = np.arange(len(survey.starts))
    unknown = (survey.states.T == BLANK) & ((into >= 0) | (out_of >= 0))
    first = np.concatenate([[0], unknown.sum(axis=1).cumsum()])
    usual = np.log(survey.occupancy / (1 - survey.occupancy))
    return Hidden(first, np.nonzero(unknown)[1].copy(), into, out_of, usual)
