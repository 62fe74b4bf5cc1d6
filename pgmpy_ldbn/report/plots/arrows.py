"""Signed arrows, drawn as two collections: a patch for each would be far slower."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.report.plots.routing import TURN_RIGHT
from pgmpy_ldbn.report.plots.style import SIGN_COLOURS, line_width

_ROUND = np.linspace(0, 2 * np.pi, 16, endpoint=False)
# Outlines in points, along the arrow and across it, with the tip at the origin.
_HEADS = {
    "+": np.array([[0, 0], [-9, 4], [-9, -4]]),
    "-": np.array([[0, 5.5], [-2.4, 5.5], [-2.4, -5.5], [0, -5.5]]),
    "?": 3.2 * np.column_stack([np.cos(_ROUND) - 1, np.sin(_ROUND)]),
}
_DASHES = {"+": "solid", "-": (0, (3, 1.2)), "?": (0, (1, 1.2))}


class Arrow(NamedTuple):
    path: Floats  # [point, (x, y)]
    label: str
    weight: float


def draw_arrows(ax: Axes, arrows: Sequence[Arrow], scale: float, thickness: float = 1.0) -> None:
    """`scale` is the points in one unit of the axes. A `thickness` below 1 suits a crowd."""
    shafts, heads = [], []
    for path, label, _ in arrows:
        outline, tip = _HEADS[label] * thickness, path[-1]
        shaft = path[np.hypot(*(path - tip).T) >= -0.8 * outline[:, 0].min()]
        ahead = (tip - shaft[-1]) / np.hypot(*(tip - shaft[-1]))
        shafts.append(np.vstack([shaft[:-1:8], shaft[-1]]))
        heads.append(tip + outline @ np.array([ahead, ahead @ TURN_RIGHT]))
    colours = [SIGN_COLOURS[arrow.label] for arrow in arrows]
    widths = [scale * thickness * line_width(np.nan_to_num(arrow.weight)) for arrow in arrows]
    dashes = [_DASHES[arrow.label] for arrow in arrows]
    if arrows:
        ax.add_collection(LineCollection(shafts, colors=colours, lw=widths, linestyles=dashes))
        ax.add_collection(PolyCollection(heads, facecolors=colours, lw=0, zorder=2))
