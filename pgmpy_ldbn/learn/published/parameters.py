"""The published model's parameters, which all variables share, by maximum likelihood."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np

from pgmpy_ldbn.core.gate import PHASES
from pgmpy_ldbn.data.survey import BLANK, Survey
from pgmpy_ldbn.inference.series.predictions import chances as predicted
from pgmpy_ldbn.learn.cases import Cases, describe_change
from pgmpy_ldbn.learn.fitting.design import Design
from pgmpy_ldbn.learn.fitting.estimates import fit_design
from pgmpy_ldbn.learn.fitting.likelihood import Prior
from pgmpy_ldbn.learn.graphs import ALL_LABELS
from pgmpy_ldbn.model.gated import GatedStructure
from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.model.parameters import RHO_NAMES, Key, Parameters

HARD_ZEROS = (
    "In the published model a variable with `+` parents needs one of them present, and one "
    "without them vanishes only through a `-` parent or a covariate at 0."
)


def starting_values(
    model: GatedStructure, phase: int, fixed: Parameters, labels: Collection[str]
) -> Parameters:
    """A value for each parameter of the model in which parents act in `phase`."""
    values = {Key("epsilon", PHASES[1 - phase]): 0.5}
    for name, label in zip(RHO_NAMES, ALL_LABELS, strict=True):
        if label in labels:
            values[Key(name)] = 0.3 if label[1:] else 0.7
    several = len(model.covariates) > 1
    values |= {Key("mu", covariate=name if several else ""): 0.8 for name in model.covariates}
    return Parameters(values).updated(fixed)


def estimate_shared(
    model: GatedStructure,
    variables: Sequence[str],
    cases: Cases,
    start: Parameters,
    fixed: Parameters,
) -> tuple[Parameters, float]:
    """The parameters that the graph uses, improved from `start`, and their log-likelihood."""

    def source(place: Key, has_helper: bool) -> Key | float:
        found = start.source(place, has_helper)
        return start.value(place, has_helper) if found is None else found

    design = Design(model, variables, cases, source)
    free = sum(isinstance(key, Key) and key not in fixed.values for key in design.numbers)
    return fit_design(design, start, fixed, Prior(*np.zeros((3, free))))


def fit_published(model: LabeledDBN, survey: Survey, fixed: Parameters) -> Parameters:
    """For a given graph, which must have its edges in one phase and make the survey possible."""
    edges = model.all_edges()
    phases = {edge.phase for edge in edges} or {"survival"}
    if len(phases) > 1:
        raise ValueError(
            "In the published model parents act in one phase, but this graph has both."
        )
    phase = PHASES.index(phases.pop())
    labels = {edge.label + "weak" * (edge.strength == "weak") for edge in edges}
    fixed = fixed.with_epsilon_in(PHASES[1 - phase])
    start = starting_values(model, phase, fixed, labels)

    trial = model.copy()
    trial.parameters = start
    series = trial.series(survey)
    chances = predicted(series)[series.survey.origin >= 0][survey.starts]
    before, after = survey.states[survey.starts], survey.states[survey.starts + 1]
    for case, variable in np.argwhere((chances == 1 - after) & (before != BLANK)):
        change = describe_change(survey, survey.starts[case], variable)
        raise ValueError(f"The graph cannot explain {change}. {HARD_ZEROS}")
    estimates, _ = estimate_shared(model, survey.variables, Cases.observed(survey), start, fixed)
    return start.updated(estimates)
