"""The figures. A method keeps its colour throughout."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.papers.study import DEFAULT, MIT, POOLED, PUBLISHED
from pgmpy_ldbn.core.gate import LABELS

COLOURS = {PUBLISHED: "#0072b2", DEFAULT: "#d55e00", POOLED: "#009e73", MIT: "#cc79a7"}
_DASHES = ("-", "--", ":", "-.")


def panels(titles: Sequence[str], x: str, y: str, columns: int = 2) -> tuple[Figure, list[Axes]]:
    """Panels with shared axes, for values from 0 to 1."""
    rows = len(titles) // columns
    figure = Figure(figsize=(10, 1.2 + 2.7 * rows), layout="constrained")
    axes = list(figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).flat)
    for panel, title in zip(axes, titles, strict=True):
        panel.set(title=title, xlabel=x, ylabel=y, ylim=(-0.03, 1.03))
        panel.label_outer()
        panel.grid(alpha=0.25)
    return figure, axes


def with_legend(figure: Figure) -> Figure:
    handles, names = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, names, loc="outside lower center", ncols=3, frameon=False)
    return figure


def by_configuration(results: pd.DataFrame, y: str, truth: pd.DataFrame | None = None) -> Figure:
    """A panel for each column of `results`, indexed by (method, configuration).

    Where a configuration has several rows, a bar shows their standard deviation.
    """
    figure, axes = panels(list(results.columns), "configuration", y)
    for panel, column in zip(axes, results.columns, strict=True):
        for method, shift in ((PUBLISHED, -0.15), (DEFAULT, 0.15)):
            values = results.loc[method, column].groupby("configuration").agg(["mean", "std"])
            x, colour = values.index + shift, COLOURS[method]
            panel.errorbar(x, values["mean"], values["std"], fmt="o", color=colour, label=method)
        if truth is not None:
            x = truth.index
            panel.hlines(truth[column], x - 0.4, x + 0.4, "black", label="true value")
        panel.set_xticks(values.index)
    return with_legend(figure)


def along_rankings(curves: Mapping[tuple[str, str], pd.DataFrame], longest: int) -> Figure:
    """Precision and recall by label, against the graph's size, for each (method, variant)."""
    views = [(measure, label) for measure in ("precision", "recall") for label in LABELS]
    figure, axes = panels([" ".join(view) for view in views], "edges kept from the ranking", "")
    variants = list(dict.fromkeys(variant for _, variant in curves))
    for panel, (measure, label) in zip(axes, views, strict=True):
        for (method, variant), curve in curves.items():
            panel.plot(
                curve.loc[label, measure].loc[1:longest],
                color=COLOURS[method],
                linestyle=_DASHES[variants.index(variant)],
                label=": ".join(filter(None, (method, variant))),
            )
    return with_legend(figure)
