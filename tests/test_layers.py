"""Imports at the top of a module point up the list of layers, and form no circle."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pgmpy_ldbn

ROOT = Path(pgmpy_ldbn.__file__).parent
LAYERS = ["data", "core", "model", "inference", "learn", "evaluate", "report", "cli"]


def imports():
    modules = {".".join(p.relative_to(ROOT).with_suffix("").parts): p for p in ROOT.rglob("*.py")}
    for module, path in modules.items():
        names = {
            name.removeprefix("pgmpy_ldbn.")
            for node in ast.parse(path.read_text(encoding="utf-8")).body
            if isinstance(node, ast.ImportFrom)
            for name in (node.module, *(f"{node.module}.{each.name}" for each in node.names))
        }
        yield module, names & modules.keys()


def test_imports_point_one_way():
    def layer(module):
        return LAYERS.index(module.split(".")[0]) if "." in module else -1

    graph = dict(imports())
    assert [(a, b) for a, own in graph.items() for b in own if layer(b) > layer(a)] == []
    assert len(list(TopologicalSorter(graph).static_order())) == len(graph) > 100
