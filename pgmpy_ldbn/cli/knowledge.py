"""The options for what is known before learning: priors, edges and parameters."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pgmpy_ldbn.cli import models, values

if TYPE_CHECKING:
    from pgmpy_ldbn.learn.knowledge import EdgeConstraint, Knowledge
    from pgmpy_ldbn.learn.priors import GraphPrior

OPTIONS = (
    *("levels", "groups", "require", "forbid", "allow", "order", "constraints"),
    *("parameter", "acts_on", "start", "start_parameter"),
)
_OF_THE_PRIOR = ("alpha", "beta1", "beta2")


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "what you know", "A table of edges has the columns source, target[, label][, phase]."
    )
    file: dict[str, Any] = {"type": Path, "metavar": "FILE"}
    pairs: dict[str, Any] = {"type": values.pair, "action": "append"}
    add = group.add_mutually_exclusive_group().add_argument
    add("--levels", **file, help="a prior from trophic levels: name, level")
    add("--groups", **file, help="a prior from any groups: name, group")
    add = group.add_argument
    add("--require", **file, help="edges that must be in the graph")
    add("--forbid", **file, help="edges that must not")
    add("--allow", **file, help="the only pairs that may have an edge")
    add("--order", **file, help="name, tier: no edge runs to a lower tier")
    add("--constraints", **file, help="edges with at_least or at_most, and perhaps a weight")
    add("--parameter", **values.PARAMETER, help="hold it fixed; may be repeated")
    add("--acts-on", **pairs, metavar="COVARIATE=VARIABLE", help="only on these; may be repeated")
    add = group.add_mutually_exclusive_group().add_argument
    add("--start", **file, help="the published method's first graph: edges or a model")
    add("--start-parameter", **pairs, metavar="NAME=VALUE", help="or its first parameters")


def read(args: argparse.Namespace, variables: list[str], caps: dict[str, int]) -> dict[str, Any]:
    """As arguments of `LabeledDBNEstimator.estimate`. `caps` are the variables' own."""
    parameters = values.parameters(args.parameter)
    fixed = {name: parameters.pop(name) for name in _OF_THE_PRIOR if name in parameters}
    acts_on: dict[str, list[str]] = {}
    for covariate, variable in args.acts_on or ():
        acts_on.setdefault(covariate, []).append(variable)
    start = values.parameters(args.start_parameter) or None
    return {
        "prior": _prior(args, fixed),
        "expert_knowledge": _knowledge(args, variables, caps),
        "parameters": parameters,
        "acts_on": acts_on,
        "start": models.load_model(args.start, args.encoding) if args.start else start,
    }


def _prior(args: argparse.Namespace, fixed: dict[str, Any]) -> GraphPrior | None:
    from pgmpy_ldbn.cli.side_tables import read_by_variable
    from pgmpy_ldbn.learn.priors import BlockPrior, TrophicPrior

    for name, value in fixed.items():
        if not (args.levels and args.method == "published" and isinstance(value, float)):
            raise ValueError(f"--parameter {name} takes a number, --levels and --method published.")
    if args.levels:
        return TrophicPrior(read_by_variable(args.levels, args.encoding, "level", True), **fixed)
    if args.groups:
        return BlockPrior(read_by_variable(args.groups, args.encoding, "group", False))
    return None


def _knowledge(args: argparse.Namespace, variables: list[str], caps: dict[str, int]) -> Knowledge:
    from pgmpy.causal_discovery import ExpertKnowledge

    from pgmpy_ldbn.cli.side_tables import read_by_variable, read_edges
    from pgmpy_ldbn.learn.knowledge import Knowledge, KnownEdge

    def edges(path: Path | None) -> list[tuple[Any, ...]]:
        if path is None:
            return []
        return list(read_edges(path, args.encoding)[list(KnownEdge._fields)].itertuples(False))

    space, tiers = [edge[:2] for edge in edges(args.allow)], []
    if args.allow and not space:
        raise ValueError(f"{args.allow} allows no edge. For no edges, pass --max-indegree 0.")
    if args.order:
        order = read_by_variable(args.order, args.encoding, "tier", True)
        tiers = [list(tier.index) for _, tier in order.groupby(order)]
    limits = ExpertKnowledge(search_space=space, temporal_order=tiers or None)
    forbidden = [*edges(args.forbid), *Knowledge.of(limits, variables).forbidden]
    constraints = _constraints(args.constraints, args.encoding) if args.constraints else []
    return Knowledge(edges(args.require), forbidden, caps, constraints)


def _constraints(path: Path, encoding: str) -> list[EdgeConstraint]:
    """Rows that agree in everything but the source, label and weight are one constraint."""
    from pgmpy_ldbn.cli.side_tables import read_constraints
    from pgmpy_ldbn.learn.knowledge import EdgeConstraint

    table, shared = read_constraints(path, encoding), ["target", "at_least", "at_most", "phase"]
    return [
        EdgeConstraint(
            sources={(row.source, row.label): row.weight for row in rows.itertuples()},
            **rows[shared].iloc[0].dropna(),
        )
        for _, rows in table.groupby(["constraint", *shared], dropna=False)
    ]
