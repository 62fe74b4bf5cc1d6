"""The default method: sample the posterior, choose one graph, and summarise it as CPDs."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np
from joblib import Parallel
from tqdm import tqdm

from pgmpy_ldbn._arrays import Bools
from pgmpy_ldbn.core.gate import JOINS, LABELS, PHASES, Response
from pgmpy_ldbn.data.survey import Survey
from pgmpy_ldbn.learn.bayesian.network import adopt
from pgmpy_ldbn.learn.bayesian.pilot import run_pilot
from pgmpy_ldbn.learn.bayesian.problem import Problem
from pgmpy_ldbn.learn.bayesian.run import CHAINS, run_chains
from pgmpy_ldbn.learn.bayesian.selection import select_graph
from pgmpy_ldbn.learn.bayesian.stages import Runner
from pgmpy_ldbn.learn.bayesian.state import MAX_PARENTS
from pgmpy_ldbn.learn.graphs import array_of, edges_of, signs_of
from pgmpy_ldbn.learn.jobs import workers
from pgmpy_ldbn.learn.rules import Rules
from pgmpy_ldbn.learn.settings import RESPONSES, Settings
from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.model.record import Intake, LearningRecord

LONGEST_BRIDGE = 2  # skipped steps; across a longer gap the two surveys say little of each other


def learn_bayesian(
    model: LabeledDBN, survey: Survey, settings: Settings, parallel: Parallel, progress: tqdm
) -> None:
    """Give `model`, which has no edges and only the fixed parameters, its graph and the rest."""
    names, response = survey.variables, settings.response
    other_gate = response not in RESPONSES.values()
    if other_gate or settings.start is not None or not set(settings.labels) <= set(LABELS):
        raise ValueError("Weak labels, a start and other AND/OR gates are for method='published'.")
    # An edge from a constant would only be another way to write the target's leak.
    constant = _nearly_constant(survey)
    rules = settings.rules(names, PHASES, MAX_PARENTS).narrowed(constant, MAX_PARENTS)
    model.parameters = model.parameters.by_variable()
    problem = Problem.of(survey.bridged(LONGEST_BRIDGE), model, rules, settings.prior)
    join = None if response is None else response.code[0]
    runner = Runner(parallel, progress)
    join, lead, discount = run_pilot(problem, join, runner)
    problem = problem.discounted(discount.log_odds())
    chains = settings.chains or CHAINS
    sample = run_chains(problem, join, runner, settings.seed, chains, settings.max_sweeps)

    labels, solutions = select_graph(sample, settings.solver, parallel)
    model.response = Response(join=JOINS[sample.join])
    for phase, graph in enumerate(sample.with_strengths(labels)):
        model.add_edges_from(edges_of(graph, names, phase))

    by_name = {(names[target], PHASES[phase]): s for (phase, target), s in solutions.items()}
    model.learning_ = LearningRecord(
        method="bayesian",
        intake=Intake.of(survey),
        variables=names,
        probability=sample.probability,
        solvers={node: solution.solver for node, solution in by_name.items()},
        gaps={node: solution.gap for node, solution in by_name.items() if not solution.proven},
        convergence=sample.convergence,
        logistic_lead=lead,
        inflation=discount.inflation,
        visible_effect=discount.visible_effect,
        period=problem.design.period or None,
        disputed=int((sample.probability[sample.disputed] > 0.5).sum()),
        context=sample.context_spreads(),
        constants=tuple(name for name, flag in zip(names, constant, strict=True) if flag),
    )
    adopt(model, survey, sample)


def can_sample(model: LabeledDBN) -> bool:
    """Whether the sampler has room for this model's graph and response."""
    parents = Counter((edge.target, edge.phase) for edge in model.all_edges())
    held = any(map(model.is_held, model.variables + model.covariates))
    crowded = max(parents.values(), default=0) > MAX_PARENTS
    return model.response in RESPONSES.values() and not held and not crowded


def refit_bayesian(model: LabeledDBN, survey: Survey) -> None:
    """Sample the parameters of `model`'s graph, with hidden states and context."""
    if not can_sample(model):
        raise ValueError(
            "Context, missed detections and continuous or categorical covariates can be fitted "
            f"only for the gate or the logistic response, with at most {MAX_PARENTS} parents, and "
            "before do()."
        )
    names = survey.variables
    graph = np.array([signs_of(array_of(model, names, phase)) for phase in range(len(PHASES))])
    rules = Rules(
        names, graph[..., None] == (1, 2), graph > 0, np.full(len(names), MAX_PARENTS), {}
    )
    problem = Problem.of(survey.bridged(LONGEST_BRIDGE), model, rules)
    with workers(-1) as parallel:
        sample = run_chains(problem, model.response.code[0], Runner(parallel, tqdm(disable=True)))
    adopt(model, survey, sample)
    if model.learning_ is not None:
        model.learning_ = replace(model.learning_, context=sample.context_spreads())


def _nearly_constant(survey: Survey) -> Bools:
    present, absent = ((survey.states == state).sum(axis=0) for state in (1, 0))
    return np.minimum(present, absent) < np.minimum(5, 0.01 * (present + absent))
