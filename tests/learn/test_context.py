"""Each term of the context: it keeps out its false edges, and forecasts carry it on."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.special import expit
from webs import frame_of, run_logistic

from pgmpy_ldbn import LabeledDBN, LabeledDBNEstimator
from pgmpy_ldbn.learn.bayesian.period import find_period


def learn(data, **options):
    return LabeledDBNEstimator(data, **options).estimate(show_progress=False)


def independent(log_odds, seed=0):
    """States with no memory, from `log_odds[site, time, variable]`."""
    return frame_of((np.random.default_rng(seed).random(log_odds.shape) < expit(log_odds)) * 1)


def seasonal(period, times, variables=6):
    peaks = np.arange(variables) * 2 * np.pi / variables
    return 2 * np.cos(2 * np.pi * np.arange(times)[:, None] / period - peaks)


def by_variable(forecast, step, column="probability"):
    return forecast.query("step == @step").pivot(index="site", columns="variable", values=column)


@pytest.mark.parametrize("period", [2, 4, 12, 12.37, 52.18])
def test_a_period_is_found_in_the_data(period):
    survey = LabeledDBNEstimator(independent(seasonal(period, 400)[None])).survey
    assert find_period(survey) == pytest.approx(period, rel=period / 400 / 10)


def test_an_overtone_is_not_taken_for_the_period():
    for seed in range(20):
        data = independent(3 * seasonal(12, 60, 2)[None], seed)
        assert find_period(LabeledDBNEstimator(data).survey) in (0, 12)


def test_a_blank_after_a_pause_is_judged_by_its_season():
    data = independent(seasonal(12, 120, 2)[None].repeat(4, axis=0))
    later = data.tail(1).assign(time=126, v0=np.nan)
    assert learn(data).impute(later).v0.item() == pytest.approx(expit(-2), abs=0.08)


@pytest.mark.parametrize("kept", [-0.8, 0, 0.9, 1])
def test_memory_and_drift_are_no_season(kept):
    found = 0
    for seed in range(10):
        drift = lfilter([0.7], [1, -kept], np.random.default_rng(seed).normal(size=(8, 120))).T
        found += find_period(LabeledDBNEstimator(independent(drift[None], seed)).survey) > 0
    assert found <= 1


@pytest.mark.parametrize("source", ["data", "dates", "user"])
def test_seasons_make_no_edges_and_go_on_in_forecasts(source, tmp_path):
    log_odds = seasonal(12, 312)
    data = independent(log_odds[None, :300])
    if source == "dates":
        data["time"] = pd.date_range("1990-01-01", periods=300, freq="MS")
    model = learn(data, period=12 if source == "user" else None)
    assert model.labeled_edges().empty
    assert model.learning_.period == pytest.approx(12, abs=0.02)
    model.save(tmp_path / "model.json")
    forecast = LabeledDBN.load(tmp_path / "model.json").forecast(data, 12).query("step > 0")
    chances = forecast.pivot(index="step", columns="variable", values="probability")
    assert abs(chances.to_numpy() - expit(log_odds[300:])).mean() < 0.06
    for name in model.variables:  # the CPDs are for any season
        assert model.get_cpds((name, 1)).values[1].mean() == pytest.approx(0.5, abs=0.1)


def test_period_zero_turns_seasons_off():
    model = learn(independent(seasonal(12, 100, 2)[None]), period=0)
    assert model.learning_.period is None
    assert "own season" not in model.learning_.context


@pytest.fixture(scope="module")
def niches():
    """Many short series. Related species like the same places, and none has any memory."""
    rng = np.random.default_rng(0)
    habitat = rng.normal(size=(300, 3)) @ rng.normal(size=(3, 10)) + rng.normal(size=(300, 10))
    data = independent(habitat[:, None].repeat(5, axis=1))
    known = data.site.isin(data.site.unique()[:200])
    return learn(data[known]), data[~known], pd.DataFrame(expit(habitat), data.site.unique())


def test_habitats_make_no_edges_and_last(niches):
    model, _, truth = niches
    assert model.labeled_edges().empty
    late = by_variable(model.forecast(steps=8), 8)
    assert abs(late.to_numpy() - truth.loc[late.index].to_numpy()).mean() < 0.14


def test_a_new_sites_habitat_shows_from_its_first_survey_on(niches):
    model, new, truth = niches
    errors = []
    for surveys in (1, 5):
        late = by_variable(model.forecast(new[new.time < surveys], 4), 4)
        errors.append(abs(late.to_numpy() - truth.loc[late.index].to_numpy()).mean())
    assert errors[1] < errors[0] < 0.8 * abs(truth - truth.mean()).to_numpy().mean()
    assert errors[1] < 0.15


def test_an_observer_makes_no_edges_and_is_expected_back():
    rng = np.random.default_rng(0)
    skill = lfilter([0.6], [1, -0.85], rng.normal(size=(20, 60)))[:, 20:]
    data = independent(skill[..., None].repeat(10, axis=2))
    model = learn(data)
    assert model.labeled_edges().empty
    assert model.learning_.context["good and bad surveys"] == pytest.approx(skill.std(), rel=0.3)
    predicted = model.predict_proba(data).mean(axis=1).to_numpy().reshape(20, 40)[:, :-1]
    assert np.corrcoef(predicted.ravel(), skill[:, 1:].ravel())[0, 1] > 0.65


def test_effort_explains_the_survey_that_it_was_spent_on():
    effort = np.random.default_rng(1).normal(size=(10, 40))
    data = independent(effort[..., None].repeat(5, axis=2)).assign(nights=np.exp(effort.ravel()))
    model = learn(data, effort="nights")
    assert model.labeled_edges().empty
    assert model.learning_.context["good and bad surveys"] < 0.3
    predicted = model.predict_proba(data).mean(axis=1).to_numpy().reshape(10, 40)[:, :-1]
    assert abs(predicted - expit(effort[:, 1:])).mean() < 0.04
    assert model.forecast(data, 2).query("step == 2").probability.mean() == pytest.approx(
        0.5, abs=0.05
    )


def test_plots_share_their_stations_spells(tmp_path):
    spells = lfilter([0.6], [1, -0.92], np.random.default_rng(0).normal(size=(4, 6, 60)))[..., 20:]
    data = independent(spells.transpose(0, 2, 1).repeat(8, axis=0))
    data["station"] = data.pop("site").str[1:].astype(int) // 8
    data["plot"] = np.arange(len(data)) // 40 % 8
    model = learn(data.query("station < 3 and plot < 7"), site=["station", "plot"])
    assert model.labeled_edges().empty
    assert model.learning_.context["own spells at each station"] > 1
    model.save(tmp_path / "model.json")
    # With a new plot at each known station, and a new station.
    ahead = by_variable(LabeledDBN.load(tmp_path / "model.json").forecast(data, 2), 2)
    for sites, stations in (["0/7", "1/7", "2/7"], [0, 1, 2]), (["3/0"], [3]):
        truth = expit(0.92**2 * spells[stations, :, -1])
        assert abs(ahead.loc[sites].to_numpy() - truth).mean() < 0.15


def test_terms_that_a_survey_does_not_need_vanish():
    states = run_logistic(np.random.default_rng(0), (12, 8), 60, lambda t: 0)
    assert max(learn(frame_of(states), period=12).learning_.context.values()) < 0.2
