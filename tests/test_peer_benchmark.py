"""The benchmark's scores are right, and its surveys hold what they claim to."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.peers.association import associations, transitions
from benchmarks.peers.forecast import complete_transitions, log_loss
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


def test_forecasts_are_scored_on_complete_single_steps():
    table = {"site": [*"aaaab"], "time": [1, 2, 4, 5, 3], "kelp": [0, 1, 1, None, 0]}
    before, after = complete_transitions(pd.DataFrame(table).set_index(["site", "time"]))
    assert before.kelp.to_dict() == {("a", 1): 0}
    assert log_loss(after, np.array([[0.25]])) == pytest.approx(np.log(4))
