"""The model that users hold."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd
from pgmpy.factors.discrete import TabularCPD

from pgmpy_ldbn._arrays import Floats
from pgmpy_ldbn.core.gate import PHASES, Response, shift_leak
from pgmpy_ldbn.data.frames import read_survey
from pgmpy_ldbn.data.hints import name_hint
from pgmpy_ldbn.data.parsing.names import as_names
from pgmpy_ldbn.data.reshaping.containers import Data, tidy
from pgmpy_ldbn.data.survey import Layout, Survey
from pgmpy_ldbn.inference.series.predictions import Forecaster
from pgmpy_ldbn.model import edge_tables, nodes, saving
from pgmpy_ldbn.model.gated import GatedStructure
from pgmpy_ldbn.model.parameters import Key, Parameters
from pgmpy_ldbn.model.record import LearningRecord
from pgmpy_ldbn.report.summary import describe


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
        self.forecaster_: Forecaster | None = None
        self.add_nodes_from(as_names(variables))
        self.add_edges_from(() if ebunch is None else ebunch)
        for name in as_names(covariates):
            self.add_covariate(name, covariates[name] if isinstance(covariates, Mapping) else None)
        self.set_parameters(**(parameters or {}))

    def _edited(self) -> None:
        # The posterior draws describe the model as it was learned.
        self.forecaster_ = None

    def labeled_edges(self) -> pd.DataFrame:
        """The graph: source, target, label ("+" or "-"), phase and probability."""
        return edge_tables.chosen_edges(self.all_edges(), self.learning_)

    def edge_probabilities(self) -> pd.DataFrame:
        """The columns of `labeled_edges`, for every edge that the graph could have."""
        return edge_tables.candidate_edges(self.variables, self.all_edges(), self.learning_)

    def summary(self) -> str:
        """What was read, the edges, the parameters and the diagnostics, as text to print."""
        return describe(self)

    def covariate_effects(self) -> pd.DataFrame:
        """Each covariate's slope on the log odds of each variable's leak, with a 95% interval.

        A continuous covariate's slope is for one standard deviation, and a level's is its
        difference from the mean over all rows.
        """
        return edge_tables.covariate_effects(self.variables, self.parameter_table(), self.learning_)

    def at_site(self, site: Any) -> Self:
        """A copy whose CPDs are those of one surveyed site, and not of the typical one."""
        record = self.learning_
        if record is None or record.sites is None:
            raise ValueError("Only a model learned by the default method knows its sites.")
        if str(site) not in record.sites.names:
            hint = name_hint(site, record.sites.names)
            raise ValueError(f"The survey had no site {site!r}. {hint}")
        number, values = record.sites.names.index(str(site)), {}
        for i, name in enumerate(record.variables):
            if (name, 0) not in self:  # removed since it was learned
                continue
            places = [Key("leak", phase, name) for phase in PHASES] + [Key("initial", "", name)]
            shifts = *record.sites.leak[number, i], record.sites.occupancy[number, i]
            for place, shift in zip(places, shifts, strict=True):
                values[place] = float(shift_leak(self.parameters.value(place), math.exp(shift)))
        model = self.copy()
        model.parameters = self.parameters.updated(Parameters(values))
        model.learning_, model.forecaster_ = replace(record, sites=None), self.forecaster_
        return model

    def set_layout(
        self, site: str | None = None, time: str | None = None, step: float | str | None = None
    ) -> Self:
        """Name the site and time columns of the tables to come, or the length of a step."""
        self.layout = replace(
            self.layout,
            site=site or self.layout.site,
            time=time or self.layout.time,
            step=self.layout.step if step is None else step,
        )
        return self

    def read(self, data: Data) -> Survey:
        """A table as a survey of this model's variables and covariates."""
        variables, covariates = tuple(self.variables), tuple(self.covariates)
        layout = replace(self.layout, variables=variables, covariates=covariates)
        learned_by_row_order = layout.resolved and layout.step is None
        return read_survey(data, layout, expects_time=not learned_by_row_order)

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
        self.forecaster_, self.learning_ = fitted.forecaster_, fitted.learning_
        return self

    def _prepare_forecast(self, data: Data) -> tuple[Forecaster, Survey]:
        effects = self.learning_.effects if self.learning_ else None
        forecaster = self.forecaster_ or Forecaster.of(self, effects)
        return forecaster, self.read(data).select(forecaster.variables).bridged()

    def _by_row(self, data: Data, compute: Callable[[Forecaster, Survey], Floats]) -> pd.DataFrame:
        """A value for each row of `data` and each variable. Repeat visits share theirs."""
        table = tidy(data, tuple(self.variables))
        forecaster, survey = self._prepare_forecast(table)
        given, values = survey.origin >= 0, np.full((len(table), len(survey.variables)), np.nan)
        values[survey.origin[given]] = compute(forecaster, survey)[given]
        frame = pd.DataFrame(values[survey.merged_into], table.index, list(survey.variables))
        return frame[self.variables]

    def predict_proba(self, data: Data) -> pd.DataFrame:
        """For each row of `data`, the probability that each variable is present at the NEXT step.

        No later row is read. Blanks, skipped steps and missed detections are integrated out.
        """
        return self._by_row(data, Forecaster.chances)

    def impute(self, data: Data, seed: int | None = 0) -> pd.DataFrame:
        """For each row of `data`, the probability that each variable is present, given ALL rows.

        Observed states stay 0 or 1, except absences that may be missed detections. The rest are
        estimated by Gibbs sampling.
        """
        return self._by_row(data, partial(Forecaster.smoothed, rng=np.random.default_rng(seed)))

    def score(self, data: Data) -> float:
        """The log-likelihood of all observations after each site's first, given earlier rows."""
        forecaster, survey = self._prepare_forecast(data)
        return forecaster.log_likelihood(survey)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the whole model to one JSON file. Only a complete file replaces an old one."""
        saving.save(self, path)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a model that this release, or any earlier one, has saved."""
        return saving.load(cls, path)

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
