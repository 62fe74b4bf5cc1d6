import shutil
import subprocess
from xml.etree import ElementTree

import networkx as nx
import pytest
from pgmpy import readwrite
from pgmpy.inference import VariableElimination
from webs import chain_web

from pgmpy_ldbn import LabeledDBN, to_graphml, to_networkx


def test_networkx_has_every_variable_and_row(learned, mit):
    for model in learned, mit:
        graph, edges = to_networkx(model), model.labeled_edges()
        assert list(graph) == model.variables
        rows = {
            k: {"source": s, "target": t, **data}
            for s, t, k, data in graph.edges(data=True, keys=True)
        }
        assert rows == edges.to_dict("index")


def test_graphml_keeps_phases_and_strengths():
    edges = [
        ("a", "b", "+", "survival", "weak"),
        ("a", "b", "-", "appearance", 0.25),
        ("b", "a", "-"),
    ]
    model = LabeledDBN(edges)
    graph = nx.parse_graphml(model.to_graphml())
    assert nx.utils.edges_equal(graph.edges(data=True), model.to_networkx().edges(data=True))


def test_graphml_keeps_names(awkward, tmp_path):
    awkward.to_graphml(tmp_path / "web.graphml")
    assert list(nx.read_graphml(tmp_path / "web.graphml")) == awkward.variables


def test_dot_shows_signs_and_escapes_names():
    dot = LabeledDBN([('a"\\', "b&", "-")]).to_dot()
    assert r'n0 [label="a\"\\"]' in dot
    assert 'n1 [label="b&amp;"]' in dot
    assert 'n0 -> n1 [sign="-", phase="survival", probability="1.0", arrowhead="tee"' in dot


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz on PATH")
def test_graphviz_draws_names_as_they_are(awkward, tmp_path):
    awkward.to_dot(tmp_path / "web.dot")
    svg = subprocess.check_output(["dot", "-Tsvg", tmp_path / "web.dot"])
    texts = ElementTree.fromstring(svg).findall(".//{*}text")
    assert sorted(text.text for text in texts) == sorted(awkward.variables)


def test_what_a_file_cannot_hold_is_refused():
    with pytest.raises(ValueError, match="control character in 'a"):
        to_graphml(LabeledDBN(variables=["a\x01"]))
    with pytest.raises(TypeError, match="got a str"):
        to_networkx("model.json")


@pytest.mark.parametrize("kind", ["XMLBIF", "NET"])
def test_pgmpys_writers_take_the_two_slices(kind, tmp_path):
    network, path = chain_web(["protected"]).get_constant_bn(), str(tmp_path / "web")
    getattr(readwrite, f"{kind}Writer")(network).write(path)
    read = getattr(readwrite, f"{kind}Reader")(path).get_model()
    assert set(read.edges) == set(network.edges)
    written = VariableElimination(read).query(["urchin_1"], {"kelp_0": "1"})
    original = VariableElimination(network).query(["urchin_1"], {"kelp_0": 1})
    assert written.values == pytest.approx(original.values, abs=1e-3)


def test_pgmpys_bif_writer_has_a_table_for_each_node():
    network = chain_web().get_constant_bn()
    assert str(readwrite.BIFWriter(network)).count("probability (") == len(network)
