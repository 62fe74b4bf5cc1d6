"""How large a survey may be. Learning needs memory for each cell and each pair of variables."""

MAX_VARIABLES = 5_000
MAX_ROWS = 10_000_000
MAX_CELLS = 100_000_000
MAX_CATEGORIES = 100


def check_size(rows: int, columns: int) -> None:
    """Refuse a table from its shape, before it is built."""
    if rows > MAX_ROWS:
        raise ValueError(
            f"The table has more than the limit of {MAX_ROWS:,} rows. Use fewer sites or times."
        )
    if rows * columns > MAX_CELLS:
        raise ValueError(
            f"The table has {columns:,} columns and at least {rows:,} rows, which is over the "
            f"limit of {MAX_CELLS:,} cells. Use fewer sites, times or variables."
        )


def check_variables(count: int) -> None:
    if count > MAX_VARIABLES:
        raise ValueError(
            f"The table has {count:,} variables, and the limit is {MAX_VARIABLES:,}. Choose some "
            "with variables=, or merge or remove the rarest."
        )
