"""The learner as a scikit-learn estimator, in the manner of `pgmpy.causal_discovery`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from inspect import signature
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd
from pgmpy.causal_discovery import ExpertKnowledge
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from pgmpy_ldbn.core.gate import LABELS, Response
from pgmpy_ldbn.data.parsing.sites import SiteColumns
from pgmpy_ldbn.data.reshaping.containers import Data
from pgmpy_ldbn.data.survey import BLANK
from pgmpy_ldbn.learn.estimator import LabeledDBNEstimator
from pgmpy_ldbn.learn.knowledge import Knowledge
from pgmpy_ldbn.learn.priors import GraphPrior


# scikit-learn wants a constructor that names each setting and only stores it: a dataclass's.
@dataclass(repr=False, eq=False)
class LabeledDBNDiscovery(BaseEstimator):
    """`LabeledDBNEstimator` with its settings in the constructor, and its data in `fit`.

    The parameters are those of `LabeledDBNEstimator` and of its `estimate`.

    Attributes
    ----------
    model_ : LabeledDBN
    causal_graph_ : networkx.DiGraph
        A node per variable, and an edge where one acts on another at the next step, so it may have
        cycles. An edge holds its label under the name of each phase in which it acts.
    adjacency_matrix_ : DataFrame
        1 where the row's variable acts on the column's, and else 0.
    n_features_in_ : int
    feature_names_in_ : array of str
        The variables.
    """

    method: str = "bayesian"
    _: KW_ONLY
    site: SiteColumns = None
    time: str | None = None
    variables: Iterable[str] | None = None
    covariates: Iterable[str] | None = None
    step: float | str | None = None
    threshold: float | str | None = None
    visit: str | None = None
    effort: str | None = None
    period: float | None = None
    detection: float | Mapping[str, float] | None = None
    categorical: Iterable[str] | None = None
    exclude: Iterable[str] | None = None
    na_values: Iterable[object] | float | None = None
    decimal: str | None = None
    date_format: str | None = None
    prior: GraphPrior | None = None
    expert_knowledge: Knowledge | ExpertKnowledge | None = None
    parameters: Mapping[str, Any] | None = None
    max_indegree: int | None = None
    phases: str | Iterable[str] | None = None
    labels: str | Iterable[str] = LABELS
    response: str | Response = "auto"
    acts_on: Mapping[str, Iterable[str]] | None = None
    start: Any = None
    solver: str = "auto"
    time_limit: float | None = None
    max_sweeps: int | None = None
    chains: int | None = None
    seed: int | None = 0
    n_jobs: int = -1
    show_progress: bool = True

    def fit(self, X: Data, y: None = None) -> Self:
        """Learn from a survey, which keeps its site and time columns. `y` is ignored."""
        settings = self.get_params(deep=False)
        arguments = settings.keys() & signature(LabeledDBNEstimator).parameters.keys()
        estimator = LabeledDBNEstimator(X, **{name: settings.pop(name) for name in arguments})
        self.model_ = estimator.estimate(**settings)
        names = self.model_.variables
        self.causal_graph_ = nx.empty_graph(names, nx.DiGraph)
        for edge in self.model_.labeled_edges().itertuples():
            self.causal_graph_.add_edge(edge.source, edge.target, **{edge.phase: edge.label})
        self.adjacency_matrix_ = nx.to_pandas_adjacency(self.causal_graph_, dtype=int)
        self.n_features_in_, self.feature_names_in_ = len(names), np.array(names, dtype=object)
        return self

    def predict_proba(self, X: Data) -> pd.DataFrame:
        """For each row, the probability that each variable is present at the next step."""
        check_is_fitted(self)
        return self.model_.predict_proba(X)

    def score(self, X: Data, y: None = None) -> float:
        """The mean log-likelihood of the observations after each site's first. Higher is better.

        It is a mean, so that folds of different sizes can be compared.
        """
        check_is_fitted(self)
        survey = self.model_.read(X)
        seen = survey.take(survey.surveyed)
        count = int((seen.states[np.roll(seen.steps_to_next > 0, 1)] != BLANK).sum())
        if not count:
            raise ValueError(
                "There is nothing to score: no site was surveyed twice. Split by site, with "
                "GroupKFold, and not by row."
            )
        return self.model_.score(X) / count
