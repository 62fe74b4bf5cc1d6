import copy
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import DBNInference, VariableElimination
from pgmpy.models import DynamicBayesianNetwork
from webs import chain_web, edge_set

from pgmpy_ldbn import LabeledDBN

KELP, NEXT_KELP, URCHIN, NEXT_URCHIN = ("kelp", 0), ("kelp", 1), ("urchin", 0), ("urchin", 1)


def test_it_is_a_pgmpy_network_with_every_node_in_both_slices():
    model = chain_web(["protected"])
    assert isinstance(model, DynamicBayesianNetwork)
    assert len(model) == len(model.get_cpds()) == 10
    assert model.get_parents(("protected", 1)) == [("protected", 0)]
    assert set(model.get_parents(NEXT_KELP)) == {KELP, URCHIN, ("protected", 0)}
    assert model.get_constant_bn().check_model()


def test_stock_inference_agrees_on_one_step():
    model, evidence = chain_web(), {KELP: 1, URCHIN: 1}
    stock = DBNInference(model).forward_inference([NEXT_KELP], evidence)[NEXT_KELP]
    unrolled = VariableElimination(model.unroll(2)).query(["kelp_1"], {"kelp_0": 1, "urchin_0": 1})
    assert (stock.values[1], unrolled.values[1]) == pytest.approx([0.95 * 0.4] * 2)


def test_edges_can_be_given_in_every_form():
    model = chain_web()
    by_nodes = LabeledDBN(variables=["crab"])
    for edge in model.labeled_edges().itertuples():
        by_nodes.add_edge((edge.source, 0), (edge.target, 1), label=edge.label, phase=edge.phase)
    from_attributes = LabeledDBN([(KELP, NEXT_URCHIN, {"label": "+", "phase": "appearance"})])
    assert edge_set(by_nodes) == edge_set(LabeledDBN(model.labeled_edges())) == edge_set(model)
    assert edge_set(from_attributes) == {("kelp", "urchin", "+", "appearance")}


def test_hand_built_edges_are_certain():
    table = chain_web().edge_probabilities()
    assert len(table) == 4 * 3 * 2 * 2
    assert table[table.probability > 0].equals(chain_web().labeled_edges())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.add_edge("kelp", "crab"), "needs label"),
        (lambda m: m.add_edge("kelp", "crab", "+", "winter"), "needs a phase"),
        (lambda m: m.add_edge(KELP, ("crab", 0), "+"), "one slice to the next"),
        (lambda m: m.add_edge("kelp", "kelp", "+"), "takes no label"),
        (lambda m: m.add_edge("kelp", "protected", "+"), "ends in a covariate"),
        (lambda m: m.add_node(3), "non-empty string"),
        (lambda m: m.remove_node("kelps"), "Did you mean 'kelp'"),
        (lambda m: m.set_parameters(rho_plus=1.5), "from 0 to 1"),
        (lambda m: m.set_parameters(survival={"whale": 0.5}), "no variable 'whale'"),
        (lambda m: m.set_parameters(rho=0.5), "Unknown parameter"),
        (lambda m: m.add_cpds(TabularCPD(NEXT_KELP, 2, [[0.5], [0.5]])), "shared parameters"),
    ],
)
def test_a_refused_change_says_why_and_changes_nothing(change, message):
    model = chain_web(["protected"])
    with pytest.raises(ValueError, match=message):
        change(model)
    assert model == chain_web(["protected"])


def test_check_model_names_what_is_missing():
    with pytest.raises(ValueError, match="no value for leak"):
        LabeledDBN([("a", "b", "+")]).check_model()


def test_cpds_follow_every_edit():
    model = chain_web()
    model.remove_edge(URCHIN, NEXT_KELP)
    assert model.get_cpds(NEXT_KELP).get_values()[1] == pytest.approx([0.4, 0.95])
    model.set_parameters(survival=0.5)
    assert model.get_cpds(NEXT_KELP).get_values()[1] == pytest.approx([0.4, 0.5])
    model.remove_node(("otter", 0))
    model.add_cpds(TabularCPD(KELP, 2, [[0.9], [0.1]]))
    assert model.get_cpds(KELP).values[1] == pytest.approx(0.1)
    assert model.get_constant_bn().check_model()
    assert "otter" not in model.summary()


def test_the_papers_parameters_set_the_leaks():
    parameters = {"epsilon": 0.3, "rho_plus": 0.8, "mu": 0.5}
    model = LabeledDBN([("kelp", "urchin", "+")], covariates=["z"], parameters=parameters)
    rows = pd.DataFrame({"kelp": [1, 0, 1], "urchin": [1, 1, 0], "z": [1, 1, 0]})
    assert model.predict_proba(rows).to_numpy() == pytest.approx(
        np.array([[1, 0.8], [0.3, 0], [0.5, 0.15]])
    )


def test_do_cuts_a_variable_off():
    model = chain_web()
    held = model.do({NEXT_URCHIN: 0})
    assert isinstance(held, LabeledDBN)
    assert held.get_parents(NEXT_URCHIN) == []
    assert held.get_constant_bn().check_model()
    assert not held.simulate(50, 4, seed=0)[[("urchin", t) for t in (1, 2, 3)]].any(axis=None)
    assert model == chain_web() != held


@pytest.mark.parametrize(
    "clone", [LabeledDBN.copy, copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))]
)
def test_copies_are_whole_and_independent(learned, survey, clone):
    other = clone(learned)
    assert other == learned
    assert other.predict_proba(survey).equals(learned.predict_proba(survey))
    other.add_edge("kelp", "urchin", "-")
    assert other != learned


INHERITED = {
    "active_trail_nodes": (KELP, [URCHIN]),
    "edge_subgraph": ([(KELP, NEXT_KELP)],),
    "get_ancestors": (NEXT_KELP,),
    "get_ancestral_graph": ([NEXT_KELP],),
    "get_children": (KELP,),
    "get_markov_blanket": (KELP,),
    "is_dconnected": (KELP, ("otter", 0), [NEXT_URCHIN, URCHIN]),
    "is_iequivalent": (chain_web(),),
    "local_independencies": (NEXT_KELP,),
    "minimal_dseparator": (NEXT_KELP, NEXT_URCHIN),
    "subgraph": ([KELP, NEXT_KELP],),
    "with_role": ("exposures", [KELP]),
    "without_role": ("exposures",),
} | dict.fromkeys(
    [
        "check_model",
        "get_immoralities",
        "get_inter_edges",
        "get_interface_nodes",
        "get_leaves",
        "get_roots",
        "get_slice_nodes",
        "get_stats",
        "moralize",
        "reverse",
        "to_dagitty",
        "to_directed",
        "to_lavaan",
        "to_pdag",
        "to_undirected",
    ],
    (),
)


@pytest.mark.parametrize("name", INHERITED)
def test_inherited_queries_answer_and_leave_the_model_alone(name):
    model = chain_web()
    assert getattr(model, name)(*INHERITED[name])
    assert model == chain_web()


@pytest.mark.parametrize(
    "name",
    [
        "add_weighted_edges_from",
        "edge_strength",
        "from_dagitty",
        "from_lavaan",
        "get_random",
        "remove_cpds",
        "update",
    ],
)
def test_inherited_methods_that_make_no_sense_say_what_to_use(name):
    with pytest.raises(NotImplementedError, match=r"\w+\("):
        getattr(chain_web(), name)(None)


def test_graph_queries_are_right():
    model = chain_web()
    assert model.minimal_dseparator(NEXT_KELP, NEXT_URCHIN) == {KELP, URCHIN}
    assert nx.get_edge_attributes(model.subgraph([KELP, NEXT_URCHIN]), "survival") == {
        (KELP, NEXT_URCHIN): "+"
    }
    assert LabeledDBN([("a", "b", "+")]).get_independencies().get_assertions()
    model.clear_edges()
    assert model.labeled_edges().empty
    assert model.check_model()
