"""2018, sections 5.3 to 5.6: the whole algorithm, and the consensus of its graphs."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.papers import plots
from benchmarks.papers.page import Section, rows
from benchmarks.papers.study import (
    DEFAULT,
    POOLED,
    PUBLISHED,
    Outcome,
    Pairs,
    Study,
    quoted,
    reveal,
    scores,
    simulate,
    with_parameters,
)
from pgmpy_ldbn import (
    LabeledDBN,
    k_graph,
    precision_recall_curve,
    with_random_strengths,
)
from pgmpy_ldbn.evaluate.comparison import edge_table

TOP, LONGEST = 100, 250


def web_of_45() -> LabeledDBN:
    """The numbers of edges follow from the paper's recalls, which are 44/53 and 31/52."""
    return with_parameters(k_graph(45, 4, 53, 52, seed=0).model)


def _web_of_38() -> LabeledDBN:
    return with_parameters(k_graph(38, 8, 62, 60, seed=0).model)


def _compare(
    study: Study, truth: LabeledDBN, surveys: int, cap: int, **options: Any
) -> dict[str, Outcome]:
    many, few = (simulate(truth, study.repeats(count)) for count in (surveys, 3))
    return {
        PUBLISHED: study.learn(PUBLISHED, many, max_indegree=cap, **options),
        DEFAULT: study.learn(DEFAULT, few, **options),
        POOLED: study.learn(POOLED, many, **options),
    }


@cache
def _fits_of_45(study: Study) -> dict[str, Outcome]:
    return _compare(study, web_of_45(), surveys=40, cap=4)


def _single_fits(
    outcomes: dict[str, Outcome], truth: LabeledDBN, ignore: Pairs = ()
) -> dict[str, dict]:
    return {
        method: {"fits": len(fits)} | scores(fits, truth, ignore)
        for method, (fits, _) in outcomes.items()
    }


def _curves(outcomes: dict[str, Outcome], truth: LabeledDBN, ignore: Pairs = ()) -> dict:
    return {
        (method, ""): precision_recall_curve(ranking, truth, ignore=ignore)
        for method, (_, ranking) in outcomes.items()
    }


def _crossing(curve: pd.DataFrame) -> float:
    """Precision meets recall where as many edges are kept as there are true ones."""
    signed = curve.loc["all"]
    return signed["recall"].loc[: signed["known"].max()].iloc[-1]


def complete(study: Study) -> Section:
    truth, outcomes = web_of_45(), _fits_of_45(study)
    single = _single_fits(outcomes, truth)
    single[PUBLISHED]["rounds"] = np.mean(
        [len(f.learning_.trace) for f in outcomes[PUBLISHED].fits]
    )
    single["paper"] = {"fits": 40, "rounds": 6.4} | quoted(*["< 0.20", "< 0.30"] * 2)
    top = {method: scores([ranking.head(TOP)], truth) for method, (_, ranking) in outcomes.items()}
    top["paper"] = {"edges": TOP} | quoted(0.6567, 0.8302, 0.9394, 0.5962)
    tables = [rows("mean of single fits", single), rows(f"top {TOP} of the ranking", top)]
    return Section(tables, plots.along_rankings(_curves(outcomes, truth), LONGEST))


def knowledge(study: Study) -> Section:
    truth = _web_of_38()
    known, pairs = reveal(truth, 0.7)
    informed = _compare(study, truth, surveys=20, cap=8, expert_knowledge=known)
    curves = _curves(informed, truth, pairs)
    table = _single_fits(informed, truth, pairs)
    for (method, _), curve in curves.items():
        table[method]["curves cross at"] = _crossing(curve)
    return Section([rows("unknown pairs only", table)], plots.along_rankings(curves, TOP))


def strengths(study: Study) -> Section:
    truth = with_random_strengths(_web_of_38(), seed=0)
    outcomes, edges = _compare(study, truth, surveys=20, cap=4), truth.labeled_edges()
    single = _single_fits(outcomes, truth)
    single["paper"] = quoted(0.289, 0.17, 0.2, 0.108)
    crossings: dict[str, dict] = {method: {} for method in outcomes}
    for floor in (0, 0.2, 0.4, 0.6, 0.8):
        weak = edges.loc[edges["strength"] <= floor, ["source", "target"]].to_numpy().tolist()
        for (method, _), curve in _curves(outcomes, truth, weak).items():
            crossings[method][f"rho > {floor}"] = _crossing(curve)
    crossings["paper"] = {"rho > 0": "< 0.50", "rho > 0.8": 0.7}
    tables = [rows("mean of single fits", single), rows("curves cross at", crossings)]
    return Section(tables, plots.along_rankings(_curves(outcomes, truth), LONGEST))


def frequencies(study: Study) -> Section:
    truth, outcomes = web_of_45(), _fits_of_45(study)
    probabilities = edge_table(outcomes[DEFAULT].fits[0].edge_probabilities(), DEFAULT)
    weighted = {
        f"{PUBLISHED}: share of the fits": (outcomes[PUBLISHED].ranking, "frequency"),
        f"{DEFAULT}: probability from one survey": (probabilities, "probability"),
    }
    figure, axes = plots.panels(list(weighted), "edges, best first", "weight")
    table = {}
    for panel, (name, (ranking, weight)) in zip(axes, weighted.items(), strict=True):
        for least in (0.1, 0.2, 0.3, 0.5):
            table[f"{name} >= {least}"] = scores([ranking[ranking[weight] >= least]], truth)
        shown = ranking.head(LONGEST)
        right = np.diff(precision_recall_curve(shown, truth).loc["all", "correct"]) > 0
        for kind, colour, chosen in (("true", "#333333", right), ("false", "#e69f00", ~right)):
            bars = shown[weight][chosen]
            panel.bar(bars.index + 1, bars, width=1, color=colour, label=f"{kind} edge")
    return Section([rows("edges kept", table)], plots.with_legend(figure))
