"""The whole sweep, against surveys that are simulated from the prior with none of its code."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import calibration
from pgmpy_ldbn.learn.bayesian.cells import cell_chances


@pytest.mark.parametrize("case", range(4))
def test_a_chain_at_the_truth_gives_each_cell_the_chance_that_made_it(case):
    world = calibration.worlds(0)[case]
    for _ in range(5):
        truth = world.draw()
        chain = world.chain_for(truth.states)
        calibration.put_at(chain, truth)
        exact = world.chances(truth).reshape(-1, calibration.VARIABLES)[chain.cells.ends].T
        assert cell_chances(chain.likelihood.table, chain.cells) == pytest.approx(exact, abs=2e-3)


def test_sweeps_from_the_truth_leave_every_distribution_as_it_is():
    p_values = calibration.drift_from_the_truth(repeats=600, sweeps=30)
    assert p_values[~(p_values > 0.002 / len(p_values))].to_dict() == {}


def test_ranks_from_an_ordinary_start_are_counted_by_bin():
    ranks, probability, there = calibration.calibrate(calibration.worlds(0)[0], thinning=2)
    assert ranks.between(0, calibration.DRAWS).all()
    assert calibration.edge_table(probability[None], there[None]).edges.sum() == 2 * 4 * 3 * 2
    every = np.arange(calibration.DRAWS + 1).repeat(5)
    table = calibration.rank_table(pd.DataFrame({"even": every, "low": every // 2}), every * 0)
    assert table.p["even"] == 1
    assert table.p["low"] < 1e-6
