"""The length of the seasonal cycle, in steps."""

from numbers import Real

import numpy as np
import pandas as pd

SHORTEST = 2  # steps: a shorter cycle cannot be seen
_YEAR = 365.2425  # days
_IN_A_YEAR = {"Y": 1, "Q": 4, "M": 12, "W": _YEAR / 7, "B": _YEAR * 5 / 7}
_IN_A_DAY = {"D": 1, "h": 24, "min": 1440, "s": 86400, "ms": 864e5, "us": 864e8, "ns": 864e11}


def check_period(period: object) -> float | None:
    """What a user gave: None to find it, 0 for no seasons, or else the steps in a cycle."""
    if period is None:
        return None
    if isinstance(period, Real | np.bool_):
        steps = float(period)
        if steps == 0 or SHORTEST <= steps < np.inf:
            return steps
    raise ValueError(
        f"Give the number of steps in a seasonal cycle, at least {SHORTEST}, as in period=12 for "
        f"monthly surveys, or period=0 for no seasons; got {period!r}."
    )


def calendar_period(step: str) -> float | None:
    """The steps in a year, or in a day if a step is shorter. None if they are too few."""
    period = pd.Period("2000-01-01", freq=step)
    unit, count = period.freqstr.lstrip("0123456789").partition("-")[0], period.freq.n
    if unit in _IN_A_YEAR:
        steps = _IN_A_YEAR[unit] / count
    else:
        daily = _IN_A_DAY[unit] / count
        steps = daily if daily > 1 else daily * _YEAR
    return steps if steps >= SHORTEST else None
