"""What an expert knows of the graph, by name."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, permutations
from typing import Any, NamedTuple

import pandas as pd
from pgmpy.causal_discovery import ExpertKnowledge

from pgmpy_ldbn.core.gate import LABELS, PHASES
from pgmpy_ldbn.model.structure import name_of


class KnownEdge(NamedTuple):
    source: str
    target: str
    label: str | None = None
    phase: str | None = None

    def __str__(self) -> str:
        details = ", ".join(filter(None, (self.label, self.phase)))
        return f"{self.source!r} -> {self.target!r}" + (f" ({details})" if details else "")


@dataclass(frozen=True)
class EdgeConstraint:
    """Bounds on a count, or a weighted sum, of one target's edges.

    Parameters
    ----------
    target : str
    sources : list of str, or dict
        The sources that count. A dict gives weights, by source or by (source, label).
    label : "+" or "-", optional
        Count only edges with this label.
    at_least, at_most : number, optional
    phase : "survival" or "appearance", optional
        By default survival, unless only appearance has parents.

    Examples
    --------
    >>> some_food = EdgeConstraint("otter", ["urchin", "crab"], label="+", at_least=1)
    """

    target: str
    sources: Sequence[str] | Mapping[Any, float]
    label: str | None = None
    at_least: float | None = None
    at_most: float | None = None
    phase: str | None = None

    def __post_init__(self) -> None:
        if self.at_least is None and self.at_most is None:
            raise ValueError(f"The constraint on {self.target!r} needs at_least or at_most.")
        self.weights()

    def weights(self) -> list[tuple[KnownEdge, float]]:
        sources = [self.sources] if isinstance(self.sources, str) else self.sources
        given = sources if isinstance(sources, Mapping) else dict.fromkeys(sources, 1.0)
        pairs = (key if isinstance(key, tuple) else (key, self.label) for key in given)
        edges = _known_edges((source, self.target, label, self.phase) for source, label in pairs)
        return list(zip(edges, map(float, given.values()), strict=True))


@dataclass(frozen=True)
class Knowledge:
    """Expert knowledge, for `estimate(expert_knowledge=...)`.

    Parameters
    ----------
    required, forbidden : iterable of tuples, or DataFrame
        Edges as (source, target), then optionally a label and a phase; None leaves one open. An
        edge is forbidden in both phases, and required in survival (or in appearance, if only that
        phase has parents), unless it names its phase.
    max_indegree : {variable: int}
        Caps that replace the general one for these variables.
    constraints : iterable of EdgeConstraint

    Examples
    --------
    >>> known = Knowledge(required=[("kelp", "urchin", "+")], forbidden=[("otter", "kelp")])
    """

    required: Any = ()
    forbidden: Any = ()
    max_indegree: Mapping[str, int] = field(default_factory=dict)
    constraints: Iterable[EdgeConstraint] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "required", _known_edges(self.required))
        object.__setattr__(self, "forbidden", _known_edges(self.forbidden))
        object.__setattr__(self, "constraints", tuple(self.constraints))

    @classmethod
    def of(cls, given: Knowledge | ExpertKnowledge | None, variables: Sequence[str]) -> Knowledge:
        """Ours as it is, or pgmpy's translated. pgmpy's object is only read."""
        if given is None or isinstance(given, Knowledge):
            return given or cls()
        if not isinstance(given, ExpertKnowledge):
            raise TypeError(
                "expert_knowledge must be a Knowledge or pgmpy's ExpertKnowledge; got "
                f"{type(given).__name__}."
            )
        forbidden = list(given.forbidden_edges)
        if given.search_space:
            # The symmetric difference also passes on unknown names, which are then refused.
            space = {edge[:2] for edge in _known_edges(given.search_space) if edge[0] != edge[1]}
            forbidden += space.symmetric_difference(permutations(variables, 2))
        for earlier, later in combinations(given.temporal_order, 2):
            forbidden += [(source, target) for source in later for target in earlier]
        return cls(given.required_edges, forbidden)


def _known_edges(edges: Iterable[Any] | pd.DataFrame) -> tuple[KnownEdge, ...]:
    if isinstance(edges, pd.DataFrame):
        if not {"source", "target"} <= set(edges.columns):
            raise ValueError("A table of edges needs the columns source and target.")
        edges = edges.reindex(columns=KnownEdge._fields).itertuples(index=False)
    known = []
    for given in edges:
        if isinstance(given, str) or not 2 <= len(given) <= 4:
            raise ValueError(f"An edge is (source, target[, label[, phase]]); got {given!r}.")
        source, target = (str(name_of(end)) for end in given[:2])
        edge = KnownEdge(source, target, *(None if pd.isna(x) or x == "" else x for x in given[2:]))
        if edge.label not in (None, *LABELS) or edge.phase not in (None, *PHASES):
            raise ValueError(f"The edge {edge} needs a label in {LABELS} and a phase in {PHASES}.")
        known.append(edge)
    return tuple(known)
