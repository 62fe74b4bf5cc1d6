from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss
from webs import chain_web, survey_of

from pgmpy_ldbn import Knowledge, LabeledDBN, LabeledDBNEstimator
from pgmpy_ldbn.evaluate.false_discoveries import expected_false_edges, select_edges
from pgmpy_ldbn.evaluate.power import power_analysis
from pgmpy_ldbn.evaluate.skill import forecast_skill

QUIET = {"n_jobs": 1, "show_progress": False}
NAMES = chain_web().variables


def test_selection_keeps_the_longest_list_within_the_rate(learned):
    probability = np.zeros_like(learned.learning_.probability)
    probability[1, 0, 1:] = [[1, 0], [0.1, 0.8], [0.5, 0.4]]
    model = learned.copy()
    model.learning_ = replace(model.learning_, probability=probability)
    # The running shares of false edges are 0, 0.2 / 2 and 0.7 / 3.
    assert [len(select_edges(model, fdr)) for fdr in (0, 0.09, 0.11, 0.24, 1)] == [1, 1, 2, 3, 3]
    assert select_edges(model, 1).label.tolist() == ["+", "-", "+"]
    assert expected_false_edges(select_edges(model, 1)) == pytest.approx(0.7)


def test_selection_keeps_the_strengths(learned):
    model, edge = learned.copy(), learned.labeled_edges().iloc[0]
    model.remove_edge((edge.source, 0), (edge.target, 1))
    model.add_edge(edge.source, edge.target, edge.label, edge.phase, strength="weak")
    weak = select_edges(model).query("strength == 'weak'")
    assert weak[["source", "target"]].to_numpy().tolist() == [[edge.source, edge.target]]


def test_a_clear_survey_has_few_false_edges(learned):
    assert 0 <= expected_false_edges(learned) < 0.5
    assert len(select_edges(learned, 0.01).merge(chain_web().labeled_edges().iloc[:, :4])) == 4


def test_what_has_no_probabilities_is_refused(learned):
    for function in (expected_false_edges, select_edges):
        with pytest.raises(ValueError, match="default method"):
            function(chain_web())
    with pytest.raises(ValueError, match="needs a probability"):
        expected_false_edges(pd.DataFrame({"frequency": [1]}))
    with pytest.raises(ValueError, match="from 0 to 1"):
        select_edges(learned, 5)


def test_skill_is_the_log_loss_of_models_that_never_saw_the_last_steps():
    data = survey_of(chain_web(), sites=10, steps=21)
    data[NAMES] = data[NAMES].mask(np.random.default_rng(0).random((len(data), 4)) < 0.03)
    result = forecast_skill(LabeledDBNEstimator(data), **QUIET)

    def loss(**options):
        model = LabeledDBNEstimator(data.query("time < 16")).estimate(**options, **QUIET)
        forecast = model.predict_proba(data).shift()[data.time >= 16].to_numpy()
        seen = data.loc[data.time >= 16, NAMES].to_numpy()
        return log_loss(seen[~np.isnan(seen)], forecast[~np.isnan(seen)])

    ours, bare = loss(), loss(max_indegree=0, response="gate")
    assert result[:3] == pytest.approx((ours, bare, 1 - ours / bare))
    assert result.held_out == "the last 5 of 21 steps"
    assert result.skill > 0.05


@pytest.mark.parametrize("hold_out", ["steps", "sites"])
def test_held_out_rows_do_not_reach_learning(monkeypatch, hold_out):
    data = survey_of(chain_web(), sites=8, steps=12)
    data["warmth"] = np.random.default_rng(0).normal(size=len(data))
    surveys, estimate = [], LabeledDBNEstimator.estimate

    def spy(self, **options):
        surveys.append(self.survey)
        return estimate(self, **options)

    monkeypatch.setattr(LabeledDBNEstimator, "estimate", spy)
    first = forecast_skill(LabeledDBNEstimator(data, covariates="warmth"), hold_out, **QUIET)
    held = data.index.difference(surveys[0].origin)
    assert len(held) == 24
    data.loc[held, NAMES] = 1 - data.loc[held, NAMES]
    data.loc[held, "warmth"] += 30
    second = forecast_skill(LabeledDBNEstimator(data, covariates="warmth"), hold_out, **QUIET)
    for survey in surveys:
        assert np.array_equal(survey.states, surveys[0].states)
        assert np.allclose(survey.measurements, surveys[0].measurements, atol=1e-4)
    assert second.log_loss != first.log_loss


def test_unrelated_variables_have_no_skill_and_the_published_model_has_less():
    rates = {"a": 0.1, "b": 0.4, "c": 0.6, "d": 0.9}
    unrelated = LabeledDBN(
        variables=rates, covariates=["z"], parameters={"appearance": rates, "survival": 0.6}
    )
    estimator = LabeledDBNEstimator(survey_of(unrelated, sites=20).assign(z=0), covariates=["z"])
    assert abs(forecast_skill(estimator, **QUIET).skill) < 0.02
    assert -np.inf < forecast_skill(estimator, method="published", **QUIET).skill < -0.02


def test_a_variable_first_recorded_in_the_held_out_steps_is_forecast():
    data = survey_of(chain_web(), sites=6, steps=13)
    data["crab"] = data["crab"].where(data.time >= 10)
    assert 0 < forecast_skill(LabeledDBNEstimator(data), **QUIET).log_loss < 1


@pytest.mark.parametrize(
    ("options", "message"),
    [({"hold_out": "sites"}, "more sites"), ({"hold_out": "x"}, "'steps' or"), ({"share": 1}, "1")],
)
def test_a_survey_that_cannot_be_split_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        forecast_skill(LabeledDBNEstimator(survey_of(chain_web(), sites=1)), **options)


def test_power_grows_with_the_survey_and_falls_with_missed_detections():
    power = power_analysis(chain_web(), [1, 20], 15, repeats=3, **QUIET)
    assert power.recall[1, 15] < 0.5 and power.recall[20, 15] > 0.9
    assert power.precision[20, 15] > 0.8
    alone = power_analysis(chain_web(), 20, 15, repeats=3, **QUIET)
    pd.testing.assert_frame_equal(alone, power.tail(1))
    shy = chain_web().set_parameters(detection=0.2)
    assert power_analysis(shy, 20, 15, repeats=1, **QUIET).recall.item() < 0.6


def test_power_counts_the_edges_that_are_forced():
    forced = Knowledge(required=[("kelp", "urchin", "+"), ("crab", "otter", "+")])
    options = {"expert_knowledge": forced, "max_indegree": 1, "phases": "survival", "labels": "+"}
    (row,) = power_analysis(chain_web(), 10, 20, repeats=2, **options, **QUIET).to_numpy()
    assert row.tolist() == [0.25, 0, 0.5, 1]


@pytest.mark.parametrize("size", [(0, 5), (3, 1), (2.5, 5), ([], 5)])
def test_power_refuses_impossible_sizes(size):
    with pytest.raises(ValueError, match="whole numbers"):
        power_analysis(chain_web(), *size)
