"""`ldbn simulate`."""

import argparse

from pgmpy_ldbn.cli import interventions, models, output, values

SUMMARY = "draw a survey from a model"
USAGE = "MODEL"
DESCRIPTION = "Print a simulated survey as CSV, in the form that `ldbn learn` reads."
EXAMPLES = """examples:
  ldbn simulate results/model.json --sites 20 --steps 30 --out simulated.csv
  ldbn simulate results/model.json --set "sea otter=0@10" --set protected=1
  ldbn simulate examples/kelp_forest_edges.csv --parameter rho_plus=0.8 \\
      --parameter rho_minus=0.6 --parameter appearance=0.4 --parameter survival=0.5"""


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--sites", type=values.at_least(1), default=10, metavar="N", help="default: 10")
    add("--steps", type=values.at_least(1), default=30, metavar="N", help="default: 30")
    interventions.add_option(parser, "a variable or binary covariate at 0 or 1")
    add("--encoding", default="utf-8", help="of a table of edges; default: utf-8")
    output.add_options(parser, "FILE", "write the survey here, and do not print it")
    models.add_options(parser)


def run(args: argparse.Namespace) -> output.Outcome:
    output.check(args)

    import numpy as np

    from pgmpy_ldbn.cli.side_tables import as_csv
    from pgmpy_ldbn.data.limits import check_size
    from pgmpy_ldbn.evaluate.power import simulate_survey

    model = models.read(args)
    if args.at_site is not None:
        model = model.at_site(args.at_site)
    check_size(args.sites * args.steps, len(model.variables))
    imposed = interventions.imposed(model, args.set, args.steps - 1, measured=False)
    held = {node: state for node, state in imposed.items() if state is not None}
    survey = simulate_survey(model, args.sites, args.steps, np.random.default_rng(args.seed), held)
    if args.out is None:
        return output.Outcome(as_csv(survey).removesuffix("\n"), {})
    return output.Outcome(f"Wrote {len(survey):,} rows to {args.out}.", {args.out: as_csv(survey)})
