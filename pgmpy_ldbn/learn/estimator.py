"""Structure learning behind pgmpy's interface."""

from __future__ import annotations

from collections.abc import Iterable

import pandas as pd
from joblib import Parallel
from pgmpy import config
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from pgmpy_ldbn._pgmpy import StructureEstimator
from pgmpy_ldbn.data.frames import as_names, read_survey
from pgmpy_ldbn.data.survey import BLANK, Layout
from pgmpy_ldbn.learn.bayesian import learn_bayesian
from pgmpy_ldbn.learn.cases import require_transitions
from pgmpy_ldbn.learn.settings import Settings
from pgmpy_ldbn.model.network import LabeledDBN

METHODS = {"bayesian": learn_bayesian}


class SurveyEstimator(StructureEstimator):
    """A pgmpy `StructureEstimator` whose data are a survey.

    Parameters
    ----------
    data : DataFrame
        A row per site and time, and a 0/1 column per variable, blank where not observed.
    site, time : str, optional
        Columns or index levels. By default, those named "site" and "time" in any letter case.
        Without a site there is one site, and without a time the rows are consecutive steps.
    variables : list of str, optional
        By default, every other column.
    covariates : list of str, optional
        Binary columns that act on the variables. Row t acts on the step from t to t + 1.
    step : number or str, optional
        The length of a step, if the times leave a doubt: a number, a period such as "Y" or "3M"
        for dates, or "survey" to take each survey as one step.
    """

    def __init__(
        self,
        data: pd.DataFrame,
        site: str | None = None,
        time: str | None = None,
        variables: Iterable[str] | None = None,
        covariates: Iterable[str] | None = None,
        step: float | str | None = None,
    ) -> None:
        layout = Layout(
            site=site,
            time=time,
            variables=None if variables is None else as_names(variables),
            covariates=() if covariates is None else as_names(covariates),
            step=step,
        )
        survey = read_survey(data, layout).without_blank_rows()
        require_transitions(survey)
        # Learning sees the variables in sorted order, so the order of columns changes nothing.
        self.survey = survey.select(tuple(sorted(survey.variables)))
        # pgmpy's own intake would copy the data several times, only to find the states 0 and 1.
        super().__init__()
        self.variables = list(survey.variables)
        self.state_names = {name: [0, 1] for name in self.variables}
        states = pd.DataFrame(survey.states, columns=self.variables)
        self.data = states.mask(states == BLANK) if BLANK in survey.states else states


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
