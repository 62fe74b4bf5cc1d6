"""The papers' own 0-1 program for one species (2018, equations 8 to 18), as a yardstick.

It shares no code with the package, so that their agreement checks both.
"""

import math
from collections.abc import Mapping

import mip

from pgmpy_ldbn._arrays import Ints


def big_m_program(
    states: Ints, protected: Ints, target: int, parameters: Mapping[str, float], k: int
) -> mip.Model:
    """Minimise the cost, in nats, of the target's survivals and extinctions in `states[t, i]`.

    Steps at which the target was absent add only a constant, and are left out.
    """
    model = mip.Model(solver_name=mip.CBC)
    model.verbose = model.max_mip_gap = 0
    sources = [j for j in range(states.shape[1]) if j != target]
    plus, minus = ({j: _binary(model) for j in sources} for _ in "+-")
    model += mip.xsum([*plus.values(), *minus.values()]) <= k
    fed = _binary(model)
    model += fed <= mip.xsum(plus.values())
    for j in sources:
        model += fed >= plus[j]
        model += plus[j] + minus[j] <= 1

    costs = []
    for t in states[:-1, target].nonzero()[0]:
        helpers, harmers = (
            _indicators(model, mip.xsum(edges[j] for j in sources if states[t, j]), k)
            for edges in (plus, minus)
        )
        for harms in range(k + 1):
            unharmed = (1 - parameters["rho_minus"]) ** harms
            unharmed *= 1 if protected[t] else parameters["mu"]
            cases = [([1 - fed, harmers[harms]], unharmed)]
            for helps in range(k + 1 - harms):
                helped = 1 - (1 - parameters["rho_plus"]) ** helps
                cases.append(([fed, helpers[helps], harmers[harms]], helped * unharmed))
            for conditions, survival in cases:
                applies = _all_of(model, conditions)
                chance = survival if states[t + 1, target] else 1 - survival
                if chance:
                    costs.append(-math.log(chance) * applies)
                else:
                    model += applies == 0
    model.objective = mip.minimize(mip.xsum(costs))
    return model


def _binary(model: mip.Model) -> mip.Var:
    return model.add_var(var_type=mip.BINARY)


def _indicators(model: mip.Model, count: mip.LinExpr, k: int) -> list[mip.Var]:
    """[d]: whether `count` is d. The papers' strict inequalities get a margin of 1."""
    exactly = []
    for d in range(k + 1):
        at_least, at_most = _binary(model), _binary(model)
        model += (d + 1) * at_least - count <= 1
        model += (k + 1 - d) * at_least - count >= 1 - d
        model += (k + 1 - d) * at_most + count <= k + 1
        model += (d + 1) * at_most + count >= d + 1
        exactly.append(_all_of(model, [at_least, at_most]))
    return exactly


def _all_of(model: mip.Model, conditions: list[mip.Var | mip.LinExpr]) -> mip.Var:
    together = _binary(model)
    for condition in conditions:
        model += together <= condition
    model += together >= mip.xsum(conditions) - (len(conditions) - 1)
    return together
