"""Knowledge as arrays, checked: which graphs a method may return."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn.core.gate import LABELS, PHASES
from pgmpy_ldbn.data.hints import name_hint
from pgmpy_ldbn.learn.knowledge import Knowledge, KnownEdge
from pgmpy_ldbn.learn.restoration.program import Constraint, Program
from pgmpy_ldbn.learn.restoration.solve import solve
from pgmpy_ldbn.model.parameters import check_count


@dataclass(frozen=True, eq=False)
class Rules:
    variables: tuple[str, ...]
    allowed: Bools  # [phase, target, source, sign]
    required: Bools  # [phase, target, source]
    cap: Ints  # [target]
    constraints: Mapping[tuple[int, int], Sequence[Constraint]]  # by (phase, target)

    @classmethod
    def of(
        cls, knowledge: Knowledge, variables: tuple[str, ...], possible: Bools, cap: int
    ) -> Rules:
        """`possible[phase, target, source, sign]` is what the method itself allows."""
        position = {name: i for i, name in enumerate(variables)}
        usual_phase = int(possible[1].any() or not possible[0].any())

        def number(name: str) -> int:
            if name not in position:
                hint = name_hint(name, variables)
                raise ValueError(f"The knowledge names {name!r}, which is not a variable. {hint}")
            return position[name]

        def locate(edge: KnownEdge) -> tuple[int, int, int, Bools]:
            phase = usual_phase if edge.phase is None else PHASES.index(edge.phase)
            signs = np.array([edge.label in (None, label) for label in LABELS])
            return phase, number(edge.target), number(edge.source), signs

        allowed = possible & ~np.eye(len(variables), dtype=bool)[:, :, None]
        for edge in knowledge.forbidden:
            phase, target, source, signs = locate(edge)
            allowed[slice(None) if edge.phase is None else phase, target, source] &= ~signs
        required = np.zeros(allowed.shape[:3], bool)
        for edge in knowledge.required:
            phase, target, source, signs = locate(edge)
            if source == target:
                if edge.label:
                    raise ValueError(f"The edge {edge} is a variable's own past: it has no label.")
                continue
            allowed[phase, target, source] &= signs
            required[phase, target, source] = True
            if not allowed[phase, target, source].any():
                cause = (
                    "also forbidden, or required with the other label"
                    if (possible[phase, target, source] & signs).any()
                    else "ruled out by the chosen phases, labels or trophic levels"
                )
                raise ValueError(f"The edge {edge} is required, but {cause}.")

        caps = np.full(len(variables), cap)
        for name, own in knowledge.max_indegree.items():
            caps[number(name)] = check_count(own, f"max_indegree of {name!r}")
        constraints = defaultdict(list)
        for given in knowledge.constraints:
            phase, target, *_ = locate(KnownEdge(given.target, given.target, None, given.phase))
            weights = np.zeros((len(variables), len(LABELS)))
            for edge, weight in given.weights():
                *_, source, signs = locate(edge)
                weights[source] += weight * signs
            low = -np.inf if given.at_least is None else given.at_least
            high = np.inf if given.at_most is None else given.at_most
            constraints[phase, target].append(Constraint(weights, low, high))
        return cls(variables, allowed, required, caps, dict(constraints))

    def narrowed(self, barred: Bools, cap: int) -> Rules:
        """With a cap for all, and no edge from a `barred[source]` unless a rule needs it."""
        unwanted = barred & ~self.required
        for node, constraints in self.constraints.items():
            unwanted[node] &= ~np.any([c.weights.any(axis=1) for c in constraints], axis=0)
        return replace(
            self, allowed=self.allowed & ~unwanted[..., None], cap=self.cap.clip(max=cap)
        )

    def program(
        self, phase: int, target: int, present: Bools, row_cost: Floats, edge_cost: Floats
    ) -> Program:
        """A program over all sources that obeys the rules. Its labels alternate + and -."""
        repeats = edge_cost.shape[1] // len(LABELS)
        allowed = np.tile(self.allowed[phase, target], repeats)
        constraints = tuple(
            c._replace(weights=np.tile(c.weights, repeats))
            for c in self.constraints.get((phase, target), ())
        )
        # A row in which only a required source is present forbids a count of zero.
        needed = np.flatnonzero(self.required[phase, target])
        alone = needed[:, None] == np.arange(len(self.variables))
        missing = np.zeros((len(needed), *row_cost.shape[1:]))
        missing.reshape(len(needed), row_cost.shape[1] ** edge_cost.shape[1])[:, 0] = np.inf
        return Program(
            np.concatenate([present, alone]),
            np.concatenate([row_cost, missing]),
            np.where(allowed, edge_cost, np.inf),
            constraints,
        )

    def smallest_graph(self) -> Ints:
        """[phase, target, source]: 0, or 1 + the sign. Refuses rules that no graph obeys."""
        labels = np.where(self.required, self.allowed.argmax(axis=3) + 1, 0).astype(np.int8)
        for phase, target in np.argwhere(self.required.sum(axis=2) > self.cap):
            raise ValueError(
                f"{self.variables[target]!r} has {self.required[phase, target].sum()} required "
                f"parents, but at most {self.cap[target]} are allowed. Raise its max_indegree."
            )
        sources = len(self.variables)
        for phase, target in self.constraints:
            size = min(self.cap[target], sources) + 1
            no_rows = np.zeros((0, sources), bool), np.zeros((0, size, size))
            program = self.program(phase, target, *no_rows, np.ones((sources, len(LABELS))))
            solution = solve(program, labels[phase, target])
            if solution.cost == np.inf:
                raise ValueError(
                    f"The constraints on {self.variables[target]!r} contradict each other, its cap "
                    f"of {self.cap[target]} parents, or its required and forbidden edges."
                )
            labels[phase, target] = solution.choice
        return labels
