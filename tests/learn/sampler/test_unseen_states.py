"""Blanks and missed presences, in transitions and in first surveys."""

from itertools import product

import numpy as np
import pytest
from chains import (
    LEAK_PRIOR,
    SHARE,
    dyad_count,
    fit,
    leak_at,
    normalised,
    order_odds,
    points_of,
    set_edges,
    start_chain,
    states_of,
    total_fit,
)
from scipy.special import xlog1py
from webs import chain_web, survey_of

from pgmpy_ldbn.learn.bayesian.cells import cell_chances
from pgmpy_ldbn.learn.bayesian.moves.hidden import move_hidden


def redraw(chain, rules):
    state = chain.likelihood, chain.cells, chain.graph, chain.history, chain.factors
    move_hidden(chain.rng, *state, chain.hidden, rules)


def test_hidden_states_match_the_enumerated_posterior():
    data = survey_of(chain_web(), 3, 30).astype(float)
    data.loc[[0, 5, 6, 30], "kelp"] = data.loc[[5, 6, 29, 30], "urchin"] = np.nan  # 0, 30: first
    chain = start_chain(data)
    chain.sweep(50)
    assert chain.graph.labels.any()
    cells = tuple(np.argwhere(chain.problem.survey.states < 0).T)
    states, fills, weights, draws = states_of(chain), list(product((0, 1), repeat=8)), [], []
    for fill in fills:
        states[cells] = fill
        weights.append(total_fit(chain, states))
    rules = chain.problem.graph_rules._replace(toggles=0)
    for _ in range(15_000):
        redraw(chain, rules)
        draws.append(chain.cells.states[cells])
    assert np.mean(draws, axis=0) == pytest.approx(normalised(weights) @ fills, abs=0.025)


@pytest.mark.parametrize("detection", [1, 0.8])
def test_an_edge_with_unseen_ends_matches_the_enumerated_posterior(detection):
    data = survey_of(chain_web(), 2, 8, seed=1).drop(columns="crab").astype(float)
    data.loc[[0, 3], "kelp"] = data.loc[[3, 4], "urchin"] = np.nan
    data["urchin"] = data.urchin.mask((data.urchin == 0) & (data.index > 5), 1)  # few to sum over
    data["otter"] = data.otter.mask(data.index == 4)
    chain = start_chain(data, parameters={"detection": {"urchin": detection}})
    graph, unseen, boost = chain.graph, chain.problem.unseen, 30
    rules = chain.problem.discounted(np.full((2, 3, 3), np.log(boost))).graph_rules
    rules = rules._replace(suspects=np.array([[1, 1, 0, 1]]), toggles=1)
    graph.leak_prior[:], graph.order_odds[:], graph.share[:] = LEAK_PRIOR, (0.6, 1.8), SHARE
    graph.phasing[0], chain.likelihood.shared[1, 0] = 0, 0.7
    set_edges(chain, {(1, 2, 1): (1, 3)})  # the urchin has a child of its own
    # One other pair has a dyad of this kind, which has two ways; the third pair is empty.
    odds = (dyad_count(chain, 0, (0, 0, 0, 1)) + 1 / 2) / (dyad_count(chain, 0, (0, 0, 0, 0)) + 1)
    odds *= boost * order_odds(graph, 1, 1, 0, 1)
    states, points, weights, draws = states_of(chain), np.arange(96), [], []
    for fill in product((0, 1), repeat=unseen.sum()):
        states[unseen] = fill
        rest = total_fit(chain, states) - fit(chain, states, 1, 1, (0, 0, 0), graph.leak[1, 1])[0]
        rest += xlog1py(states[:, 1] @ chain.problem.survey.misses[:, 1], -detection)
        without = fit(chain, states, 1, 1, (0, 0, 0), points) + LEAK_PRIOR[0]
        with_edge = [
            fit(chain, states, 1, 1, (1, 0, 0), points, units=[k] * 3) + np.log(odds * SHARE[k])
            for k in (1, 3)
        ]
        weights.append(rest + np.array([without, *(with_edge + LEAK_PRIOR[1])]))
    exact = normalised(weights).sum(axis=0)
    for _ in range(40_000):
        redraw(chain, rules)
        draws.append((graph.labels[1, 1, 0], graph.leak[1, 1]))
    assert 0.1 < exact[0].sum() < 0.9
    assert np.mean(draws, axis=0)[0] == pytest.approx(1 - exact[0].sum(), abs=0.015)
    assert np.mean(draws, axis=0)[1] == pytest.approx(exact.sum(axis=0) @ points, abs=0.6)


def test_a_first_survey_reads_the_context_but_no_edge_leak_or_ceiling():
    data = survey_of(chain_web(["z"]), 3, 10).astype(float)
    data.loc[14, "z"] = np.nan  # no transition leaves this row
    chain = start_chain(data, covariates=("z",))
    chain.sweep(20)
    count = len(chain.cells.starts)
    assert chain.cells.ends[count:].tolist() == [0, 10, 15, 20]
    exact = leak_at(points_of(chain, states_of(chain))[:, count:])
    chain.graph.leak[:], chain.likelihood.shared[:] = 5, 0.5
    set_edges(chain, {(phase, 0, source): (2, 3) for phase in (0, 1) for source in (1, 2, 3)})
    chances = cell_chances(chain.likelihood.table, chain.cells)
    assert chances[:, count:] == pytest.approx(exact, abs=1e-3)


def test_the_fit_of_a_record_sums_over_the_state_that_it_hides():
    data = survey_of(chain_web(), 2, 20).astype(float)
    data.loc[[0, 7], "kelp"] = np.nan
    chain = start_chain(data, parameters={"detection": 0.6})
    chain.sweep(30)
    cells = chain.cells
    of_guess = np.exp(chain.likelihood.table[cells.slot, cells.point.clip(0, 95).astype(int)])
    guess, seen = states_of(chain)[cells.ends].T, chain.problem.survey.states[cells.ends].T
    assert (guess > seen)[seen == 0].any()
    found = 0.6 * np.where(guess, of_guess, 1 - of_guess)
    expected = np.where(seen < 0, np.nan, np.where(seen, found, 1 - found))
    assert np.exp(chain.observed_fit()) == pytest.approx(expected, abs=1e-5, nan_ok=True)
