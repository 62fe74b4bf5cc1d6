"""The user's choices for one run, checked."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pgmpy_ldbn._arrays import Bools
from pgmpy_ldbn.core.gate import LABELS, PHASES, Response
from pgmpy_ldbn.data.parsing.names import as_names
from pgmpy_ldbn.learn.bayesian.run import FEWEST_SWEEPS
from pgmpy_ldbn.learn.knowledge import Knowledge
from pgmpy_ldbn.learn.priors import GraphPrior
from pgmpy_ldbn.learn.restoration.solve import Solver
from pgmpy_ldbn.learn.rules import Rules
from pgmpy_ldbn.model.parameters import check_count

RESPONSES = {"auto": None, "gate": Response(), "logistic": Response(join="logistic")}


@dataclass(frozen=True)
class Settings:
    """None leaves the choice to the method."""

    prior: GraphPrior | None = None
    knowledge: Knowledge = field(default_factory=Knowledge)
    max_indegree: int | None = None
    phases: tuple[str, ...] | None = None
    labels: tuple[str, ...] = LABELS
    response: Response | None = None
    start: Any = None
    solver: Solver = field(default_factory=Solver)
    max_sweeps: int | None = None
    chains: int | None = None
    seed: int | None = 0

    def __post_init__(self) -> None:
        bounds = {"max_indegree": 0, "max_sweeps": FEWEST_SWEEPS, "chains": 2, "seed": 0}
        for name, least in bounds.items():
            if getattr(self, name) is not None:
                check_count(getattr(self, name), name, least)
        if self.prior is not None and not isinstance(self.prior, GraphPrior):
            raise TypeError(f"prior must be a TrophicPrior or a BlockPrior; got {self.prior!r}.")

    def rules(
        self,
        variables: tuple[str, ...],
        phases: tuple[str, ...],
        cap: int,
        pairs: Bools | bool = True,
    ) -> Rules:
        """With the method's own phases and cap, and the `pairs[target, source, sign]` it allows."""
        possible = np.zeros((len(PHASES), len(variables), len(variables), len(LABELS)), bool)
        signs = np.isin(LABELS, [label[0] for label in self.labels])
        possible[np.isin(PHASES, self.phases or phases)] = signs & pairs
        cap = cap if self.max_indegree is None else self.max_indegree
        return Rules.of(self.knowledge, variables, possible, cap)


def choose(given: str | Iterable[str], choices: tuple[str, ...], name: str) -> tuple[str, ...]:
    """One or more of `choices`."""
    chosen = as_names(given)
    if not chosen or not set(chosen) <= set(choices):
        raise ValueError(f"{name} must be one or more of {choices}; got {given!r}.")
    return tuple(choice for choice in choices if choice in chosen)


def choose_response(given: str | Response) -> Response | None:
    if isinstance(given, Response):
        return given
    if given not in RESPONSES:
        raise ValueError(
            f"response must be a Response or one of {tuple(RESPONSES)}; got {given!r}."
        )
    return RESPONSES[given]
