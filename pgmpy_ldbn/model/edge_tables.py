"""Edges as DataFrames."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pgmpy_ldbn.core.gate import LABELS, PHASES
from pgmpy_ldbn.model.record import LearningRecord
from pgmpy_ldbn.model.structure import Edge

_TEXT_COLUMNS = ["source", "target", "label", "phase"]


def chosen_edges(edges: Sequence[Edge], record: LearningRecord | None) -> pd.DataFrame:
    """A row per edge, the most probable first."""
    table = pd.DataFrame(edges, columns=list(Edge._fields), dtype=object)
    strength = table.pop("strength")
    table = table.astype(str).assign(probability=1.0)
    if record is not None:
        axes = {"phase": PHASES, "target": record.variables, "source": record.variables}
        index = [pd.Index(names).get_indexer(table[axis]) for axis, names in axes.items()]
        learned = record.probability[(*index, pd.Index(LABELS).get_indexer(table["label"]))]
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


def covariate_effects(
    variables: Sequence[str], parameters: pd.DataFrame, record: LearningRecord | None
) -> pd.DataFrame:
    """The slopes of binary covariates, which are parameters, and those of the others."""
    columns = ["covariate", "variable", "estimate", "low", "high"]
    rows = parameters.loc[parameters.parameter == "slope", columns].to_numpy().tolist()
    if record is not None and record.effects is not None:
        for measure, slopes in zip(record.effects.measures, record.effects.slopes, strict=True):
            rows += [
                [measure, name, *own]
                for name, own in zip(record.effects.variables, slopes, strict=True)
            ]
    table = pd.DataFrame(rows, columns=columns)
    return table[table.variable.isin(variables)].sort_values(columns[:2], ignore_index=True)
