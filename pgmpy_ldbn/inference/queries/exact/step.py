"""One part's transition into one slice, kept as a product of gates."""

from collections.abc import Sequence

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.core.dynamics import tabulate
from pgmpy_ldbn.inference.queries.exact.factors import Algebra, Table, axes_in, contract, product
from pgmpy_ldbn.inference.queries.exact.planning import Plan, plan_step
from pgmpy_ldbn.inference.queries.scenario import Scenario

_SAFE_SPAN = 650.0  # between the logs of two numbers that one scale can hold


class Step:
    """Takes a message over the cells `before` to one over the cells `after`, or back.

    A message is a flat table of logs. `parents` lists the hidden parents of each cell of the slice.
    """

    def __init__(
        self, scenario: Scenario, before: list[int], after: list[int], parents: dict[int, list[int]]
    ) -> None:
        self.scenario, self.before, self.after, self.parents = scenario, before, after, parents
        self._axis = {cell: k for k, cell in enumerate(dict.fromkeys(before + after))}
        self._families = {
            cell: self._axes(hidden + [cell] * (cell in self._axis))
            for cell, hidden in parents.items()
        }

    def _axes(self, cells: Sequence[int]) -> tuple[int, ...]:
        return tuple(self._axis[cell] for cell in cells)

    def plan(self, blas: bool = True) -> Plan:
        scopes = frozenset(map(_bits, self._families.values()))
        before, after = (_bits(self._axes(cells)) for cells in (self.before, self.after))
        return plan_step(before, scopes, after, blas)

    @property
    def gate_entries(self) -> int:
        return sum(1 << len(axes) for axes in self._families.values())

    def gates(self) -> list[Table]:
        """Each cell's log chance times its evidence, by its hidden parents and its hidden self."""
        scenario, nodes = self.scenario, len(self.scenario.names)
        gates = []
        for cell, hidden in self.parents.items():
            t, node = divmod(cell, nodes)
            chance = scenario.forced[t, node : node + 1]
            if np.isnan(chance[0]):
                varied, others = np.array(hidden, np.int64) % nodes, scenario.known[t - 1] == 1
                chance = tabulate(scenario.dynamics, node, varied, others.view(np.int8))
            with np.errstate(divide="ignore"):
                logs = np.log(np.array([1 - chance, chance]).T) + scenario.log_fit[t, node]
            own = logs if cell in self._axis else logs[:, scenario.known[t, node]]
            gates.append(Table(own.ravel(), self._families[cell]))
        return gates

    def send(self, message: Floats, backward: bool = False, maximise: bool = False) -> Floats:
        tables = [Table(message, ()), *self.gates()]
        tops = [table.values.max() for table in tables]
        if min(tops) == -np.inf:
            return np.full(1 << len(self.before if backward else self.after), -np.inf)
        lows = (table.values.min(where=table.values > -np.inf, initial=np.inf) for table in tables)
        if maximise or sum(tops) - sum(lows) > _SAFE_SPAN:
            algebra = Algebra.LOG_MAX if maximise else Algebra.LOG_SUM
            return self.apply(message, tables[1:], algebra, backward)
        start, *gates = (
            Table(np.exp(values - top), axes)
            for (values, axes), top in zip(tables, tops, strict=True)
        )
        with np.errstate(divide="ignore"):
            return np.log(self.apply(start.values, gates, Algebra.SUM, backward)) + sum(tops)

    def apply(
        self, values: Floats, gates: Sequence[Table], algebra: Algebra, backward: bool = False
    ) -> Floats:
        """Follow the plan, with values and gates that are both in the algebra's terms."""
        start, end = (self.after, self.before) if backward else (self.before, self.after)
        stages, scopes = self.plan(algebra is Algebra.SUM).stages, [_bits(g.axes) for g in gates]
        table = Table(values, self._axes(start))
        for stage in reversed(stages) if backward else stages:
            taken = [g for g, scope in zip(gates, scopes, strict=True) if scope in stage.scopes]
            table = contract(table, taken, stage.before if backward else stage.after, algebra)
        return product([table], self._axes(end), algebra is not Algebra.SUM)

    def look_back(self, message: Floats, gates: Sequence[Table], states: Ints) -> Floats:
        """The log weight of each state of `before`, given the `states` of `after`."""
        width = len(self.before)
        tables = [Table(message, axes_in((1 << width) - 1))]
        for values, axes in gates:
            if axes and axes[-1] >= width:
                values, axes = values[states[axes[-1] - width] :: 2].copy(), axes[:-1]
            tables.append(Table(values, axes))
        return product(tables, tables[0].axes, logs=True)


def _bits(axes: Sequence[int]) -> int:
    return sum(1 << axis for axis in axes)
