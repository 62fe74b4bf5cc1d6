import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pgmpy_ldbn.data.frames import read_survey
from pgmpy_ldbn.data.reshaping.joins import join_covariates
from pgmpy_ldbn.data.survey import BLANK, CATEGORICAL, Layout, Scale

PLOTS = pd.DataFrame(
    {
        "kelp": 1,
        "heat": [10, 14, None, 12],
        "plot": ["control", "Fenced", "fenced ", None],
        "reserve": ["no", "yes", "", "yes"],
    }
)


def read(data, *names, **layout):
    return read_survey(pd.DataFrame(data), Layout(scales=tuple(map(Scale, names)), **layout))


def test_each_covariate_is_read_by_its_kind():
    survey = read(PLOTS, "heat", "plot", "reserve")
    assert survey.covariates == ("reserve",)
    assert survey.conditions.ravel().tolist() == [0, 1, BLANK, 1]
    assert survey.measures == ("heat", "plot=control", "plot=fenced")
    assert survey.measurements.dtype == np.float32
    expected = [
        [-(1.5**0.5), 1.5**0.5, 0, 0],
        [2 / 3, -1 / 3, -1 / 3, 0],
        [-2 / 3, 1 / 3, 1 / 3, 0],
    ]
    np.testing.assert_allclose(survey.measurements.T, expected, atol=1e-6)
    assert json.loads(json.dumps(asdict(survey.layout)))["scales"][0]["means"] == [12]


@given(st.lists(st.integers(0, 3), min_size=1))
def test_another_table_is_read_on_the_same_scale(rows):
    survey = read(PLOTS, "heat", "plot", "reserve")
    again = read_survey(PLOTS.iloc[rows], survey.layout)
    assert again.layout == survey.layout
    np.testing.assert_array_equal(again.measurements, survey.measurements[rows])


def test_an_unseen_category_is_named():
    with pytest.raises(ValueError, match=r"'burnt' in row 0.*'control', 'fenced'"):
        read_survey(PLOTS.assign(plot="burnt"), read(PLOTS[["kelp", "plot"]], "plot").layout)


def test_numbers_are_categories_only_if_declared():
    data = pd.DataFrame({"kelp": 1, "soil": [1, 2, 3]})
    assert read(data, "soil").measures == ("soil",)
    categories = ("soil=1", "soil=2", "soil=3")
    assert read(data.astype({"soil": "category"}), "soil").measures == categories
    assert read_survey(data, Layout(scales=(Scale("soil", CATEGORICAL),))).measures == categories


def test_a_typeset_minus_is_a_minus():
    survey = read({"kelp": 1, "heat": ["\N{MINUS SIGN}3,5", "0,5"]}, "heat")
    assert survey.layout.scales[0].means == (-1.5,)


def test_a_constant_measures_nothing():
    assert not read({"kelp": 1, "heat": [0.1] * 3}, "heat").measurements.round(9).any()


def test_visits_share_one_covariate_value():
    data = {"time": [1, 1, 2], "visit": [1, 2, 1], "a": 1, "heat": [2, 4, 7], "z": [1, None, 0]}
    survey = read(data, "heat", "z", visit="visit")
    assert survey.layout.scales[0].means == (5,)
    assert survey.conditions.ravel().tolist() == [1, 0]
    with pytest.raises(ValueError, match="'z' is 1 in row 0 but 0 in row 1"):
        read(data | {"z": [1, 0, 0]}, "heat", "z", visit="visit")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["12.5", "l3"], "'l3' in row 1.*categorical="),
        ([2.5, np.inf], "inf in row 1"),
        ([f"plot {i}" for i in range(101)], "101 categories"),
    ],
)
def test_bad_covariates(values, message):
    with pytest.raises(ValueError, match=message):
        read({"kelp": 1, "z": values}, "z")


SURVEY = pd.DataFrame({"Plot": [1, 1, 2, None], "time": [2020, 2021, 2020, None], "kelp": 1})


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ({"plot": ["2", "1", ""], "z": [7, 5, None]}, [5, 5, 7]),
        ({"Time": ["2021.0", "2020"], "z": [7, 5]}, [5, 7, 5]),
        ({"site": [2, 1, 1, 3], "time": [2020, 2021, 2020, 2020], "z": [7, 6, 5, 9]}, [5, 6, 7]),
    ],
)
def test_covariates_are_joined_by_site_time_or_both(table, expected):
    joined = join_covariates(SURVEY, pd.DataFrame(table), ["z"], site="Plot")
    np.testing.assert_array_equal(joined.z, [*expected, np.nan])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"plot": [1], "z": 5}, "no row for site 2"),
        ({"plot": [1, 2, 1], "z": 5}, "both row 0 and row 2 are for site 1"),
        ({"place": [1], "z": 5}, "no site or time column"),
    ],
)
def test_a_join_leaves_nothing_in_doubt(table, message):
    with pytest.raises(ValueError, match=message):
        join_covariates(SURVEY, pd.DataFrame(table), ["z"], site="Plot")
