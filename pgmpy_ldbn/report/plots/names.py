"""Users' names in a plot: short, distinct, and never read as mathematics."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import ceil

import numpy as np
from matplotlib.axis import Axis

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.data.hints import name_hint
from pgmpy_ldbn.data.parsing.names import as_names
from pgmpy_ldbn.report.plots.style import FONT_SIZE, POINTS_PER_INCH, inches, text_width

_LONGEST, _SMALLEST_FONT = 40, 4.0


def shortened(names: Iterable[object]) -> list[str]:
    """Long names lose their middle, since lineages differ at the end. Twins get a number."""
    head, short = _LONGEST // 3, []
    for name in names:
        text = "".join(c if c.isprintable() else " " for c in str(name))
        if len(text) > _LONGEST:
            text = f"{text[:head]}…{text[head + 1 - _LONGEST :]}"
        short.append(text)
    counts, seen = Counter(short), Counter[str]()
    for i, text in enumerate(short):
        if counts[text] > 1:
            seen[text] += 1
            short[i] = f"{text} ({seen[text]})"
    return short


def chosen(wanted: Iterable[str] | None, known: Sequence[str], noun: str = "variable") -> list[str]:
    """The names that a user asked for, in their order, or else all of them."""
    names = list(dict.fromkeys(known if wanted is None else as_names(wanted)))
    if not names:
        raise ValueError(f"There is nothing to draw: give at least one {noun}.")
    if unknown := sorted(set(names) - set(known)):
        raise ValueError(f"There is no {noun} {unknown[0]!r}. {name_hint(unknown[0], known)}")
    return names


def names_width(names: Sequence[str]) -> float:
    """Inches for the longest name, with a little space beside it."""
    return 0.1 + text_width(max(shortened(names), key=len)) / POINTS_PER_INCH


def name_ticks(axis: Axis, names: Sequence[str], places: Floats | None = None) -> None:
    """Name evenly spaced rows or columns, in a font that fits. If none does, name every n-th."""
    across = axis is axis.axes.xaxis
    room = inches(axis.axes)[not across] * POINTS_PER_INCH / len(names)
    every, labels = ceil(_SMALLEST_FONT / room), shortened(names)
    size = min(FONT_SIZE, room * every)
    upright = across and names_width(names) * POINTS_PER_INCH > room
    axis.set_ticks(
        (np.arange(len(names)) if places is None else places)[::every],
        labels[::every],
        fontsize=size,
        rotation=90 * upright,
        parse_math=False,
    )
    axis.set_tick_params(length=0)
