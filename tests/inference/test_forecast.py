"""`LabeledDBN.forecast`, against exact inference and against surveys whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from webs import chain_web, frame_of, random_model, run_logistic, survey_of

from pgmpy_ldbn import LabeledDBN, LabeledDBNEstimator, LabeledDBNInference, Response
from pgmpy_ldbn.core.context.history import recall
from pgmpy_ldbn.core.context.term import Clues, Step
from pgmpy_ldbn.core.context.tracking import track
from pgmpy_ldbn.core.context.years import Years


def learn(data, **options):
    return LabeledDBNEstimator(data, **options).estimate(show_progress=False)


def by_step(forecast, column="probability"):
    return forecast.pivot_table(column, "step", "variable")


@settings(max_examples=12)
@given(
    st.integers(0, 10**6),
    st.sampled_from([Response(), Response("all", "any", "or"), Response(join="logistic")]),
    st.sampled_from([1, 0.6]),
)
def test_a_hand_built_model_gives_exact_inference(seed, response, detection):
    model = random_model(seed, response=response).set_parameters(detection=detection)
    data = survey_of(model, 1, 3, seed).astype(float)
    data.loc[2, "v1"] = np.nan
    seen = {(name, t): [x] for name in [*model.variables, "z"] for t, x in enumerate(data[name])}
    forecast = model.forecast(data, 4, do={("v0", 2): [1, None]}, covariates={("z", 1): 0})
    inference, do = LabeledDBNInference(model), {("v0", 4): [1, None], ("z", 3): 0}
    for column, imposed in (("baseline", None), ("probability", do)):
        exact = inference.forecast(4, surveys=seen, do=imposed)[model.variables][2:].to_numpy()
        assert by_step(forecast, column).to_numpy()[:2] == pytest.approx(exact[:2], abs=1e-6)
        assert by_step(forecast, column).to_numpy() == pytest.approx(exact, abs=0.004)
    risk = inference.extinction_risk("v2", 4, surveys=seen, do=do)
    assert by_step(forecast, "extinction_risk").v2[4] == pytest.approx(risk, abs=0.005)
    assert forecast.low.equals(forecast.high)


@pytest.mark.parametrize("prefix", ["", "new "])
def test_one_step_ahead_is_predict_proba(learned, survey, prefix):
    data = survey.astype(float).assign(site=prefix + survey.site.astype(str))
    data = data[data.time <= 39 - survey.site % 3]
    data[learned.variables] = data[learned.variables].mask(
        np.random.default_rng(0).random((len(data), 4)) < 0.1
    )
    last = data.groupby("site").tail(1)
    expected = learned.predict_proba(data).loc[last.index].set_index(last.site)
    found = (
        learned.forecast(data, 3).query("step == 1").pivot_table("probability", "site", "variable")
    )
    assert found.loc[expected.index, expected.columns].to_numpy() == pytest.approx(
        expected, abs=1e-6
    )


def test_sites_come_back_as_they_were_given(learned, survey):
    assert set(learned.forecast(survey, 1).site) == set(range(12))
    assert set(learned.forecast(survey, 1, sites=[3, "4"]).site) == {3, 4}


def test_a_what_if_changes_only_what_it_reaches():
    forecast = chain_web().forecast(survey_of(chain_web(), 3, 2), 4, do={("otter", 1): 0})
    change = by_step(forecast, "change")
    assert not change.crab.any() and not change.urchin[:2].any()
    assert (change.urchin[2:] > 0).all() and (change.kelp[3:] < 0).all()


@pytest.fixture(scope="module")
def trend():
    """v0 spreads, v1 has died out, and v2 and v3 stay as they were."""

    def shift(t):
        return np.array([0.2 * (t - 15), -20 * (t >= 20), 0, 0])

    data = frame_of(run_logistic(np.random.default_rng(0), (30, 4), 30, shift))
    return data, learn(data)


def test_every_answer_starts_from_today(trend):
    data, model = trend
    now = {("v0", 0): 1, ("v1", 0): 0}
    for ahead in (
        by_step(model.forecast(data, 3)),
        by_step(model.forecast(steps=3)),
        by_step(model.forecast(data[data.time == 29], 3)),
        by_step(model.forecast(data[(data.time > 26) & (data.site == "s00")], 3)),
        LabeledDBNInference(model).forecast(3),
        LabeledDBNInference(model, "s03").forecast(3, now),
        model.simulate(2000, 4, seed=0, return_format="tidy").groupby("time").mean(),
    ):
        assert ahead.v0[3] > 0.88 and ahead.v1[3] < 0.05
        assert ahead.v2[3] == pytest.approx(0.5, abs=0.12)


def test_the_newest_rows_alone_continue_the_survey(trend):
    data, model = trend
    later = data[data.time == 29].assign(time=30, v2=1)
    whole, alone = (model.forecast(table, 2) for table in (pd.concat([data, later]), later))
    assert alone.probability.to_numpy() == pytest.approx(whole.probability, abs=1e-6)


def test_a_survey_without_times_is_recognised_by_its_records(trend):
    data, dated = trend
    model = learn(data.drop(columns="time"))
    found, expected = model.forecast(data.drop(columns="time"), 2), dated.forecast(data, 2)
    assert found.probability.to_numpy() == pytest.approx(expected.probability, abs=1e-6)
    assert model.predict_proba(data.tail(1).drop(columns="time")).v0.item() > 0.6


def test_the_cpds_give_what_the_draws_do(trend):
    data, model = trend
    ahead = model.predict_proba(data)[data.time == 29].mean()
    assert LabeledDBNInference(model).forecast(1).loc[1].to_numpy() == pytest.approx(
        ahead, abs=0.01
    )


def test_intervals_hold_the_doubt_about_years_to_come():
    inside = []
    for seed in range(6):  # one survey may end on a spell, and rightly expect it to last
        rng = np.random.default_rng(seed)
        years = rng.normal(0, 1, 60)
        states = run_logistic(rng, (40, 4), 40, lambda t, years=years: years[t + 10])
        ahead = learn(frame_of(states)).forecast(steps=3, pooled=True).query("step == 3")
        chances = np.full((4000, 1), 0.5)
        for year in rng.normal(0, years[10:50].std(), (3, 4000, 1)):
            chances = chances * expit(year + 1) + (1 - chances) * expit(year - 1)
        inside.append((ahead.low.to_numpy() < chances) & (chances < ahead.high.to_numpy()))
    assert 0.9 < np.mean(inside) < 0.99


def test_naming_the_only_site_changes_nothing():
    data = frame_of(run_logistic(np.random.default_rng(0), (1, 3), 200, lambda t: t / 40 - 2.5))
    model = learn(data)
    assert model.at_site("s00") == model
    assert model.get_cpds(("v0", 1)).values[1].flat[-1] > 0.9


@pytest.fixture(scope="module")
def habitats():
    rng = np.random.default_rng(0)
    habitat = rng.normal(0, 2, (30, 1)) * np.ones(6)
    states = run_logistic(rng, (30, 6), 45, lambda t: habitat)
    return states, habitat, learn(frame_of(states[:, :30]))


def loss(chances, states):
    chances = np.asarray(chances).reshape(states.shape)[:, :-1]
    return -np.log(np.where(states[:, 1:], chances, 1 - chances)).mean()


def test_a_site_is_known_only_by_its_name_and_a_new_one_is_inferred(habitats):
    states, habitat, _ = habitats
    model, new = learn(states[:, :30]), states[::-1, 30:]
    named = frame_of(new).rename(columns=lambda name: name.removeprefix("v"))
    named["site"] = np.repeat(range(30), 15)
    best = loss(expit(2 * new - 1 + habitat[::-1, None]), new)
    for table in (new, list(new), named):
        assert best < loss(model.predict_proba(table), new) < best + 0.04


def test_extinction_risk_is_the_mean_over_sites(habitats):
    states, habitat, model = habitats
    here = states[:, 29, 0] == 1
    true = (1 - expit(1 + habitat[here, 0]) ** 10).mean()
    risk = by_step(
        model.forecast(steps=10, sites=[f"s{k:02}" for k in np.flatnonzero(here)]),
        "extinction_risk",
    )
    assert risk.v0[10] == pytest.approx(true, abs=0.06)
    assert LabeledDBNInference(model).extinction_risk("v0", 10, {("v0", 0): 1}) == pytest.approx(
        true, abs=0.06
    )


def test_a_fit_or_an_edit_keeps_the_context(habitats):
    states, _, model = habitats
    data, later = frame_of(states), states[:, 30:]
    edited = model.copy().set_parameters(ceiling=1.0)
    ours, *others = (
        loss(each.predict_proba(data)[data.time >= 30], later)
        for each in (model, edited, edited.copy().fit(frame_of(states[:, :30])))
    )
    assert others == pytest.approx([ours] * 2, abs=0.01)


def test_covariates_act_first_as_last_seen_and_then_go_on_as_they_have(warming):
    data, model = warming
    hot = data.copy()
    hot.loc[(slice(None), 29), "heat"] = 21
    forecast = model.forecast(hot, 3)
    assert by_step(forecast).a[1:].to_numpy() == pytest.approx([expit(2), 0.5, 0.5], abs=0.06)
    assert by_step(forecast.query("site % 3 == 0")).d[3] == pytest.approx(expit(2), abs=0.06)
    cooled = model.forecast(hot, 2, covariates={"heat": [15, 12]})
    assert by_step(cooled).a[1:].to_numpy() == pytest.approx([0.5, expit(-1)], abs=0.06)


def test_local_weather_averages_out_over_sites_even_after_an_edit(warming):
    data, model = warming
    for each in (model, model.copy().set_parameters(ceiling=1.0)):
        a = each.forecast(data, 4, pooled=True).query("variable == 'a' and step > 1")
        # A site's chance has a standard deviation of 0.21, and so the mean of 20 has one of 0.047.
        assert a.probability.to_numpy() == pytest.approx(0.5, abs=0.04)
        assert (a.high - a.low).between(0.12, 0.35).all()
    exact = LabeledDBNInference(each).forecast(2).to_numpy()
    assert by_step(each.forecast(steps=2)).to_numpy() == pytest.approx(exact, abs=0.005)


def test_a_blank_in_the_first_row_is_judged_from_the_survey(learned, survey):
    data = survey[survey.site == 0].astype({"urchin": float})
    data.loc[39, "urchin"] = np.nan
    whole = learned.forecast(data, 2)
    assert learned.forecast(data.tail(1), 2).probability.to_numpy() == pytest.approx(
        whole.probability
    )
    assert set(whole.last_survey) == {39}


def test_tables_in_other_forms_than_the_learned_one():
    states = run_logistic(np.random.default_rng(0), (4, 2), 12, lambda t: 0)
    data = frame_of(states).rename(columns={"site": "reef", "time": "date"})
    dated = data.assign(date=pd.to_datetime((2000 + data.date).astype(str)))
    model = learn(dated, site="reef", time="date")
    assert set(model.forecast(steps=1).last_survey) == {pd.Timestamp("2011")}
    assert model.predict_proba(dated.assign(reef=dated.reef.str.upper())).equals(
        model.predict_proba(dated)
    )
    assert len(model.forecast(states, 1)) == 4 * 2 * 2
    with pytest.raises(ValueError, match="times that were dates"):
        model.forecast(data, 1)


def test_a_forecast_too_large_is_refused():
    with pytest.raises(ValueError, match="the limit is 2,000,000"):
        chain_web().forecast(survey_of(chain_web(), 1000, 1), 1000)


def test_history_goes_on_as_if_the_simulated_states_had_been_seen(learned, survey):
    data = survey[survey.time <= 39 - 2 * (survey.site % 2)]
    whole = learned.read(survey).select(learned.posterior_.variables)
    term, rows = learned.posterior_.draws[0].terms[0], learned.series(data).rows
    advance = term.onward(rows, rows.survey.last_surveys, None, None)
    for step in (38, 39):
        new = np.flatnonzero((whole.step == step) & (whole.site % 2 == 1))
        found = np.float32(whole.states[new].T[:, None])
        features = advance(Step(step, whole.site[new], found, None))[:, :, 0]
        assert features == pytest.approx(recall(whole, term.usual).features[..., new], abs=1e-4)


def test_tracking_is_the_normal_posterior():
    rng = np.random.default_rng(0)
    loadings, precision, shift = (
        rng.normal(size=(2, 5)),
        rng.random((5, 4)),
        rng.normal(size=(5, 4)),
    )
    sd, clues = np.array([[1.0], [2.0]]), Clues(precision, precision * shift, *np.zeros((2, 5, 4)))
    still = 0 * sd, sd, np.eye(2)[..., None], 0 * sd, np.arange(4) == 0, np.zeros(4, int)
    mean, drawn = (
        track(*still, loadings[..., None], clues, np.full((2, 1, 1), luck))[:, 0, 3]
        for luck in (0, 1)
    )
    covariance = np.linalg.inv(
        np.diag([1, 0.25]) + loadings * precision[:, :3].sum(axis=1) @ loadings.T
    )
    assert mean == pytest.approx(covariance @ loadings @ clues[1][:, :3].sum(axis=1))
    assert drawn - mean == pytest.approx(np.linalg.cholesky(covariance).sum(axis=1))


def test_lasting_change_is_told_from_unrelated_years():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=300)
    scores = np.array([noise, noise.cumsum() - noise.cumsum().mean()])
    years = Years.of(np.ones((2, 1)), np.arange(300), scores, rng)
    assert years.outlook[:, 0, -1] == pytest.approx(
        [0, scores[1, -1]], abs=0.1 + 0.1 * abs(scores[1, -1])
    )
    assert years.shock_sd[:, 0] == pytest.approx([1, 1], abs=0.1)


def test_a_mistyped_year_begins_a_series_of_its_own(learned, survey):
    data = survey[survey.site < 2]
    mistyped = data.assign(time=data.time.replace(39, 10**12))
    early = data.time < 39
    assert learned.predict_proba(mistyped)[early].equals(learned.predict_proba(data)[early])
    assert learned.predict_proba(mistyped).notna().all(axis=None)
    assert learned.impute(mistyped.assign(kelp=np.nan)).notna().all(axis=None)
    assert learned.forecast(mistyped, 2).notna().all(axis=None)


def test_huge_times_and_covariates(tmp_path, survey):
    data = survey.assign(heat=np.random.default_rng(0).normal(size=len(survey)))[:120]
    plain = learn(data, covariates=["heat", "protected"])
    data = data.assign(time=data.time + 10**18, heat=data.heat * 2.0**990)
    learn(data, covariates=["heat", "protected"]).save(tmp_path / "model.json")
    found = LabeledDBN.load(tmp_path / "model.json").forecast(data[data.time > 10**18 + 30], 1)
    assert found.probability.to_numpy() == pytest.approx(
        plain.forecast(steps=1).probability, abs=1e-6
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"steps": 0}, "steps must be a whole number"),
        ({"steps": 2030}, "counts from the last survey"),
        ({"do": {"a": []}}, "is empty"),
        ({"sites": []}, "at least one site"),
        ({"do": {"e": 1}}, "'e' is not"),
        ({"do": {"a": 2}}, "must be 0 or 1"),
        ({"do": {"heat": 1}}, "Use covariates="),
        ({"do": {("a", 9): 1}}, "step 9"),
        ({"covariates": {"a": 1}}, "Use do="),
        ({"covariates": {"heat": np.nan}}, "takes a number"),
        ({"covariates": {"soil": "sandy"}}, "Did you mean 'sand'"),
        ({"sites": ["moon"]}, "no site 'moon'"),
    ],
)
def test_refusals(warming, options, message):
    with pytest.raises(ValueError, match=message):
        warming[1].forecast(**options)
