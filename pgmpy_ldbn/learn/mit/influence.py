"""A family's table of counts, and the signs that can be read from it."""

import numpy as np

from pgmpy_ldbn._arrays import Ints

UNSIGNED = "?"
LEGEND = "+ helps, - harms, and ? has no one sign: its effect depends on the other parents."


def count_table(family: Ints) -> Ints:
    """[child, parent 1, parent 2, ...]: counts of the rows of `family[row, member]`."""
    shape = (2,) * family.shape[1]
    cells = np.ravel_multi_index(tuple(family.T), shape)
    return np.bincount(cells, minlength=2 ** len(shape)).reshape(shape)


def qualitative_influence(counts: Ints, parent: int) -> str:
    """The sign of a parent's effect, if it is the same whatever the other parents' states.

    Only the states of the others that were seen both with and without the parent have a say.
    """
    absent, present = np.moveaxis(counts, parent + 1, 1)
    # The sign of the difference between two frequencies, without a division.
    effect = present[1] * absent[0] - present[0] * absent[1]
    helps, harms = (effect > 0).any(), (effect < 0).any()
    return UNSIGNED if helps == harms else "+" if helps else "-"
