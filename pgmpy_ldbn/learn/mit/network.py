"""What MIT learns: a pgmpy DBN with a full table for each variable."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any, NoReturn, Self

import networkx as nx
import numpy as np
import pandas as pd
from pgmpy.factors.discrete import TabularCPD
from pgmpy.models import DiscreteBayesianNetwork, DynamicBayesianNetwork
from pgmpy.models.DynamicBayesianNetwork import DynamicNode

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.learn.mit.influence import LEGEND, UNSIGNED
from pgmpy_ldbn.model.edge_tables import chosen_edges
from pgmpy_ldbn.model.nodes import format_paths
from pgmpy_ldbn.model.record import Intake
from pgmpy_ldbn.model.structure import Edge, is_node
from pgmpy_ldbn.model.unrolling import unrolled


class MITNetwork(DynamicBayesianNetwork):
    """A `DynamicBayesianNetwork` of plain `TabularCPD`s, as `MITEstimator` returns it.

    Attributes
    ----------
    variables, covariates : list of str
    intake_ : Intake or None
        What was read. A transition is `dropped` if it entered no variable's table.
    transitions_ : {str: int}
        How many transitions each variable's table was counted from.
    """

    def __init__(self, variables: Iterable[str] = (), covariates: Iterable[str] = ()) -> None:
        super().__init__()
        self.variables, self.covariates = list(variables), list(covariates)
        self.intake_: Intake | None = None
        self.transitions_: dict[str, int] = {}
        # pgmpy would give a variable without parents no node in slice 1.
        names = self.variables + self.covariates
        nx.DiGraph.add_nodes_from(self, [DynamicNode(name, t) for t in (0, 1) for name in names])

    def _nodes(self) -> list[str]:
        return [name for name, time_slice in self if time_slice == 0]

    def add_family(self, child: Any, parents: Mapping[str, str | None], chances: Floats) -> None:
        """Give a node its parents in slice 0, with their labels, and `chances[*their states]`."""
        node, sources = DynamicNode(*child), [DynamicNode(name, 0) for name in parents]
        for source, label in zip(sources, parents.values(), strict=True):
            nx.DiGraph.add_edge(self, source, node, **({"label": label} if label else {}))
        values = np.stack([1 - np.ravel(chances), np.ravel(chances)])
        self.add_cpds(TabularCPD(node, 2, values, sources, [2] * len(sources)))

    def add_cpds(self, *cpds: TabularCPD) -> None:
        """Add tables, each in place of the one that its node had."""
        super().add_cpds(*cpds)
        self.cpds: list[TabularCPD] = list({cpd.variable: cpd for cpd in self.cpds}.values())

    def labeled_edges(self) -> pd.DataFrame:
        """Edges between two variables: source, target, label, phase and probability.

        The label is "+", "-", or "?" where the effect is monotone in neither direction. A table
        spans both phases, so the phase is "both". MIT gives one graph, so the probability is 1.
        """
        edges = [
            Edge(source.node, target.node, label, "both")
            for source, target, label in self.edges(data="label")
            if label
        ]
        return chosen_edges(edges, None)

    def summary(self) -> str:
        """What was read, and each variable's parents, as text to print."""
        edges = self.labeled_edges()
        lines = [f"MIT network. Variables: {len(self.variables)}; edges: {len(edges)}"]
        if self.intake_ is not None:
            used, dropped = self.intake_.transitions - self.intake_.dropped, self.intake_.dropped
            lines.append(
                f"Sites: {self.intake_.sites:,}; transitions: {used:,} used, {dropped:,} dropped; "
                f"gaps: {self.intake_.gaps:,}; blank cells: {self.intake_.blanks:,}"
            )
        rows = [(name, count, self._parents(name)) for name, count in self.transitions_.items()]
        table = pd.DataFrame(rows, columns=["variable", "transitions", "parents"])
        lines += ["", table.to_string(index=False)]
        if (edges["label"] == UNSIGNED).any():
            lines += ["", LEGEND]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        from pgmpy_ldbn.report.page import render_display

        return render_display(self)

    def _parents(self, name: str) -> str:
        words = (
            "own past" if source.node == name else source.node + (f" ({label})" if label else "")
            for source, _, label in self.in_edges([(name, 1)], data="label")
        )
        return ", ".join(words) or "none"

    def fit(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError("Tables and graph are learned together: use MITEstimator(data).")

    def copy(self) -> Self:
        return deepcopy(self)

    def do(self, nodes: Any, inplace: bool = False) -> Self:
        """Cut nodes off from their parents. Each is then drawn with its chance in slice 0."""
        nodes = [nodes] if is_node(nodes) or isinstance(nodes, str) else nodes
        nodes = [(node, 1) if isinstance(node, str) else node for node in nodes]
        model = super().do(nodes, inplace)
        for name, time_slice in nodes:
            model.add_family((name, time_slice), {}, self.get_cpds((name, 0)).values[1])
        return model

    def unroll(self, n: int, first: int = 0) -> DiscreteBayesianNetwork:
        """A `DiscreteBayesianNetwork` of n slices, with nodes "name_0" to "name_{n-1}"."""
        return unrolled(self.get_cpds(time_slice=0), self.get_cpds(time_slice=1), n, first)

    def get_constant_bn(self, t_slice: int = 0) -> DiscreteBayesianNetwork:
        """The two slices, with the unconnected nodes that pgmpy's own method fails on."""
        return self.unroll(2, t_slice)

    def simulate(
        self,
        n_samples: int = 10,
        n_time_slices: int = 2,
        do: Mapping[Any, int] | None = None,
        evidence: Mapping[Any, int] | None = None,
        virtual_evidence: list[TabularCPD] | None = None,
        virtual_intervention: list[TabularCPD] | None = None,
        include_latents: bool = False,
        seed: int | None = None,
        show_progress: bool = True,
        return_format: str = "wide",
    ) -> Any:
        """As `LabeledDBN.simulate`, by pgmpy's sampler on the unrolled network.

        The inherited method would reuse its seed at every step, which freezes the trajectories.
        """
        names = self._nodes()

        def flat(node: Any) -> str:
            if not (is_node(node) and node[0] in names and 0 <= node[1] < n_time_slices):
                raise ValueError(f"{node} is no (variable, slice) pair in {n_time_slices} slices.")
            return f"{node[0]}_{node[1]}"

        def states(given: Mapping[Any, int] | None) -> dict[str, int]:
            return {flat(node): state for node, state in (given or {}).items()}

        def tables(given: list[TabularCPD] | None) -> list[TabularCPD]:
            return [TabularCPD(flat(cpd.variable), 2, cpd.get_values()) for cpd in given or ()]

        samples = self.unroll(n_time_slices).simulate(
            n_samples,
            do=states(do),
            evidence=states(evidence),
            virtual_evidence=tables(virtual_evidence),
            virtual_intervention=tables(virtual_intervention),
            seed=seed,
            show_progress=show_progress,
        )
        columns = [flat((name, t)) for t in range(n_time_slices) for name in names]
        paths = samples[columns].to_numpy(np.int8).reshape(n_samples, n_time_slices, len(names))
        return format_paths(paths, names, return_format)
