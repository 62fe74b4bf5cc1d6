import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from webs import chain_web, random_model, survey_of

from pgmpy_ldbn import LabeledDBN, LabeledDBNEstimator, LabeledDBNInference, Response
from pgmpy_ldbn.model.saving import encoding, files

SAVED = Path(__file__).parent / "saved"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("saving") / "model.json"


def reloaded(model, path):
    model.save(path)
    return LabeledDBN.load(path)


@given(
    st.integers(0, 10**6),
    st.sampled_from([Response(), Response("all", "any", "or")]),
    st.booleans(),
)
def test_hand_built_models_survive(path, seed, response, held):
    model = random_model(seed, response=response).with_role("latents", [("v2", 0)])
    model.add_edge("v0", "v1", "-", "appearance", strength=0.25)
    model = model.do({"v0": 1}) if held else model
    loaded = reloaded(model, path)
    assert loaded == model
    assert loaded.get_cpds() == model.get_cpds()


@given(st.lists(st.text(min_size=1), min_size=3, max_size=3, unique=True))
def test_awkward_names_survive(path, names):
    model = LabeledDBN([(names[0], names[1], "+")], covariates={names[2]: [names[1]]})
    assert reloaded(model, path) == model


@pytest.mark.parametrize("method", ["bayesian", "published"])
def test_a_learned_model_survives_whole(path, method):
    data = survey_of(chain_web(["z"]).set_parameters(initial={"z": 0}, switch_on=0), 4, 20)
    data = data.assign(heat=np.random.default_rng(1).normal(size=80), time=data.time * 5)
    covariates = ["z", "heat"] if method == "bayesian" else ["z"]
    estimator = LabeledDBNEstimator(data, variables=chain_web().variables, covariates=covariates)
    model = estimator.estimate(method, show_progress=False)
    loaded = reloaded(model, path)
    assert loaded == model
    assert loaded.summary() == model.summary()
    assert loaded.edge_probabilities().equals(model.edge_probabilities())
    assert loaded.forecast(data, 2).equals(model.forecast(data, 2))
    assert loaded.forecast(steps=2).equals(model.forecast(steps=2))
    assert loaded.predict_proba(data[::2]).equals(model.predict_proba(data[::2]))


@pytest.mark.parametrize("resaved", [False, True])
def test_a_file_of_version_1_gives_the_answers_that_it_gave(path, resaved):
    model, expected = LabeledDBN.load(SAVED / "v1.json"), pd.read_csv(SAVED / "v1_forecasts.csv")
    model, data = reloaded(model, path) if resaved else model, pd.read_csv(SAVED / "v1_survey.csv")
    assert model.predict_proba(data).to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-5)

    answers = json.loads((SAVED / "v1_answers.json").read_text())
    assert model.labeled_edges().loc[:, :"probability"].to_dict("list") == answers["edges"]
    assert model.covariate_effects().to_dict("list") == answers["covariate effects"]
    assert model.score(data) == pytest.approx(answers["score"], abs=1e-4)
    for name, found in {
        "queries": LabeledDBNInference(model).forecast(2, {("crab", 0): 1}),
        "queries at site 0": LabeledDBNInference(model, "0").forecast(2, {("crab", 0): 1}),
        "new sites": model.predict_proba(data.assign(site=data.site + 100)),
        "edited": model.copy().set_parameters(rho_plus=0.5).predict_proba(data),
    }.items():
        assert found.to_numpy() == pytest.approx(np.array(answers[name]), abs=1e-5), name
    assert "heat" in model.summary()
    edges = model.labeled_edges()
    assert ((edges.effect > 0.1) == (edges.label == "+")).all()
    assert (len(model.forecast(data, 2)), len(model.forecast(steps=2))) == (2 * 4 * 3, 4 * 3)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: "[]", "not a saved model"),
        (lambda text: text.replace('"+"', '"-"', 1), "has changed since it was saved"),
        (lambda text: text.replace('"version": 2', '"version": 99'), "version 99.*Upgrade"),
    ],
)
def test_damaged_and_newer_files_are_refused(learned, path, damage, message):
    learned.save(path)
    path.write_text(damage(path.read_text()))
    with pytest.raises(ValueError, match=message):
        LabeledDBN.load(path)


def test_draws_that_do_not_fit_never_reach_a_kernel(learned, path):
    learned.save(path)
    file = json.loads(path.read_text())
    dynamics = file["model"]["posterior"]["chains"][0][0]["dynamics"]
    dynamics["source"] = encoding.encode(learned.posterior_.draws[0].dynamics.source + 1000, {})
    path.write_text(json.dumps(file | {"sha256": files._checksum(file["model"])}))
    with pytest.raises(ValueError, match="do not fit"):
        LabeledDBN.load(path)


def test_a_failed_save_leaves_the_old_file(path, monkeypatch):
    chain_web().save(path)

    def fail(self, target):
        raise OSError("disk full")

    monkeypatch.setattr(Path, "replace", fail)
    with pytest.raises(OSError, match="disk full"):
        random_model(0).save(path)
    assert LabeledDBN.load(path) == chain_web()
    assert list(path.parent.iterdir()) == [path]


def test_a_file_of_version_2_opens_whole():
    model, expected = LabeledDBN.load(SAVED / "v2.json"), pd.read_csv(SAVED / "v2_forecasts.csv")
    forecasts = model.predict_proba(SAVED / "v1_survey.csv")
    assert forecasts.to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-5)
    assert model.labeled_edges().effect_low.notna().all()
    assert set(model.forecast(steps=1).last_survey) == {2008}
    assert model.at_site("0") != model
