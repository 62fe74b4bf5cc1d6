"""What a question assumes: a model over some slices, what is imposed on it and what was seen.

A *cell* is one node in one slice, numbered slice * nodes + node.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn.core.dynamics import Dynamics, log_chances
from pgmpy_ldbn.core.gate import shift_leak
from pgmpy_ldbn.model.gated import GatedStructure
from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.model.nodes import locate

UNKNOWN = -1
_MOST_SITES = 20  # that a question is asked of, one by one


@dataclass(frozen=True, eq=False)
class Scenario:
    names: list[str]
    dynamics: Dynamics
    forced: Floats  # [slice, node]: a chance that replaces the gate, or NaN. It covers slice 0.
    log_fit: Floats  # [slice, node, state]: the log-likelihood of what was seen of the cell

    @classmethod
    def of(cls, model: GatedStructure, slices: int) -> Scenario:
        names, initial, dynamics = model.as_arrays()
        forced = np.full((slices, len(names)), np.nan)
        # A variable that do() holds in one state is known, and need not be summed over.
        leak = dynamics.leak[:, 0]
        held = np.array([model.is_held(name) for name in names], bool) & np.isin(leak, (0, 1))
        forced[0], forced[1:, held] = initial, leak[held]
        return cls(names, dynamics, forced, np.zeros((*forced.shape, 2)))

    def forcing(self, chances: Iterable[tuple[Any, float]]) -> Scenario:
        """With these (node, chance of presence) pairs in place of the nodes' gates."""
        forced = self.forced.copy()
        for node, chance in chances:
            forced[self.locate(node)] = chance
        return replace(self, forced=forced)

    def observing(self, weights: Iterable[tuple[Any, float]]) -> Scenario:
        """With more evidence, as (node, likelihood of presence); absence has the rest."""
        with np.errstate(divide="ignore"):
            return self.weighing([(node, np.log([1 - w, w])) for node, w in weights])

    def weighing(self, log_fits: Iterable[tuple[Any, Floats]]) -> Scenario:
        """With more evidence, as (node, log-likelihood of each state)."""
        log_fit = self.log_fit.copy()
        for node, fit in log_fits:
            log_fit[self.locate(node)] += fit
        return replace(self, log_fit=log_fit)

    def by_site(self, model: LabeledDBN, name: str) -> list[tuple[float, Scenario]]:
        """With each site's own leaks, and its share given the evidence on `name` in slice 0."""
        sites = model.sites_
        if sites is None or sites.current is None or name not in sites.nodes:
            return [(1.0, self)]
        gated = [not model.is_held(node) for node in self.names]
        odds = np.exp(sites.of(self.names)[sites.current].astype(float))
        leaks = shift_leak(self.dynamics.leak, odds[..., :2] ** np.array(gated)[:, None])
        forced, node = self.forced[None].repeat(len(odds), axis=0), self.names.index(name)
        forced[:, 0] = shift_leak(self.forced[0], odds[..., 2])
        fit = np.exp(self.log_fit[0, node]) @ [1 - forced[:, 0, node], forced[:, 0, node]] + 1e-300
        shares = fit / fit.sum()
        if len(shares) > _MOST_SITES:  # pick them evenly, from the safest to the least safe
            order, marks = leaks[:, node, 1].argsort(), (np.arange(_MOST_SITES) + 0.5) / _MOST_SITES
            picked = order[np.searchsorted(shares[order].cumsum(), marks)]
            shares = np.bincount(picked, minlength=len(shares)) / _MOST_SITES
        return [
            (
                shares[k],
                replace(self, dynamics=self.dynamics._replace(leak=leaks[k]), forced=forced[k]),
            )
            for k in np.flatnonzero(shares)
        ]

    def until(self, last: int) -> Scenario:
        return replace(self, forced=self.forced[: last + 1], log_fit=self.log_fit[: last + 1])

    def locate(self, node: Any) -> tuple[int, int]:
        return locate(self.names, len(self.forced), node)

    def cells(self, nodes: Iterable[Any]) -> Ints:
        places = map(self.locate, nodes)
        return np.array([t * len(self.names) + node for t, node in places], np.int64)

    def nodes(self, cells: Iterable[int]) -> list[tuple[str, int]]:
        places = (divmod(int(cell), len(self.names)) for cell in cells)
        return [(self.names[node], t) for t, node in places]

    @cached_property
    def observed(self) -> Bools:
        """[slice, node]: whether there is any evidence on the cell."""
        return np.asarray((self.log_fit != 0).any(axis=2))

    @cached_property
    def known(self) -> Ints:
        """[slice, node]: the state that evidence or an intervention makes certain, or UNKNOWN."""
        ruled_out = np.isneginf(self.log_fit)
        certain = [ruled_out[..., 1], ruled_out[..., 0], self.forced == 0, self.forced == 1]
        return np.select(certain, [0, 1, 0, 1], UNKNOWN).astype(np.int8)

    def blank_paths(self, count: int) -> Ints:
        """[path, slice, node]: the known states, and 0 elsewhere."""
        return np.tile(self.known == 1, (count, 1, 1)).astype(np.int8)

    def log_terms(self, path: Ints, cells: Ints) -> Floats:
        """[cell]: the log chance of its state in `path`, and of the evidence on it."""
        fits = self.log_fit.reshape(-1, 2)[cells, path.flat[cells]]
        return (
            log_chances(self.dynamics, self.forced, path.reshape(self.forced.shape), cells) + fits
        )

    def listing(self, cells: Ints) -> str:
        """The first few of these cells that have evidence, for a message."""
        nodes = self.nodes(cells[self.observed.flat[cells]])
        more = f" and {len(nodes) - 5} more" if len(nodes) > 5 else ""
        return ", ".join(map(str, nodes[:5])) + more

    def impossible(self, cells: Ints) -> ValueError:
        return ValueError(
            f"The evidence on {self.listing(cells)} is impossible, given the model, the "
            "interventions and the other evidence. Remove it, or impose the state with do=."
        )
