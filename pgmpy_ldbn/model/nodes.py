"""What users give and get when they simulate or query: nodes, states, soft tables and paths."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pgmpy.factors.discrete import TabularCPD
from pgmpy.utils import to_timeseries_format

from pgmpy_ldbn._arrays import Ints
from pgmpy_ldbn.data.hints import name_hint
from pgmpy_ldbn.model.structure import is_node


def slice_of(node: Any) -> int:
    if not is_node(node) or node[1] < 0:
        raise ValueError(f"A node is a (variable, slice) pair, with slices from 0; got {node!r}.")
    return int(node[1])


def locate(names: Sequence[str], slices: int, node: Any) -> tuple[int, int]:
    """The slice of a (variable, slice) pair, and the position of its variable."""
    if slice_of(node) >= slices:
        raise ValueError(f"{node} needs a slice from 0 to {slices - 1}, or ask for more slices.")
    if node[0] not in names:
        raise ValueError(f"The model has no variable {node[0]!r}. {name_hint(node[0], names)}")
    return int(node[1]), names.index(node[0])


def check_state(node: Any, state: Any) -> float:
    if not np.isscalar(state) or state not in (0, 1):
        raise ValueError(f"The state of {node} must be 0 or 1; got {state!r}.")
    return float(state == 1)


def schedule(given: Mapping[Any, Any] | None, argument: str) -> list[tuple[int, str, Any]]:
    """The slice, the name and the value of each change that is imposed, the earliest first."""
    if not isinstance(given, Mapping | None):
        raise TypeError(f"{argument} must be a dict such as {{'name': 1}}; got {given!r}.")
    changes = []
    for key, values in (given or {}).items():
        start, name = (0, key) if isinstance(key, str) else (slice_of(key), key[0])
        values = values if np.ndim(values) else [values]
        if not len(values):
            raise ValueError(
                f"The schedule of {name!r} is empty. Give it a value, or leave it out."
            )
        changes += [(t, name, value) for t, value in enumerate(values, start)]
    return sorted(changes, key=lambda change: change[0])


def node_chances(
    states: Mapping[Any, Any] | None, tables: Iterable[TabularCPD] | None
) -> list[tuple[Any, float]]:
    """Each node, with the weight on presence in its given state or its parentless CPD."""
    hard = [(node, check_state(node, state)) for node, state in (states or {}).items()]
    for table in (soft := list(tables or ())):
        if not isinstance(table, TabularCPD):
            raise TypeError(f"Soft states are given as a list of TabularCPD; got {table!r}.")
    return hard + [(table.variable, chance_of_presence(table)) for table in soft]


def chance_of_presence(table: TabularCPD) -> float:
    values = table.get_values()
    if values.shape != (2, 1) or set(table.state_names[table.variable]) != {0, 1}:
        raise ValueError(f"The CPD of {table.variable} must have states 0 and 1, and no parents.")
    if not values.sum() > 0:
        raise ValueError(f"The CPD of {table.variable} gives no weight to either state.")
    return float(values[table.get_state_no(table.variable, 1), 0] / values.sum())


def format_paths(paths: Ints, names: Sequence[str], return_format: str) -> Any:
    count, slices, nodes = paths.shape
    if return_format == "tidy":
        index = pd.MultiIndex.from_product([range(count), range(slices)], names=["site", "time"])
        return pd.DataFrame(paths.reshape(-1, nodes), index, list(names), np.int64).reset_index()
    columns = pd.Index([(name, t) for t in range(slices) for name in names], tupleize_cols=False)
    wide = pd.DataFrame(paths.reshape(count, -1), columns=columns, dtype=np.int64)
    return wide if return_format == "wide" else to_timeseries_format(wide, return_format)
