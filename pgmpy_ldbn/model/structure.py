"""The labelled two-slice graph, and the repairs that pgmpy's graph methods need on it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, NoReturn

import networkx as nx
import pandas as pd
from pgmpy.base import DAG
from pgmpy.models import DynamicBayesianNetwork
from pgmpy.models.DynamicBayesianNetwork import DynamicNode

from pgmpy_ldbn.core.gate import LABELS, PHASES
from pgmpy_ldbn.data.hints import name_hint
from pgmpy_ldbn.data.parsing.names import as_names
from pgmpy_ldbn.model.parameters import RHO_NAMES, Key, check_probability

STRENGTHS = ("strong", "weak")


class Edge(NamedTuple):
    """A labelled edge. Its strength is None (strong), "weak", or a rho of its own."""

    source: str
    target: str
    label: str
    phase: str = "survival"
    strength: str | float | None = None

    @property
    def rho(self) -> Key | float:
        """The shared parameter that gives this edge's chance of success, or its own number."""
        if isinstance(self.strength, float):
            return self.strength
        return Key(RHO_NAMES[LABELS.index(self.label) + 2 * (self.strength == "weak")], self.phase)


def is_node(value: Any) -> bool:
    """Whether this is a (name, slice) pair, and not a bare name or a collection of nodes."""
    pair = isinstance(value, tuple | list) and len(value) == 2
    return isinstance(value, DynamicNode) or (pair and hasattr(value[1], "__index__"))


def name_of(value: Any) -> Any:
    """The name in a (name, slice) pair, or a bare name as it is."""
    return value[0] if is_node(value) else value


class LabeledStructure(DynamicBayesianNetwork):
    """Every variable has a node in slices 0 and 1, and every edge runs from slice 0 to slice 1.

    An edge between two variables keeps its label in an attribute named after its phase. The edges
    from a variable's own past and from covariates have no label.
    """

    def __init__(self) -> None:
        # DynamicBayesianNetwork's own constructor would only add a list of CPDs.
        DAG.__init__(self)

    def _edited(self) -> None:
        """Called after each change to the graph."""

    @property
    def variables(self) -> list[str]:
        """The modelled variables, without the covariates."""
        return [name for name in self._nodes() if not self._is_covariate(name)]

    @property
    def covariates(self) -> list[str]:
        return [name for name in self._nodes() if self._is_covariate(name)]

    def _nodes(self) -> list[str]:
        return [node.node for node in self._node if node.time_slice == 0]

    def _is_covariate(self, name: str) -> bool:
        return "covariate" in self._node.get((name, 0), ())

    def _name(self, node: Any) -> str:
        """The variable or covariate that a name or a node refers to."""
        name = name_of(node)
        if not isinstance(name, str) or (name, 0) not in self._node:
            hint = name_hint(name, self._nodes())
            raise ValueError(f"The model has no variable {name!r} with states 0 and 1. {hint}")
        return name

    def edges_into(self, target: str) -> Iterator[Edge]:
        """The labelled edges that act on a variable."""
        for source, attributes in self._pred[target, 1].items():
            for phase in PHASES:
                if phase in attributes:
                    strength = attributes.get(f"{phase}_strength")
                    yield Edge(source.node, target, attributes[phase], phase, strength)

    def all_edges(self) -> list[Edge]:
        """The labelled edges, by target."""
        return [edge for name in self.variables for edge in self.edges_into(name)]

    def covariates_of(self, target: str) -> list[str]:
        """The covariates that act on a variable."""
        parents = (parent.node for parent in self._pred[target, 1])
        return [name for name in parents if name != target and self._is_covariate(name)]

    def is_held(self, name: str) -> bool:
        """Whether `do` has cut the variable off from its past and its parents."""
        return (name, 0) not in self._pred[name, 1]

    def _connect(self, source: str, target: str, **attributes: Any) -> None:
        nx.DiGraph.add_edge(self, DynamicNode(source, 0), DynamicNode(target, 1), **attributes)

    def add_node(self, node: Any, **attr: Any) -> None:
        """Add a variable: its node in each slice, and the edge from its own past."""
        name, time_slice = (node[0], min(node[1], 1)) if is_node(node) else (node, 0)
        if not isinstance(name, str) or not name:
            raise ValueError(f"A variable's name must be a non-empty string; got {name!r}.")
        if (name, 0) not in self._node:
            self._connect(name, name)
            if "covariate" not in attr:
                for covariate in self.graph.get("area_covariates", ()):
                    self._connect(covariate, name)
            self._edited()
        self._node[name, time_slice].update(attr)

    def add_nodes_from(self, nodes: Iterable[Any], **attr: Any) -> None:
        for node in nodes:
            self.add_node(node, **attr)

    def add_covariate(self, name: str, targets: Iterable[str] | None = None) -> None:
        """Add a binary covariate that acts on `targets`, or on all variables, now and to come."""
        if (name, 0) in self._node:
            raise ValueError(f"The model already has a variable or covariate named {name!r}.")
        chosen = self.variables if targets is None else list(map(self._name, as_names(targets)))
        self.add_node(name, covariate=True)
        for target in chosen:
            if not self.is_held(target):
                self.add_edge(name, target)
        if targets is None:
            self.graph["area_covariates"] = (*self.graph.get("area_covariates", ()), name)

    def add_edge(
        self,
        start: Any,
        end: Any,
        label: str | None = None,
        phase: str = "survival",
        strength: str | float | None = None,
        **attr: Any,
    ) -> None:
        """Add an edge, or relabel it in one phase.

        Parameters
        ----------
        start, end : str or (str, int)
            Names, or nodes in consecutive slices.
        label : "+" or "-"
            Not needed from a covariate, or from a variable to itself.
        phase : "survival" or "appearance"
        strength : "strong", "weak" or float, optional
            "weak" uses the shared weak rho, and a number is this edge's own rho.
        """
        if is_node(start) and is_node(end) and end[1] != start[1] + 1:
            raise ValueError(f"An edge runs from one slice to the next; got {start} -> {end}.")
        source, target = name_of(start), name_of(end)
        what = f"The edge {source!r} -> {target!r}"
        if source != target and self._is_covariate(target):
            raise ValueError(f"{what} ends in a covariate, which has no parents.")
        if source != target and (target, 1) in self._node and self.is_held(target):
            raise ValueError(f"{what} ends in a variable that do() holds fixed.")
        if source == target or self._is_covariate(source):
            if label is not None:
                raise ValueError(f"{what} is from a covariate or its own past: it takes no label.")
        elif label not in LABELS:
            raise ValueError(f"{what} needs label='+' or label='-'; got {label!r}.")
        elif phase not in PHASES:
            raise ValueError(f"{what} needs a phase from {PHASES}; got {phase!r}.")
        else:
            strength = None if strength == "strong" else strength
            if strength is not None and strength not in STRENGTHS:
                strength = check_probability(strength, f"{what}: a strength not in {STRENGTHS}")
            attr |= {phase: label} | ({} if strength is None else {f"{phase}_strength": strength})
        self.add_nodes_from([source, target])
        self._succ[source, 0].get((target, 1), {}).pop(f"{phase}_strength", None)
        self._connect(source, target, **attr)
        self._edited()

    def add_edges_from(self, ebunch: Iterable[Any] | pd.DataFrame, **attr: Any) -> None:
        """Add (source, target, label[, phase[, strength]]) tuples, or a table of such columns.

        A tuple may also be (source, target, {keyword arguments of `add_edge`}).
        """
        if isinstance(ebunch, pd.DataFrame):
            if not {"source", "target", "label"} <= set(ebunch.columns):
                raise ValueError("A table of edges needs the columns source, target and label.")
            records = ebunch.filter(Edge._fields).to_dict("records")
            known = ({k: v for k, v in record.items() if pd.notna(v)} for record in records)
            ebunch = [(edge.pop("source", None), edge.pop("target", None), edge) for edge in known]
        for start, end, *rest in ebunch:
            keywords = rest.pop() if rest and isinstance(rest[-1], Mapping) else {}
            self.add_edge(start, end, *rest, **{**attr, **keywords})

    def remove_edge(self, u: Any, v: Any, phase: str | None = None) -> None:
        """Remove an edge, from one phase or from both."""
        source, target = self._name(u), self._name(v)
        if source == target:
            raise ValueError(f"{source!r} always depends on its own past; do() cuts it off.")
        attributes = self._succ[source, 0].get((target, 1))
        if attributes is None or (phase is not None and phase not in attributes):
            during = f" in phase {phase!r}" if phase else ""
            raise nx.NetworkXError(f"The model has no edge {source!r} -> {target!r}{during}.")
        for each in PHASES if phase is None else (phase,):
            attributes.pop(each, None)
            attributes.pop(f"{each}_strength", None)
        if not any(each in attributes for each in PHASES):
            nx.DiGraph.remove_edge(self, (source, 0), (target, 1))
        self._edited()

    def remove_edges_from(self, ebunch: Iterable[Any]) -> None:
        """Remove edges from both phases. As in networkx, those that don't exist are skipped."""
        for start, end, *_ in list(ebunch):
            source, target = name_of(start), name_of(end)
            if self.has_edge((source, 0), (target, 1)):
                self.remove_edge(source, target)

    def remove_node(self, n: Any) -> None:
        """Remove a variable or covariate from both slices."""
        name = self._name(n)
        nx.DiGraph.remove_nodes_from(self, [(name, 0), (name, 1)])
        area = self.graph.get("area_covariates", ())
        self.graph["area_covariates"] = tuple(other for other in area if other != name)
        self._edited()

    def remove_nodes_from(self, nodes: Iterable[Any]) -> None:
        for node in list(nodes):
            if (name_of(node), 0) in self._node:
                self.remove_node(node)

    def clear(self) -> None:
        super().clear()
        self._edited()

    def clear_edges(self) -> None:
        """Remove every labelled edge."""
        self.remove_edges_from(self.all_edges())

    def to_dag(self) -> DAG:
        """The two slices as a plain pgmpy DAG, with the labels as edge attributes."""
        dag = DAG()
        nx.DiGraph.add_nodes_from(dag, self.nodes(data=True))
        nx.DiGraph.add_edges_from(dag, self.edges(data=True))
        return dag

    # Part of the two slices, or their reverse, is no labelled network: these return plain DAGs.
    def subgraph(self, nodes: Iterable[Any]) -> DAG:
        return self.to_dag().subgraph(nodes)

    def edge_subgraph(self, edges: Iterable[Any]) -> DAG:
        return self.to_dag().edge_subgraph(edges)

    def reverse(self, copy: bool = True) -> DAG:
        return self.to_dag().reverse(copy=False)

    # pgmpy takes a bare (name, slice) pair for a list of two nodes.
    def get_ancestors(self, nodes: Any) -> set[DynamicNode]:
        return super().get_ancestors(_node_list(nodes))

    def local_independencies(self, variables: Any) -> Any:
        return super().local_independencies(_node_list(variables))

    def active_trail_nodes(
        self, variables: Any, observed: Any = None, include_latents: bool = False
    ) -> dict[DynamicNode, set[DynamicNode]]:
        seen = _node_list(observed or [])
        return DAG.active_trail_nodes(self, _node_list(variables), seen, include_latents)

    def add_weighted_edges_from(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(
            "Edges need labels: use add_edges_from([(source, target, label, phase, strength)])."
        )

    def update(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError("Use add_edges_from(other.labeled_edges()) and add_nodes_from.")

    def edge_strength(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(
            "Edges share their strengths: see parameter_table() and edge_probabilities()."
        )

    @classmethod
    def from_dagitty(cls, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(
            "A LabeledDBN needs signed edges between slices, which this method cannot give. "
            "Build one with LabeledDBN([(source, target, label), ...])."
        )

    from_lavaan = get_random = from_dagitty


def _node_list(nodes: Any) -> list[DynamicNode]:
    nodes = [nodes] if is_node(nodes) or isinstance(nodes, str) else list(nodes)
    for node in nodes:
        if not is_node(node):
            raise ValueError(f"A node is a (name, slice) pair, such as ({node!r}, 0).")
    return [DynamicNode(*node) for node in nodes]
