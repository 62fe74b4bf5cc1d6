"""Stock pgmpy on unrolled networks."""

import numpy as np
import pytest
from pgmpy.factors.discrete import State
from pgmpy.inference import BeliefPropagation, CausalInference, VariableElimination
from pgmpy.sampling import BayesianModelSampling
from webs import bare, chain_web, random_model

from pgmpy_ldbn import LabeledDBN, LabeledDBNInference, Response

RESPONSES = [
    Response(helps, harms, join)
    for helps in ("any", "all")
    for harms in ("any", "all")
    for join in ("and", "or")
] + [Response(join="logistic")]


@pytest.fixture(params=[False, True], ids=["whole", "split"])
def network(request):
    return random_model(1).unroll(3, split=request.param)


@pytest.fixture(scope="module")
def expected():
    answer = LabeledDBNInference(random_model(1)).query([("v0", 1)], {("v1", 2): 0})
    return answer["v0", 1].values[1]


# pgmpy divides 0 by 0 on the certain rows of a chain, and then sets the result to 0.
@pytest.mark.filterwarnings("ignore:invalid value encountered in divide")
@pytest.mark.parametrize("engine", [VariableElimination, BeliefPropagation])
def test_exact_engines(network, expected, engine):
    found = engine(network).query(["v0_1"], {"v1_2": 0}, show_progress=False)
    assert found.values[1] == pytest.approx(expected)


def test_rejection_sampling(network, expected):
    sampler, evidence = BayesianModelSampling(network), [State("v1_2", 0)]
    draws = sampler.rejection_sample(evidence, 4000, seed=0, show_progress=False)
    assert draws.v0_1.astype(int).mean() == pytest.approx(expected, abs=0.03)


def test_likelihood_weighting(network, expected):
    sampler, evidence = BayesianModelSampling(network), [State("v1_2", 0)]
    draws = sampler.likelihood_weighted_sample(evidence, 4000, seed=0, show_progress=False)
    found = np.average(draws.v0_1.astype(int), weights=draws._weight)
    assert found == pytest.approx(expected, abs=0.03)


def test_causal_inference():
    model = chain_web()
    stock = CausalInference(model.unroll(3)).query(["kelp_2"], {"urchin_1": 0}, show_progress=False)
    ours = LabeledDBNInference(model).query([("kelp", 2)], do={("urchin", 1): 0})
    assert stock.values == pytest.approx(ours["kelp", 2].values)


def test_d_separation_and_markov_blankets():
    network = chain_web().unroll(3)
    assert not network.is_dconnected("kelp_0", "otter_0")
    assert network.is_dconnected("kelp_0", "otter_0", observed=["urchin_1"])
    assert not network.is_dconnected("kelp_0", "otter_2", observed=["urchin_1", "otter_1"])
    assert set(network.get_markov_blanket("kelp_0")) == {
        "kelp_1",
        "urchin_1",
        "urchin_0",
        "otter_0",
    }


def test_the_first_slice_follows_the_data(survey):
    data = survey.assign(kelp=survey.kelp.where(survey.time > 0, 1) | (survey.site > 0), crab=0)
    network = bare(chain_web(["protected"])).fit(data).unroll(2)
    assert network.get_cpds("crab_0").values[1] < 0.1 < 0.9 < network.get_cpds("kelp_0").values[1]


@pytest.mark.parametrize("response", RESPONSES, ids=str)
def test_splitting_keeps_every_gate(response):
    model = random_model(3, variables=7, response=response).do(["v6"])
    for source in ("v1", "v2", "v3"):
        model.add_edge(source, "v0", "+", strength=1.0 if source == "v3" else 0.3)
    whole, split = model.unroll(2), model.unroll(2, split=True)
    assert split.check_model()
    for name in ("v0", "v1", "v6", "z"):
        cpd = whole.get_cpds(f"{name}_1")
        joint = VariableElimination(split).query(cpd.variables, show_progress=False).values
        assert joint / joint.sum(axis=0) == pytest.approx(cpd.values, abs=1e-12)


@pytest.mark.parametrize("response", RESPONSES, ids=str)
def test_covariates_and_held_variables_ignore_the_response(response):
    model = random_model(0, response=response).set_parameters(switch_on=0.1, switch_off=0.3)
    model = model.do({"v0": 0})
    assert model.unroll(2).get_cpds("z_1").values[1] == pytest.approx([0.1, 0.7])
    assert not model.simulate(20, 2, seed=0)["v0", 1].any()


@pytest.mark.parametrize("join", ["and", "logistic"])
def test_a_split_hub_has_small_tables(join):
    edges = [(f"p{i}", "hub", "+-"[i % 2]) for i in range(30)]
    rates = {"rho_plus": 0.1, "rho_minus": 0.05, "appearance": 0.2, "survival": 0.4}
    model = LabeledDBN(edges, parameters=rates, response=Response(join=join))
    network = model.unroll(2, split=True)
    assert max(cpd.values.size for cpd in network.cpds) <= 512
    found = VariableElimination(network).query(["hub_1"], {"hub_0": 1}, show_progress=False)
    paths = model.simulate(20_000, 2, do={("hub", 0): 1}, seed=0)
    assert found.values[1] == pytest.approx(paths["hub", 1].mean(), abs=0.015)


def test_a_logistic_hub_with_no_shared_strength_is_refused():
    edges = [(f"p{i}", "hub", "+", "survival", (i + 1) / 40) for i in range(30)]
    rates = {"appearance": 0.2, "survival": 0.4}
    model = LabeledDBN(edges, parameters=rates, response=Response(join="logistic"))
    with pytest.raises(ValueError, match="hub:survival has 30 different strengths"):
        model.unroll(2, split=True)
