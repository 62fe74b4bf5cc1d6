"""Missed detections, measured covariates, sites and the choice of response."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from webs import chain_web, edge_set, survey_of

from pgmpy_ldbn import LabeledDBN, LabeledDBNEstimator, Response
from pgmpy_ldbn.model.parameters import Key


def learn(data, **options):
    return LabeledDBNEstimator(data, **options).estimate(show_progress=False)


def visited(model, detection, visits, sites=15):
    truth, rng = survey_of(model, sites), np.random.default_rng(1)
    data = pd.concat([truth.assign(visit=k) for k in range(visits)], ignore_index=True)
    data[model.variables] *= rng.random((len(data), len(model.variables))) < detection
    return data


def test_repeat_visits_give_each_variables_detection():
    truth, chances = chain_web(), [0.9, 0.7, 0.5, 0.7]
    data = visited(truth, chances, 3)
    model = learn(data, visit="visit")
    assert edge_set(model) == edge_set(truth)
    found = [model.parameters.value(Key("detection", variable=name)) for name in truth.variables]
    assert found == pytest.approx(chances, abs=0.06)
    assert model.predict_proba(data).notna().all(axis=None)
    assert "detection" in model.summary()


def test_a_known_detection_unbiases_the_rates():
    truth = LabeledDBN(variables=["a"], parameters={"appearance": 0.1, "survival": 0.9})
    data = visited(truth, 0.6, 1, sites=60).drop(columns="visit")
    estimator = LabeledDBNEstimator(data, detection=0.6)
    table = estimator.estimate(show_progress=False).get_cpds(("a", 1)).get_values()[1]
    assert table == pytest.approx([0.1, 0.9], abs=0.07)


def test_continuous_and_categorical_covariates(warming):
    data, model = warming
    assert model.labeled_edges().empty
    effects = model.covariate_effects().set_index(["covariate", "variable"]).estimate
    assert effects["heat"].to_numpy() == pytest.approx([1, 1, -1, 0], abs=0.25)
    assert effects["soil=sand", "d"] - effects["soil=rock", "d"] > 0.8
    hot, cold = (model.predict_proba(data.assign(heat=heat)).a.mean() for heat in (18, 12))
    assert (hot, cold) == pytest.approx(expit([1, -1]), abs=0.06)
    assert "heat" in model.summary()


def test_a_named_site_has_its_own_cpds(warming):
    _, model = warming
    sandy, rocky = (model.at_site(site).get_cpds(("d", 1)).values[1].mean() for site in (0, 1))
    assert (sandy, rocky) == pytest.approx((expit(2), 0.5), abs=0.1)
    with pytest.raises(ValueError, match="no site 'moon'"):
        model.at_site("moon")


def test_the_data_choose_the_response(learned):
    names, phases = list("abcdefgh"), ("appearance", "survival")
    edges = [
        (names[i - k], names[i], "+-+"[k - 1], p)
        for i in range(4)
        for k in (1, 2, 3)
        for p in phases
    ]
    parameters = {"rho_plus": 0.75, "rho_minus": 0.75, "appearance": 0.2, "survival": 0.5}
    truth = LabeledDBN(
        edges, variables=names, parameters=parameters, response=Response(join="logistic")
    )
    model = learn(survey_of(truth, 30, 40))
    assert (model.response, learned.response) == (truth.response, Response())
    assert len(edge_set(model) ^ edge_set(truth)) <= 3
    assert "Response: logistic, chosen by the data" in model.summary()


def test_weak_and_strong_edges_are_told_apart():
    strengths = {"a": "strong", "b": "weak", "c": "strong", "d": "weak"}
    edges = [
        (name, name.upper(), "-", "survival", strength) for name, strength in strengths.items()
    ]
    parameters = {"rho_minus": 0.8, "rho_minus_weak": 0.35, "appearance": 0.5, "survival": 0.8}
    model = learn(survey_of(LabeledDBN(edges, parameters=parameters), 30, 40))
    assert model.labeled_edges().set_index("source").strength.to_dict() == strengths
    assert model.parameters.value(Key("rho_minus_weak", "survival")) == pytest.approx(
        0.35, abs=0.08
    )
    assert "harms weakly" in model.summary()


def test_a_constant_is_never_a_source():
    model = learn(survey_of(chain_web(), 12, 30).assign(rock=1))
    assert not model.edge_probabilities().query("source == 'rock'").probability.any()
    assert "Too constant to be a source: rock" in model.summary()


def test_fit_allows_for_missed_detections():
    truth = LabeledDBN(variables=["a"], parameters={"appearance": 0.1, "survival": 0.9})
    data = visited(truth, 0.6, 1, sites=60).drop(columns="visit")
    blank = LabeledDBN(variables=["a"], parameters={"detection": 0.6})
    table = blank.fit(data).get_cpds(("a", 1)).get_values()[1]
    assert table == pytest.approx([0.1, 0.9], abs=0.07)


def test_covariate_effects_outlive_an_edit_and_follow_a_fit(warming):
    data, model = warming
    edited = model.copy()
    edited.remove_node("b")
    assert "b" not in set(edited.covariate_effects().variable)
    assert edited.predict_proba(data).a.corr(model.predict_proba(data).a) > 0.95
    edited.fit(data.assign(heat=30 - data.heat).iloc[:300])
    assert edited.covariate_effects().query("covariate == 'heat'").estimate.iloc[0] < -0.6
    assert "10 sites" in edited.summary()
