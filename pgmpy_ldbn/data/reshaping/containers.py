"""Whatever holds a wide survey becomes a DataFrame."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from pgmpy_ldbn.data.files import read_table
from pgmpy_ldbn.data.limits import check_size

Table: TypeAlias = pd.DataFrame | str | PathLike[str]
Data: TypeAlias = Table | np.ndarray | Sequence[Any] | Mapping[Any, Any]
POSITIONS = "pgmpy_ldbn.positions"  # in a frame's attrs: the index levels that only count


def tidy(data: Data, variables: tuple[str, ...] | None = None) -> pd.DataFrame:
    """A frame with a row per site and time. `variables` names the last axis of an array."""
    if isinstance(data, str | PathLike):
        data = read_table(data)
    if isinstance(data, pd.DataFrame):
        check_size(*data.shape)
        return _from_frame(data)
    if isinstance(data, np.ndarray):
        return _from_array(data, variables)
    if isinstance(data, list | tuple | Mapping):
        parts = data if isinstance(data, Mapping) else dict(enumerate(data))
        if parts and all(isinstance(part, pd.DataFrame | np.ndarray) for part in parts.values()):
            frames = {site: tidy(part, variables) for site, part in parts.items()}
            return _from_sites(frames, named=isinstance(data, Mapping))
    raise TypeError(
        "data must be a DataFrame, a path, an array, or a list or dict with one frame per site; "
        f"got {type(data).__name__}."
    )


def _from_frame(data: pd.DataFrame) -> pd.DataFrame:
    if not len(data.columns) or not all(isinstance(c, tuple) and len(c) == 2 for c in data.columns):
        return data
    # pgmpy's (name, slice) columns, with a row per site.
    columns = pd.MultiIndex.from_tuples(list(data.columns), names=[None, "time"])
    if columns.has_duplicates:
        raise ValueError(f"Two columns are named {columns[columns.duplicated()][0]}. Remove one.")
    wide = pd.DataFrame(data.to_numpy(), pd.RangeIndex(len(data), name="site"), columns)
    return _by_position(wide.stack("time", future_stack=True), "site", "time")


def _from_array(array: np.ndarray, variables: tuple[str, ...] | None) -> pd.DataFrame:
    if array.ndim not in (2, 3):
        raise ValueError(
            f"An array must be [time, variable] or [site, time, variable]; got shape {array.shape}."
        )
    *axes, width = array.shape
    rows = int(np.prod(axes))
    check_size(rows, width)
    names = tuple(map(str, range(width)))
    if variables is not None and not set(variables) <= set(names):
        if len(variables) != width:
            raise ValueError(
                f"The array's last axis has length {width}, but there are {len(variables)} "
                "variables. Put the variables last, or use a DataFrame with named columns."
            )
        names = variables
    index = None
    if array.ndim == 3:
        index = pd.MultiIndex.from_product([range(n) for n in axes], names=["site", "time"])
    return _by_position(pd.DataFrame(array.reshape(rows, width), index, names), "site", "time")


def _from_sites(frames: dict[Any, pd.DataFrame], named: bool) -> pd.DataFrame:
    names = {name for frame in frames.values() for name in frame.columns}
    check_size(sum(map(len, frames.values())), len(names))
    if all("site" in frame.index.names for frame in frames.values()):
        return pd.concat(frames.values())
    return _by_position(pd.concat(frames, names=["site"]), *(() if named else ("site",)))


def _by_position(frame: pd.DataFrame, *levels: str) -> pd.DataFrame:
    frame.attrs[POSITIONS] = levels
    return frame
