"""Structure learning behind pgmpy's interface."""

from __future__ import annotations

from joblib import Parallel
from pgmpy import config
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from pgmpy_ldbn.learn.bayesian import learn_bayesian
from pgmpy_ldbn.learn.intake import SurveyEstimator
from pgmpy_ldbn.learn.settings import Settings
from pgmpy_ldbn.model.network import LabeledDBN

METHODS = {"bayesian": learn_bayesian}


class LabeledDBNEstimator(SurveyEstimator):
    __doc__ = f"""Learns who helps and who harms whom: `LabeledDBNEstimator(data).estimate()`.

    {SurveyEstimator.__doc__}"""

    def estimate(
        self,
        method: str = "bayesian",
        *,
        max_indegree: int | None = None,
        solver: str = "auto",
        seed: int | None = 0,
        n_jobs: int = -1,
        show_progress: bool = True,
    ) -> LabeledDBN:
        """Learn the graph, a probability for every edge, and the parameters.

        Parameters
        ----------
        method : "bayesian"
        max_indegree : int, optional
            The most parents that a variable has in one phase, besides its past and covariates.
        solver : "auto" or "mip"
            "auto" tries an exact compiled search before python-mip; "mip" sends it everything.
        seed : int or None
            The same data and seed give the same model. None draws a fresh seed.
        n_jobs : int
            Threads; -1 uses all cores. It does not change the answer.
        show_progress : bool
        """
        if method not in METHODS:
            raise ValueError(f"method must be one of {tuple(METHODS)}; got {method!r}.")
        settings = Settings(max_indegree, solver, seed)
        model = LabeledDBN(variables=self.variables, covariates=self.survey.covariates)
        model.layout = self.survey.layout
        shown = show_progress and config.SHOW_PROGRESS
        with (
            threadpool_limits(1),  # the products are small, and chains already fill the cores
            Parallel(n_jobs, prefer="threads") as parallel,
            tqdm(desc="Learning", unit=" sweeps", disable=not shown, leave=False) as progress,
        ):
            METHODS[method](model, self.survey, settings, parallel, progress)
        return model
