"""The paths of edges between boxes. Lengths are in points."""

import numpy as np
from scipy.spatial import KDTree

from pgmpy_ldbn._arrays import Floats, Ints

TURN_RIGHT = np.array([[0, -1], [1, 0]])

_ALONG = np.linspace(0, 1, 161)[:, None]
# Best first. All bend right, so that the way back has a path of its own.
_BENDS = np.array([1, 0.2, 2, 3, 4, 5.5])
_CURVE, _MOST_CURVE, _OFFSET, _CLEARANCE, _HEAD_ROOM = 0.12, 26.0, 4.5, 4.0, 12.0


def route(places: Floats, box: Floats, sources: Ints, targets: Ints) -> list[Floats]:
    """[edge][point, (x, y)]: arcs from rim to rim, which avoid boxes and earlier arcs' ends."""
    boxes, paths, ends = KDTree(places / (box / 2 + _CLEARANCE)), [], np.empty((0, 2))
    for source, target in zip(sources, targets, strict=True):
        arcs = _arcs(places[source], places[target])
        distance, nearest = boxes.query(arcs / (box / 2 + _CLEARANCE), p=np.inf)
        own = (distance < 1) & np.isin(nearest, (source, target))
        options = [arc[~inside] for arc, inside in zip(arcs, own, strict=True)]
        tips = np.array([option[[0, -1]] for option in options])
        apart = np.linalg.norm(tips[:, :, None] - ends, axis=-1)
        crowding = (1 - apart / _HEAD_ROOM).clip(min=0).sum(axis=(1, 2))
        hidden = ((distance < 1) & ~own).mean(axis=1)
        best = np.argmin(60 * hidden + 2 * crowding + 0.25 * np.arange(len(arcs)))
        paths.append(options[best])
        ends = np.vstack([ends, tips[best]])
    return paths


def _arcs(start: Floats, end: Floats) -> Floats:
    """[bend, point, (x, y)]."""
    chord = end - start
    length = np.hypot(*chord)
    bulge = 2 * _ALONG * (1 - _ALONG) * min(_CURVE * length, _MOST_CURVE)
    aside = _BENDS[:, None, None] * bulge + _OFFSET
    return start + _ALONG * chord + aside * (chord @ TURN_RIGHT) / length
