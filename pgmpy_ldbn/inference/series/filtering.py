"""Kernels that go through a survey's rows in order, with a belief about each unknown state."""

from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.core.dynamics import Dynamics, step_chances

JOINT = 4  # unknown states per row that are tracked jointly; any more are taken as independent


class Draw(NamedTuple):
    """One network with its context. Its nodes are the variables, then the binary covariates."""

    dynamics: Dynamics
    history_slopes: Floats  # [phase, feature]
    site_scores: Floats  # [site, factor], where 0 is the average site
    site_loadings: Floats  # [variable, factor]
    measure_slopes: Floats  # [variable, measure]


class Rows(NamedTuple):
    odds: Floats  # [row, node]: the likelihood ratio for presence; 0 if absent, inf if seen
    continues: Bools  # [row]: whether it follows the row before
    site: Ints  # [row]: position in the site scores, or -1
    features: Floats  # [feature, variable, row]
    measurements: Floats  # [row, measure]
    initial: Floats  # [node]


@compilable
def fill_shift(draw: Draw, rows: Rows, row: int, shift: Floats) -> None:
    """`shift[variable, phase]`: the context of a row, in log odds."""
    _, history_slopes, site_scores, site_loadings, measure_slopes = draw
    site, features, measurements = rows.site[row], rows.features, rows.measurements
    for variable in range(len(site_loadings)):
        common = 0.0
        for factor in range(site_scores.shape[1] if site >= 0 else 0):
            common += site_scores[site, factor] * site_loadings[variable, factor]
        for measure in range(measure_slopes.shape[1]):
            common += measurements[row, measure] * measure_slopes[variable, measure]
        for phase in range(2):
            lift = common
            for k in range(len(features)):
                lift += history_slopes[phase, k] * features[k, variable, row]
            shift[variable, phase] = lift


@compilable
def update(chance: float, odds: float) -> tuple[float, float]:
    """The chance of presence after the evidence, and a weight in proportion to its likelihood."""
    if odds == np.inf:
        return 1.0, chance
    weight = chance * odds + (1 - chance)
    return (chance * odds / weight if weight > 0 else 0.0), weight


@compiled
def add_forecasts(draw: Draw, rows: Rows, ahead: Floats, expected: Floats) -> None:
    """Add P(present in the next row | rows so far) to `ahead[row, variable]`, and to `expected`
    P(present in this row | earlier rows, and this row's earlier variables).

    The belief is a mixture, with a part for each joint state of the row's first unknown nodes.
    """
    (count, nodes), variables = rows.odds.shape, ahead.shape[1]
    chances, weight = np.empty((1 << JOINT, nodes)), np.empty(1 << JOINT)
    now, new_weight = np.empty((1 << JOINT, nodes)), np.empty(1 << JOINT)
    joint, shift, parts = np.empty(JOINT, np.int64), np.zeros((nodes, 2)), 1
    for row in range(count):
        if not rows.continues[row]:
            parts, weight[0] = 1, 1.0
            for node in range(nodes):
                chances[0, node] = rows.initial[node]
        unknown = 0
        for node in range(nodes):
            odds, total = rows.odds[row, node], 0.0
            for part in range(parts):
                if node < variables:
                    expected[row, node] += weight[part] * chances[part, node]
                chances[part, node], likelihood = update(chances[part, node], odds)
                weight[part] *= likelihood
                total += weight[part]
            for part in range(parts):
                weight[part] = weight[part] / total if total > 0 else 1 / parts
            if 0 < odds < np.inf and unknown < JOINT:
                joint[unknown] = node
                unknown += 1

        for new in range(1 << unknown):
            now[new], new_weight[new] = 0, 0
            for part in range(parts):
                share = weight[part]
                for k in range(unknown):
                    chance = chances[part, joint[k]]
                    share *= chance if new >> k & 1 else 1 - chance
                new_weight[new] += share
                for node in range(nodes):
                    now[new, node] += share * chances[part, node]
            for node in range(nodes):
                now[new, node] = min(now[new, node] / new_weight[new], 1) if new_weight[new] else 0
                if rows.odds[row, node] == np.inf:
                    now[new, node] = 1
            for k in range(unknown):
                now[new, joint[k]] = new >> k & 1

        parts = 1 << unknown
        fill_shift(draw, rows, row, shift)
        for part in range(parts):
            weight[part] = new_weight[part]
            step_chances(draw.dynamics, now[part], shift, chances[part])
            for variable in range(variables):
                ahead[row, variable] += weight[part] * chances[part, variable]
