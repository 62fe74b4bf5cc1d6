"""Opening format 1. Such a model gives the answers that it always gave.

So its CPDs stand for the whole survey, it remembers no rows, and it infers nothing of a new site.
"""

from types import SimpleNamespace
from typing import Any

import numpy as np

from pgmpy_ldbn.core.context.history import History
from pgmpy_ldbn.core.context.measures import Measures
from pgmpy_ldbn.core.context.sites import Sites
from pgmpy_ldbn.core.context.term import ContextTerm, in_both_phases
from pgmpy_ldbn.core.draw import Draw
from pgmpy_ldbn.core.posterior import Posterior
from pgmpy_ldbn.data.survey import Scale
from pgmpy_ldbn.model.context import CovariateSlopes, SiteShifts
from pgmpy_ldbn.model.record import LearningRecord
from pgmpy_ldbn.model.saving import encoding

CLASSES = encoding.CLASSES | {
    "Scale": lambda levels, **rest: Scale(categories=levels, **rest),
    "LearningRecord": dict,
    **dict.fromkeys(("SiteContexts", "Effects", "Forecaster", "Draw"), SimpleNamespace),
}


def migrated(saved: dict[str, Any]) -> dict[str, Any]:
    """The parts of format 2. The draws' effects are still to be computed."""
    record, old = saved["learning"], saved.pop("forecaster")
    parts = dict.fromkeys(("learning", "sites", "site", "slopes", "posterior"))
    if record is not None:
        if sites := record.pop("sites"):
            shifts = np.dstack([sites.leak, sites.occupancy])
            parts["sites"] = SiteShifts(sites.names, record["variables"], shifts)
        if (effects := record.pop("effects")) and effects.measures:
            parts["slopes"] = CovariateSlopes(**vars(effects), centre=np.zeros(len(effects.slopes)))
        parts["learning"] = LearningRecord(**record)
    if old is not None:
        draws = tuple(_draw(draw, old) for draw in old.draws)
        parts["posterior"] = Posterior(old.variables, (draws,), old.initial, old.initial, old.sites)
    return saved | parts


def _draw(old: Any, forecaster: Any) -> Draw:
    factors, measures = old.site_scores.shape[1], old.measure_slopes.shape[1]
    slopes = old.history_slopes.T[:, None].repeat(len(forecaster.variables), axis=1)
    terms: tuple[ContextTerm, ...] = (
        History(slopes, forecaster.usual),
        Sites(in_both_phases(old.site_loadings.T), old.site_scores.T, np.zeros(factors)),
        Measures(in_both_phases(old.measure_slopes.T), np.zeros(measures)),
    )
    used = tuple(term for term in terms if len(term.coefficients))
    return Draw(old.dynamics, forecaster.detection, np.zeros(len(old.dynamics.rho)), used)
