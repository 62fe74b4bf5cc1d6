"""Presences, counts and densities as 0, 1 or blank."""

import re
import warnings
from collections.abc import Iterable
from numbers import Real

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn.data.cells import PRESENT, blank_out, numbers, refuse_cells
from pgmpy_ldbn.data.survey import BLANK, Layout

_ROUNDING = 1e-7  # so that 7 of 100 reaches 7%, and a float32 0.7 reaches 0.7
BLANK_REMEDY = 'If it means "not observed", list it in na_values=.'
_ROLE_REMEDY = (
    "If the column is not a variable, name it with site= or time= (or visit=, covariates=), or "
    "leave it out with exclude=."
)


def is_binary(values: Floats) -> Bools:
    """[row]: whether a result of `numbers` is 0, 1 or blank."""
    return (values == 0) | (values == 1) | (values == PRESENT) | np.isnan(values)


def as_states(values: Floats, least: Floats | float = 0.0) -> Ints:
    """[row]: 1 for an amount that reaches `least` and is not 0."""
    present = (values > 0) & (values >= least * (1 - _ROUNDING))
    return np.where(np.isnan(values), np.int8(BLANK), present)


def read_states(variables: list[pd.Series], others: Iterable[pd.Series], layout: Layout) -> Ints:
    """[row, variable]. The `others` are no variables, but count towards a sample's total."""
    cut, is_share = _cut(layout.threshold)
    least: Floats | float = cut
    if is_share:
        amounts = (_amounts(column, layout) for column in (*variables, *others))
        least = cut * sum(np.nan_to_num(values, posinf=0) for values in amounts)
    states, largest = np.empty((len(variables), len(variables[0])), np.int8), 0.0
    for i, column in enumerate(variables):
        values = _amounts(column, layout)
        states[i] = as_states(values, least)
        largest = np.fmax.reduce(values, initial=largest)
    if largest == 1 < cut:
        warnings.warn(
            f"The table looks like 0s and 1s, and threshold={cut:g} makes every 1 an absence.",
            stacklevel=2,
        )
    return np.ascontiguousarray(states.T)


def _cut(threshold: float | str | None) -> tuple[float, bool]:
    """The least presence, and whether that is a share of the sample."""
    if threshold is None:
        return 0.0, False
    if isinstance(threshold, str) and re.fullmatch(r"(100|\d?\d|\d?\d?\.\d+) ?%", threshold):
        return float(threshold[:-1]) / 100, True
    if isinstance(threshold, Real) and 0 <= float(threshold) < np.inf:
        return float(threshold), False
    raise ValueError(
        "Give the least amount that is a presence, as in threshold=1, or the least share of the "
        f"sample, as in threshold='0.5%'; got {threshold!r}."
    )


def _amounts(column: pd.Series, layout: Layout) -> Floats:
    values = numbers(blank_out(column, layout.na_values, layout.decimal), layout.decimal)
    if layout.threshold is None:
        wrong = ~is_binary(values)
        rule = "Only 0, 1, yes, no or a blank is allowed; for counts, pass threshold=."
    else:
        wrong, rule = values < 0, "An amount is a number, 0 or more."
    refuse_cells(column, wrong, f"{rule} {BLANK_REMEDY} {_ROLE_REMEDY}")
    return values
