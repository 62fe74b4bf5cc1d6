"""The graph prior. A dyad is the labels between two variables, both ways and in both phases.

Each class of pairs has Dirichlet frequencies of dyads. They learn how sparse the graph is, whether
edges are reciprocal (prey helps, predator harms), and whether an edge acts in both phases.
"""

from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.core.gate import AND, LOGISTIC
from pgmpy_ldbn.learn.bayesian.state import BACKWARD, DYAD_CODES, FORWARD

# Prior counts by [reverse label, label], for a pair that has edges in one phase only. They are
# small, so that a phase with no edges at all is probable beforehand.
_ONE_PHASE = np.array([[0, 5, 5], [5, 1, 3], [5, 3, 1]]).ravel() * 0.015
# By join: the factors on those counts for edges in one phase, for any in both, and for the same in
# both. Effects that add up on the log odds mostly do so whatever the variable's own state.
_PHASE_FACTORS = {AND: (1.0, 2.0, 0.3), LOGISTIC: (0.01, 0.01, 5.0)}
# Edges that change nothing are not held back by the data, and would feed their own frequency
# without end. Prior empty dyads, in proportion to the pairs, make them die out.
EMPTY_SHARE = 0.06
FEWEST_EMPTY = 20.0  # or a handful of variables would be expected to interact


class Dyads(NamedTuple):
    pair_class: Ints  # [target, source]
    kind: Ints  # [code]
    share: Floats  # [kind]
    prior_counts: dict[int, Floats]  # by join: [kind]

    def codes(self, labels: Ints) -> Ints:
        """[target, source], from `labels[phase, target, source]`."""
        codes = DYAD_CODES * self.pair_class.astype(np.int32)
        for phase, (forward, backward) in enumerate(zip(FORWARD, BACKWARD, strict=True)):
            codes += forward * labels[phase] + backward * labels[phase].T
        return codes

    def counts(self, codes: Ints, join: int) -> Floats:
        """[kind], prior counts included."""
        kinds = self.kind[codes[np.triu_indices(len(codes), 1)]]
        return self.prior_counts[join] + np.bincount(kinds, minlength=len(self.share))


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
    prior_counts: dict[int, Floats] = {}
    for join, (one, any_two, same_two) in _PHASE_FACTORS.items():
        by_code = any_two * np.outer(_ONE_PHASE, _ONE_PHASE) + same_two * np.diag(_ONE_PHASE)
        by_code[0] = by_code[:, 0] = one * _ONE_PHASE
        counts = prior_counts[join] = np.zeros(len(ways))
        counts[kind] = by_code.ravel() * ways[kind]
        counts[kind[:, 0]] = empty
    return Dyads(pair_class, kind.ravel(), 1 / ways, prior_counts)
