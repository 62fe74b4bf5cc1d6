"""Covariates: binary ones become conditions, and the others become measurements."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn.data import limits
from pgmpy_ldbn.data.groups import agreed_rows
from pgmpy_ldbn.data.parsing.names import folded, is_blank, name_codes
from pgmpy_ldbn.data.parsing.numerals import WORDS, blank_out, numbers, refuse_numbers
from pgmpy_ldbn.data.parsing.values import BLANK_REMEDY, as_states, is_binary
from pgmpy_ldbn.data.refusals import refuse_cells
from pgmpy_ldbn.data.survey import BLANK, CATEGORICAL, CONTINUOUS, Layout, Scale


class Covariates(NamedTuple):
    binary: tuple[str, ...]
    conditions: Ints  # [group, binary covariate]
    scales: tuple[Scale, ...]
    measurements: Floats  # [group, measure]


def read_covariates(
    columns: dict[str, pd.Series], layout: Layout, group: Ints, surveyed: Bools
) -> Covariates:
    """One row for each group of visits. New scales are fitted to the `surveyed` groups."""
    columns = {name: blank_out(c, layout.na_values, layout.decimal) for name, c in columns.items()}
    kinds = [s.kind or _kind(columns[s.name], layout.decimal) for s in layout.scales]
    declared = [replace(s, kind=kind) for s, kind in zip(layout.scales, kinds, strict=True)]
    binary = (*layout.covariates, *(scale.name for scale in declared if scale.kind is None))
    conditions = np.empty((len(surveyed), len(binary)), np.int8)
    for i, name in enumerate(binary):
        conditions[:, i] = _condition(columns[name], layout.decimal, group)

    scales: list[Scale] = []
    blocks: list[Floats] = [np.zeros((len(surveyed), 0), np.float32)]
    for scale in declared:
        column = columns[scale.name]
        if scale.kind == CONTINUOUS:
            values = _continuous(column, layout.decimal, group)
        elif scale.kind == CATEGORICAL:
            scale = replace(scale, categories=scale.categories or _categories(column))
            limits.check_size(len(surveyed), sum(len(s.measures) for s in (*scales, scale)))
            values = _indicators(column, scale.categories, group)
        else:
            continue
        scales.append(scale if scale.means else _fitted(scale, values[surveyed]))
        blocks.append(np.nan_to_num(scales[-1].standardised(values)).astype(np.float32))
    return Covariates(binary, conditions, tuple(scales), np.hstack(blocks))


def _kind(column: pd.Series, decimal: str | None) -> str | None:
    """None if the column is binary."""
    if is_binary(numbers(column, decimal)).all():
        return None
    if isinstance(column.dtype, pd.CategoricalDtype):
        return CATEGORICAL
    if column.dtype.kind in "iuf":
        return CONTINUOUS
    # One number is enough: a typing slip must not turn temperatures into categories.
    text = pd.Series([name for name in name_codes(column)[1] if name.casefold() not in WORDS])
    numeric = any(np.isfinite(numbers(text, mark)).any() for mark in ".,")
    return CONTINUOUS if numeric else CATEGORICAL


def _condition(column: pd.Series, decimal: str | None, group: Ints) -> Ints:
    values = numbers(column, decimal)
    remedy = "The model takes this covariate as binary: 0, 1 or a blank."
    refuse_cells(column, ~is_binary(values), remedy)
    states = as_states(values)
    return states[agreed_rows(column, states, group)]


def _continuous(column: pd.Series, decimal: str | None, group: Ints) -> Floats:
    """[group, 1]: the mean over visits, or NaN."""
    values = numbers(column, decimal)
    refuse_numbers(
        column,
        np.isinf(values),
        f"This covariate is read as numbers. {BLANK_REMEDY} If the column holds categories, "
        "name it with categorical=.",
    )
    return pd.Series(values).groupby(group).mean().to_numpy()[:, None]


def _categories(column: pd.Series) -> tuple[str, ...]:
    """Spellings that differ only in letter case or a final stop are one category."""
    names = sorted(name_codes(column)[1], key=len, reverse=True)
    spelling = {folded(name): name for name in names if not is_blank(name)}
    if len(spelling) > limits.MAX_CATEGORIES:
        raise ValueError(
            f"Covariate {column.name!r} has {len(spelling):,} categories, and the limit is "
            f"{limits.MAX_CATEGORIES}. Merge them, or write it as numbers."
        )
    return tuple(spelling[key] for key in sorted(spelling))


def _indicators(column: pd.Series, categories: tuple[str, ...], group: Ints) -> Floats:
    """[group, category]: 0 or 1, or NaN."""
    codes, names = name_codes(column)
    position = {folded(category): i for i, category in enumerate(categories)}
    unseen = len(categories)
    category = np.array([BLANK if is_blank(n) else position.get(folded(n), unseen) for n in names])
    category = category[codes]
    known = ", ".join(map(repr, categories))
    refuse_cells(column, category == unseen, f"The model knows only {known}. Use one, or a blank.")
    category = category[agreed_rows(column, category, group)][:, None]
    return np.where(category == BLANK, np.nan, category == np.arange(len(categories)))


def _fitted(scale: Scale, values: Floats) -> Scale:
    values = values[~np.isnan(values).all(axis=1)]
    if not len(values):
        raise ValueError(f"Covariate {scale.name!r} is blank in every survey. Leave it out.")
    varies = scale.kind == CONTINUOUS and values.min() < values.max()
    unit = 2.0 ** (np.frexp(abs(values).max())[1] - 1)  # so that no sum or square overflows
    sd = float((values / unit).std() * unit) if varies else 1.0
    return replace(scale, means=tuple(((values / unit).mean(axis=0) * unit).tolist()), sd=sd)
