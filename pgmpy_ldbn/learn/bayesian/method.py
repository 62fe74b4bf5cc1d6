"""The default method: sample the posterior, choose one graph, and estimate its parameters."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from joblib import Parallel
from tqdm import tqdm

from pgmpy_ldbn._arrays import Bools
from pgmpy_ldbn.core.gate import JOINS, LABELS, PHASES, Response
from pgmpy_ldbn.data.survey import Survey
from pgmpy_ldbn.learn.bayesian.draws import forecaster
from pgmpy_ldbn.learn.bayesian.problem import Problem
from pgmpy_ldbn.learn.bayesian.run import sample
from pgmpy_ldbn.learn.bayesian.sample import Posterior
from pgmpy_ldbn.learn.bayesian.selection import select_graph
from pgmpy_ldbn.learn.bayesian.state import MAX_PARENTS
from pgmpy_ldbn.learn.fitting.estimates import covariate_switches, estimate_gates, estimate_roots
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
    posterior = sample(problem, join, settings.seed, parallel, progress, settings.max_sweeps)

    labels, solutions = select_graph(posterior, settings.solver, parallel)
    model.response = Response(join=JOINS[posterior.join])
    for phase, graph in enumerate(posterior.with_strengths(labels)):
        model.add_edges_from(edges_of(graph, names, phase))

    by_name = {(names[target], PHASES[phase]): s for (phase, target), s in solutions.items()}
    model.learning_ = LearningRecord(
        method="bayesian",
        intake=Intake.of(survey),
        variables=names,
        probability=posterior.probability,
        solvers={node: solution.solver for node, solution in by_name.items()},
        gaps={node: solution.gap for node, solution in by_name.items() if not solution.proven},
        convergence=posterior.convergence,
        logistic_lead=posterior.lead,
        constants=tuple(name for name, flag in zip(names, constant, strict=True) if flag),
    )
    _adopt(model, survey, posterior)


def refit_bayesian(model: LabeledDBN, survey: Survey) -> None:
    """Estimate the parameters of `model`'s graph with hidden states and context, by sampling."""
    names = survey.variables
    graph = np.array([signs_of(array_of(model, names, phase)) for phase in range(len(PHASES))])
    unusual = model.response not in RESPONSES.values() or any(map(model.is_held, names))
    if unusual or np.count_nonzero(graph, axis=2).max() > MAX_PARENTS:
        raise ValueError(
            "Missed detections and continuous or categorical covariates can be fitted only for the "
            f"gate or the logistic response, with at most {MAX_PARENTS} parents, and before do()."
        )
    rules = Rules(
        names, graph[..., None] == (1, 2), graph > 0, np.full(len(names), MAX_PARENTS), {}
    )
    problem = Problem.of(survey.bridged(LONGEST_BRIDGE), model, rules)
    with workers(-1) as parallel:
        posterior = sample(problem, model.response.code[0], 0, parallel, tqdm(disable=True))
    _adopt(model, survey, posterior)


def _adopt(model: LabeledDBN, survey: Survey, posterior: Posterior) -> None:
    """Give a model with its graph the parameters, the draws and the context of a posterior."""
    slopes = posterior.covariate_slopes
    slope_sd = float(np.sqrt(np.square(slopes).mean())) if slopes.size else 1.0
    gates = estimate_gates(model, survey.variables, posterior.cases, model.parameters, slope_sd)
    model.parameters = estimate_roots(survey).updated(posterior.detection()).updated(gates)
    model.forecaster_ = forecaster(posterior, covariate_switches(survey))
    if model.learning_ is not None:
        model.learning_ = replace(
            model.learning_,
            context=posterior.context_spreads(),
            sites=posterior.site_contexts(),
            effects=posterior.effects(),
        )


def _nearly_constant(survey: Survey) -> Bools:
    present, absent = ((survey.states == state).sum(axis=0) for state in (1, 0))
    return np.minimum(present, absent) < np.minimum(5, 0.01 * (present + absent))
