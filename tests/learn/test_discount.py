"""The safety net, for what no term of the context covers."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter
from webs import chain_web, frame_of, run_logistic, survey_of

from pgmpy_ldbn import LabeledDBNEstimator
from pgmpy_ldbn.learn.bayesian.discount import FEEDBACK, Copies, Discount, Residuals


def learn(data, **options):
    return LabeledDBNEstimator(data).estimate(show_progress=False, **options)


def stations(seed):
    """Plots of one station share spells, and nothing tells the learner which those are."""
    rng = np.random.default_rng(seed)
    spells = lfilter([0.6], [1, -0.9], rng.normal(size=(4, 10, 60)))
    return frame_of(run_logistic(rng, (64, 10), 50, lambda t: spells[..., t + 10].repeat(16, 0)))


@given(st.lists(st.integers(2, 40), min_size=1, max_size=4))
def test_a_copy_stays_in_its_site_and_out_of_reach_of_feedback(lengths):
    site, time = np.array([(k, t) for k, n in enumerate(lengths) for t in range(n)]).T
    survey = LabeledDBNEstimator(pd.DataFrame({"site": site, "time": time, "a": time % 2})).survey
    copies = Copies(survey)
    for shift in copies.shifts:
        rows = copies.rows(shift)
        copied, own = rows[rows >= 0], survey.starts[rows >= 0]
        assert (survey.site[copied] == survey.site[own]).all()
        assert not np.isin(copied - own, range(FEEDBACK + 1)).any()
        assert len(set(copied)) == len(copied)


@pytest.mark.parametrize("twins", [1, 2, 4])
def test_sites_that_repeat_each_other_inflate_by_their_number(twins):
    states = np.random.default_rng(0).integers(0, 2, (1, 300, 12)).repeat(twins, axis=0)
    survey = LabeledDBNEstimator(frame_of(states)).survey
    before, after = (survey.states[survey.starts + k].T for k in (0, 1))
    residuals = Residuals(Copies(survey))
    residuals.add(np.float32([(after - 0.5) * (before == phase) for phase in (0, 1)]))
    assert np.median(residuals.discount().inflation) == pytest.approx(twins, rel=0.12)


def test_the_discount_takes_what_the_luckiest_accident_gains():
    log_odds = Discount(np.full((2, 5, 5), 3.0), 1).log_odds()
    assert log_odds == pytest.approx(np.full((2, 5, 5), -2 * np.log(2 * 5 * 4)))


def test_a_right_model_is_not_discounted(learned):
    assert learned.learning_.inflation == pytest.approx(1, abs=0.1)
    assert "no more than chance" in learned.summary()


def test_the_net_stops_the_edges_that_unnamed_stations_would_make(monkeypatch):
    data = stations(0)
    model = learn(data, max_sweeps=130)
    assert model.labeled_edges().empty
    assert np.median(model.learning_.inflation) > 1.3
    monkeypatch.setattr(Discount, "log_odds", lambda self: 0 * self.inflation)
    assert len(learn(data, max_sweeps=130).edge_probabilities().query("probability > 0.5")) > 2


def test_a_real_edge_passes_the_net():
    data = stations(0)
    acts = data.v0.shift(fill_value=0) * (np.random.default_rng(0).random(len(data)) < 0.4)
    edges = learn(data.assign(v1=data.v1 | acts), max_sweeps=270).labeled_edges()
    assert set(zip(edges.source, edges.label, edges.target, strict=True)) == {("v0", "+", "v1")}


def test_the_seed_chooses_neither_response_nor_discount():
    one, other = (learn(stations(1), seed=seed, max_sweeps=60).learning_ for seed in (1, 2))
    assert one.logistic_lead == other.logistic_lead
    assert (one.inflation == other.inflation).all()
    assert (one.probability != other.probability).any()


@pytest.mark.parametrize(("share", "least", "most"), [(0.5, 0, 1), (1.6, 5, 6)])
def test_the_visible_effect_parts_what_is_found_from_what_is_not(share, least, most):
    def survey(seed, effect):
        rng = np.random.default_rng(seed)
        states = rng.integers(0, 2, (1, 600, 6))
        states[0, 1:, 1] = rng.random(599) < 0.5 + effect * (states[0, :-1, 0] - 0.5)
        return frame_of(states)

    visible = learn(survey(0, 0)).learning_.visible_effect
    found = sum(not learn(survey(k, share * visible)).labeled_edges().empty for k in range(1, 7))
    assert least <= found <= most


def test_an_edge_that_the_chains_dispute_is_not_reported(monkeypatch):
    def stuck(batches):
        batches[0] = 0
        return np.full(batches.shape[2], 2.0)

    monkeypatch.setattr("pgmpy_ldbn.learn.bayesian.run.r_hat", stuck)
    model = learn(survey_of(chain_web()), max_sweeps=60)
    assert (model.edge_probabilities().probability > 0.9).sum() == 4
    assert model.labeled_edges().empty
    assert "Left out, because the chains disagree: 4 edges" in model.summary()
