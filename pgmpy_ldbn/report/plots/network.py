"""The signed network."""

from collections.abc import Iterable, Sequence
from functools import partial
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import FancyBboxPatch, Rectangle

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.evaluate.comparison import PAIR, Network
from pgmpy_ldbn.report.plots import style
from pgmpy_ldbn.report.plots.arrows import Arrow, draw_arrows
from pgmpy_ldbn.report.plots.edges import (
    among,
    has_probabilities,
    variables_of,
    weight_name,
    weighted_edges,
)
from pgmpy_ldbn.report.plots.names import chosen, shortened
from pgmpy_ldbn.report.plots.placement import Band, Levels, levels_of, place_by_level, place_freely
from pgmpy_ldbn.report.plots.routing import route

# Lengths are in points, at the size that the plot asks for.
_GAP = (42, 50)  # between boxes, across and down
_MARGIN = 22
_KEY_ENTRY, _KEY_HEIGHT = 88, 26
_LEVEL_LABEL = 18

_MOST_INCHES = 20
_CROWD = 60  # more arrows than this are drawn thinner


def plot_network(
    network: Network | pd.DataFrame,
    levels: Levels | None = None,
    *,
    variables: Iterable[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw who helps whom (solid arrows) and who harms whom (dashed, ending in a bar).

    A line is the wider, the more probable its edge. An edge that acts in both phases is drawn once.

    Parameters
    ----------
    network : model, or DataFrame with the columns source, target and label
        A table's `probability` or `frequency` column gives the widths.
    levels : {variable: number} or TrophicPrior, optional
        Trophic levels, drawn from the bottom up.
    variables : list of str, optional
        Draw only these, and the edges among them.
    ax : matplotlib Axes, optional
        By default, a new figure of a size that fits.
    """
    names = chosen(variables, variables_of(network))
    edges = among(weighted_edges(network), names)
    sources, targets = (pd.Index(names).get_indexer(edges[end]) for end in PAIR)
    links = np.zeros((len(names), len(names)))
    links[sources, targets] = 1
    if levels is None:
        cells, bands = place_freely(links), list[Band]()
    else:
        cells, bands = place_by_level(links, levels_of(levels, names))

    texts = [_wrapped(name) for name in shortened(names)]
    box = _box_size(texts)
    pitch = box + _GAP
    places = cells * pitch
    paths = route(places, box, sources, targets)
    weighed = has_probabilities(network) or bool((edges["weight"] < 1).any())
    key = _key(edges, weight_name(network) if weighed else None)
    drawn = np.vstack([places - box / 2 - _MARGIN, places + box / 2 + _MARGIN, *paths])
    low, high = drawn.min(axis=0) - 3, drawn.max(axis=0) + 3
    spare = max(0, len(key) * _KEY_ENTRY + _MARGIN - (high - low)[0]) / 2
    low, high = low - (spare + _LEVEL_LABEL * bool(bands), _KEY_HEIGHT), high + np.array([spare, 0])
    ax, scale = _canvas(ax, low, high)
    font = {"fontsize": style.FONT_SIZE * scale, "color": style.INK, "va": "center"}

    for band in bands:
        reach = box[1] / 2 + _MARGIN - 2
        bottom, top = band.first * pitch[1] - reach, band.last * pitch[1] + reach
        size = high[0] - low[0], top - bottom
        ax.add_artist(Rectangle((low[0], bottom), *size, fc=style.PALE, lw=0, zorder=0))
        middle = low[0] + 12, (bottom + top) / 2
        ax.text(*middle, f"Level {band.level:g}", font, rotation=90, ha="center", color=style.GREY)
    # An edge that has to pass behind a box shows faintly through it.
    frame = partial(FancyBboxPatch, fc=(1, 1, 1, 0.85), ec=style.GREY, lw=0.7 * scale, zorder=2.5)
    for (x, y), text in zip(places, texts, strict=True):
        ax.add_artist(frame((x, y) - box / 2, box[0], box[1], "round,pad=0,rounding_size=5"))
        ax.text(x, y, text, font, ha="center", parse_math=False)

    arrows = list(map(Arrow, paths, edges["label"], edges["weight"]))
    left = (low[0] + high[0] - len(key) * _KEY_ENTRY) / 2
    for i, (words, label, weight) in enumerate(key):
        x, y = left + i * _KEY_ENTRY, low[1] + _KEY_HEIGHT / 2
        arrows.append(Arrow(np.linspace((x, y), (x + 28, y)), label, weight))
        ax.text(x + 33, y, words, font)
    draw_arrows(ax, arrows, scale, thickness=1.0 if len(edges) <= _CROWD else 0.75)
    return ax


def _wrapped(name: str) -> str:
    """In short lines, which widen to keep a long genus whole."""
    longest = max(map(len, name.split(" ")))
    return fill(name, min(max(longest, 15), 20))


def _box_size(texts: Sequence[str]) -> Floats:
    """One size for all, which holds the largest name."""
    width = max(style.text_width(line) for text in texts for line in text.split("\n"))
    height = 1.2 * style.FONT_SIZE * max(text.count("\n") + 1 for text in texts)
    return np.array([max(width, 16) + 14, height + 10])


def _key(edges: pd.DataFrame, weight: str | None) -> list[tuple[str, str, float]]:
    """The words, label and weight of each sample arrow."""
    labels = set(edges["label"])
    key = [(word, label, 1.0) for label, word in style.SIGN_WORDS.items() if label in labels]
    if key and weight:
        key += [(f"{weight[:4]}. {value:g}", key[0][1], value) for value in (0.5, 1)]
    return key


def _canvas(ax: Axes | None, low: Floats, high: Floats) -> tuple[Axes, float]:
    """Axes that show these corners, and the points in one of their units."""
    size = (high - low) / style.POINTS_PER_INCH
    ax = style.axes_for(ax, tuple(size * min(1, _MOST_INCHES / size.max())), margins=(0, 0))
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    ax.set_axis_off()
    return ax, float(min(style.inches(ax) / size))
