"""Imperfect detection: a visit may miss a present variable, and never finds an absent one."""

from typing import Any

import numpy as np
from scipy.special import xlog1py, xlogy

from pgmpy_ldbn._arrays import Floats


def log_likelihoods(detection: Any, sightings: Any, misses: Any) -> tuple[Floats, Floats]:
    """Of what the visits found, if the variable is absent and if it is present."""
    present = xlogy(sightings, detection) + xlog1py(misses, -np.asarray(detection))
    return np.where(sightings, -np.inf, 0.0), present


def log_missed(detection: Any, visits: Any) -> Floats:
    """That every visit misses a present variable: the log likelihood ratio for presence."""
    return log_likelihoods(detection, 0, visits)[1]


def chance_found(detection: Any, visits: Any) -> Floats:
    """That some visit finds a variable that is present."""
    return -np.expm1(log_missed(detection, visits))
