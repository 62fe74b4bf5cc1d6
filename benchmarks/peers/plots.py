"""The figures. A learner keeps its colour and its marker throughout."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, StrMethodFormatter

from benchmarks.papers.plots import COLOURS, with_legend
from benchmarks.papers.study import DEFAULT
from benchmarks.peers.plan import OURS
from benchmarks.peers.rivals import PEERS

_PEER_COLOURS = ("#0072b2", "#56b4e9", "#cc79a7", "#009e73", "#7a5195", "#333333", "#999999")
STYLES = {OURS: {"color": COLOURS[DEFAULT], "marker": "o", "markersize": 9}} | {
    name: {"color": colour, "marker": marker, "markersize": 5}
    for name, colour, marker in zip(PEERS, _PEER_COLOURS, "ssDPXdd", strict=True)
}


def by_scenario(means: Mapping[str, pd.DataFrame]) -> Figure:
    """A panel for each measure, a row for each scenario, and a mark for each learner."""
    figure = Figure(figsize=(10, 5.5), layout="constrained")
    axes = figure.subplots(1, len(means), sharey=True)
    for panel, (measure, table) in zip(axes, means.items(), strict=True):
        positions = np.arange(len(table))
        for name, shift in zip(table, np.linspace(-0.3, 0.3, table.shape[1]), strict=True):
            panel.plot(table[name], positions + shift, linestyle="", label=name, **STYLES[name])
        panel.hlines(positions[1:] - 0.5, 0, 1.03, "0.8", linewidth=0.8)
        panel.set(xlabel=measure, xlim=(0, 1.03), ylim=(len(table) - 0.5, -0.5))
        panel.set_yticks(positions, table.index)
        panel.grid(axis="x", alpha=0.25)
    return with_legend(figure)


def race(seconds: pd.DataFrame, limit: float) -> Figure:
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    panel = figure.subplots()
    for name in seconds:
        panel.plot(seconds[name], label=name, **STYLES[name])
    panel.axhline(limit, color="0.5", linestyle=":", label="the peers' time limit")
    _log_axes(panel, seconds.index, "variables", "seconds")
    return with_legend(figure)


def growth(series: Mapping[str, pd.DataFrame], measures: list[str]) -> Figure:
    """A column for each dimension that grows, and a row for each measure."""
    figure = Figure(figsize=(10, 5.5), layout="constrained")
    columns = figure.subplots(len(measures), len(series), sharey="row").T
    for column, (along, table) in zip(columns, series.items(), strict=True):
        for panel, measure in zip(column, measures, strict=True):
            panel.plot(table[along], table[measure], **STYLES[OURS])
            _log_axes(panel, table[along], along, measure)
    return figure


def _log_axes(panel: Axes, sizes: Iterable[int], x: str, y: str) -> None:
    panel.set(xscale="log", yscale="log", xlabel=x, ylabel=y, xticks=list(sizes))
    panel.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    for axis in (panel.xaxis, panel.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    panel.minorticks_off()
    panel.grid(alpha=0.25)
