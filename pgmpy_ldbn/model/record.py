"""What a learned model remembers of how it was learned."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.core.posterior import Convergence
from pgmpy_ldbn.data.survey import BLANK, Survey


@dataclass(frozen=True)
class Intake:
    """What was read."""

    sites: int
    steps: int
    transitions: int  # pairs of surveys one step apart
    dropped: int  # of those, the ones that could not be used
    gaps: int  # pairs of successive surveys more than one step apart
    blanks: int  # cells, in surveys that observed something

    @classmethod
    def of(cls, survey: Survey, used: int | None = None) -> Intake:
        """`used` is the number of transitions used, if a method could not take them all."""
        seen = survey.take(survey.surveyed)
        pairs = int((seen.steps_to_next == 1).sum())
        return cls(
            sites=len(np.unique(seen.site)),
            steps=int(np.ptp(seen.step)) + 1,
            transitions=pairs,
            dropped=pairs - (len(seen.starts) if used is None else used),
            gaps=int((seen.steps_to_next > 1).sum()),
            blanks=int((seen.states == BLANK).sum()),
        )


@dataclass(frozen=True, eq=False)
class LearningRecord:
    """A learned model's `learning_`."""

    method: str
    intake: Intake
    variables: tuple[str, ...]
    probability: Floats  # [phase, target, source, label]
    solvers: Mapping[tuple[str, str], str]  # by (target, phase), where there was a choice to make
    gaps: Mapping[tuple[str, str], float] = field(default_factory=dict)  # where time ran out
    trace: tuple[float, ...] = ()  # published method: log-likelihood plus log prior, by round
    prior: Mapping[str, float] = field(default_factory=dict)  # published method: the block model
    convergence: tuple[Convergence, ...] = ()
    logistic_lead: float | None = None  # in standard errors, if the data chose the response
    constants: tuple[str, ...] = ()  # variables that vary too little to be sources
    context: Mapping[str, float] = field(default_factory=dict)  # each term's spread, in log odds
    # For the median pair, the change in the target's chance that has even odds of being found.
    visible_effect: float | None = None
    inflation: Floats | None = None  # [phase, target, source]: see the manual on the safety net
    period: float | None = None  # of the seasons, in steps
    disputed: int = 0  # edges above 0.5 that are left out because the chains disagree

    @property
    def has_probabilities(self) -> bool:
        """Only the default method weighs its edges. The others give each one a 1."""
        return self.method == "bayesian"
