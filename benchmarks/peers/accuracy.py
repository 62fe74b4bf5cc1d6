"""True edges found, and false edges reported, on simulated surveys."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.papers.page import Section
from benchmarks.peers import plots
from benchmarks.peers.cache import recall
from benchmarks.peers.cells import PENDING
from benchmarks.peers.plan import OURS, Plan, learn_briefly, progress
from benchmarks.peers.rivals import PEERS
from benchmarks.peers.scenarios import NETWORKS, NO_NETWORK, Scenario, Trial, as_table
from benchmarks.peers.scoring import Answer
from pgmpy_ldbn._arrays import Floats, Ints

MEASURES = {"average precision": Answer.average_precision, "F1": Answer.f1}


def recovery(plan: Plan) -> Section:
    answers = list(_answers(NETWORKS, plan))
    means = {
        name: _means([(*key, answer and measure(answer, signs)) for key, answer, signs in answers])
        for name, measure in MEASURES.items()
    }
    tables = [_with_best(table, table.max(axis=1), name, 2) for name, table in means.items()]
    return Section(tables, plots.by_scenario(means))


def null(plan: Plan) -> Section:
    answers = _answers(NO_NETWORK, plan)
    counts = _means([(*key, answer and answer.chosen.sum()) for key, answer, _ in answers])
    return Section([_with_best(counts, counts.min(axis=1), "false edges", 1)])


def our_answer(plan: Plan, scenario: str, task: str, trial: Trial) -> Answer | None:
    def measure() -> Floats:
        return np.array(Answer.of_model(learn_briefly(as_table(trial.states))))

    return Answer.of_array(recall(plan, OURS, scenario, task, trial.states, measure))


def _answers(
    scenarios: Mapping[str, Scenario], plan: Plan
) -> Iterator[tuple[tuple[str, str], Answer | None, Ints]]:
    """(scenario, learner), its answer if it was run, and the truth, for every seed."""
    for name, scenario in scenarios.items():
        progress(name)
        for seed in range(plan.seeds):
            trial = scenario(np.random.default_rng(seed))
            yield (name, OURS), our_answer(plan, name, str(seed), trial), trial.signs
            states = trial.filled()
            for peer, (_, method) in PEERS.items():
                graph = recall(plan, peer, name, str(seed), states, partial(method, states))
                answer = None if graph is None else Answer.of_graph(states, graph)
                yield (name, peer), answer, trial.signs


def _means(results: list[tuple[str, str, float | None]]) -> pd.DataFrame:
    """NaN unless every seed was run."""
    table = pd.DataFrame(results, columns=["scenario", "learner", "value"]).astype({"value": float})
    values = table.groupby(["scenario", "learner"]).value
    means = values.mean().where(values.count() == values.size()).unstack()
    return means.loc[table.scenario.unique(), table.learner.unique()]


def _with_best(table: pd.DataFrame, best: pd.Series, heading: str, digits: int) -> pd.DataFrame:
    """The best of each row is bold, with any that print the same."""
    text, best = (values.map(f"{{:.{digits}f}}".format) for values in (table, best))
    text = text.mask(text.eq(best, axis=0), "**" + text + "**")
    return text.mask(table.isna(), PENDING).reset_index(names=heading)
