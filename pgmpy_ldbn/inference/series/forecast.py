"""Forecasts several steps ahead, with intervals, and what a plan would change."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pgmpy_ldbn._arrays import Bools, Floats
from pgmpy_ldbn.core.posterior import summarise
from pgmpy_ldbn.data.frames import blank_survey
from pgmpy_ldbn.data.hints import name_hint
from pgmpy_ldbn.data.parsing.sites import site_names
from pgmpy_ldbn.data.survey import Survey
from pgmpy_ldbn.inference.series.filtering import Series
from pgmpy_ldbn.inference.series.paths import run_forward
from pgmpy_ldbn.inference.series.plans import Plan, read_plan
from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.model.parameters import check_count

MAX_STEPS = 1_000
MAX_ROWS = 2_000_000  # of the table; each takes about 2 kB until the draws are summarised
# Paths of each site, over all draws. Between these bounds, a step simulates so many states.
_FEWEST_PATHS, _MOST_PATHS, _STATES = 1_280, 40_000, 1_000_000
_RUNS_OF_YEARS = 80


@dataclass(frozen=True, eq=False)
class Forecast:
    sites: list[Any]
    times: np.ndarray  # [site]: of its last survey
    variables: list[str]
    draws: Floats  # [draw, plan, (presence, extinction risk), step, site, variable]

    def pooled(self) -> Forecast:
        """The mean over the sites, as one site without a name."""
        times, draws = self.times.max(keepdims=True), self.draws.mean(axis=4, keepdims=True)
        return replace(self, sites=[""], times=times, draws=draws)

    def risk_where_present(self) -> Floats:
        """[variable]: the last step's extinction risk, over the sites that probably have it now."""
        presence, risk = self.draws[:, -1].mean(axis=0)
        present = presence[0] >= 0.5
        return pd.DataFrame(risk[-1]).where(present).mean().to_numpy()

    def table(self) -> pd.DataFrame:
        """Of the last plan, and of how it differs from the first."""
        (presence, risk), baseline = self.draws[:, -1].swapaxes(0, 1), self.draws[:, 0, 0]
        columns = dict(zip(("probability", "low", "high"), summarise(presence), strict=True))
        columns["extinction_risk"] = risk.mean(axis=0)
        if self.draws.shape[1] > 1:
            columns["baseline"], change = baseline.mean(axis=0), summarise(presence - baseline)
            columns |= zip(("change", "change_low", "change_high"), change, strict=True)
        axes = {"site": self.sites, "variable": self.variables, "step": range(len(risk[0]))}
        index = pd.MultiIndex.from_product(axes.values(), names=list(axes))
        flat = {name: values.transpose(1, 2, 0).ravel() for name, values in columns.items()}
        table = pd.DataFrame(flat, index, dtype=float).reset_index()
        return table.assign(last_survey=self.times.repeat(len(table) // len(self.sites)))


def forecast(
    model: LabeledDBN,
    table: Survey | None,
    steps: int,
    do: Mapping[Any, Any] | None = None,
    covariates: Mapping[Any, Any] | None = None,
    sites: Iterable[Any] | None = None,
    seed: int | None = 0,
    given: Mapping[str, int] | None = None,
) -> Forecast:
    """See `LabeledDBN.forecast`. States that are `given` replace those of step 0 in both arms."""
    if check_count(steps, "steps", 1) > MAX_STEPS:
        raise ValueError(f"steps counts from the last survey, up to {MAX_STEPS:,}; got {steps}.")
    seed = int(np.random.SeedSequence(seed).generate_state(1)[0])
    table, series = _starting_point(model, table)
    posterior = series.posterior
    last = series.survey.last_surveys if table.surveyed.any() else np.zeros(1, np.int64)
    if sites is not None:
        last = last[_among([table.sites[site] for site in series.survey.site[last]], sites)]
    elif table is posterior.survey:
        last = last[[table.sites.index(model.site_)] if model.site_ else posterior.current_sites()]
    if (size := len(last) * len(model.variables) * (steps + 1)) > MAX_ROWS:
        raise ValueError(
            f"The forecast would have {size:,} rows, and the limit is {MAX_ROWS:,}. Ask for fewer "
            "steps or sites at a time."
        )

    read = partial(read_plan, posterior.variables, model.covariates, model.layout.scales, steps)
    known = read({name: [state, None] for name, state in (given or {}).items()}, None)
    plans = [known]
    if do is not None or covariates is not None:
        states, measurements = read(do, covariates)
        plans.append(Plan(np.where(np.isnan(states), known.states, states), measurements))
    paths = np.clip(_STATES // (len(last) * len(posterior.initial)), _FEWEST_PATHS, _MOST_PATHS)
    work = partial(run_forward, series, last, plans, -(-int(paths) // len(posterior.draws)), seed)
    order = pd.Index(posterior.variables).get_indexer(model.variables)
    draws = np.stack([draw[..., order] for draw in posterior.each(work)])
    labels = [table.site_labels[site] for site in series.survey.site[last]]
    times = series.survey.time[last]
    whole = times.dtype.kind == "f" and not (times % 1).any()  # years were read as floats
    return Forecast(labels, times.astype(np.int64) if whole else times, model.variables, draws)


def _starting_point(model: LabeledDBN, table: Survey | None) -> tuple[Survey, Series]:
    """The table to start from, and its rows up to each site's last survey."""
    posterior = model.as_posterior()
    if table is not None:
        if not table.surveyed.any():
            raise ValueError("The table has no observations: every row is blank.")
        rows = posterior.rows(table.until_last_surveys(), model.site_)
    elif posterior.survey is not None:
        table, rows = posterior.survey, posterior.own_rows()
    else:  # nothing is remembered: one site, from the chances of slice 0
        posterior, table = model.as_posterior(sampled=False), blank_survey(model.table_layout())
        if model.slopes_ is not None:
            table = replace(table, measurements=model.slopes_.centre[None].copy())
        rows = posterior.rows(table)
    if len(posterior.draws) == 1 and table.measures:  # one draw must still meet much weather
        posterior = replace(posterior, chains=(posterior.chains[0] * _RUNS_OF_YEARS,))
    return table, Series(posterior, rows)


def _among(names: list[str], sites: Any) -> Bools:
    wanted = site_names(sites, set(names))
    if not wanted:
        raise ValueError("Name at least one site, or leave sites= out for all of them.")
    for name in sorted(set(wanted) - set(names)):
        raise ValueError(f"The survey has no site {name!r}. {name_hint(name, names)}")
    return np.isin(names, wanted)
