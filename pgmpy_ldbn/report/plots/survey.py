"""The survey itself, with its gaps."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from pgmpy_ldbn.data.frames import read_survey
from pgmpy_ldbn.data.limits import MAX_CELLS
from pgmpy_ldbn.data.reshaping.containers import Data
from pgmpy_ldbn.data.survey import BLANK, Layout, Survey
from pgmpy_ldbn.evaluate.comparison import Network
from pgmpy_ldbn.learn.mit.network import MITNetwork
from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.report.plots import style
from pgmpy_ldbn.report.plots.names import chosen, name_ticks, names_width

# In the order of BLANK, 0 and 1. They differ in lightness, so they survive a print in grey.
_STATES = {"not observed": "#f0a830", "absent": "#dbe3ea", "present": "#17456b"}


def as_survey(data: Data | Survey, model: Network | None) -> Survey:
    """A table, read as the model reads it."""
    if isinstance(data, Survey):
        return data
    if isinstance(model, LabeledDBN):
        return model.read(data)
    variables = tuple(model.variables) if isinstance(model, MITNetwork) else None
    return read_survey(data, Layout(variables=variables))


def plot_survey(
    data: Data | Survey,
    model: Network | None = None,
    *,
    variables: Iterable[str] | None = None,
    sites: Iterable[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw every record: a row for each variable, and the sites' steps side by side.

    Parameters
    ----------
    data : DataFrame, path, or an estimator's `survey`
    model : optional
        Read the table as this model does. Without it, every column but `site` and `time` is 0/1.
    variables, sites : list of str, optional
        Draw only these, in this order.
    ax : matplotlib Axes, optional
    """
    survey = as_survey(data, model)
    names, places = chosen(variables, survey.variables), chosen(sites, survey.sites, "site")
    panel = {name: i for i, name in enumerate(places)}
    panels = np.array([panel.get(name, -1) for name in survey.sites])
    survey = survey.select(tuple(names)).take(panels[survey.site] >= 0)
    first, steps = survey.step.min(), int(np.ptp(survey.step)) + 1
    if len(names) * len(places) * steps > MAX_CELLS:
        raise ValueError(
            f"{len(names):,} variables at {len(places):,} sites over {steps:,} steps are too many "
            "to draw. Choose fewer with variables= or sites=."
        )
    # Sites stand apart by columns of their own, since a rule between them would hide records.
    gutter = 1 + len(places) * steps // 200
    stride = steps + gutter
    grid = np.full((len(names), len(places) * stride - gutter), BLANK, np.float32)
    grid[:, np.arange(grid.shape[1]) % stride >= steps] = np.nan
    grid[:, panels[survey.site] * stride + survey.step - first] = survey.states.T

    width, site_width = 8.5, names_width(places)
    below = site_width if site_width * len(places) > width else 0.2  # upright, or in one line
    size = width, min(0.2 * len(names), 13)
    ax = style.axes_for(ax, size, margins=(names_width(names) + 0.1, below + 0.6))
    edges = first - 0.5, first - 0.5 + grid.shape[1], len(names) - 0.5, -0.5
    colours = ListedColormap(list(_STATES.values()))
    ax.imshow(grid, colours, vmin=BLANK, vmax=1, aspect="auto", interpolation="none", extent=edges)
    ax.hlines(np.arange(1, len(names)) - 0.5, *edges[:2], "white", lw=min(1.5, 40 / len(names)))
    ax.spines[:].set_visible(False)
    name_ticks(ax.yaxis, names)
    if len(places) == 1:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        style.name_axes(ax, "Step")
    else:
        name_ticks(ax.xaxis, places, edges[0] + stride * np.arange(len(places)) + steps / 2)
        style.name_axes(ax, f"Site, each over {steps:,} steps")
    style.key_above(ax, [Patch(fc=colour, label=word) for word, colour in _STATES.items()][::-1])
    return ax
