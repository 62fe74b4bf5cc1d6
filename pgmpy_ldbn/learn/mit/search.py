"""The exact search for one child's parents, counting on bitsets."""

import numpy as np
from scipy.special import xlogy

from pgmpy_ldbn._arrays import Floats, Ints, int64
from pgmpy_ldbn._compile import compilable, compiled
from pgmpy_ldbn.data.survey import BLANK
from pgmpy_ldbn.learn.mit.score import information, penalties

_TIE = 1e-7


def as_bitsets(states: Ints) -> Ints:
    """[column, state, word]: the rows of `states[row, column]` that are 0, and that are 1."""
    padded = np.pad(states.T, ((0, 0), (0, -len(states) % 64)), constant_values=BLANK)
    bits = np.packbits(padded[:, None] == np.array([[0], [1]]), axis=-1)
    return np.ascontiguousarray(bits).view(np.uint64)


def best_parents(child: Ints, candidates: Ints, cap: int, alpha: float) -> Ints:
    """The best set of at most `cap` of the bitsets `candidates`, for the states `child[row]`.

    Among equals, the smallest set wins, and then the one whose candidates come first.
    """
    # Tables double with each parent: none is affordable long before there are 32.
    penalty = penalties(2, [2] * min(cap, len(candidates), 32), alpha)
    ceiling = information(child[child != BLANK, None])
    counts = np.arange(len(child) + 1)
    affordable = penalty[: max(np.searchsorted(penalty, ceiling), 1)]
    return _search(as_bitsets(child[:, None])[0], candidates, affordable, 2 * xlogy(counts, counts))


@compiled
def _search(child: Ints, candidates: Ints, penalty: Floats, weight: Floats) -> Ints:
    """Depth first, over sets listed in increasing order. `weight[n]` is 2 n log n.

    With k parents chosen, `cells[2 ** k + configuration, state]` holds the rows in which they have
    that configuration and the child that state. A row with a blank among them is in no cell.
    """
    cap, words = len(penalty) - 1, child.shape[1]
    cells = np.zeros((2 << max(cap - 1, 0), 2, words), np.uint64)
    for state in range(2):
        for word in range(words):
            cells[1, state, word] = child[state, word]
    path, best = np.full(cap + 1, -1), np.zeros(cap, np.int64)
    best_score, best_size, depth = 0.0, 0, (0 if cap else -1)
    while depth >= 0:
        path[depth] += 1
        if path[depth] == len(candidates):
            depth -= 1
            continue
        size = depth + 1
        total, unexplained = _entropies(cells, 1 << depth, candidates, path[depth], weight)
        score = total - unexplained - penalty[size]
        if score > best_score + (-_TIE if size < best_size else _TIE):
            best_score, best_size = score, size
            for k in range(size):
                best[k] = path[k]
        # No larger set can explain more than the whole of the child's entropy.
        if size < cap and total - penalty[size + 1] > best_score - _TIE:
            _split(cells, 1 << depth, candidates, path[depth])
            path[size], depth = path[depth], size
    return best[:best_size]


@compilable
def _entropies(
    cells: Ints, first: int, candidates: Ints, new: int, weight: Floats
) -> tuple[float, float]:
    """2 N H(child) and 2 N H(child | parents), once the candidate `new` has joined the parents."""
    all_absent = all_present = 0
    unexplained = 0.0
    for cell in range(first, 2 * first):
        for state in range(2):
            absent = present = 0
            for word in range(cells.shape[2]):
                rows = candidates[new, state, word]
                absent += _count_bits(cells[cell, 0, word] & rows)
                present += _count_bits(cells[cell, 1, word] & rows)
            unexplained += weight[absent + present] - weight[absent] - weight[present]
            all_absent, all_present = all_absent + absent, all_present + present
    return weight[all_absent + all_present] - weight[all_absent] - weight[all_present], unexplained


@compilable
def _split(cells: Ints, first: int, candidates: Ints, new: int) -> None:
    """Fill the next level of cells, by dividing each of this level's on the candidate `new`."""
    for cell in range(2 * first, 4 * first):
        for state in range(2):
            for word in range(cells.shape[2]):
                rows = candidates[new, cell % 2, word]
                cells[cell, state, word] = cells[cell // 2, state, word] & rows


@compilable
def _count_bits(word: np.uint64) -> int:
    """The compiler knows this idiom, and emits the processor's own instruction for it."""
    pairs, nibbles = np.uint64(0x5555555555555555), np.uint64(0x3333333333333333)
    word -= (word >> np.uint64(1)) & pairs
    word = (word & nibbles) + ((word >> np.uint64(2)) & nibbles)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))
