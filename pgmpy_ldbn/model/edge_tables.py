"""Edges as DataFrames."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Ints
from pgmpy_ldbn.core.gate import LABELS, PHASES
from pgmpy_ldbn.core.posterior import Posterior, summarise
from pgmpy_ldbn.model.context import CovariateSlopes
from pgmpy_ldbn.model.record import LearningRecord
from pgmpy_ldbn.model.structure import Edge

EFFECT_COLUMNS = ["effect", "effect_low", "effect_high"]
_TEXT_COLUMNS = ["source", "target", "label", "phase"]


def chosen_edges(edges: Sequence[Edge], record: LearningRecord | None) -> pd.DataFrame:
    """A row per edge, the most probable first."""
    table = pd.DataFrame(edges, columns=list(Edge._fields), dtype=object)
    strength = table.pop("strength")
    table = table.astype(str).assign(probability=1.0)
    if record is not None:
        index = _positions(table, record.variables)
        learned = record.probability[tuple(index)]
        table["probability"] = np.where(np.min(index, axis=0) >= 0, learned.astype(float), np.nan)
    if strength.notna().any():
        table["strength"] = strength.fillna("strong")
    order, ascending = ["probability", *_TEXT_COLUMNS], [False, True, True, True, True]
    return table.sort_values(order, ascending=ascending, ignore_index=True)


def candidate_edges(
    variables: Sequence[str], edges: Sequence[Edge], record: LearningRecord | None
) -> pd.DataFrame:
    """A row per source, target, label and phase, the most probable first."""
    names = pd.Index(sorted(variables), dtype=str)
    if record is None:
        probability = np.zeros((len(PHASES), len(names), len(names), len(LABELS)))
        for edge in edges:
            ends = names.get_loc(edge.target), names.get_loc(edge.source)
            probability[(PHASES.index(edge.phase), *ends, LABELS.index(edge.label))] = 1
    else:
        position = pd.Index(record.variables).get_indexer(names)
        probability = record.probability[:, position][:, :, position].astype(float)
        probability[:, position < 0] = probability[:, :, position < 0] = np.nan
    by_source = probability.transpose(2, 1, 3, 0)
    order = np.argsort(-by_source, axis=None, kind="stable")
    index = np.unravel_index(order, by_source.shape)
    distinct = index[0] != index[1]
    axes = names, names, pd.Index(LABELS), pd.Index(PHASES)
    columns = {
        column: axis.take(at[distinct])
        for column, axis, at in zip(_TEXT_COLUMNS, axes, index, strict=True)
    }
    return pd.DataFrame({**columns, "probability": by_source[index][distinct]})


def with_effects(edges: pd.DataFrame, posterior: Posterior | None) -> pd.DataFrame:
    """The effects are NaN without parameters, and their intervals without posterior draws."""
    columns = np.full((3, len(edges)), np.nan)
    if posterior is not None and len(edges):
        keys, effects = posterior.by_edge(lambda draw: draw.effects, 0.0)
        row = pd.Index(keys).get_indexer(
            posterior.edge_key(*_positions(edges, posterior.variables))
        )
        known = 3 if len(posterior.draws) > 1 else 1
        columns[:known] = np.pad(summarise(effects), ((0, 0), (0, 1)))[:known, row]
    return edges.assign(**dict(zip(EFFECT_COLUMNS, columns, strict=True)))


def _positions(edges: pd.DataFrame, variables: Sequence[str]) -> list[Ints]:
    """Each edge's phase, target, source and label, or -1 for a name that is not among them."""
    axes = {"phase": PHASES, "target": variables, "source": variables, "label": LABELS}
    return [pd.Index(names).get_indexer(edges[axis]) for axis, names in axes.items()]


def covariate_effects(
    variables: Sequence[str], parameters: pd.DataFrame, measured: CovariateSlopes | None
) -> pd.DataFrame:
    """The slopes of binary covariates, which are parameters, and those of the others."""
    columns = ["covariate", "variable", "estimate", "low", "high"]
    rows = parameters.loc[parameters.parameter == "slope", columns].to_numpy().tolist()
    if measured is not None:
        places = product(measured.measures, measured.variables)
        rows += [
            [*at, *own] for at, own in zip(places, measured.slopes.reshape(-1, 3), strict=True)
        ]
    table = pd.DataFrame(rows, columns=columns)
    return table[table.variable.isin(variables)].sort_values(columns[:2], ignore_index=True)
