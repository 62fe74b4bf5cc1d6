"""The default method: sample the posterior, choose one graph, and estimate its parameters."""

from __future__ import annotations

import numpy as np
from joblib import Parallel
from tqdm import tqdm

from pgmpy_ldbn.data.survey import Survey
from pgmpy_ldbn.learn.fitting.estimates import covariate_switches, estimate_gates, estimate_roots
from pgmpy_ldbn.learn.sampler.problem import Problem
from pgmpy_ldbn.learn.sampler.run import sample
from pgmpy_ldbn.learn.selection import select_graph
from pgmpy_ldbn.learn.settings import Settings
from pgmpy_ldbn.model.gate import LABELS, PHASES
from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.model.record import Intake, LearningRecord

LONGEST_BRIDGE = 2  # skipped steps; across a longer gap the two surveys say little of each other


def learn_bayesian(
    model: LabeledDBN, survey: Survey, settings: Settings, parallel: Parallel, progress: tqdm
) -> None:
    """Give `model`, which has the survey's variables and no edges, its graph and parameters."""
    names = survey.variables
    problem = Problem.of(survey.bridged(LONGEST_BRIDGE), settings.max_indegree)
    posterior = sample(problem, settings.seed, parallel, progress)

    labels, solvers = select_graph(posterior, settings.solver, parallel)
    for phase, target, source in np.argwhere(labels):
        label = LABELS[labels[phase, target, source] - 1]
        model.add_edge(names[source], names[target], label, PHASES[phase])

    slopes = posterior.covariate_slopes
    slope_sd = float(np.sqrt(np.square(slopes).mean())) if slopes.size else 1.0
    gates = estimate_gates(model, names, posterior.cases, model.parameters, slope_sd)
    model.parameters = estimate_roots(survey).updated(gates)
    model.forecaster_ = posterior.forecaster(covariate_switches(survey))
    model.learning_ = LearningRecord(
        method="bayesian",
        intake=Intake.of(survey),
        variables=names,
        probability=posterior.probability,
        solvers={(names[target], PHASES[phase]): by for (phase, target), by in solvers.items()},
        convergence=posterior.convergence,
        context=posterior.context_spreads(),
    )
