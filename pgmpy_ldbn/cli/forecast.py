"""`ldbn forecast`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from pgmpy_ldbn.cli import interventions, models, output, reading, values
from pgmpy_ldbn.data.hints import name_hint

if TYPE_CHECKING:
    import pandas as pd

    from pgmpy_ldbn.data.survey import Survey
    from pgmpy_ldbn.inference.series.forecast import Forecast
    from pgmpy_ldbn.model.network import LabeledDBN

SUMMARY = "forecast what will be present, and what would be if"
USAGE = "MODEL"
DESCRIPTION = """Print the chance that each variable is present at each step to come. Step 0 is the
last survey. With --set, print only those that it changes, the largest change first; --out has
them all, with their intervals."""
EXAMPLES = """examples:
  ldbn forecast results/model.json --from examples/kelp_forest.csv --at-site "reef 03"
  ldbn forecast results/model.json --from examples/kelp_forest.csv --set "sea otter=0"
  ldbn forecast results/model.json --given "giant kelp=1" --set protected=0,0,1 --steps 10"""


def _state(text: str) -> tuple[str, int]:
    name, state = values.pair(text)
    if state not in ("0", "1"):
        raise argparse.ArgumentTypeError(f"expected NAME=0 or NAME=1; got {text!r}")
    return name, int(state)


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--steps", type=values.at_least(1), default=5, metavar="N", help="ahead; default: 5")
    interventions.add_option(parser, "a variable at 0 or 1, or a covariate at a value or category")
    output.add_options(parser, "FILE", "also write a CSV row for each site, step and variable")
    group = parser.add_argument_group(
        "where to start", "By default, from the end of the learned survey."
    )
    add = group.add_mutually_exclusive_group().add_argument
    add("--given", type=_state, action="append", metavar="NAME=STATE", help="may be repeated")
    add("--from", dest="file", type=Path, metavar="FILE", help="a survey, or only its newest rows")
    add = group.add_argument
    add(
        "--rows",
        type=values.at_least(1),
        metavar="N",
        help="read only the last N steps of each site",
    )
    models.add_options(parser)
    reading.add_form_options(parser)


def run(args: argparse.Namespace) -> output.Outcome:
    output.check(args)

    import pandas as pd

    from pgmpy_ldbn.cli.side_tables import as_csv
    from pgmpy_ldbn.inference.series.forecast import forecast

    model, site = models.read(args), args.at_site
    nodes, given = model.variables + model.covariates, dict(args.given or ())
    for name in given:
        interventions.check_name(nodes, name, "--given", "a binary covariate")
    plan = interventions.imposed(model, args.set, args.steps, measured=True)
    do = {key: value for key, value in plan.items() if key[0] in nodes} or None
    covariates = {key: value for key, value in plan.items() if key[0] not in nodes} or None
    survey = _survey(args, model) if args.file else None
    has_sites = survey is not None and survey.sites != ("",)
    if site is not None and not has_sites:
        model = model.at_site(site)
    sites = [site] if site is not None and has_sites else None
    result = forecast(model, survey, args.steps, do, covariates, sites, args.seed, given)
    text = _describe(result, site or result.sites[0])
    if survey is not None or (model.posterior_ and model.posterior_.survey):
        first, last = pd.Series(result.times).agg(["min", "max"]).astype(str)
        text += f"\nStep 0 is the last survey, at time {first}{f' to {last}' * (first != last)}."
    table = result.table() if has_sites else result.pooled().table().assign(site=site or "")
    return output.Outcome(text, {args.out: as_csv(table)} if args.out else {})


def _survey(args: argparse.Namespace, model: LabeledDBN) -> Survey:
    table = reading.read_like(args, model.layout, model.covariates)
    try:
        survey = model.read(table).without_blank_rows()
    except ValueError as error:  # its remedy may be an option that only `ldbn learn` has
        raise ValueError(
            f"{args.file}: {error} A forecast reads columns, values and times as learning did, "
            "so give the options for the file's form again, such as --covariate-file, or change "
            "the file to match."
        ) from None
    if survey.sites != ("",) and args.at_site not in (None, *survey.sites):
        hint = name_hint(args.at_site, survey.sites)
        raise ValueError(f"{args.file} has no site {args.at_site!r}. {hint}")
    age = survey.step[survey.last_surveys][survey.site] - survey.step
    return survey.take(age < args.rows) if args.rows else survey


def _describe(result: Forecast, site: object) -> str:
    count = len(result.sites)
    place = f", as the mean of {count} sites" if count > 1 else f" at {site}" * (site != "")
    means = result.pooled().table().pivot(index="variable", columns="step").loc[result.variables]
    means, doubted = means.rename_axis(None), len(result.draws) > 1

    def grid(middle: str, low: str, high: str, sign: str = "") -> pd.DataFrame:
        """A change of nothing is a bare 0, so that the others stand out."""
        first, *ends = (
            means[name].round(2).map(lambda x: "0" if sign and not x else f"{x:{sign}.2f}")
            for name in (middle, low, high)
        )
        if doubted:
            first[f"  95% at step {first.columns[-1]}"] = (
                ends[0].iloc[:, -1] + " to " + ends[1].iloc[:, -1]
            )
        return first

    chances = grid("probability", "low", "high")
    if "change" not in means:
        chances["  risk"] = [
            f"{risk:.2f}" if risk >= 0 else "" for risk in result.risk_where_present()
        ]
        key = "risk: that it is absent at least once by the last step, where it is present now."
        return f"Chance of presence{place}\n{chances.to_string()}\n\n{key}"

    largest = means["change"].round(2).abs().max(axis=1).sort_values(ascending=False, kind="stable")
    changed = largest.index[largest > 0]
    if changed.empty:
        return f"--set changes no chance of presence{place}, to two decimals."
    changes = grid("change", "change_low", "change_high", "+").loc[changed]
    text = (
        f"Change that --set makes{place}\n{changes.to_string()}\n\n"
        f"Chance of presence with --set\n{chances.loc[changed].to_string()}"
    )
    if unchanged := len(largest) - len(changed):
        text += f"\n\nUnchanged to two decimals, and not shown: {unchanged} of {len(largest)}."
    return text
