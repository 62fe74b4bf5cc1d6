"""Results as Markdown, and their place in the page."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from pgmpy_ldbn.data.files import write_atomically


class Section(NamedTuple):
    tables: list[pd.DataFrame]
    figure: Figure | None = None


def rows(heading: str, by_name: dict[str, dict]) -> pd.DataFrame:
    """A table whose whole numbers stay whole beside blanks."""
    return pd.DataFrame([{heading: name} | row for name, row in by_name.items()], dtype=object)


def as_markdown(table: pd.DataFrame) -> str:
    def cell(value: object) -> str:
        return "" if pd.isna(value) else f"{value:.2f}" if isinstance(value, float) else str(value)

    lines = [table.columns, ["---"] * table.shape[1], *table.itertuples(index=False)]
    return "\n".join(f"| {' | '.join(map(cell, line))} |" for line in lines)


def replace_section(page: Path, name: str, text: str) -> None:
    begin, end = f"<!-- begin {name} -->", f"<!-- end {name} -->"
    head, _, rest = page.read_text("utf-8").partition(begin)
    _, found, tail = rest.partition(end)
    if not found:
        raise SystemExit(f"{page} has no place for this section: add the lines {begin} and {end}.")
    write_atomically(page, f"{head}{begin}\n\n{text}\n\n{end}{tail}")
