"""Forecasts, with bands."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import TypeAlias

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from scipy.stats import binom

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.model.parameters import check_count
from pgmpy_ldbn.report.plots import style
from pgmpy_ldbn.report.plots.names import chosen, name_ticks, names_width, shortened

Forecast: TypeAlias = pd.DataFrame | Sequence[pd.DataFrame]

_LANE = 0.76  # the share of a variable's row that runs from 0 to 1
_TAILS = np.array([0.05, 0.95])
_MOST_SCALES = 60  # lanes that are tall enough to mark their 0 and 1


def plot_forecast(
    forecast: Forecast | Mapping[str, Forecast],
    *,
    variables: Iterable[str] | None = None,
    n_sites: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each variable's probability of presence in a lane of its own, from 0 to 1.

    Parameters
    ----------
    forecast : DataFrame, list of DataFrames, or {scenario: either}
        As `LabeledDBNInference.forecast` returns it. A list, such as one forecast for each site,
        is drawn as its mean, in a band that holds its middle 90%.
    variables : list of str, optional
        Draw only these, in this order.
    n_sites : int, optional
        Draw as the band the share of this many independent sites that is occupied, 9 times in 10.
        It shows chance alone, and not doubt about the model.
    ax : matplotlib Axes, optional
    """
    named = forecast if isinstance(forecast, Mapping) else {"": forecast}
    scenarios = {str(title): _frames(given) for title, given in named.items()}
    frames = [frame for group in scenarios.values() for frame in group]
    names = chosen(variables, list(frames[0].columns) if frames else [])
    if n_sites is not None:
        check_count(n_sites, "n_sites", 1)
    if n_sites and len(frames) > len(scenarios):
        raise ValueError("A list of forecasts has its own band: leave out n_sites.")
    summaries = [_summary(group, names, n_sites) for group in scenarios.values()]

    size = 5.5, np.clip(0.55 * len(names), 2.4, 32)
    ax = style.axes_for(ax, size, margins=(names_width(names) + 0.5, 1))
    floors = np.arange(len(names)) + _LANE / 2
    for floor in floors:
        ax.axhspan(floor - _LANE, floor, fc=style.PALE, lw=0, zorder=0)
    key: list[Line2D | Patch] = []
    looks = zip(cycle(style.COLOURS), cycle(style.DASHES))
    for title, group, summary, (colour, dash) in zip(
        shortened(scenarios), scenarios.values(), summaries, looks, strict=False
    ):
        slices, (middle, low, high) = group[0].index, floors - _LANE * summary
        lines = ax.plot(slices, middle, color=colour, ls=dash, lw=1.4, label=title)
        ax.plot(slices[:1], middle[:1], ".", color=colour)
        for bottom, top in zip(low.T, high.T, strict=True):
            ax.fill_between(slices, bottom, top, fc=colour, alpha=0.2, lw=0)
        key += lines[:1] if title else []
    if n_sites or len(frames) > len(scenarios):
        words = f"90% range for {n_sites:,} sites" if n_sites else "middle 90% of forecasts"
        key.append(Patch(fc=style.GREY if key else style.BLUE, alpha=0.25, lw=0, label=words))
    if key:
        style.key_above(ax, key)
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.margins(x=0.01)
    ax.spines["left"].set_visible(False)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    name_ticks(ax.yaxis, names)
    style.name_axes(ax, "Step")
    _draw_scales(ax, floors)
    return ax


def _frames(forecast: Forecast) -> list[pd.DataFrame]:
    frames = list(forecast) if isinstance(forecast, Sequence) else [forecast]
    if not frames or not all(isinstance(frame, pd.DataFrame) and len(frame) for frame in frames):
        raise TypeError("Give a DataFrame from LabeledDBNInference.forecast, or a list of them.")
    if not all(frame.index.equals(frames[0].index) for frame in frames):
        raise ValueError("The forecasts in a list must cover the same slices.")
    return [frame.rename(columns=str) for frame in frames]


def _summary(frames: list[pd.DataFrame], names: list[str], n_sites: int | None) -> Floats:
    """[(middle, low, high), slice, variable]."""
    tables = [frame[chosen(names, list(frame.columns))] for frame in frames]
    chances = np.array([table.apply(pd.to_numeric, errors="coerce") for table in tables], float)
    # Inference may round a certainty to just beyond 1.
    valid = (abs(chances - 0.5) < 0.5 + 1e-6).all(axis=(0, 1))
    if not valid.all():
        name = names[valid.argmin()]
        raise ValueError(f"The forecast of {name!r} must hold numbers from 0 to 1.")
    middle = chances.mean(axis=0).clip(0, 1)
    if n_sites:
        return np.array([middle, *binom.ppf(_TAILS[:, None, None], n_sites, middle) / n_sites])
    return np.array([middle, *np.quantile(chances, _TAILS, axis=0)])


def _draw_scales(ax: Axes, floors: Floats) -> None:
    scale = ax.secondary_yaxis("right")
    marked = floors if len(floors) <= _MOST_SCALES else floors[:0]
    labels = ["0"] * len(marked) + ["1"] * len(marked)
    scale.set_yticks([*marked, *marked - _LANE], labels, fontsize=7, color=style.GREY)
    scale.tick_params(length=0)
    scale.spines[:].set_visible(False)
    scale.set_ylabel("Probability of presence, from 0 to 1", fontsize=style.FONT_SIZE)
