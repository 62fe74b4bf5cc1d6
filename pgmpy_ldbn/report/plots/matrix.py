"""The edge-probability matrix."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from pgmpy_ldbn.evaluate.comparison import PAIR, Network
from pgmpy_ldbn.report.plots import style
from pgmpy_ldbn.report.plots.edges import (
    among,
    candidates,
    variables_of,
    weight_name,
    weighted_edges,
)
from pgmpy_ldbn.report.plots.names import chosen, name_ticks, names_width

_MARKERS, _MARKED_FROM = {"+": "+", "-": "_", "?": "."}, 0.1
_SHADES = (style.VERMILION, "white", style.BLUE)


def plot_edge_probabilities(
    network: Network | pd.DataFrame,
    *,
    variables: Iterable[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a cell for each source (row) and target (column), with its likeliest sign and phase.

    Unlike `plot_network`, this shows the doubtful edges that the graph leaves out.

    Parameters
    ----------
    network : model, or DataFrame with the columns source, target and label
        For one phase, give the rows of `edge_probabilities()` that have it.
    variables : list of str, optional
        Draw only these, in this order.
    ax : matplotlib Axes, optional
    """
    names = chosen(variables, variables_of(network))
    edges = among(weighted_edges(candidates(network)), names).drop_duplicates(PAIR)
    rows, columns = (pd.Index(names).get_indexer(edges[end]) for end in PAIR)
    weights, labels = edges["weight"].to_numpy(), edges["label"].to_numpy()
    grid = np.zeros((len(names), len(names)))
    grid[rows, columns] = np.select([labels == "+", labels == "-"], [weights, -weights])
    np.fill_diagonal(grid, np.nan)

    side, beside = np.clip(0.3 * len(names), 2.6, 12), names_width(names)
    ax = style.axes_for(ax, (side, side), margins=(beside + 1.4, beside + 0.4))
    colours = LinearSegmentedColormap.from_list("signs", _SHADES, 255).with_extremes(bad="#d5dbe1")
    image = ax.imshow(grid, colours, vmin=-1, vmax=1, interpolation="none")
    cell = min(side, *style.inches(ax)) * style.POINTS_PER_INCH / len(names)
    for label, marker in _MARKERS.items():
        marked = (labels == label) & (weights >= _MARKED_FROM)
        inks = np.where((weights[marked] > 0.6) & (label != "?"), "white", style.INK).tolist()
        size = min(cell / 2, 9)
        ax.scatter(columns[marked], rows[marked], size**2, inks, marker=marker, linewidths=size / 6)
    borders, ends = np.arange(1, len(names)) - 0.5, (-0.5, len(names) - 0.5)
    for rule in (ax.hlines, ax.vlines):
        rule(borders, *ends, "#e3e7eb", lw=min(0.6, cell / 25))
    ax.set(xlim=ends, ylim=ends[::-1])
    ax.spines[:].set(visible=True, color=style.GREY, linewidth=0.6)
    name_ticks(ax.xaxis, names)
    name_ticks(ax.yaxis, names)
    style.name_axes(ax, "Target", "Source")

    bar = ax.figure.colorbar(image, ax=ax, shrink=min(1, 3 / side), pad=0.02)
    ticks = np.linspace(-1, 1, 5)
    bar.set_ticks(list(ticks), labels=[f"{abs(x):g}" for x in ticks], fontsize=style.FONT_SIZE)
    bar.set_label(f"← harms     {weight_name(network)}     helps →", fontsize=style.FONT_SIZE)
    return ax
