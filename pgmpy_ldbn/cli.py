"""The `ldbn` command. Heavy imports wait until a command runs, so that `--help` is instant."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

_OPTION_OF = {"covariates": "--covariate", "variables": "--variable"} | {
    name: "--" + name.replace("_", "-")
    for name in ("site", "time", "step", "sep", "skip_rows", "encoding")
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ldbn", description="Learn who helps and who harms whom from presence/absence data."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    learn = commands.add_parser(
        "learn",
        help="learn a signed network from a survey",
        description="Print the edges, and write them to DIR/edges.csv.",
        epilog="example: ldbn learn examples/kelp_forest.csv --covariate protected --out results",
    )
    learn.set_defaults(run=_learn)
    add = learn.add_argument
    add(
        "file", type=Path, metavar="FILE", help="a row per site and time, a 0/1 column per variable"
    )
    add("--out", type=Path, metavar="DIR", help="the folder for edges.csv")
    add("--overwrite", action="store_true", help="replace earlier results in DIR")

    add = learn.add_argument_group("reading the table").add_argument
    add("--site", metavar="COLUMN", help="default: the column named site, if there is one")
    add("--time", metavar="COLUMN", help="default: the column named time, or else row order")
    add("--covariate", action="append", metavar="COLUMN", help="a 0/1 condition; may be repeated")
    add(
        "--variable", action="append", metavar="COLUMN", help="default: all others; may be repeated"
    )
    add("--step", type=_step, help="a number, a period such as Y or 3M for dates, or 'survey'")
    add("--sep", help="the separator; default: the one in the header")
    add("--skip-rows", type=int, default=0, metavar="N", help="lines above the header")
    add("--encoding", default="utf-8", help="default: utf-8")

    add = learn.add_argument_group("learning").add_argument
    add("--max-indegree", type=int, metavar="N", help="the most parents per variable and phase")
    add("--solver", default="auto", help="auto (default) or mip")
    add("--seed", type=int, default=0, help="default: 0")
    add("--jobs", type=int, default=-1, metavar="N", help="threads; default: all cores")
    add("--quiet", action="store_true", help="show no progress bar")
    return parser


def _step(text: str) -> float | str:
    return float(text) if re.fullmatch(r"[\d.]+", text) else text


def _learn(args: argparse.Namespace) -> None:
    output = args.out / "edges.csv" if args.out else None
    if output is not None and output.exists():
        if output.samefile(args.file):
            raise ValueError(f"{output} is the input. Choose another folder with --out.")
        if not args.overwrite:
            raise ValueError(f"{output} exists. Pass --overwrite, or choose another folder.")

    from pgmpy_ldbn.data.files import read_table, write_table

    data = read_table(args.file, sep=args.sep, skip_rows=args.skip_rows, encoding=args.encoding)

    from pgmpy_ldbn.learn.estimator import LabeledDBNEstimator
    from pgmpy_ldbn.model.summary import describe_edges, describe_intake

    estimator = LabeledDBNEstimator(
        data, args.site, args.time, args.variable, args.covariate, args.step
    )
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


def main(argv: Sequence[str] | None = None) -> int:
    """Exit with 0 on success, 1 for bad input, 2 for bad usage and 130 when interrupted."""
    args = _parser().parse_args(argv)
    try:
        args.run(args)
    except KeyboardInterrupt:
        print("ldbn: interrupted", file=sys.stderr)
        return 130
    except (ValueError, OSError) as error:
        # The library's messages name Python's arguments; here the remedy is an option.
        keywords = rf"\b({'|'.join(_OPTION_OF)})=(\w|')?"
        message = re.sub(keywords, lambda m: f"{_OPTION_OF[m[1]]} {m[2] or ''}".strip(), str(error))
        print(f"ldbn: {message}", file=sys.stderr)
        return 1
    return 0
