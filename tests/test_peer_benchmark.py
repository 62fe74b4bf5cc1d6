"""The benchmark's scores are right, and its surveys hold what they claim to."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.peers import surveys
from benchmarks.peers.association import associations, transitions
from benchmarks.peers.cache import recall
from benchmarks.peers.cells import mean_cell
from benchmarks.peers.field import Score
from benchmarks.peers.forecast import history, log_loss, outcomes
from benchmarks.peers.plan import OURS, Plan
from benchmarks.peers.scenarios import NETWORKS, NO_NETWORK, Trial, one_way_signs, web_signs
from benchmarks.peers.scoring import Answer
from pgmpy_ldbn import LabeledDBN

SIGNS = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 0]])


def test_an_edge_counts_once_and_only_with_its_direction_and_sign():
    edges = [("0", "1", "+"), ("0", "1", "+", "appearance"), ("1", "0", "+"), ("2", "0", "-")]
    answer = Answer.of_model(LabeledDBN(edges, variables=["0", "1", "2"]))
    assert answer.chosen.sum() == 3
    assert answer.f1(SIGNS) == pytest.approx(2 * 1 / (3 + 2))
    # One true edge is among the three chosen, and the other ties with the rest of the twelve.
    assert answer.average_precision(SIGNS) == pytest.approx((1 / 3 + 2 / 12) / 2)


def test_a_peer_that_finds_the_true_graph_gets_full_marks():
    trial = NETWORKS["food web, 10 sites"](np.random.default_rng(0), sites=300)  # clear signs
    answer = Answer.of_graph(trial.filled(), trial.signs != 0)
    assert answer.f1(trial.signs) == 1
    assert answer.average_precision(trial.signs) == pytest.approx(1)


@pytest.mark.parametrize("name", [name for name in NETWORKS if name != "gaps"])
def test_a_scenario_repeats_and_its_edges_act_as_labelled(name):
    trial, again = (NETWORKS[name](np.random.default_rng(0)) for _ in range(2))
    np.testing.assert_array_equal(trial.states, again.states)
    edges = trial.signs != 0
    z = associations(trial.filled(), edges)
    assert (np.sign(z) == trial.signs)[edges].mean() > 0.75


def test_gaps_hide_records_of_a_food_web_and_change_no_other():
    holed = NETWORKS["gaps"](np.random.default_rng(0)).states
    whole = NETWORKS["food web, 10 sites"](np.random.default_rng(0), sites=len(holed)).states
    assert np.isnan(holed).mean() == pytest.approx(0.3, abs=0.03)
    assert ((holed == whole) | np.isnan(holed)).all()


@pytest.mark.parametrize("name", NO_NETWORK)
def test_a_null_scenario_has_no_edges_but_suggests_some(name):
    trial = NO_NETWORK[name](np.random.default_rng(0))
    assert not trial.signs.any()
    assert (abs(associations(trial.filled(), trial.signs != 0)) > 3).sum() > 5


def test_every_edge_of_a_web_is_answered_and_no_one_way_edge_is():
    rng = np.random.default_rng(0)
    web, one_way = web_signs(rng, 20), one_way_signs(rng, 20)
    assert (web == -web.T).all() and np.count_nonzero(web) == 44
    assert not (one_way * one_way.T).any() and np.count_nonzero(one_way) == 40


def test_neither_filling_nor_a_transition_spans_two_sites():
    states = np.array([[0, 1, np.nan], [np.nan, 0, 1]])[..., None]
    before, after = transitions(Trial(np.zeros((1, 1)), states).filled())
    assert (before.ravel().tolist(), after.ravel().tolist()) == ([0, 1, 0, 0], [1, 1, 0, 1])


def test_forecasts_are_scored_where_both_ends_were_observed():
    states = np.array([0, 1, np.nan, 1, 0])[None, :, None]
    np.testing.assert_array_equal(outcomes(states, 1).ravel(), [1, np.nan, np.nan, 0, np.nan])
    np.testing.assert_array_equal(outcomes(states, 3).ravel(), [1, 0, np.nan, np.nan, np.nan])
    chances = np.full(states.shape, 0.25)
    assert log_loss(outcomes(states, 1), chances) == pytest.approx(np.log(4 * 4 / 3) / 2)


@pytest.fixture
def noise():
    """Twelve species at 30 sites, with a fifth of the surveys missing."""
    rng = np.random.default_rng(0)
    states = rng.integers(2, size=(30, 60, 12)).astype(float)
    states[rng.random(states.shape[:2]) < 0.2] = np.nan
    return states


def test_the_trees_see_nothing_of_the_future(noise):
    np.testing.assert_array_equal(history(noise)[:, :20], history(noise[:, :20]))


def test_amounts_are_cut_at_the_median_and_missing_surveys_stay_blank(tmp_path):
    table = {"site": [*"aaab"], "time": [2001, 2002, 2004, 2002], "kelp": [0.5, 9, None, 2]}
    pd.DataFrame(table).to_csv(path := tmp_path / surveys.AMOUNTS, index=False)
    expected = [[0, 1, np.nan, np.nan], [np.nan, 0, np.nan, np.nan]]
    np.testing.assert_array_equal(surveys.read(path)[..., 0], expected)


def test_peers_get_no_transition_across_a_missing_survey():
    trial = Trial(np.zeros((1, 1)), np.array([0, 1, np.nan, 1, 0])[None, :, None])
    assert surveys.observed_transitions(trial)[..., 0].tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize("alter", [surveys.shuffled, surveys.shifted])
def test_a_placebo_only_reorders_the_records_of_each_site(noise, alter):
    (signs, states), known = alter(np.random.default_rng(0), noise)
    noise = noise[..., sorted(range(noise.shape[2]), key=str)]  # as a Survey orders its variables
    assert not signs.any()
    np.testing.assert_array_equal(np.isnan(states), np.isnan(noise))
    np.testing.assert_array_equal(np.nansum(states, axis=1), np.nansum(noise, axis=1))
    moved = np.nansum(abs(states - noise), axis=(0, 1)) > 0
    assert moved.all() if alter is surveys.shuffled else (known == moved[:, None] ^ moved).all()


def test_planted_edges_cross_the_halves_and_are_all_that_acts(noise):
    trial, across = surveys.planted(np.random.default_rng(0), noise)
    edges = trial.signs != 0
    assert edges.sum() == edges[across].sum() == 10
    np.testing.assert_array_equal(np.isnan(trial.states), np.isnan(noise))
    z = associations(surveys.observed_transitions(trial), edges)
    assert (np.sign(z) * (abs(z) > 3.3) == trial.signs)[across].all()


def test_the_gate_acts_a_step_later_with_chance_rho():
    states = np.zeros((5000, 3, 2))
    states[:, 0, 0] = 1
    after = surveys.through_gate(np.random.default_rng(0), states, np.array([[0, 1], [0, 0]]), 0.4)
    assert after[..., 1].mean(axis=0) == pytest.approx([0, 0.4, 0], abs=0.02)


def test_only_pairs_whose_truth_is_known_are_scored():
    edges = [("0", "1", "+"), ("1", "0", "+"), ("2", "1", "-")]
    answer = Answer.of_model(LabeledDBN(edges, variables=["0", "1", "2"]))
    moved = np.array([True, False, False])
    altered = surveys.Altered(Trial(SIGNS, np.zeros(0)), moved[:, None] ^ moved)
    score = Score.of(answer._replace(rank=answer.rank * 0.8), altered)
    # Of the eight candidates across, two are shown and one of those is right.
    assert score == pytest.approx((1, 1, 0.4, (1 / 2 + 2 / 8) / 2, 0.5))


def test_a_result_is_measured_once_and_only_if_the_plan_covers_it(tmp_path):
    def ask(value, data=SIGNS, **only):
        return recall(Plan(cache=tmp_path, **only), OURS, "portal", "task", data, lambda: value)

    assert ask(1, learners=("MIT",)) is None and ask(1, surveys=("tatoosh",)) is None
    assert [ask(2), ask(3), ask(4, learners=("MIT",)), ask(5, -SIGNS)] == [2, 2, 2, 5]


def test_a_figure_says_when_runs_are_missing():
    cells = [mean_cell(values, 1) for values in ([1, 0], [0, None], [None, None])]
    assert cells == ["0.5", "0.0 (1 of 2)", "TBD"]
