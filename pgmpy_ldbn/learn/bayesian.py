"""The default method: sample the posterior, choose one graph, and estimate its parameters."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from joblib import Parallel
from tqdm import tqdm

from pgmpy_ldbn.data.survey import Survey
from pgmpy_ldbn.learn.fitting.estimates import covariate_switches, estimate_gates, estimate_roots
from pgmpy_ldbn.learn.graphs import edges_of
from pgmpy_ldbn.learn.sampler.problem import Problem
from pgmpy_ldbn.learn.sampler.run import sample
from pgmpy_ldbn.learn.sampler.state import MAX_PARENTS
from pgmpy_ldbn.learn.selection import select_graph
from pgmpy_ldbn.learn.settings import RESPONSES, Settings
from pgmpy_ldbn.model.gate import JOINS, LABELS, PHASES, Response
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
    rules = settings.rules(names, PHASES, MAX_PARENTS)
    rules = replace(rules, cap=rules.cap.clip(max=MAX_PARENTS))
    model.parameters = model.parameters.by_variable()
    problem = Problem.of(survey.bridged(LONGEST_BRIDGE), model, rules, settings.prior)
    join = None if response is None else response.code[0]
    posterior = sample(problem, join, settings.seed, parallel, progress)

    labels, solutions = select_graph(posterior, settings.solver, parallel)
    model.response = Response(join=JOINS[posterior.join])
    for phase, graph in enumerate(labels):
        model.add_edges_from(edges_of(graph, names, phase))

    slopes = posterior.covariate_slopes
    slope_sd = float(np.sqrt(np.square(slopes).mean())) if slopes.size else 1.0
    gates = estimate_gates(model, names, posterior.cases, model.parameters, slope_sd)
    model.parameters = estimate_roots(survey).updated(posterior.detection()).updated(gates)
    model.forecaster_ = posterior.forecaster(covariate_switches(survey))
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
        context=posterior.context_spreads(),
        sites=posterior.site_contexts(),
        effects=posterior.effects(),
    )
