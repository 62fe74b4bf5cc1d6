"""What every structure estimator shares: how it takes its data."""

from __future__ import annotations

from collections.abc import Iterable

import pandas as pd

from pgmpy_ldbn._pgmpy import StructureEstimator
from pgmpy_ldbn.data.frames import as_names, read_survey
from pgmpy_ldbn.data.survey import BLANK, Layout
from pgmpy_ldbn.learn.cases import require_transitions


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
