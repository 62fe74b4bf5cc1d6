"""The peers. Each turns states[site, step, variable] into a graph[source, target].

Each imports its own library, so that a section needs only the peers that it runs.
"""

from collections.abc import Callable
from functools import partial
from itertools import permutations, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmarks.peers.association import associations, transitions
from benchmarks.peers.scenarios import as_table
from pgmpy_ldbn import MITEstimator
from pgmpy_ldbn._arrays import Bools, Ints

MAX_PARENTS = 5  # the target's own past, and as many as a food web here has
MIN_Z = 3  # the lasso alone keeps many false edges


def _no_edges(states: Ints) -> Bools:
    return np.zeros((states.shape[2],) * 2, bool)


def hill_climbing(states: Ints, score: str) -> Bools:
    """One search for each target, which is faster and loses nothing: the score decomposes."""
    from pgmpy import structure_score
    from pgmpy.causal_discovery import ExpertKnowledge, HillClimbSearch

    (before, after), graph = transitions(states), _no_edges(states)
    past = pd.DataFrame(before).rename(columns=str)
    for target, name in enumerate(past):
        table = past.assign(next=after[:, target]).astype("category")
        knowledge = ExpertKnowledge(
            required_edges=[(name, "next")],
            forbidden_edges=[edge for edge in permutations(table, 2) if edge[1] != "next"],
        )
        states_of = {column: [0, 1] for column in table}
        search = HillClimbSearch(
            scoring_method=getattr(structure_score, score)(table, state_names=states_of),
            expert_knowledge=knowledge,
            max_indegree=MAX_PARENTS,
            tabu_length=0,  # so that an early, wrong parent can be dropped
            return_type="dag",
            show_progress=False,
        )
        graph[list(map(int, search.fit(table).causal_graph_.predecessors("next"))), target] = True
    return graph


def mit(states: Ints) -> Bools:
    estimator, graph = MITEstimator(as_table(states)), _no_edges(states)
    edges = estimator.estimate(max_indegree=MAX_PARENTS, n_jobs=1, show_progress=False)
    graph[tuple(edges.labeled_edges()[["source", "target"]].to_numpy(int).T)] = True
    return graph


def miic(states: Ints) -> Bools:
    import pyagrum
    from pyagrum.ktbn import KTBNLearner

    names, graph = [f"v{i}" for i in range(states.shape[2])], _no_edges(states)
    domains = pyagrum.BayesNet()  # or a state that the first site lacks would be unknown
    for name in names:
        domains.add(pyagrum.RangeVariable(name, "", 0, 1))
    with TemporaryDirectory() as folder:
        for number, site in enumerate(states, 1):
            pd.DataFrame(site, columns=names).to_csv(Path(folder) / f"s{number}.csv", index=False)
        learner = KTBNLearner(folder, "s", len(states), 2, domains)
        learner.useMIIC()
        learner.useNMLCorrection()
        learner.useSmoothingPrior(1e-6)  # it also fits tables, and refuses empty rows
        learner.setMaxIndegree(MAX_PARENTS)
        for pair in permutations(names, 2):
            learner.addForbiddenIntraSliceArc(*pair)
        for (source, start), (target, end) in learner.learnKTBN().arcs():
            graph[names.index(source), names.index(target)] |= start < end
    return graph


def pcmci(states: Ints) -> Bools:
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.gsquared import Gsquared
    from tigramite.pcmci import PCMCI

    variables = range(states.shape[2])
    links = {j: {(i, -1): "-?>" for i in variables} | {(j, -1): "-->"} for j in variables}
    # PCMCI discards two steps of each site. It never reads this extra one, and so loses nothing.
    padded = np.pad(states, ((0, 0), (1, 0), (0, 0)))
    if states.shape[1] == 2:  # the same tests, without a loop over thousands of series in each
        ends = np.arange(len(states)) * 3 + 2
        data = DataFrame(np.concatenate(padded), reference_points=ends)
    else:
        data = DataFrame(padded, analysis_mode="multiple")
    method = PCMCI(data, Gsquared(n_symbs=2))
    result = method.run_pcmci(link_assumptions=links, tau_min=1, pc_alpha=0.01, max_conds_px=0)
    return result["p_matrix"][..., 1] <= 0.01


def lasso(inverse_penalty: float) -> Any:
    from sklearn.linear_model import LogisticRegression

    # A large intercept_scaling spares the intercept from the penalty.
    return LogisticRegression(
        C=inverse_penalty, l1_ratio=1, solver="liblinear", intercept_scaling=10, random_state=0
    )


def l1_pooled(states: Ints) -> Bools:
    """One regression for each target, at the penalty with the best AIC."""
    (before, after), graph = transitions(states), _no_edges(states)
    for target in np.flatnonzero(after.std(axis=0)):
        x, y = before - before.mean(axis=0), after[:, target]
        x[:, target] *= 10  # spares the target's own past too
        fits = [lasso(c).fit(x, y) for c in np.geomspace(1, 100, 10) / np.sqrt(len(y))]
        losses = [np.logaddexp(0, (1 - 2 * y) * fit.decision_function(x)).sum() for fit in fits]
        kept = np.array([fit.coef_[0] != 0 for fit in fits])
        graph[:, target] = kept[np.argmin(losses + kept.sum(axis=1))]
    return _pruned(states, graph)


def l1_by_phase(states: Ints) -> Bools:
    """One regression for each target's appearance, and one for its survival."""
    (before, after), graph = transitions(states), _no_edges(states)
    for target, past in product(range(len(graph)), (0, 1)):
        rows = before[:, target] == past
        if np.unique(after[rows, target]).size == 2:
            graph[:, target] |= lasso(1).fit(before[rows], after[rows, target]).coef_[0] != 0
    return _pruned(states, graph)


def _pruned(states: Ints, graph: Bools) -> Bools:
    """Drop each target's weakest parent until all are significant."""
    while True:
        strength = np.where(graph, abs(associations(states, graph)), np.inf)
        weak = strength.min(axis=0) < MIN_Z
        if not weak.any():
            return graph
        graph[strength.argmin(axis=0)[weak], weak] = False


class Peer(NamedTuple):
    package: str
    learn: Callable[[Ints], Bools]


PEERS = {
    "pgmpy BIC": Peer("pgmpy", partial(hill_climbing, score="BIC")),
    "pgmpy BDeu": Peer("pgmpy", partial(hill_climbing, score="BDeu")),
    "MIT": Peer("pgmpy-ldbn", mit),
    "pyAgrum": Peer("pyagrum", miic),
    "PCMCI": Peer("tigramite", pcmci),
    "L1 pooled": Peer("scikit-learn", l1_pooled),
    "L1 by phase": Peer("scikit-learn", l1_by_phase),
}
