"""How much one more visit would tell about a target."""

from typing import Any

import numpy as np
from scipy.special import entr

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.inference.queries.scenario import Scenario
from pgmpy_ldbn.inference.queries.solver import Solver


def information(
    solver: Solver, scenario: Scenario, target: Any, candidates: Ints, detection: Floats
) -> Floats:
    """[candidate]: the mutual information, in bits, of the target and a visit to the candidate."""
    present = solver.marginals(scenario, scenario.cells([target]))[0]
    found, doubt = np.zeros(len(candidates)), np.zeros(len(candidates))
    for state, chance in enumerate((1 - present, present)):
        if chance > 0:
            seen = detection * solver.marginals(scenario.observing([(target, state)]), candidates)
            found, doubt = found + chance * seen, doubt + chance * _entropy(seen)
    return np.maximum(_entropy(found.clip(0, 1)) - doubt, 0)


def _entropy(chance: Floats) -> Floats:
    return (entr(chance) + entr(1 - chance)) / np.log(2)
