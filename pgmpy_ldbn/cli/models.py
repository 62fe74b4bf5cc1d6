"""The model that a command works on: a saved one, or a table of edges with parameters."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from pgmpy_ldbn.cli import values

if TYPE_CHECKING:
    from pgmpy_ldbn.model.network import LabeledDBN


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="model.json, or a table of edges")
    add = parser.add_argument_group("the model").add_argument
    add("--at-site", metavar="NAME", help="a surveyed site, in place of all of them")
    add("--parameter", **values.PARAMETER, help="set or replace a parameter; may be repeated")
    add("--covariate", action="append", metavar="NAME", help="add a binary one; may be repeated")
    add("--seed", type=values.at_least(0), default=0, metavar="N", help="default: 0")


def is_saved(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def load_model(path: Path, encoding: str) -> LabeledDBN:
    from pgmpy_ldbn.cli.side_tables import read_edges
    from pgmpy_ldbn.model.network import LabeledDBN

    if is_saved(path):
        return LabeledDBN.load(path)
    edges = read_edges(path, encoding)
    if edges.empty:
        raise ValueError(f"{path} has no edges. Give a row for each, or use a model.json.")
    if (unsigned := edges["label"].isna()).any():
        raise ValueError(f"{path}: the edge in line {unsigned.idxmax()} needs the label + or -.")
    return LabeledDBN(edges)


def read(args: argparse.Namespace) -> LabeledDBN:
    model = load_model(args.model, args.encoding)
    for name in args.covariate or ():
        if name not in (*model.covariates, *(scale.name for scale in model.layout.scales)):
            model.add_covariate(name)
    model.set_parameters(**values.parameters(args.parameter)).check_model()
    return model
