"""The published model's restoration, for one target: its 0-1 programs and their best answer."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn.core.gate import PHASES, Response, all_fail, gate
from pgmpy_ldbn.data.survey import BLANK
from pgmpy_ldbn.learn.cases import Cases
from pgmpy_ldbn.learn.graphs import ALL_LABELS
from pgmpy_ldbn.learn.restoration.program import Program, Solution, merge_rows
from pgmpy_ldbn.learn.restoration.solve import Solver, solve
from pgmpy_ldbn.learn.rules import Rules
from pgmpy_ldbn.model.gated import GatedStructure
from pgmpy_ldbn.model.parameters import MULTIPLIER_NAMES, RHO_NAMES, Key, Parameters

PARSIMONY = 1e-7  # of two sets of parents that fit equally, the smaller wins


@dataclass(frozen=True, eq=False)
class Contacts:
    """One target in one phase, with the parameters held still. A row is one transition."""

    rules: Rules
    phase: int
    target: int
    response: Response
    usable: Bools  # [label]
    rho: Floats  # [label]
    leaks: tuple[float, float]  # without and with a `+` parent
    case: Ints  # [row]
    present: Bools  # [row, source]
    outcome: Ints  # [row]
    multiplier: Floats  # [row]

    @classmethod
    def of(
        cls,
        model: GatedStructure,
        names: Sequence[str],
        cases: Cases,
        values: Parameters,
        rules: Rules,
        phase: int,
        target: int,
        labels: Sequence[str],
    ) -> Contacts:
        name, when = names[target], PHASES[phase]
        case = np.flatnonzero((cases.before[target] == phase) & (cases.after[target] != BLANK))
        multiplier = np.full(len(case), values.value(Key("ceiling", when)))
        for covariate in model.covariates_of(name):
            by_state = [values.value(Key(m, when, "", covariate)) for m in MULTIPLIER_NAMES]
            states = cases.conditions[model.covariates.index(covariate), case]
            multiplier *= np.take(by_state, states)
        usable = np.isin(ALL_LABELS[: 4 if any(label[1:] for label in labels) else 2], labels)
        rho = [values.value(Key(RHO_NAMES[k], when)) if u else 0 for k, u in enumerate(usable)]
        leak = Key("leak", when, name)
        return cls(
            rules=rules,
            phase=phase,
            target=target,
            response=model.response,
            usable=usable,
            rho=np.array(rho),
            leaks=(values.value(leak), values.value(leak, has_helper=True)),
            case=case,
            present=cases.before[:, case].T == 1,
            outcome=cases.after[target, case],
            multiplier=multiplier,
        )

    def head(self, rows: int) -> Contacts:
        by_row = ("case", "present", "outcome", "multiplier")
        return replace(self, **{name: getattr(self, name)[:rows] for name in by_row})

    def programs(self, sign_cost: Floats) -> Iterator[Program]:
        """A row's cost also depends on how many parents there are, so each case has a program.

        The leak depends on having a `+` parent; a group that needs all its parents, on its size.
        """
        signs, sources = self.rules.allowed[self.phase, self.target].any(axis=0), len(sign_cost)
        cap = int(min(self.rules.cap[self.target], sources - 1)) if signs.any() else 0
        counts = np.indices([cap + 1] * len(self.rho))
        totals = [counts[sign::2].sum(axis=0) for sign in range(2)]
        each = [range(k, k + 1) for k in range(cap + 1)]
        plus = each if self.response.helps == "all" else [range(1), range(1, cap + 1)]
        minus = each if self.response.harms == "all" else [range(cap + 1)]
        edge_cost = np.tile(sign_cost, len(self.rho) // 2) + PARSIMONY
        for sizes in product(plus, minus):
            if not sizes[0] or sizes[0][0] + sizes[1][0] > cap:
                continue
            no_help, no_harm = (
                _failure(counts[sign::2], self.rho[sign::2], mode, sizes[sign][0])
                for sign, mode in enumerate((self.response.helps, self.response.harms))
            )
            by_row = (-1, *[1] * len(self.rho))
            leak, multiplier = self.leaks[sizes[0][0] > 0], self.multiplier.reshape(by_row)
            chance = gate(self.response.code[0], leak, no_help, no_harm, multiplier)
            with np.errstate(divide="ignore"):
                cost = -np.log(np.where(self.outcome.reshape(by_row), chance, 1 - chance))
            sized = np.isin(totals[0], sizes[0]) & np.isin(totals[1], sizes[1])
            present, cost = merge_rows(
                np.vstack([self.present, np.ones(sources, bool)]),
                np.concatenate([cost, [np.where(sized, 0, np.inf)]]),
            )
            wanted = np.resize([size[-1] > 0 for size in sizes], len(self.rho))
            offered = np.where(self.usable & wanted, edge_cost, np.inf)
            yield self.rules.program(self.phase, self.target, present, cost, offered)


def _failure(counts: Ints, rho: Floats, mode: str, size: int) -> Floats:
    """The chance that a group fails, by how many parents of each of its labels are present."""
    rho = rho.reshape(-1, *[1] * (counts.ndim - 1))
    if mode == "any":
        return all_fail(rho, counts).prod(axis=0)
    return 1 - (rho**counts).prod(axis=0) * ((counts.sum(axis=0) == size) & (size > 0))


def _best(programs: list[Program], start: Ints, solver: Solver) -> Solution:
    """The best answer to any of the programs. On a tie `start` stays, so that rounds end."""
    choice, cost, names, bound = start, min(program.cost(start) for program in programs), [], np.inf
    for program in programs:
        solution = solve(program, start, solver, cutoff=cost)
        if solution.cost < cost - PARSIMONY / 2:
            choice, cost = solution.choice, solution.cost
        names.append(solution.solver)
        bound = min(bound, solution.bound)
    return Solution(choice, cost, max(names), bound if bound < cost else np.inf)


def restore(node: Contacts, sign_cost: Floats, start: Ints, solver: Solver) -> Solution:
    """The most probable parents. `sign_cost[source, sign]` is minus an edge's log prior odds."""
    return _best(list(node.programs(sign_cost)), start, solver)


def _covers(node: Contacts) -> list[Program]:
    """The programs that only count edges, and forbid what cannot happen."""
    programs = node.programs(np.ones((node.present.shape[1], 2)))
    return [replace(p, row_cost=np.where(p.row_cost < np.inf, 0, np.inf)) for p in programs]


def smallest_cover(node: Contacts, solver: Solver) -> Solution:
    """The fewest parents with a likelihood above zero; an infinite cost if there are none."""
    return _best(_covers(node), np.zeros(node.present.shape[1], np.int64), solver)


def first_unexplained(node: Contacts, choice: Ints | None, solver: Solver) -> int | None:
    """The first case that `choice`, or any choice, cannot explain along with the earlier ones.

    None if there is no such case, and -1 if the choice is ruled out whatever the data.
    """

    def impossible(rows: int) -> bool:
        if choice is None:
            return smallest_cover(node.head(rows), solver).cost == np.inf
        return all(program.cost(choice) == np.inf for program in _covers(node.head(rows)))

    if not impossible(len(node.case)):
        return None
    rows = bisect_left(range(len(node.case)), True, key=impossible)
    return int(node.case[rows - 1]) if rows else -1
