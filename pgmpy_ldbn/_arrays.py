"""Array types and helpers. Shapes are given by the meaning of each axis: [row, variable]."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

# Casts for kernels, in which NumPy's scalars and Python's are the same thing. An unsigned index
# spares the check for a negative one.
int64: Any = np.int64
uint32: Any = np.uint32
float32: Any = np.float32


def as_kernel_input(values: Any, dtype: Any) -> Any:
    """In the one layout that a kernel is compiled for."""
    return np.require(values, dtype, ["C", "W"])


def distinct_rows(table: Ints | Bools) -> tuple[Ints, Ints]:
    """Where each distinct row first stands, and which of them each row is."""
    # One integer per row sorts far faster than the rows themselves do.
    code, size = np.zeros(len(table), np.int64), 1
    for column in table.T:
        digits = column.astype(np.int64)
        digits -= digits.min(initial=0)
        base = int(digits.max(initial=0)) + 1
        if size * base >= 2**62:
            code, size = np.unique(code, return_inverse=True)[1], len(code)
        code, size = code * base + digits, size * base
    _, first, group = np.unique(code, return_index=True, return_inverse=True)
    return first, group
