"""Sampling whole trajectories, with interventions and evidence."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pgmpy.factors.discrete import TabularCPD
from pgmpy.utils import to_timeseries_format

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.model.dynamics import Dynamics, sample_paths
from pgmpy_ldbn.model.structure import is_node

_BATCH_CELLS = 4_000_000
_MAX_REJECTED_CELLS = 200_000_000


def node_chances(
    names: Sequence[str],
    slices: int,
    states: Mapping[Any, Any] | None,
    tables: Iterable[TabularCPD] | None,
) -> Floats:
    """[slice, node]: the weight on presence in each given state or parentless CPD, else NaN."""
    given = []
    for node, state in (states or {}).items():
        if state not in (0, 1):
            raise ValueError(f"The state of {node} must be 0 or 1; got {state!r}.")
        given.append((node, float(state)))
    given += [(table.variable, chance_of_presence(table)) for table in tables or ()]
    chances = np.full((slices, len(names)), np.nan)
    position = {name: i for i, name in enumerate(names)}
    for node, chance in given:
        if not is_node(node) or node[0] not in position or not 0 <= node[1] < slices:
            raise ValueError(
                f"{node} is not a (variable, slice) pair of this model with a slice from 0 to "
                f"{slices - 1}."
            )
        chances[node[1], position[node[0]]] = chance
    return chances


def chance_of_presence(table: TabularCPD) -> float:
    values = table.get_values()
    if values.shape != (2, 1) or set(table.state_names[table.variable]) != {0, 1}:
        raise ValueError(f"The CPD of {table.variable} must have states 0 and 1, and no parents.")
    if not values.sum() > 0:
        raise ValueError(f"The CPD of {table.variable} gives no weight to either state.")
    return float(values[table.get_state_no(table.variable, 1), 0] / values.sum())


def draw_paths(
    rng: np.random.Generator, dynamics: Dynamics, forced: Floats, evidence: Floats, count: int
) -> Ints:
    """[path, slice, node], given the evidence on the whole trajectory.

    `forced[slice, node]` replaces a gate, and must cover slice 0. `evidence[slice, node]` is the
    likelihood of presence, scaled so that with that of absence it sums to 1. NaN is no entry.
    """
    # Evidence on a node without parents only changes its own chance.
    direct = ~np.isnan(forced) & ~np.isnan(evidence)
    present, absent = forced * evidence, (1 - forced) * (1 - evidence)
    if (direct & (present + absent == 0)).any():
        raise ValueError("The evidence is impossible: it contradicts a state that is certain.")
    forced = np.divide(present, present + absent, out=forced.copy(), where=direct)
    checked = ~np.isnan(evidence) & ~direct
    if not checked.any():
        return sample_paths(rng, dynamics, forced, count)

    weight = evidence[checked]
    batch, kept = max(_BATCH_CELLS // forced.size, 1), []
    for _ in range(max(_MAX_REJECTED_CELLS // forced.size, 100 * count) // batch + 1):
        paths = sample_paths(rng, dynamics, forced, batch)
        fit = np.where(paths[:, checked], weight, 1 - weight) / np.maximum(weight, 1 - weight)
        kept.append(paths[rng.random(batch) < fit.prod(axis=1)])
        if sum(map(len, kept)) >= count:
            return np.concatenate(kept)[:count]
    raise ValueError(
        f"The evidence is impossible or too unlikely: only {sum(map(len, kept))} of "
        f"{len(kept) * batch:,} trajectories met it. Give less evidence, or set states with do=."
    )


def format_paths(paths: Ints, names: Sequence[str], return_format: str) -> Any:
    count, slices, nodes = paths.shape
    if return_format == "tidy":
        index = pd.MultiIndex.from_product([range(count), range(slices)], names=["site", "time"])
        return pd.DataFrame(paths.reshape(-1, nodes), index, list(names), np.int64).reset_index()
    columns = pd.Index([(name, t) for t in range(slices) for name in names], tupleize_cols=False)
    wide = pd.DataFrame(paths.reshape(count, -1), columns=columns, dtype=np.int64)
    return wide if return_format == "wide" else to_timeseries_format(wide, return_format)
