"""The arrays that the moves keep up to date, the grid, and the escapes from traps."""

import numpy as np
import pandas as pd
import pytest
from chains import gated, points_of, rich_chain, set_edges, start_chain, states_of, suspect_all
from scipy.special import expit

from pgmpy_ldbn import Knowledge
from pgmpy_ldbn.core.gate import AND, LOGISTIC
from pgmpy_ldbn.learn.bayesian.state import (
    GRID_LEAK,
    GRID_LOG_ODDS,
    PATTERN_STRIDE,
    STRIDES,
    grid_leaks,
)


@pytest.mark.parametrize("join", [AND, LOGISTIC])
@pytest.mark.parametrize("blank", [0, 0.2])  # redrawing blanks places every cell afresh
def test_the_running_arrays_stay_true_to_the_state(join, blank):
    chain = rich_chain(blank, join=join)
    problem, graph, cells, likelihood = chain.problem, chain.graph, chain.cells, chain.likelihood
    assert all(map(problem.design.count, problem.design.kinds))
    assert all(len(effects.effect) for effects in chain.factors.effects)
    chain.problem = problem.discounted(np.full((2, 4, 4), 1.5))  # so that edges come and go
    suspect_all(chain)
    count, graphs = len(cells.starts), set()
    for _ in range(100):
        chain.sweep(5)
        graphs.add(graph.labels.tobytes())
        states = states_of(chain)
        before, after = states[cells.starts].T, states[cells.ends].T
        strides = (np.array(STRIDES)[graph.labels] * graph.units) @ before
        slots = (before * len(problem.patterns) + problem.pattern) * PATTERN_STRIDE
        assert (
            cells.slot[:, :count] == slots + np.choose(before, strides) + after[:, :count]
        ).all()
        assert (cells.slot[:, count:] == len(likelihood.table) - 2 + after[:, count:]).all()
        assert abs(cells.point - points_of(chain, states)).max() < 0.01
        assert abs(graph.fraction).max() <= 0.5
        assert (graph.dyad == problem.dyads.codes(graph.labels)).all()
        counts = problem.dyads.counts(graph.dyad, graph.phasing[0])
        assert graph.frequency == pytest.approx(counts * problem.dyads.share)
        assert not chain.histogram.any()

        plus, minus = (
            np.choose(before, (graph.labels == k) * graph.units / 3 @ before) for k in (1, 2)
        )
        multiplier = likelihood.shared[before, 3 + problem.survey.conditions[cells.starts, 0]]
        inputs = plus, minus, likelihood.shared[before, 0], likelihood.shared[before, 1], multiplier
        chance = gated(join, GRID_LEAK, *(each[..., None] for each in inputs))
        assert abs(np.exp(likelihood.table[cells.slot[:, :count] | 1]) - chance).max() < 1e-5
    assert len(graphs) > 10


def test_the_grid_of_leaks_reaches_as_far_as_a_long_survey_can_tell():
    assert grid_leaks(300) == pytest.approx(expit(GRID_LOG_ODDS))
    assert 10**6 * np.log(grid_leaks(10**6)[-1]) == pytest.approx(-1)


def test_a_crowd_of_helpers_gives_way_to_a_certain_leak():
    data = pd.DataFrame(np.random.default_rng(0).random((500, 6)) < 0.7).assign(rock=1)
    chain = start_chain(data, knowledge=Knowledge(required=[(i, "rock", "+") for i in range(6)]))
    crowd = {(1, 6, source): (1, 3) for source in range(6)}
    chain.factors.surveys.scores[:] = 0
    set_edges(chain, crowd)
    chain.escape_traps()
    assert chain.graph.labels.sum() == 6  # required edges stay
    chain.graph.leak[1, 6] -= 60
    set_edges(chain, crowd)
    chain.problem.graph_rules.allowed[:, :, 0] = True
    chain.escape_traps()
    assert not chain.graph.labels.any()
    assert chain.graph.leak[1, 6] == 95


def test_a_weak_edge_from_an_ever_present_source_gives_way_to_the_leak():
    data = pd.DataFrame({"fly": np.random.default_rng(0).random(5000) < 0.6, "rock": True})
    chain = start_chain(data)
    graph, rate = chain.graph, chain.graph.leak[0, 0]
    chain.likelihood.shared[0, 2], chain.factors.surveys.scores[:] = 1, 0
    chain.factors.loadings[:] = 0
    graph.leak[0, 0] -= 4
    set_edges(chain, {(0, 0, 1): (1, 1)})
    chain.escape_traps()
    assert not graph.labels.any()
    assert graph.leak[0, 0] == rate
