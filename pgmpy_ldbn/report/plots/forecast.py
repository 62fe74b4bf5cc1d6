"""Forecasts, with bands."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from scipy.stats import binom

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.data.parsing.names import row_names
from pgmpy_ldbn.data.reshaping.containers import Data
from pgmpy_ldbn.data.survey import BLANK, Survey
from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.model.parameters import check_count
from pgmpy_ldbn.report.plots import style
from pgmpy_ldbn.report.plots.names import chosen, name_ticks, names_width, shortened
from pgmpy_ldbn.report.plots.survey import as_survey

Forecast: TypeAlias = pd.DataFrame | Sequence[pd.DataFrame]

_LANE = 0.76  # the share of a variable's row that runs from 0 to 1
_TAILS = np.array([0.05, 0.95])
_MOST_SCALES = 60  # lanes that are tall enough to mark their 0 and 1


class _Curve(NamedTuple):
    title: str
    steps: pd.Index
    values: Floats  # [(middle, low, high), step, variable]
    band: str = ""  # what it holds, if there is one


def plot_forecast(
    forecast: Forecast | Mapping[str, Forecast],
    data: Data | Survey | None = None,
    model: LabeledDBN | None = None,
    *,
    variables: Iterable[str] | None = None,
    n_sites: int | None = None,
    past: int = 30,
    ax: Axes | None = None,
) -> Axes:
    """Draw each variable's probability of presence in a lane of its own, from 0 to 1.

    Parameters
    ----------
    forecast : DataFrame, list of DataFrames, or {scenario: either}
        A table from `LabeledDBN.forecast` is drawn as the mean of its sites, with its interval
        and any baseline. One from `LabeledDBNInference.forecast` has no band, but a list of those
        is drawn as its mean, in a band that holds its middle 90%.
    data : DataFrame, path, or an estimator's `survey`, optional
        Drawn before the forecast, as the share of its sites in which each variable was found.
    model : LabeledDBN, optional
        Read `data` as this model does. Without `data`, draw the survey that it learned from.
    variables : list of str, optional
        Draw only these, in this order.
    n_sites : int, optional
        Draw as the band the share of this many independent sites that is occupied, 9 times in 10.
        It shows chance alone, and not doubt about the model.
    past : int
        The most steps of the survey to draw.
    ax : matplotlib Axes, optional
    """
    named = forecast if isinstance(forecast, Mapping) else {"": forecast}
    scenarios = dict(zip(shortened(named), map(_frames, named.values()), strict=True))
    first = next(iter(scenarios.values()), [pd.DataFrame()])[0]
    names = chosen(variables, list(first["variable"].unique() if _by_site(first) else first))
    if n_sites is not None:
        check_count(n_sites, "n_sites", 1)
    curves = [c for title, own in scenarios.items() for c in _curves(title, own, names, n_sites)]
    if isinstance(data, LabeledDBN):
        data, model = None, data
    if data is None and model is not None and model.posterior_ is not None:
        data = model.posterior_.survey
    observed = None if data is None else _observed(as_survey(data, model), first, names)

    size = 5.5, np.clip(0.55 * len(names), 2.4, 32)
    ax = style.axes_for(ax, size, margins=(names_width(names) + 0.5, 1))
    floors = np.arange(len(names)) + _LANE / 2
    for floor in floors:
        ax.axhspan(floor - _LANE, floor, fc=style.PALE, lw=0, zorder=0)
    key: list[Line2D | Patch] = []
    if observed is not None:
        observed = observed[observed.index >= -check_count(past, "past")]
        shares = floors - _LANE * observed.to_numpy()
        key += ax.plot(observed.index, shares, ".-", color=style.INK, ms=3, lw=0.6, label="found")[
            :1
        ]
        ax.axvline(0, color=style.GREY, lw=0.6, zorder=1)
    for curve, colour, dash in zip(curves, cycle(style.COLOURS), cycle(style.DASHES)):
        middle, low, high = floors - _LANE * curve.values
        lines = ax.plot(curve.steps, middle, color=colour, ls=dash, lw=1.4, label=curve.title)
        ax.plot(curve.steps[:1], middle[:1], ".", color=colour)
        for bottom, top in zip(low.T, high.T, strict=True):
            ax.fill_between(curve.steps, bottom, top, fc=colour, alpha=0.2, lw=0)
        key += lines[:1] if curve.title else []
    for words in filter(None, dict.fromkeys(curve.band for curve in curves)):
        key.append(
            Patch(fc=style.GREY if curves[1:] else style.BLUE, alpha=0.25, lw=0, label=words)
        )
    if key:
        style.key_above(ax, key)
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.margins(x=0.01)
    ax.spines["left"].set_visible(False)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    name_ticks(ax.yaxis, names)
    style.name_axes(ax, "Step" if observed is None else "Steps after the last survey")
    _draw_scales(ax, floors)
    return ax


def _frames(forecast: Forecast) -> list[pd.DataFrame]:
    frames = list(forecast) if isinstance(forecast, Sequence) else [forecast]
    if not frames or not all(isinstance(frame, pd.DataFrame) and len(frame) for frame in frames):
        raise TypeError("Give a DataFrame from model.forecast or LabeledDBNInference.forecast.")
    if not all(frame.index.equals(frames[0].index) for frame in frames):
        raise ValueError("The forecasts in a list must cover the same slices.")
    return [frame.rename(columns=str) for frame in frames]


def _by_site(frame: pd.DataFrame) -> bool:
    """Whether it is from `LabeledDBN.forecast`."""
    return {"site", "variable", "step", "probability", "last_survey"} <= set(frame.columns)


def _observed(survey: Survey, forecast: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The share of the forecast's sites with each variable, by steps from the forecast's start."""
    survey = survey.select(tuple(chosen(names, survey.variables))).without_blank_rows()
    last = np.full(len(survey.sites), survey.time.max())
    sites, steps = survey.sites, 0
    if _by_site(forecast):
        starts = forecast.groupby(row_names(forecast["site"]))["last_survey"].max()
        sites = sites if "" in starts else (*chosen(starts.index, sites, "site"),)
        last[:] = starts[""] if "" in starts else starts.reindex(survey.sites).fillna(last[0])
        steps = forecast["step"].max()
    begun = pd.Series(survey.step).where(survey.surveyed & (survey.time <= last[survey.site]))
    age = survey.step - begun.groupby(survey.site).transform("max")
    shown = np.isin(survey.sites, sites)[survey.site] & (age <= steps)
    return (
        pd.DataFrame(survey.states).mask(survey.states == BLANK)[shown].groupby(age[shown]).mean()
    )


def _curves(
    title: str, frames: list[pd.DataFrame], names: list[str], n_sites: int | None
) -> list[_Curve]:
    if n_sites and (frames[1:] or _by_site(frames[0])):
        raise ValueError("These forecasts have their own band: leave out n_sites.")
    if not _by_site(frames[0]):
        band = f"90% range for {n_sites:,} sites" if n_sites else "middle 90% of forecasts"
        values = _summary(frames, names, n_sites)
        return [_Curve(title, frames[0].index, values, band * bool(n_sites or frames[1:]))]
    table = pd.concat(frames)
    means = (
        table.drop(columns=["site", "last_survey"]).groupby(["step", "variable"]).mean().unstack()
    )
    values = np.array([_summary([means[end]], names)[0] for end in ("probability", "low", "high")])
    band = "95% interval" + " of a typical site" * (table["site"].nunique() > 1)
    band *= bool((values[1] < values[2]).any())
    if "baseline" not in table or title:
        return [_Curve(title or "forecast", means.index, values, band)]
    baseline = _Curve("baseline", means.index, _summary([means["baseline"]], names))
    return [_Curve("what if", means.index, values, band), baseline]


def _summary(frames: list[pd.DataFrame], names: list[str], n_sites: int | None = None) -> Floats:
    """[(middle, low, high), step, variable]."""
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
