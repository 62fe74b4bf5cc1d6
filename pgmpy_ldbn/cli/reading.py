"""The options that say how to read a survey, for every command that takes one."""

from __future__ import annotations

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

# Python's arguments, which are also the options' destinations.
_FILE_ARGUMENTS = ("sep", "skip_rows", "encoding", "sheet")
_SURVEY_ARGUMENTS = (
    *("site", "time", "variables", "covariates", "step", "threshold", "visit", "detection"),
    *("categorical", "exclude", "na_values", "decimal", "date_format"),
)
_OPTION_OF = {
    name: "--" + name.replace("_", "-")
    for name in (*_FILE_ARGUMENTS, *_SURVEY_ARGUMENTS, "unlisted", "sample")
} | {"variables": "--variable", "covariates": "--covariate", "na_values": "--na-value"}


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add FILE and the options that `read` needs."""
    parser.add_argument("file", type=Path, metavar="FILE", help="a text, Excel or Parquet table")
    repeated: dict[str, Any] = {"action": "append", "metavar": "COLUMN"}

    add = parser.add_argument_group("the file").add_argument
    add("--sep", type=_separator, help="one character, or 'tab'; default: the one in the header")
    add("--skip-rows", type=int, default=0, metavar="N", help="lines above the header")
    add("--encoding", default="utf-8", help="default: utf-8")
    add("--sheet", metavar="NAME", help="the sheet of a workbook that has several")

    add = parser.add_argument_group(
        "columns", "Repeat --variable, --exclude, --covariate or --categorical to name several."
    ).add_argument
    add("--site", metavar="COLUMN", help="default: the column named site, if there is one")
    add("--time", metavar="COLUMN", help="default: the column named time, or else row order")
    add("--visit", metavar="COLUMN", help="tells apart repeat visits to one site at one time")
    add("--variable", dest="variables", **repeated, help="default: all the others")
    add("--exclude", **repeated, help="a column to leave out")
    add("--covariate", dest="covariates", **repeated, help="binary, continuous or categorical")
    add("--categorical", **repeated, help="a covariate whose numbers are categories")
    add("--covariate-file", type=Path, metavar="FILE", help="covariates by site, time or both")

    add = parser.add_argument_group("values and times").add_argument
    add(
        "--threshold", type=_number_or_text, help="the least presence: an amount, or a share as 1%%"
    )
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
        type=_detection,
        action="append",
        metavar="[NAME=]P",
        help="the chance that a visit finds what is present; may be repeated",
    )
    add("--step", type=_number_or_text, help="a number, a period such as Y or 3M, or 'survey'")
    add("--date-format", metavar="FORMAT", help="such as %%d/%%m/%%Y")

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


def _number_or_text(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _detection(text: str) -> tuple[str, float | str]:
    name, _, chance = text.rpartition("=")
    return name, _number_or_text(chance)


def input_files(args: argparse.Namespace) -> list[Path]:
    return [path for path in (args.file, args.metadata, args.covariate_file) if path is not None]


def read(args: argparse.Namespace) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The survey as a wide table, and the arguments that an estimator takes with it."""
    _check_together(args)
    options = {name: getattr(args, name) for name in _SURVEY_ARGUMENTS}
    options["detection"] = _known_detection(args.detection)

    from pgmpy_ldbn.data.columns import Columns
    from pgmpy_ldbn.data.files import read_table
    from pgmpy_ldbn.data.joins import join_covariates
    from pgmpy_ldbn.data.reshape import from_long, from_samples

    table = read_table(args.file, **{name: getattr(args, name) for name in _FILE_ARGUMENTS})
    keys = {"site": args.site, "time": args.time}
    covariates = list(dict.fromkeys([*(args.covariates or ()), *(args.categorical or ())]))
    joined = []
    if args.covariate_file:
        second = _second_table(args.covariate_file, args.encoding)
        offered = Columns(second)
        joined = [name for name in covariates if name in offered]
        if not joined:
            raise ValueError(
                f"Name the columns of {args.covariate_file} to use with --covariate. It has: "
                f"{', '.join(map(repr, second.columns))}."
            )
    if args.long:
        own = [name for name in covariates if name not in joined]
        table = from_long(
            table,
            args.long,
            args.value,
            unlisted=args.unlisted,
            visit=args.visit,
            covariates=own,
            **keys,
        )
    elif args.metadata:
        # --exclude may name a column of the file, or a species.
        columns, excluded = Columns(table), args.exclude or ()
        options["exclude"] = [name for name in excluded if name not in columns]
        metadata = _second_table(args.metadata, args.encoding)
        unwanted = [name for name in excluded if name in columns]
        table = from_samples(table, metadata, sample=args.sample, exclude=unwanted)
    if joined:
        table = join_covariates(
            table, second, joined, date_format=args.date_format, decimal=args.decimal, **keys
        )
    return table, options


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


def _second_table(path: Path, encoding: str) -> pd.DataFrame:
    from pgmpy_ldbn.data.files import read_table

    try:
        return read_table(path, encoding=encoding)
    except ValueError as error:
        raise ValueError(
            f"{error} Only --encoding applies to this file: save it as a single plain table."
        ) from None


def with_option_names(message: str) -> str:
    """The library's messages name Python's arguments; here the remedy is an option."""
    keywords = rf"(?<![\w'-])({'|'.join(_OPTION_OF)})=(\w|')?"
    return re.sub(keywords, lambda m: f"{_OPTION_OF[m[1]]} {m[2] or ''}".strip(), message)
