"""What every structure estimator shares: how it takes its data."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from copy import copy
from numbers import Real
from typing import Self

import numpy as np
import pandas as pd

from pgmpy_ldbn._pgmpy import StructureEstimator
from pgmpy_ldbn.data.frames import read_survey
from pgmpy_ldbn.data.hints import name_hint
from pgmpy_ldbn.data.parsing.names import as_names
from pgmpy_ldbn.data.parsing.sites import SiteColumns, site_columns
from pgmpy_ldbn.data.reshaping.containers import Data
from pgmpy_ldbn.data.seasons import check_period
from pgmpy_ldbn.data.survey import BLANK, CATEGORICAL, Layout, Scale, Survey
from pgmpy_ldbn.learn.cases import require_transitions


class SurveyEstimator(StructureEstimator):
    """A pgmpy `StructureEstimator` whose data are a survey.

    Parameters
    ----------
    data : DataFrame, path, array, or a list or dict of frames
        A row per site and time, and a 0/1 column per variable, blank where not observed. An array
        is [time, variable] or [site, time, variable]; a list or dict has one frame per site. See
        `read_table`, `from_long`, `from_samples` and `join_covariates` for other files and forms.
    site : str or list of str, optional
        A column or index level; by default the one named "site" in any letter case, or else there
        is one site. Several come outermost first: with ["station", "plot"], plot 1 of station A
        is the site "A/1".
    time : str, optional
        A column or index level; by default the one named "time" in any letter case, or else the
        rows are consecutive steps.
    variables : list of str, optional
        By default, every other column. For an array, the names along its last axis.
    covariates : list of str, optional
        Binary, continuous or categorical columns that act on the variables. Row t acts on the
        step from t to t + 1.
    step : number or str, optional
        The length of a step, if the times leave a doubt: a number, a period such as "Y" or "3M"
        for dates, or "survey" to take each survey as one step.
    threshold : number or str, optional
        The least amount that is a presence, or the least share of its row, such as "0.5%".
        Zero is always an absence.
    visit : str, optional
        The column that tells apart repeat visits to one site at one time.
    effort : str, optional
        A column of positive numbers, such as trap nights. The efforts of repeat visits add up.
        A blank is the typical effort, and 0 means that there was no survey.
    period : number, optional
        The length of the seasonal cycle in steps, at least 2, or 0 for no seasons. With dates it
        is by default a year, or a day if a step is shorter than that.
    detection : number or {str: number}, optional
        The known probability that one visit finds a variable that is present.
    categorical : list of str, optional
        Covariates that are categories although they are written as numbers.
    exclude : list of str, optional
        Columns to leave out.
    na_values : list, optional
        Further codes for "not observed", such as -999 or "?".
    decimal : "." or ",", optional
        The decimal mark, where a number such as 1,234 leaves a doubt.
    date_format : str, optional
        The spelling of dates, such as "%d/%m/%Y".
    """

    def __init__(
        self,
        data: Data,
        site: SiteColumns = None,
        time: str | None = None,
        variables: Iterable[str] | None = None,
        covariates: Iterable[str] | None = None,
        step: float | str | None = None,
        *,
        threshold: float | str | None = None,
        visit: str | None = None,
        effort: str | None = None,
        period: float | None = None,
        detection: float | Mapping[str, float] | None = None,
        categorical: Iterable[str] | None = None,
        exclude: Iterable[str] | None = None,
        na_values: Iterable[object] | float | None = None,
        decimal: str | None = None,
        date_format: str | None = None,
    ) -> None:
        kinds = dict.fromkeys(as_names(covariates)) | dict.fromkeys(
            as_names(categorical), CATEGORICAL
        )
        layout = Layout(
            site=site_columns(site),
            time=time,
            variables=None if variables is None else as_names(variables),
            step=_plain(step),
            visit=visit,
            effort=_one_column(effort),
            period=check_period(period),
            scales=tuple(Scale(name, kind) for name, kind in kinds.items()),
            exclude=as_names(exclude),
            threshold=_plain(threshold),
            na_values=as_names(na_values),
            decimal=decimal,
            date_format=date_format,
        )
        survey = read_survey(data, layout).without_blank_rows()
        require_transitions(survey)
        self.detection: dict[str, float] = _known_detection(detection, survey.variables)
        # pgmpy's own intake would copy the data several times, only to find the states 0 and 1.
        super().__init__()
        self._take(survey)

    def narrowed(self, part: Survey) -> Self:
        """The same estimator, on some of its survey's rows or variables."""
        kept, twin = set(part.variables), copy(self)
        twin._take(part.select(tuple(name for name in self.variables if name in kept)))
        twin.detection = {name: p for name, p in self.detection.items() if name in kept}
        return twin

    def _take(self, survey: Survey) -> None:
        # Learning sees the variables in sorted order, so the order of columns changes nothing.
        self.survey = survey.select(tuple(sorted(survey.variables)))
        self.variables: list[str] = list(survey.variables)
        self.state_names = {name: [0, 1] for name in self.variables}
        states = pd.DataFrame(survey.states, columns=self.variables)
        self.data = states.mask(states == BLANK) if BLANK in survey.states else states


def _plain(value: float | str | None) -> float | str | None:
    """A layout is saved as JSON, which has no NumPy numbers."""
    return value.item() if isinstance(value, np.generic) else value


def _one_column(effort: object) -> str | None:
    if effort is None or isinstance(effort, str):
        return effort
    raise ValueError(f"Give effort= the name of one column; got {type(effort).__name__}.")


def _known_detection(
    detection: float | Mapping[str, float] | None, variables: tuple[str, ...]
) -> dict[str, float]:
    if detection is None:
        return {}
    given = detection if isinstance(detection, Mapping) else dict.fromkeys(variables, detection)
    for name, chance in given.items():
        if str(name) not in variables:
            hint = name_hint(name, variables)
            raise ValueError(f"{name!r} in detection= is not a variable. {hint}")
        if not isinstance(chance, Real) or not 0 < float(chance) <= 1:
            raise ValueError(
                f"Give detection= a probability above 0 and at most 1; got {chance!r} for {name!r}."
            )
    return {str(name): float(chance) for name, chance in given.items()}
