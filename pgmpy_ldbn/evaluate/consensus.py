"""One graph from many: edges ranked by how often they were learned."""

import warnings
from collections.abc import Iterable
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd

from pgmpy_ldbn.data.survey import BLANK
from pgmpy_ldbn.evaluate.comparison import EDGE, PAIR, Network, edge_table
from pgmpy_ldbn.learn.intake import SurveyEstimator
from pgmpy_ldbn.learn.jobs import run_jobs
from pgmpy_ldbn.model.parameters import check_probability


class Consensus:
    """The edges of several networks, by how many of them have each.

    Parameters
    ----------
    models : iterable of models, or of DataFrames with the columns source, target and label

    Attributes
    ----------
    models : list
    sites : list of str
        After `by_site`, the site of each model.

    Examples
    --------
    >>> from pgmpy_ldbn import LabeledDBN
    >>> meal, harm = ("kelp", "urchin", "+"), ("urchin", "kelp", "-")
    >>> Consensus([LabeledDBN([meal]), LabeledDBN([meal, harm])]).edge_frequencies()
       source  target label     phase  count  frequency
    0    kelp  urchin     +  survival      2        1.0
    1  urchin    kelp     -  survival      1        0.5
    """

    def __init__(self, models: Iterable[Network | pd.DataFrame]) -> None:
        if isinstance(models, Network | pd.DataFrame):
            raise TypeError("A consensus takes a list of models or of edge tables; got only one.")
        self.models = list(models)
        self.sites: list[str] = []
        if not self.models:
            raise ValueError("A consensus needs at least one model.")
        self._edges = _count_edges(self.models)

    @classmethod
    def by_site(
        cls,
        estimator: SurveyEstimator,
        *,
        n_jobs: int = -1,
        show_progress: bool = True,
        **options: Any,
    ) -> Self:
        """Fit each site alone, without the variables that it never recorded.

        Parameters
        ----------
        estimator : LabeledDBNEstimator or MITEstimator
            It holds the whole survey. Sites without a transition are left out, with a warning.
        n_jobs : int
            Sites fitted at once, through joblib; -1 uses all cores.
        show_progress : bool
        **options
            Passed to `estimator.estimate`, such as `method="published"`.
        """
        if not isinstance(estimator, SurveyEstimator):
            raise TypeError(
                "by_site takes an estimator, such as LabeledDBNEstimator(data); "
                f"got {type(estimator).__name__}."
            )
        names, seen = estimator.survey.sites, estimator.survey.take(estimator.survey.surveyed)
        usable = np.unique(seen.site[seen.starts])
        if left_out := [names[site] for site in np.setdiff1d(seen.site, usable)]:
            warnings.warn(
                f"Sites without a transition are left out of the consensus: {len(left_out)} of "
                f"{len(names)}, starting with {left_out[0]!r}.",
                stacklevel=2,
            )
        fits = [partial(_fit, _for_site(estimator, site), options) for site in usable]
        consensus = cls(run_jobs(fits, "Sites", n_jobs, show_progress))
        consensus.sites = [names[site] for site in usable]
        return consensus

    def edge_frequencies(self) -> pd.DataFrame:
        """Every edge learned at least once, the most frequent first, and equals by name.

        `count` is the number of models with the edge, in either phase, and `phase` the commoner
        one. `frequency` is their share of the models that have both of its variables.
        """
        return self._edges.copy()

    def top(self, size: int) -> pd.DataFrame:
        """The `size` most frequent edges."""
        if not isinstance(size, Integral) or size < 0:
            raise ValueError(f"size is a number of edges; got {size!r}. For a share, use above().")
        return self.edge_frequencies().head(size)

    def above(self, share: float) -> pd.DataFrame:
        """The edges whose frequency is at least `share`."""
        edges = self.edge_frequencies()
        return edges[edges["frequency"] >= check_probability(share, "share")]


def _count_edges(models: list[Network | pd.DataFrame]) -> pd.DataFrame:
    tables = [edge_table(model, f"Model {i}") for i, model in enumerate(models)]
    votes = pd.concat(tables).reindex(columns=[*EDGE, "phase"])
    by_phase = votes.groupby([*EDGE, "phase"], dropna=False).size().reset_index(name="count")
    commonest_first = by_phase.sort_values("count", ascending=False, kind="stable")
    edges = commonest_first.groupby(EDGE, as_index=False).agg({"phase": "first", "count": "sum"})
    voters = sum(
        edges[PAIR].isin(model.variables).all(axis=1) if isinstance(model, Network) else 1
        for model in models
    )
    edges["frequency"] = edges["count"] / voters
    order = ["frequency", "count", *EDGE]
    return edges.sort_values(order, ascending=[c in EDGE for c in order], ignore_index=True)


def _for_site(estimator: SurveyEstimator, site: int) -> SurveyEstimator:
    """The same estimator, narrowed to one site."""
    survey = estimator.survey.take(estimator.survey.site == site).without_blank_rows()
    recorded = (survey.states != BLANK).any(axis=0)
    kept = tuple(name for name, seen in zip(survey.variables, recorded, strict=True) if seen)
    return estimator.narrowed(survey.select(kept))


def _fit(estimator: SurveyEstimator, options: dict[str, Any]) -> Network:
    try:
        return estimator.estimate(n_jobs=1, show_progress=False, **options)
    except ValueError as error:
        raise ValueError(f"While fitting site {estimator.survey.sites[0]!r}: {error}") from error
