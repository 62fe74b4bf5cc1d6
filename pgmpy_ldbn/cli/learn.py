"""`ldbn learn`."""

from __future__ import annotations

import argparse
import shlex
from typing import TYPE_CHECKING, Any

from pgmpy_ldbn.cli import knowledge, methods, output, reading, values

if TYPE_CHECKING:
    from pgmpy_ldbn.evaluate.comparison import Network
    from pgmpy_ldbn.evaluate.placebos import PlaceboTest
    from pgmpy_ldbn.learn.intake import SurveyEstimator

SUMMARY = "learn a signed network from a survey"
USAGE = "FILE"
DESCRIPTION = """Print the edges. With --out, write edges.csv, model.json and report.html.
--method mit writes no model.json. --per-site writes only edges.csv, since a consensus
is a list of edges without parameters."""
EXAMPLES = """examples:
  ldbn learn examples/kelp_forest.csv --covariate protected --out results
  ldbn learn examples/kelp_forest.csv --covariate protected --hold-out steps --fdr 0.05
  ldbn learn examples/kelp_forest.csv --covariate protected --placebo --placebo-repeats 1
  ldbn learn examples/kelp_forest.csv --covariate protected \\
      --levels examples/kelp_forest_levels.csv --require examples/kelp_forest_known.csv
  ldbn learn examples/kelp_forest.csv --covariate protected --method published --per-site"""
_FILES = ("edges.csv", "model.json", "report.html")


def add_options(parser: argparse.ArgumentParser) -> None:
    output.add_options(parser, "DIR", "the folder for the results")
    add = parser.add_argument_group("which edges to trust").add_argument
    add("--fdr", type=values.share, metavar="Q", help="list edges up to this share of false ones")
    add("--hold-out", choices=["steps", "sites"], help="also test forecasts on a quarter of these")
    add("--placebo", action="store_true", help="also count the edges found where none can be real")
    add("--placebo-repeats", type=values.at_least(1), metavar="N", help="of each; default: 3")
    add("--min-frequency", type=values.share, metavar="Q", help="with --per-site; default: 0.5")
    reading.add_options(parser)
    methods.add_options(parser)
    knowledge.add_options(parser)


def run(args: argparse.Namespace) -> output.Outcome:
    methods.check(args)
    if args.placebo and args.per_site:
        raise ValueError("--placebo judges a single model: drop it, or --per-site.")
    if args.placebo_repeats and not args.placebo:
        raise ValueError("--placebo-repeats needs --placebo.")
    output.check(args, _FILES)
    data, layout = reading.read(args)

    from pgmpy_ldbn.learn.estimator import LabeledDBNEstimator
    from pgmpy_ldbn.learn.mit.estimator import MITEstimator

    estimator = (MITEstimator if args.method == "mit" else LabeledDBNEstimator)(data, **layout)
    learn = _consensus if args.per_site else _one_model
    text, files = learn(args, estimator, methods.read(args, estimator.variables))
    if args.out is None:
        return output.Outcome(text, {})
    text += f"\n\nWrote {', '.join(sorted(files))} in {args.out}."
    return output.Outcome(text, {args.out / name: files.get(name) for name in _FILES})


def _one_model(
    args: argparse.Namespace, estimator: Any, options: dict[str, Any]
) -> tuple[str, dict[str, str]]:
    from pgmpy_ldbn.cli import wording
    from pgmpy_ldbn.cli.side_tables import as_csv
    from pgmpy_ldbn.evaluate.false_discoveries import select_edges
    from pgmpy_ldbn.evaluate.placebos import require_testable
    from pgmpy_ldbn.evaluate.skill import forecast_skill

    # First, so that a survey too short to shift or split is refused before the longer work.
    if args.placebo:
        require_testable(estimator.survey)
    skill = forecast_skill(estimator, args.hold_out, **options) if args.hold_out else None
    model = estimator.estimate(**options)
    edges = model.labeled_edges() if args.fdr is None else select_edges(model, args.fdr)
    if args.method == "mit":
        text = wording.mit(model, estimator.survey)
    else:
        text = wording.learned(model, estimator.survey, edges, skill, saved=args.out is not None)
    placebo = _placebo(args, estimator, model, options) if args.placebo else None
    if placebo is not None:
        text += f"\n\n{placebo}"
    if args.out is None:
        return text, {}

    from pgmpy_ldbn.report.page import render_report

    page = render_report(
        model,
        estimator.survey,
        levels=options["prior"] if args.levels else None,
        command=shlex.join(["ldbn", *args.argv]),
        skill=None if skill is None else skill._asdict(),
        placebo=placebo,
    )
    saved = {} if args.method == "mit" else {"model.json": output.as_text(model.save)}
    return text, {"edges.csv": as_csv(edges), "report.html": page, **saved}


def _placebo(
    args: argparse.Namespace, estimator: Any, model: Network, options: dict[str, Any]
) -> PlaceboTest:
    from joblib import parallel_config

    from pgmpy_ldbn.evaluate.placebos import REPEATS, placebo_test

    options = options | {"seed": args.seed, "repeats": args.placebo_repeats or REPEATS}
    with parallel_config("threading"):  # worker processes would outlive an interruption
        return placebo_test(estimator, model, **options)


def _consensus(
    args: argparse.Namespace, estimator: SurveyEstimator, options: dict[str, Any]
) -> tuple[str, dict[str, str]]:
    from joblib import parallel_config

    from pgmpy_ldbn.cli import wording
    from pgmpy_ldbn.cli.side_tables import as_csv
    from pgmpy_ldbn.evaluate.consensus import Consensus

    with parallel_config("threading"):  # worker processes would outlive an interruption
        consensus = Consensus.by_site(estimator, **options)
    share = 0.5 if args.min_frequency is None else args.min_frequency
    edges = consensus.above(share)
    sites, saved = len(consensus.sites), args.out is not None
    text = wording.consensus(estimator.survey, edges, sites, share, saved)
    return text, {"edges.csv": as_csv(edges)}
