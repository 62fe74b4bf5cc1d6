import numpy as np
import pytest
from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import VariableElimination
from webs import chain_web, random_model

from pgmpy_ldbn import LabeledDBN, LabeledDBNInference


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("evidence", [{}, {("v0", 0): 1, ("v1", 2): 0}])
def test_joint_frequencies_match_exact_inference(seed, evidence):
    model = random_model(seed)
    paths = model.simulate(40_000, 4, evidence=evidence, seed=seed)
    given = {f"{name}_{t}": state for (name, t), state in evidence.items()}
    exact = VariableElimination(model.unroll(4)).query(["v2_1", "v0_3"], given)
    seen = np.bincount(2 * paths[("v2", 1)] + paths[("v0", 3)], minlength=4) / len(paths)
    assert seen == pytest.approx(exact.values.ravel(), abs=0.01)


def test_a_seeded_chain_keeps_flipping_and_leaves_global_state_alone():
    model = LabeledDBN(variables=["a"], parameters={"appearance": 0.3, "survival": 0.7})
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    path = model.simulate(1, 20_000, seed=1, return_format="tidy")
    assert path.a.diff().abs().mean() == pytest.approx(0.3, abs=0.015)
    assert path.equals(model.simulate(1, 20_000, seed=1, return_format="tidy"))
    assert (np.random.get_state()[1] == before).all()  # noqa: NPY002


def test_interventions_act_forward_only():
    soft = [TabularCPD(("crab", 1), 2, [[0.1], [0.9]])]
    paths = chain_web().simulate(20_000, 3, {("kelp", 1): 0}, virtual_intervention=soft, seed=0)
    assert paths[("kelp", 0)].mean() == pytest.approx(0.5, abs=0.02)
    assert paths[("crab", 1)].mean() == pytest.approx(0.9, abs=0.02)
    assert paths[("kelp", 2)].mean() == pytest.approx(0.4, abs=0.02)


def test_soft_evidence_reweights():
    soft = [TabularCPD(("crab", 1), 2, [[0.2], [0.8]])]
    paths = chain_web().simulate(20_000, 2, virtual_evidence=soft, seed=0)
    assert paths[("crab", 1)].mean() == pytest.approx(
        0.55 * 0.8 / (0.55 * 0.8 + 0.45 * 0.2), abs=0.02
    )


def test_pgmpy_formats():
    model = chain_web()
    assert model.simulate(5, 3, return_format="numpy3d").shape == (5, 4, 3)
    wide, long = (model.simulate(5, 3, seed=0, return_format=f) for f in ("wide", "pd-multiindex"))
    assert model.score(wide) == model.score(long) < 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"do": {("whale", 0): 1}}, "whale"),
        ({"evidence": {("kelp", 5): 1}}, "slice from 0 to 1"),
        ({"evidence": {("kelp", 0): 2}}, "0 or 1"),
        ({"do": {("kelp", 1): 0}, "evidence": {("kelp", 1): 1}}, "impossible"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(ValueError, match=message):
        chain_web().simulate(**options)


def test_evidence_too_unlikely_for_rejection_conditions_every_slice():
    model, evidence = chain_web(), {("otter", t): t % 2 for t in range(1, 60)}
    inference = LabeledDBNInference(model)
    assert inference.log_probability(evidence) < -30
    paths = model.simulate(4000, 62, evidence=evidence, seed=0, return_format="tidy")
    expected = inference.forecast(2, evidence)
    assert paths.groupby("time")[model.variables].mean().to_numpy() == pytest.approx(
        expected.to_numpy(), abs=0.035
    )


def test_unlikely_evidence_keeps_the_joint_distribution():
    model, evidence = random_model(0), {("v1", t): t % 2 for t in range(40)}
    nodes = [("v0", 3), ("v2", 4), ("z", 3)]
    codes = model.simulate(10_000, 40, evidence=evidence, seed=0)[nodes].to_numpy() @ [4, 2, 1]
    exact = LabeledDBNInference(model).joint_query(nodes, evidence).values.ravel()
    assert np.bincount(codes, minlength=8) / len(codes) == pytest.approx(exact, abs=0.02)


def test_a_large_network_is_conditioned_by_rejection_or_else_with_a_warning():
    edges = [(f"p{i}", "hub", "-") for i in range(30)]
    rates = {"rho_minus": 0.9, "appearance": 0.5, "survival": 0.5, "initial": {"hub": 1.0}}
    model, others = LabeledDBN(edges, parameters=rates), [(f"p{i}", 0) for i in range(30)]
    assert model.simulate(200, evidence={("hub", 1): 0}, seed=0)[others].mean(axis=None) > 0.45
    with pytest.warns(UserWarning, match="approximate"):
        paths = model.simulate(200, evidence={("hub", 1): 1}, seed=0)
    assert paths["hub", 1].all()
    assert paths[others].mean(axis=None) == pytest.approx(0.1 / 1.1, abs=0.015)
