"""The options that say how to read a survey, for every command that takes one."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pgmpy_ldbn.cli.values import named, number_or_text

if TYPE_CHECKING:
    import pandas as pd

    from pgmpy_ldbn.data.survey import Layout

# Python's arguments, which are also the options' destinations.
FILE_ARGUMENTS = ("sep", "skip_rows", "encoding", "sheet")
SURVEY_ARGUMENTS = (
    *("site", "time", "variables", "covariates", "step", "threshold", "visit", "detection"),
    *("categorical", "exclude", "na_values", "decimal", "date_format", "effort", "period"),
)


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add FILE and the options that `read` needs."""
    parser.add_argument("file", type=Path, metavar="FILE", help="a text, Excel or Parquet table")
    repeated: dict[str, Any] = {"action": "append", "metavar": "COLUMN"}

    add = parser.add_argument_group(
        "columns", "Repeat --site, --variable, --covariate or --categorical to name several."
    ).add_argument
    add("--site", **repeated, help="several come outermost first; default: the column named site")
    add("--time", metavar="COLUMN", help="default: the column named time, or else row order")
    add("--visit", metavar="COLUMN", help="tells apart repeat visits to one site at one time")
    add("--effort", metavar="COLUMN", help="positive numbers, such as trap nights; 0 for no survey")
    add("--variable", dest="variables", **repeated, help="default: all the others")
    add("--covariate", dest="covariates", **repeated, help="binary, continuous or categorical")
    add("--categorical", **repeated, help="a covariate whose numbers are categories")

    add = parser.add_argument_group("values and times").add_argument
    add("--threshold", type=number_or_text, help="the least presence: an amount, or a share as 1%%")
    add(
        "--na-value",
        dest="na_values",
        action="append",
        metavar="CODE",
        help="a code for 'not observed'; may be repeated",
    )
    add("--decimal", choices=[".", ","], metavar="MARK", help="for numbers such as 1,234")
    add(
        "--detection",
        type=named,
        action="append",
        metavar="[NAME=]P",
        help="the chance that a visit finds what is present; may be repeated",
    )
    add("--step", type=number_or_text, help="a number, a period such as Y or 3M, or 'survey'")
    add("--period", type=number_or_text, metavar="STEPS", help="of the seasonal cycle; 0 for none")
    add("--date-format", metavar="FORMAT", help="such as %%d/%%m/%%Y")
    add_form_options(parser)


def add_form_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that make a wide table of a file, which are all that `read_like` needs."""
    add = parser.add_argument_group("the file").add_argument
    add("--sep", type=_separator, help="one character, or 'tab'; default: the one in the header")
    add("--skip-rows", type=int, default=0, metavar="N", help="lines above the header")
    add("--encoding", default="utf-8", help="default: utf-8")
    add("--sheet", metavar="NAME", help="the sheet of a workbook that has several")
    add("--exclude", action="append", metavar="COLUMN", help="one to leave out; may be repeated")
    add("--covariate-file", type=Path, metavar="FILE", help="covariates by site, time or both")

    add = parser.add_argument_group("a row per site, time and species").add_argument
    add("--long", metavar="COLUMN", help="the column that names the species")
    add("--value", metavar="COLUMN", help="the column of presences or amounts")
    add("--presence-only", action="store_true", help="instead of --value: every row is a presence")
    add("--unlisted", choices=["absent", "blank"], help="what a species without a row is")

    add = parser.add_argument_group("a row per species and a column per sample").add_argument
    add("--metadata", type=Path, metavar="FILE", help="the site and time of each sample")
    add("--sample", metavar="COLUMN", help="names the samples in --metadata; default: the first")


def _separator(text: str) -> str:
    return "\t" if text in ("tab", r"\t") else text


def read(args: argparse.Namespace) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The survey as a wide table, and the arguments that an estimator takes with it."""
    options = {name: getattr(args, name) for name in SURVEY_ARGUMENTS}
    options["detection"] = _known_detection(args.detection)
    table, options["exclude"] = _wide_table(args)
    return table, options


def read_like(args: argparse.Namespace, layout: Layout, binary: list[str]) -> pd.DataFrame:
    """The survey as a wide table, whose columns have the roles that they had in learning."""
    roles = {name: getattr(layout, name) for name in ("site", "time", "visit", "effort")}
    spellings = {"decimal": layout.decimal, "date_format": layout.date_format}
    covariates = {"covariates": binary + [s.name for s in layout.scales], "categorical": None}
    return _wide_table(argparse.Namespace(**vars(args) | roles | spellings | covariates))[0]


def _wide_table(args: argparse.Namespace) -> tuple[pd.DataFrame, list[str]]:
    """The table, and the columns that are still to be excluded."""
    _check_together(args)

    from pgmpy_ldbn.cli.side_tables import plain_name, read_side_table
    from pgmpy_ldbn.data.files import read_table
    from pgmpy_ldbn.data.parsing.columns import Columns
    from pgmpy_ldbn.data.reshaping.joins import join_covariates
    from pgmpy_ldbn.data.reshaping.records import from_long, from_samples

    table = read_table(args.file, **{name: getattr(args, name) for name in FILE_ARGUMENTS})
    table, excluded = table.rename(columns=plain_name), args.exclude or []
    keys = {"site": args.site, "time": args.time}
    covariates = list(dict.fromkeys([*(args.covariates or ()), *(args.categorical or ())]))
    joined, effort = [], [args.effort] if args.effort else []
    if args.covariate_file:
        second = read_side_table(args.covariate_file, args.encoding)
        offered = Columns(second)
        joined = [name for name in covariates + effort if name in offered]
        if not joined:
            raise ValueError(
                f"Name the columns of {args.covariate_file} to use with --covariate. It has: "
                f"{', '.join(map(repr, second.columns))}."
            )
    if args.long:
        own = [name for name in covariates if name not in joined]
        # The effort may be in the second table, and a forecast's table may have none.
        own_effort = next((name for name in effort if name in Columns(table)), None)
        roles = {**keys, "visit": args.visit, "covariates": own, "effort": own_effort}
        table = from_long(table, args.long, args.value, unlisted=args.unlisted, **roles)
    elif args.metadata:
        # --exclude may name a column of the file, or a species.
        columns = Columns(table)
        metadata = read_side_table(args.metadata, args.encoding)
        unwanted = [name for name in excluded if name in columns]
        excluded = [name for name in excluded if name not in columns]
        table = from_samples(table, metadata, sample=args.sample, exclude=unwanted)
    if joined:
        table = join_covariates(
            table, second, joined, date_format=args.date_format, decimal=args.decimal, **keys
        )
    return table, excluded


def _check_together(args: argparse.Namespace) -> None:
    if args.long and args.metadata:
        raise ValueError("--long and --metadata describe different tables. Pass one.")
    if args.long and bool(args.value) == args.presence_only:
        raise ValueError("--long needs either --value or --presence-only.")
    if not args.long and (args.value or args.presence_only or args.unlisted):
        raise ValueError("--value, --presence-only and --unlisted need --long.")
    if args.sample and not args.metadata:
        raise ValueError("--sample needs --metadata.")


def _known_detection(pairs: list[tuple[str, float | str]] | None) -> Any:
    chances = dict(pairs or ())
    if "" in chances and len(chances) > 1:
        raise ValueError("Give --detection one probability for all, or NAME=P for each; not both.")
    return chances.get("", chances)
