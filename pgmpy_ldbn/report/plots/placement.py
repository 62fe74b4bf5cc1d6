"""Where the variables of a network go. Each has a cell to itself, so no two overlap."""

from collections.abc import Mapping, Sequence
from math import ceil, sqrt
from typing import NamedTuple, TypeAlias

import networkx as nx
import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression, linear_sum_assignment
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.learn.priors import TrophicPrior

Levels: TypeAlias = Mapping[str, float] | pd.Series | TrophicPrior

_MOST_BANDS, _SWEEPS = 8, 12


class Band(NamedTuple):
    """The rows of one trophic level."""

    level: float
    first: int
    last: int


def levels_of(levels: Levels, names: Sequence[str]) -> Floats:
    if not isinstance(levels, Mapping | pd.Series | TrophicPrior):
        raise TypeError(f"levels must map each variable to a number; got {levels!r}.")
    known = (levels if isinstance(levels, TrophicPrior) else TrophicPrior(levels)).groups
    if missing := [name for name in names if name not in known]:
        raise ValueError(f"levels has no entry for {missing[0]!r}. Give one for each variable.")
    return np.array([known[name] for name in names], float)


def place_freely(links: Floats) -> Floats:
    """[variable, (column, row)], with linked variables near each other."""
    size = len(links)
    steps = shortest_path(links, directed=False, unweighted=True)
    # Separate parts keep just far enough apart to look separate.
    steps[np.isinf(steps)] = 1 + 0.6 * steps[np.isfinite(steps)].max()
    distances = {i: dict(enumerate(row)) for i, row in enumerate(steps)}
    with threadpool_limits(1):  # on matrices this small, threads only wait for each other
        layout = nx.kamada_kawai_layout(nx.empty_graph(size), distances)
    wanted = np.array(list(layout.values()))
    columns = ceil(sqrt(1.2 * size))
    cells = _cells(columns, ceil(1.6 * size / columns))
    wanted = (wanted - wanted.mean(axis=0)) / np.ptp(wanted, axis=0).clip(min=1e-6)
    return _nearest(wanted * np.ptp(cells, axis=0) + cells.mean(axis=0), cells)


def place_by_level(links: Floats, levels: Floats) -> tuple[Floats, list[Band]]:
    """As `place_freely`, in a band of rows for each level. Many fractional levels are rounded."""
    if len(np.unique(levels)) > _MOST_BANDS:
        levels = levels.round()
    values, counts = np.unique(levels, return_counts=True)
    columns = min(counts.max(), max(7, ceil(sqrt(len(levels)))))
    bands, groups, first = [], [], 0
    for level, count in zip(values, counts, strict=True):
        rows = ceil(count / columns)
        cells = _cells(columns, rows) + np.array([0, first])
        groups.append((levels == level, cells))
        bands.append(Band(level, first, first + rows - 1))
        first += rows
    places = place_freely(links) / 2
    pull = links + links.T + 1e-3 * np.eye(len(links))
    pull /= pull.sum(axis=1, keepdims=True)
    for _ in range(_SWEEPS):
        for members, cells in groups:
            places[members] = _nearest(pull[members] @ places, cells)
    if first == len(bands):
        for _ in range(_SWEEPS):
            for members in levels == values[:, None]:
                places[members, 0] = _spaced(pull[members] @ places[:, 0], columns)
    return places, bands


def _spaced(wanted: Floats, columns: int) -> Floats:
    """The nearest places in a row that are a cell apart. Off the grid, a hub can be centred."""
    order = np.argsort(wanted, kind="stable")
    slack = isotonic_regression(wanted[order] - np.arange(len(order))).x
    return (slack.clip(0, columns - len(order) + 0.5) + np.arange(len(order)))[np.argsort(order)]


def _cells(columns: int, rows: int) -> Floats:
    """Odd rows are shifted by half a cell, so that an edge which skips a row runs through a gap."""
    row, column = np.divmod(np.arange(columns * rows), columns)
    return np.column_stack([column + row % 2 / 2, row])


def _nearest(wanted: Floats, cells: Floats) -> Floats:
    return cells[linear_sum_assignment(cdist(wanted, cells, "sqeuclidean"))[1]]
