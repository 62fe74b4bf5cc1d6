"""What explains each variable."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from pgmpy_ldbn.evaluate.variation import SOURCES, UNEXPLAINED, explained_variation
from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.report.plots import style
from pgmpy_ldbn.report.plots.names import chosen, name_ticks, names_width

# Okabe and Ito's again. A source has the same colour in every plot, and edges the darkest.
_SHADES = ("#56b4e9", style.GREEN, "#f0e442", "#e69f00", "#cc79a7", style.BLUE, style.INK)
_COLOURS = dict(zip(SOURCES, _SHADES, strict=True)) | {UNEXPLAINED: "#e6eaee"}


def plot_explained_variation(
    model: LabeledDBN | pd.DataFrame,
    *,
    variables: Iterable[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a bar for each variable, split by what explains it. The best explained come first.

    Parameters
    ----------
    model : LabeledDBN, or the table that `explained_variation` returns
    variables : list of str, optional
        Draw only these, in this order.
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> shares = pd.DataFrame({"site": 0.3, "edges": 0.1, "unexplained": 0.6}, ["kelp"])
    >>> ax = plot_explained_variation(shares, ax=Figure().add_subplot())
    """
    table = model if isinstance(model, pd.DataFrame) else explained_variation(model)
    if UNEXPLAINED not in table:
        raise ValueError("Give a learned model, or the table that explained_variation() returns.")
    names = chosen(variables, best_explained(table))
    table = table.loc[names].fillna(0)

    size = 6.5, float(np.clip(0.24 * len(names), 0.5, max(9, min(0.13 * len(names), 26))))
    ax = style.axes_for(ax, size, margins=(names_width(names) + 0.3, 1.0))
    places, left, key = np.arange(len(names)), np.zeros(len(names)), []
    for source, shares in table.items():
        colour = _COLOURS.get(source, style.GREY)
        ax.barh(places, shares, 0.8, left, color=colour, linewidth=0)
        key.append(Patch(fc=colour, label=source))
        left = left + shares.to_numpy()
    ax.set(xlim=(0, 1), ylim=(len(names) - 0.5, -0.5))
    ax.spines["left"].set_visible(False)
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    name_ticks(ax.yaxis, names)
    style.name_axes(ax, "Share of the variation in the next state")
    style.key_above(ax, key)
    return ax


def best_explained(table: pd.DataFrame) -> list[str]:
    return list(table[UNEXPLAINED].sort_values(kind="stable").index)
