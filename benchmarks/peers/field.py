"""False edges, and planted ones, in altered copies of the real surveys."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.papers.page import Section, rows
from benchmarks.peers import cache, surveys
from benchmarks.peers.cells import mean_cell
from benchmarks.peers.measuring import timed, within
from benchmarks.peers.plan import OURS, Plan, learn_briefly, progress
from benchmarks.peers.rivals import PEERS
from benchmarks.peers.scoring import Answer
from benchmarks.peers.surveys import Altered
from pgmpy_ldbn._arrays import Bools, Floats, Ints

Alteration = Callable[[Generator, Floats], Altered]


class Score(NamedTuple):
    """Over the pairs whose truth is known. Without a true edge, AP and F1 are NaN."""

    found: int
    false: int
    expected_false: float  # has a meaning only if the ranks are probabilities
    average_precision: float
    f1: float

    @classmethod
    def of(cls, answer: Answer, altered: Altered) -> "Score":
        signs, known = altered.trial.signs, altered.known
        shown, true = answer.chosen & answer.among(known), answer.true(signs)
        return cls(
            int((shown & true).sum()),
            int((shown & ~true).sum()),
            float((1 - answer.rank[shown]).sum()),
            answer.average_precision(signs, known) if true.any() else np.nan,
            answer.f1(signs, known) if true.any() else np.nan,
        )


# By survey and learner, a score for each repeat that was run. A learner that is too slow has none.
Scores = dict[str, dict[str, list[Score | None]]]


def placebo(plan: Plan) -> Section:
    headings = {
        surveys.shuffled: "false edges, shuffled",
        surveys.shifted: "false edges, across the shift",
    }
    return Section(
        [_table(plan, _scores(plan, alter), name, "false", 1) for alter, name in headings.items()]
    )


def planted(plan: Plan) -> Section:
    scores = _scores(plan, surveys.planted)
    columns = {"planted edges found": "found", "false edges": "false", "expected": "expected_false"}
    ours = {
        name: {
            heading: _cell(plan, OURS, row[OURS], field, 1) for heading, field in columns.items()
        }
        for name, row in scores.items()
    }
    precision = _table(plan, scores, "average precision", "average_precision", 2)
    return Section([precision, _table(plan, scores, "F1", "f1", 2), rows(OURS, ours)])


def _scores(plan: Plan, alter: Alteration) -> Scores:
    scores: Scores = {}
    for name, states in surveys.real_surveys(plan).items():
        scores[name] = {learner: [] for learner in (OURS, *PEERS)}
        for repeat in range(plan.repeats):
            altered = alter(np.random.default_rng(repeat), states)
            task, pairs = f"{alter.__name__} {repeat}", surveys.observed_transitions(altered.trial)
            for learner, results in scores[name].items():
                if learner == OURS:
                    answer = _our_answer(plan, name, task, altered.trial.states)
                else:
                    graph = _peer_graph(plan, learner, name, task, pairs, states)
                    answer = None if graph is None else Answer.of_graph(pairs, graph)
                results.append(None if answer is None else Score.of(answer, altered))
        for peer in PEERS:
            if not any(scores[name][peer]) and _too_slow(plan, peer, name, states):
                scores[name][peer] = []
    return scores


def _our_answer(plan: Plan, name: str, task: str, states: Floats) -> Answer | None:
    def measure() -> Floats:
        seconds, model = timed(learn_briefly, surveys.surveyed_table(states))
        progress(f"{name}, {task}, {OURS}: {seconds:.1f} s")
        return np.array(Answer.of_model(model))

    return Answer.of_array(cache.recall(plan, OURS, name, task, states, measure))


def _peer_graph(
    plan: Plan, peer: str, name: str, task: str, pairs: Ints, original: Floats
) -> Bools | None:
    """A peer that overruns on one copy of a survey is not tried on the others."""

    def measure() -> Bools | None:
        if _too_slow(plan, peer, name, original):
            return None
        run = within(plan.survey_limit, partial(timed, PEERS[peer].learn, pairs))
        if run is None:
            progress(f"{name}, {task}, {peer}: stopped after {plan.survey_limit} s")
            cache.save(cache.place(plan, peer, f"{name} overran", original), plan.survey_limit)
            return None
        progress(f"{name}, {task}, {peer}: {run[0]:.1f} s")
        return run[1]

    return cache.recall(plan, peer, name, task, pairs, measure)


def _too_slow(plan: Plan, peer: str, name: str, original: Floats) -> bool:
    overrun = cache.load(cache.place(plan, peer, f"{name} overran", original))
    return overrun is not None and overrun >= plan.survey_limit


def _table(plan: Plan, scores: Scores, heading: str, field: str, digits: int) -> pd.DataFrame:
    cells = {
        name: {learner: _cell(plan, learner, row[learner], field, digits) for learner in row}
        for name, row in scores.items()
    }
    return rows(heading, cells)


def _cell(plan: Plan, learner: str, results: list[Score | None], field: str, digits: int) -> str:
    if not results:
        return f"over {plan.survey_limit} s"
    if learner != OURS and not any(results):
        return "not run"
    return mean_cell([score and getattr(score, field) for score in results], digits)
