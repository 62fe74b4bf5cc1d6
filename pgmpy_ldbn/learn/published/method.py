"""The method of Auclair, Peyrard and Sabbadin: restoration and estimation, in turn."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn.core.gate import LABELS, PHASES
from pgmpy_ldbn.data.survey import BLANK, Survey
from pgmpy_ldbn.learn.cases import Cases, describe_change
from pgmpy_ldbn.learn.fitting.estimates import estimate_roots
from pgmpy_ldbn.learn.graphs import array_of, edges_of, signs_of
from pgmpy_ldbn.learn.published.contacts import Contacts, first_unexplained, restore, smallest_cover
from pgmpy_ldbn.learn.published.parameters import HARD_ZEROS, estimate_shared, starting_values
from pgmpy_ldbn.learn.restoration.program import Solution
from pgmpy_ldbn.learn.settings import Settings
from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.model.parameters import RHO_NAMES, Key, Parameters
from pgmpy_ldbn.model.record import Intake, LearningRecord

MAX_PARENTS = 4


def learn_published(
    model: LabeledDBN, survey: Survey, settings: Settings, parallel: Parallel, progress: tqdm
) -> None:
    """Give `model`, which has no edges and only the fixed parameters, its graph and the rest."""
    run = _Run(model, survey, settings, parallel)
    progress.unit = " rounds"
    names, prior = survey.variables, settings.prior
    fixed = model.parameters.with_epsilon_in(PHASES[1 - run.phase])
    values = starting_values(model, run.phase, fixed, settings.labels)
    block = prior.estimate(names, None) if prior else {}
    if isinstance(settings.start, Mapping):
        start = Parameters.parse(settings.start).with_epsilon_in(PHASES[1 - run.phase])
        cover, values = run.cover(values), values.updated(start).updated(fixed)
        graph = _graph_of(run.restore(cover, values, block))
    elif settings.start is not None:
        graph = run.given_graph(values)
    elif set(settings.labels) <= set(LABELS):
        graph = run.cover(values)
    else:  # a cover cannot tell weak from strong, so fitting to it would blur their two rhos
        graph = _graph_of(run.restore(run.cover(values), values, block))

    trace: list[float] = []
    while True:  # each round gains, and there are only so many graphs
        model.clear_edges()
        model.add_edges_from(edges_of(graph, names, run.phase))
        estimates, fit = estimate_shared(model, names, run.cases, values, fixed)
        values = values.updated(estimates)
        # The first graph is only a start, so the prior's parameters are not fitted to it.
        block = prior.estimate(names, signs_of(graph)) if prior and trace else block
        log_prior = np.take_along_axis(run.log_prior(block), signs_of(graph)[..., None], axis=2)
        trace.append(fit + float(log_prior.sum()))
        solutions = run.restore(graph, values, block)
        progress.update()
        restored = _graph_of(solutions)
        if (restored == graph).all() and (len(trace) > 1 or not prior):
            break
        graph = restored

    model.parameters = estimate_roots(survey).updated(values)
    _order_strengths(model, fixed)
    probability = np.zeros((len(PHASES), *graph.shape, 2), np.float32)
    probability[run.phase] = signs_of(graph)[..., None] == (1, 2)
    nodes = [(name, PHASES[run.phase]) for name in names]
    model.learning_ = LearningRecord(
        method="published",
        intake=Intake.of(survey, used=len(run.starts)),
        variables=names,
        probability=probability,
        solvers={node: s.solver for node, s in zip(nodes, solutions, strict=True)},
        gaps={node: s.gap for node, s in zip(nodes, solutions, strict=True) if not s.proven},
        trace=tuple(trace),
        prior=block,
    )


def _graph_of(solutions: list[Solution]) -> Ints:
    return np.array([solution.choice for solution in solutions])


def _order_strengths(model: LabeledDBN, fixed: Parameters) -> None:
    """Weak and strong are only names to the likelihood: swap them if they came out reversed."""
    for k, sign in enumerate(LABELS):
        strong, weak = Key(RHO_NAMES[k]), Key(RHO_NAMES[k + 2])
        values, intervals = model.parameters.values, model.parameters.intervals
        free = {strong, weak} <= values.keys() - fixed.values.keys()
        if free and values[weak] > values[strong]:
            other = {strong: weak, weak: strong}
            model.parameters = Parameters(
                {other.get(key, key): value for key, value in values.items()},
                {other.get(key, key): interval for key, interval in intervals.items()},
            )
            for edge in model.all_edges():
                if edge.label == sign:
                    model.add_edge(*edge._replace(strength=None if edge.strength else "weak"))


class _Run:
    """Graphs are arrays [target, source] of 0, or 1 + the position in ALL_LABELS."""

    def __init__(
        self, model: LabeledDBN, survey: Survey, settings: Settings, parallel: Parallel
    ) -> None:
        self.model, self.survey, self.settings, self.parallel = model, survey, settings, parallel
        phases, names, prior = settings.phases or ("survival",), survey.variables, settings.prior
        if len(phases) > 1:
            raise ValueError("In the published method parents act in one phase: choose one.")
        if survey.measures:
            raise ValueError(
                f"The published method takes only binary covariates, and {survey.measures[0]!r} is "
                "not one. Leave it out, or use the default method."
            )
        if survey.layout.effort is not None:
            raise ValueError(
                f"The published method cannot use the effort in {survey.layout.effort!r}. Drop "
                "effort= and leave the column out with exclude=, or use the default method."
            )
        if survey.layout.period:
            raise ValueError(
                "The published method has no seasons: drop period=, or use the default."
            )
        if model.parameters.imperfect_detection:
            raise ValueError("The published method assumes perfect detection: use the default one.")
        pairs: Bools | bool = True
        if prior:
            log_prior = prior.log_probabilities(names, prior.estimate(names, None))
            pairs = np.isfinite(log_prior[..., 1:])
        self.rules = settings.rules(names, phases, MAX_PARENTS, pairs)
        self.rules.smallest_graph()
        # Every variable is a candidate parent, so a transition needs all of its first survey.
        starts = survey.starts[(survey.states[survey.starts] != BLANK).all(axis=1)]
        self.starts = starts[survey.surveyed[starts + 1]]  # the transitions used
        if not len(self.starts):
            raise ValueError(
                "The published method needs transitions that begin with no blank, and there are "
                "none. Use the default method, which takes blanks."
            )
        self.phase = PHASES.index(phases[0])
        self.cases = Cases.observed(survey, self.starts)

    def contacts(self, target: int, values: Parameters, phase: int | None = None) -> Contacts:
        phase = self.phase if phase is None else phase
        names, labels = self.survey.variables, self.settings.labels
        return Contacts.of(self.model, names, self.cases, values, self.rules, phase, target, labels)

    def log_prior(self, block: Mapping[str, float]) -> Floats:
        """[target, source, (no edge, +, -)]."""
        names, prior = self.survey.variables, self.settings.prior
        if prior is None:
            return np.zeros((len(names), len(names), 3))
        return prior.log_probabilities(names, block)

    def restore(
        self, graph: Ints, values: Parameters, block: Mapping[str, float]
    ) -> list[Solution]:
        log_prior = self.log_prior(block)
        costs = log_prior[..., :1] - log_prior[..., 1:]
        # Bound, since Dask keeps a bare array argument on one worker and loses it if that one dies.
        solver = self.settings.solver
        return self.parallel(
            delayed(partial(restore, self.contacts(i, values), costs[i], graph[i], solver))()
            for i in range(len(graph))
        )

    def cover(self, values: Parameters) -> Ints:
        """The fewest edges that make every transition possible."""
        targets = range(len(self.survey.variables))
        for target in targets:
            self._refuse_unexplained(self.contacts(target, values, 1 - self.phase), None)
        nodes = [self.contacts(target, values) for target in targets]
        solutions = self.parallel(delayed(smallest_cover)(n, self.settings.solver) for n in nodes)
        for node, solution in zip(nodes, solutions, strict=True):
            if solution.cost == np.inf and not solution.proven:
                name = self.survey.variables[node.target]
                raise ValueError(
                    f"No possible parents of {name!r} were found in time: raise time_limit."
                )
            if solution.cost == np.inf:
                self._refuse_unexplained(node, None)
        return _graph_of(solutions)

    def given_graph(self, values: Parameters) -> Ints:
        start = self.settings.start
        start = start if isinstance(start, LabeledDBN) else LabeledDBN(start)
        if array_of(start, self.survey.variables, 1 - self.phase).any():
            raise ValueError(f"The starting graph's edges must all act on {PHASES[self.phase]}.")
        graph = array_of(start, self.survey.variables, self.phase)
        for target, choice in enumerate(graph):
            self._refuse_unexplained(self.contacts(target, values, 1 - self.phase), None)
            self._refuse_unexplained(self.contacts(target, values), choice)
        return graph

    def _refuse_unexplained(self, node: Contacts, choice: Ints | None) -> None:
        case = first_unexplained(node, choice, self.settings.solver)
        if case is None:
            return
        name, cap = self.survey.variables[node.target], self.rules.cap[node.target]
        if case < 0:
            raise ValueError(
                f"The parents of {name!r} in the starting graph break the cap of {cap}, the "
                "knowledge, the labels or the prior."
            )
        change = describe_change(self.survey, self.starts[case], node.target)
        problem = (
            f"No graph with at most {cap} parents explains {change}, along with its earlier steps"
            if choice is None
            else f"The starting graph cannot explain {change}"
        )
        raise ValueError(f"{problem}. {HARD_ZEROS} Raise max_indegree, or use the default method.")
