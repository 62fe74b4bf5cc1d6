"""The cheapest way found to take a table over one slice to the next, a few gates at a time.

Every axis is binary, so a set of axes is an integer with one bit for each, and a table over it has
2^bit_count entries.
"""

from functools import lru_cache
from itertools import accumulate
from operator import or_
from typing import NamedTuple

MAX_AXES = 24  # of any one table: 128 MiB

# Costs, in units of copying one entry of a table.
_BLAS_PRODUCT = 1 / 25
_LOOP_PRODUCT = 1.0
_PER_MATRIX = 30
_PER_STAGE = 25_000


class Stage(NamedTuple):
    """Multiplies some gates into the table, and sums out the axes that no later gate reads."""

    scopes: tuple[int, ...]
    before: int
    after: int


class Plan(NamedTuple):
    stages: tuple[Stage, ...]
    work: float
    widest: int  # the number of axes of its largest table


@lru_cache(maxsize=4096)
def plan_step(before: int, scopes: frozenset[int], after: int, blas: bool) -> Plan:
    """From a table over `before` to one over `after`, through gates with these scopes.

    One gate to a stage suits a sparse network. A dense one does better with a few large stages,
    each a matrix product. Dynamic programming chooses where to cut.
    """
    # The empty scope lets the first stage sum out the axes that no gate reads.
    order = [0, *_narrow_order(before, scopes - {0}, after)]
    seen = accumulate(order, or_, initial=before)
    wanted = reversed(list(accumulate(reversed(order), or_, initial=after)))
    frontier = [before, *[s & w for s, w in zip(seen, wanted, strict=True)][1:]]
    best = [Plan((), 0.0, 0)]
    for end in range(1, len(order) + 1):
        options, scope = [], 0
        for start in reversed(range(end)):
            scope |= order[start]
            work, widest = _cost(frontier[start], scope, frontier[end], blas)
            earlier = best[start]
            widest = max(widest, earlier.widest)
            options.append((max(widest, MAX_AXES), earlier.work + work, widest, start))
        _, work, widest, start = min(options)
        stage = Stage(tuple(order[start:end]), frontier[start], frontier[end])
        best.append(Plan((*best[start].stages, stage), work, widest))
    return best[-1]


def _cost(before: int, scope: int, after: int, blas: bool) -> tuple[float, int]:
    widths = [axes.bit_count() for axes in (before, scope | (before ^ after), after)]
    products = 2 ** (before | after).bit_count() * (_BLAS_PRODUCT if blas else _LOOP_PRODUCT)
    matrices = 2 ** (before & after & scope).bit_count()
    return sum(2**w for w in widths) + products + _PER_MATRIX * matrices + _PER_STAGE, max(widths)


def _narrow_order(before: int, scopes: frozenset[int], after: int) -> list[int]:
    """Keep taking the gates that free an axis for the fewest axes added."""
    left, order = sorted(scopes), []
    while left:
        leaving = (1 << axis for axis in range(before.bit_length()) if not after >> axis & 1)
        readers = [group for bit in leaving if (group := [s for s in left if s & bit])]
        # A gate on a known cell adds no axis, so it is free.
        chosen = min(readers, key=lambda g: sum(s > before for s in g), default=left)
        order += sorted(chosen, key=lambda scope: scope > before)
        left = [scope for scope in left if scope not in chosen]
    return order
