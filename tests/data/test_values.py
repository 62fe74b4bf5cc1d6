import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pgmpy_ldbn.data.frames import read_survey
from pgmpy_ldbn.data.survey import BLANK, Layout


def states(data, **layout):
    return read_survey(pd.DataFrame(data), Layout(**layout)).states.T.tolist()


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 50)), min_size=1), st.integers(0, 50))
def test_a_presence_reaches_the_threshold_and_is_not_zero(rows, cut):
    counts = pd.DataFrame(rows, columns=["a", "b"]) * 2
    for table in counts, counts.astype(str):
        assert states(table, threshold=cut)[0] == [2 * a >= max(cut, 1) for a, _ in rows]
        expected = [a > 0 and 100 * a >= cut * (a + b) for a, b in rows]
        assert states(table, threshold=f"{cut}%")[0] == expected
        assert states(table, threshold=f"{cut}%", variables=("a",)) == [expected]


def test_a_share_leaves_out_blanks_words_and_excluded_columns():
    data = {"a": [1, None], "b": [1, 5], "seen": ["yes", "no"], "total": 1000}
    assert states(data, threshold="50%", exclude=("total",)) == [[1, BLANK], [1, 1], [1, 0]]


def test_missing_codes_are_refused_until_they_are_listed():
    data = {"a": ["3", "-999.0", "?", "0"]}
    with pytest.raises(ValueError, match=r"'-999.0' in row 1.*na_values="):
        states(data, threshold=1)
    assert states(data, threshold=1, na_values=("-999", "?")) == [[1, BLANK, BLANK, 0]]


def test_a_comma_that_could_be_either_mark_is_refused():
    data = {"a": ["1,250", "0"]}
    with pytest.raises(ValueError, match="decimal="):
        states(data, threshold=2)
    assert states(data, threshold=2, decimal=".") == [[1, 0]]
    assert states(data, threshold=2, decimal=",") == [[0, 0]]
    assert states({"a": ["1.250", "2,5"]}, threshold=3, decimal=",") == [[1, 0]]


@pytest.mark.parametrize("whole", ["980", 980])  # as a text file and a workbook hold it
def test_so_is_a_point_unless_another_is_plainly_decimal(whole):
    with pytest.raises(ValueError, match=r"'1.250' in row 0.*decimal="):
        states({"a": ["1.250", whole]}, threshold=2)
    assert states({"a": ["1.250", whole], "b": "0.125"}, threshold=2)[0] == [0, 1]


def test_a_total_is_not_taken_for_a_variable():
    data = {"a": [6, 1], "b": [4, 9], "Total": 10}
    with pytest.raises(ValueError, match=r"'Total' looks like a total.*exclude="):
        states(data, threshold="50%")
    assert states(data, threshold="50%", exclude=("Total",)) == [[1, 0], [0, 1]]
    assert states(data, threshold=5, variables=("Total",)) == [[1, 1]]


@pytest.mark.parametrize("threshold", [-1, "many", "150%", float("nan")])
def test_bad_thresholds(threshold):
    with pytest.raises(ValueError, match="threshold=1"):
        states({"a": [1]}, threshold=threshold)


def test_a_threshold_that_erases_a_binary_table_warns():
    with pytest.warns(UserWarning, match="every 1 an absence"):
        states({"a": [0, 1]}, threshold=5)


@pytest.mark.parametrize(("cell", "is_count"), [("7", True), ("l", False), ("-999", False)])
def test_a_threshold_is_offered_only_for_an_amount(cell, is_count):
    with pytest.raises(ValueError, match="exclude=") as error:
        states({"a": ["0", cell]})
    assert ("threshold=" in str(error.value)) == is_count
    assert ("Correct the cell" in str(error.value)) != is_count
