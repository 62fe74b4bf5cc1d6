"""A real survey, altered so that some edges cannot exist."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from pgmpy_ldbn._arrays import Ints
from pgmpy_ldbn.data.survey import _BY_VARIABLE, Survey


def shuffled(survey: Survey, rng: np.random.Generator) -> Survey:
    """With each site's surveys in random order. Rows that were not surveyed stay."""
    rows = np.flatnonzero(survey.surveyed)
    return _reordered(survey, rows[np.lexsort((rng.random(len(rows)), survey.site[rows]))])


def shifted(survey: Survey, variables: Iterable[str]) -> Survey:
    """With the records of these variables moved round by half of each site's surveys."""
    rows = np.flatnonzero(survey.surveyed)
    series = np.split(rows, np.flatnonzero(np.diff(survey.site[rows])) + 1)
    turned = _reordered(survey, np.concatenate([np.roll(own, len(own) // 2) for own in series]))
    moves = np.isin(survey.variables, list(variables))
    records = {n: np.where(moves, getattr(turned, n), getattr(survey, n)) for n in _BY_VARIABLE}
    return replace(survey, **records)


def _reordered(survey: Survey, order: Ints) -> Survey:
    """The surveyed rows take all that is known of the rows in `order`, but their place and time."""
    rows = np.arange(len(survey))
    rows[survey.surveyed] = order
    return replace(survey.take(rows), site=survey.site, step=survey.step, time=survey.time)
