"""The model that users hold."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

import networkx as nx
import numpy as np
import pandas as pd
from pgmpy.factors.discrete import TabularCPD

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.core.gate import Response
from pgmpy_ldbn.core.posterior import Posterior
from pgmpy_ldbn.data.frames import read_survey
from pgmpy_ldbn.data.parsing.names import as_names
from pgmpy_ldbn.data.parsing.sites import SiteColumns, site_columns
from pgmpy_ldbn.data.reshaping.containers import Data, tidy
from pgmpy_ldbn.data.survey import Layout, Survey
from pgmpy_ldbn.model import edge_tables, nodes
from pgmpy_ldbn.model.context import CovariateSlopes, SiteShifts, single_draw
from pgmpy_ldbn.model.gated import GatedStructure
from pgmpy_ldbn.model.record import LearningRecord
from pgmpy_ldbn.model.saving import files

if TYPE_CHECKING:
    from pgmpy_ldbn.inference.series.filtering import Series


class LabeledDBN(GatedStructure):
    """A pgmpy `DynamicBayesianNetwork` with signed edges and shared Noisy-OR/AND parameters.

    `LabeledDBNEstimator` learns one; this constructor builds one by hand.

    Parameters
    ----------
    ebunch : iterable of tuples or DataFrame, optional
        Edges as (source, target, label), then optionally the phase ("survival" by default, or
        "appearance") and a strength. A table like `labeled_edges()` will also do.
    variables : iterable of str, optional
        Variables that may have no edge.
    covariates : iterable of str, or {str: iterable of str}, optional
        Binary covariates that act on all variables, or each with the variables that it acts on.
    parameters : dict, optional
        See `set_parameters`.
    response : Response, optional
        Another way to combine the parents than Noisy-OR help with Noisy-AND harm.

    Attributes
    ----------
    learning_ : LearningRecord or None
        What was read, how the sampler converged, and which solver settled which variable.
    posterior_ : Posterior or None
        The draws that forecasts, imputation and effects average over. An edit drops them.
    layout : Layout
        The site column, time column and step that tables are read with.

    Examples
    --------
    >>> model = LabeledDBN(
    ...     [("kelp", "urchin", "+"), ("urchin", "kelp", "-")],
    ...     parameters={"rho_plus": 0.8, "rho_minus": 0.5, "appearance": 0.3,
    ...                 "survival": {"kelp": 0.9, "urchin": 0.1}},
    ... )
    >>> model.predict_proba(pd.DataFrame({"kelp": [1], "urchin": [1]})).round(2)
       kelp  urchin
    0  0.45    0.82
    """

    def __init__(
        self,
        ebunch: Iterable[Any] | pd.DataFrame | None = None,
        *,
        variables: Iterable[str] = (),
        covariates: Iterable[str] | Mapping[str, Iterable[str] | None] = (),
        parameters: Mapping[str, Any] | None = None,
        response: Response | None = None,
    ) -> None:
        super().__init__(response)
        self.layout = Layout()
        self.learning_: LearningRecord | None = None
        self.posterior_: Posterior | None = None
        self.sites_: SiteShifts | None = None
        self.slopes_: CovariateSlopes | None = None
        self.site_: str | None = None  # the one that `at_site` chose
        self.add_nodes_from(as_names(variables))
        self.add_edges_from(() if ebunch is None else ebunch)
        for name in as_names(covariates):
            self.add_covariate(name, covariates[name] if isinstance(covariates, Mapping) else None)
        self.set_parameters(**(parameters or {}))

    def _edited(self) -> None:
        # The posterior draws describe the model as it was learned.
        self.posterior_ = None

    def as_posterior(self, sampled: bool = True) -> Posterior:
        """The posterior draws, if it has them and they are wanted; else its CPDs as one draw."""
        return (sampled and self.posterior_) or single_draw(self, self.sites_, self.slopes_)

    def labeled_edges(self) -> pd.DataFrame:
        """The graph: source, target, label ("+" or "-"), phase, probability and effect.

        `effect` is the mean change in the target's chance when the source is present, and
        `effect_low` and `effect_high` are its 95% interval.
        """
        return self._with_effects(edge_tables.chosen_edges(self.all_edges(), self.learning_))

    def edge_probabilities(self) -> pd.DataFrame:
        """The columns of `labeled_edges`, for every edge that the graph could have."""
        edges = edge_tables.candidate_edges(self.variables, self.all_edges(), self.learning_)
        return self._with_effects(edges)

    def _with_effects(self, edges: pd.DataFrame) -> pd.DataFrame:
        try:
            posterior = self.as_posterior()
        except ValueError:  # a parameter has no value yet
            posterior = None
        return edge_tables.with_effects(edges, posterior)

    def summary(self) -> str:
        """What was read, the edges, the parameters and the diagnostics, as text to print."""
        from pgmpy_ldbn.report.summary import describe

        return describe(self)

    def covariate_effects(self) -> pd.DataFrame:
        """Each covariate's slope on the log odds of each variable's leak, with a 95% interval.

        A continuous covariate's slope is for one standard deviation, and a category's is its
        difference from the mean over all rows.
        """
        return edge_tables.covariate_effects(self.variables, self.parameter_table(), self.slopes_)

    def at_site(self, site: Any) -> Self:
        """A copy whose CPDs are those of one site at the end of the survey, and not of all.

        A site of several columns is given by its name, "A/1", or by its parts, ("A", 1).
        """
        if self.sites_ is None:
            raise ValueError("Only a model learned by the default method knows its sites.")
        number, model = self.sites_.number(site), self.copy()
        model.parameters = self.sites_.parameters(self, number)
        if self.slopes_ is not None and self.sites_.measurements is not None:
            model.slopes_ = replace(self.slopes_, centre=self.sites_.measurements[number])
        model.posterior_ = self.posterior_
        model.sites_ = None
        model.site_ = self.sites_.names[number]
        return model

    def set_layout(
        self, site: SiteColumns = None, time: str | None = None, step: float | str | None = None
    ) -> Self:
        """Name the site and time columns of the tables to come, or the length of a step."""
        self.layout = replace(
            self.layout,
            site=site_columns(site) or self.layout.site,
            time=time or self.layout.time,
            step=self.layout.step if step is None else step,
        )
        return self

    def table_layout(self) -> Layout:
        return replace(self.layout, variables=(*self.variables,), covariates=(*self.covariates,))

    def read(self, data: Data | Survey) -> Survey:
        """A table as a survey of this model's variables and covariates."""
        if isinstance(data, Survey):
            return data
        learned_by_row_order = self.layout.resolved and self.layout.step is None
        return read_survey(data, self.table_layout(), expects_time=not learned_by_row_order)

    def fit(self, data: Data, estimator: Any = None) -> Self:
        """Estimate the parameters for the present graph, with `LabeledParameterEstimator`."""
        from pgmpy_ldbn.learn.fitting.estimator import LabeledParameterEstimator

        if estimator is None or estimator in ("MLE", "mle"):
            estimator = LabeledParameterEstimator()
        if not isinstance(estimator, LabeledParameterEstimator):
            raise TypeError(
                f"Gates share their parameters, so the estimator must be a "
                f"LabeledParameterEstimator; got {estimator!r}."
            )
        fitted = estimator.fit(self, data).model_
        self.parameters = fitted.parameters
        for name in ("learning_", "posterior_", "sites_", "slopes_", "site_"):
            setattr(self, name, getattr(fitted, name))
        return self

    def series(self, data: Data | Survey) -> Series:
        """A table, as the posterior reads it."""
        from pgmpy_ldbn.inference.series.filtering import Series

        posterior = self.as_posterior()
        return Series(posterior, posterior.rows(self.read(data), self.site_))

    def _by_row(self, data: Data, compute: Callable[[Series], Floats]) -> pd.DataFrame:
        """A value for each row of `data` and each variable. Repeat visits share theirs."""
        table = tidy(data, tuple(self.variables))
        series = self.series(table)
        survey, given = series.survey, series.survey.origin >= 0
        values = np.full((len(table), len(survey.variables)), np.nan)
        values[survey.origin[given]] = compute(series)[given]
        frame = pd.DataFrame(values[survey.merged_into], table.index, list(survey.variables))
        return frame[self.variables]

    def predict_proba(self, data: Data) -> pd.DataFrame:
        """For each row of `data`, the probability that each variable is present at the NEXT step.

        No later row is read. Blanks, skipped steps and missed detections are integrated out.
        """
        from pgmpy_ldbn.inference.series.predictions import chances

        return self._by_row(data, chances)

    def impute(self, data: Data, seed: int | None = 0) -> pd.DataFrame:
        """For each row of `data`, the probability that each variable is present, given ALL rows.

        Observed states stay 0 or 1, except absences that may be missed detections. The rest are
        estimated by Gibbs sampling.
        """
        from pgmpy_ldbn.inference.series.predictions import smoothed

        return self._by_row(data, lambda series: smoothed(series, seed))

    def score(self, data: Data) -> float:
        """The log-likelihood of all observations after each site's first, given earlier rows."""
        from pgmpy_ldbn.inference.series.predictions import log_likelihood

        return log_likelihood(self.series(data))

    def forecast(
        self,
        data: Data | None = None,
        steps: int = 5,
        *,
        do: Mapping[Any, Any] | None = None,
        covariates: Mapping[Any, Any] | None = None,
        sites: Iterable[Any] | None = None,
        pooled: bool = False,
        seed: int | None = 0,
    ) -> pd.DataFrame:
        """The chance of presence at each site, from its last survey (step 0) to `steps` ahead.

        Parameters
        ----------
        data : DataFrame, path or array, optional
            Read like the learned survey, which is the default, and whose history it continues.
        steps : int
        do : {name or (name, step): 0, 1, None, or a list of those}, optional
            Holds a variable from that step on (from 0, for a name). None lets it go again, and
            a list is a schedule with one entry for each step, whose last entry stays.
        covariates : {name or (name, step): a value, None, or a list of those}, optional
            The same for covariates, in their own units or categories. Step 0 acts on step 1.
        sites : list, optional
            Only these sites, each by its name or as a tuple of its parts.
        pooled : bool
            Whether to give the mean over the sites, with its own intervals, in place of each.
        seed : int or None

        Returns
        -------
        DataFrame
            `site`, `variable`, `step`, the `probability` with its 95% interval (`low`, `high`),
            and the `extinction_risk`: the chance of being absent at least once from step 1 on.
            With `do` or `covariates`, also the `baseline` without them, and the `change` with
            its interval (`change_low`, `change_high`). `last_survey` is the time of step 0.

        Examples
        --------
        >>> model = LabeledDBN(variables=["kelp"], parameters={"appearance": 0.1, "survival": 0.9})
        >>> model.forecast(pd.DataFrame({"kelp": [0, 1]}), 2).probability.round(2).tolist()
        [1.0, 0.9, 0.82]
        """
        from pgmpy_ldbn.inference.series.forecast import forecast

        if isinstance(data, int):
            raise TypeError(f"The first argument is a table. Did you mean steps={data}?")
        table = None if data is None else self.read(data)
        result = forecast(self, table, steps, do, covariates, sites, seed)
        return (result.pooled() if pooled else result).table()

    def save(self, path: str | PathLike[str]) -> None:
        """Write the whole model to one JSON file. Only a complete file replaces an old one."""
        files.save(self, path)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a model that this release, or any earlier one, has saved."""
        return files.load(cls, path)

    def simulate(
        self,
        n_samples: int = 10,
        n_time_slices: int = 2,
        do: Mapping[Any, int] | None = None,
        evidence: Mapping[Any, int] | None = None,
        virtual_evidence: list[TabularCPD] | None = None,
        virtual_intervention: list[TabularCPD] | None = None,
        include_latents: bool = False,
        seed: int | np.random.Generator | None = None,
        show_progress: bool = True,
        return_format: str = "wide",
    ) -> Any:
        """Draw `n_samples` independent sites over `n_time_slices` steps.

        Parameters
        ----------
        do, evidence : {(name, slice): 0 or 1}, optional
            States that are imposed, and states that the whole trajectory is conditioned on.
            Unlikely evidence on a large network is met approximately, with a warning.
        virtual_intervention, virtual_evidence : list of TabularCPD, optional
            Their soft forms, as tables without parents.
        include_latents : bool
            Whether to keep the variables that were given pgmpy's "latents" role.
        seed : int or Generator, optional
            No global random state is touched.
        show_progress : bool
            Accepted for pgmpy's sake: sampling is compiled and shows no bar.
        return_format : {"wide", "tidy", "numpy3d", "pd-multiindex", "pd-list", "sorted"}
            "tidy" has a row per site and time. The others are pgmpy's; its "numpy3d" is
            [site, variable, time], so swap the last two axes before learning from it.
        """
        from pgmpy_ldbn.inference.queries.scenario import Scenario
        from pgmpy_ldbn.inference.queries.solver import Solver

        if n_samples < 1 or n_time_slices < 1:
            raise ValueError(
                f"n_samples and n_time_slices must be at least 1; got {n_samples}, {n_time_slices}."
            )
        scenario = Scenario.of(self, n_time_slices)
        scenario = scenario.forcing(nodes.node_chances(do, virtual_intervention))
        scenario = scenario.observing(nodes.node_chances(evidence, virtual_evidence))
        solver = Solver(np.random.default_rng(seed))
        paths, names = solver.draw(scenario, n_samples), scenario.names
        solver.report()
        hidden = set() if include_latents else {node.node for node in self.latents}
        shown = [i for i, name in enumerate(names) if name not in hidden]
        return nodes.format_paths(paths[:, :, shown], [names[i] for i in shown], return_format)

    def to_networkx(self) -> nx.MultiDiGraph:
        """The graph over the variables. Its edges carry the columns of `labeled_edges`."""
        from pgmpy_ldbn.report.export import to_networkx

        return to_networkx(self)

    def to_graphml(self, path: str | PathLike[str] | None = None) -> str:
        """The graph over the variables as GraphML, also written to `path` if there is one."""
        from pgmpy_ldbn.report.export import to_graphml

        return to_graphml(self, path)

    def to_dot(self, path: str | PathLike[str] | None = None) -> str:
        """The graph over the variables for Graphviz, also written to `path` if there is one."""
        from pgmpy_ldbn.report.export import to_dot

        return to_dot(self, path)

    def _repr_html_(self) -> str:
        from pgmpy_ldbn.report.page import render_display

        return render_display(self)
