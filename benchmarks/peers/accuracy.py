"""True edges found, and false edges reported, on simulated surveys."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from benchmarks.papers.page import Section
from benchmarks.peers import plots
from benchmarks.peers.cache import peer_graph
from benchmarks.peers.plan import OURS, Plan, learn, progress
from benchmarks.peers.rivals import PEERS
from benchmarks.peers.scenarios import NETWORKS, NO_NETWORK, Scenario, as_table
from benchmarks.peers.scoring import Answer
from pgmpy_ldbn._arrays import Ints

MEASURES = {"average precision": Answer.average_precision, "F1": Answer.f1}


def recovery(plan: Plan) -> Section:
    answers = list(_answers(NETWORKS, plan))
    means = {
        name: _means([(*key, measure(answer, signs)) for key, answer, signs in answers])
        for name, measure in MEASURES.items()
    }
    tables = [_with_best(table, table.max(axis=1), name, 2) for name, table in means.items()]
    return Section(tables, plots.by_scenario(means))


def null(plan: Plan) -> Section:
    counts = _means([(*key, answer.chosen.sum()) for key, answer, _ in _answers(NO_NETWORK, plan)])
    return Section([_with_best(counts, counts.min(axis=1), "false edges", 1)])


def _answers(
    scenarios: Mapping[str, Scenario], plan: Plan
) -> Iterator[tuple[tuple[str, str], Answer, Ints]]:
    """(scenario, learner), its answer and the truth, for every seed."""
    for name, scenario in scenarios.items():
        progress(name)
        for seed in range(plan.seeds):
            trial = scenario(np.random.default_rng(seed))
            yield (name, OURS), Answer.of_model(learn(as_table(trial.states))), trial.signs
            states = trial.filled()
            for peer in PEERS:
                graph = peer_graph(peer, name, seed, states)
                yield (name, peer), Answer.of_graph(states, graph), trial.signs


def _means(results: list[tuple[str, str, float]]) -> pd.DataFrame:
    table = pd.DataFrame(results, columns=["scenario", "learner", "value"])
    return table.pivot_table("value", "scenario", "learner", sort=False)


def _with_best(table: pd.DataFrame, best: pd.Series, heading: str, digits: int) -> pd.DataFrame:
    """The best of each row is bold, with any that print the same."""
    text, best = (values.map(f"{{:.{digits}f}}".format) for values in (table, best))
    return text.mask(text.eq(best, axis=0), "**" + text + "**").reset_index(names=heading)
