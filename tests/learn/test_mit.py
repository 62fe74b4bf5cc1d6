from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from pgmpy.causal_discovery import GES, HillClimbSearch
from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import VariableElimination
from pgmpy.models import DynamicBayesianNetwork
from scipy.stats import chi2, chi2_contingency
from webs import chain_web, random_model, survey_of

from pgmpy_ldbn import MITEstimator, MITScore
from pgmpy_ldbn.learn.mit.influence import qualitative_influence


def fit(data, covariates=(), **options):
    options = {"n_jobs": 1, "show_progress": False} | options
    return MITEstimator(data, covariates=covariates).estimate(**options)


def transitions(data):
    """Each row beside the next one of its site, whose columns end in an apostrophe."""
    following = data.groupby("site").shift(-1).add_suffix("'")
    return data.join(following).dropna(subset="time'")


def textbook_score(frame, child, parents, alpha):
    """For binary columns, with SciPy's G test."""
    rows = frame[[child, *parents]].to_numpy(float)
    rows = rows[~np.isnan(rows).any(axis=1)].astype(int)
    table = np.zeros((2, 2 ** len(parents)))
    np.add.at(table, (rows[:, 0], rows[:, 1:] @ 2 ** np.arange(len(parents))), 1)
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    statistic = chi2_contingency(table, correction=False, lambda_=0).statistic
    return statistic - sum(chi2.ppf(alpha, 2**j) for j in range(len(parents)))


def parents_of(model, name):
    return [parent.node for parent in model.get_parents((name, 1))]


@pytest.fixture(scope="module")
def chain():
    data = survey_of(chain_web(["protected"]), sites=60, steps=50)
    return data, fit(data, ["protected"])


@pytest.mark.parametrize(
    ("seed", "cap", "blanks", "alpha"),
    [(0, 4, 0, 0.6), (1, 2, 0, 0.9), (2, 4, 0.1, 0.5), (3, 3, 0.3, 0.3), (4, 99, 0, 0.01)],
)
def test_parents_equal_brute_force(seed, cap, blanks, alpha):
    truth = random_model(seed, variables=5)
    data, names = survey_of(truth, sites=5, steps=40, seed=seed), truth.variables
    data[names] = data[names].mask(np.random.default_rng(seed).random((len(data), 5)) < blanks)
    data = data[data[names].notna().any(axis=1) | (blanks == 0)]
    model, frame = fit(data, ["z"], max_indegree=cap, alpha=alpha), transitions(data)
    frame = frame[frame["time'"] == frame["time"] + 1]
    sets = [s for k in range(min(cap, 6) + 1) for s in combinations([*names, "z"], k)]
    for name in names:
        best = max(textbook_score(frame, f"{name}'", s, alpha) for s in sets)
        found = parents_of(model, name)
        assert len(found) <= cap
        assert textbook_score(frame, f"{name}'", found, alpha) == pytest.approx(best)


def test_finds_the_chain_and_keeps_covariates_out_of_the_table(chain):
    _, model = chain
    edges, truth = model.labeled_edges(), chain_web().labeled_edges()
    assert list(edges.columns) == list(truth.loc[:, :"probability"])
    assert edges[["source", "target"]].equals(truth[["source", "target"]])
    assert ((edges.label == truth.label) | (edges.label == "?")).all()
    assert set(parents_of(model, "crab")) == {"crab", "protected"}


def test_tables_are_frequencies(chain):
    data, model = chain
    assert isinstance(model, DynamicBayesianNetwork)
    assert model.check_model()
    assert len(model.get_cpds()) == 10
    cpd = model.get_cpds(("urchin", 1))
    expected = transitions(data).groupby([p.node for p in cpd.variables[1:]])["urchin'"].mean()
    assert cpd.get_values()[1] == pytest.approx(expected.to_numpy())


def test_signs_and_a_pair_that_only_acts_together():
    a, b = np.random.default_rng(0).integers(0, 2, (2, 300))
    rules = {"xor": a ^ b, "a_not_b": a & ~b}
    data = pd.DataFrame({"a": a, "b": b} | {name: np.roll(x, 1) for name, x in rules.items()})
    model = fit(data)
    assert "? has no one sign" in model.summary()
    assert "? has" not in fit(data.drop(columns="xor")).summary()
    assert "a_not_b" in model._repr_html_()
    assert set(model.labeled_edges()[["source", "target", "label"]].itertuples(False)) == {
        ("a", "xor", "?"),
        ("b", "xor", "?"),
        ("a", "a_not_b", "+"),
        ("b", "a_not_b", "-"),
    }


def test_a_context_seen_on_one_side_only_has_no_say():
    # [child, parent, other]: with the other present, the parent was never seen absent.
    counts = np.array([[[9, 0], [1, 9]], [[1, 0], [9, 0]]])
    assert qualitative_influence(counts, 0) == "+"
    assert qualitative_influence(counts[::-1], 0) == "-"


def test_a_twin_does_not_replace_the_own_past():
    spells = np.repeat([0, 1] * 5, 10)
    assert fit(pd.DataFrame({"a": spells, "b": spells})).labeled_edges().empty


def test_says_what_it_dropped():
    data = pd.DataFrame({"a": [0, 1, 1, 0, 1, 0], "b": [1, 0, None, 1, 1, 0]})
    model = fit(data.assign(z=[0, 1, 1, None, 0, 0]), ["z"])
    assert (model.intake_.transitions, model.intake_.dropped) == (5, 1)
    assert model.transitions_ == {"a": 4, "b": 3}
    assert "4 used, 1 dropped" in model.summary()


def test_variables_without_edges_still_work():
    model = fit(pd.DataFrame({"always": [1] * 9, "noise": [0, 1, 1, 0, 0, 1, 0, 1, 1]}))
    assert model.labeled_edges().empty
    assert model.get_constant_bn().check_model()
    assert (model.simulate(5, 3, seed=0, show_progress=False)[[("always", 2)]] == 1).all(axis=None)


def test_copy_is_whole_and_apart(chain):
    _, model = chain
    twin = model.copy()
    assert (type(twin), twin.summary()) == (type(model), model.summary())
    twin.add_cpds(TabularCPD(("crab", 0), 2, [[0], [1]]))
    assert twin.get_cpds(("crab", 0)).values[1] == 1 > model.get_cpds(("crab", 0)).values[1]


@pytest.mark.parametrize("node", [("urchin", 1), "urchin"])
def test_do_leaves_no_stale_table(chain, node):
    _, model = chain
    cut = model.do(node)
    assert cut.check_model()
    assert "urchin" in set(model.labeled_edges().target) - set(cut.labeled_edges().target)


def test_simulation_agrees_with_exact_inference(chain):
    _, model = chain
    exact = VariableElimination(model.unroll(4))
    paths = model.simulate(3000, 4, evidence={("kelp", 3): 1}, seed=0, show_progress=False)
    for name, t in product(["urchin", "kelp"], [1, 2]):
        chance = exact.query([f"{name}_{t}"], {"kelp_3": 1}, show_progress=False).values[1]
        assert paths[name, t].mean() == pytest.approx(chance, abs=0.03)
    with pytest.raises(ValueError, match="whale"):
        model.simulate(do={("whale", 0): 1})


def test_threads_and_column_order_change_nothing(chain):
    data, model = chain
    other = fit(data[data.columns[::-1]], ["protected"], n_jobs=2)
    assert other.labeled_edges().equals(model.labeled_edges())


@pytest.mark.parametrize(
    "options", [{"alpha": 1}, {"alpha": "high"}, {"max_indegree": -1}, {"max_indegree": 1.5}]
)
def test_bad_options_are_named(chain, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        fit(chain[0], **options)


def test_a_continuous_covariate_is_refused(chain):
    with pytest.raises(ValueError, match="'warmth' cannot be its covariate"):
        fit(chain[0].assign(warmth=chain[0].time / 7), ["warmth"])


def test_score_equals_the_g_test_less_its_quantiles(chain):
    frame = transitions(chain[0])
    frame["kelp"] = frame["kelp"].mask(frame.index % 7 == 0)
    score = MITScore(frame, alpha=0.99)
    for parents in ([], ["kelp"], ["otter", "urchin", "kelp"]):
        expected = textbook_score(frame, "urchin'", parents, 0.99)
        assert score.local_score("urchin'", parents) == pytest.approx(expected, abs=1e-8)
    with pytest.raises(ValueError, match="no column 'whale'"):
        score.local_score("kelp", ["whale"])


def test_score_tests_the_parent_with_most_states_first():
    rows = list(product("xyz", [0, 1], "abcd", ["same"]))
    score = MITScore(pd.DataFrame(rows, columns=["child", "two", "four", "one"]))
    penalty = chi2.ppf(0.999, 2 * 3) + chi2.ppf(0.999, 2 * 1 * 4)
    assert score.local_score("child", ("one", "two", "four")) == pytest.approx(-penalty)


@pytest.mark.parametrize("search", [HillClimbSearch, GES])
def test_score_drives_pgmpys_searches(search):
    rng = np.random.default_rng(0)
    a, noise = rng.integers(0, 2, (2, 500))
    b = a ^ (rng.random(500) < 0.15)
    data = pd.DataFrame({"a": a, "b": b, "c": b ^ (rng.random(500) < 0.15), "noise": noise})
    graph = search(scoring_method=MITScore(data)).fit(data).causal_graph_
    assert set(map(frozenset, graph.edges())) == {frozenset("ab"), frozenset("bc")}
