import copy

import numpy as np
import pytest
from pgmpy.causal_discovery import ExpertKnowledge
from webs import edge_set, survey_of

from pgmpy_ldbn import (
    BlockPrior,
    EdgeConstraint,
    Knowledge,
    LabeledDBN,
    LabeledDBNEstimator,
    TrophicPrior,
)
from pgmpy_ldbn.model.parameters import Key

WEB = [("a", "b", "+"), ("b", "a", "-"), ("b", "c", "+"), ("c", "b", "-"), ("a", "d", "+")]
THETA = {"epsilon": 0.7, "rho_plus": 0.8, "rho_minus": 0.6, "mu": 0.8, "initial": {"z": 0}}
DATA = survey_of(LabeledDBN(WEB, covariates=["z"], parameters=THETA), 10, 30)
both_methods = pytest.mark.parametrize("method", ["bayesian", "published"])


def learn(method, knowledge=None, **options):
    estimator = LabeledDBNEstimator(DATA, covariates=["z"])
    return estimator.estimate(method, expert_knowledge=knowledge, show_progress=False, **options)


def chance(model, query):
    return model.edge_probabilities().query(query).probability.sum()


@both_methods
def test_required_and_forbidden_edges(method):
    known = Knowledge(
        required=[("d", "c", "-"), ("c", "a")], forbidden=[("a", "d"), ("c", "b", "-")]
    )
    model = learn(method, known)
    pairs = {edge[:2] for edge in edge_set(model)}
    assert ("d", "c", "-", "survival") in edge_set(model)
    assert ("c", "a") in pairs
    assert ("a", "d") not in pairs
    assert chance(
        model, "source == 'c' and target == 'a' and phase == 'survival'"
    ) == pytest.approx(1, abs=1e-4)
    assert chance(model, "source == 'a' and target == 'd'") == 0
    assert chance(model, "source == 'c' and target == 'b' and label == '-'") == 0


@both_methods
def test_caps_and_linear_constraints(method):
    food = EdgeConstraint("c", ["a", "d"], "+", at_least=1)
    model = learn(method, Knowledge(max_indegree={"b": 1}, constraints=[food]))
    edges = model.labeled_edges().query("phase == 'survival'")
    assert len(edges.query("target == 'b'")) == 1
    assert len(edges.query("target == 'c' and label == '+' and source in ['a', 'd']")) >= 1
    assert (
        chance(model, "target == 'c' and label == '+' and source != 'b' and phase == 'survival'")
        > 0.999
    )
    assert model.learning_.solvers["c", "survival"] == "mip"


@both_methods
def test_pgmpys_own_knowledge_is_obeyed_and_left_unchanged(method):
    known = ExpertKnowledge(
        required_edges=[(("d", 0), ("c", 1))],
        temporal_order=[["a"], ["b"]],
        search_space=[("a", "b"), ("b", "a"), ("b", "c"), ("d", "c")],
    )
    before = copy.deepcopy(vars(known))
    assert {edge[:2] for edge in edge_set(learn(method, known))} == {
        ("a", "b"),
        ("b", "c"),
        ("d", "c"),
    }
    assert vars(known) == before


@both_methods
@pytest.mark.parametrize(
    ("known", "message"),
    [
        (Knowledge([("a", "whale")]), "'whale', which is not a variable"),
        (Knowledge([("a", "b")], [("a", "b")]), "'a' -> 'b' is required, but also forbidden"),
        (Knowledge([("a", "b", "+"), ("a", "b", "-")]), "other label"),
        (Knowledge([("a", "b"), ("c", "b")], max_indegree={"b": 1}), "'b' has 2 required"),
        (
            Knowledge(forbidden=[("a", "b")], constraints=[EdgeConstraint("b", ["a"], at_least=1)]),
            "constraints on 'b' contradict",
        ),
    ],
)
def test_contradictions_are_refused_by_name(method, known, message):
    with pytest.raises(ValueError, match=message):
        learn(method, known)


def test_wrong_levels_forbid_only_in_the_published_method():
    upside_down = TrophicPrior({"a": 2, "b": 1, "c": 0, "d": 1})
    assert ("a", "b", "+", "survival") in edge_set(learn("bayesian", prior=upside_down))
    assert chance(learn("published", prior=upside_down), "source == 'a' and label == '+'") == 0
    with pytest.raises(ValueError, match="no entry for 'd' and names the unknown 'e'"):
        learn("bayesian", prior=BlockPrior({"a": 1, "b": 1, "c": 2, "e": 2}))


def test_blocks_sharpen_the_default_method():
    grazers, plants = ([f"{kind}{i}" for i in range(5)] for kind in ("grazer", "plant"))
    parameters = {"rho_minus": 0.25, "appearance": 0.5, "survival": 0.9}
    truth = LabeledDBN([(g, p, "-") for g in grazers for p in plants], parameters=parameters)
    estimator, groups = (
        LabeledDBNEstimator(survey_of(truth, 4, 30)),
        {n: n[:-1] for n in truth.variables},
    )
    models = [
        estimator.estimate(prior=prior, show_progress=False) for prior in (None, BlockPrior(groups))
    ]
    plain, guided = (len(edge_set(model) ^ edge_set(truth)) for model in models)
    assert guided < plain


def test_the_default_method_holds_parameters_and_phases_fixed():
    model = learn(
        "bayesian", parameters={"epsilon": 0.7, "rho_plus": 0.8, "mu": 0.8}, phases="survival"
    )
    assert edge_set(model) == edge_set(LabeledDBN(WEB))
    assert chance(model, "phase == 'appearance'") == 0
    assert model.parameters.value(Key("leak", "appearance", "a")) == 0.7
    for draw in model.posterior_.draws:
        assert np.all(draw.dynamics.rho[draw.dynamics.helps] == 0.8)
