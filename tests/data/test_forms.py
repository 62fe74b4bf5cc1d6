import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from pgmpy_ldbn import LabeledDBN, LabeledDBNEstimator
from pgmpy_ldbn.data.frames import read_survey
from pgmpy_ldbn.data.reshaping.containers import tidy
from pgmpy_ldbn.data.reshaping.records import from_long, from_samples
from pgmpy_ldbn.data.survey import BLANK, Layout, Scale

CUBES = arrays(
    float,
    array_shapes(min_dims=3, max_dims=3, max_side=4),
    elements=st.sampled_from([0, 1, np.nan]),
)


def assert_reads_as(data, cube, **layout):
    expected = np.nan_to_num(cube, nan=BLANK)
    survey = read_survey(data, Layout(step=1, **layout))
    assert survey.variables == tuple(map(str, range(cube.shape[2])))
    found = np.full(cube.shape, BLANK)
    found[survey.site, survey.step] = survey.states
    np.testing.assert_array_equal(found, expected)


@given(CUBES)
def test_every_form_holds_the_same_survey(cube):
    sites, steps, variables = cube.shape
    slices = {(i, t): cube[:, t, i] for i in range(variables) for t in range(steps)}
    frames = [pd.DataFrame(site) for site in cube]
    masked = np.ma.array(np.nan_to_num(cube), mask=np.isnan(cube))
    for data in cube, masked, list(cube), frames, dict(enumerate(frames)), pd.DataFrame(slices):
        assert_reads_as(data, cube)
    assert_reads_as(cube[0], cube[:1])

    wide = tidy(cube)
    samples = [f"s{i}" for i in range(sites * steps)]
    metadata = wide.index.to_frame(index=False).set_axis(samples).iloc[::-1]
    assert_reads_as(from_samples(wide.set_axis(samples).T, metadata), cube)


@given(CUBES)
def test_unlisted_rows_mean_what_the_user_says(cube):
    cube[:, :, 0], cube[0, 0] = 1, 1  # every survey and every species has a row
    long = tidy(cube).melt(ignore_index=False).reset_index().sample(frac=1, random_state=0)
    assert_reads_as(from_long(long.dropna(), "variable", "value", unlisted="blank"), cube)
    assert_reads_as(from_long(long[long.value != 0], "variable", "value", unlisted="absent"), cube)
    records = long[long.value == 1].drop(columns="value")
    assert_reads_as(from_long(records, "variable", None, unlisted="absent"), np.nan_to_num(cube))


LONG = pd.DataFrame(
    {"site": "x", "time": [1, 1, 2, 4], "sp": ["NA", "a", "", "a"], "n": [3, 1, 0, 2]}
)


def test_a_long_table_keeps_names_empty_surveys_gaps_and_covariates():
    data = LONG.assign(heat=[5, None, 7, 9], notes="windy")
    wide = from_long(data, "sp", "n", unlisted="absent", covariates=["heat"])
    survey = read_survey(wide, Layout(threshold=1, scales=(Scale("heat"),)))
    assert (survey.variables, survey.step.tolist()) == (("NA", "a"), [0, 1, 3])
    assert survey.states.tolist() == [[1, 1], [0, 0], [0, 1]]
    assert survey.layout.scales[0].means == (7,)
    with pytest.raises(ValueError, match=r"'NA' has the value 3.0 in site 'x', time 1"):
        read_survey(wide.drop(columns="heat"), Layout())


@pytest.mark.parametrize(
    ("data", "unlisted", "message"),
    [
        (LONG, None, "unlisted='absent'.*unlisted='blank'"),
        (LONG.assign(sp="a"), "absent", "Both row 0 and row 1 give 'a'"),
        (LONG.assign(sp=["A", "a", "", "a"]), "absent", "both 'A' and 'a'"),
        (LONG.assign(n=1), "absent", "row 2. Name its species"),
        (LONG.assign(time=[1, None, 2, 3]), "absent", "'time' has the value nan in row 1"),
        (LONG.rename(columns={"site": "plot"}), "absent", "'plot' has no role.*site="),
    ],
)
def test_bad_long_tables(data, unlisted, message):
    with pytest.raises(ValueError, match=message):
        from_long(data, "sp", "n", unlisted=unlisted)


def test_samples_must_be_in_the_metadata_once():
    counts = pd.DataFrame({"#OTU ID": ["a"], "1": [4], "2": [0], "taxonomy": "Bacteria"})
    metadata = pd.DataFrame({"id": [1, 2, 3], "time": [1, 2, 3]})
    with pytest.raises(ValueError, match=r"'taxonomy' is not in column 'id'.*exclude="):
        from_samples(counts, metadata)
    with pytest.raises(ValueError, match=r"1 in row 2. An earlier row"):
        from_samples(counts, metadata.assign(id=[1, 2, 1]), exclude=["taxonomy"])
    wide = from_samples(counts, metadata, exclude=["taxonomy"])
    assert read_survey(wide, Layout(threshold=1)).states.ravel().tolist() == [1, 0, BLANK]


@pytest.mark.parametrize(
    ("shape", "message"),
    [((2, 5001), "5,001 variables"), ((10**8, 1), "10,000,000 rows"), ((10**6, 101), "cells")],
)
def test_limits(shape, message):
    with pytest.raises(ValueError, match=message):
        read_survey(np.broadcast_to(np.int8(0), shape), Layout())


def test_a_long_table_is_measured_before_it_is_widened():
    records = pd.DataFrame({"time": range(20_000), "sp": range(20_000)})
    with pytest.raises(ValueError, match="100,000,000 cells"):
        from_long(records, "sp", None, unlisted="absent")


def test_a_model_reads_arrays_and_lists():
    parameters = {"rho_plus": 0.8, "appearance": 0.3, "survival": 0.5}
    model = LabeledDBN([("kelp", "urchin", "+")], parameters=parameters)
    frame = pd.DataFrame({"kelp": [1, 0], "urchin": [1, 1]})
    for data in frame.to_numpy(), [frame]:
        np.testing.assert_array_equal(model.predict_proba(data), model.predict_proba(frame))
    with pytest.raises(ValueError, match="last axis has length 3"):
        model.predict_proba(np.zeros((2, 3)))


def test_known_detection():
    def detection(value):
        return LabeledDBNEstimator(np.eye(2), variables=["a", "b"], detection=value).detection

    assert detection(None) == {}
    assert detection(0.7) == {"a": 0.7, "b": 0.7}
    assert detection({"b": 1}) == {"b": 1.0}
    for wrong in 0, 1.2, np.nan, "high", {"c": 0.5}:
        with pytest.raises(ValueError, match="detection="):
            detection(wrong)
