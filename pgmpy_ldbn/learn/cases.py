"""Transitions as cases: what restoration and parameter estimation learn from."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pgmpy_ldbn._arrays import Ints
from pgmpy_ldbn.data.survey import BLANK, Survey


@dataclass(frozen=True, eq=False)
class Cases:
    before: Ints  # [variable, case]: 0, 1 or BLANK
    after: Ints  # [variable, case]
    conditions: Ints  # [covariate, case]: 0 or 1

    @classmethod
    def observed(cls, survey: Survey, starts: Ints | None = None) -> Cases:
        """The survey's transitions, or some of them, as they were seen."""
        starts = survey.starts if starts is None else starts
        before, after = survey.states[starts].T.copy(), survey.states[starts + 1].T.copy()
        return cls(before, after, survey.conditions[starts].T)


def describe_change(survey: Survey, row: int, variable: int) -> str:
    """One variable's transition in words, for an error."""
    before, after = survey.states[[row, row + 1], variable]
    verb = (("stays absent", "appears"), ("vanishes", "survives"))[before][after]
    site, step = survey.sites[survey.site[row]], survey.step[row]
    place = f" at site {site!r}" if site else ""
    return f"why {survey.variables[variable]!r} {verb}{place} from step {step} to step {step + 1}"


def require_transitions(survey: Survey) -> None:
    """Refuse a survey that nothing can be learned from."""
    never_seen = (np.hstack([survey.states, survey.conditions]) == BLANK).all(axis=0)
    if never_seen.any():
        name = (survey.variables + survey.covariates)[never_seen.argmax()]
        raise ValueError(
            f"Column {name!r} is blank in every row. Remove it, "
            "or write 0 where it was looked for and not found."
        )
    if not len(survey.take(survey.surveyed).starts):
        known = ", with its covariates known" if survey.covariates else ""
        raise ValueError(
            f"The survey has no transition: no site was surveyed at two consecutive steps{known}. "
            "Check the site and time columns (site=, time=) and the length of a step (step=)."
        )
    if BLANK in survey.states and not survey.misses.any():
        raise ValueError(
            "The survey has presences and blanks, but no absence. Blanks count as not observed: "
            "write 0 for absent."
        )
