"""Every kind of question, against variable elimination or a list of all trajectories."""

from functools import cache
from itertools import product

import numpy as np
import pytest
from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import VariableElimination
from scipy.stats import entropy
from webs import random_model

from pgmpy_ldbn import LabeledDBNInference, Response

RESPONSES = [
    Response(),
    Response(join="logistic"),
    Response("all", "any", "or"),
    Response("any", "all"),
    Response("all", "all"),
]
SLICES = 4
ENGINES = pytest.mark.parametrize(("engine", "margin"), [("exact", 1e-9), ("sampling", 0.02)])


def varied_model(seed, variables=3):
    """Takes turns through the responses, an edge with its own strength, and held variables."""
    model = random_model(seed, variables, response=RESPONSES[seed % 5])
    model.add_edge("v0", "v1", "+", strength=0.37)
    return model.do([{}, {}, {("v2", 1): 1}, ["v0"]][seed % 4])


def scatter(rng, model, slices, asked):
    nodes = list(product(model.variables + model.covariates, range(slices)))
    chosen = [nodes[k] for k in rng.permutation(len(nodes))]
    path = model.simulate(1, slices, seed=rng).iloc[0]
    return chosen[:asked], {node: int(path[node]) for node in chosen[asked:][: rng.integers(7)]}


def flat(node):
    return f"{node[0]}_{node[1]}"


class Trajectories:
    """The probability of every trajectory, from the unrolled tables."""

    def __init__(self, model, do=()):
        network = model.unroll(SLICES)
        self.nodes = [(name, t) for t in range(SLICES) for name in model.as_arrays()[0]]
        states = np.indices([2] * len(self.nodes)).reshape(len(self.nodes), -1)
        self.state = dict(zip(self.nodes, states, strict=True))
        named = {flat(node): column for node, column in self.state.items()}
        self.prior = np.ones(states.shape[1])
        for node in self.nodes:
            cpd = network.get_cpds(flat(node))
            table = cpd.values[tuple(named[v] for v in cpd.variables)]
            self.prior *= self.state[node] == do[node] if node in do else table

    def weights(self, evidence):
        return self.prior * np.prod([self.state[n] == s for n, s in evidence.items()], axis=0)

    def chance(self, event, evidence):
        weights = self.weights(evidence)
        return weights @ event / weights.sum()


@cache
def case(seed):
    model = varied_model(seed)
    _, evidence = scatter(np.random.default_rng(seed), model, SLICES, 0)
    return model, evidence | {("v1", 2): evidence.get(("v1", 2), 1)}, Trajectories(model)


@pytest.mark.parametrize("seed", range(20))
def test_random_queries_match_variable_elimination(seed):
    rng, model = np.random.default_rng(seed), varied_model(seed, 3 + seed % 2)
    ours, stock = LabeledDBNInference(model), VariableElimination(model.unroll(5))
    for _ in range(25):
        nodes, evidence = scatter(rng, model, 5, rng.integers(1, 4))
        given = {flat(node): state for node, state in evidence.items()}
        joint = stock.query(list(map(flat, nodes)), given, show_progress=False).values
        assert ours.joint_query(nodes, evidence).values == pytest.approx(joint, abs=1e-9)
        for axis, factor in enumerate(ours.query(nodes, evidence).values()):
            expected = np.moveaxis(joint, axis, 0).reshape(2, -1).sum(axis=1)
            assert factor.values == pytest.approx(expected, abs=1e-9)
        assert ours.accuracy_ == ("exact", 0)


@pytest.mark.parametrize("seed", range(20))
def test_most_probable_trajectory_matches_brute_force(seed):
    model, evidence, truth = case(seed)
    weights = truth.weights(evidence)
    for engine in ("exact", "sampling"):
        inference = LabeledDBNInference(model, engine=engine)
        states = inference.most_probable_trajectory(SLICES, evidence).to_numpy().ravel()
        assert weights.reshape([2] * len(states))[tuple(states)] == pytest.approx(weights.max())
    assert inference.accuracy_ == ("sampling", None)


@ENGINES
@pytest.mark.parametrize("seed", range(5))
class TestAgainstAllTrajectories:
    def test_smoothing_and_filtering(self, seed, engine, margin):
        model, evidence, truth = case(seed)
        inference = LabeledDBNInference(model, engine=engine)
        smoothed = inference.backward_inference(truth.nodes, evidence)
        filtered = inference.forward_inference(truth.nodes, evidence)
        for node, state in truth.state.items():
            so_far = {n: s for n, s in evidence.items() if n[1] <= node[1]}
            expected = [truth.chance(state, evidence), truth.chance(state, so_far)]
            found = [smoothed[node].values[1], filtered[node].values[1]]
            assert found == pytest.approx(expected, abs=margin)

    def test_joint_and_its_mode(self, seed, engine, margin):
        model, evidence, truth = case(seed)
        inference, nodes = LabeledDBNInference(model, engine=engine), [("v1", 3), ("v0", 0)]
        code = 2 * truth.state[nodes[0]] + truth.state[nodes[1]]
        expected = np.array([truth.chance(code == k, evidence) for k in range(4)])
        joint = inference.joint_query(nodes, evidence)
        assert joint.values.ravel() == pytest.approx(expected, abs=margin)
        first, second = inference.map_query(nodes, evidence).values()
        assert expected[2 * first + second] >= expected.max() - margin

    def test_probability_of_the_evidence(self, seed, engine, margin):
        model, evidence, truth = case(seed)
        found = LabeledDBNInference(model, engine=engine).log_probability(evidence)
        assert found == pytest.approx(np.log(truth.weights(evidence).sum()), abs=5 * margin)

    def test_soft_evidence_and_visits(self, seed, engine, margin):
        model, _, truth = case(seed)
        inference = LabeledDBNInference(model.copy().set_parameters(detection=0.6), engine=engine)
        given = {
            "virtual_evidence": [TabularCPD(("v0", 3), 2, [[0.2], [0.8]])],
            "surveys": {("v1", 1): [0, None, 0], ("v1", 2): [0, 1], ("v0", 0): 0, ("z", 1): 0},
        }
        state = truth.state
        weights = truth.weights({("v1", 2): 1, ("z", 1): 0}) * 0.4 * 0.6
        weights *= 0.16 ** state["v1", 1] * 0.4 ** state["v0", 0] * (0.2 + 0.6 * state["v0", 3])
        expected = [weights @ state[node] / weights.sum() for node in truth.nodes]
        found = inference.forecast(0, **given).to_numpy().ravel()
        assert found == pytest.approx(expected, abs=margin)
        log_probability = inference.log_probability(**given)
        assert log_probability == pytest.approx(np.log(weights.sum()), abs=5 * margin)

    def test_interventions_and_schedules(self, seed, engine, margin):
        model, evidence = case(seed)[0], {("v1", 2): 1}
        do = {"z": [0, 1], ("v0", 1): 0, ("v0", 3): None, ("v2", 2): 1}
        held = {("z", t): min(t, 1) for t in range(4)}
        held |= {("v0", 1): 0, ("v0", 2): 0, ("v2", 2): 1, ("v2", 3): 1}
        truth = Trajectories(model, held)
        found = LabeledDBNInference(model, engine=engine).forecast(1, evidence, do=do)
        expected = [truth.chance(truth.state[node], evidence) for node in truth.nodes]
        assert found.to_numpy().ravel() == pytest.approx(expected, abs=margin)

    def test_extinction_risk(self, seed, engine, margin):
        (model, _, truth), evidence = case(seed), {("v1", 1): 1, ("z", 0): 0}
        lost = (truth.state["v1", 2] == 0) | (truth.state["v1", 3] == 0)
        risk = LabeledDBNInference(model, engine=engine).extinction_risk("v1", 2, evidence)
        assert risk == pytest.approx(truth.chance(lost, evidence), abs=margin)

    def test_ranking_of_observations(self, seed, engine, margin):
        (model, _, truth), evidence = case(seed), {("v1", 1): 1}
        inference = LabeledDBNInference(model.copy().set_parameters(detection=0.8), engine=engine)
        ranking = inference.rank_observations(("v1", 3), evidence)
        assert ranking.bits.is_monotonic_decreasing and set(ranking["slice"]) == {1, 2, 3}
        target = truth.state["v1", 3]
        for name, t, bits in ranking.itertuples(index=False):
            seen = truth.state[name, t] * (1 if name == "z" else 0.8)
            events = product((seen, 1 - seen), (target, 1 - target))
            joint = np.reshape([truth.chance(a * b, evidence) for a, b in events], (2, 2))
            nats = entropy(joint.sum(0)) + entropy(joint.sum(1)) - entropy(joint.ravel())
            assert bits == pytest.approx(nats / np.log(2), abs=margin)

    def test_long_run_occupancy(self, seed, engine, margin):
        model = case(seed)[0]
        names, step = model.as_arrays()[0], model.do({"z": 1}).unroll(2)
        states = np.indices([2] * 8).reshape(8, -1)
        named = dict(zip([f"{n}_{t}" for t in (0, 1) for n in names], states, strict=True))
        cpds = [step.get_cpds(f"{name}_1") for name in names]
        matrix = np.prod([c.values[tuple(named[v] for v in c.variables)] for c in cpds], axis=0)
        limit = np.linalg.matrix_power(matrix.reshape(16, 16), 4096)[0]
        found = LabeledDBNInference(model, engine=engine).long_run_occupancy(do={("z", 5): 1})
        assert found.to_numpy() == pytest.approx(states[4:, :16] @ limit, abs=margin)
