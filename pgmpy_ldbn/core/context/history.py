"""A variable's own history: how common it has been at this site, and elsewhere.

Each occupancy comes from a *count*: how often the variable was found, and how often looked for.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints, float32
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.core.context.term import Clues, ContextTerm, Luck, Onward, Rows, Step, totals_by
from pgmpy_ldbn.data.survey import BLANK, Survey

HISTORY = ("recent, this site", "long-run, this site", "now, other sites", "recent, all sites")
AT_THE_SITE = 2  # the first so many; only models of format 1 have slopes on the others
_HALF_LIVES = (2.0, 12.0, 4.0)  # in steps: recent and long-run here, recent at all sites
_PRIOR_WEIGHTS = (1.0, 1.0, 2.0, 2.0)  # in observations, of the usual occupancy


class Recalled(NamedTuple):
    features: Floats  # [feature, variable, row]: each occupancy in HISTORY
    here: Floats  # [recent or long-run, count, variable, site], after the site's last row
    steps: Ints  # [time]
    totals: Floats  # [count, variable, time], over all sites
    recent: Floats  # the same, faded, over the earlier times


@dataclass(frozen=True, eq=False)
class History(ContextTerm):
    """In a forecast it responds to the simulated states."""

    name = "own occupancy"
    in_first_surveys = False
    usual: Floats  # [variable]: the occupancy that the others are compared with

    def features(self, rows: Rows, luck: Luck, clues: Clues | None = None) -> Floats:
        return rows.once(_recall_chosen, self.usual).features

    def onward(self, rows: Rows, last: Ints, features: Floats, luck: Luck) -> Onward:
        _, here, steps, totals, recent = rows.once(_recall_chosen, self.usual)
        start = here[..., None, rows.survey.site[last]].astype(np.float32)
        fade, usual = 0.5 ** (1 / float32(_HALF_LIVES)), float32(self.usual)[:, None, None]
        here, simulated, previous = start[..., :0, :], np.zeros((2, 1, 1, 1), np.float32), None

        def advance(step: Step) -> Floats:
            nonlocal here, simulated, previous
            own = np.stack([step.found, np.ones_like(step.found)])
            if previous is None:
                here, previous = start.repeat(own.shape[2], axis=3), step.step
            local = here[..., step.sites] * fade[:2, None, None, None, None]
            here[..., step.sites] = local + own

            added = own.sum(axis=3, keepdims=True)
            if rows.today is not None and step.step > steps[-1]:
                added += _stand_ins(added, totals[..., -1, None, None], step.step - steps[-1])
            now = added + float32(totals[..., steps == step.step].sum(axis=2))[..., None, None]
            time = np.searchsorted(steps, step.step) - 1  # the last before this step
            simulated *= fade[2] ** (step.step - previous)
            seen = (recent[..., time] + totals[..., time]) * fade[2] ** (step.step - steps[time])
            counts = *local, now - own, simulated + float32(seen)[..., None, None]
            simulated, previous = simulated + added, step.step
            pairs = zip(counts, _PRIOR_WEIGHTS, strict=True)
            shares = (_log_odds(found, looked, usual, weight) for (found, looked), weight in pairs)
            return np.stack(np.broadcast_arrays(*shares)) - _log_odds(0, 0, usual, 1.0)

        return advance


def _recall_chosen(rows: Rows, usual: Floats) -> Recalled:
    recalled = recall(rows.whole, usual, rows.today)
    return recalled._replace(features=recalled.features.take(rows.chosen, axis=2))


def recall(survey: Survey, usual: Floats, today: int | None = None) -> Recalled:
    """Features are log odds, less those of `usual`. None reads a later step than its row's."""
    (steps, time), states = np.unique(survey.step, return_inverse=True), survey.states.T.copy()
    totals = np.stack([totals_by(time, cells) for cells in (states == 1, states != BLANK)])
    if today is not None and steps[0] <= today:
        end = np.searchsorted(steps, today, "right")
        after, last = totals[..., end:], totals[..., end - 1 : end]
        after += _stand_ins(after, last, steps[end:] - steps[end - 1])
    features, here, recent = _recall(states, survey.site.copy(), time, steps, totals, usual)
    return Recalled(features, here, steps, totals, recent)


def _stand_ins(count: Floats, last: Floats, elapsed: Any) -> Floats:
    """The sites that a later table leaves out count as they were last seen, and slowly fade."""
    missing = (1 - count[1] / np.maximum(last[1], 1e-9)).clip(min=0)
    return last * missing * 0.5 ** (elapsed / _HALF_LIVES[1])


@compilable
def _log_odds(found: Any, looked: Any, usual: Any, prior_weight: float) -> Any:
    """Of an occupancy shrunk towards the usual one, and kept away from 0 and 1."""
    share = 0.02 + 0.96 * (found + prior_weight * usual) / (looked + prior_weight)
    return np.log(share / (1 - share))


@compiled
def _recall(
    states: Ints, site: Ints, time: Ints, steps: Ints, totals: Floats, usual: Floats
) -> tuple[Floats, Floats, Floats]:
    variables, rows = states.shape
    features = np.empty((len(HISTORY), variables, rows), np.float32)
    here, recent = np.zeros((2, 2, variables, site[-1] + 1)), np.zeros(totals.shape)
    fade = np.zeros((2, rows))
    for k, row in np.ndindex(2, rows):
        if row and site[row] == site[row - 1]:
            fade[k, row] = 0.5 ** ((steps[time[row]] - steps[time[row - 1]]) / _HALF_LIVES[k])
    for t in range(1, len(steps)):
        kept = 0.5 ** ((steps[t] - steps[t - 1]) / _HALF_LIVES[2])
        for c, v in np.ndindex(2, variables):
            recent[c, v, t] = (recent[c, v, t - 1] + totals[c, v, t - 1]) * kept

    for v in range(variables):
        own, centre = states[v], _log_odds(0.0, 0.0, usual[v], 1.0)
        for k in range(len(HISTORY)):
            found = looked = 0.0
            for row in range(rows):
                t, present, observed = time[row], own[row] == 1, own[row] != BLANK
                if k < 2:
                    found, looked = found * fade[k, row], looked * fade[k, row]
                elif k == 2:
                    found, looked = totals[0, v, t] - present, totals[1, v, t] - observed
                else:
                    found, looked = recent[0, v, t], recent[1, v, t]
                features[k, v, row] = _log_odds(found, looked, usual[v], _PRIOR_WEIGHTS[k]) - centre
                found, looked = found + present, looked + observed
                if k < 2:
                    here[k, 0, v, site[row]], here[k, 1, v, site[row]] = found, looked
    return features, here, recent
