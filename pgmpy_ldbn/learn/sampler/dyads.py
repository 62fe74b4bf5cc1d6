"""The graph prior. A dyad is the labels between two variables, both ways and in both phases.

Each class of pairs has Dirichlet frequencies of dyads. They learn how sparse the graph is, whether
edges are reciprocal (prey helps, predator harms), and whether an edge acts in both phases.
"""

from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.learn.sampler.state import BACKWARD, DYAD_CODES, FORWARD

# Prior counts by [reverse label, label], for a pair that has edges in one phase only. They are
# small, so that a phase with no edges at all is probable beforehand.
_ONE_PHASE = np.array([[0, 5, 5], [5, 1, 3], [5, 3, 1]]).ravel() * 0.015
# Edges that change nothing are not held back by the data, and would feed their own frequency
# without end. Prior empty dyads, in proportion to the pairs, make them die out.
EMPTY_SHARE = 0.06


class Dyads(NamedTuple):
    pair_class: Ints  # [target, source]
    kind: Ints  # [code]
    share: Floats  # [kind]
    prior_counts: Floats  # [kind]

    def codes(self, labels: Ints) -> Ints:
        """[target, source], from `labels[phase, target, source]`."""
        codes = DYAD_CODES * self.pair_class.astype(np.int32)
        for phase, (forward, backward) in enumerate(zip(FORWARD, BACKWARD, strict=True)):
            codes += forward * labels[phase] + backward * labels[phase].T
        return codes

    def counts(self, codes: Ints) -> Floats:
        """[kind], prior counts included."""
        kinds = self.kind[codes[np.triu_indices(len(codes), 1)]]
        return self.prior_counts + np.bincount(kinds, minlength=len(self.share))


def classify_dyads(pair_class: Ints) -> Dyads:
    """Number the kinds of dyad. Seen from its other end, a dyad is of the same kind."""
    variables, classes = len(pair_class), int(pair_class.max()) + 1
    mirror = np.arange(classes)
    mirror[pair_class] = pair_class.T
    code = np.arange(DYAD_CODES * classes).reshape(classes, 3, 3, 3, 3)
    lowest = np.minimum(code, code[mirror].transpose(0, 2, 1, 4, 3))
    kind = np.unique(lowest, return_inverse=True)[1].reshape(classes, DYAD_CODES)

    by_code = 2 * np.outer(_ONE_PHASE, _ONE_PHASE) + 0.3 * np.diag(_ONE_PHASE)
    by_code[0] = by_code[:, 0] = _ONE_PHASE
    ways, prior_counts = np.zeros((2, kind.max() + 1))
    for kinds in kind:
        ways[kinds] = np.bincount(kinds)[kinds]
        prior_counts[kinds] = by_code.ravel() * ways[kinds]
    pairs = np.bincount(kind[pair_class[np.triu_indices(variables, 1)], 0], minlength=len(ways))
    prior_counts[kind[:, 0]] = 1 + (1 / max(variables - 1, 1) + EMPTY_SHARE) * pairs[kind[:, 0]]
    return Dyads(pair_class, kind.ravel(), 1 / ways, prior_counts)
