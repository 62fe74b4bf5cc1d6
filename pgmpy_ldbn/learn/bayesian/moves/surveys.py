"""Moves on each survey's score, which shifts all variables alike."""

import math

import numpy as np

from pgmpy_ldbn._arrays import Floats, uint32
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.learn.bayesian.moves.points import INFORMATION, add_fit, shift_points, step_size
from pgmpy_ldbn.learn.bayesian.prior import MOST_PERSISTENCE, log_scores, log_size_odds
from pgmpy_ldbn.learn.bayesian.state import Cells, SurveyScores, accepts

SIZE, PERSISTENCE = range(2)


@compiled
def move_surveys(
    rng: np.random.Generator, table: Floats, cells: Cells, surveys: SurveyScores
) -> None:
    scores, follows, shape = surveys.scores, surveys.follows, surveys.shape
    rows, information = len(scores), INFORMATION * len(cells.slot)
    jump, fit, tried = np.zeros(rows), np.empty(rows), np.empty(rows)
    work = np.empty((2, rows), np.float32)
    _fit_by_row(table, cells, jump, work, fit)

    size, kept = shape[SIZE], shape[PERSISTENCE]
    width = 1.7 * step_size(rng) / math.sqrt((1 + kept**2) / (1 - kept**2) + size**2 * information)
    for row in range(rows):
        jump[row] = (2 * rng.random() - 1) * width * size
    _fit_by_row(table, cells, jump, work, tried)
    for row in range(rows):
        end, old = min(row + 2, rows), scores[row]
        odds = tried[row] - fit[row] - log_scores(scores, follows, kept, row, end)
        scores[row] += jump[row] / size
        if accepts(rng, odds + log_scores(scores, follows, kept, row, end)):
            fit[row] = tried[row]
        else:
            scores[row], jump[row] = old, 0

    # The size and the persistence move with the scores' shocks held, and then with their shifts.
    growth, new_kept = 0.0, kept
    if rng.random() < 0.5:
        growth = rng.standard_normal() * 3 * rows ** (-rng.random() / 2)
    else:
        error = 1 / (1 + size * math.sqrt(information * rows))
        new_kept += rng.standard_normal() * step_size(rng) * error
    new_size = size * math.exp(growth)
    if 0 <= new_kept < MOST_PERSISTENCE:
        new, both = np.empty(rows), np.empty(rows)
        stretch = math.sqrt((1 - new_kept**2) / (1 - kept**2))
        for row in range(rows):
            new[row] = scores[row]
            if follows[row]:
                new[row] = new_kept * new[row - 1] + stretch * (new[row] - kept * scores[row - 1])
            both[row] = jump[row] + new_size * new[row] - size * scores[row]
        _fit_by_row(table, cells, both, work, tried)
        if accepts(rng, tried.sum() - fit.sum() + log_size_odds(size, growth)):
            shape[SIZE], shape[PERSISTENCE], jump = new_size, new_kept, both
            for row in range(rows):
                scores[row] = new[row]
    for t in range(rows):
        work[0, t] = jump[uint32(cells.ends[t])]
    for v in range(len(cells.slot)):
        shift_points(cells.point[v], 1.0, work[0])
    _move_shape(rng, surveys)


@compilable
def _fit_by_row(table: Floats, cells: Cells, jump: Floats, work: Floats, fit: Floats) -> None:
    change, total = work[0], work[1]
    for t in range(len(jump)):
        change[t], total[t] = jump[uint32(cells.ends[t])], 0
    for v in range(len(cells.slot)):
        add_fit(table, cells.slot[v], cells.point[v], 1.0, change, total)
    for t in range(len(jump)):
        fit[uint32(cells.ends[t])] = total[t]


@compilable
def _move_shape(rng: np.random.Generator, surveys: SurveyScores) -> None:
    """With each survey's shift as it is."""
    scores, follows, shape = surveys.scores, surveys.follows, surveys.shape
    rows, links, size, kept = len(scores), 0, shape[SIZE], shape[PERSISTENCE]
    for linked in follows:
        links += linked
    new_kept = kept + rng.standard_normal() / math.sqrt(rows)
    stretch = rng.standard_normal() / math.sqrt(rows)
    if not 0 <= new_kept < MOST_PERSISTENCE:
        return
    ratio = math.exp(stretch)
    odds = links / 2 * math.log((1 - kept**2) / (1 - new_kept**2)) - rows * stretch
    odds += log_scores(scores, follows, new_kept, 0, rows) / ratio**2
    odds += log_size_odds(size, stretch)
    if accepts(rng, odds - log_scores(scores, follows, kept, 0, rows)):
        shape[SIZE], shape[PERSISTENCE] = size * ratio, new_kept
        for row in range(rows):
            scores[row] /= ratio
