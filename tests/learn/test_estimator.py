import numpy as np
import pandas as pd
import pytest
from pgmpy.estimators import StructureEstimator
from scipy.special import expit
from webs import chain_web, edge_set, survey_of

from pgmpy_ldbn import LabeledDBN, LabeledDBNEstimator

COLUMNS = "source", "target", "label", "phase", "probability"


def learn(data, covariates=None, **options):
    return LabeledDBNEstimator(data, covariates=covariates).estimate(show_progress=False, **options)


def test_it_finds_the_web_and_its_parameters(learned, survey):
    truth = chain_web(["protected"])
    assert isinstance(LabeledDBNEstimator(survey), StructureEstimator)
    assert edge_set(learned) == edge_set(truth)
    assert (learned.predict_proba(survey) - truth.predict_proba(survey)).abs().mean(
        axis=None
    ) < 0.04
    for name in truth.variables:
        ours, true = (model.get_cpds((name, 1)).to_factor() for model in (learned, truth))
        assert abs((ours + true * -1).values).max() < 0.15


def test_the_tables_agree_and_the_summary_reads(learned):
    edges, candidates = learned.labeled_edges(), learned.edge_probabilities()
    assert list(edges) == list(candidates) == [*COLUMNS, "effect", "effect_low", "effect_high"]
    assert len(edges.merge(candidates)) == len(edges)
    assert candidates.groupby(["source", "target", "phase"]).probability.sum().max() <= 1 + 1e-5
    for text in (
        "12 sites",
        "468 transitions used",
        "urchin  harms  kelp",
        "rho_plus",
        "converged",
    ):
        assert text in learned.summary()


def test_the_answer_depends_on_the_data_and_the_seed_alone(learned, survey):
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    shuffled = survey.sample(frac=1, random_state=0).iloc[:, ::-1]
    again = learn(shuffled, ["protected"], n_jobs=1)
    assert again == learned
    assert again.edge_probabilities().equals(learned.edge_probabilities())
    assert (
        not learn(survey, ["protected"], seed=1)
        .edge_probabilities()
        .equals(again.edge_probabilities())
    )
    assert (np.random.get_state()[1] == before).all()  # noqa: NPY002


def test_blank_rows_and_absent_rows_give_one_answer(survey):
    lost = np.random.default_rng(1).random(len(survey)) < 0.2
    blank = survey.astype(float)
    blank.loc[lost, blank.columns[2:]] = np.nan
    assert learn(blank).edge_probabilities().equals(learn(survey[~lost]).edge_probabilities())


def test_blanks_are_not_absences():
    data = survey_of(chain_web(), 20, 40).astype(float)
    data.iloc[:, 2:] = data.iloc[:, 2:].mask(np.random.default_rng(1).random((len(data), 4)) < 0.3)
    model = learn(data)
    assert edge_set(model) == edge_set(chain_web())
    assert model.get_cpds(("crab", 1)).get_values()[1] == pytest.approx([0.4, 0.7], abs=0.07)


@pytest.mark.parametrize("context", ["none", "sites", "years"])
def test_shared_context_is_no_edge(context):
    rng = np.random.default_rng(0)
    effect = rng.normal(size={"none": (1, 1, 1), "sites": (20, 1, 1), "years": (1, 20, 1)}[context])
    states = rng.random((20, 20, 10)) < expit(effect + rng.normal(size=10))
    index = pd.MultiIndex.from_product([range(20), range(20)], names=["site", "time"])
    assert learn(pd.DataFrame(states.reshape(400, 10), index)).labeled_edges().empty


@pytest.mark.parametrize("solver", ["auto", "mip"])
def test_of_two_identical_sources_one_is_kept(solver):
    parameters = {"rho_plus": 0.8, "appearance": 0.4, "survival": {"kelp": 0.6, "urchin": 0.1}}
    data = survey_of(LabeledDBN([("kelp", "urchin", "+")], parameters=parameters))
    model = learn(data.assign(twin=data.kelp), solver=solver)
    edges = model.labeled_edges().query("target == 'urchin'")
    assert len(edges) == 1
    assert edges.probability.item() == pytest.approx(0.55, abs=0.2)
    assert model.learning_.solvers["urchin", "survival"] == solver.replace(
        "auto", "branch and bound"
    )


@pytest.mark.parametrize(("limit", "last"), [(60, 60), (299, 270), (3000, 2180)])
def test_a_run_that_never_settles_ends_within_max_sweeps(monkeypatch, limit, last):
    monkeypatch.setattr("pgmpy_ldbn.learn.bayesian.run.MAX_ERROR", -1)
    stage = learn(survey_of(chain_web(), 1, 10), max_sweeps=limit).learning_.convergence[-1]
    assert (stage.sweeps, stage.converged) == (last, False)


def test_the_cap_on_parents_holds(survey):
    model = learn(survey, max_indegree=1)
    assert model.labeled_edges().groupby(["target", "phase"]).size().max() == 1
    assert model.edge_probabilities().groupby(["target", "phase"]).probability.sum().max() < 1.001


@pytest.mark.parametrize(
    "data",
    [
        {"a": [0, 1]},
        {"a": [0, 1], "b": [1, 1]},
        {"always": [1] * 30, "never": [0] * 30},
        {"site": [1, 1, 2, 3], "a": [0, 1, 1, np.nan], "b": [1, np.nan, 0, np.nan]},
    ],
)
def test_uninformative_surveys_give_a_model_without_edges(data):
    model = learn(pd.DataFrame(data))
    assert model.labeled_edges().empty
    assert np.isfinite(model.score(pd.DataFrame(data)))
    assert "No edges" in model.summary()


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ({"site": [1, 2], "a": [0, 1]}, {}, "no transition"),
        ({"a": [0, 1], "b": [np.nan] * 2}, {}, "'b' is blank in every row"),
        ({"a": [0, 1]}, {"method": "magic"}, "method must be"),
        ({"a": [0, 1]}, {"solver": "magic"}, "solver must be"),
        ({"a": [0, 1]}, {"max_indegree": -1}, "max_indegree must be"),
        ({"a": [0, 1]}, {"chains": 1}, "at least 2"),
        ({"a": [0, 1]}, {"chains": 2, "method": "published"}, "default method"),
        ({"a": [0, 1]}, {"max_sweeps": 59}, "at least 60"),
        ({"a": [0, 1]}, {"max_sweeps": 100, "method": "published"}, "default method"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(ValueError, match=message):
        learn(pd.DataFrame(data), **options)
