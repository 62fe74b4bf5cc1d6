"""What changes when one constant of the default method's prior does."""

from unittest.mock import patch

import numpy as np

from benchmarks.papers.page import Section, rows
from benchmarks.peers.accuracy import MEASURES, our_answer
from benchmarks.peers.cells import mean_cell
from benchmarks.peers.plan import Plan, progress
from benchmarks.peers.scenarios import NETWORKS
from pgmpy_ldbn.core.gate import AND
from pgmpy_ldbn.learn.bayesian import prior

SCENARIOS = ("food web, 1 site", "no reciprocity", "logistic")
# Floats, as in the prior: whole numbers would have every kernel compiled again.
ALTERNATIVES = {"RHO": ((1.0, 1.0), (5.0, 2.0)), "LEVELS": (4, 8)}


def sensitivity(plan: Plan) -> Section:
    defaults = {"RHO": prior.RHO[AND], "LEVELS": prior.LEVELS}
    usual = ", ".join(_written(*setting) for setting in defaults.items())
    results = {f"default: {usual}": _row(plan, "")}
    for constant, values in ALTERNATIVES.items():
        for value in (value for value in values if value != defaults[constant]):
            progress(label := _written(constant, value))
            patched = dict.fromkeys(prior.RHO, value) if constant == "RHO" else value
            with patch.object(prior, constant, patched):
                results[label] = _row(plan, f" {constant}={value}")
    return Section(
        [rows(name, {label: row[name] for label, row in results.items()}) for name in MEASURES]
    )


def _written(constant: str, value: object) -> str:
    return f"`{constant} = {value}`"


def _row(plan: Plan, variant: str) -> dict[str, dict[str, str]]:
    """By measure and scenario."""
    row: dict[str, dict[str, str]] = {name: {} for name in MEASURES}
    for scenario in SCENARIOS:
        trials = [NETWORKS[scenario](np.random.default_rng(seed)) for seed in range(plan.repeats)]
        runs = [
            (our_answer(plan, scenario, f"{seed}{variant}", trial), trial.signs)
            for seed, trial in enumerate(trials)
        ]
        for name, measure in MEASURES.items():
            values = [answer and measure(answer, signs) for answer, signs in runs]
            row[name][scenario] = mean_cell(values, 2)
    return row
