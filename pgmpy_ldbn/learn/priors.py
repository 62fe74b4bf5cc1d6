"""Priors from known groups of variables.

The default method learns separate dyad frequencies for each class of pair. The published method
uses a block model: a chance of `+` for each pair, and a chance of `-` given no `+`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from pgmpy_ldbn._arrays import Bools, Floats, Ints

MAX_BLOCKS = 50
_EDGE = 1e-6  # estimates stay this far from 0 and 1, so that no cost is infinite by accident
_ALPHA_RANGE = (1e-6, 30.0)


class GraphPrior(ABC):
    """Graphs are arrays [target, source] of 0 for no edge, 1 for `+` and 2 for `-`."""

    def __init__(self, groups: Mapping[str, Any] | pd.Series) -> None:
        self.groups = {str(name): group for name, group in groups.items()}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.groups})"

    def _groups_of(self, variables: Sequence[str]) -> list[Any]:
        missing = [name for name in variables if pd.isna(self.groups.get(name))]
        unknown = [name for name in self.groups if name not in variables]
        problems = [
            f"{problem} {', '.join(map(repr, names[:5]))}"
            for problem, names in (("has no entry for", missing), ("names the unknown", unknown))
            if names
        ]
        if problems:
            raise ValueError(
                f"The {type(self).__name__} {' and '.join(problems)}. It needs one entry for each "
                "variable, and no others."
            )
        return [self.groups[name] for name in variables]

    @abstractmethod
    def pair_classes(self, variables: Sequence[str]) -> Ints:
        """[target, source]: classes numbered from 0."""

    @abstractmethod
    def estimate(self, variables: Sequence[str], graph: Ints | None) -> dict[str, float]:
        """The block model's most likely parameters, or its starting ones if there is no graph."""

    @abstractmethod
    def chances(
        self, variables: Sequence[str], values: Mapping[str, float]
    ) -> tuple[Floats, Floats]:
        """[target, source]: the chance of `+`, and that of `-` given no `+`."""

    def log_probabilities(self, variables: Sequence[str], values: Mapping[str, float]) -> Floats:
        """[target, source, (no edge, +, -)]."""
        plus, minus = self.chances(variables, values)
        table = np.stack([(1 - plus) * (1 - minus), plus, (1 - plus) * minus], axis=2)
        table[np.diag_indices(len(variables))] = 1, 0, 0
        with np.errstate(divide="ignore"):
            return np.log(table)


class TrophicPrior(GraphPrior):
    """Known trophic levels: 0 for basal species, higher for their eaters; fractions are fine.

    In the default method levels guide and never forbid. The published method uses the 2017 model:
    `+` runs only upward, with chance sigmoid(-alpha * the difference in level); `-` has chance
    beta1 downward, and else beta2.

    Parameters
    ----------
    levels : {variable: number}
    alpha, beta1, beta2 : float, optional
        Values to hold fixed in the published method. By default they are estimated.
    """

    def __init__(
        self,
        levels: Mapping[str, float] | pd.Series,
        alpha: float | None = None,
        beta1: float | None = None,
        beta2: float | None = None,
    ) -> None:
        super().__init__(levels)
        for name, level in self.groups.items():
            self.groups[name] = pd.to_numeric(level, errors="coerce")
            if not np.isfinite(self.groups[name]):
                raise ValueError(f"The trophic level of {name!r} must be a number; got {level!r}.")
        given = {"alpha": alpha, "beta1": beta1, "beta2": beta2}
        self.fixed = {name: float(value) for name, value in given.items() if value is not None}
        for name, value in self.fixed.items():
            if not 0 < value < (np.inf if name == "alpha" else 1):
                raise ValueError(
                    f"alpha must be above 0, and each beta within (0, 1): {name}={value}."
                )

    def _drops(self, variables: Sequence[str]) -> Floats:
        """[target, source]: the source's level less the target's."""
        levels = np.array(self._groups_of(variables), float)
        return levels - levels[:, None]

    def pair_classes(self, variables: Sequence[str]) -> Ints:
        return (np.sign(self._drops(variables)) % 3).astype(np.int64)

    def estimate(self, variables: Sequence[str], graph: Ints | None) -> dict[str, float]:
        if graph is None:
            return {"alpha": 1.0, "beta1": 0.1, "beta2": 0.05} | self.fixed
        drops, distinct = self._drops(variables), ~np.eye(len(variables), dtype=bool)
        up = drops[drops < 0]

        def slope(alpha: float) -> float:
            return float(up @ ((graph[drops < 0] == 1) - expit(alpha * up)))

        low, high = _ALPHA_RANGE
        alpha = low if slope(low) <= 0 else high if slope(high) >= 0 else brentq(slope, low, high)
        beta1 = _share(graph == 2, drops > 0)
        beta2 = _share(graph == 2, (drops <= 0) & distinct & (graph != 1))
        return {"alpha": float(alpha), "beta1": beta1, "beta2": beta2} | self.fixed

    def chances(
        self, variables: Sequence[str], values: Mapping[str, float]
    ) -> tuple[Floats, Floats]:
        drops = self._drops(variables)
        plus = np.where(drops < 0, expit(values["alpha"] * drops), 0)
        return plus, np.where(drops > 0, values["beta1"], values["beta2"])


class BlockPrior(GraphPrior):
    """Any known groups, such as guilds, taxa or districts, as {variable: group}.

    The frequency of each label is learned for each ordered pair of groups.
    """

    def _blocks(self, variables: Sequence[str]) -> tuple[Ints, list[str]]:
        """The class of each pair, and the name of each class."""
        block, names = pd.factorize(pd.Series(map(str, self._groups_of(variables))), sort=True)
        if len(names) > MAX_BLOCKS:
            raise ValueError(f"The BlockPrior has {len(names)} groups; the limit is {MAX_BLOCKS}.")
        classes = [f"{source} -> {target}" for target in names for source in names]
        return block[:, None] * len(names) + block, classes

    def pair_classes(self, variables: Sequence[str]) -> Ints:
        return self._blocks(variables)[0]

    def estimate(self, variables: Sequence[str], graph: Ints | None) -> dict[str, float]:
        (pair_class, names), values = self._blocks(variables), {}
        for number, name in enumerate(names):
            pairs = (pair_class == number) & ~np.eye(len(variables), dtype=bool)
            values[f"+ {name}"] = 0.1 if graph is None else _share(graph == 1, pairs)
            values[f"- {name}"] = 0.1 if graph is None else _share(graph == 2, pairs & (graph != 1))
        return values

    def chances(
        self, variables: Sequence[str], values: Mapping[str, float]
    ) -> tuple[Floats, Floats]:
        pair_class, names = self._blocks(variables)
        plus, minus = (np.array([values[f"{sign} {name}"] for name in names]) for sign in "+-")
        return plus[pair_class], minus[pair_class]


def _share(hits: Bools, among: Bools) -> float:
    return float(np.clip((hits & among).sum() / max(among.sum(), 1), _EDGE, 1 - _EDGE))
