"""Flat tables over binary axes, and their products."""

import math
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn._compile import compiled


class Table(NamedTuple):
    values: Floats  # flat; the last axis changes fastest
    axes: tuple[int, ...]


class Algebra(Enum):
    SUM = auto()  # of probabilities
    LOG_SUM = auto()  # of their logs: slower, but nothing underflows
    LOG_MAX = auto()


def axes_in(bits: int) -> tuple[int, ...]:
    return tuple(axis for axis in range(bits.bit_length()) if bits >> axis & 1)


def product(tables: Sequence[Table], axes: tuple[int, ...], logs: bool) -> Floats:
    """The product of the tables (their sum, if they hold logs), laid out over `axes`."""
    if len(tables) == 1 and tables[0].axes == axes:
        return tables[0].values
    if len(tables) > 2:
        # By halves, so that only the last pass is over the whole table.
        halves = tables[::2], tables[1::2]
        spans = [tuple(a for a in axes if any(a in t.axes for t in half)) for half in halves]
        tables = [Table(product(h, s, logs), s) for h, s in zip(halves, spans, strict=True)]
    unit = Table(np.array([0.0 if logs else 1.0]), ())
    first, second = [*tables, unit, unit][:2]
    return _combine(
        first.values, _strides(first, axes), second.values, _strides(second, axes), logs
    )


def contract(table: Table, gates: Sequence[Table], onto: int, algebra: Algebra) -> Table:
    """Multiply gates into a table and reduce it to the axes `onto`, as a stack of matrices."""
    logs = algebra is not Algebra.SUM
    read = {axis for gate in gates for axis in gate.axes}
    stack = tuple(a for a in table.axes if onto >> a & 1 and a in read)
    rows = tuple(a for a in table.axes if onto >> a & 1 and a not in read)
    inner = tuple(a for a in table.axes if not onto >> a & 1)
    columns = tuple(a for a in axes_in(onto) if a not in table.axes)
    left = product([table], stack + rows + inner, logs).reshape(1 << len(stack), 1 << len(rows), -1)
    right = product(gates, stack + inner + columns, logs).reshape(len(left), 1 << len(inner), -1)
    values = _log_matmul(left, right, algebra is Algebra.LOG_MAX) if logs else left @ right
    return Table(values.ravel(), stack + rows + columns)


def _strides(table: Table, axes: tuple[int, ...]) -> Ints:
    stride = {axis: 1 << k for k, axis in enumerate(reversed(table.axes))}
    return np.array([stride.get(axis, 0) for axis in axes], np.int64)


@compiled
def _offsets(strides: Ints) -> Ints:
    """Where each state of these axes lies in a table."""
    offsets = np.zeros(1 << len(strides), np.uint32)
    for k in range(len(strides)):
        for i in range(1 << k):
            offsets[(1 << k) + i] = offsets[i] + strides[-1 - k]
    return offsets


@compiled
def _combine(a: Floats, a_strides: Ints, b: Floats, b_strides: Ints, add: bool) -> Floats:
    cut = max(len(a_strides) - 8, 0)
    a_rows, a_columns = _offsets(a_strides[:cut]), _offsets(a_strides[cut:])
    b_rows, b_columns = _offsets(b_strides[:cut]), _offsets(b_strides[cut:])
    combined = np.empty((len(a_rows), len(a_columns)))
    for i in range(len(a_rows)):
        for j in range(len(a_columns)):
            x, y = a[a_rows[i] + a_columns[j]], b[b_rows[i] + b_columns[j]]
            combined[i, j] = x + y if add else x * y
    return combined.ravel()


@compiled
def _log_matmul(left: Floats, right: Floats, maximise: bool) -> Floats:
    stack, rows, inner = left.shape
    columns = right.shape[2]
    result = np.full((stack, rows, columns), -np.inf)
    for s in range(stack):
        for i in range(rows):
            for k in range(inner):
                for j in range(columns):
                    result[s, i, j] = max(result[s, i, j], left[s, i, k] + right[s, k, j])
            for j in range(columns):
                top = result[s, i, j]
                if not maximise and top > -np.inf:
                    total = 0.0
                    for k in range(inner):
                        total += math.exp(left[s, i, k] + right[s, k, j] - top)
                    result[s, i, j] += math.log(total)
    return result
