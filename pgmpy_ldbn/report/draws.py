"""The posterior's draws, for ArviZ."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from pgmpy_ldbn.core.gate import LABELS, PHASES
from pgmpy_ldbn.model.network import LabeledDBN

if TYPE_CHECKING:
    import xarray


def to_arviz(model: LabeledDBN) -> xarray.Dataset:
    """The draws by chain, as `arviz.summary`, `arviz.plot_trace` and the rest take them.

    They are the 80 or so that the model keeps. `learning_.convergence` reads every sweep, so its
    effective sizes are larger than ArviZ finds here.

    Parameters
    ----------
    model : LabeledDBN
        Learned by the default method, and not edited since.

    Returns
    -------
    xarray.Dataset
        By `chain` and `draw`: `edge_count`; `present` (0 or 1) and `effect` for each `edge` that
        some draw has; and each `variable`'s `detection`, and its `leak` in each `phase`. That is
        the leak with no context, which the CPDs include.

    Examples
    --------
    >>> import pandas as pd
    >>> from pgmpy_ldbn import LabeledDBNEstimator
    >>> states = np.random.default_rng(0).integers(0, 2, (200, 2))
    >>> states[1:, 1] = states[:-1, 0]  # b follows a
    >>> estimator = LabeledDBNEstimator(pd.DataFrame(states, columns=["a", "b"]))
    >>> draws = to_arviz(estimator.estimate(show_progress=False))
    >>> float(draws.present.sel(edge="a + b (appearance)").mean())
    1.0
    """
    posterior = model.posterior_ if isinstance(model, LabeledDBN) else None
    if posterior is None or len(posterior.chains) < 2:
        raise ValueError(
            "Only a model with a sampled posterior has draws: one that the default method learned, "
            "and that was not edited since."
        )
    try:
        import xarray
    except ImportError as error:
        raise ImportError("to_arviz needs ArviZ: pip install arviz") from error

    names, draws, count = posterior.variables, posterior.draws, len(posterior.variables)
    keys, effect = posterior.by_edge(lambda draw: draw.effects, np.nan)
    edges = [
        f"{names[source]} {LABELS[label]} {names[target]} ({PHASES[phase]})"
        for phase, target, source, label in np.transpose(
            np.unravel_index(keys, (2, count, count, 2))
        )
    ]
    tables = {
        "edge_count": ((), np.isfinite(effect).sum(axis=1)),
        "present": (("edge",), np.isfinite(effect) * 1),
        "effect": (("edge",), np.nan_to_num(effect)),
        "leak": (("variable", "phase"), np.array([draw.dynamics.leak[:count] for draw in draws])),
        "detection": (("variable",), np.array([draw.detection for draw in draws])),
    }
    shape = len(posterior.chains), len(posterior.chains[0])
    return xarray.Dataset(
        {
            name: (("chain", "draw", *axes), values.reshape(*shape, *values.shape[1:]))
            for name, (axes, values) in tables.items()
        },
        {"chain": range(shape[0]), "draw": range(shape[1]), "edge": edges}
        | {"variable": list(names), "phase": list(PHASES)},
    )
