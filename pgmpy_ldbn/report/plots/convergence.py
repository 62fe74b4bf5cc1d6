"""How learning settled."""

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from pgmpy_ldbn.core.posterior import AGREEING_SHARE, MAX_DISAGREEMENT, MAX_ERROR
from pgmpy_ldbn.evaluate.comparison import Network
from pgmpy_ldbn.report.plots import style
from pgmpy_ldbn.report.plots.edges import record_of


def plot_convergence(model: Network, *, ax: Axes | None = None) -> Axes:
    """Draw the sampler's errors against their targets, or the published method's climb."""
    record = record_of(model)
    if record is None or not (record.convergence or record.trace):
        raise ValueError(
            "This model has no record of convergence. Give one that LabeledDBNEstimator learned."
        )
    ax = style.axes_for(ax, (4.6, 2.5), margins=(1.5, 0.7))
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    if not record.convergence:
        ax.plot(range(1, len(record.trace) + 1), record.trace, "o-", color=style.BLUE)
        ax.ticklabel_format(axis="y", useOffset=False)
        style.name_axes(ax, "Round of restoration and estimation", "Log probability")
        return ax
    sweeps, lines = [stage.sweeps for stage in record.convergence], []
    for field, words, target, colour, marker in (
        ("disagreement", "largest gap between chains", MAX_DISAGREEMENT, style.VERMILION, "s"),
        ("error", "Monte Carlo error", MAX_ERROR, style.BLUE, "o"),
    ):
        values = [getattr(stage, field) for stage in record.convergence]
        lines += ax.plot(sweeps, values, marker=marker, color=colour, label=words, clip_on=False)
        limit = ax.axhline(target, color=colour, linestyle=":", lw=1)
        ax.text(
            1.01,
            target,
            f"target for {AGREEING_SHARE:.0%}\nof edges" if field == "disagreement" else "target",
            transform=limit.get_transform(),
            color=colour,
            va="center",
            fontsize=style.FONT_SIZE,
        )
    ax.set(xlim=(0, 1.1 * sweeps[-1]), ylim=(0, 1.1 * max(ax.get_ylim()[1], MAX_DISAGREEMENT)))
    style.name_axes(ax, "Sweeps per chain", "Error in an edge's probability")
    style.key_above(ax, lines)
    return ax
