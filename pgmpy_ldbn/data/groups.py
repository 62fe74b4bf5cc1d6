"""Rows that belong together, such as the visits of one survey."""

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Ints
from pgmpy_ldbn.data.refusals import shown, where


def first_repeat(*keys: Ints) -> tuple[int, int] | None:
    """Two rows that agree on every key, if there are any."""
    repeats = pd.DataFrame(dict(enumerate(keys))).duplicated().to_numpy()
    if not repeats.any():
        return None
    second = int(repeats.argmax())
    return int(np.all([key == key[second] for key in keys], axis=0).argmax()), second


def agreed_rows(column: pd.Series, codes: Ints, group: Ints) -> Ints:
    """[group]: a row with its one value of a column. Negative codes are blanks."""
    known = np.flatnonzero(codes >= 0)
    chosen = np.empty(group.max() + 1, np.int64)
    chosen[group] = np.arange(len(group))
    chosen[group[known]] = known
    differing = known[codes[known] != codes[chosen[group[known]]]]
    if len(differing):
        one, other = differing[0], chosen[group[differing[0]]]
        raise ValueError(
            f"Column {column.name!r} is {shown(column, one)} in {where(column, one)} but "
            f"{shown(column, other)} in {where(column, other)}, which belong to the same survey. "
            "Give it one value per site and time."
        )
    return chosen


def count_visits(states: Ints, group: Ints) -> tuple[Ints, Ints]:
    """[group, variable]: the misses and the sightings. Rows come sorted by group."""
    starts = np.flatnonzero(np.diff(group, prepend=-1))
    if len(starts) == len(group):
        return (states == 0).view(np.uint8), (states == 1).view(np.uint8)
    dtype = np.min_scalar_type(np.bincount(group).max())
    misses, sightings = (np.add.reduceat(states == s, starts, dtype=dtype) for s in (0, 1))
    return misses, sightings
