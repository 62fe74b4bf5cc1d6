"""A graph and its cases become a GateLikelihood."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from pgmpy_ldbn._arrays import Bools, Floats, Ints, distinct_rows
from pgmpy_ldbn.core.gate import LABELS, PHASES
from pgmpy_ldbn.data.survey import BLANK
from pgmpy_ldbn.learn.cases import Cases
from pgmpy_ldbn.learn.fitting.likelihood import (
    HARM,
    HELP,
    ITSELF,
    LEAK,
    LOG_FAILURE,
    LOG_SUCCESS,
    MULTIPLIER,
    GateLikelihood,
)
from pgmpy_ldbn.model.gated import GatedStructure
from pgmpy_ldbn.model.parameters import MULTIPLIER_NAMES, Key

Source = Callable[[Key, bool], Key | float]


class Design:
    """`source(place, has_helper)` gives the parameter or the constant that fills a place in a gate.

    A case with a blank is left out for the variables that read that blank, and only for those.
    """

    def __init__(
        self, model: GatedStructure, variables: Sequence[str], cases: Cases, source: Source
    ) -> None:
        self.numbers: dict[Key | float, int] = {}
        self._model, self._cases, self._source = model, cases, source
        self._covariates = model.covariates
        self._position = {name: i for i, name in enumerate(variables)}
        self._entries: list[tuple[Ints, int]] = []
        self._rows: list[tuple[Ints, Floats]] = []
        self._size = 0
        for name in variables:
            if not model.is_held(name):
                for own_state in range(2):
                    self._add_gate(name, own_state)

    def likelihood(self) -> GateLikelihood:
        rows = np.concatenate([rows for rows, _ in self._entries])
        columns = np.repeat([c for _, c in self._entries], [len(r) for r, _ in self._entries])
        shape = 4 * self._size, 3 * len(self.numbers)
        matrix = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape)
        outcome, weight = map(np.concatenate, zip(*self._rows, strict=True))
        return GateLikelihood(self._model.response.code, matrix, outcome, weight)

    def _add(self, where: Bools, gate_input: int, source: Key | float, term: int) -> None:
        number = self.numbers.setdefault(source, len(self.numbers))
        rows = self._size + np.flatnonzero(where)
        self._entries.append((4 * rows + gate_input, 3 * number + term))

    def _add_gate(self, name: str, own_state: int) -> None:
        model, cases = self._model, self._cases
        target, phase = self._position[name], PHASES[own_state]
        edges = sorted(edge for edge in model.edges_into(name) if edge.phase == phase)
        covariates = model.covariates_of(name)
        parents = cases.before[[self._position[edge.source] for edge in edges]]
        known = (cases.after[target] != BLANK) & (parents != BLANK).all(axis=0)
        inside = np.flatnonzero(known & (cases.before[target] == own_state))
        conditions = cases.conditions[[self._covariates.index(c) for c in covariates]]
        table = np.vstack([cases.after[target, inside], parents[:, inside], conditions[:, inside]])
        first, group = distinct_rows(table.T)
        outcome, states = table[0, first], table[1:, first]
        weight = np.bincount(group).astype(float)
        everywhere = np.ones(len(first), bool)

        def source(place: Key | float) -> Key | float:
            has_helper = any(edge.label == "+" for edge in edges)
            return self._source(place, has_helper) if isinstance(place, Key) else place

        self._add(everywhere, LEAK, source(Key("leak", phase, name)), ITSELF)
        self._add(everywhere, MULTIPLIER, source(Key("ceiling", phase)), LOG_SUCCESS)
        modes = model.response.helps, model.response.harms
        for gate_input, label, mode in zip((HELP, HARM), LABELS, modes, strict=True):
            own = [k for k, edge in enumerate(edges) if edge.label == label]
            term = LOG_FAILURE if mode == "any" else LOG_SUCCESS
            for k in own:
                self._add(states[k] == 1, gate_input, source(edges[k].rho), term)
            if mode == "all":
                complete = (states[own] == 1).all(axis=0) & bool(own)
                self._add(~complete, gate_input, 0.0, LOG_SUCCESS)
        for covariate, state in zip(covariates, states[len(edges) :], strict=True):
            slope = source(Key("slope", "", name, covariate))
            if isinstance(slope, Key):  # else it is 0
                self._add(state == 1, LEAK, slope, ITSELF)
            for value, multiplier in enumerate(MULTIPLIER_NAMES):
                place = Key(multiplier, phase, "", covariate)
                self._add(state == value, MULTIPLIER, source(place), LOG_SUCCESS)

        self._rows.append((outcome, weight))
        self._size += len(first)
