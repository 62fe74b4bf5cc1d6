"""The time that each feature takes, from Python and from the command line."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.papers.page import Section, rows
from benchmarks.peers.measuring import timed
from benchmarks.peers.plan import Plan, learn, progress
from benchmarks.peers.scenarios import Trial, as_table, food_web, warm_up_trial, with_blanks
from pgmpy_ldbn import (
    LabeledDBN,
    LabeledDBNEstimator,
    LabeledDBNInference,
    MITEstimator,
    read_table,
)

STEPS = 50
EXAMPLE = Path(__file__).parents[2] / "examples" / "kelp_forest.csv"
LDBN = Path(sys.executable).with_name("ldbn")
COMMANDS = {
    '`python -c "import pgmpy.models"`': [sys.executable, "-c", "import pgmpy.models"],
    "`ldbn --help`": [LDBN, "--help"],
    "`ldbn learn` on the example": [LDBN, "learn", EXAMPLE, "--covariate", "protected"],
}


def features(plan: Plan) -> Section:
    _time_calls(warm_up_trial())
    seconds = {}
    for size, sites in plan.feature_sizes:
        progress(heading := f"{size} variables, {sites} sites")
        seconds[heading] = _time_calls(food_web(np.random.default_rng(0), size, sites, STEPS))
    calls = pd.DataFrame(seconds).map("{:.3f}".format).reset_index(names="seconds")
    commands = {name: {"seconds": _time_command(line)} for name, line in COMMANDS.items()}
    return Section([calls, rows("command", commands)])


def _time_calls(trial: Trial) -> dict[str, float]:
    table, seconds = as_table(trial.states), {}
    holed = as_table(with_blanks(np.random.default_rng(0), trial.states, 0.1))
    first, last = table.columns[[0, -1]]
    seconds["learn, default method"], model = timed(learn, table)
    with TemporaryDirectory() as folder:
        survey, saved = Path(folder, "survey.csv"), Path(folder, "model.json")
        table.astype(int).to_csv(survey)
        calls: dict[str, Callable[[], object]] = {
            "learn, published method": partial(learn, table, "published"),
            "learn, MIT": lambda: MITEstimator(table).estimate(show_progress=False),
            "read and check a CSV file": lambda: LabeledDBNEstimator(read_table(survey)),
            "fit": partial(LabeledDBN(model.labeled_edges(), variables=model.variables).fit, table),
            "simulate": partial(model.simulate, *trial.states.shape[:2], seed=0),
            "predict": partial(model.predict_proba, table),
            "forecast": partial(model.forecast, table, 5),
            "impute": partial(model.impute, holed),
            "query": lambda: LabeledDBNInference(model).query([(last, 5)], {(first, 0): 1}),
            "save": partial(model.save, saved),
            "load": partial(LabeledDBN.load, saved),
        }
        return seconds | {name: timed(call)[0] for name, call in calls.items()}


def _time_command(line: list[str | Path]) -> float:
    """The better of two runs, since the first may have to fill caches."""
    run = partial(subprocess.run, line, check=True, capture_output=True)
    return min(timed(run)[0] for _ in range(2))
