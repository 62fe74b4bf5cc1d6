import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from webs import chain_web, survey_of

from pgmpy_ldbn import (
    Consensus,
    LabeledDBN,
    LabeledDBNEstimator,
    MITEstimator,
    precision_recall,
    precision_recall_curve,
)

QUIET = {"n_jobs": 1, "show_progress": False}
names = st.sampled_from("abc")
edge_lists = st.lists(st.tuples(names, names, st.sampled_from("+-?")), max_size=10)


def table(edges):
    return pd.DataFrame(list(map(tuple, edges)), columns=["source", "target", "label"])


def words(edges):
    return list(edges.source + edges.target + edges.label)


def test_edges_are_ranked_by_frequency():
    consensus = Consensus(map(table, [["ab+", "ba-"], ["ab+", "ba+"], ["ab+", "ba-", "cb+"], []]))
    edges = consensus.edge_frequencies()
    assert words(edges) == ["ab+", "ba-", "ba+", "cb+"]
    assert list(edges.frequency) == [0.75, 0.5, 0.25, 0.25]
    assert words(consensus.top(1)) == ["ab+"]
    assert words(consensus.above(0.5)) == ["ab+", "ba-"]
    assert len(consensus.top(99)) == 4


def test_a_model_has_one_vote_and_only_on_its_own_variables():
    both = LabeledDBN([("a", "b", "+"), ("a", "b", "+", "appearance")])
    one = LabeledDBN([("a", "b", "+", "appearance")])
    others = [LabeledDBN(variables=["a", "b"]), LabeledDBN(variables=["a", "c"])]
    edges = Consensus([both, one, *others]).edge_frequencies()
    assert edges.to_numpy().tolist() == [["a", "b", "+", "appearance", 2, 2 / 3]]
    assert LabeledDBN(edges).labeled_edges().equals(one.labeled_edges())


def test_models_without_edges():
    edges = Consensus([LabeledDBN(variables=["a"])] * 2).above(0.5)
    assert edges.empty
    assert precision_recall(edges, table(["ab+"])).recall["+"] == 0


@pytest.mark.parametrize("estimator", [MITEstimator, LabeledDBNEstimator])
def test_by_site_equals_separate_fits(estimator):
    data = survey_of(chain_web(), sites=3, steps=200)
    data["otter"] = data["otter"].mask(data.site == 1)
    data = data[(data.site < 2) | (data.time == 0)]
    with pytest.warns(UserWarning, match="1 of 3, starting with '2'"):
        consensus = Consensus.by_site(estimator(data), max_indegree=3, **QUIET)
    sites = (data[data.site == site].dropna(axis=1) for site in (0, 1))
    apart = Consensus(estimator(site).estimate(max_indegree=3, **QUIET) for site in sites)
    assert consensus.sites == ["0", "1"]
    assert len(consensus.edge_frequencies())
    assert consensus.edge_frequencies().equals(apart.edge_frequencies())


def test_by_site_drops_the_detection_of_a_variable_that_a_site_never_recorded():
    data = survey_of(chain_web(), sites=2, steps=20)
    data["otter"] = data["otter"].mask(data.site == 1)
    consensus = Consensus.by_site(LabeledDBNEstimator(data, detection={"otter": 1}), **QUIET)
    assert ["otter" in model.variables for model in consensus.models] == [True, False]


@given(edge_lists, edge_lists)
def test_curve_equals_counting_with_sets(ranking, known):
    curve = precision_recall_curve(table(ranking), table(known))
    ranking = list(dict.fromkeys(edge for edge in ranking if edge[0] != edge[1]))
    known = {edge for edge in known if edge[0] != edge[1]}
    for size in range(len(ranking) + 1):
        found = set(ranking[:size])
        views = {s: [{e for e in edges if e[2] == s} for edges in (found, known)] for s in "+-"}
        views["all"] = [found, {e for e in known if e[2] != "?"}]
        views["unsigned"] = [{e[:2] for e in edges} for edges in (found, known)]
        for label, (ours, theirs) in views.items():
            right = len(ours & theirs)
            shares = [right / len(edges) if edges else np.nan for edges in (ours, theirs)]
            expected = [len(ours), len(theirs), right, *shares]
            np.testing.assert_allclose(curve.loc[label, size], expected)


def test_scoring_can_leave_out_variables_and_pairs():
    learned, known = LabeledDBN([("a", "b", "+"), ("b", "a", "+")]), table(["ab+", "ba-", "ca+"])

    def scores(**options):
        return list(precision_recall(learned, known, **options).loc["all", "precision":])

    assert scores() == [1 / 2, 1 / 3]
    assert scores(variables=learned.variables) == [1 / 2, 1 / 2]
    assert scores(ignore=[("b", "a")]) == [1, 1 / 2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Consensus([]), "at least one"),
        (lambda: Consensus(chain_web()), "list of models"),
        (lambda: Consensus([chain_web(), "edges.csv"]), "Model 1 must be"),
        (lambda: Consensus([chain_web()]).top(0.5), "above"),
        (lambda: Consensus([chain_web()]).above(50), "from 0 to 1"),
        (lambda: Consensus.by_site(table([])), "takes an estimator"),
        (
            lambda: Consensus.by_site(MITEstimator(survey_of(chain_web())), alpha=2, **QUIET),
            "site '0': alpha",
        ),
        (lambda: precision_recall(table([]), table(["ab+", "ba1"])), "known network, row 1"),
        (lambda: precision_recall(table([(None, "a", "+")]), table([])), "learned network, row 0"),
        (lambda: precision_recall(table([]), table([]).drop(columns="label")), "'label'"),
        (lambda: precision_recall(chain_web(), table(["ab+"])), "Spell them alike"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
