"""`ldbn learn`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from pgmpy_ldbn.cli import reading


def add_command(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    learn = commands.add_parser(
        "learn",
        help="learn a signed network from a survey",
        description="Print the edges, and write them to DIR/edges.csv.",
        epilog="example: ldbn learn examples/kelp_forest.csv --covariate protected --out results",
    )
    learn.set_defaults(run=_learn)
    add = learn.add_argument
    add("--out", type=Path, metavar="DIR", help="the folder for edges.csv")
    add("--overwrite", action="store_true", help="replace earlier results in DIR")

    reading.add_options(learn)

    add = learn.add_argument_group("learning").add_argument
    add("--max-indegree", type=int, metavar="N", help="the most parents per variable and phase")
    add("--solver", default="auto", help="auto (default) or mip")
    add("--seed", type=int, default=0, help="default: 0")
    add("--jobs", type=int, default=-1, metavar="N", help="threads; default: all cores")
    add("--quiet", action="store_true", help="show no progress bar")


def _learn(args: argparse.Namespace) -> None:
    output = args.out / "edges.csv" if args.out else None
    if output is not None and output.exists():
        if any(map(output.samefile, reading.input_files(args))):
            raise ValueError(f"{output} is an input. Choose another folder with --out.")
        if not args.overwrite:
            raise ValueError(f"{output} exists. Pass --overwrite, or choose another folder.")

    data, options = reading.read(args)

    from pgmpy_ldbn.data.files import write_table
    from pgmpy_ldbn.learn.estimator import LabeledDBNEstimator
    from pgmpy_ldbn.model.summary import describe_edges, describe_intake

    estimator = LabeledDBNEstimator(data, **options)
    if args.out:
        args.out.mkdir(parents=True, exist_ok=True)
    model = estimator.estimate(
        max_indegree=args.max_indegree,
        solver=args.solver,
        seed=args.seed,
        n_jobs=args.jobs,
        show_progress=not args.quiet and sys.stderr.isatty(),
    )
    edges = model.labeled_edges()
    if output is not None:
        write_table(edges, output)
    assert model.learning_ is not None
    print(describe_intake(model.learning_), describe_edges(edges), sep="\n\n")
