"""The pictures of a page, cut down to what a page can hold."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from pgmpy_ldbn.data.reshaping.containers import Data
from pgmpy_ldbn.data.survey import Survey
from pgmpy_ldbn.evaluate.comparison import Network
from pgmpy_ldbn.model.record import Intake
from pgmpy_ldbn.report.plots.convergence import plot_convergence
from pgmpy_ldbn.report.plots.edges import among, linked, record_of, weighted_edges
from pgmpy_ldbn.report.plots.matrix import plot_edge_probabilities
from pgmpy_ldbn.report.plots.network import plot_network
from pgmpy_ldbn.report.plots.placement import Levels
from pgmpy_ldbn.report.plots.style import as_image
from pgmpy_ldbn.report.plots.survey import as_survey, plot_survey
from pgmpy_ldbn.report.plots.variation import best_explained, plot_explained_variation

MOST_VARIABLES, MOST_SITES, MOST_STEPS = 50, 40, 900
MOST_ARROWS = 120  # more are a tangle, and go into a matrix


class Picture(NamedTuple):
    address: str
    cut: dict[str, tuple[int, int]]  # of each thing that did not fit, how many are shown and exist
    unlinked: int = 0  # variables that are left out because they have no edge
    matrix: bool = False


def network_picture(model: Network, levels: Levels | None) -> Picture | None:
    """Of a large network, the variables that have the most probable edges."""
    edges, names = weighted_edges(model), model.variables
    if edges.empty:
        return None
    if len(names) > MOST_VARIABLES:
        names = linked(edges)[:MOST_VARIABLES]
    drawn = among(edges, names)
    if matrix := len(drawn) > MOST_ARROWS:
        address = as_image(plot_edge_probabilities, model, variables=names)
    elif len(drawn) == len(edges):
        address = as_image(plot_network, model, levels, variables=names)
    else:
        address, names = as_image(plot_network, drawn, levels), linked(drawn)
    with_edges = linked(edges)
    cut = _cut(variables=(len(names), len(with_edges)), links=(len(drawn), len(edges)))
    return Picture(address, cut, len(set(model.variables) - {*names, *with_edges}), matrix)


def survey_picture(model: Network, data: Data | Survey) -> Picture:
    """Of a large survey, the first variables, sites and steps."""
    survey = as_survey(data, model).without_blank_rows()
    whole, early = Intake.of(survey), survey.take(survey.step < MOST_STEPS)
    steps = int(early.step.max()) + 1
    sites = [early.sites[i] for i in np.unique(early.site)[: min(MOST_SITES, MOST_STEPS // steps)]]
    names = [name for name in model.variables if name in survey.variables][:MOST_VARIABLES]
    cut = _cut(
        variables=(len(names), len(survey.variables)),
        sites=(len(sites), whole.sites),
        steps=(steps, whole.steps),
    )
    return Picture(as_image(plot_survey, early, variables=names, sites=sites), cut)


def variation_picture(shares: pd.DataFrame) -> Picture:
    """Of many variables, the best explained."""
    names = best_explained(shares)[:MOST_VARIABLES]
    address = as_image(plot_explained_variation, shares, variables=names)
    return Picture(address, _cut(variables=(len(names), len(shares))))


def convergence_picture(model: Network) -> Picture | None:
    """None for a single stage or round, which a sentence tells as well."""
    record = record_of(model)
    if record is None or len(record.convergence or record.trace) < 2:
        return None
    return Picture(as_image(plot_convergence, model), {})


def _cut(**counts: tuple[int, int]) -> dict[str, tuple[int, int]]:
    return {noun: (shown, total) for noun, (shown, total) in counts.items() if shown < total}
