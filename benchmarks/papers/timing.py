"""Speed, on one core: restoration against the papers' program, and two whole fits."""

import math
import os
import platform
from collections.abc import Callable
from functools import partial
from statistics import median
from time import perf_counter
from timeit import repeat
from typing import Any

import mip
import numpy as np
import pandas as pd

from benchmarks.papers.big_m import big_m_program
from benchmarks.papers.complete import web_of_45
from benchmarks.papers.page import Section, rows
from benchmarks.papers.study import STRONG, Study, simulate, with_parameters
from pgmpy_ldbn import LabeledDBN, LabeledDBNEstimator, MITEstimator, k_graph
from pgmpy_ldbn.core.gate import PHASES
from pgmpy_ldbn.learn.cases import Cases
from pgmpy_ldbn.learn.published.contacts import Contacts, restore
from pgmpy_ldbn.learn.restoration.program import Solution
from pgmpy_ldbn.learn.settings import Settings

CAP = 4
CBC_SECONDS = 10


def timing(study: Study) -> Section:
    truth = with_parameters(k_graph(13, CAP, 15, seed=0).model)
    survey = simulate(truth, 1)
    races = pd.DataFrame(_race(truth, survey, target) for target in range(study.repeats(13)))
    ratios = races["big-M"] / races["ours"]
    published, mit = (
        kind(simulate(web_of_45(), sites), covariates=["protected"]).estimate
        for kind, sites in ((LabeledDBNEstimator, 1), (MITEstimator, 10))
    )
    alone = {"n_jobs": 1, "show_progress": False}
    whole_fit = _seconds(published, "published", **alone)
    measured = {
        "big-M program on CBC, median node of 13 variables": f"{races['big-M'].median():.1f} s",
        "our restoration, median node": f"{1000 * races['ours'].median():.2f} ms",
        "ratio of the total times": f"{races['big-M'].sum() / races['ours'].sum():,.0f}",
        "ratio by node: least, median": f"{ratios.min():,.0f}, {ratios.median():,.0f}",
        f"nodes that CBC proved within {CBC_SECONDS} s": f"{races['proved'].sum()} of {len(races)}",
        "nodes where it reached our optimum": f"{races['same'].sum()} of {len(races)}",
        "published fit, 45 variables x 30 steps": f"{whole_fit:.1f} s",
        "MIT, 45 variables x 290 transitions": f"{_seconds(mit, **alone):.1f} s",
        "machine": f"{platform.system()} {platform.machine()}, one of {os.cpu_count()} cores",
    }
    return Section([rows("measure", {name: {"result": text} for name, text in measured.items()})])


def _seconds(function: Callable[..., Any], *arguments: Any, **options: Any) -> float:
    """The median of three runs, so that loading the compiled kernels does not count."""
    return median(repeat(partial(function, *arguments, **options), number=1, repeat=3))


def _race(truth: LabeledDBN, survey: pd.DataFrame, target: int) -> dict[str, Any]:
    """Neither side gets a start. Our time includes building the programs, and CBC's does not."""
    names, settings = tuple(truth.variables), Settings()
    cases, rules = Cases.observed(truth.read(survey)), settings.rules(names, ("survival",), CAP)
    phase, flat_prior = PHASES.index("survival"), np.zeros((len(names), 2))

    def ours() -> Solution:
        node = Contacts.of(
            truth, names, cases, truth.parameters, rules, phase, target, settings.labels
        )
        return restore(node, flat_prior, np.zeros(len(names), np.int64), settings.solver)

    states, protected = survey[list(names)].to_numpy(), survey["protected"].to_numpy()
    program = big_m_program(states, protected, target, STRONG, CAP)
    began = perf_counter()
    proved = program.optimize(max_seconds=CBC_SECONDS) == mip.OptimizationStatus.OPTIMAL
    seconds = perf_counter() - began
    theirs, least = program.objective_value if program.num_solutions else math.inf, ours().cost
    same = math.isclose(theirs, least, abs_tol=1e-4)
    if not same and (proved or theirs < least):
        raise RuntimeError(f"The optima of {names[target]} differ: big-M {theirs}, ours {least}.")
    return {"big-M": seconds, "ours": _seconds(ours), "proved": proved, "same": same}
