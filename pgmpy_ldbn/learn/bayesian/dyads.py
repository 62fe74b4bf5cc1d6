"""The graph prior. A dyad is the labels between two variables, both ways and in both phases.

Each class of pairs has Dirichlet frequencies of dyads. They learn how sparse the graph is, whether
edges are reciprocal (prey helps, predator harms), and whether an edge acts in both phases.
"""

from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.learn.bayesian.prior import (
    EMPTY_SHARE,
    FEWEST_EMPTY,
    LINKED_PAIRS,
    ONE_PHASE,
    PHASINGS,
)
from pgmpy_ldbn.learn.bayesian.state import BACKWARD, DYAD_CODES, FORWARD


class Dyads(NamedTuple):
    pair_class: Ints  # [target, source]
    kind: Ints  # [code]
    share: Floats  # [kind]
    prior_counts: Floats  # [phasing, kind]

    def codes(self, labels: Ints) -> Ints:
        """[target, source], from `labels[phase, target, source]`."""
        codes = DYAD_CODES * self.pair_class.astype(np.int32)
        for phase, (forward, backward) in enumerate(zip(FORWARD, BACKWARD, strict=True)):
            codes += forward * labels[phase] + backward * labels[phase].T
        return codes

    def counts(self, codes: Ints, phasing: int) -> Floats:
        """[kind], prior counts included."""
        kinds = self.kind[codes[np.triu_indices(len(codes), 1)]]
        return self.prior_counts[phasing] + np.bincount(kinds, minlength=len(self.share))


def classify_dyads(pair_class: Ints) -> Dyads:
    """Number the kinds of dyad. Seen from its other end, a dyad is of the same kind."""
    variables, classes = len(pair_class), int(pair_class.max()) + 1
    mirror = np.arange(classes)
    mirror[pair_class] = pair_class.T
    code = np.arange(DYAD_CODES * classes).reshape(classes, 3, 3, 3, 3)
    lowest = np.minimum(code, code[mirror].transpose(0, 2, 1, 4, 3))
    kind = np.unique(lowest, return_inverse=True)[1].reshape(classes, DYAD_CODES)

    ways = np.zeros(kind.max() + 1)
    for kinds in kind:
        ways[kinds] = np.bincount(kinds)[kinds]
    pairs = np.bincount(kind[pair_class[np.triu_indices(variables, 1)], 0], minlength=len(ways))
    all_pairs = max(pairs.sum(), 1)
    in_all = max(variables / 2 + EMPTY_SHARE * all_pairs, FEWEST_EMPTY)
    empty = 1 + in_all * pairs[kind[:, 0]] / all_pairs
    by_code = np.zeros((3, 9, 9))  # edges in one phase, unrelated ones in both, the same in both
    by_code[0, 0] = by_code[0, :, 0] = ONE_PHASE / 2
    by_code[1:] = np.outer(ONE_PHASE, ONE_PHASE), np.diag(ONE_PHASE)
    counts = np.zeros((len(PHASINGS), len(ways)))
    counts[:, kind] = LINKED_PAIRS * (PHASINGS @ by_code.reshape(3, -1))[:, None] * ways[kind]
    counts[:, kind[:, 0]] = empty
    return Dyads(pair_class, kind.ravel(), 1 / ways, counts)
