"""Figures as text, where some runs may not have been made."""

from collections.abc import Sequence

import numpy as np

PENDING = "TBD"


def mean_cell(values: Sequence[float | None], digits: int) -> str:
    """The mean of the runs that were made, with their number if that is not all of them."""
    made = [value for value in values if value is not None]
    if not made:
        return PENDING
    return f"{np.mean(made):.{digits}f}{shortfall(len(made), len(values))}"


def shortfall(made: int, wanted: int) -> str:
    return f" ({made} of {wanted})" if made < wanted else ""
