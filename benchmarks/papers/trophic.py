"""2017, section 6: what trophic levels and known edges are worth, with MIT as the baseline."""

from typing import NamedTuple

import pandas as pd

from benchmarks.papers.page import Section, rows
from benchmarks.papers.plots import along_rankings
from benchmarks.papers.study import (
    MIT,
    POOLED,
    PUBLISHED,
    Study,
    quoted,
    reveal,
    scores,
    simulate,
    with_parameters,
)
from pgmpy_ldbn import TrophicPrior, block_web, k_graph, precision_recall_curve

NOTHING, LEVELS, KNOWN = "no knowledge", "block prior", "20% known"
CAP, LONGEST = 5, 150
DEFAULT_WEBS = 2  # the default method is too slow for all ten
Variant = tuple[str, str]  # a method, and what it is told


class _Results(NamedTuple):
    single: dict[Variant, dict[str, float]]
    cut: dict[Variant, dict[str, float]]
    curves: dict[Variant, pd.DataFrame]


def blocks(study: Study) -> Section:
    webs = [_one_web(study, seed) for seed in range(study.repeats(10))]
    first = webs[: study.repeats(DEFAULT_WEBS)]
    tables = [
        _means(f"single fits, {len(webs)} webs", [web.single for web in webs]),
        _means(f"rankings cut to one size, {len(webs)} webs", [web.cut for web in webs]),
        _means(f"the same on the first {len(first)}", [web.cut for web in first]),
    ]
    curves = {
        key: pd.concat(web.curves[key] for web in webs).groupby(["label", "size"]).mean()
        for key in webs[-1].curves
    }
    return Section(tables, along_rankings(curves, LONGEST))


def _one_web(study: Study, seed: int) -> _Results:
    web, levels = block_web(20, max_indegree=CAP, seed=seed)
    truth = with_parameters(web)
    surveys = simulate(truth, study.repeats(10), seed)
    given: dict[str, dict] = {
        NOTHING: {},
        LEVELS: {"prior": TrophicPrior(levels)},
        KNOWN: {"expert_knowledge": reveal(truth, 0.2, seed)[0]},
    }
    methods = (PUBLISHED, POOLED) if seed < study.repeats(DEFAULT_WEBS) else (PUBLISHED,)
    outcomes = {
        (method, variant): study.learn(method, surveys, max_indegree=CAP, **options)
        for method in methods
        for variant, options in given.items()
    }
    outcomes[MIT, NOTHING] = study.learn(MIT, surveys)
    # As in the paper, the methods meet at the size of the block prior's whole consensus.
    size, results = len(outcomes[PUBLISHED, LEVELS].ranking), _Results({}, {}, {})
    for key, (fits, ranking) in outcomes.items():
        results.single[key] = scores(fits, truth)
        results.cut[key] = scores([ranking.head(size)], truth)
        results.curves[key] = _padded(precision_recall_curve(ranking.head(LONGEST), truth))
    return results


def _padded(curve: pd.DataFrame) -> pd.DataFrame:
    """A short ranking keeps its last scores, so that every web counts at every size."""
    index = pd.MultiIndex.from_product(
        [curve.index.unique("label"), range(LONGEST + 1)], names=curve.index.names
    )
    return curve.reindex(index).groupby("label").ffill()


def _means(heading: str, webs: list[dict[Variant, dict[str, float]]]) -> pd.DataFrame:
    """Over the webs, for the methods that ran on all of them."""
    table = {}
    for key in webs[-1]:
        mean = pd.DataFrame(web[key] for web in webs).mean().to_dict()
        table[": ".join(key)] = mean | {"edges": round(mean["edges"])}
    return rows(heading, table)


def alaska(study: Study) -> Section:
    web, levels = k_graph(13, 4, positive=21, negative=0, levels=5, seed=0)
    truth = with_parameters(web)
    surveys = simulate(truth, study.repeats(10))
    given: dict[str, dict] = {NOTHING: {}, LEVELS: {"prior": TrophicPrior(levels)}}
    table = {MIT: scores([study.learn(MIT, surveys).ranking], truth)}
    for variant, options in given.items():
        every_edge = study.learn(PUBLISHED, surveys, **options).ranking
        table[f"{PUBLISHED}: {variant}"] = scores([every_edge], truth)
    for variant, options in given.items():
        table[f"{POOLED}: {variant}"] = scores(study.learn(POOLED, surveys, **options).fits, truth)
    table |= {
        f"paper: {MIT}": quoted(0.47, 0.33),
        f"paper: {NOTHING}": {"edges": 85} | quoted(0.26, 0.86),
        f"paper: {LEVELS}": {"edges": 35} | quoted(0.49, 0.81),
    }
    return Section([rows("every edge learned", table).drop(columns=["precision -", "recall -"])])
