"""Structure learning behind pgmpy's interface."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from pgmpy import config
from pgmpy.causal_discovery import ExpertKnowledge
from tqdm import tqdm

from pgmpy_ldbn.core.gate import LABELS, PHASES, Response
from pgmpy_ldbn.learn.bayesian.method import learn_bayesian
from pgmpy_ldbn.learn.graphs import ALL_LABELS
from pgmpy_ldbn.learn.intake import SurveyEstimator
from pgmpy_ldbn.learn.jobs import workers
from pgmpy_ldbn.learn.knowledge import Knowledge
from pgmpy_ldbn.learn.priors import GraphPrior
from pgmpy_ldbn.learn.published.method import learn_published
from pgmpy_ldbn.learn.restoration.solve import Solver
from pgmpy_ldbn.learn.settings import Settings, choose, choose_response
from pgmpy_ldbn.model.network import LabeledDBN

METHODS = {"bayesian": learn_bayesian, "published": learn_published}


class LabeledDBNEstimator(SurveyEstimator):
    __doc__ = f"""Learns who helps and who harms whom: `LabeledDBNEstimator(data).estimate()`.

    {SurveyEstimator.__doc__}"""

    def estimate(
        self,
        method: str = "bayesian",
        *,
        prior: GraphPrior | None = None,
        expert_knowledge: Knowledge | ExpertKnowledge | None = None,
        parameters: Mapping[str, Any] | None = None,
        max_indegree: int | None = None,
        phases: str | Iterable[str] | None = None,
        labels: str | Iterable[str] = LABELS,
        response: str | Response = "auto",
        acts_on: Mapping[str, Iterable[str]] | None = None,
        start: Any = None,
        solver: str = "auto",
        time_limit: float | None = None,
        max_sweeps: int | None = None,
        chains: int | None = None,
        seed: int | None = 0,
        n_jobs: int = -1,
        show_progress: bool = True,
    ) -> LabeledDBN:
        """Learn the graph, a probability for every edge, and the parameters.

        Parameters
        ----------
        method : "bayesian" or "published"
            The default, or the four-parameter model and the algorithm of the papers.
        prior : TrophicPrior or BlockPrior, optional
        expert_knowledge : Knowledge or pgmpy's ExpertKnowledge, optional
        parameters : dict, optional
            Values to hold fixed, such as "epsilon", "rho_plus", "rho_minus" and "mu".
        max_indegree : int, optional
            The most parents that a variable has in one phase, besides its past and covariates.
            By default 21, and 4 in the published method.
        phases : "survival", "appearance" or both, optional
            Where parents act. By default in both, and in survival in the published method.
        labels : one or more of "+" and "-"
            The published method also takes "+weak" and "-weak", each with a rho of its own.
        response : "auto", "gate", "logistic" or Response
            How parents combine. Under "auto" the default method lets the data choose between the
            Noisy-OR/AND gate and the logistic response, and the published method uses the gate.
        acts_on : {covariate: variables}, optional
            For binary covariates that act on some variables only.
        start : LabeledDBN, edges or dict, optional
            The published method's first graph, or its first parameters.
        solver : "auto", "mip", "highs" or "gurobi"
            "auto" tries an exact compiled search before python-mip's CBC. The others send every
            0-1 program to python-mip, with CBC, HiGHS or Gurobi.
        time_limit : float, optional
            Seconds per 0-1 program. The best graph found is kept, and `summary()` gives its gap.
        max_sweeps : int, optional
            The most sweeps per chain of the default method, which stops sooner if it converges.
            By default 12,400, and down to 300 for a survey of millions of records.
        chains : int, optional
            How many independent chains the default method runs: at least 2, and by default 4.
        seed : int or None
            The same data and seed give the same model. None draws a fresh seed.
        n_jobs : int
            Threads; -1 uses all cores. It does not change the answer.
        show_progress : bool
        """
        if method not in METHODS:
            raise ValueError(f"method must be one of {tuple(METHODS)}; got {method!r}.")
        for name, value in ("max_sweeps", max_sweeps), ("chains", chains):
            if value is not None and method != "bayesian":
                raise ValueError(f"{name} is for the default method: no other one samples.")
        settings = Settings(
            prior=prior,
            knowledge=Knowledge.of(expert_knowledge, self.variables),
            max_indegree=max_indegree,
            phases=None if phases is None else choose(phases, PHASES, "phases"),
            labels=choose(labels, ALL_LABELS, "labels"),
            response=choose_response(response),
            start=start,
            solver=Solver(solver, time_limit),
            max_sweeps=max_sweeps,
            chains=chains,
            seed=seed,
        )
        scopes = dict.fromkeys(self.survey.covariates) | dict(acts_on or {})
        for name in scopes.keys() - self.survey.covariates:
            raise ValueError(f"acts_on names {name!r}, which is not a binary covariate.")
        if "slope" in (parameters or {}):
            raise ValueError("Slopes cannot be held fixed; acts_on removes a covariate's effect.")
        model = LabeledDBN(
            variables=self.variables,
            covariates=scopes,
            parameters=parameters,
            response=settings.response,
        )
        model.set_parameters(detection=self.detection)
        model.layout = self.survey.layout
        shown = show_progress and config.SHOW_PROGRESS
        with (
            workers(n_jobs) as parallel,
            tqdm(desc="Learning", unit=" sweeps", disable=not shown, leave=False) as progress,
        ):
            METHODS[method](model, self.survey, settings, parallel, progress)
        return model
