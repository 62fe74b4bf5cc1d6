import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit
from webs import chain_web, formula, random_model, survey_of

from pgmpy_ldbn.core.context.history import recall
from pgmpy_ldbn.data.frames import read_survey
from pgmpy_ldbn.data.survey import Layout


@given(st.integers(0, 10**6))
def test_forecasts_and_score_follow_the_formula(seed):
    model = random_model(seed, variables=2)
    data = survey_of(model, sites=2, steps=2, seed=seed)
    expected = np.array(
        [[formula(model, name, row) for name in model.variables] for row in data.to_dict("records")]
    )
    shuffled = data.sample(frac=1, random_state=seed)
    assert model.predict_proba(shuffled).index.equals(shuffled.index)
    assert model.predict_proba(shuffled).sort_index().to_numpy() == pytest.approx(expected)
    fit = np.where(data[model.variables][1::2], expected[::2], 1 - expected[::2])
    assert model.score(shuffled) == pytest.approx(np.log(fit).sum())


def test_a_gap_is_two_steps():
    model = chain_web().do({"kelp": 1, "urchin": 0, "otter": 0})
    data = pd.DataFrame({"time": [0, 1, 3], "crab": [1, 1, 0], "kelp": 1, "urchin": 0, "otter": 0})
    assert model.score(data) == pytest.approx(np.log(0.7 * (0.7 * 0.3 + 0.3 * 0.6)))


def test_a_blank_row_means_the_same_as_no_row(learned, survey):
    lost = np.random.default_rng(0).random(len(survey)) < 0.3
    blank = survey.astype(float)
    blank.loc[lost, blank.columns[2:]] = np.nan
    absent = survey[~lost]
    assert learned.score(blank) == pytest.approx(learned.score(absent))
    pd.testing.assert_frame_equal(
        learned.predict_proba(blank)[~lost], learned.predict_proba(absent)
    )


def test_no_later_row_is_read(learned, survey):
    early = survey[survey.time < 10]
    whole = learned.predict_proba(survey)
    pd.testing.assert_frame_equal(learned.predict_proba(early), whole.loc[early.index])


def test_the_learned_step_is_kept_for_sparser_tables(learned, survey):
    sparse = survey[survey.time % 2 == 0]
    assert learned.score(sparse) != pytest.approx(
        learned.score(sparse.assign(time=sparse.time // 2))
    )


def test_history_matches_its_definition():
    data = survey_of(chain_web(), sites=3, steps=8).sample(frac=0.8, random_state=0)
    survey = read_survey(data, Layout(step=1))
    features = recall(survey, np.full(4, 0.3)).features[:, 0]
    x, site, step = survey.states[:, 0], survey.site, survey.step
    for row in range(len(survey)):
        age, here = step[row] - step, site == site[row]
        weights = [
            (here * (age > 0) * 0.5 ** (age / 2), 1),
            (here * (age > 0) * 0.5 ** (age / 12), 1),
            (~here * (age == 0), 2),
            ((age > 0) * 0.5 ** (age / 4), 2),
        ]
        shares = np.array([(w @ x + prior * 0.3) / (w.sum() + prior) for w, prior in weights])
        expected = logit(0.02 + 0.96 * shares) - logit(0.02 + 0.96 * 0.3)
        assert features[:, row] == pytest.approx(expected, abs=1e-5)


def test_a_time_column_under_another_name_is_not_ignored():
    data = survey_of(chain_web(), 4, 10)
    renamed = data.rename(columns={"site": "plot", "time": "year"}).sample(frac=1, random_state=0)
    with pytest.raises(ValueError, match=r"'plot', 'year'.*set_layout"):
        chain_web().score(renamed)
    assert chain_web().set_layout("plot", "year").score(renamed) == chain_web().score(data)
