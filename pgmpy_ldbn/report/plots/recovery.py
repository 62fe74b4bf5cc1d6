"""Precision against recall."""

from collections.abc import Iterable, Mapping
from itertools import cycle
from typing import TypeAlias

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from pgmpy_ldbn.data.parsing.names import as_names
from pgmpy_ldbn.evaluate.comparison import Network, precision_recall, precision_recall_curve
from pgmpy_ldbn.report.plots import style
from pgmpy_ldbn.report.plots.edges import candidates, weighted_edges
from pgmpy_ldbn.report.plots.names import shortened

Learned: TypeAlias = Network | pd.DataFrame

_ROWS = {"all": "signed edges", "+": "helps", "-": "harms", "unsigned": "pairs of any sign"}


def plot_precision_recall(
    learned: Learned | Mapping[str, Learned],
    known: Learned,
    *,
    label: str = "all",
    variables: Iterable[str] | None = None,
    ignore: Iterable[tuple[str, str]] = (),
    ax: Axes | None = None,
) -> Axes:
    """Draw a point for each graph, and a curve where its edges are ranked.

    Parameters
    ----------
    learned : model, table of edges, or {name: either}
        Edges are ranked by their probability or frequency. A table's point is for all its rows.
    known, variables, ignore
        As for `precision_recall`.
    label : {"all", "+", "-", "unsigned"}
        The row of `precision_recall` to draw.
    ax : matplotlib Axes, optional
    """
    if label not in _ROWS:
        raise ValueError(f"label must be one of {tuple(_ROWS)}; got {label!r}.")
    named = learned if isinstance(learned, Mapping) else {"learned graph": learned}
    names, ignored, scores = None if variables is None else as_names(variables), list(ignore), []
    for network in named.values():
        point = precision_recall(network, known, variables=names, ignore=ignored).loc[[label]]
        if not point["known"].any():
            raise ValueError(f"The known network has no edge to recall under label={label!r}.")
        ranking, curve = weighted_edges(candidates(network)), point
        # Among equal weights the order is only alphabetical, and a curve would mean nothing.
        if ranking["weight"].nunique() > 1:
            curves = precision_recall_curve(ranking, known, variables=names, ignore=ignored)
            curve = curves.loc[label]
        scores.append((point, curve))

    ax, key = style.axes_for(ax, (4.2, 3.7), margins=(0.6, 0.5 + 0.2 * len(named))), []
    looks = zip(cycle(style.COLOURS), cycle(style.DASHES), cycle("osD^v"))
    for name, (point, curve) in zip(shortened(named), scores, strict=True):
        colour, dash, mark = next(looks)
        ax.plot("recall", "precision", data=curve, color=colour, ls=dash, drawstyle="steps-pre")
        ax.plot(
            "recall", "precision", mark, data=point, color=colour, ms=8, mec="white", clip_on=False
        )
        words = name if point["learned"].any() else f"{name} (no edges)"
        line = dash if len(curve) > 1 else "none"
        key.append(Line2D([], [], color=colour, ls=line, marker=mark, label=words))
    ax.set(xlim=(0, 1.03), ylim=(0, 1.03))
    ax.grid(color=style.PALE)
    ax.set_axisbelow(True)
    style.name_axes(ax, f"Recall ({_ROWS[label]})", "Precision")
    style.key_above(ax, key)
    return ax
