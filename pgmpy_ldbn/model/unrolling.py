"""Repeating the CPDs of one step into a plain Bayesian network."""

from collections.abc import Sequence
from numbers import Integral

import networkx as nx
from pgmpy.factors.discrete import TabularCPD
from pgmpy.models import DiscreteBayesianNetwork

from pgmpy_ldbn.model.cpd import LabeledCPD


def unrolled(
    start: Sequence[TabularCPD], step: Sequence[TabularCPD], slices: int, first: int
) -> DiscreteBayesianNetwork:
    """`start` holds the CPDs of slice 0, and `step` those of slice 1, which are repeated."""
    if not isinstance(slices, Integral) or slices < 1:
        raise ValueError(f"Unroll a whole number of slices, at least 1; got {slices!r}.")
    cpds = [_moved(cpd, first) for cpd in start]
    cpds += [_moved(cpd, first + t) for t in range(slices - 1) for cpd in step]
    network = DiscreteBayesianNetwork()
    for cpd in cpds:
        # Slices cannot form a cycle, so pgmpy's quadratic checks are passed by.
        network.add_node(cpd.variable)
        nx.DiGraph.add_edges_from(network, [(p, cpd.variable) for p in cpd.variables[1:]])
        network.cpds.append(cpd)
    return network


def _moved(cpd: TabularCPD, by: int) -> TabularCPD:
    # Names are strings, because much of pgmpy breaks on tuples.
    names = {node: f"{node.node}_{node.time_slice + by}" for node in cpd.variables}
    if isinstance(cpd, LabeledCPD):
        return cpd.renamed(names)
    variable, *parents = names.values()
    return TabularCPD(variable, cpd.variable_card, cpd.get_values(), parents, cpd.cardinality[1:])
