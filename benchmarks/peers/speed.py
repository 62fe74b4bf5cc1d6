"""Wall time beside the two fastest DBN learners."""

from multiprocessing import get_context

import numpy as np
import pandas as pd

from benchmarks.papers.page import Section, rows
from benchmarks.peers import cache, plots
from benchmarks.peers.measuring import timed
from benchmarks.peers.plan import OURS, Plan, learn, progress
from benchmarks.peers.rivals import PEERS
from benchmarks.peers.scenarios import Trial, as_table, food_web, warm_up_trial
from benchmarks.peers.scoring import Answer

FASTEST = ("pyAgrum", "PCMCI")


def speed(plan: Plan) -> Section | None:
    trials = {size: food_web(np.random.default_rng(0), size) for size in plan.speed_sizes}
    runs = {name: _timings(plan, name, trials) for name in (OURS, *FASTEST)}
    if missing := [name for name, run in runs.items() if run is None]:
        progress(f"skipped: the cache has no timings of {', '.join(missing)}")
        return None
    seconds, precision = (
        pd.DataFrame({name: {n: run[n][k] for n in run} for name, run in runs.items()}, dtype=float)
        for k in range(2)
    )
    results = {}
    for size, row in seconds.iterrows():
        fastest = row[list(FASTEST)].min()
        lead = f"{'over ' * pd.isna(fastest)}{np.fmin(fastest, plan.time_limit) / row[OURS]:.1f}x"
        results[size] = {
            name: f"{took:.1f} s (AP {precision.at[size, name]:.2f})"
            if pd.notna(took)
            else f"over {plan.time_limit} s"
            for name, took in row.items()
        } | {"fastest peer / ours": lead}
    return Section([rows("variables", results)], plots.race(seconds, plan.time_limit))


def _timings(
    plan: Plan, name: str, trials: dict[int, Trial]
) -> dict[int, tuple[float, float]] | None:
    """Measured afresh if the plan covers the learner, and else the last ones measured."""
    states = np.concatenate([trial.states for trial in trials.values()], axis=None)
    path = cache.place(plan, name, f"speed {plan.time_limit}", states)
    if plan.covers(name):
        run = _time_ours(trials) if name == OURS else _time_peer(name, trials, plan.time_limit)
        cache.save(path, list(run.items()))
    return None if (saved := cache.load(path)) is None else dict(saved)


def _time_ours(trials: dict[int, Trial]) -> dict[int, tuple[float, float]]:
    """Seconds and average precision, by size."""
    learn(as_table(warm_up_trial().states))
    results = {}
    for size, (signs, states) in trials.items():
        progress(f"{OURS}, {size} variables")
        seconds, model = timed(learn, as_table(states))
        results[size] = seconds, Answer.of_model(model).average_precision(signs)
    return results


def _time_peer(name: str, trials: dict[int, Trial], limit: int) -> dict[int, tuple[float, float]]:
    """The same, up to the first size that takes over `limit`. Only a process can be stopped."""
    method, results = PEERS[name].learn, {}
    with get_context("spawn").Pool(1) as pool:
        pool.apply(method, (warm_up_trial().filled(),))
        for size, trial in trials.items():
            progress(f"{name}, {size} variables")
            states = trial.filled()
            run = pool.apply_async(timed, (method, states))
            run.wait(limit)
            if not run.ready():
                break
            seconds, graph = run.get()
            results[size] = seconds, Answer.of_graph(states, graph).average_precision(trial.signs)
    return results
