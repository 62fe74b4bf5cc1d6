"""The design that all the experiments share: the surveys, the fits, and their scores."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import permutations, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from pgmpy_ldbn import (
    Consensus,
    Knowledge,
    LabeledDBN,
    LabeledDBNEstimator,
    MITEstimator,
    precision_recall,
)
from pgmpy_ldbn.core.gate import LABELS
from pgmpy_ldbn.evaluate.comparison import Network

STEPS, UNPROTECTED_STEPS = 30, 12
PARAMETERS = ("epsilon", "rho_plus", "rho_minus", "mu")
CONFIGURATIONS = {  # table 1 of the 2018 paper
    number: dict(zip(PARAMETERS, values, strict=True))
    for number, values in enumerate(product((0.2, 0.8), repeat=4), start=1)
}
STRONG = CONFIGURATIONS[16]
SCORES = [f"{measure} {label}" for label in LABELS for measure in ("precision", "recall")]
PUBLISHED, DEFAULT, POOLED, MIT = "published", "default", "default, pooled", "MIT"
Pairs = Iterable[tuple[str, str]]


class Outcome(NamedTuple):
    """What one method made of a set of surveys."""

    fits: list[Any]
    ranking: pd.DataFrame  # edges, best first


@dataclass(frozen=True)
class Study:
    quick: bool
    jobs: int

    def repeats(self, full: int) -> int:
        return (2 if full >= 10 else 1) if self.quick else full

    def each(self, function: Callable[..., Any], surveys: pd.DataFrame, **options: Any) -> list:
        """Apply a function to each site's survey."""
        sites = surveys.groupby("site")
        return Parallel(self.jobs)(delayed(function)(survey, **options) for _, survey in sites)

    def learn(self, method: str, surveys: pd.DataFrame, **options: Any) -> Outcome:
        """A fit per survey and their consensus; or, if POOLED, one fit and its probabilities."""
        kind = MITEstimator if method == MIT else LabeledDBNEstimator
        estimator = kind(surveys, covariates=["protected"])
        options |= {"n_jobs": self.jobs, "show_progress": False}
        if method == POOLED:
            model = estimator.estimate(**options)
            return Outcome([model], model.edge_probabilities())
        if method == PUBLISHED:
            options["method"] = "published"
        consensus = Consensus.by_site(estimator, **options)
        return Outcome(consensus.models, consensus.edge_frequencies())


def with_parameters(web: LabeledDBN, parameters: Mapping[str, float] = STRONG) -> LabeledDBN:
    model = web.copy()
    model.add_covariate("protected")
    return model.set_parameters(**parameters)


def simulate(model: LabeledDBN, count: int, seed: int = 0) -> pd.DataFrame:
    """`count` surveys, one to a site. A smaller count gives the first of the same surveys."""
    protection = {("protected", t): int(t >= UNPROTECTED_STEPS) for t in range(STEPS)}
    return model.simulate(count, STEPS, do=protection, seed=seed, return_format="tidy")


def reveal(truth: LabeledDBN, share: float, seed: int = 0) -> tuple[Knowledge, Pairs]:
    """Knowledge of this share of the edges, and of the pairs without one; and those pairs."""
    rng = np.random.default_rng(seed)
    edges = {(edge.source, edge.target): edge.label for edge in truth.labeled_edges().itertuples()}
    others = [pair for pair in permutations(truth.variables, 2) if pair not in edges]
    linked, unlinked = (
        [pairs[i] for i in rng.permutation(len(pairs))[: round(share * len(pairs))]]
        for pairs in (list(edges), others)
    )
    required = [(*pair, edges[pair]) for pair in linked]
    return Knowledge(required=required, forbidden=unlinked), linked + unlinked


def scores(
    graphs: Iterable[Network | pd.DataFrame], truth: LabeledDBN, ignore: Pairs = ()
) -> dict[str, Any]:
    """The means over `graphs`. A precision counts only where an edge of its label was learned."""
    known = truth.labeled_edges()
    tables = pd.concat(precision_recall(graph, known, ignore=ignore) for graph in graphs)
    mean = tables.groupby("label").mean()
    by_label = {name: mean.at[name[-1], name[:-2]] for name in SCORES}
    return {"edges": round(mean.at["all", "learned"])} | by_label


def quoted(*values: float | str) -> dict[str, Any]:
    """A paper's figures, in the order of SCORES."""
    return dict(zip(SCORES, values, strict=False))
