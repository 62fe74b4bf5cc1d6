"""A variable's own history: how common it has been at this site, and elsewhere."""

import math

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.data.survey import BLANK, Survey

HISTORY = ("recent, this site", "long-run, this site", "now, other sites", "recent, all sites")
_HALF_LIVES = (2.0, 12.0, 4.0)  # in steps: recent and long-run here, recent at all sites


def history_features(survey: Survey, usual: Floats) -> Floats:
    """[feature, variable, row]: log odds of each occupancy in HISTORY, less those of `usual`.

    No feature reads a later step than its own row's.
    """
    steps, time = np.unique(survey.step, return_inverse=True)
    return _features(survey.states.T.copy(), survey.site.copy(), time, steps, usual)


@compilable
def _log_odds(present: float, observed: float, usual: float, prior_weight: float) -> float:
    """Of an occupancy shrunk towards the usual one, and kept away from 0 and 1."""
    share = 0.02 + 0.96 * (present + prior_weight * usual) / (observed + prior_weight)
    return math.log(share / (1 - share))


@compiled
def _features(states: Ints, site: Ints, time: Ints, steps: Ints, usual: Floats) -> Floats:
    variables, rows = states.shape
    features = np.empty((len(HISTORY), variables, rows), np.float32)
    fade, fade_everywhere = np.zeros((2, rows)), np.zeros(len(steps))
    for row in range(1, rows):
        if site[row] == site[row - 1]:
            for k in range(2):
                elapsed = steps[time[row]] - steps[time[row - 1]]
                fade[k, row] = 0.5 ** (elapsed / _HALF_LIVES[k])
    for t in range(1, len(steps)):
        fade_everywhere[t] = 0.5 ** ((steps[t] - steps[t - 1]) / _HALF_LIVES[2])

    for variable in range(variables):
        own, typical = states[variable], usual[variable]
        centre = _log_odds(0.0, 0.0, typical, 1.0)
        for k in range(2):
            present = observed = 0.0
            for row in range(rows):
                present, observed = present * fade[k, row], observed * fade[k, row]
                features[k, variable, row] = _log_odds(present, observed, typical, 1.0) - centre
                present, observed = present + (own[row] == 1), observed + (own[row] != BLANK)

        present_at, observed_at, recent = np.zeros((3, len(steps)))
        for row in range(rows):
            present_at[time[row]] += own[row] == 1
            observed_at[time[row]] += own[row] != BLANK
        present = observed = 0.0
        for t in range(len(steps)):
            present, observed = present * fade_everywhere[t], observed * fade_everywhere[t]
            recent[t] = _log_odds(present, observed, typical, 2.0) - centre
            present, observed = present + present_at[t], observed + observed_at[t]
        for row in range(rows):
            present = present_at[time[row]] - (own[row] == 1)
            observed = observed_at[time[row]] - (own[row] != BLANK)
            features[2, variable, row] = _log_odds(present, observed, typical, 2.0) - centre
            features[3, variable, row] = recent[time[row]]
    return features
