"""Exact answers for one part, by passing messages from slice to slice."""

from collections import deque
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints, distinct_rows
from pgmpy_ldbn.inference.queries.exact.planning import MAX_AXES
from pgmpy_ldbn.inference.queries.exact.step import Step
from pgmpy_ldbn.inference.queries.parts import Part
from pgmpy_ldbn.inference.queries.scenario import Scenario

MAX_STORED = 2**25  # entries of the messages that are kept for the way back: 256 MiB


class TooLargeError(ValueError):
    """The exact engine would need too much memory."""


class Needs(NamedTuple):
    """What a question asks of the exact engine, beyond one pass forward."""

    together: bool = False  # the targets' joint table
    way_back: bool = False  # every forward message
    maximise: bool = False
    draws: int = 0


class ExactEngine:
    """Plans at once, and raises `TooLargeError` before any table is made."""

    error = 0.0

    def __init__(
        self, scenario: Scenario, part: Part, targets: Ints, needs: Needs, rng: np.random.Generator
    ) -> None:
        self.scenario, self.part, self.targets, self.rng = scenario, part, targets.tolist(), rng
        self.steps = list(_steps(scenario, part, set(self.targets if needs.together else ())))
        check_size("one slice", max(1 << len(step.after) for step in self.steps), 1 << MAX_AXES)
        check_size("the gates", max(step.gate_entries for step in self.steps), 1 << MAX_AXES)
        stored = sum(1 << len(step.after) for step in self.steps)
        check_size("the stored slices", stored * needs.way_back, MAX_STORED)
        # The work of the hardest slice, in copied entries.
        self.work = 0.0
        for step in self.steps:
            plan = step.plan(blas=not needs.maximise)
            check_size("one step's table", 1 << plan.widest, 1 << MAX_AXES)
            looks = min(needs.draws, 1 << len(step.after)) << len(step.before)
            self.work = max(self.work, plan.work + 10 * looks)

    def _forward(self, maximise: bool = False) -> Iterator[Floats]:
        """For each slice, log P(its hidden cells, the evidence so far), less `self._log_scale`."""
        message: Floats = np.zeros(1)
        self._log_scale = 0.0
        for step in self.steps:
            message = step.send(message, maximise=maximise)
            self._check_possible(step, message)
            top = message.max()
            message, self._log_scale = message - top, self._log_scale + top
            yield message

    def _check_possible(self, step: Step, message: Floats) -> None:
        if message.max() == -np.inf:
            raise self.scenario.impossible(np.array(list(step.parents)))

    def _last_message(self) -> Floats:
        return deque(self._forward(), maxlen=1).pop()

    def log_evidence(self) -> float:
        return float(np.log(np.exp(self._last_message()).sum()) + self._log_scale)

    def filtered(self) -> Floats:
        """[target]: P(present), given the evidence up to its own slice."""
        return self._read(zip(self.steps, self._forward(), strict=True))

    def marginals(self) -> Floats:
        """[target]: P(present), given all the evidence."""
        return self._read(self._smoothed())

    def _smoothed(self) -> Iterator[tuple[Step, Floats]]:
        forward, first = list(self._forward()), min(self.targets)
        # With no evidence in a slice or after it, the message back from there is flat.
        backward: Floats = np.zeros(len(forward[-1]))
        informed = False
        for step in reversed(self.steps):
            yield step, forward.pop() + backward
            if not step.before or step.before[-1] < first:
                return
            informed |= bool(self.scenario.observed.flat[list(step.parents)].any())
            flat = np.zeros(1 << len(step.before))
            backward = step.send(backward - backward.max(), backward=True) if informed else flat

    def _read(self, beliefs: Iterator[tuple[Step, Floats]]) -> Floats:
        chances = dict.fromkeys(self.targets, 0.0)
        for step, belief in beliefs:
            if wanted := [(k, cell) for k, cell in enumerate(step.after) if cell in chances]:
                table = _normalised(belief)
                for k, cell in wanted:
                    absent, present = table.reshape(1 << k, 2, -1).sum(axis=(0, 2))
                    chances[cell] = present / (absent + present)
        return np.array(list(chances.values()))

    def joint(self) -> Floats:
        """P(each state of the targets), with one axis for each."""
        cells = self.steps[-1].after
        table = _normalised(self._last_message()).reshape([2] * len(cells))
        wanted = [cells.index(cell) for cell in self.targets]
        rest = tuple(range(len(wanted), len(cells)))
        return np.moveaxis(table, wanted, range(len(wanted))).sum(rest)

    def any_absent(self) -> float:
        """P(some target is absent), as a sum over which is the first, so that nothing cancels."""
        targets = set(self.targets)
        none: Floats = np.zeros(1)
        some: Floats = np.full(1, -np.inf)
        for step in self.steps:
            none, some = step.send(none), step.send(some)
            self._check_possible(step, np.maximum(none, some))
            for k, cell in enumerate(step.after):
                if cell in targets:
                    old, new = (m.reshape(1 << k, 2, -1)[:, 0] for m in (none, some))
                    new[:], old[:] = np.logaddexp(old, new), -np.inf
        return float(_normalised(np.stack([none, some]))[1].sum())

    def draw(self, paths: Ints, maximise: bool = False) -> None:
        """Fill the part's hidden cells in `paths[path, cell]`, from the last slice to the first."""
        *forward, last = self._forward(maximise)
        self._pick(paths, np.arange(len(paths)), self.steps[-1].after, last, maximise)
        for step, message in zip(reversed(self.steps), reversed(forward), strict=False):
            gates, states = step.gates(), paths[:, step.after]
            first, group = distinct_rows(states)
            alike = np.split(np.argsort(group, kind="stable"), np.bincount(group).cumsum()[:-1])
            for row, rows in zip(first, alike, strict=True):
                weights = step.look_back(message, gates, states[row])
                self._pick(paths, rows, step.before, weights, maximise)

    def _pick(self, paths: Ints, rows: Ints, cells: list[int], logs: Floats, best: bool) -> None:
        if best:
            picks = np.full(len(rows), logs.argmax())
        else:
            picks = self.rng.choice(len(logs), len(rows), p=_normalised(logs))
        paths[rows[:, None], cells] = picks[:, None] >> np.arange(len(cells))[::-1] & 1


def _steps(scenario: Scenario, part: Part, carried: set[int]) -> Iterator[Step]:
    """A step for each slice. Cells in `carried` stay in the messages to the end."""
    parents: dict[int, list[int]] = {cell: [] for cell in part.cells.tolist()}
    for child, parent in part.links.tolist():
        parents[child].append(parent)
    hidden, before = set(part.cells[part.hidden].tolist()), list[int]()
    for _, cells in groupby(parents, lambda cell: cell // len(scenario.names)):
        own = {cell: parents[cell] for cell in cells}
        after = [c for c in before if c in carried] + [c for c in own if c in hidden]
        yield Step(scenario, before, after, own)
        before = after


def check_size(what: str, entries: int, limit: int) -> None:
    if entries > limit:
        raise TooLargeError(
            f"This query is too large for the exact engine: {what} would have "
            f"2^{(entries - 1).bit_length()} entries, and the limit is 2^{limit.bit_length() - 1}. "
            'Use engine="auto", give more evidence, or ask about fewer variables or slices.'
        )


def _normalised(logs: Floats) -> Floats:
    weights = np.exp(logs - logs.max())
    return weights / weights.sum()
