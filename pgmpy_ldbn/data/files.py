"""Tables to and from files."""

import csv
import os
from io import StringIO
from itertools import takewhile
from os import PathLike
from pathlib import Path

import pandas as pd


def read_table(
    path: str | PathLike[str],
    *,
    sep: str | None = None,
    skip_rows: int = 0,
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """Read a survey from a text file, ready for `LabeledDBNEstimator`.

    Cells stay as typed, so a site or a species named `NA` keeps its name. The index is the line
    number, which errors then quote.

    Parameters
    ----------
    path : str or path
    sep : str, optional
        The separator. By default it is taken from the header line.
    skip_rows : int
        Lines above the header.
    encoding : str
    """
    header_hint = (
        "If the header is not the first line, pass skip_rows=; to set the separator, sep=."
    )
    try:
        text = Path(path).read_text("utf-8-sig" if encoding == "utf-8" else encoding)
        lines = text.split("\n")
        # pandas takes the separator from the first line that it reads.
        skip_rows += len(list(takewhile(lambda line: not line.strip(), lines[skip_rows:])))
        cells = pd.read_csv(
            StringIO("\n".join(lines[skip_rows:])),
            sep=sep,
            engine="python",
            header=None,
            dtype=object,
            keep_default_na=False,
            skip_blank_lines=False,
        )
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"{path} is not {encoding} text ({error}). Save it as CSV UTF-8, or pass encoding=, "
            "such as cp1252 or utf-16."
        ) from None
    except (pd.errors.ParserError, pd.errors.EmptyDataError, csv.Error) as error:
        raise ValueError(f"{path} is not a table: {str(error).strip()}. {header_hint}") from None

    cells.index = pd.RangeIndex(skip_rows + 1, skip_rows + 1 + len(cells), name="line")
    cells = cells.dropna(how="all")  # empty lines; a line of separators is a blank survey
    filled = cells.fillna("") != ""
    cells = cells.loc[filled.any(axis=1).cummax(), filled.any(axis=0)]
    if cells.empty:
        raise ValueError(f"{path} is empty.")
    header, table = cells.iloc[0].fillna("").str.strip(), cells.iloc[1:]
    if (header == "").any():
        raise ValueError(
            f"{path}: column {(header == '').idxmax() + 1} has no name in line {header.name}. "
            f"Name it or remove it. {header_hint}"
        )
    return table.set_axis(header.tolist(), axis="columns")


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write a CSV file in which no name is taken for a formula by a spreadsheet."""
    safe = table.replace(r"^([=@\t\r]|[+-](?=[\s\S]))", r"'\1", regex=True)
    write_atomically(path, safe.to_csv(index=False, float_format="%.4f", lineterminator="\n"))


def write_atomically(path: Path, text: str) -> None:
    """Leave either the old file or the whole new one."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        partial.write_text(text, encoding="utf-8")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
