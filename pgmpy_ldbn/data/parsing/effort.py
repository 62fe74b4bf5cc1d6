"""Survey effort, such as trap nights or hours of search."""

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn.data.parsing.columns import Columns
from pgmpy_ldbn.data.parsing.names import name_codes
from pgmpy_ldbn.data.parsing.numerals import WORDS, blank_out, numbers, refuse_numbers
from pgmpy_ldbn.data.refusals import refuse_cells
from pgmpy_ldbn.data.survey import Layout


def take_effort(columns: Columns, layout: Layout) -> pd.Series | None:
    """The effort column, which a table after the learned one may lack."""
    if layout.effort is None or (layout.resolved and layout.effort not in columns):
        return None
    return columns.take(layout.effort, "effort")


def read_effort(column: pd.Series | None, layout: Layout, found: Bools) -> Floats:
    """[row]: 0 or more, or NaN. `found` marks the rows that record a presence."""
    if column is None:
        return np.full(len(found), np.nan)
    column = blank_out(column, layout.na_values, layout.decimal)
    values, (codes, names) = numbers(column, layout.decimal), name_codes(column)
    # `numbers` reads "no" as 0, which here would silently blank the row.
    worded = np.array([WORDS.get(name.casefold()) == 0 for name in names], bool)[codes]
    refuse_numbers(
        column,
        np.isinf(values) | (values < 0) | worded,
        "Effort is a positive number, or 0 where there was no survey. Correct the cell; if it "
        'means "not known", leave it blank or list it in na_values=.',
    )
    refuse_cells(
        column,
        (values == 0) & found,
        "No effort means no survey, but that row records a presence. Correct the effort, or leave "
        "it blank if it is not known.",
    )
    return values


def log_effort(
    efforts: Floats, group: Ints, observed: Bools, layout: Layout
) -> tuple[Floats, float | None]:
    """[group]: the log of its visits' total, less the mean log, or else 0; and that mean.

    Only visits that `observed` something count, so a blank row is the same as no row. If the effort
    of one of them is not known, neither is the total.
    """
    totals = np.bincount(group, np.where(observed, efforts, 0))
    known = totals > 0
    logs, mean = np.log(totals[known]), layout.mean_log_effort
    if mean is None and layout.effort is not None:
        if not known.any():
            raise ValueError(
                f"Column {layout.effort!r} gives the effort of no survey. Fill it in, for every "
                "visit, or drop effort= and leave it out with exclude=."
            )
        mean = float(logs.mean().clip(logs.min(), logs.max()))  # so equal efforts give exactly 0
    centred = np.zeros(len(totals), np.float32)
    centred[known] = logs - (mean or 0)
    return centred, mean
