"""Presences, counts and densities as 0, 1 or blank."""

import re
import warnings
from collections.abc import Iterable
from numbers import Real

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn.data.parsing.numerals import PRESENT, UNREADABLE, blank_out, numbers, refuse_numbers
from pgmpy_ldbn.data.refusals import refuse_cells
from pgmpy_ldbn.data.survey import BLANK, Layout

_ROUNDING = 1e-7  # so that 7 of 100 reaches 7%, and a float32 0.7 reaches 0.7
BLANK_REMEDY = 'If it means "not observed", list it in na_values=.'
_ROLE_REMEDY = (
    "If the column is not a variable, name it with site= or time= (or visit=, covariates=), or "
    "leave it out with exclude=."
)
_SAMPLES_REMEDY = (
    "If each row is a species and each column a sample, give the samples' sites and times with "
    "from_samples(table, metadata)."
)


def is_binary(values: Floats) -> Bools:
    """[row]: whether a result of `numbers` is 0, 1 or blank."""
    return (values == 0) | (values == 1) | (values == PRESENT) | np.isnan(values)


def holds_presences(column: pd.Series, layout: Layout) -> bool:
    """Whether every cell is 0, 1 or blank, in any spelling."""
    return bool(is_binary(_numbers(column, layout)).all())


def as_states(values: Floats, least: Floats | float = 0.0) -> Ints:
    """[row]: 1 for an amount that reaches `least` and is not 0."""
    present = (values > 0) & (values >= least * (1 - _ROUNDING))
    return np.where(np.isnan(values), np.int8(BLANK), present)


def read_states(variables: list[pd.Series], others: Iterable[pd.Series], layout: Layout) -> Ints:
    """[row, variable]. The `others` are no variables, but count towards a sample's total."""
    cut, is_share = _cut(layout.threshold)
    _refuse_species_in_rows(variables, layout)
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


def _numbers(column: pd.Series, layout: Layout) -> Floats:
    return numbers(blank_out(column, layout.na_values, layout.decimal), layout.decimal)


def _refuse_species_in_rows(variables: list[pd.Series], layout: Layout) -> None:
    """Distinct names followed by numbers are likely a table with a column per sample."""
    first, *rest = variables
    names = _numbers(first, layout) == UNREADABLE
    if not (rest and len(first) > 1 and names.all() and first.is_unique):
        return
    if not any((_numbers(column, layout) == UNREADABLE).any() for column in rest):
        refuse_cells(first, names, f"{_SAMPLES_REMEDY} {_ROLE_REMEDY}")


def _amounts(column: pd.Series, layout: Layout) -> Floats:
    values = _numbers(column, layout)
    if layout.threshold is None:
        wrong = ~is_binary(values)
        if values[wrong.argmax()] > 0:
            rule = "Only 0, 1, yes, no or a blank is allowed; for counts, pass threshold=."
        else:
            rule = "Correct the cell: only 0, 1, yes, no or a blank is allowed."
    else:
        wrong, rule = values < 0, "Correct the cell: an amount is a number, 0 or more."
    refuse_numbers(column, wrong, f"{rule} {BLANK_REMEDY} {_ROLE_REMEDY}")
    return values
