"""Signed arrows, drawn as two collections: a patch for each would be far slower."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.report.style import SIGN_COLOURS

_TURN = np.array([[0, -1], [1, 0]])
_ROUND = np.linspace(0, 2 * np.pi, 16, endpoint=False)
# Outlines in points, along the arrow and across it, with the tip at the origin.
_HEADS = {
    "+": np.array([[0, 0], [-9, 4], [-9, -4]]),
    "-": np.array([[0, 5.5], [-2.4, 5.5], [-2.4, -5.5], [0, -5.5]]),
    "?": 3.2 * np.column_stack([np.cos(_ROUND) - 1, np.sin(_ROUND)]),
}
_DASHES = {"+": "solid", "-": (0, (3, 1.2)), "?": (0, (1, 1.2))}
_BEND, _MOST_BEND, _CLEARANCE = 0.14, 55.0, 2.5


class Arrow(NamedTuple):
    path: Floats  # [point, (x, y)]
    label: str
    weight: float


def arc(start: Floats, end: Floats, box: Floats, bend: float = 1.0) -> Floats:
    """A path between the rims of two boxes. It bends right, so the way back has its own."""
    along, chord = np.linspace(0, 1, 161)[:, None], end - start
    aside = chord @ _TURN * bend * min(_BEND, _MOST_BEND / np.hypot(*chord))
    path = start + along * chord + 2 * along * (1 - along) * aside + aside * 4 / np.hypot(*aside)
    outside = [(abs(path - centre) > box / 2 + _CLEARANCE).any(axis=1) for centre in (start, end)]
    return path[outside[0] & outside[1]]


def draw_arrows(ax: Axes, arrows: Sequence[Arrow], scale: float, heft: float = 1.0) -> None:
    """`scale` is the points in one unit of the axes. A `heft` below 1 suits a crowd."""
    shafts, heads = [], []
    for path, label, _ in arrows:
        outline, tip = _HEADS[label] * heft, path[-1]
        shaft = path[np.hypot(*(path - tip).T) >= -0.8 * outline[:, 0].min()]
        ahead = (tip - shaft[-1]) / np.hypot(*(tip - shaft[-1]))
        shafts.append(np.vstack([shaft[:-1:8], shaft[-1]]))
        heads.append(tip + outline @ np.array([ahead, ahead @ _TURN]))
    colours = [SIGN_COLOURS[arrow.label] for arrow in arrows]
    # Squared, so that the widths of 0.5 and 1, between which most edges lie, are far apart.
    widths = [scale * heft * (0.35 + 2 * np.nan_to_num(arrow.weight) ** 2) for arrow in arrows]
    dashes = [_DASHES[arrow.label] for arrow in arrows]
    if arrows:
        ax.add_collection(LineCollection(shafts, colors=colours, lw=widths, linestyles=dashes))
        ax.add_collection(PolyCollection(heads, facecolors=colours, lw=0, zorder=2))
