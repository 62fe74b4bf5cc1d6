"""The arrays that the sampler's kernels share.

A *cell* is one variable in one transition, or in a first survey. Its likelihood is one entry of a
table, found from its *slot* (phase, covariate pattern, N+, N-, outcome) and its *point* (the log
odds of its leak, context included, on a grid). Each move keeps slots and points up to date.
"""

import math
from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints, float32, int64, uint32
from pgmpy_ldbn._compile import compilable
from pgmpy_ldbn.core.gate import all_fail, gate

GRID_POINTS = 96
POINTS_PER_LOGIT = 6
GRID_LOG_ODDS = (np.arange(GRID_POINTS) - (GRID_POINTS - 1) / 2) / POINTS_PER_LOGIT
GRID_LEAK = 1 / (1 + np.exp(-GRID_LOG_ODDS))

WEAK, STRONG = 1, 3  # what one present parent adds to its count
MAX_PARENTS = 21
MINUS_STRIDE = 2  # the outcome is a slot's lowest bit
PLUS_STRIDE = MINUS_STRIDE * (MAX_PARENTS * STRONG + 1)
PATTERN_STRIDE = PLUS_STRIDE * (MAX_PARENTS * STRONG + 1)
NONE, PLUS, MINUS = range(3)
STRIDES = (0, PLUS_STRIDE, MINUS_STRIDE)  # by label
# A dyad's code has a base-3 digit for each phase and direction, then its pair's class.
FORWARD, BACKWARD, DYAD_CODES = (1, 9), (3, 27), 81

# Columns of Likelihood.shared. Each covariate then has a multiplier for each of its states.
RHO_PLUS, RHO_MINUS, CEILING, FIRST_MULTIPLIER = range(4)
NOT_ACTING = -1
SMALLEST_CHANCE = 1e-9


class Likelihood(NamedTuple):
    """The table of log-likelihoods, whose rows are computed when first needed."""

    join: int
    least_rho: float  # an edge that hardly acts is no edge, whatever its strength
    rho_prior: tuple[float, float]
    leaks: Floats  # [point]
    patterns: Ints  # [pattern, covariate]: 0, 1 or NOT_ACTING
    shared: Floats  # [phase, shared parameter]
    free: Bools  # [phase, shared parameter]: whether it is learned
    table: Floats  # [slot, point]; the last two slots, which no graph reaches, are first surveys
    ready: Bools  # [slot // 2]


class Cells(NamedTuple):
    states: Ints  # [row, node], with a current guess for each blank; padded to whole words
    starts: Ints  # [transition]: the row that it begins in
    ends: Ints  # [cell]: the row of its outcome. The transitions come first.
    pattern: Ints  # [variable, transition]
    slot: Ints  # [variable, cell]
    point: Floats  # [variable, cell]: its whole part is the table's column


class Graph(NamedTuple):
    """The edges and leaks, with their learned priors."""

    labels: Ints  # [phase, target, source]
    units: Ints  # [phase, target, source]: WEAK or STRONG, where there is an edge
    share: Floats  # [units]: the prior chance of that strength
    dyad: Ints  # [target, source]: the code of all four labels between them
    frequency: Floats  # [kind of dyad]: its count, prior counts included, over its ways
    phasing: Ints  # [1]: the row of `dyad_counts` that those are
    level: Ints  # [variable]: its learned trophic level
    order_odds: Floats  # [whether it runs to a higher level]: the factor on a `+` edge in survival
    leak: Ints  # [phase, variable]: a point
    fraction: Floats  # [phase, variable]: how far the leak lies from that point, up to a half
    leak_prior: Floats  # [phase, has a + parent, point]: log probability


class GraphRules(NamedTuple):
    """What is known of the graph before the data."""

    dyad_kind: Ints  # [code]
    dyad_share: Floats  # [kind]: one over its ways, the number of codes of that kind in a class
    dyad_counts: Floats  # [phasing, kind]: the prior counts to choose from
    levels: int
    # [phase, target, label, source]: 0 if ruled out, and else the discount's factor on its prior
    # odds. A required edge rules out NONE.
    allowed: Floats
    cap: Ints  # [target]: the most parents in one phase
    fixed_leak: Ints  # [phase, target]: a point, or -1 where it is learned
    tradable: Bools  # [target]: it has no linear constraint
    first_limit: Ints  # [phase * variables + target]: where its linear constraints begin
    limit_weights: Floats  # [constraint, label, source]
    limits: Floats  # [constraint, (low, high)]
    suspects: Ints  # [edge, (phase, target, source, label)]: those that `toggle_edge` tries
    toggles: int  # how many it tries at once
    hidden_pace: float  # the share of sweeps that redraw the unseen states


class Effects(NamedTuple):
    """Context of the form effect[variable, group of the cell], in points."""

    group: Ints  # [cell]: series * times + time
    effect: Floats  # [variable, series, time]; it has no variable where there is no such term
    scale: Floats  # [variable], of its steps
    persistence: Floats  # [variable]
    log_median: Floats  # [1], of the scales


class SurveyScores(NamedTuple):
    """Context of the form size * score[row of the cell's outcome], in points."""

    scores: Floats  # [row]
    follows: Bools  # [row]: whether its score carries on from the row before
    shape: Floats  # the size, and the share that carries on


class Factors(NamedTuple):
    """Context of the form loading[variable] * score[group of the cell], in points."""

    group: Ints  # [factor, cell]
    groups: Ints  # [factor]: how many have a learned score; 0 where scores are measured
    scores: Floats  # [factor, group]
    loadings: Floats  # [factor, variable]
    acts: Bools  # [factor, variable]: elsewhere the loading stays 0
    mean: Floats  # [factor], of the loadings
    spread: Floats  # [factor], of the loadings
    site_factors: int  # they come first
    first_survey: int  # the factor whose loadings are added to `usual` in a first survey
    usual: Floats  # [variable]: the point of its occupancy
    effects: tuple[Effects, Effects, Effects]  # by site, by time, and by station and time
    surveys: SurveyScores


class History(NamedTuple):
    """Context of the form slope[phase] * (feature[variable, transition] - centre), in points."""

    features: Floats  # [feature, variable, transition]
    centre: Floats  # [feature, variable, phase]
    information: Floats  # [feature, phase]: roughly the slope's inverse variance
    slopes: Floats  # [feature, phase]


def grid_leaks(transitions: int) -> Floats:
    """The grid, with its ends as near 0 and 1 as the survey can tell.

    Else, in a very long one, false edges would make up for a leak that is not quite certain.
    """
    leaks = GRID_LEAK.copy()
    leaks[0], leaks[-1] = min(leaks[0], 1 / transitions), max(leaks[-1], 1 - 1 / transitions)
    return leaks


def nearest_point(leak: Floats) -> Ints:
    return np.searchsorted((GRID_LEAK[1:] + GRID_LEAK[:-1]) / 2, leak)


@compilable
def column(point: float) -> int:
    return int(min(max(point, float32(0)), float32(GRID_POINTS - 1)))


@compilable
def slot_inputs(shared: Floats, patterns: Ints, slot: int) -> tuple[float, float, float]:
    """A slot's chances of no help and of no harm, and its multiplier."""
    phase, pattern = divmod(slot // PATTERN_STRIDE, len(patterns))
    plus, minus = slot % PATTERN_STRIDE // PLUS_STRIDE, slot % PLUS_STRIDE // MINUS_STRIDE
    multiplier = shared[phase, CEILING]
    for c in range(patterns.shape[1]):
        if patterns[pattern, c] != NOT_ACTING:
            multiplier *= shared[phase, FIRST_MULTIPLIER + 2 * c + patterns[pattern, c]]
    no_help = all_fail(shared[phase, RHO_PLUS], plus / STRONG)
    return no_help, all_fail(shared[phase, RHO_MINUS], minus / STRONG), multiplier


@compilable
def acts_enough(likelihood: Likelihood, rho: float, units: int) -> bool:
    return 1 - all_fail(rho, units / STRONG) >= likelihood.least_rho


@compilable
def safe_log(chance: float) -> float:
    return math.log(float32(max(chance, SMALLEST_CHANCE)))


@compilable
def compute_rows(likelihood: Likelihood, slot: int) -> None:
    """Fill the table for a slot, and for its twin with the other outcome."""
    no_help, no_harm, multiplier = slot_inputs(likelihood.shared, likelihood.patterns, slot)
    table, absent = likelihood.table, slot & ~1
    if absent == len(table) - 2:
        no_help = no_harm = multiplier = 1.0
    for point in range(GRID_POINTS):
        chance = gate(likelihood.join, likelihood.leaks[point], no_help, no_harm, multiplier)
        table[absent, point], table[absent + 1, point] = safe_log(1 - chance), safe_log(chance)
    likelihood.ready[slot >> 1] = True


@compilable
def prepare_rows(likelihood: Likelihood, slots: Ints) -> None:
    for slot in slots:
        if not likelihood.ready[uint32(slot >> 1)]:
            compute_rows(likelihood, int64(slot))


@compilable
def accepts(rng: np.random.Generator, log_ratio: float) -> bool:
    """The Metropolis test."""
    return math.log(rng.random()) < log_ratio


@compilable
def pick(rng: np.random.Generator, weights: Floats) -> int:
    """Draw an index in proportion to its weight."""
    total = 0.0
    for k in range(len(weights)):
        total += weights[k]
    left, chosen = rng.random() * total, 0
    for k in range(len(weights)):
        if weights[k] > 0:
            chosen, left = k, left - weights[k]
            if left < 0:
                break
    return chosen


@compilable
def pick_by_log(rng: np.random.Generator, log_weights: Floats) -> int:
    """The same from logarithms, which it overwrites."""
    top = -np.inf
    for value in log_weights:
        top = max(top, value)
    for k in range(len(log_weights)):
        log_weights[k] = math.exp(log_weights[k] - top) if log_weights[k] > top - 20 else 0.0
    return pick(rng, log_weights)
