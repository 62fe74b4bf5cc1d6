"""The context terms that a survey gets, arranged by cell.

The cells are the transitions, and after them each row that no transition leads to. Such a *first
survey* has no edges and no past, but shows the site's habitat as well as any other.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.core.context.seasons import harmonics
from pgmpy_ldbn.data.survey import BLANK, Survey
from pgmpy_ldbn.learn.bayesian.period import find_period

TIME_FACTORS = 2
MOST_SITE_FACTORS = 12  # they cost time; what they leave is each variable's own habitat


@dataclass(frozen=True, eq=False)
class Design:
    ends: Ints  # [cell]: the row that holds its outcome
    site: Ints  # [cell]
    time: Ints  # [cell]: position in `steps`
    steps: Ints  # at which cells begin
    station: Ints  # [cell]: position in `stations`
    stations: tuple[str, ...]  # none unless several of them have plots to share their spells
    period: float  # of the seasons, in steps; 0 if there are none
    measured: dict[str, Floats]  # by kind: [factor, cell]
    kinds: dict[str, slice]  # each kind's place among the factors, the learned ones first

    @classmethod
    def of(cls, survey: Survey) -> Design:
        firsts = np.setdiff1d(np.arange(len(survey)), survey.starts + 1)
        ends, begins = np.append(survey.starts + 1, firsts), np.append(survey.starts, firsts)
        steps, time = np.unique(survey.step[ends] - 1, return_inverse=True)
        period = find_period(survey) if survey.period is None else survey.period
        is_first = ends == begins
        binary = survey.conditions[begins] - survey.conditions[survey.starts].mean(axis=0)
        # Nobody measured the step before a first survey. The site's mean stands in.
        usual = pd.DataFrame(survey.measurements).groupby(survey.site).transform("mean").to_numpy()
        effort = [survey.effort[begins] * ~is_first, survey.effort[ends]]
        measured = {
            "first": is_first[None] * 1.0,
            "binary": (binary * (survey.conditions[begins] != BLANK)).T,
            "measures": np.vstack([survey.measurements[survey.starts], usual[firsts]]).T,
            "seasons": harmonics(steps[time], period),
            "effort": np.array(effort)[: 2 * survey.effort.any()],
        }
        sites, variables = len(survey.sites), len(survey.variables)
        counts = {
            # A factor takes about as many sites to tell apart as there are factors.
            "sites": min(math.isqrt(sites), sites - 1, variables, MOST_SITE_FACTORS),
            "years": min(TIME_FACTORS, len(steps) - 2, variables),
        } | {kind: len(features) for kind, features in measured.items()}
        bounds = pairwise(accumulate(counts.values(), initial=0))
        station, stations = pd.factorize(pd.Index(survey.stations or [""] * sites))
        return cls(
            ends=ends,
            site=survey.site[ends],
            time=time,
            steps=steps,
            station=station[survey.site[ends]],
            stations=tuple(stations) if 1 < len(stations) < sites else (),
            period=period,
            measured=measured,
            kinds={kind: slice(*pair) for kind, pair in zip(counts, bounds, strict=True)},
        )

    def count(self, kind: str) -> int:
        return self.kinds[kind].stop - self.kinds[kind].start
