"""Blanks, gaps and missed detections, against a sum over every way of filling them in."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from webs import random_model, survey_of


def enumerate_fills(model, data, detection):
    """Every true history, and its probability together with the observations."""
    names, initial, _ = model.as_arrays()
    seen, tables = data[names].to_numpy(), [model.get_cpds((name, 1)) for name in names]
    detection = np.array([detection if name in model.variables else 1 for name in names])
    unknown = np.isnan(seen) | ((seen == 0) & (detection < 1))
    histories = np.tile(np.nan_to_num(seen).astype(int), (2 ** unknown.sum(), 1, 1))
    histories[:, unknown] = list(product((0, 1), repeat=unknown.sum()))
    weight = np.where(histories[:, 0], initial, 1 - initial).prod(axis=1)
    for t, (i, table) in product(range(1, len(seen)), enumerate(tables)):
        parents = [histories[:, t - 1, names.index(node[0])] for node in table.variables[1:]]
        weight = weight * table.values[(histories[:, t, i], *parents)]
    found = np.where(seen == 1, detection, np.where(seen == 0, 1 - detection, 1))
    return histories, weight * np.where(histories, found, 1).prod(axis=(1, 2))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("detection", [1, 0.6])
def test_score_forecast_and_imputation(seed, detection):
    model = random_model(seed).set_parameters(detection=detection, switch_on=0.5, switch_off=0.5)
    data = survey_of(model, 1, 4, seed).astype(float)
    data.iloc[1, 2:] = data.iloc[2, 2 + seed] = np.nan
    histories, weight = enumerate_fills(model, data, detection)
    first = enumerate_fills(model, data[:1], detection)[1].sum()
    covariates = 0.5 ** data.z[1:].count()  # the score takes them as given
    assert model.score(data) == pytest.approx(np.log(weight.sum() / first / covariates))
    smoothed = np.tensordot(weight, histories, 1)[:, :3] / weight.sum()
    assert model.impute(data).to_numpy() == pytest.approx(smoothed, abs=0.02)

    data.iloc[3, 2:] = np.nan
    histories, weight = enumerate_fills(model, data, detection)
    ahead = weight @ histories[:, 3, :3] / weight.sum()
    assert model.predict_proba(data[:3]).iloc[-1].to_numpy() == pytest.approx(ahead)


def test_with_many_blanks_forecasts_stay_close():
    model = random_model(0, variables=7, covariate=False)
    data = survey_of(model, 1, 3).astype(float)
    data.iloc[1:, 2:] = np.nan
    histories, weight = enumerate_fills(model, data, 1)
    ahead = weight @ histories[:, 2] / weight.sum()
    assert model.predict_proba(data).iloc[1].to_numpy() == pytest.approx(ahead, abs=0.01)


def test_impute_keeps_what_was_seen(learned, survey):
    pd.testing.assert_frame_equal(learned.impute(survey), survey[learned.variables].astype(float))
