"""The length of the seasonal cycle, where neither the user nor the dates give it."""

import numpy as np
from scipy.ndimage import convolve1d
from scipy.stats import f as variance_ratio

from pgmpy_ldbn._arrays import float32
from pgmpy_ldbn.core.context.term import totals_by
from pgmpy_ldbn.data.survey import BLANK, Survey

_FALSE_ALARMS = 0.01  # the chance of finding a season where there is none
_FINE = 16  # frequencies to each independent one: the phase then drifts by 3% of a cycle at most
_BAND = np.array([1] * 6 + [0] * 3 + [1] * 6) / 12  # a line's neighbours, beyond its own width
_FEWEST_CYCLES = 3
_OVERTONES = 6  # a year of months has so many


def find_period(survey: Survey) -> float:
    """In steps, or 0. A season is a sharp line in the spectrum; trends and cycles are broad."""
    step = survey.step - survey.step.min()
    span = int(step.max()) + 1
    if not 2 * len(_BAND) <= span <= 4 * len(np.unique(step)):
        return 0.0
    swing = np.where(survey.states == BLANK, 0, float32(survey.states - survey.occupancy))
    series = float32(totals_by(step, swing.T, span))
    # Without each step's carry-over, the spectrum around a line is about flat.
    before, after = series[:, :-1], series[:, 1:]
    carried = (before * after).sum(axis=1) / (np.square(series).sum(axis=1) + 1e-9)
    power = abs(np.fft.rfft(after - carried[:, None] * before, _FINE * span)) ** 2
    background = convolve1d(power[:, ::_FINE], _BAND, mode="mirror") + 1e-6 * power.mean() + 1e-9
    nearest = np.round(np.arange(power.shape[1]) / _FINE).astype(int).clip(max=span // 2)
    lines = (power / background[:, nearest])[:, _FEWEST_CYCLES * _FINE :]
    lines[:, -_FINE // 2 :] /= 2  # a period of 2 has one wave, whose power scatters twice as far
    # Each variable is tested at each frequency, and at as many between them.
    clear = lines.max(axis=0) > variance_ratio.isf(_FALSE_ALARMS / len(series) / span, 2, 24)
    if not clear.any():
        return 0.0
    peak = int((lines.sum(axis=0) * clear).argmax()) + _FEWEST_CYCLES * _FINE
    # The clearest line may be an overtone of a stronger one.
    raw = abs(np.fft.rfft(series, _FINE * span)) ** 2
    tones = np.round(peak / np.arange(1, _OVERTONES + 1)).astype(int)
    tones = tones[tones >= _FEWEST_CYCLES * _FINE]
    peak = tones[raw[lines[:, peak - _FEWEST_CYCLES * _FINE].argmax(), tones].argmax()]
    # The background is held at the peak's, so that its steps do not move the peak.
    near = np.flatnonzero(abs(np.arange(power.shape[1]) - peak) <= _FINE // 2)
    cycles = int(near[((1 / background[:, nearest[peak]]) @ power[:, near]).argmax()]) / _FINE
    # Most periods are whole. One is taken if the survey cannot tell it from the best.
    whole = round(span / cycles)
    return float(whole if abs(span / whole - cycles) <= 2 / _FINE else span / cycles)
