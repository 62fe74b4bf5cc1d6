"""`ldbn forecast`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from pgmpy_ldbn.cli import interventions, models, output, reading, values
from pgmpy_ldbn.cli.messages import one_warning_of_a_kind
from pgmpy_ldbn.data.hints import name_hint

if TYPE_CHECKING:
    import pandas as pd

    from pgmpy_ldbn.data.survey import Survey
    from pgmpy_ldbn.model.network import LabeledDBN

SUMMARY = "forecast what will be present, and what would be if"
USAGE = "MODEL"
DESCRIPTION = """Print the chance that each variable is present at each step to come. Step 0 is now.
With --set, print only those that it changes, the largest change first; --out has them all."""
EXAMPLES = """examples:
  ldbn forecast results/model.json --from examples/kelp_forest.csv --at-site "reef 03"
  ldbn forecast results/model.json --from examples/kelp_forest.csv --set "sea otter=0"
  ldbn forecast results/model.json --given "giant kelp=1" --set protected=0,0,1 --steps 10"""

# By (name, step), where the steps before now are negative: what each visit found.
Visits = dict[tuple[str, int], list[int]]


def _state(text: str) -> tuple[str, int]:
    name, state = values.pair(text)
    if state not in ("0", "1"):
        raise argparse.ArgumentTypeError(f"expected NAME=0 or NAME=1; got {text!r}")
    return name, int(state)


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--steps", type=values.at_least(1), default=5, metavar="N", help="ahead; default: 5")
    interventions.add_option(parser)
    output.add_options(parser, "FILE", "also write a CSV row for each site, step and variable")
    group = parser.add_argument_group("where to start", "By default, from the usual occupancy.")
    add = group.add_mutually_exclusive_group().add_argument
    add("--given", type=_state, action="append", metavar="NAME=STATE", help="may be repeated")
    add("--from", dest="file", type=Path, metavar="FILE", help="each site's last rows in a survey")
    add = group.add_argument
    add("--rows", type=values.at_least(1), default=3, metavar="N", help="how many; default: 3")
    models.add_options(parser)
    reading.add_form_options(parser)


def run(args: argparse.Namespace) -> output.Outcome:
    output.check(args)

    import pandas as pd
    from tqdm import tqdm

    from pgmpy_ldbn.cli.side_tables import as_csv

    model = models.read(args)
    for name, _ in args.given or ():
        interventions.check_name(model, name, "--given")
    imposed = interventions.imposed_states(model, args.set, args.steps)
    forecasts = {}
    starts = _starts(args, model)
    learned = model.learning_.sites.names if model.learning_ and model.learning_.sites else ()
    with one_warning_of_a_kind():
        for site, visits in tqdm(starts.items(), "Sites", leave=False, disable=None):
            local = model.at_site(site) if site in learned else model
            columns = {"probability": _chances(args, local, visits, imposed)}
            if imposed:
                columns["baseline"] = _chances(args, local, visits, {})
            forecasts[site] = pd.DataFrame(columns)
    table = pd.concat(forecasts, names=["site", "variable", "step"]).reset_index()
    return output.Outcome(_describe(table), {args.out: as_csv(table)} if args.out else {})


def _starts(args: argparse.Namespace, model: LabeledDBN) -> dict[str, Visits]:
    """For each site to forecast, what was last seen there."""
    chosen = args.at_site
    survey = _survey(args, model) if args.file else None
    if survey is None or survey.sites == ("",):
        if chosen is not None:
            model.at_site(chosen)  # only the model can know the name, or refuse it
        return {chosen or "": {} if survey is None else _last_visits(survey, 0, args.rows)}
    if chosen not in (None, *survey.sites):
        raise ValueError(f"{args.file} has no site {chosen!r}. {name_hint(chosen, survey.sites)}")
    sites = enumerate(survey.sites)
    return {site: _last_visits(survey, n, args.rows) for n, site in sites if chosen in (None, site)}


def _survey(args: argparse.Namespace, model: LabeledDBN) -> Survey:
    table = reading.read_like(args, model.layout, model.covariates)
    try:
        return model.read(table).without_blank_rows()
    except ValueError as error:  # its remedy may be an option that only `ldbn learn` has
        raise ValueError(
            f"{args.file}: {error} A forecast reads columns, values and times as learning did, "
            "and has no options for them: change the file to match."
        ) from None


def _last_visits(survey: Survey, site: int, steps: int) -> Visits:
    from pgmpy_ldbn.data.survey import BLANK

    own = survey.take(survey.site == site)
    now = own.step[own.surveyed].max()
    recent, visits = own.take((own.step > now - steps) & (own.step <= now)), {}
    for row, step in enumerate((recent.step - now).tolist()):
        counts = zip(survey.variables, recent.sightings[row], recent.misses[row], strict=True)
        for name, sightings, misses in counts:
            visits[name, step] = [1] * int(sightings) + [0] * int(misses)
        for name, state in zip(survey.covariates, recent.conditions[row].tolist(), strict=True):
            visits[name, step] = [] if state == BLANK else [state]
    return visits


def _chances(
    args: argparse.Namespace,
    model: LabeledDBN,
    visits: Visits,
    imposed: dict[tuple[str, int], int | None],
) -> pd.Series:
    """By (name, step). What is imposed now takes the place of what was seen now."""
    import pandas as pd

    from pgmpy_ldbn.inference.queries.interface import LabeledDBNInference

    now = -min((step for _, step in visits), default=0)
    names = model.variables + model.covariates
    nodes = [(name, now + step) for name in names for step in range(args.steps + 1)]
    answer = LabeledDBNInference(model, seed=args.seed).query(
        nodes,
        {(name, now): s for name, s in args.given or () if imposed.get((name, 0)) is None},
        surveys={(n, now + t): v for (n, t), v in visits.items() if imposed.get((n, t)) is None},
        do={(name, now + step): state for (name, step), state in imposed.items()},
    )
    return pd.Series({(name, t - now): answer[name, t].values[1] for name, t in nodes})


def _describe(table: pd.DataFrame) -> str:
    first, *others = table["site"].unique()
    place = f", as the mean of {len(others) + 1} sites" if others else first and f" at {first}"
    means = table.drop(columns="site").groupby(["variable", "step"]).mean().unstack()
    means = means.loc[table["variable"].unique()].rename_axis(None)
    chances = means["probability"]
    if "baseline" not in table:
        return f"Chance of presence{place}\n{_grid(chances)}"

    changes = (chances - means["baseline"]).round(2)
    largest = changes.abs().max(axis=1).sort_values(ascending=False, kind="stable")
    changed = largest.index[largest > 0]
    if changed.empty:
        return f"--set changes no chance of presence{place}, to two decimals."
    text = (
        f"Change that --set makes{place}\n{_grid(changes.loc[changed], sign='+')}\n\n"
        f"Chance of presence with --set\n{_grid(chances.loc[changed])}"
    )
    if unchanged := len(changes) - len(changed):
        text += f"\n\nUnchanged to two decimals, and not shown: {unchanged} of {len(changes)}."
    return text


def _grid(numbers: pd.DataFrame, sign: str = "") -> str:
    """A change of nothing is a bare 0, so that the others stand out."""
    return numbers.to_string(float_format=lambda x: "0" if sign and not x else f"{x:{sign}.2f}")
