"""The graph over the variables, for other programs."""

import io
import re
from os import PathLike
from pathlib import Path

import networkx as nx
import pandas as pd

from pgmpy_ldbn.data.files import write_atomically
from pgmpy_ldbn.evaluate.comparison import Network
from pgmpy_ldbn.report.plots.style import SIGN_COLOURS, line_width

_DOT_LOOKS = {"+": ("normal", "solid"), "-": ("tee", "dashed"), "?": ("dot", "dotted")}
# In a label, Graphviz reads both backslash escapes and HTML entities.
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n", "\r": "\\r"})
_NOT_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_networkx(model: Network) -> nx.MultiDiGraph:
    """A node for each variable, and an edge for each row of `labeled_edges()`, with its columns.

    A pair has two edges if it has one in each phase. An edge's key is its row.
    """
    if not isinstance(model, Network):
        raise TypeError(f"Give a LabeledDBN or an MIT network; got a {type(model).__name__}.")
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(model.variables)
    for key, row in enumerate(model.labeled_edges().to_dict("records")):
        source, target = row.pop("source"), row.pop("target")
        graph.add_edge(source, target, key, **{k: v for k, v in row.items() if pd.notna(v)})
    return graph


def to_graphml(model: Network, path: str | PathLike[str] | None = None) -> str:
    """The graph of `to_networkx` as GraphML, which is also written to `path`, if there is one."""
    graph, file = _writable(model), io.BytesIO()
    nx.set_node_attributes(graph, {name: name for name in graph}, "name")
    nx.write_graphml_xml(graph, file)
    return _written(file.getvalue().decode(), path)


def to_dot(model: Network, path: str | PathLike[str] | None = None) -> str:
    """As `to_graphml`, in Graphviz's language, and styled like `plot_network`."""
    graph = _writable(model)
    # Names go in labels only: as identifiers, some cannot be quoted.
    ids = {name: f"n{i}" for i, name in enumerate(graph)}
    lines = ["node [shape=box, style=rounded]"]
    lines += [f"{node} [{_dot_attributes(label=name)}]" for name, node in ids.items()]
    for source, target, edge in graph.edges(data=True):
        sign = edge.pop("label")
        head, line = _DOT_LOOKS[sign]
        width = round(line_width(edge.get("probability", 0)), 2)
        attributes = _dot_attributes(
            sign=sign, **edge, arrowhead=head, style=line, color=SIGN_COLOURS[sign], penwidth=width
        )
        lines.append(f"{ids[source]} -> {ids[target]} [{attributes}]")
    return _written("digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n", path)


def _dot_attributes(**values: object) -> str:
    return ", ".join(f'{key}="{str(x).translate(_DOT_ESCAPES)}"' for key, x in values.items())


def _writable(model: Network) -> nx.MultiDiGraph:
    graph = to_networkx(model)
    if name := next(filter(_NOT_TEXT.search, graph), None):
        raise ValueError(f"A graph file cannot hold the control character in {name!r}. Rename it.")
    return graph


def _written(text: str, path: str | PathLike[str] | None) -> str:
    if path is not None:
        write_atomically(Path(path), text)
    return text
