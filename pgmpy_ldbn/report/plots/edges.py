"""Which edges a plot shows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pgmpy_ldbn.evaluate.comparison import PAIR, Network, edge_table
from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.model.record import LearningRecord


def record_of(network: object) -> LearningRecord | None:
    return network.learning_ if isinstance(network, LabeledDBN) else None


def has_probabilities(network: object) -> bool:
    record = record_of(network)
    return record is not None and record.has_probabilities


def weighted_edges(network: Network | pd.DataFrame) -> pd.DataFrame:
    """A row for each source, target and label, by falling `weight`: that of its likelier phase."""
    table = network
    if isinstance(table, pd.DataFrame) and (column := weight_name(table)) in table:
        if not pd.to_numeric(table[column].dropna(), errors="coerce").between(0, 1).all():
            raise ValueError(f"The column {column!r} must hold numbers from 0 to 1.")
        table = table.sort_values(column, ascending=False, kind="stable")
    edges = edge_table(table, "The network")
    return edges.assign(weight=edges.get(weight_name(edges), 1.0)).astype({"weight": float})


def weight_name(network: Network | pd.DataFrame) -> str:
    """A consensus has frequencies where a model has probabilities."""
    counted = isinstance(network, pd.DataFrame) and "frequency" in network
    return "frequency" if counted else "probability"


def candidates(network: Network | pd.DataFrame) -> Network | pd.DataFrame:
    """Every edge with some probability, best first, if the network has more than its graph."""
    if isinstance(network, LabeledDBN) and has_probabilities(network):
        return network.edge_probabilities().query("probability > 0")
    return network


def variables_of(network: Network | pd.DataFrame) -> list[str]:
    if isinstance(network, Network):
        return network.variables
    return linked(edge_table(network, "The network"))


def linked(edges: pd.DataFrame) -> list[str]:
    """The variables that have an edge, in order of their first."""
    return list(dict.fromkeys(np.ravel(edges[PAIR].to_numpy())))


def among(edges: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    return edges[edges["source"].isin(names) & edges["target"].isin(names)]
