import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pgmpy_ldbn.data.frames import read_survey
from pgmpy_ldbn.data.survey import BLANK, Layout


def read(data, **layout):
    return read_survey(pd.DataFrame(data), Layout(**layout))


def transitions(survey):
    return {(survey.sites[survey.site[r]], int(survey.step[r])) for r in survey.starts}


@given(st.sets(st.tuples(st.sampled_from("abc"), st.integers(0, 8)), min_size=1), st.randoms())
def test_transitions_are_the_pairs_one_step_apart_in_one_site(visits, random):
    rows = sorted(visits)
    random.shuffle(rows)
    frame = pd.DataFrame(rows, columns=["site", "time"]).assign(kelp=1)
    first = frame.time.min()
    expected = {(site, t - first) for site, t in visits if (site, t + 1) in visits}
    assert transitions(read(frame, step=1)) == expected


def test_site_and_time_are_found_in_any_case_and_in_the_index():
    frame = pd.DataFrame({"SITE": [1, 1, 2], " Time": [1, 2, 3], "kelp": [1, 0, 1]})
    for survey in read(frame), read(frame.set_index("SITE")):
        assert survey.variables == ("kelp",)
        assert transitions(survey) == {("1", 0)}


def test_names_that_look_the_same_are_one_site():
    assert read({"site": ["Île Sud", "I\u0302le\xa0Sud "], "kelp": 1}).sites == ("Île Sud",)


def test_a_name_keeps_its_symbols():
    assert read({"site": ["4 m²", "№ 2"], "kelp": 1}).sites == ("4 m²", "№ 2")


def test_without_site_or_time_the_rows_are_consecutive():
    assert transitions(read({"kelp": [1, 0, 1]})) == {("", 0), ("", 1)}


@pytest.mark.parametrize(
    "column",
    [
        [1, np.nan, 0],
        [True, None, False],
        ["1", "", "0"],
        ["TRUE", "NA", " false "],
        ["1.0", " ", "0,0"],
        ["Yes", "n/a", "NO"],
        ["present", None, "Absent"],
        pd.array([1, pd.NA, 0], "Int8"),
        pd.Categorical([1, None, 0]),
    ],
)
def test_a_blank_is_never_absent(column):
    assert read({"kelp": column}).states.ravel().tolist() == [1, BLANK, 0]


@pytest.mark.parametrize("value", [2, 0.5, -1, "many", np.inf])
def test_other_values_are_named_with_their_column_and_row(value):
    frame = pd.DataFrame({"kelp": [1, value]}, index=[10, 11])
    with pytest.raises(ValueError, match=rf"'kelp' has the value '?{value}'? in row 11"):
        read(frame)


@pytest.mark.parametrize(
    ("data", "layout", "message"),
    [
        ({"time": [1, 1], "a": [0, 1]}, {}, "Both row 0 and row 1 are for time 1"),
        ({"time": [1, None], "a": [0, 1]}, {}, "'time' is blank in row 1"),
        ({"site": ["x", None], "a": [0, 1]}, {}, "'site' is blank in row 1"),
        ({"time": [1, "soon"], "a": [0, 1]}, {}, "'soon' in row 1"),
        ({"kelp": [0]}, {"variables": ("kelps",)}, "no column 'kelps'.*'kelp'"),
        ({"kelp": [0], "z": [3]}, {"covariates": ("z",)}, "'z' has the value 3"),
        ({"site": ["North", "north"], "a": 1}, {}, r"'North' and 'north' \(in row 1"),
        ({"kelp": []}, {}, "no observations"),
        ({"site": [1], "Site": [1], "a": [1]}, {}, "could be the site"),
        (pd.DataFrame([[0, 1]], columns=["a", "a"]), {}, "Two columns are named 'a'"),
    ],
)
def test_bad_tables_are_refused_by_place(data, layout, message):
    with pytest.raises(ValueError, match=message):
        read(data, **layout)


@pytest.mark.parametrize(
    "times",
    [
        [2000, 2005, 2010, 2020],
        [0.1, 0.2, 0.3, 0.5],
        pd.to_datetime(["2020-01-31", "2020-02-29", "2020-03-31", "2020-05-31"]),
        pd.PeriodIndex(["2020Q3", "2020Q4", "2021Q1", "2021Q3"], freq="Q"),
        ["2020-03-01", "2020-03-08", "2020-03-15", "2020-03-29"],
        ["01/03/2020", "08/03/2020", "15/03/2020", "29/03/2020"],
        ["03/01/2020", "03/08/2020", "03/15/2020", "03/29/2020"],
        ["1 Mar 2020", "1 Mar 2021", "1 Mar 2022", "1 Mar 2024"],
        ["2020Q3", "2020Q4", "2021Q1", "2021Q3"],
        [202011, 202012, 202101, 202103],
        [20201230, 20201231, 20210101, 20210103],
        ["0,5", "1", "1,5", "2,5"],
    ],
)
def test_a_regular_step_is_inferred_and_a_gap_is_kept(times):
    assert read({"time": times, "kelp": 1}).step.tolist() == [0, 1, 2, 4]


def test_uneven_times_name_the_choices():
    data = {"time": [1, 3, 6, 7, 9], "kelp": 1}
    with pytest.raises(ValueError, match=r"not evenly spaced: 6 to 7.*step='survey'"):
        read(data)
    assert read(data, step=1).step.tolist() == [0, 2, 5, 6, 8]
    assert read(data, step="survey").step.tolist() == [0, 1, 2, 3, 4]


def test_field_dates_can_be_taken_by_year():
    data = {"time": ["2020-06-03", "2021-07-19", "2023-05-30"], "kelp": 1}
    assert read(data, step="Y").step.tolist() == [0, 1, 3]


def test_ambiguous_dates_are_refused():
    with pytest.raises(ValueError, match="day or the month first"):
        read({"time": ["01/02/2020", "01/03/2020"], "kelp": 1})


def test_only_short_gaps_are_bridged():
    survey = read({"time": [0, 1, 3, 9], "kelp": 1}, step=1).bridged(2)
    assert survey.step.tolist() == [0, 1, 2, 3, 9]
    assert survey.states.ravel().tolist() == [1, 1, BLANK, 1, 1]


def test_a_huge_gap_is_refused_before_it_is_filled():
    with pytest.raises(ValueError, match="longest gap"):
        read({"time": [0, 1, 10**12], "kelp": 1}).bridged()


def test_a_date_format_settles_the_doubt():
    data = {"time": ["01/02/20", "01/03/20", "01/05/20"], "kelp": 1}
    assert read(data, date_format="%d/%m/%y").layout.step == "1M"
    assert read(data, date_format="%m/%d/%y").layout.step == "1D"
    with pytest.raises(ValueError, match="does not fit date_format"):
        read(data, date_format="%Y")


@pytest.mark.parametrize("name", [None, "date"])
def test_an_index_of_dates_is_the_time(name):
    days = pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-04"]).rename(name)
    assert read(pd.DataFrame({"kelp": 1}, days)).step.tolist() == [0, 1, 3]


def test_an_index_that_might_be_the_time_is_not_ignored():
    frame = pd.DataFrame({"kelp": 1}, pd.Index([2000, 2001, 2003], name="year"))
    with pytest.raises(ValueError, match=r"labelled by year.*time="):
        read(frame)
    assert read(frame, time="year").step.tolist() == [0, 1, 3]
    assert read(frame, exclude=("year",)).step.tolist() == [0, 1, 2]


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from([0, 1, None])), min_size=1))
def test_visits_are_counted(visits):
    frame = pd.DataFrame(visits, columns=["time", "kelp"]).assign(visit=range(len(visits)))
    survey = read(frame, visit="visit", step=1)
    for row, time in enumerate(sorted(set(frame.time))):
        seen = [state for t, state in visits if t == time]
        assert (survey.sightings[row, 0], survey.misses[row, 0]) == (seen.count(1), seen.count(0))
        assert survey.states[row, 0] == (1 if 1 in seen else 0 if 0 in seen else BLANK)
        assert set(survey.merged_into[frame.time == time]) == {survey.origin[row]}


def test_hundreds_of_visits_do_not_overflow():
    assert read({"time": 1, "visit": range(300), "a": 1}, visit="visit").sightings.item() == 300


def test_the_dates_within_a_step_can_be_the_visits():
    data = {"date": ["2020-06-01", "2020-06-02", "2021-06-01", "2021-06-02"], "a": [0, 1, 0, 0]}
    survey = read(data, time="date", visit="date", step="Y")
    assert survey.misses.ravel().tolist() == [1, 2]
    with pytest.raises(ValueError, match=r"No two visits.*step="):
        read(data, time="date", visit="date")


def test_only_a_resolved_layout_may_miss_its_visits_and_excluded_columns():
    data = {"time": [1, 1], "visit": [1, 2], "rock": 1, "a": 1}
    layout = read(data, visit="visit", exclude=("rock",)).layout
    assert read_survey(pd.DataFrame({"time": [5], "a": [0]}), layout).misses.item() == 1
    with pytest.raises(ValueError, match="no column 'rocks'"):
        read(data, visit="visit", exclude=("rocks",))
    with pytest.raises(ValueError, match="time 1 and visit 1"):
        read(data | {"visit": 1}, visit="visit")


@pytest.mark.parametrize(("name", "role"), [("Year", "time"), ("STEP", "time"), ("Plot", "site")])
def test_a_likely_time_or_site_is_not_taken_for_a_variable(name, role):
    data = {name: [2, 3, 4], "kelp": [0, 5, 1]}
    with pytest.raises(ValueError, match=f"{role}='{name}'.*variables="):
        read(data, threshold=1)
    assert read(data, threshold=1, **{role: name}).variables == ("kelp",)
    assert name in read(data, threshold=1, variables=(name, "kelp")).variables
    assert name in read(data | {role: [1, 2, 3]}, threshold=1).variables
    assert name in read(data | {name: [0, 1, None]}, threshold=1).variables


@pytest.mark.parametrize(
    ("times", "failed", "offered"),
    [
        ([1, 3, 6, 7, 9], None, 1),
        ([1, 2, 2.5, 4], 1, 0.5),
        ([1, 2, 3.3, 4], 1, None),
        (["2001-06-13", "2002-06-20", "2003-05-30"], None, "Y"),
        (["2001-06-13", "2001-07-20", "2001-09-30"], None, "M"),
        (["2001-06-01", "2001-06-20", "2001-09-30"], None, None),
    ],
)
def test_only_a_step_that_fits_is_offered(times, failed, offered):
    data = {"time": times, "kelp": 1}
    with pytest.raises(ValueError, match="step='survey'") as error:
        read(data, step=failed)
    assert str(error.value).count("step=") == 1 + (offered is not None)
    if offered is not None:
        assert f"(step={offered!r})" in str(error.value)
        assert len(read(data, step=offered).starts)


def test_a_step_that_leaves_mostly_gaps_is_not_offered():
    with pytest.raises(ValueError, match=r"round the times, or .*step='survey'"):
        read({"time": [0, 0.75, 1, 2, 3, 4, 6], "kelp": 1})
