"""The choice of engine, and the cases that strain each."""

import numpy as np
import pytest
from scipy.special import expit
from webs import chain_web, random_model

from pgmpy_ldbn import LabeledDBN, LabeledDBNInference
from pgmpy_ldbn.inference.queries.solver import ApproximationWarning

RATES = {"rho_plus": 0.1, "rho_minus": 0.05, "appearance": 0.2, "survival": 0.4}


@pytest.fixture(scope="module")
def hub():
    return LabeledDBN([(f"p{i}", "hub", "+-"[i % 2]) for i in range(30)], parameters=RATES)


def test_a_hub_is_sampled_and_says_so(hub):
    inference, question = LabeledDBNInference(hub), ([("hub", 1)], {("hub", 0): 1})
    with pytest.warns(ApproximationWarning, match="standard error"):
        first, again = (inference.query(*question)["hub", 1].values[1] for _ in range(2))
    engine, error = inference.accuracy_
    assert first == again and engine == "sampling" and 0 < error <= 0.005
    assert first == pytest.approx((1 - 0.6 * 0.95**15) * 0.975**15, abs=4 * error)


def test_a_forced_engine_refuses_with_the_size(hub):
    with pytest.raises(ValueError, match=r"too large for the exact engine.*2\^31 entries"):
        LabeledDBNInference(hub).query([("hub", 50)], args="exact")
    with pytest.raises(ValueError, match=r"too large"):
        LabeledDBNInference(hub, engine="exact").long_run_occupancy()
    with pytest.raises(ValueError, match=r"joint table of 30 nodes"):
        LabeledDBNInference(hub).joint_query([(f"p{i}", 0) for i in range(30)])


def test_pruning_keeps_questions_on_a_large_network_exact(hub):
    inference = LabeledDBNInference(hub, engine="exact")
    assert inference.query([("p0", 1)])["p0", 1].values[1] == pytest.approx(0.3)
    # Its parents act on survival alone.
    assert inference.query([("hub", 1)], {("hub", 0): 0})["hub", 1].values[1] == pytest.approx(0.2)
    seen = {(f"p{i}", 0): 1 for i in range(30)}
    expected = (0.2 + (1 - 0.6 * 0.9**15) * 0.95**15) / 2
    assert inference.query([("hub", 1)], seen)["hub", 1].values[1] == pytest.approx(expected)


def test_a_dense_network_matches_its_transition_matrix():
    model = random_model(0, variables=9, covariate=False)
    names, network = model.variables, model.unroll(2)
    states = np.indices([2] * 18).reshape(18, -1)
    named = dict(zip([f"{n}_{t}" for t in (0, 1) for n in names], states, strict=True))
    terms = [cpd.values[tuple(named[v] for v in cpd.variables)] for cpd in network.cpds]
    start, matrix = np.prod(terms[:9], 0)[::512], np.prod(terms[9:], 0).reshape(512, 512)
    bits = states[9:, :512]
    belief = (start @ matrix) * (matrix @ matrix @ bits[0])
    found = LabeledDBNInference(model).forecast(0, {("v0", 3): 1})
    assert found.loc[1].to_numpy() == pytest.approx(bits @ belief / belief.sum(), abs=1e-9)


def test_a_long_series_neither_underflows_nor_forgets_an_unlikely_state():
    """The first half makes z less likely than any float can say, and the second half undoes it."""
    rates = {"appearance": 0.9, "survival": 0.9, "multiplier_0": 1 / 9}
    model = LabeledDBN(variables=["a"], covariates=["z"], parameters=rates)
    evidence = {("a", t): int(t > 600) for t in range(1, 1202)}
    inference = LabeledDBNInference(model)
    assert inference.query([("z", 0)], evidence)["z", 0].values == pytest.approx([0.1, 0.9])
    assert inference.log_probability(evidence) == pytest.approx(600 * np.log(0.09) + np.log(0.5))


def test_many_observations_in_one_slice_do_not_underflow():
    names = [f"s{i}" for i in range(400)]
    rates = {"appearance": 0.01, "survival": 0.01, "multiplier_0": 0.999, "initial": 0.0}
    model = LabeledDBN(variables=names, covariates=["z"], parameters=rates)
    inference = LabeledDBNInference(model.set_parameters(initial={"z": 0.5}))
    found = inference.query([("z", 0)], {(name, 1): 1 for name in names})["z", 0]
    assert found.values[1] == pytest.approx(expit(-400 * np.log(0.999)))


def test_sampling_crosses_between_explanations_of_a_deterministic_network():
    edges = [("a", "b", "+", phase) for phase in ("appearance", "survival")]
    leaks = {"appearance": 0.0, "survival": {"a": 1.0, "b": 0.0}}
    rates = {"rho_plus": 1.0, "initial": 0.2, "detection": 0.1, **leaks}
    inference = LabeledDBNInference(LabeledDBN(edges, parameters=rates), engine="sampling")
    found = inference.forecast(0, surveys={("b", 4): 0})
    assert found.a.to_numpy() == pytest.approx(0.18 / 0.98, abs=0.02)


@pytest.mark.parametrize("seed", range(4))
def test_sampling_matches_exact_answers_under_the_papers_hard_zeros(seed):
    edges = random_model(seed, 6, covariate=False).labeled_edges().query("phase == 'survival'")
    model = LabeledDBN(edges, parameters={"epsilon": 0.2, "rho_plus": 0.8, "rho_minus": 0.4})
    evidence = model.simulate(1, 12, seed=seed).iloc[0].sample(frac=0.5, random_state=0).to_dict()
    sampler = LabeledDBNInference(model, engine="sampling")
    gap = sampler.forecast(1, evidence) - LabeledDBNInference(model).forecast(1, evidence)
    assert gap.abs().max(axis=None) < 5 * sampler.accuracy_.error


def test_the_long_run_of_cycles_and_of_chains_that_remember_their_start():
    rates = {"appearance": {"flip": 1, "slow": 1e-6}, "survival": {"flip": 0, "slow": 1 - 3e-6}}
    model = LabeledDBN(variables=["flip", "slow"], covariates={"z": []}, parameters=rates)
    inference = LabeledDBNInference(model.set_parameters(initial=0.9))
    assert inference.long_run_occupancy().tolist() == pytest.approx([0.5, 0.25, 0.9])
    assert inference.long_run_occupancy({("z", 2): 0}).z == pytest.approx(0)


def test_a_sampled_long_run_that_is_still_drifting_warns():
    rates = {"appearance": 0.0, "survival": 0.99, "initial": 1.0}
    inference = LabeledDBNInference(
        LabeledDBN(variables=["a"], parameters=rates), engine="sampling"
    )
    with pytest.warns(ApproximationWarning):
        inference.long_run_occupancy(horizon=100)


def test_a_tiny_extinction_risk_keeps_its_digits():
    model = chain_web().set_parameters(survival={"crab": 1 - 2**-50})
    risk = LabeledDBNInference(model).extinction_risk("crab", 10, {("crab", 0): 1})
    assert risk == pytest.approx(10 * 2**-50, rel=1e-9, abs=0)
