"""What the pgmpy network keeps of the context, even through an edit: its sites and covariates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.core.context.measures import Measures
from pgmpy_ldbn.core.context.term import Clues, ContextTerm, Luck, Rows, in_both_phases
from pgmpy_ldbn.core.draw import Draw
from pgmpy_ldbn.core.dynamics import NO_CONTEXT, edge_effects
from pgmpy_ldbn.core.gate import PHASES, shift_leak
from pgmpy_ldbn.core.posterior import Posterior
from pgmpy_ldbn.data.hints import name_hint
from pgmpy_ldbn.data.parsing.sites import site_name
from pgmpy_ldbn.model.gated import GatedStructure
from pgmpy_ldbn.model.parameters import Key, Parameters


@dataclass(frozen=True, eq=False)
class SiteShifts:
    """How each site differs from all of them together, at the end of the survey."""

    names: tuple[str, ...]
    nodes: tuple[str, ...]
    shifts: Floats  # [site, node, (appearance, survival, slice 0)], in log odds
    current: Ints | None = None  # the sites that the CPDs are the mean of
    measurements: Floats | None = None  # [site, measure]

    def number(self, site: Any) -> int:
        if (name := site_name(site, self.names)) not in self.names:
            raise ValueError(f"The survey had no site {site!r}. {name_hint(site, self.names)}")
        return self.names.index(name)

    def of(self, names: Sequence[str]) -> Floats:
        """The shifts of these nodes, with none for one that was added since."""
        position = pd.Index(self.nodes).get_indexer(names)
        return self.shifts[:, position] * (position >= 0)[:, None]

    def parameters(self, model: GatedStructure, site: int) -> Parameters:
        """The model's own, at one site."""
        values, names = {}, model.variables + model.covariates
        for name, shifts in zip(names, self.of(names)[site].tolist(), strict=True):
            places = [Key("leak", phase, name) for phase in PHASES] + [Key("initial", "", name)]
            for place, shift in zip(places, shifts, strict=True):
                if shift:
                    values[place] = float(shift_leak(model.parameters.value(place), np.exp(shift)))
        return model.parameters.updated(Parameters(values))


@dataclass(frozen=True, eq=False)
class CovariateSlopes:
    """Of continuous and categorical covariates, on the log odds of the leak."""

    measures: tuple[str, ...]
    variables: tuple[str, ...]
    slopes: Floats  # [measure, variable, (estimate, low, high)]
    centre: Floats  # [measure]: the value that the CPDs stand for


@dataclass(frozen=True, eq=False)
class _SiteLeaks(ContextTerm):
    name = "sites"
    shifts: Floats  # [phase, variable, site]

    def features(self, rows: Rows, luck: Luck, clues: Clues | None = None) -> Floats:
        learned = rows.learned_site[rows.survey.site]
        return self.shifts[..., learned] * (learned >= 0)


def single_draw(
    model: GatedStructure, sites: SiteShifts | None, measured: CovariateSlopes | None
) -> Posterior:
    """The network's own CPDs, with the shifts of its sites and the slopes of its covariates."""
    (_, initial, dynamics), names = model.as_arrays(), model.variables
    terms: list[ContextTerm] = []
    gated = np.array([not model.is_held(name) for name in names])
    if measured is not None:
        position = pd.Index(measured.variables).get_indexer(names)
        slopes = measured.slopes[:, position, 0] * (gated & (position >= 0))
        terms.append(Measures(in_both_phases(slopes), measured.centre))
    if sites is not None and sites.measurements is not None:
        shifts = sites.of(names).transpose(2, 0, 1)[:2] * gated
        if measured is not None:  # a site's shift includes its covariates
            shifts = shifts - (sites.measurements - measured.centre) @ slopes
        terms.append(_SiteLeaks(np.eye(2)[:, None].repeat(len(names), 1), shifts.swapaxes(1, 2)))
    detection = np.array([model.parameters.detection(name) for name in names])
    draw = Draw(dynamics, detection, edge_effects(dynamics, initial[None], NO_CONTEXT), (*terms,))
    return Posterior((*names,), ((draw,),), initial, initial, sites.names if sites else ())
