"""Tables to and from files."""

import csv
import os
from collections.abc import Iterable
from itertools import islice
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from python_calamine import CalamineError

from pgmpy_ldbn._arrays import Ints
from pgmpy_ldbn.data import limits
from pgmpy_ldbn.data.refusals import LINE

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_SPACES = r"\s+"
_TITLE_HINT = "If the header is not the first line, pass skip_rows=."
_HEADER_HINT = "If the header is not the first line, pass skip_rows=; to set the separator, sep=."


def read_table(
    path: str | PathLike[str],
    *,
    sep: str | None = None,
    skip_rows: int = 0,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a text, Excel or Parquet file, ready for `LabeledDBNEstimator`.

    Cells stay as typed, so a site or a species named `NA` keeps its name. The index is the line
    number, which errors then quote; a Parquet file keeps its own.

    Parameters
    ----------
    path : str or path
        Its suffix tells Excel and Parquet from text.
    sep : str, optional
        One character. By default the header's comma, tab, semicolon or bar, or else runs of spaces.
    skip_rows : int
        Lines above the header.
    encoding : str
    sheet : str, optional
        Its name, if several sheets of a workbook have content.
    """
    path = Path(path)
    if skip_rows < 0:
        raise ValueError(f"Give skip_rows= a number of lines, 0 or more; got {skip_rows}.")
    if path.suffix.lower() in (".parquet", ".pq"):
        return _read_parquet(path)
    if path.suffix.lower() in _WORKBOOKS:
        return _under_header(_sheet_cells(path, sheet).iloc[skip_rows:], path, _TITLE_HINT)
    try:
        cells = _text_cells(path, sep, skip_rows, "utf-8-sig" if encoding == "utf-8" else encoding)
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"{path} is not {encoding} text ({error}). Save it as CSV UTF-8, or pass encoding=, "
            "such as cp1252 or utf-16."
        ) from None
    except (pd.errors.ParserError, csv.Error) as error:
        raise ValueError(f"{path} is not a table: {str(error).strip()}. {_HEADER_HINT}") from None
    return _under_header(cells, path, _HEADER_HINT)


def _read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow import ArrowInvalid, parquet  # slow to import, and seldom needed

    try:
        shape = parquet.read_metadata(path)
    except ArrowInvalid as error:
        raise ValueError(f"{path} is not a Parquet file: {error}") from None
    limits.check_size(shape.num_rows, shape.num_columns)
    return pd.read_parquet(path)


def _sheet_cells(path: Path, sheet: str | None) -> pd.DataFrame:
    try:
        with pd.ExcelFile(path, engine="calamine") as book:
            names = book.sheet_names
            sheets = [
                pd.read_excel(book, name, header=None, dtype=object, na_filter=False)
                for name in names
                if sheet in (None, name)
            ]
    except CalamineError as error:
        raise ValueError(f"{path} is not a workbook ({error}). Save it again, or as CSV.") from None
    sheets = [cells for cells in sheets if not cells.empty]
    if len(sheets) != 1:
        raise ValueError(
            f"{path} has the sheets {', '.join(map(repr, names))}. Name one that holds the table "
            "with sheet=."
        )
    limits.check_size(*sheets[0].shape)
    return sheets[0].set_axis(sheets[0].index + 1)


def _text_cells(path: Path, sep: str | None, skip_rows: int, encoding: str) -> pd.DataFrame:
    """Every cell as text, by line number."""
    with path.open(encoding=encoding) as file:
        filled = (pair for pair in enumerate(file) if pair[0] >= skip_rows and pair[1].strip())
        start, header = next(filled, (0, ""))
        if not header:
            raise ValueError(f"{path} is empty.")
        sep = sep or _separator(header)
        file.seek(0)
        widths = _count_cells(islice(file, start, None), sep)
        # In a single column, an empty line is a blank cell.
        kept = (widths > 0) | (widths[0] == 1)
        ragged = (widths > 0) & (widths != widths[0])
        if ragged.any():
            raise ValueError(
                f"{path}: line {start + 1 + ragged.argmax()} has {widths[ragged][0]} cells, but "
                f"line {start + 1} has {widths[0]}. Give every line a cell for each column. "
                + _HEADER_HINT
            )
        file.seek(0)
        for _ in range(start):  # pandas' skiprows would parse the quotes in a title
            file.readline()
        cells = pd.read_csv(
            file,
            sep=sep,
            header=None,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=sep != " ",
        )
    return cells.set_axis(cells.index + start + 1)[kept]


def _separator(header: str) -> str:
    try:
        return csv.Sniffer().sniff(header, ",\t;|").delimiter
    except csv.Error:
        return _SPACES


def _count_cells(lines: Iterable[str], sep: str) -> Ints:
    """[line]: its cells. pandas would pad a short line in silence, and load a table of any size."""
    if sep == _SPACES:
        lines, sep, skip_spaces = (line.strip().replace("\t", " ") for line in lines), " ", True
    elif len(sep) == 1:
        lines, skip_spaces = (line if sep in line else line.strip() for line in lines), sep != " "
    else:
        raise ValueError(f"Give sep= one character; got {sep!r}.")
    widths = map(len, csv.reader(lines, delimiter=sep, skipinitialspace=skip_spaces))
    columns = next(widths)
    one_too_many = min(limits.MAX_ROWS, limits.MAX_CELLS // columns) + 1
    below = np.fromiter(islice(widths, one_too_many), np.int32)
    limits.check_size(len(below), columns)
    return np.append(columns, below)


def _under_header(cells: pd.DataFrame, path: Path, hint: str) -> pd.DataFrame:
    """The first line with content names the columns. Columns with nothing in them are dropped."""
    grid = cells.to_numpy()
    top = next((i for i, row in enumerate(grid) if (row != "").any()), None)
    if top is None:
        raise ValueError(f"{path} is empty.")
    names = [str(cell).strip() for cell in grid[top]]
    used = [i for i, name in enumerate(names) if name or (grid[top:, i] != "").any()]
    # R and pandas write row labels under an empty corner.
    names[used[0]] = names[used[0]] or "Unnamed: 0"
    for i in used:
        if not names[i]:
            raise ValueError(
                f"{path}: column {i + 1} has no name in line {cells.index[top]}. Name it or "
                f"remove it. {hint}"
            )
    lines = cells.index[top + 1 :].rename(LINE)
    body = grid[top + 1 :] if len(used) == len(names) else grid[top + 1 :, used]
    return pd.DataFrame(body, lines, [names[i] for i in used], dtype=object, copy=False)


def write_atomically(path: Path, text: str) -> None:
    """Leave either the old file or the whole new one."""
    if not path.parent.is_dir():
        raise FileNotFoundError(f"The folder {path.parent} does not exist.")
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        partial.write_text(text, encoding="utf-8")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
