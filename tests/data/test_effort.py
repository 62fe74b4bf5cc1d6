from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pgmpy_ldbn import LabeledDBN, LabeledDBNEstimator, MITEstimator, from_long
from pgmpy_ldbn.data.frames import blank_survey, read_survey


def table(nights, **columns):
    return pd.DataFrame({"time": [1, 2, 3, 5], "vole": [1, 0, 0, 1], "nights": nights} | columns)


def read(data, **options):
    return LabeledDBNEstimator(data, effort="nights", **options).survey


def test_effort_is_a_centred_log_and_follows_its_row():
    survey = read(table([2, None, 8, 32])[::-1])
    expected = np.log([1 / 4, 1, 1, 4])
    assert (survey.variables, survey.measures, survey.layout.effort) == (("vole",), (), "nights")
    assert survey.layout.mean_log_effort == pytest.approx(np.log(8))
    assert survey.effort == pytest.approx(expected, abs=1e-6)
    merged = survey.take(survey.step > 1).merged(survey.take(survey.step <= 1))
    assert merged.effort.tolist() == survey.effort.tolist()
    bridged = read(table([1, 1, 16, 1])).bridged()
    assert bridged.effort == pytest.approx(np.log([0.5, 0.5, 8, 1, 0.5]))
    assert survey.effort.dtype == bridged.effort.dtype == merged.effort.dtype == np.float32


def test_later_tables_use_the_learned_mean_and_may_lack_the_column():
    layout = read(table([2, "?", 8, 32]), na_values="?").layout
    later = read_survey(table([16] * 4), layout)
    assert (later.effort, later.layout) == (pytest.approx(np.log([2] * 4)), layout)
    for data in table(None), table(1).drop(columns="nights"):
        assert read_survey(data, layout).effort.tolist() == [0] * 4
    assert blank_survey(layout).effort.tolist() == [0]


def test_it_is_zero_if_equal_undeclared_or_not_saved():
    saved = LabeledDBN.load(next(Path(__file__).parents[1].rglob("v2.json"))).posterior_.survey
    assert (saved.layout.effort, saved.stations) == (None, ())
    undeclared = LabeledDBNEstimator(table(3), exclude=["nights"]).survey
    for survey in saved, undeclared, read(table(0.1)[:3]):
        assert survey.effort.tolist() == [0] * len(survey)


def test_it_is_no_part_of_a_samples_total():
    survey = read(table(1000, vole=[6, 4, 6, 4], shrew=5), threshold="50%")
    assert survey.select(("vole",)).states.ravel().tolist() == [1, 0, 1, 0]


def test_repeat_visits_add_up():
    data = pd.DataFrame(
        {
            "time": [1, 1, 2, 2, 2, 3, 3],
            "visit": [1, 2, 1, 2, 3, 1, 2],
            "vole": [1, 0, 0, 0, None, 1, 1],
            "nights": [3, 5, 2, 0, 9, 1, None],
        }
    )
    survey = read(data, visit="visit")
    assert survey.effort == pytest.approx(np.log([2, 0.5, 1]))
    assert survey.misses.ravel().tolist() == [1, 1, 0]


def test_no_effort_is_no_survey():
    survey = read(table([2, 8, 0, 4]))
    assert survey.step.tolist() == [0, 1, 4]
    assert survey.effort == pytest.approx(np.log([0.5, 2, 1]), abs=1e-6)


def test_a_long_table_gives_each_visits_effort_once():
    records = pd.DataFrame({"time": [1, 1, 2], "species": list("aba"), "nights": [2, 2, 8]})
    wide = from_long(records, "species", None, unlisted="absent", effort="nights")
    assert read(wide).effort == pytest.approx(np.log([0.5, 2]))


@pytest.mark.parametrize("cell", [-1, np.inf, "lots", "yes", "no"])
def test_other_values_are_refused(cell):
    with pytest.raises(ValueError, match=rf"'nights' has the value '?{cell}'? in row 1.*positive"):
        read(table([1, cell, 1, 1]))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (table([1, 1, 1, 0]), "value 0 in row 3.*records a presence. Correct"),
        (table(None), "effort of no survey"),
        (table(["1.250", "3", "4", "5"]), "decimal="),
        (table(1).drop(columns="nights"), "no column 'nights' to use as effort"),
    ],
)
def test_errors_give_the_remedy(data, message):
    with pytest.raises(ValueError, match=message):
        read(data)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"effort": "nights"}, "cannot use the effort in 'nights'"),
        ({"period": 4, "exclude": ["nights"]}, "has no seasons"),
    ],
)
def test_the_baselines_refuse_what_they_cannot_use(options, message):
    with pytest.raises(ValueError, match=message):
        LabeledDBNEstimator(table(2), **options).estimate("published", show_progress=False)
    with pytest.raises(ValueError, match=message):
        MITEstimator(table(2), **options).estimate(show_progress=False)


def test_the_published_fit_refuses_it_too():
    data = table([1, 2, 3, 4])
    model = LabeledDBN(variables=["vole"], parameters={"epsilon": 0.1})
    model.layout = read(data).layout
    with pytest.raises(ValueError, match="cannot use the effort in 'nights'"):
        model.fit(data)
