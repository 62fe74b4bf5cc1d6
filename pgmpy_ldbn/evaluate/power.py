"""How much of a network a survey of a given size would find."""

from collections.abc import Iterable, Mapping
from functools import partial
from itertools import product
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from pgmpy_ldbn.evaluate.comparison import precision_recall
from pgmpy_ldbn.learn.estimator import LabeledDBNEstimator
from pgmpy_ldbn.learn.jobs import run_jobs
from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.model.parameters import check_count


def power_analysis(
    model: LabeledDBN,
    sites: int | Iterable[int],
    steps: int | Iterable[int],
    *,
    repeats: int = 10,
    seed: int | None = 0,
    n_jobs: int = -1,
    show_progress: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """Take a model for the truth, simulate surveys of it, and learn it again from each.

    Parameters
    ----------
    model : LabeledDBN
        Learned, or built by hand with its parameters.
    sites, steps : int or list of int
        Every combination is tried.
    repeats : int
        Surveys of each size.
    seed : int or None
        A size's answer depends on the seed, but not on the other sizes or on `n_jobs`.
    n_jobs : int
        Surveys learned at once, through joblib; -1 uses all cores.
    show_progress : bool
    **options
        Passed to `LabeledDBNEstimator.estimate`, such as the `prior` that the study will have.

    Returns
    -------
    DataFrame
        A row per (sites, steps). `recall` is the mean share of the model's edges found with the
        right sign, and `recall_sd` its spread between surveys. `precision` is the share of all the
        learned edges that are right, and `false_edges` the mean number of the others.
    """
    if not isinstance(model, LabeledDBN):
        raise TypeError(f"power_analysis takes a LabeledDBN; got {type(model).__name__}.")
    model.check_model()
    check_count(repeats, "repeats", 1)
    runs = list(product(_sizes(sites, "sites", 1), _sizes(steps, "steps", 2), range(repeats)))
    entropy = np.random.SeedSequence(seed).entropy
    trials = [
        partial(_trial, model, *run[:2], np.random.SeedSequence(entropy, spawn_key=run), options)
        for run in runs
    ]
    index = pd.MultiIndex.from_tuples(runs, names=["sites", "steps", "repeat"])
    scores = pd.DataFrame(run_jobs(trials, "Surveys", n_jobs, show_progress), index)
    by_size = scores.groupby(["sites", "steps"])
    mean = by_size.mean()
    return mean[["recall"]].assign(
        recall_sd=by_size["recall"].std(),
        precision=mean["correct"] / mean["learned"],
        false_edges=mean["learned"] - mean["correct"],
    )


def simulate_survey(
    model: LabeledDBN,
    sites: int,
    steps: int,
    rng: np.random.Generator,
    do: Mapping[Any, int] | None = None,
) -> pd.DataFrame:
    """What one visit to each site at each step would record, with the model's missed detections."""
    survey = model.simulate(sites, steps, do, include_latents=True, seed=rng, return_format="tidy")
    for name, chance in _imperfect_detection(model).items():
        survey[name] *= rng.random(len(survey)) < chance
    return survey


def _imperfect_detection(model: LabeledDBN) -> dict[str, float]:
    chances = ((name, model.parameters.detection(name)) for name in model.variables)
    return {name: chance for name, chance in chances if chance < 1}


def _trial(
    model: LabeledDBN, sites: int, steps: int, seed: np.random.SeedSequence, options: dict[str, Any]
) -> dict[str, float]:
    survey = simulate_survey(model, sites, steps, np.random.default_rng(seed))
    estimator = LabeledDBNEstimator(
        survey, covariates=model.covariates, detection=_imperfect_detection(model)
    )
    learned = estimator.estimate(n_jobs=1, show_progress=False, **options)
    return dict(precision_recall(learned, model).loc["all"])


def _sizes(given: int | Iterable[int], name: str, least: int) -> list[int]:
    sizes = list(given) if isinstance(given, Iterable) else [given]
    if not sizes or not all(isinstance(size, Integral) and int(size) >= least for size in sizes):
        raise ValueError(f"{name} must be whole numbers, at least {least}; got {given!r}.")
    return sorted(set(map(int, sizes)))
