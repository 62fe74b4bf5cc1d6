"""Times as whole steps."""

import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn.data.parsing.names import blanks, name_codes
from pgmpy_ldbn.data.parsing.numerals import numbers, refuse_numbers
from pgmpy_ldbn.data.refusals import shown, where

EACH_SURVEY = "survey"
_TOLERANCE = 1e-3  # of a step, so that times rounded in a spreadsheet still line up


def parse_times(column: pd.Series, date_format: str | None, decimal: str | None) -> pd.Series:
    """The column as numbers or as dates."""
    blank = blanks(column)
    if blank.any():
        raise ValueError(
            f"Column {column.name!r} is blank in {where(column, int(blank.argmax()))}, which has "
            "observations. Give that row a time, or remove it."
        )
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if pd.api.types.is_datetime64_any_dtype(column):
        return column.dt.tz_localize(None)
    if pd.api.types.is_timedelta64_dtype(column):
        return column / pd.Timedelta(days=1)
    codes, names = name_codes(column)
    text = pd.Series(names, dtype=str)
    if date_format is not None:
        parsed = _read(text, date_format)
        remedy = f"It does not fit date_format={date_format!r}."
    else:
        parsed = _numbers_or_dates(text, column.name, decimal)
        remedy = (
            "Times must all be numbers, or all dates in one spelling such as 2024-03-31. Give "
            "another spelling as in date_format='%d/%m/%y'."
        )
    times = pd.Series(parsed.to_numpy()[codes], column.index, name=column.name)
    refuse_numbers(column, times.isna().to_numpy(), remedy)
    return times


def _numbers_or_dates(text: pd.Series, name: object, decimal: str | None) -> pd.Series:
    if text.str.fullmatch(r"\d{4}-?Q[1-4]").all():
        return pd.Series(pd.PeriodIndex(text, freq="Q").to_timestamp())
    # As numbers, 202312 and 202401 would be 89 steps apart.
    for day, spelling in ("", "%Y%m"), (r"[0-3]\d", "%Y%m%d"):
        if text.str.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])" + day).all():
            return _read(text, spelling)
    values = pd.Series(numbers(text, decimal))
    finite = np.isfinite(values)
    if text.str.fullmatch(r"-?\d{16,19}").all():  # too many digits for a float
        return pd.to_numeric(text)
    return values.where(finite) if finite.any() else _dates(text, name)


def _dates(text: pd.Series, name: object) -> pd.Series:
    """The reading that fits most dates, which must be the only one."""
    spellings = {"ISO8601"}
    if not text.iloc[0][:4].isdigit() or pd.isna(_read(text[:1], "ISO8601").iloc[0]):
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            guesses = (guess_datetime_format(text.iloc[0], first) for first in (False, True))
            spellings |= {guess for guess in guesses if guess and not guess.startswith("%Y-%d")}
    readings = sorted((_read(text, s) for s in spellings), key=lambda dates: dates.isna().sum())
    best, *others = readings
    for other in others:
        if other.notna().all() and not other.equals(best):
            raise ValueError(
                f"The dates in column {name!r}, such as {text[other != best].iloc[0]!r}, can be "
                "read with the day or the month first. Write them as year-month-day, or give "
                "their spelling as in date_format='%d/%m/%Y'."
            )
    return best


def _read(text: pd.Series, spelling: str) -> pd.Series:
    return pd.to_datetime(text, format=spelling, errors="coerce", utc=True).dt.tz_localize(None)


def count_steps(
    times: pd.Series, site: Ints, step: float | str | None
) -> tuple[Ints, float | str | None, float | None]:
    """[row]: whole steps since the earliest time; the step; and that time in steps, if it has any.

    Rows come sorted by site and time. The step is inferred only if the shortest interval within a
    site is also the commonest, and every other one is a multiple of it.
    """
    follows = np.diff(site, prepend=-1) == 0
    if step == EACH_SURVEY:
        return times.groupby(site).rank(method="dense").to_numpy(np.int64) - 1, step, None
    ticks, unit, size = _ticks(times, step)
    earliest, ticks = ticks.min().item(), (ticks - ticks.min()).astype(float)
    intervals = np.diff(ticks, prepend=0)
    moves = follows & (intervals > 0)
    if not moves.any() and size is None:
        return np.unique(ticks, return_inverse=True)[1], None, None
    inferred = size is None
    if size is None:
        size = float(np.median(intervals[moves & (intervals < 1.01 * intervals[moves].min())]))
    spans = np.where(moves, intervals / size, 0)
    whole = np.round(spans).astype(np.int64)
    uneven = moves & ~_are_whole(spans)
    if inferred and not uneven.any():
        lengths, counts = np.unique(whole[moves], return_counts=True)
        uneven = moves & (whole == 1) & (lengths[counts.argmax()] > 1)
    if uneven.any():
        fitting = _fitting_step(times, follows)
        raise ValueError(_uneven_message(times, np.flatnonzero(uneven), step, fitting))
    first = np.flatnonzero(~follows)[site]
    since_first = whole.cumsum() - whole.cumsum()[first]
    delay = np.floor(ticks[first] / size + _TOLERANCE).astype(np.int64)
    exact = abs(earliest) > 2**53 and size >= 1
    start = earliest // round(size) if exact else earliest / size
    return since_first + delay, f"{size:.0f}{unit}" if unit else size, start


def _ticks(times: pd.Series, step: float | str | None) -> tuple[np.ndarray, str, float | None]:
    """Times as numbers, their calendar unit if they are dates, and the step in that unit."""
    if not pd.api.types.is_datetime64_any_dtype(times):
        if isinstance(step, str) or (step is not None and not 0 < step < np.inf):
            raise ValueError(
                f"The times are numbers, so step must be a positive number or {EACH_SURVEY!r}; "
                f"got {step!r}."
            )
        return times.to_numpy(), "", step
    if step is None:
        monthly = times.dt.day.nunique() == 1 or times.dt.is_month_end.all()
        daily = times.dt.time.nunique() == 1
        unit, size = "M" if monthly and daily else "D" if daily else "s", None
    else:
        try:
            period = pd.Period("2000-01-01", freq=str(step)).freq
        except ValueError:
            raise ValueError(
                "The times are dates, so step must be a period such as 'Y', '3M', 'W' or '10D', "
                f"or {EACH_SURVEY!r}; got {step!r}."
            ) from None
        unit, size = str(step).lstrip("0123456789"), period.n
    return times.dt.to_period(unit).array.asi8.astype(float), unit, size


def _are_whole(spans: Floats) -> Bools:
    """Whether each is one step or several."""
    whole = np.round(spans)
    return np.asarray((whole > 0) & (abs(spans - whole) <= _TOLERANCE * whole))


def _fitting_step(times: pd.Series, follows: Bools) -> str | None:
    """A step, as it is typed, that keeps the surveys apart and makes some of them consecutive."""
    moves = (follows & (times != times.shift()).to_numpy())[1:]
    if pd.api.types.is_datetime64_any_dtype(times):
        fits = (unit for unit in "YMWD" if np.diff(_ticks(times, unit)[0])[moves].min() == 1)
        return next(map(repr, fits), None)
    intervals = np.diff(times.to_numpy(float))[moves]
    steps = intervals / intervals.min()
    # A step that turns most intervals into gaps would throw the survey away.
    return f"{intervals.min():g}" if _are_whole(steps).all() and np.median(steps) < 3.5 else None


def _uneven_message(
    times: pd.Series, rows: Ints, step: float | str | None, fitting: str | None
) -> str:
    def plain(row: int) -> str:
        return shown(times, row).removesuffix(" 00:00:00").removesuffix(".0")

    pairs = dict.fromkeys(f"{plain(row - 1)} to {plain(row)}" for row in rows[:50])
    problem = "are not evenly spaced" if step is None else f"are not whole steps of {step} apart"
    remedy = (
        f"Give the length of a step, so that skipped steps count as missing (step={fitting})"
        if fitting
        else "Correct or round the times"
    )
    return (
        f"The times in column {times.name!r} {problem}: {', '.join(list(pairs)[:3])}. {remedy}, "
        f"or take each survey as one step (step={EACH_SURVEY!r})."
    )
