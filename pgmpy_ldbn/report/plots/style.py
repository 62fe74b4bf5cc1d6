"""What all plots share. It is set on each artist, so matplotlib's settings stay the user's."""

import base64
import io
import re
import warnings
from collections.abc import Callable, Sequence
from math import ceil

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

# Okabe and Ito's colours, which stay distinct under colour blindness.
BLUE, VERMILION, GREEN = "#0072b2", "#d55e00", "#009e73"
COLOURS = (BLUE, VERMILION, GREEN, "#cc79a7", "#e69f00", "#56b4e9")
DASHES = ("-", "--", "-.", ":")
INK, GREY, PALE = "#1f2933", "#6b7580", "#f1f4f6"
SIGN_COLOURS = {"+": BLUE, "-": VERMILION, "?": GREY}
SIGN_WORDS = {"+": "helps", "-": "harms", "?": "affects"}
FONT_SIZE = 9.0
POINTS_PER_INCH = 72

_KEY_SAMPLE = 4 * FONT_SIZE  # points that an entry of a legend takes beside its text
_RANDOM_ID = re.compile(r'(?<=["#])(?:p|m|h|image)[0-9a-f]{10}\b')


class _FittedFigure(Figure):
    """A figure outside pyplot, which takes the size that its plot asks for."""


def axes_for(ax: Axes | None, size: tuple[float, float], margins: tuple[float, float]) -> Axes:
    """The user's axes, or new ones of this width and height, plus margins for labels, in inches."""
    if ax is None:
        # pyplot picks a backend, which a report has no use for.
        from matplotlib import pyplot

        ax = pyplot.figure(FigureClass=_FittedFigure).add_subplot()
    figure = ax.figure
    if isinstance(figure, _FittedFigure) and not ax.has_data():
        width, height = size[0] + margins[0], size[1] + margins[1]
        figure.set_size_inches(width, height)
        figure.set_layout_engine("compressed" if any(margins) else "none")
        # The layout runs only when the figure is drawn, and fonts are chosen before that.
        ax.set_position((0, 0, size[0] / width, size[1] / height))
        ax.set_in_layout(True)
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=FONT_SIZE)
    return ax


def inches(ax: Axes) -> tuple[float, float]:
    """The width and height that the axes have now."""
    box = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    return box.width / ax.figure.dpi, box.height / ax.figure.dpi


def text_width(line: str) -> float:
    """In points, at the usual font size."""
    font = FontProperties(size=FONT_SIZE)
    return text_to_path.get_text_width_height_descent(line, font, ismath=False)[0]


def line_width(probability: float) -> float:
    """In points. Squared, to tell 0.5 from 1, between which most edges lie."""
    return 0.35 + 2 * probability**2


def name_axes(ax: Axes, x: str, y: str = "") -> None:
    ax.set_xlabel(x, fontsize=FONT_SIZE)
    ax.set_ylabel(y, fontsize=FONT_SIZE)


def key_above(ax: Axes, handles: Sequence[Artist]) -> None:
    """A legend where it hides nothing, in as few rows as fit, evenly filled."""
    texts = [str(handle.get_label()) for handle in handles]
    entry = max(map(text_width, texts), default=0) + _KEY_SAMPLE
    rows = ceil(len(texts) / max(1, int(inches(ax)[0] * POINTS_PER_INCH / entry)))
    legend = ax.legend(
        handles,
        texts,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=ceil(len(texts) / rows) if rows else 1,
        frameon=False,
        fontsize=FONT_SIZE,
        borderaxespad=0.2,
        columnspacing=1.2,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)


def as_image(plot: Callable[..., Axes], *args: object, **options: object) -> str:
    """A plot as the address of an image, which holds it whole and cannot run a script."""
    figure, file = _FittedFigure(), io.StringIO()
    with warnings.catch_warnings():
        # A name that the font cannot spell is still whole in the tables.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        plot(*args, ax=figure.add_subplot(), **options)
        figure.savefig(file, format="svg", metadata=dict.fromkeys(("Date", "Creator")))
    # With its random ids numbered, the same model gives the same page.
    seen: dict[str, int] = {}
    svg = _RANDOM_ID.sub(lambda m: f"id{seen.setdefault(m[0], len(seen))}", file.getvalue())
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
