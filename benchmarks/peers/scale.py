"""How time and memory grow with the variables, and with the transitions."""

import numpy as np
import pandas as pd

from benchmarks.papers.page import Section
from benchmarks.peers import plots
from benchmarks.peers.measuring import in_fresh_process, peak_megabytes, timed
from benchmarks.peers.plan import Plan, learn, progress
from benchmarks.peers.scenarios import Trial, as_table, food_web, warm_up_trial
from benchmarks.peers.scoring import Answer


def scale(plan: Plan) -> Section:
    series = {
        "variables": _series([(size, 20, 50) for size in plan.variables]),
        "transitions": _series([(30, count // 100, 101) for count in plan.transitions]),
    }
    tables = [_with_growth(table, along) for along, table in series.items()]
    return Section(tables, plots.growth(series, ["seconds", "peak MB"]))


def _series(shapes: list[tuple[int, int, int]]) -> pd.DataFrame:
    results = []
    for size, sites, steps in shapes:
        progress(f"{size} variables, {sites} sites, {steps} steps")
        trial = food_web(np.random.default_rng(0), size, sites, steps)
        shape = {"variables": size, "transitions": sites * (steps - 1)}
        results.append(shape | in_fresh_process(_measure, trial))
    return pd.DataFrame(results)


def _measure(trial: Trial) -> dict[str, float]:
    learn(as_table(warm_up_trial().states))
    idle = peak_megabytes()
    seconds, model = timed(learn, as_table(trial.states))
    usage = {"seconds": seconds, "peak MB": peak_megabytes(), "MB before": idle}
    return usage | {"AP": Answer.of_model(model).average_precision(trial.signs)}


def _with_growth(table: pd.DataFrame, along: str) -> pd.DataFrame:
    exponent = np.log(table["seconds"]).diff() / np.log(table[along]).diff()
    whole = {column: table[column].round().astype("Int64") for column in ("peak MB", "MB before")}
    return table.assign(**whole, **{"time exponent": exponent})
