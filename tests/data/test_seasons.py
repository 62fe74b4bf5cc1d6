import numpy as np
import pandas as pd
import pytest

from pgmpy_ldbn import LabeledDBNEstimator


def period_of(times, **options):
    data = pd.DataFrame({"time": times, "kelp": [0, 1, 1, 0]})
    return LabeledDBNEstimator(data, **options).survey.period


def dates(freq):
    return pd.date_range("2020-01-01", periods=4, freq=freq)


@pytest.mark.parametrize(
    ("freq", "step", "period"),
    [
        ("MS", None, 12),
        ("MS", "M", 12),
        ("QS", None, 4),
        ("QS", "Q", 4),
        ("6MS", None, 2),
        ("W", None, 52.1775),
        ("W", "W-MON", 52.1775),
        ("10D", "10D", 36.52425),
        ("D", None, 365.2425),
        ("D", "24h", 365.2425),
        ("6h", None, 4),
        ("30min", "30min", 48),
        ("18h", None, None),
        ("7MS", None, None),
        ("YS", None, None),
        ("YS", "Y", None),
        ("MS", "survey", None),
    ],
)
def test_dates_give_the_period(freq, step, period):
    assert period_of(dates(freq), step=step) == (period and pytest.approx(period))


def test_numbers_give_none():
    assert period_of(range(4)) is None
    assert period_of(range(4), period=12) == 12


@pytest.mark.parametrize("given", [2, 6.5, np.int64(6), 0, False])
def test_the_users_period_wins(given):
    period = period_of(dates("MS"), period=given)
    assert (period, type(period)) == (given, float)


@pytest.mark.parametrize("given", [1, 1.9, -12, True, np.inf, np.nan, "12", "Y", [12]])
def test_other_periods_are_refused(given):
    with pytest.raises(ValueError, match="at least 2, as in period=12"):
        period_of(range(4), period=given)
