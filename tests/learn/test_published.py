from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from webs import edge_set, survey_of

from pgmpy_ldbn import (
    BlockPrior,
    Knowledge,
    LabeledDBN,
    LabeledDBNEstimator,
    LabeledParameterEstimator,
    Response,
    TrophicPrior,
)
from pgmpy_ldbn.model.parameters import Key

THETA = {"epsilon": 0.8, "rho_plus": 0.8, "rho_minus": 0.8, "mu": 0.8}
WEB = [("a", "b", "+"), ("b", "a", "-"), ("b", "c", "+"), ("c", "b", "-"), ("a", "d", "+")]
LEVELS = {"a": 0, "b": 1, "c": 2, "d": 1}


def web(edges=WEB, response=None, **parameters):
    parameters = THETA | {"switch_on": 0.1} | parameters
    return LabeledDBN(
        edges, variables=list("abcd"), covariates=["z"], parameters=parameters, response=response
    )


def learn(data, **options):
    return LabeledDBNEstimator(data, covariates=["z"]).estimate(
        "published", show_progress=False, **options
    )


def best_fit(data, response, cap):
    """Each target's best log-likelihood at THETA, by trying every set of parents."""
    total, before, after = 0, data.iloc[:-1], data.iloc[1:]
    for target in "abcd":
        fits = []
        for labels in product(["", "+", "-"], repeat=3):
            sources = [name for name in "abcd" if name != target]
            edges = [(s, target, label) for s, label in zip(sources, labels, strict=True) if label]
            if len(edges) <= cap:
                chance = web(edges, response).predict_proba(before)[target].to_numpy()
                fits.append(np.where(after[target], chance, 1 - chance).prod())
        total += np.log(max(fits))
    return total


@pytest.mark.parametrize(
    "response", [Response(), Response("all"), Response("any", "all", "or"), Response("all", "all")]
)
def test_restoration_equals_brute_force_on_both_solvers(response):
    data = survey_of(web(response=response), 1, 25)
    best = best_fit(data, response, cap=2)
    for solver in ("auto", "mip"):
        model = learn(data, parameters=THETA, response=response, max_indegree=2, solver=solver)
        assert model.score(data) == pytest.approx(best) == model.learning_.trace[-1]


@pytest.mark.parametrize("prior", [None, TrophicPrior(LEVELS), BlockPrior(LEVELS)])
def test_it_finds_the_web_and_the_trace_never_falls(prior):
    model = learn(survey_of(web(), 20, 30), prior=prior)
    assert edge_set(model) == edge_set(web())
    for name, value in THETA.items():
        assert model.parameters.value(Key(name, "appearance")) == pytest.approx(value, abs=0.08)
    for seed in range(8):
        assert (
            np.diff(learn(survey_of(web(), 1, 30, seed), prior=prior).learning_.trace).min(
                initial=0
            )
            > -1e-6
        )


def test_the_trophic_priors_estimates_solve_the_papers_equations():
    data = survey_of(web(), 20, 30)
    model = learn(data, prior=TrophicPrior(LEVELS))
    alpha, beta1, beta2 = model.learning_.prior.values()
    # Upward there are four pairs one level apart, three of them +, and one pair two levels apart.
    assert 4 * expit(-alpha) + 2 * expit(-2 * alpha) == pytest.approx(3, abs=1e-4)
    assert (beta1, beta2) == pytest.approx((2 / 5, 0), abs=1e-5)
    log_prior = 5 * np.log(0.5) + 2 * np.log(0.4) + 3 * np.log(0.6)
    assert model.learning_.trace[-1] == pytest.approx(model.score(data) + log_prior, abs=1e-3)


@pytest.mark.parametrize("start", [WEB, web(), {"rho_plus": 0.5, "epsilon": 0.2}])
def test_it_starts_from_a_graph_or_from_parameters(start):
    model = learn(survey_of(web(), 20, 30), start=start, parameters={"mu": 0.7})
    assert edge_set(model) == edge_set(web())
    assert model.parameters.value(Key("mu")) == 0.7


def test_an_epidemic_with_one_label():
    ring = [(s, t, "+", "appearance") for s, t in zip("abcd", "bcda", strict=True)]
    truth = web(ring, epsilon={"survival": 0.7}, rho_plus=0.6, mu=1)
    model = learn(survey_of(truth, 60, 10), phases="appearance", labels="+", parameters={"mu": 1})
    assert edge_set(model) == edge_set(truth)
    assert model.parameters.value(Key("epsilon", "survival")) == pytest.approx(0.7, abs=0.05)


def test_weak_and_strong_labels():
    edges = [
        ("a", "c", "-"),
        ("b", "c", "-", "survival", "weak"),
        ("a", "d", "-", "survival", "weak"),
    ]
    truth = web(edges, rho_minus_weak=0.3, mu=0.6, switch_off=0.2)
    model = learn(survey_of(truth, 100, 30), labels=["-", "-weak"], max_indegree=2)
    weak = model.labeled_edges().query("strength == 'weak'")
    assert edge_set(model) == edge_set(truth)
    assert set(zip(weak.source, weak.target, strict=True)) == {("b", "c"), ("a", "d")}
    assert model.parameters.value(Key("rho_minus_weak")) == pytest.approx(0.3, abs=0.05)


@pytest.mark.parametrize("method", ["published", "bayesian"])
def test_protection_of_single_variables(method):
    truth = LabeledDBN(WEB, covariates={"z": ["d"]}, parameters=THETA | {"mu": 0.4})
    estimator = LabeledDBNEstimator(survey_of(truth, 30, 30), covariates=["z"])
    model = estimator.estimate(method, acts_on={"z": ["d"]}, show_progress=False)
    assert model.get_children(("z", 0)) == [("z", 1), ("d", 1)]
    for state in (0, 1):
        row = pd.DataFrame({"a": [1], "b": 0, "c": 0, "d": 0, "z": state})
        assert model.predict_proba(row).to_numpy() == pytest.approx(
            truth.predict_proba(row).to_numpy(), abs=0.08
        )


def test_what_no_graph_explains_is_named():
    data = pd.DataFrame({"site": "reef", "a": [1, 1, 1, 0], "b": 0, "z": 1})
    with pytest.raises(ValueError, match="'a' vanishes at site 'reef' from step 2 to step 3"):
        learn(data)
    with pytest.raises(ValueError, match="starting graph cannot explain why 'a' survives"):
        learn(data, start=[("b", "a", "+")])
    with pytest.raises(ValueError, match="graph cannot explain why 'a' vanishes"):
        LabeledDBN(variables=["a"], parameters=THETA).fit(data)


def test_transitions_with_blanks_are_dropped_and_counted():
    data = survey_of(web(), 2, 30).astype(float)
    data.loc[[3, 40], "a"] = np.nan
    assert "56 transitions used, 2 dropped" in learn(data).summary()


def test_fit_keeps_to_the_papers_parameters():
    data = survey_of(web(epsilon=0.3), 50, 30)
    given = LabeledDBN(WEB, covariates=["z"]).fit(
        data, LabeledParameterEstimator(method="published")
    )
    for model in (web().fit(data), given):
        assert "leak" not in set(model.parameter_table().parameter)
        assert model.parameters.value(Key("epsilon", "appearance")) == pytest.approx(0.3, abs=0.03)


@pytest.mark.parametrize("solver", ["auto", "mip"])
def test_a_time_limit_returns_a_graph_and_its_gap(solver, monkeypatch):
    monkeypatch.setattr("pgmpy_ldbn.learn.restoration.branching._SLICE", 1)
    states = np.random.default_rng(0).random((12 if solver == "mip" else 200, 40)) < 0.5
    data = pd.DataFrame(states).assign(z=0)
    others = {"max_indegree": dict.fromkeys(map(str, range(1, 40)), 0)}
    model = learn(
        data,
        solver=solver,
        time_limit=1e-9,
        max_indegree=6,
        expert_knowledge=Knowledge(**others),
        start=[],
    )
    assert np.isfinite(model.score(data))
    assert 0 <= model.learning_.gaps["0", "survival"] < np.inf
    assert "time limit" in model.summary()
