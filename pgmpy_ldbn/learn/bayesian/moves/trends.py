"""Each variable's own rise and fall, which all sites share: an autoregression with rare jumps.

Its steps follow Student's t, so that a collapse need not make every other step look large. Their
scales are log-normal around a learned median, and shrink to nothing where nothing drifts.
"""

import math

import numpy as np

from pgmpy_ldbn._arrays import Floats, float32, uint32
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.learn.bayesian.moves.context import INFORMATION, add_fit, shift_points, step_size
from pgmpy_ldbn.learn.bayesian.state import POINTS_PER_LOGIT, Cells, Trends, accepts, pick_by_log

FREEDOM = 3.0  # the heaviest tails that leave a variance, which is three times the squared scale
PERSISTENCES = 0.5 ** (1 / 2.0 ** np.arange(1, 7))  # half-lives from 2 to 64 steps
# The median scale is too small to show beforehand, within a factor of 50 either way.
LOG_SCALE, LOG_SCALE_SD = math.log(POINTS_PER_LOGIT / 20), 2.0


@compiled
def move_trends(rng: np.random.Generator, table: Floats, cells: Cells, trends: Trends) -> None:
    time, (variables, times) = trends.time, trends.effect.shape
    change, fit, tried = np.zeros((3, len(time)), np.float32)
    jump, gain, by_persistence = np.zeros(times), np.zeros(times), np.zeros(len(PERSISTENCES))
    for v in range(variables):
        effect, scale, kept = trends.effect[v], trends.scale[v], trends.persistence[v]
        slots, points, fit[:] = cells.slot[v], cells.point[v], 0
        add_fit(table, slots, points, 0.0, change, fit)
        for stretching in range(2):
            # Either stretch the whole trend with its scale, or shift it in blocks of any length.
            length = times if stretching else int(times ** rng.random())
            stretch = rng.standard_normal() * 0.5
            first = -int(rng.random() * length) * (1 - stretching)
            width = 1 / math.sqrt(scale**-2 + INFORMATION * length * len(time) / times)
            for t in range(times):
                if stretching:
                    jump[t] = effect[t] * math.expm1(stretch)
                else:
                    begins = t == 0 or (t - first) % length == 0
                    jump[t] = (
                        rng.standard_normal() * width * step_size(rng) if begins else jump[t - 1]
                    )
            for row in range(len(time)):
                change[row], tried[row] = jump[uint32(time[row])], 0
            add_fit(table, slots, points, 1.0, change, tried)
            gain[:] = 0
            for row in range(len(time)):
                gain[uint32(time[row])] += tried[row] - fit[row]

            for begin in range(first, times, length):
                low, high = max(begin, 0), min(begin + length, times)
                odds = -_log_prior(effect, low, high + 1, kept, scale)
                for t in range(low, high):
                    effect[t] += jump[t]
                odds += _log_prior(effect, low, high + 1, kept, scale)
                if stretching:
                    odds = _scale_odds(scale, stretch, trends.log_median[0])
                if accepts(rng, odds + gain[low:high].sum()):
                    scale *= math.exp(stretch * stretching)
                else:
                    for t in range(low, high):
                        effect[t], jump[t] = effect[t] - jump[t], 0
            for row in range(len(time)):
                change[row] = jump[uint32(time[row])]
                fit[row] = tried[row] if change[row] else fit[row]
            shift_points(points, float32(1), change)

        stretch = rng.standard_normal() * 2 / math.sqrt(times)
        odds = _log_prior(effect, 0, times, kept, scale * math.exp(stretch)) - times * stretch
        odds += _scale_odds(scale, stretch, trends.log_median[0])
        if accepts(rng, odds - _log_prior(effect, 0, times, kept, scale)):
            scale *= math.exp(stretch)
        for k in range(len(PERSISTENCES)):
            by_persistence[k] = _log_prior(effect, 0, times, PERSISTENCES[k], scale)
            by_persistence[k] += math.log(1 - PERSISTENCES[k] ** 2) / 2
        trends.scale[v] = scale
        trends.persistence[v] = PERSISTENCES[pick_by_log(rng, by_persistence)]

    precision = variables + LOG_SCALE_SD**-2
    total = np.log(trends.scale).sum() + LOG_SCALE / LOG_SCALE_SD**2
    trends.log_median[0] = (total + rng.standard_normal() * math.sqrt(precision)) / precision


@compilable
def _log_prior(effect: Floats, low: int, high: int, kept: float, scale: float) -> float:
    """Of the steps into these times, less a constant. The first is as wide as a long run's."""
    total, product = 0.0, 1.0
    for t in range(low, min(high, len(effect))):
        step = effect[t] - kept * effect[t - 1] if t else effect[0] * math.sqrt(1 - kept**2)
        product *= 1 + (step / scale) ** 2 / FREEDOM
        if product > 1e100:
            total, product = total + math.log(product), 1.0
    return -(FREEDOM + 1) / 2 * (total + math.log(product))


@compilable
def _scale_odds(scale: float, stretch: float, log_median: float) -> float:
    return -stretch * (math.log(scale) - log_median + stretch / 2)
