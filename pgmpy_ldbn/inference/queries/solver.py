"""Answers a question on a scenario: splits it into parts, and gives each part to an engine."""

import math
import warnings
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn.core.dynamics import fill_paths
from pgmpy_ldbn.inference.queries.exact.engine import ExactEngine, Needs, TooLargeError
from pgmpy_ldbn.inference.queries.parts import Part, independent_parts
from pgmpy_ldbn.inference.queries.sampled.engine import SamplingEngine
from pgmpy_ldbn.inference.queries.scenario import UNKNOWN, Scenario

ENGINES = ("auto", "exact", "sampling")
MAX_JOINT = 20  # nodes in one joint table
_MAX_AUTO_WORK = 4e8  # per slice; a complete graph on 16 variables is just within it
_NO_CELLS = np.zeros(0, np.int64)

Engine = ExactEngine | SamplingEngine


class ApproximationWarning(UserWarning):
    """An answer was sampled where it might be taken for exact, or missed its tolerance."""


class Accuracy(NamedTuple):
    """How far to trust an answer."""

    engine: str  # "exact" or "sampling"
    error: float | None  # the largest standard error; None for a trajectory, which has none


@dataclass
class Solver:
    """Serves one question, and keeps the errors of whatever it had to sample."""

    rng: np.random.Generator
    engine: str = "auto"
    tolerance: float = 0.005
    errors: list[float] = field(default_factory=list)

    def report(self, stacklevel: int = 3) -> Accuracy:
        """The accuracy so far. It warns of sampling that was not asked for, or is too rough."""
        if not any(self.errors):
            return Accuracy("exact", 0.0)
        error = None if np.isnan(self.errors).any() else max(self.errors)
        if self.engine == "auto" or (error or 0) > self.tolerance:
            size = "" if error is None else f", with a standard error of up to {error:.2g}"
            message = f"This answer is approximate: it was sampled{size}."
            warnings.warn(message, ApproximationWarning, stacklevel=stacklevel)
        return Accuracy("sampling", error)

    def exact_engine(
        self, scenario: Scenario, part: Part, targets: Ints, needs: Needs
    ) -> ExactEngine | None:
        """None if the part is to be sampled."""
        if self.engine == "sampling":
            return None
        try:
            exact = ExactEngine(scenario, part, targets, needs, self.rng)
        except TooLargeError:
            if self.engine == "exact":
                raise
            return None
        return exact if self.engine == "exact" or exact.work <= _MAX_AUTO_WORK else None

    def _sampler(self, scenario: Scenario, part: Part, targets: Ints = _NO_CELLS) -> SamplingEngine:
        return SamplingEngine(scenario, part, targets, self.tolerance, self.rng)

    def _engines(
        self, scenario: Scenario, targets: Ints, needs: Needs, every_part: bool = False
    ) -> tuple[list[tuple[Bools, Engine]], float]:
        """An engine for each part that holds targets, with a mask of those.

        Also the log probability of the evidence that lies in no part. All engines are planned
        before any runs, so that a refusal comes at once.
        """
        parts, settled = independent_parts(scenario, targets)
        engines: list[tuple[Bools, Engine]] = []
        hidden, others = scenario.known.flat[targets] == UNKNOWN, []
        for part in parts:
            nearest = part.cells.take(np.searchsorted(part.cells, targets), mode="clip")
            own = hidden & (nearest == targets)
            if every_part or own.any():
                exact = self.exact_engine(scenario, part, targets[own], needs)
                engines.append((own, exact or self._sampler(scenario, part, targets[own])))
            else:
                others.append(part)
        return engines, self._check_possible(scenario, settled, others)

    def _check_possible(self, scenario: Scenario, settled: Ints, others: list[Part]) -> float:
        """Evidence that cannot change the answer must still be possible."""
        path = scenario.blank_paths(1)
        terms = scenario.log_terms(path[0], settled)
        if np.isneginf(terms).any():
            raise scenario.impossible(settled[np.isneginf(terms)])
        for part in others:
            # One simulation that fits nearly always settles it.
            fill_paths(self.rng, scenario.dynamics, scenario.forced, path, part.cells[part.hidden])
            if np.isneginf(scenario.log_terms(path[0], part.cells)).any():
                if exact := Solver(self.rng).exact_engine(scenario, part, _NO_CELLS, Needs()):
                    exact.log_evidence()
                else:
                    self._sampler(scenario, part).particles(1)
        return float(terms.sum())

    def marginals(self, scenario: Scenario, targets: Ints) -> Floats:
        """[target]: P(present), given all the evidence."""
        cells, position = np.unique(targets, return_inverse=True)
        chances = scenario.known.flat[cells].astype(float)
        for own, engine in self._engines(scenario, cells, Needs(way_back=True))[0]:
            chances[own] = engine.marginals()
            self.errors.append(engine.error)
        return chances[position]

    def filtered(self, scenario: Scenario, targets: Ints) -> Floats:
        """[target]: P(present), given the evidence up to its own slice."""
        cells, position = np.unique(targets, return_inverse=True)
        chances, slices = scenario.known.flat[cells].astype(float), cells // len(scenario.names)
        left = np.zeros(len(cells), bool)
        for own, engine in self._engines(scenario.until(slices.max()), cells, Needs())[0]:
            if isinstance(engine, ExactEngine):
                chances[own] = engine.filtered()
            else:
                left |= own
        for t in np.unique(slices[left]):
            now = left & (slices == t)
            chances[now] = self.marginals(scenario.until(t), cells[now])
        return chances[position]

    def joint(self, scenario: Scenario, targets: Ints) -> Floats:
        """P(each state of some distinct targets), with one axis for each."""
        if len(targets) > MAX_JOINT:
            raise ValueError(
                f"A joint table of {len(targets)} nodes has 2^{len(targets)} entries; the limit is "
                f"2^{MAX_JOINT}. Ask about fewer, or use most_probable_trajectory."
            )
        table, error = np.ones([2] * len(targets)), 0.0
        for axis, state in enumerate(scenario.known.flat[targets]):
            if state != UNKNOWN:
                np.moveaxis(table, axis, 0)[1 - state] = 0
        for own, engine in self._engines(scenario, targets, Needs(together=True))[0]:
            table *= engine.joint().reshape(1 + own)
            error = math.hypot(error, engine.error)
        self.errors.append(error)
        return table

    def any_absent(self, scenario: Scenario, targets: Ints) -> float:
        """P(some target is absent)."""
        risk, error = float((scenario.known.flat[targets] == 0).any()), 0.0
        for _, engine in self._engines(scenario, targets, Needs())[0]:
            risk += (1 - risk) * engine.any_absent()
            error = math.hypot(error, engine.error)
        self.errors.append(error)
        return risk

    def log_evidence(self, scenario: Scenario) -> float:
        self.tolerance *= 10  # the error of a log is a relative one
        engines, total = self._engines(scenario, _NO_CELLS, Needs(), every_part=True)
        total += sum(engine.log_evidence() for _, engine in engines)
        self.errors.append(math.hypot(*(engine.error for _, engine in engines)))
        return total

    def most_probable(self, scenario: Scenario) -> Ints:
        """[slice, node]: the most probable trajectory."""
        everything, needs = np.arange(scenario.forced.size), Needs(way_back=True, maximise=True)
        paths = scenario.blank_paths(1)
        for _, engine in self._engines(scenario, everything, needs, every_part=True)[0]:
            engine.draw(paths.reshape(1, -1), maximise=True)
            self.errors.append(engine.error)
        return paths[0]

    def draw(self, scenario: Scenario, count: int) -> Ints:
        """[path, slice, node]: independent trajectories, given the evidence."""
        paths, needs = scenario.blank_paths(count), Needs(way_back=True, draws=count)
        flat, rest = paths.reshape(count, -1), ~scenario.observed.ravel()
        for _, engine in self._engines(scenario, _NO_CELLS, needs, every_part=True)[0]:
            rest[engine.part.cells] = False
            # Rejection is exact too, and far quicker when the evidence is likely.
            done = self._sampler(scenario, engine.part).draw_by_rejection(paths)
            if done < count:
                engine.draw(flat[done:])
                self.errors.append(engine.error)
        fill_paths(self.rng, scenario.dynamics, scenario.forced, paths, np.flatnonzero(rest))
        return paths
