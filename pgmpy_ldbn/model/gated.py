"""A labelled graph with parameters, seen through pgmpy's methods for CPDs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any, NoReturn, Self

import networkx as nx
import numpy as np
import pandas as pd
from pgmpy.factors.discrete import TabularCPD
from pgmpy.models import DiscreteBayesianNetwork
from pgmpy.models.DynamicBayesianNetwork import DynamicNode

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.core.dynamics import Dynamics
from pgmpy_ldbn.core.gate import PHASES, CovariateEffect, Gate, Response
from pgmpy_ldbn.model.cpd import LabeledCPD
from pgmpy_ldbn.model.nodes import chance_of_presence, check_state
from pgmpy_ldbn.model.parameters import MULTIPLIER_NAMES, Key, Parameters
from pgmpy_ldbn.model.splitting import split_gate
from pgmpy_ldbn.model.structure import LabeledStructure, is_node
from pgmpy_ldbn.model.unrolling import unrolled


class GatedStructure(LabeledStructure):
    """No CPD is stored. Each is computed from the graph and the parameters, so none goes stale."""

    def __init__(self, response: Response | None = None) -> None:
        super().__init__()
        self._response = response or Response()
        self._parameters = Parameters()

    @property
    def response(self) -> Response:
        return self._response

    @response.setter
    def response(self, response: Response) -> None:
        self._response = response
        self._edited()

    @property
    def parameters(self) -> Parameters:
        return self._parameters

    @parameters.setter
    def parameters(self, parameters: Parameters) -> None:
        self._parameters = parameters
        self._edited()

    def set_parameters(self, /, **values: Any) -> Self:
        """Set parameters by name. Give one number for all, or a dictionary to tell them apart.

        Parameters
        ----------
        rho_plus, rho_minus, rho_plus_weak, rho_minus_weak : float or {phase: float}
            The chance that a present parent with this label succeeds.
        appearance, survival : float or {variable: float}
            The leak: the chance of presence in that phase, when no parent is present.
        ceiling : float or {phase: float}
            Multiplies every chance. 1 by default.
        multiplier_0, multiplier_1 : float, {covariate: float} or {covariate: {phase: float}}
            Multiplies every chance when a covariate is 0, or 1. 1 by default.
        slope : {covariate: float} or {covariate: {variable: float}}
            Added to the log odds of the leak when a covariate is 1. 0 by default.
        initial : float or {variable or covariate: float}
            The chance of presence in slice 0. 0.5 by default.
        switch_on, switch_off : float or {covariate: float}
            The chance that a covariate changes in one step. 0 by default.
        detection : float or {variable: float}
            The chance that one visit finds a variable that is present. 1 by default.
        epsilon, mu : float
            The papers' model, in place of leaks and multipliers: the chance of appearing, and
            the multiplier when a covariate is 0.
        """
        new = Parameters.parse(values)
        covariates = self.covariates
        for key in new.values:
            if key.variable:
                self._name(key.variable)
            if key.covariate and key.covariate not in covariates:
                raise ValueError(f"The model has no covariate {key.covariate!r}.")
        if new.values:
            self.parameters = self._parameters.updated(new)
        return self

    def parameter_table(self) -> pd.DataFrame:
        """Every parameter, with its 95% interval (`low`, `high`) if it was estimated."""
        return self._parameters.table()

    def remove_node(self, n: Any) -> None:
        name = self._name(n)
        super().remove_node(name)
        others = [k for k in self._parameters.values if name not in (k.variable, k.covariate)]
        self.parameters = self._parameters.only(others)

    def gates(self, name: str) -> tuple[Gate, ...]:
        """The gates of a variable or covariate, for when it was absent and for when present."""
        value = self._parameters.value
        if self.is_held(self._name(name)):
            return (self._constant_gate(value(Key("held", variable=name))),) * 2
        if self._is_covariate(name):
            on, off = (value(Key(switch, covariate=name)) for switch in ("switch_on", "switch_off"))
            return self._constant_gate(on), self._constant_gate(1 - off)
        return tuple(self._gate(name, phase) for phase in PHASES)

    def _constant_gate(self, chance: float) -> Gate:
        # Under the "or" join whatever is unharmed is present, so only a ceiling can hold it down.
        return Gate(chance, ceiling=chance if self.response.join == "or" else 1.0)

    def _gate(self, name: str, phase: str) -> Gate:
        value = self._parameters.value
        rhos: dict[str, dict[Any, float]] = {"+": {}, "-": {}}
        for edge in self.edges_into(name):
            if edge.phase == phase:
                rho = edge.rho
                rhos[edge.label][edge.source] = value(rho) if isinstance(rho, Key) else rho
        effects: dict[Any, CovariateEffect] = {
            covariate: CovariateEffect._make(
                [value(Key(m, phase, covariate=covariate)) for m in MULTIPLIER_NAMES]
                + [value(Key("slope", variable=name, covariate=covariate))]
            )
            for covariate in self.covariates_of(name)
        }
        leak = value(Key("leak", phase, name), has_helper=bool(rhos["+"]))
        return Gate(leak, rhos["+"], rhos["-"], effects, value(Key("ceiling", phase)))

    def _initial(self, name: str) -> float:
        return self._parameters.value(Key("initial", variable=name))

    def as_arrays(self) -> tuple[list[str], Floats, Dynamics]:
        """The variables then the covariates, their chances in slice 0, and their dynamics."""
        names = self.variables + self.covariates
        initial = np.array([self._initial(name) for name in names])
        return names, initial, Dynamics.from_gates({n: self.gates(n) for n in names}, self.response)

    def _cpd(self, name: str, time_slice: int) -> TabularCPD:
        node = DynamicNode(name, time_slice)
        if time_slice == 0:
            return LabeledCPD(node, [Gate(self._initial(name))])
        before = {parent.node: parent for parent in self._pred[node]}
        gates = [gate.renamed(before) for gate in self.gates(name)]
        if self.is_held(name):
            return LabeledCPD(node, gates[:1], None, self.response, self._parameters)
        return LabeledCPD(node, gates, before[name], self.response, self._parameters)

    def get_cpds(self, node: Any = None, time_slice: int | Iterable[int] | None = None) -> Any:
        """The CPD of one (name, slice) node, or the list for some slices or for both."""
        if node is not None:
            if not is_node(node) or node[1] not in (0, 1):
                raise ValueError(f"A node is (name, 0) or (name, 1); got {node!r}.")
            return self._cpd(self._name(node), node[1])
        slices = time_slice if isinstance(time_slice, Iterable) else [time_slice]
        wanted = (0, 1) if time_slice is None else slices
        return [self.get_cpds((name, t)) for t in wanted for name in self._nodes()]

    @property
    def cpds(self) -> list[TabularCPD]:
        return self.get_cpds() if self._parameters.values else []

    @property
    def cardinalities(self) -> dict[DynamicNode, int]:
        return dict.fromkeys(self, 2)

    @property
    def states(self) -> dict[DynamicNode, list[int]]:
        return {node: [0, 1] for node in self}

    def add_cpds(self, *cpds: TabularCPD) -> None:
        """Take parameters from CPDs, in place of the present ones.

        A slice-0 node takes any table without parents. Gates share their parameters, so they are
        replaced all at once, by the `parameters_` of a `LabeledParameterEstimator`.
        """
        initial, gates = {}, {}
        for cpd in cpds:
            if not isinstance(cpd, TabularCPD) or cpd.variable not in self:
                raise ValueError(f"Expected a TabularCPD of a node in the model; got {cpd!r}.")
            if cpd.variable[1] == 0:
                initial[cpd.variable[0]] = chance_of_presence(cpd)
            else:
                gates[cpd.variable[0]] = cpd
        if gates:
            candidate = self.copy()
            first = next(iter(gates.values()))
            candidate.parameters = getattr(first, "parameters", None) or self._parameters
            for name in self._nodes():
                given = gates[name] if name in gates else self._cpd(name, 1)
                is_gate = isinstance(given, LabeledCPD)
                if not is_gate or given.gates != candidate._cpd(name, 1).gates:
                    raise ValueError(
                        f"The CPD of {name!r} in slice 1 is computed from shared parameters, so it "
                        "cannot be set alone. Use set_parameters(...) or fit(data); for free "
                        "tables, edit get_constant_bn()."
                    )
            self.parameters = candidate.parameters
        for name, chance in initial.items():
            if not np.isclose(chance, self._initial(name), 0, 1e-12):
                self.set_parameters(initial={name: chance})

    def remove_cpds(self, *cpds: Any) -> NoReturn:
        raise NotImplementedError(
            "CPDs are computed from the parameters: use set_parameters(...) or remove_node(...)."
        )

    def check_model(self) -> bool:
        """True, or a ValueError that names a missing parameter."""
        for name in self._nodes():
            self.gates(name)
        return True

    def initialize_initial_state(self) -> None:
        """Only checks the model: slice 0 always has its CPDs."""
        self.check_model()

    def unroll(self, n: int, first: int = 0, *, split: bool = False) -> DiscreteBayesianNetwork:
        """A `DiscreteBayesianNetwork` of n slices, with nodes "name_0" to "name_{n-1}".

        Parameters
        ----------
        n : int
        first : int
            The number of the first slice.
        split : bool
            Whether to replace each gate by a chain of small nodes, so that a variable with k
            parents needs no table of 2^k columns. The variables keep their joint distribution.
        """
        start, step = (self.get_cpds(time_slice=t) for t in (0, 1))
        if split:
            step = [piece for cpd in step for piece in split_gate(cpd)]
        return unrolled(start, step, n, first)

    def get_constant_bn(self, t_slice: int = 0) -> DiscreteBayesianNetwork:
        """The two slices as a `DiscreteBayesianNetwork`, numbered from `t_slice`."""
        return self.unroll(2, first=t_slice)

    def do(self, nodes: Any, inplace: bool = False) -> Self:
        """Intervene: cut variables off from their past and their parents.

        Parameters
        ----------
        nodes : dict, or names or nodes
            {(name, 1): state} holds a variable at every step after the first, {(name, 0): state}
            at the first, and {name: state} at all. Without a state, it is drawn afresh at each
            step with its chance in slice 0.
        inplace : bool
        """
        nodes = [nodes] if is_node(nodes) or isinstance(nodes, str) else nodes
        states = nodes if isinstance(nodes, Mapping) else dict.fromkeys(nodes)
        chances: dict[str, dict[str, float]] = {"initial": {}, "held": {}}
        for node, state in states.items():
            name = self._name(node)
            chance = self._initial(name) if state is None else check_state(node, state)
            for t in [min(node[1], 1)] if is_node(node) else [0, 1]:
                chances["held" if t else "initial"][name] = chance
        model = self if inplace else self.copy()
        for name in chances["held"]:
            nx.DiGraph.remove_edges_from(model, list(model.in_edges([(name, 1)])))
        return model.set_parameters(**chances)

    def copy(self) -> Self:
        return deepcopy(self)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, GatedStructure)
            and super().__eq__(other)
            and set(self.covariates) == set(other.covariates)
            and set(self.all_edges()) == set(other.all_edges())
            and self.response == other.response
            and self._parameters.values == other._parameters.values
        )

    def __hash__(self) -> int:
        return super().__hash__()
