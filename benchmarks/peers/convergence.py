"""How the sampler fares on the real surveys, and how much its answer depends on the seed."""

from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.papers.page import Section, rows
from benchmarks.peers.cache import recall
from benchmarks.peers.cells import PENDING, shortfall
from benchmarks.peers.measuring import timed
from benchmarks.peers.plan import OURS, Plan, learn, progress
from benchmarks.peers.scenarios import as_table, warm_up_trial
from benchmarks.peers.scoring import Answer
from benchmarks.peers.surveys import real_surveys, surveyed_table
from pgmpy_ldbn._arrays import Floats

COLUMNS = (
    "seconds",
    "sweeps",
    "converged",
    "largest R-hat",
    "smallest effective size",
    "edges",
    "response",
    "largest difference between seeds",
)


def convergence(plan: Plan) -> Section:
    results = {}
    for name, states in real_surveys(plan).items():
        fits = [
            recall(plan, OURS, name, f"fit {seed}", states, partial(_fit, name, states, seed))
            for seed in range(plan.repeats)
        ]
        made = pd.DataFrame([fit for fit in fits if fit is not None])
        cells = _summary(made, plan.repeats) if len(made) else [PENDING] * len(COLUMNS)
        results[name] = dict(zip(COLUMNS, cells, strict=True))
    return Section([rows("survey", results)])


@cache
def _warm_up() -> None:
    learn(as_table(warm_up_trial().states))


def _fit(name: str, states: Floats, seed: int) -> dict[str, Any]:
    _warm_up()
    seconds, model = timed(partial(learn, surveyed_table(states), seed=seed))
    progress(f"{name}, seed {seed}: {seconds:.1f} s")
    last, answer = model.learning_.convergence[-1], Answer.of_model(model)
    return {
        "seconds": seconds,
        "sweeps": int(last.sweeps),
        "converged": bool(last.converged),
        "r_hat": float(last.r_hat or np.nan),
        "effective_size": float(last.effective_size or np.nan),
        "edges": int(answer.chosen.sum()),
        "response": "logistic" if model.response.join == "logistic" else "gate",
        "probabilities": answer.rank.tolist(),
    }


def _summary(fits: pd.DataFrame, wanted: int) -> list[str]:
    def span(values: pd.Series) -> str:
        return " to ".join(dict.fromkeys(f"{end:,.0f}" for end in (values.min(), values.max())))

    def figure(value: float, digits: int) -> str:
        return "" if np.isnan(value) else f"{value:.{digits}f}"

    difference = np.ptp(fits.probabilities.tolist(), axis=0).max() if len(fits) > 1 else np.nan
    return [
        span(fits.seconds) + shortfall(len(fits), wanted),
        span(fits.sweeps),
        f"{fits.converged.sum()} of {len(fits)}",
        figure(fits.r_hat.max(), 2),
        figure(fits.effective_size.min(), 0),
        span(fits.edges),
        " or ".join(sorted(set(fits.response))),
        figure(difference, 2),
    ]
