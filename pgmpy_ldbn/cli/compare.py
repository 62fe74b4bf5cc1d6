"""`ldbn compare`."""

from __future__ import annotations

import argparse
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from pgmpy_ldbn.cli import models, output

if TYPE_CHECKING:
    import pandas as pd

SUMMARY = "score learned edges against a known network"
USAGE = "LEARNED KNOWN"
DESCRIPTION = """Print precision and recall: for + edges, for - edges, for all of them, and for
pairs whatever their sign. An edge that acts in both phases counts once.
A table of edges has the columns source, target[, label]."""
EXAMPLES = """examples:
  ldbn compare results/edges.csv examples/kelp_forest_edges.csv
  ldbn compare results/model.json examples/kelp_forest_edges.csv --shared --out scores.csv"""


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("learned", type=Path, metavar="LEARNED", help="edges.csv or model.json")
    add("known", type=Path, metavar="KNOWN", help="a table of edges, or a model")
    add("--shared", action="store_true", help="score only the variables that both files name")
    add("--ignore", type=Path, metavar="FILE", help="pairs to leave out, such as those required")
    add("--curve", action="store_true", help="score the first 0, 1, 2, ... learned edges")
    add("--encoding", default="utf-8", help="of KNOWN and --ignore; default: utf-8")
    output.add_options(parser, "FILE", "also write the scores as CSV")


def run(args: argparse.Namespace) -> output.Outcome:
    output.check(args)

    from pgmpy_ldbn.cli.side_tables import as_csv
    from pgmpy_ldbn.evaluate.comparison import PAIR, precision_recall, precision_recall_curve

    learned, names = _network(args.learned, "utf-8")
    known, known_names = _network(args.known, args.encoding)
    _check_names(args, names, known_names)
    scores = (precision_recall_curve if args.curve else precision_recall)(
        learned,
        known,
        variables=names & known_names if args.shared else None,
        ignore=_network(args.ignore, args.encoding)[0][PAIR].to_numpy() if args.ignore else (),
    ).reset_index()
    text = scores.to_string(index=False, float_format="{:.2f}".format, na_rep="")
    return output.Outcome(text, {args.out: as_csv(scores)} if args.out else {})


def _check_names(args: argparse.Namespace, names: set[str], known_names: set[str]) -> None:
    """A name spelt in two ways would lower the scores in silence."""
    from pgmpy_ldbn.data.parsing.names import folded
    from pgmpy_ldbn.evaluate.comparison import check_shared_names

    spelling = {folded(name): name for name in sorted(names)}
    for name in sorted(known_names - names):
        if folded(name) in spelling:
            raise ValueError(
                f"{args.learned} has {spelling[folded(name)]!r}, and {args.known} has {name!r}. "
                "Spell them alike."
            )
    if names:
        check_shared_names(str(args.learned), sorted(names), str(args.known), sorted(known_names))
    if (strangers := sorted(known_names - names)) and not args.shared:
        warnings.warn(
            f"{args.learned} does not name {len(strangers)} of the known variables, such as "
            f"{strangers[0]!r}. Their edges count as missed; --shared leaves them out.",
            stacklevel=1,
        )


def _network(path: Path, encoding: str) -> tuple[pd.DataFrame, set[str]]:
    """Its edges, and its variables. A table knows only those that have an edge."""
    from pgmpy_ldbn.cli.side_tables import read_edges
    from pgmpy_ldbn.data.parsing.names import normalised
    from pgmpy_ldbn.learn.mit.influence import UNSIGNED

    if models.is_saved(path):
        model = models.load_model(path, encoding)
        spelling = {name: normalised(name) for name in model.variables}  # as a table's names are
        edges = model.labeled_edges().replace({"source": spelling, "target": spelling})
        return edges, set(spelling.values())
    edges = read_edges(path, encoding)
    return edges.fillna({"label": UNSIGNED}), {*edges["source"], *edges["target"]}
