"""Approximate answers for one part, from independent particles that are whole trajectories.

Each particle is annealed into the posterior and then moved by Gibbs sweeps. The spread between
particles gives the standard error.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import logsumexp

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.core.hidden import redraw
from pgmpy_ldbn.inference.queries.parts import Part
from pgmpy_ldbn.inference.queries.sampled import moves
from pgmpy_ldbn.inference.queries.sampled.moves import Field
from pgmpy_ldbn.inference.queries.scenario import Scenario

PARTICLES = 32
_ANNEALING_STEPS = 100
_ROUND = 100  # sweeps of each particle between looks at the error
_MAX_ROUNDS = 1000
_REJECTION_TRIES = 1000
_MAX_CELL_VISITS = 4e8  # by all particles, after which the error is reported as it stands


class SamplingEngine:
    """`error` is the largest standard error in the last answer; NaN if that has none."""

    def __init__(
        self,
        scenario: Scenario,
        part: Part,
        targets: Ints,
        tolerance: float,
        rng: np.random.Generator,
    ) -> None:
        self.scenario, self.part, self.targets = scenario, part, targets
        self.tolerance, self.rng, self.error = tolerance, rng, 0.0
        self.field = Field.of(scenario, part)
        affordable = _MAX_CELL_VISITS / (PARTICLES * len(part.cells))
        self._max_sweeps = min(affordable, _MAX_ROUNDS * _ROUND)

    def _anneal(self, count: int, steps: int) -> tuple[Ints, Floats]:
        """Particles and their log weights, which are -inf for those that contradict evidence."""
        paths, evidence = self.scenario.blank_paths(count), self.field.evidence
        weights = np.array([moves.anneal(self.rng, self.field, path, steps) for path in paths])
        broken = np.isneginf([self.scenario.log_terms(path, evidence) for path in paths])
        self._contradicted = evidence[broken[broken.sum(axis=1).argmin()]]
        return paths, np.where(broken.any(axis=1), -np.inf, weights)

    def particles(self, count: int) -> Ints:
        """[particle, slice, node]: independent trajectories that agree with the evidence."""
        found: list[Ints] = []
        misses = 0
        while len(found) < count:
            paths, weights = self._anneal(count - len(found), _ANNEALING_STEPS)
            found.extend(paths[weights > -np.inf])
            misses = 0 if weights.max() > -np.inf else misses + len(paths)
            if misses >= (8 if found else 1) * PARTICLES:
                raise self._unmet()
        return np.array(found)

    def _unmet(self) -> ValueError:
        return ValueError(
            f"The evidence on {self.scenario.listing(self._contradicted)} is impossible, or so "
            "unlikely that sampling found no way to meet it. Remove it, or impose it with do=."
        )

    def _average(self, statistic: Callable[[Floats, Ints], Floats]) -> Floats:
        """The mean of a statistic of `moves.advance`, once its error is within the tolerance."""
        paths, total, rounds = self.particles(PARTICLES), np.zeros(1), 0
        while True:
            runs = (moves.advance(self.rng, self.field, p, _ROUND, self.targets) for p in paths)
            total, rounds = total + np.array([statistic(*run) for run in runs]), rounds + 1
            # Particles that all missed a rare state agree, yet the answer is not exact.
            resolution = 1 / (PARTICLES * _ROUND * rounds)
            self.error = max(standard_error(total / rounds), resolution)
            if self.error <= self.tolerance or rounds * _ROUND >= self._max_sweeps:
                return total.mean(axis=0) / rounds

    def marginals(self) -> Floats:
        return self._average(lambda chances, _: chances).clip(0, 1)

    def joint(self) -> Floats:
        width = len(self.targets)
        digits = 1 << np.arange(width)[::-1]
        shares = self._average(lambda _, s: np.bincount(s @ digits, minlength=1 << width) / len(s))
        return shares.reshape([2] * width)

    def any_absent(self) -> float:
        return float(self._average(lambda _, states: 1 - states.all(axis=1).mean(keepdims=True))[0])

    def log_evidence(self) -> float:
        """By annealed importance sampling, ever slower until the error of the log is small."""
        steps = _ANNEALING_STEPS
        while True:
            weights = self._anneal(PARTICLES, steps)[1]
            if weights.max() == -np.inf:
                raise self._unmet()
            mean = logsumexp(weights) - np.log(PARTICLES)
            # The first estimate cannot pass 1, however uneven the weights; the second can.
            possible = weights[np.isfinite(weights)]
            log_error = standard_error(possible) if len(possible) > 1 else 1
            self.error = max(standard_error(np.exp(weights - mean)), log_error)
            steps *= 4
            if self.error <= self.tolerance or steps > self._max_sweeps:
                break
        evidence = self.field.evidence
        return float(mean + self.scenario.log_fit.reshape(-1, 2)[evidence].max(axis=1).sum())

    def draw(self, paths: Ints, maximise: bool = False) -> None:
        """Fill the part's hidden cells in `paths[path, cell]`."""
        drawn = self._best_found()[None] if maximise else self.particles(len(paths))
        hidden = self.part.cells[self.part.hidden]
        paths[:, hidden], self.error = drawn.reshape(len(drawn), -1)[:, hidden], np.nan

    def draw_by_rejection(self, paths: Ints) -> int:
        """Fill paths with exact draws until one takes too many tries. Returns their number."""
        return moves.reject(self.rng, self.field, paths, _REJECTION_TRIES)

    def _best_found(self) -> Ints:
        """The best trajectory that the particles reach by improving one node at a time."""
        all_informed = self.part._replace(informed=np.ones_like(self.part.informed))
        field = Field.of(self.scenario, all_informed)
        best, best_score = self.scenario.blank_paths(1)[0], -np.inf
        for path in self.particles(PARTICLES):
            moves.advance(self.rng, self.field, path, 1, self.targets)
            score = -np.inf
            while (new := self.scenario.log_terms(path, self.part.cells).sum()) > score:
                score = new
                if score > best_score:
                    best, best_score = path.copy(), score
                redraw(self.rng, *field[:3], path, np.zeros((0, 0)), 1.0, True)
        return best


def standard_error(estimates: Floats) -> float:
    """The largest standard error of the means of `estimates[independent estimate, ...]`."""
    return float(estimates.std(axis=0, ddof=1).max() / np.sqrt(len(estimates)))
