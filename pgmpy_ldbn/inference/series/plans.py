"""What a forecast imposes: held states, and scenarios for the covariates."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.data.hints import name_hint
from pgmpy_ldbn.data.parsing.names import cell_text, folded
from pgmpy_ldbn.data.survey import Scale
from pgmpy_ldbn.model.nodes import check_state, schedule

_FARTHEST = 1e6  # standard deviations: every leak is 0 or 1 long before, and floats still hold it


class Plan(NamedTuple):
    """NaN leaves a value to the model. The site axis may have length 1, for all sites."""

    states: Floats  # [step, site, node]: a chance that replaces the gate
    measurements: Floats  # [step, site, measure], standardised


def read_plan(
    variables: Sequence[str],
    binary: Sequence[str],
    scales: Sequence[Scale],
    steps: int,
    do: Mapping[Any, Any] | None,
    covariates: Mapping[Any, Any] | None,
) -> Plan:
    nodes, by_name = [*variables, *binary], {scale.name: scale for scale in scales}
    states = np.full((steps + 1, 1, len(nodes)), np.nan)
    measured = {s.name: np.full((steps + 1, 1, len(s.measures)), np.nan) for s in scales}
    for argument, given, names, kind in (
        ("do", do, nodes, "a variable or a binary covariate"),
        ("covariates", covariates, [*binary, *by_name], "a covariate"),
    ):
        for step, name, value in schedule(given, argument):
            if name not in names:
                other = "covariates" if argument == "do" else "do"
                hint = f"Use {other}=." if name in (*nodes, *by_name) else name_hint(name, names)
                raise ValueError(f"{argument}= takes {kind}, which {name!r} is not. {hint}")
            if step > steps and (name, step) in (given or {}):
                raise ValueError(
                    f"{name!r} is set from step {step}, but the forecast ends at {steps}."
                )
            if name in by_name:
                measured[name][step:] = np.nan if value is None else _measures(by_name[name], value)
            else:
                state = np.nan if value is None else check_state(repr(name), value)
                states[step:, :, nodes.index(name)] = state
    return Plan(states, np.concatenate([states[..., :0], *measured.values()], axis=2))


def _measures(scale: Scale, value: Any) -> Floats:
    if scale.categories:
        chosen = np.array([folded(each) == folded(cell_text(value)) for each in scale.categories])
        if not chosen.any():
            hint = name_hint(value, scale.categories)
            raise ValueError(f"{scale.name!r} has no category {value!r}. {hint}")
        return scale.standardised(chosen * 1.0)
    if not isinstance(value, Real) or not np.isfinite(float(value)):
        raise ValueError(f"{scale.name!r} takes a number; got {value!r}.")
    return scale.standardised(np.array([float(value)])).clip(-_FARTHEST, _FARTHEST)
