"""The gate as a pgmpy CPD."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from pgmpy.factors.discrete import TabularCPD

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.core.dynamics import Dynamics, tabulate
from pgmpy_ldbn.core.gate import Gate, Response
from pgmpy_ldbn.model.parameters import Parameters, check_probability

MAX_TABLE_PARENTS = 24


class LabeledCPD(TabularCPD):
    """A Noisy-OR / Noisy-AND gate that is a `TabularCPD`. Its table is built on first use.

    States are 0 (absent) and 1 (present). `noisy_or` and `noisy_and` build the plain cases.

    Parameters
    ----------
    variable : hashable
    gates : sequence of Gate
        One gate, or one for each state of `own_past`.
    own_past : hashable, optional
        The parent that chooses between two gates.
    response : Response, optional
    parameters : Parameters, optional
        The parameters of the `LabeledDBN` that the gates were computed from.

    Examples
    --------
    >>> cpd = LabeledCPD.noisy_or("otter", ["urchin", "crab"], rho=0.5, leak=0.2)
    >>> cpd.get_values()[1].round(2).tolist()
    [0.2, 0.6, 0.6, 0.8]
    """

    def __init__(
        self,
        variable: Hashable,
        gates: Sequence[Gate],
        own_past: Hashable | None = None,
        response: Response | None = None,
        parameters: Parameters | None = None,
    ) -> None:
        # TabularCPD's constructor wants the whole table, so its attributes are set here instead.
        own = [] if own_past is None else [own_past]
        if len(gates) != 1 + len(own):
            raise ValueError("Give one gate, or two gates and the own_past that chooses one.")
        evidence = list(dict.fromkeys([*own, *(p for gate in gates for p in gate.parents)]))
        if variable in evidence:
            raise ValueError(f"{variable!r} cannot be its own parent.")
        self.variable, self.variable_card = variable, 2
        self.variables = [variable, *evidence]
        self.cardinality = np.full(len(self.variables), 2)
        self.store_state_names(self.variables, self.cardinality, {})
        self.gates, self.own_past = tuple(gates), own_past
        self.response, self.parameters = response or Response(), parameters
        self._evidence = tuple(evidence)  # pgmpy may narrow `variables` before it reads the table

    @classmethod
    def noisy_or(
        cls,
        variable: Hashable,
        evidence: Iterable[Hashable],
        rho: float | Sequence[float],
        leak: float = 0.0,
    ) -> LabeledCPD:
        """Present if the leak or any present parent succeeds: 1 - (1 - leak) (1 - rho)^N."""
        return cls(variable, [Gate(check_probability(leak, "leak"), helps=_rhos(evidence, rho))])

    @classmethod
    def noisy_and(
        cls,
        variable: Hashable,
        evidence: Iterable[Hashable],
        rho: float | Sequence[float],
        leak: float = 1.0,
    ) -> LabeledCPD:
        """Present if the leak succeeds and every present parent fails: leak (1 - rho)^N."""
        return cls(variable, [Gate(check_probability(leak, "leak"), harms=_rhos(evidence, rho))])

    @cached_property
    def values(self) -> Floats:
        evidence = self._evidence
        if len(evidence) > MAX_TABLE_PARENTS:
            raise ValueError(
                f"The table of {self.variable} would have 2^{len(evidence)} columns; the limit is "
                f"2^{MAX_TABLE_PARENTS}. Use unroll(n, split=True), or LabeledDBNInference, "
                "simulate and predict_proba, which need no such table."
            )
        present = self.chances(evidence)
        return np.stack([1 - present, present]).reshape([2] * (1 + len(evidence)))

    def chances(self, varied: Sequence[Hashable], present: Container[Hashable] = ()) -> Floats:
        """P(present) for each state of the `varied` parents, of which the last changes fastest.

        The other parents are absent, unless they are in `present`.
        """
        nodes, dynamics = self._as_arrays
        parents = np.array([nodes.index(parent) for parent in varied], np.int64)
        others = np.array([node in present for node in nodes], np.int8)
        return tabulate(dynamics, 0, parents, others)

    @cached_property
    def _as_arrays(self) -> tuple[list[Hashable], Dynamics]:
        own = self.variable if self.own_past is None else self.own_past
        others = {parent: [Gate(0.0)] * 2 for parent in self._evidence if parent != own}
        gates = {own: [self.gates[0], self.gates[-1]], **others}
        return list(gates), Dynamics.from_gates(gates, self.response)

    def renamed(self, names: Mapping[Any, Hashable]) -> LabeledCPD:
        """The same gates over other variables: `names` maps each of this CPD's to its new name."""
        return LabeledCPD(
            names[self.variable],
            [gate.renamed(names) for gate in self.gates],
            None if self.own_past is None else names[self.own_past],
            self.response,
            self.parameters,
        )

    def copy(self) -> TabularCPD:
        """A copy. Once the table exists it may have been edited, so the copy is a plain table."""
        if "values" not in vars(self):
            return self.renamed({name: name for name in self.variables})
        return super().copy()


def _rhos(evidence: Iterable[Hashable], rho: float | Sequence[float]) -> dict[Hashable, float]:
    parents = [evidence] if isinstance(evidence, str) else list(evidence)
    rhos = np.full(len(parents), rho) if np.ndim(rho) == 0 else np.asarray(rho)
    if len(rhos) != len(parents) or len(set(parents)) != len(parents):
        raise ValueError("Name each parent once, and give one rho for all or one for each.")
    return {parent: check_probability(r, "rho") for parent, r in zip(parents, rhos, strict=True)}
