"""From a user's evidence, surveys and interventions to a scenario."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

import numpy as np
import pandas as pd
from pgmpy.factors.discrete import TabularCPD

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.core.detection import log_likelihoods
from pgmpy_ldbn.inference.queries.scenario import Scenario
from pgmpy_ldbn.model.gated import GatedStructure
from pgmpy_ldbn.model.nodes import check_state, locate, node_chances, schedule, slice_of
from pgmpy_ldbn.model.structure import is_node

Evidence = Mapping[Any, int] | None


class Given(TypedDict, total=False):
    """What every question takes besides `evidence`; `LabeledDBNInference` describes each."""

    surveys: Mapping[Any, Any] | None
    virtual_evidence: Sequence[TabularCPD] | None
    do: Mapping[Any, Any] | None


def read_scenario(
    model: GatedStructure, slices: int, evidence: Evidence, given: Given, settle: bool = False
) -> Scenario:
    """At least `slices` long, and long enough for the evidence.

    To `settle` is to go on for a slice after the last evidence or change of intervention.
    """
    _check_kinds(evidence, given)
    weights = node_chances(evidence, given.get("virtual_evidence"))
    surveys, changes = given.get("surveys") or {}, schedule(given.get("do"), "do")
    slices = max([slices, *(slice_of(node) + 1 for node, _ in [*weights, *surveys.items()])])
    if settle:
        slices = max([slices, *(t + 1 for t, _, _ in changes)]) + 1
    scenario = Scenario.of(model, slices)
    usual = scenario.forced.copy()
    for t, name, state in changes:
        _, node = locate(scenario.names, t + 1, (name, t))
        held = usual[t:, node] if state is None else check_state((name, t), state)
        scenario.forced[t:, node] = held
    scenario.cells(surveys)  # unknown names are refused before their detection is looked up
    chance = detection(model)
    fits = [(node, _visit_fit(node, visits, chance[node[0]])) for node, visits in surveys.items()]
    scenario = scenario.observing(weights).weighing(fits)
    if (clash := np.isneginf(scenario.log_fit).all(axis=2)).any():
        raise scenario.impossible(np.flatnonzero(clash))
    return scenario


def detection(model: GatedStructure) -> dict[str, float]:
    """The chance that one visit finds each node, if present. Covariates are never missed."""
    found = {name: model.parameters.detection(name) for name in model.variables}
    return found | dict.fromkeys(model.covariates, 1.0)


def as_nodes(variables: Any) -> list[Any]:
    """A list of (variable, slice) pairs, from one or from several."""
    single = is_node(variables) or isinstance(variables, str)
    given: list[Any] = [variables] if single else list(variables)
    if not given:
        raise ValueError("Name at least one (variable, slice) pair to ask about.")
    slices = [slice_of(node) for node in given]
    return list(dict.fromkeys((node[0], t) for node, t in zip(given, slices, strict=True)))


def _check_kinds(evidence: Evidence, given: Given) -> None:
    if unknown := given.keys() - Given.__annotations__.keys():
        known = ", ".join(Given.__annotations__)
        raise TypeError(f"Unknown keyword {min(unknown)!r}. Choose from evidence, {known}.")
    for name, value in (("evidence", evidence), ("surveys", given.get("surveys"))):
        if not isinstance(value, Mapping | None):
            raise TypeError(f"{name} must be a dict such as {{('kelp', 0): 1}}; got {value!r}.")


def _visit_fit(node: Any, visits: Any, detection: float) -> Floats:
    """The log-likelihood of absence and of presence. Blank visits are skipped."""
    listed = visits if np.ndim(visits) else [visits]
    results = [check_state(node, visit) for visit in listed if pd.notna(visit)]
    found = sum(results)
    absent, present = log_likelihoods(detection, found, len(results) - found)
    if found and present == -np.inf:
        raise ValueError(
            f"The visits to {node} found {visits}, which is impossible at a detection chance of "
            f"{detection:g}. Set it with model.set_parameters(detection=...)."
        )
    return np.array([absent, present])
