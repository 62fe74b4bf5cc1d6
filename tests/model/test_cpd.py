from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import VariableElimination
from pgmpy.models import DiscreteBayesianNetwork
from webs import formula, random_model

from pgmpy_ldbn import LabeledCPD, LabeledDBN, Response


@given(st.integers(0, 10**6))
def test_tables_follow_the_formula(seed):
    model = random_model(seed)
    cpd = model.get_cpds(("v0", 1))
    parents = [node[0] for node in cpd.variables[1:]]
    for states in product((0, 1), repeat=len(parents)):
        expected = formula(model, "v0", dict(zip(parents, states, strict=True)))
        assert cpd.values[(1, *states)] == pytest.approx(expected)


@pytest.mark.parametrize("helps", ["any", "all"])
@pytest.mark.parametrize("harms", ["any", "all"])
@pytest.mark.parametrize("join", ["and", "or"])
def test_each_response_matches_its_coin_flips(helps, harms, join):
    rho = {"a": 0.7, "b": 0.4, "c": 0.6, "d": 0.3}
    edges = [(name, "x", "+" if name in "ab" else "-", "survival", rho[name]) for name in rho]
    parameters = {"appearance": 0.5, "survival": 0.2}
    model = LabeledDBN(edges, parameters=parameters, response=Response(helps, harms, join))
    cpd, combine = model.get_cpds(("x", 1)), {"any": any, "all": all}
    for present in product((0, 1), repeat=4):
        chances, expected = [0.2, *np.multiply(present, list(rho.values()))], 0
        for flips in product((0, 1), repeat=5):
            helped = flips[0] or combine[helps](flips[1:3])
            unharmed = not combine[harms](flips[3:])
            alive = (helped and unharmed) if join == "and" else (helped or unharmed)
            expected += alive * np.where(flips, chances, 1 - np.array(chances)).prod()
        assert cpd.values[(1, 1, *present)] == pytest.approx(expected)


def test_plain_gates_work_in_stock_pgmpy():
    network = DiscreteBayesianNetwork([("a", "or"), ("b", "or"), ("a", "and"), ("b", "and")])
    network.add_cpds(
        TabularCPD("a", 2, [[0.7], [0.3]]),
        TabularCPD("b", 2, [[0.4], [0.6]]),
        LabeledCPD.noisy_or("or", ["a", "b"], [0.5, 0.9], leak=0.1),
        LabeledCPD.noisy_and("and", ["a", "b"], 0.5),
    )
    inference = VariableElimination(network)
    assert inference.query(["or"]).values[0] == pytest.approx(0.9 * (1 - 0.15) * (1 - 0.54))
    assert inference.query(["and"]).values[1] == pytest.approx((1 - 0.15) * (1 - 0.3))


def test_table_operations_match_a_plain_table():
    def fresh():
        return LabeledCPD.noisy_or("x", ["a", "b"], [0.5, 0.9], leak=0.1)

    plain = TabularCPD("x", 2, fresh().get_values(), ["a", "b"], [2, 2])
    assert fresh() == plain
    assert fresh().marginalize(["a"], inplace=False) == plain.marginalize(["a"], inplace=False)
    assert fresh().reduce([("b", 1)], inplace=False) == plain.reduce([("b", 1)], inplace=False)
    assert fresh().to_factor() == plain.to_factor()


def test_a_hub_needs_no_table():
    edges = [(f"p{i}", "hub", "+") for i in range(40)]
    model = LabeledDBN(edges, parameters={"rho_plus": 0.1, "appearance": 0.5, "survival": 0.1})
    assert model.check_model()
    assert len(model.copy().get_cpds(("hub", 1)).get_evidence()) == 41
    assert model.simulate(3, 5, seed=0).shape == (3, 41 * 5)
    with pytest.raises(ValueError, match=r"2\^41 columns"):
        model.get_cpds(("hub", 1)).get_values()
