"""The prior of the default method: every constant, with its reason.

The model is P(first surveys | context) P(transitions | graph, gate, context) P(records | states).
Context is in points, the sampler's unit of log odds. What is called learned has a prior here, and
is sampled with the rest. `discount.py` adds the one factor that is measured on the survey.
"""

import math
from functools import cache

import numpy as np
from scipy.special import expit

from pgmpy_ldbn._arrays import Bools, Floats
from pgmpy_ldbn._compile import compilable
from pgmpy_ldbn.core.gate import AND, LOGISTIC
from pgmpy_ldbn.learn.bayesian.state import (
    CEILING,
    FIRST_MULTIPLIER,
    GRID_LEAK,
    GRID_POINTS,
    POINTS_PER_LOGIT,
    Likelihood,
)

# The graph. Each class of pairs has Dirichlet frequencies of dyads, so these are prior counts.

# By [reverse label, label], for a pair with edges in one phase. They only order the kinds: one
# way, then opposite signs, then equal ones. A single real pair outweighs all of them.
ONE_PHASE = np.array([[0, 5, 5], [5, 1, 3], [5, 3, 1]]).ravel() / 28
# Learned: the shares of pairs with edges in one phase, with unrelated ones in both, and with the
# same in both. They run from phases that are apart to phases that are alike.
PHASINGS = np.array([(0.64, 0.26, 0.1), (0.15, 0.05, 0.8), (0.004, 0.001, 0.995)])
LINKED_PAIRS = 1.5  # in all: so few that a phase with no edges is probable beforehand
# Edges that change nothing are not held back by the data, and would feed their own frequency
# without end. Empty dyads, in proportion to the pairs, make them die out.
EMPTY_SHARE = 0.06
FEWEST_EMPTY = 20.0  # or a handful of variables would be expected to interact

# Each variable is on one of so many trophic levels, all as likely; some may stay empty.
LEVELS = 6
# Learned: the factor on a `+` edge in survival that does not run upward.
DISORDER = (1.0, 0.7, 0.5, 0.33, 0.2, 0.1, 0.04)
NO_ORDER_ODDS = 3.0  # of the first against each other one, so one in three beforehand

# The gate.

# Beta. In proportion to rho, since an edge is something that acts. The four logistic ones move
# together, so that a slope would count four times.
RHO = {AND: (2.0, 1.0), LOGISTIC: (1.0, 1.0)}
# An edge that hardly acts is no edge. Under either response, these change an even chance by 0.07.
LEAST_RHO = {AND: 0.15, LOGISTIC: 0.25}
WEAK_SHARE = (0.3, 3.0)  # Beta: most networks are taken to have one strength
EFFECT_SPREAD = 0.1  # of a logistic effect's logarithm, between phases and labels
MULTIPLIER = (2.0, 0.5)  # Beta: most covariates leave one of their states alone
SMALLEST_MULTIPLIER = 0.01
# Leaks near 1 fit almost any bell, so a lower ceiling saves choosing among the thousand shapes of
# their prior. With this power, a ceiling of 0.9 costs as much as that choice.
HEADROOM = math.log(1000) / -math.log(0.9)

# Learned, by phase and by whether the variable has a `+` parent: the leaks follow a bell of any
# centre and of one of these widths, plus a broad floor for variables that differ from the rest.
# Each logistic parent moves the leak, so there a narrow bell would hold the parents still.
LEAK_WIDTHS = {AND: (0.7, 1.5, 3.0, 6.0, 12.0), LOGISTIC: (6.0, 12.0, 18.0)}
FLOOR_SHARES = (0.05, 0.3)
LARGEST_HELPED_LEAK = 0.9  # above it, help through a gate would have no room to show
_NEVER = 1e-280  # as good as 0, with a finite logarithm

# Learned: the Beta distribution of the chances of detection, from this grid of means and weights.
_mean, _weight = np.meshgrid(expit(np.linspace(-3, 5, 81)), 2.5 ** np.arange(1, 7))
DETECTION_SHAPES = np.stack([_mean * _weight, (1 - _mean) * _weight]).reshape(2, -1)

# The context.

# A factor's scores are standard normal, and its loadings normal with a learned mean and spread.
LOADING_MEAN_SD = float(POINTS_PER_LOGIT)  # one unit of log odds
LOADING_SCATTER = 0.3  # a sum of squares on one degree of freedom: small, so a factor can vanish
MOST_PERSISTENCE = 0.99  # of a survey's score, which is uniform below it
# Good and bad surveys then differ as 0.8 and 0.2 do. A larger score would be no observer, but a
# stand-in for a few variables that come and go together, and would drown their edges.
LARGEST_SURVEY_SIZE = 1.4 * POINTS_PER_LOGIT
SLOPE_SD = 1.0  # of a history slope: 0 with even odds, else half-normal. At 1, history is the rate.

# A variable's own effects take steps from Student's t, so that a collapse need not make every
# other step look large.
FREEDOM = 3.0  # the heaviest tails that leave a variance, which is three times the squared scale
PERSISTENCES = 0.5 ** (1 / 2.0 ** np.arange(7))  # learned: half-lives from 1 to 64 steps
# The steps' scales are log-normal, within a factor of e of a learned median. That median is too
# small to show beforehand, within a factor of 50 either way. So is the size of a survey's score.
LOG_SCALE, LOG_SCALE_SD = math.log(POINTS_PER_LOGIT / 20), 2.0


@cache
def leak_shapes(join: int, searching: bool = True) -> Floats:
    """[has a + parent, point, shape]: log probabilities. All shapes are as likely beforehand."""
    points, shapes = np.arange(GRID_POINTS), []
    for has_helper in (False, True):
        capped = searching and has_helper and join != LOGISTIC
        possible = (LARGEST_HELPED_LEAK if capped else 1) > GRID_LEAK
        centres = np.linspace(0, possible.sum() - 1, GRID_POINTS)
        distance = (points - centres[:, None, None]) / np.array(LEAK_WIDTHS[join])[:, None]
        bell, floor = np.exp(-(distance**2) / 2), np.sqrt(GRID_LEAK * (1 - GRID_LEAK)) + 0.1
        bell, floor = (part * possible / (part @ possible)[..., None] for part in (bell, floor))
        mixed = np.array([(1 - share) * bell + share * floor for share in FLOOR_SHARES])
        shapes.append(np.log(mixed + _NEVER).reshape(-1, GRID_POINTS).T)
    return np.array(shapes, np.float32, order="C")


@compilable
def log_shared(likelihood: Likelihood, phase: int, k: int, variables: int) -> float:
    """The terms that hold one shared parameter, as a density of its log odds."""
    if k < CEILING:
        return log_rhos(likelihood)
    # The largest multiplier is held near 1. Else a low one, under gates that many `+` parents keep
    # always open, would mimic variables that merely have the same rate.
    shared, top = likelihood.shared[phase], likelihood.shared[phase, CEILING]
    for c in range(FIRST_MULTIPLIER, len(shared), 2):
        top *= max(shared[c], shared[c + 1])
    return _log_beta(shared[k], MULTIPLIER) + (HEADROOM + 2.0 * variables) * math.log(top)


@compilable
def log_rhos(likelihood: Likelihood) -> float:
    """Of the log odds of those that are learned."""
    total = _log_likeness(likelihood)
    for phase in range(2):
        for k in range(CEILING):
            if likelihood.free[phase, k]:
                total += _log_beta(likelihood.shared[phase, k], likelihood.rho_prior)
    return total


@compilable
def _log_beta(share: float, shape: tuple[float, float]) -> float:
    return shape[0] * math.log(share) + shape[1] * math.log(1 - share)


@compilable
def _log_likeness(likelihood: Likelihood) -> float:
    """Draws the learned logistic effects towards one size."""
    count = total = squares = 0.0
    for phase in range(2):
        for k in range(CEILING):
            if likelihood.join == LOGISTIC and likelihood.free[phase, k]:
                size = math.log(-math.log(1 - likelihood.shared[phase, k]))
                count, total, squares = count + 1, total + size, squares + size**2
    # Tails as heavy as Student's t, so that a survey which shows a difference can have it.
    return -3 * math.log(1 + (squares - total**2 / max(count, 1)) / (3 * EFFECT_SPREAD**2))


@compilable
def log_scores(scores: Floats, follows: Bools, kept: float, low: int, high: int) -> float:
    """Of these scores of a factor, each given the one that it follows, less a constant."""
    total = 0.0
    for g in range(low, high):
        share = kept * follows[g]
        total += (scores[g] - share * scores[g - 1]) ** 2 / (1 - share**2)
    return -total / 2


@compilable
def log_loading_odds(loading: float, step: float, mean: float, spread: float) -> float:
    return -step * (loading - mean + step / 2) / spread**2


@compilable
def log_steps(effect: Floats, low: int, high: int, kept: float, scale: float) -> float:
    """Of a series' steps into these times, less a constant. The first is as wide as a long run."""
    total, product = 0.0, 1.0
    for t in range(low, min(high, len(effect))):
        step = effect[t] - kept * effect[t - 1] if t else effect[0] * math.sqrt(1 - kept**2)
        product *= 1 + (step / scale) ** 2 / FREEDOM
        if product > 1e100:
            total, product = total + math.log(product), 1.0
    return -(FREEDOM + 1) / 2 * (total + math.log(product))


@compilable
def log_effects(effect: Floats, kept: float, scale: float) -> float:
    """Of all of a variable's `effect[series, time]`, less a constant."""
    series, times = effect.shape
    total = series * (math.log(1 - kept**2) / 2 - times * math.log(scale))
    if times > 1:
        for s in range(series):
            total += log_steps(effect[s], 0, times, kept, scale)
        return total
    return total + log_steps(effect.reshape(-1), 0, series, 0.0, scale)


@compilable
def log_scale_odds(scale: float, stretch: float, log_median: float) -> float:
    return -stretch * (math.log(scale) - log_median + stretch / 2)


@compilable
def log_size_odds(size: float, stretch: float) -> float:
    if size * math.exp(stretch) > LARGEST_SURVEY_SIZE:
        return -np.inf
    return -stretch * (math.log(size) - LOG_SCALE + stretch / 2) / LOG_SCALE_SD**2
