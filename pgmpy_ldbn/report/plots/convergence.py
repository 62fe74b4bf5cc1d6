"""How learning settled."""

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from pgmpy_ldbn.core.posterior import LEAST_SIZE
from pgmpy_ldbn.evaluate.comparison import Network
from pgmpy_ldbn.report.plots import style
from pgmpy_ldbn.report.plots.edges import record_of


def plot_convergence(model: Network, *, ax: Axes | None = None) -> Axes:
    """Draw the least effective sample size of any edge, or the published method's climb."""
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
    sweeps = [stage.sweeps for stage in record.convergence]
    # A model from before effective sizes were kept has only the typical edge's error.
    sizes = [
        stage.effective_size or 0.25 / max(stage.error, 0.01) ** 2 for stage in record.convergence
    ]
    ax.plot(sweeps, sizes, "o-", color=style.BLUE, clip_on=False)
    limit = ax.axhline(LEAST_SIZE, color=style.VERMILION, linestyle=":", lw=1)
    ax.text(
        1.01,
        LEAST_SIZE,
        "target",
        transform=limit.get_transform(),
        color=style.VERMILION,
        va="center",
        fontsize=style.FONT_SIZE,
    )
    ax.set(xlim=(0, 1.1 * sweeps[-1]), ylim=(0, 1.1 * max(*sizes, LEAST_SIZE)))
    style.name_axes(ax, "Sweeps per chain", "Effective draws, worst edge")
    return ax
