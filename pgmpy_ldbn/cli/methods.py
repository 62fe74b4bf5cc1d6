"""The options that choose and tune a method of learning."""

import argparse
import sys
from itertools import product
from typing import Any

from pgmpy_ldbn.cli import knowledge, values

# Words, because argparse would take "-weak" for an option.
_LABELS = {"plus": "+", "minus": "-", "plus-weak": "+weak", "minus-weak": "-weak"}
_GATES = ["-".join(words) for words in product(("any", "all"), ("and", "or"), ("any", "all"))]
_LABELED = ("phase", "label", "response", "solver", "time_limit", "hold_out", "detection")
_METHODS_OF = {
    **dict.fromkeys((*knowledge.OPTIONS, *_LABELED), ("bayesian", "published")),
    **dict.fromkeys(("start", "start_parameter"), ("published",)),
    **dict.fromkeys(("fdr", "max_sweeps", "chains"), ("bayesian",)),
    "confidence": ("mit",),
}


def _cap(text: str) -> tuple[str, int]:
    name, _, count = text.rpartition("=")
    return name.strip(), values.at_least(0)(count)


def _jobs(text: str) -> int:
    return -1 if text == "-1" else values.at_least(1)(text)


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the method").add_argument
    methods = ["bayesian", "published", "mit"]
    add("--method", choices=methods, default="bayesian", help="default: bayesian")
    add(
        "--per-site",
        action="store_true",
        help="the consensus of sites learned alone; only edges.csv",
    )
    add(
        "--max-indegree",
        type=_cap,
        action="append",
        metavar="[NAME=]N",
        help="the most parents per variable and phase; may be repeated",
    )
    add("--phase", choices=["survival", "appearance"], help="the only one in which parents act")
    add("--label", choices=_LABELS, action="append", help="default: plus and minus")
    add(
        "--response",
        choices=["auto", "gate", "logistic", *_GATES],
        metavar="NAME",
        help="auto (default), gate, logistic, or HELPS-JOIN-HARMS such as all-or-any",
    )
    add("--confidence", type=values.share, metavar="P", help="of MIT's tests; default: 0.999")
    add("--solver", choices=["auto", "mip", "highs", "gurobi"], help="default: auto")
    add("--time-limit", type=float, metavar="SECONDS", help="for each 0-1 program")
    add(
        "--max-sweeps",
        type=int,
        metavar="N",
        help="per chain, at least 60; raise it if the sampler does not converge",
    )
    add(
        "--chains",
        type=values.at_least(2),
        metavar="N",
        help="of the sampler, at least 2; default: 4",
    )
    add("--seed", type=values.at_least(0), default=0, metavar="N", help="default: 0")
    add("--jobs", type=_jobs, default=-1, metavar="N", help="threads; default: all cores")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--progress", action="store_true", help="show progress even if stderr is not a terminal")
    add("--quiet", action="store_true", help="show no progress")


def check(args: argparse.Namespace) -> None:
    """Refuse the options that the method would ignore."""
    for name, methods in _METHODS_OF.items():
        if getattr(args, name) is not None and args.method not in methods:
            raise ValueError(f"--{name.replace('_', '-')} is for --method {' or '.join(methods)}.")
    if args.method == "mit" and any(name for name, _ in args.max_indegree or ()):
        raise ValueError("--method mit takes one --max-indegree for all variables.")
    if args.per_site and (args.fdr is not None or args.hold_out):
        raise ValueError("--fdr and --hold-out judge a single model: drop them, or --per-site.")
    if args.min_frequency is not None and not args.per_site:
        raise ValueError("--min-frequency needs --per-site.")


def read(args: argparse.Namespace, variables: list[str]) -> dict[str, Any]:
    """The arguments of the method's `estimate`."""
    from pgmpy_ldbn.core.gate import Response

    caps = dict(args.max_indegree or ())
    options = {
        "max_indegree": caps.pop("", None),
        "alpha": args.confidence,
        "n_jobs": args.jobs,
        "show_progress": args.progress or (not args.quiet and sys.stderr.isatty()),
    }
    if args.method != "mit":
        response = args.response
        if response in _GATES:
            helps, join, harms = response.split("-")
            response = Response(helps=helps, harms=harms, join=join)
        options |= knowledge.read(args, variables, caps) | {
            "method": args.method,
            "phases": args.phase,
            "labels": args.label and [_LABELS[word] for word in args.label],
            "response": response,
            "solver": args.solver,
            "time_limit": args.time_limit,
            "max_sweeps": args.max_sweeps,
            "chains": args.chains,
            "seed": args.seed,
        }
    return {name: value for name, value in options.items() if value is not None}
