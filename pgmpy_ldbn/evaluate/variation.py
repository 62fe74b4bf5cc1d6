"""What explains each variable: shares of the variation in the log odds of its next state."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn.core.context.term import ContextTerm, Rows, as_context, total_shift
from pgmpy_ldbn.core.draw import Draw
from pgmpy_ldbn.core.dynamics import Dynamics, all_gate_inputs
from pgmpy_ldbn.core.gate import gate, shift_leak
from pgmpy_ldbn.core.posterior import Posterior
from pgmpy_ldbn.data.survey import BLANK
from pgmpy_ldbn.model.network import LabeledDBN

OWN_PAST, COVARIATES, EDGES, UNEXPLAINED = "own past", "covariates", "edges", "unexplained"
SOURCES = (OWN_PAST, "site", "season", "year", "survey", COVARIATES, EDGES)
# By the name of the term's class. A term that is not here is a source of its own.
SOURCE_OF = {
    "History": OWN_PAST,
    "Sites": "site",
    "Habitats": "site",
    "Seasons": "season",
    "Years": "year",
    "Trends": "year",
    "Spells": "year",
    "Surveys": "survey",
    "Effort": "survey",
    "Measures": COVARIATES,
}

_CHANCE_VARIANCE = np.pi**2 / 3  # of the logistic noise that turns log odds into a state
_SUREST = 1e-3  # beyond it the log odds may vary without end, and no survey could tell
_DRAWS, _MOST_ROWS, _FEWEST_ROWS, _CELLS = 16, 1000, 200, 30_000


class _Inputs(NamedTuple):
    """Of every gate, each as [phase, variable, row]."""

    no_help: Floats
    no_harm: Floats
    multiplier: Floats
    shift: Floats


def explained_variation(model: LabeledDBN) -> pd.DataFrame:
    """What explains each variable, over the transitions that the model learned from.

    With V the variance of the log odds of a variable's next state, the model explains the share
    V / (V + pi^2 / 3). That is split among the sources in proportion to the variance of what each
    adds to the log odds. The shares are means over draws from the posterior.

    Parameters
    ----------
    model : LabeledDBN
        Learned by the default method, or fitted with context, and not edited since.

    Returns
    -------
    DataFrame
        A row for each variable, which sums to 1. The columns are those of "own past", "site",
        "season", "year", "survey", "covariates" and "edges" that the model has, then "unexplained".

    Examples
    --------
    >>> from pgmpy_ldbn import LabeledDBNEstimator
    >>> states = np.random.default_rng(0).integers(0, 2, (200, 2))
    >>> states[1:, 1] = states[:-1, 0]  # b follows a
    >>> estimator = LabeledDBNEstimator(pd.DataFrame(states, columns=["a", "b"]))
    >>> explained_variation(estimator.estimate(show_progress=False)).idxmax(axis=1).to_dict()
    {'a': 'unexplained', 'b': 'edges'}
    """
    if not can_explain(model):
        raise ValueError(
            "Only a model with a sampled posterior can say what explains its variables: one that "
            "the default method learned, or that was fitted with context, and was not edited since."
        )
    posterior = model.posterior_
    assert posterior is not None
    rng, draws = np.random.default_rng(0), posterior.draws
    rows = _some_transitions(posterior, rng)
    chosen = np.unique(np.linspace(0, len(draws) - 1, _DRAWS).astype(int))
    shares = pd.concat([_shares(posterior, draws[k], rows, rng) for k in chosen])
    table = shares.groupby(level=0).sum(min_count=1) / len(chosen)
    columns = [name for name in dict.fromkeys([*SOURCES, *table]) if name in table]
    table = table.loc[model.variables, columns].rename_axis("variable")
    return table.assign(**{UNEXPLAINED: 1 - table.sum(axis=1, min_count=1)})


def can_explain(model: object) -> bool:
    posterior = model.posterior_ if isinstance(model, LabeledDBN) else None
    return posterior is not None and posterior.survey is not None


def _some_transitions(posterior: Posterior, rng: np.random.Generator) -> Rows:
    """The rows that begin them: all, or a random sample of a large survey's."""
    rows = posterior.own_rows()
    starts, surveyed = rows.whole.starts, rows.whole.surveyed
    starts = starts[surveyed[starts] & surveyed[starts + 1]]
    most = np.clip(_CELLS // len(posterior.variables), _FEWEST_ROWS, _MOST_ROWS)
    return replace(rows, chosen=np.sort(rng.permutation(starts)[:most]))


def _shares(posterior: Posterior, draw: Draw, rows: Rows, rng: np.random.Generator) -> pd.DataFrame:
    """Variables by sources, in one draw."""
    states = rows.survey.states.T
    nodes = np.hstack([rows.survey.states, rows.survey.conditions])
    now = np.ascontiguousarray(np.where(nodes == BLANK, posterior.initial, nodes), float)
    whole, parts = _parts(draw, now, _shifts(draw, rows, rng), len(states))
    variances = pd.DataFrame({name: _variance(part, states) for name, part in parts.items()})
    total = _variance(whole, states)
    scale = total / (total + _CHANCE_VARIANCE) / variances.sum(axis=1).clip(lower=1e-12)
    return variances.mul(scale, axis=0).set_axis(posterior.variables)


def _shifts(draw: Draw, rows: Rows, rng: np.random.Generator) -> dict[str, Floats]:
    """[phase, variable, row], by source."""
    groups = defaultdict(list)
    for term in draw.terms:
        groups[SOURCE_OF.get(type(term).__name__, term.name)].append(term)
    return {
        name: total_shift(terms, [_features(t, rows, rng) for t in terms], len(rows.chosen))
        for name, terms in groups.items()
    }


def _features(term: ContextTerm, rows: Rows, rng: np.random.Generator) -> Floats:
    """With luck of their own in each row.

    A draw keeps only the size of each year's shock, and gives all rows the same one. That suits a
    forecast, but would hide how much the years differ.
    """
    expected = term.features(rows, np.zeros)
    sd = term.features(rows, np.ones) - expected
    return expected + sd * rng.standard_normal(sd.shape) if sd.any() else expected


def _parts(
    draw: Draw, now: Floats, shifts: dict[str, Floats], variables: int
) -> tuple[Floats, dict[str, Floats]]:
    """The log odds, and what each source adds to them, as [phase, variable, row].

    A source adds what would be lost if it were held at its mean. Both phases are worked out for
    every row, so that the variable's own state is not credited with what merely goes along with it.
    """
    dynamics = draw.dynamics
    inputs = _Inputs(
        *np.stack([all_gate_inputs(dynamics, row) for row in now], 3)[:, :, :variables]
    )
    if len(dynamics.covariates):
        shifts = shifts | {COVARIATES: shifts.get(COVARIATES, 0) + inputs.shift}
    inputs = inputs._replace(shift=sum(shifts.values(), 0 * inputs.shift))

    held = {
        name: inputs._replace(shift=inputs.shift - _centred(shift))
        for name, shift in shifts.items()
    }
    if COVARIATES in held:
        held[COVARIATES] = held[COVARIATES]._replace(multiplier=_mean(inputs.multiplier))
    if len(dynamics.source):
        held[EDGES] = inputs._replace(no_help=_mean(inputs.no_help), no_harm=_mean(inputs.no_harm))

    whole = _log_odds(dynamics, inputs)
    parts = {name: _centred(whole - _log_odds(dynamics, own)) for name, own in held.items()}
    parts[OWN_PAST] = parts.get(OWN_PAST, 0) + _mean(whole)  # which differs by phase
    return whole, parts


def _log_odds(dynamics: Dynamics, inputs: _Inputs) -> Floats:
    leak = shift_leak(dynamics.leak.T[:, : inputs.shift.shape[1], None], as_context(inputs.shift))
    chance = gate(dynamics.response[0], leak, inputs.no_help, inputs.no_harm, inputs.multiplier)
    return logit(chance.clip(_SUREST, 1 - _SUREST))


def _variance(values: Floats, states: Ints) -> Floats:
    """[variable]: in the phase that it is in, over the rows that record it. NaN if none does."""
    known: Bools = states != BLANK
    own = np.ma.array(np.where(states == 1, values[1], values[0]), mask=~known)
    return np.ma.filled(own.var(axis=1), np.nan)


def _mean(values: Floats) -> Floats:
    return values.mean(axis=2, keepdims=True)


def _centred(values: Floats) -> Floats:
    return values - _mean(values)
