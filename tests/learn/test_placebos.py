from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from webs import chain_web, frame_of, survey_of

from pgmpy_ldbn import (
    EdgeConstraint,
    Knowledge,
    LabeledDBN,
    LabeledDBNEstimator,
    MITEstimator,
    PlaceboTest,
    placebo_test,
)
from pgmpy_ldbn.data.survey import _BY_ROW
from pgmpy_ldbn.evaluate.alterations import shifted, shuffled

QUIET = {"n_jobs": 1, "show_progress": False}
PLACE = ("site", "step", "time")


@pytest.fixture(scope="module")
def ragged():
    """Series of 9 and 6 surveys with two visits, blanks, a gap, and a step with only covariates."""
    rng = np.random.default_rng(0)
    places = [("x", t) for t in range(10)] + [("y", t) for t in (0, 1, 2, 5, 6, 7)]
    data = pd.DataFrame(
        [(*p, v) for p in places for v in (1, 2)], columns=["site", "time", "visit"]
    )
    data[["a", "b", "c", "wet"]] = rng.integers(0, 2, (len(places), 4)).repeat(2, 0).astype(float)
    data["heat"] = rng.normal(size=len(places)).repeat(2)
    data.loc[[3, 9, 21], "a"] = 1 - data.loc[[3, 9, 21], "a"]
    data.loc[[4, 5], "c"] = data.loc[[12, 13], ["a", "b", "c"]] = np.nan
    return LabeledDBNEstimator(data, visit="visit", covariates=["wet", "heat"]).survey


def test_the_shuffle_moves_whole_surveys_within_their_site(ragged):
    mixed = shuffled(ragged, np.random.default_rng(0))
    source = pd.Index(ragged.origin).get_indexer(mixed.origin)
    assert sorted(source) == list(range(len(ragged)))
    assert (source != np.arange(len(ragged))).sum() > 8
    assert (ragged.site[source] == ragged.site).all()
    assert source[~ragged.surveyed].tolist() == [6]
    for name in _BY_ROW:
        own = getattr(ragged, name)
        np.testing.assert_array_equal(getattr(mixed, name), own if name in PLACE else own[source])


def test_the_shift_turns_only_the_chosen_variables_by_half_of_each_series(ragged):
    turned, source = (
        shifted(ragged, ["a", "c"]),
        [5, 7, 8, 9, 0, 1, 6, 2, 3, 4, 13, 14, 15, 10, 11, 12],
    )
    for name in _BY_ROW:
        expected = getattr(ragged, name).copy()
        if name in ("states", "misses", "sightings"):
            expected[:, ::2] = expected[source, ::2]
        np.testing.assert_array_equal(getattr(turned, name), expected)


def test_a_planted_web_loses_its_edges(survey, learned):
    estimator = LabeledDBNEstimator(survey, covariates=["protected"])
    result = placebo_test(estimator, learned, repeats=2, **QUIET)
    assert (result.edges, result.shuffled, result.shifted, result.unfitted) == (4, 0, 0, 0)
    assert result.false_edges.empty
    assert "in_survey" in result.false_edges
    assert "survey itself: 4." in str(result)
    assert str(result).endswith("The placebos gave no false edge.")


@pytest.fixture(scope="module")
def habitats():
    """Five variables like the same sites, which MIT takes for edges."""
    chance = np.repeat([0.15, 0.85], 15)[:, None, None]
    return MITEstimator(frame_of((np.random.default_rng(0).random((30, 20, 5)) < chance) * 1))


def test_edges_that_habitats_make_survive_both_placebos(habitats):
    result = placebo_test(habitats, repeats=4, **QUIET)
    assert result.edges >= 5
    assert result.shuffled == pytest.approx(result.edges, rel=0.4)
    assert result.shifted == pytest.approx(result.edges, rel=0.4)
    assert result.shifted == pytest.approx(result.shifted_across * 20 / 12)  # 12 pairs lie across
    totals = result.false_edges.groupby("placebo")["count"].sum() / 4
    assert totals.to_dict() == {"shuffled": result.shuffled, "shifted": result.shifted_across}
    real = set(habitats.estimate(**QUIET).labeled_edges().iloc[:, :3].itertuples(False))
    for edge in result.false_edges.itertuples():
        assert edge.in_survey == ((edge.source, edge.target, edge.label) in real)
    assert "Found in a placebo too: v" in str(result)


def test_the_seed_decides_and_the_jobs_do_not(habitats):
    with parallel_config("threading"):
        one, two, other = (
            placebo_test(habitats, seed=seed, n_jobs=jobs, show_progress=False).false_edges
            for seed, jobs in ((1, 1), (1, 2), (2, 1))
        )
    assert one.equals(two)
    assert not one.equals(other)


def test_edges_that_knowledge_asks_for_are_not_counted():
    known = Knowledge(
        required=[("kelp", "urchin", "+")],
        constraints=[
            EdgeConstraint("crab", ["otter"], at_least=1),
            EdgeConstraint("otter", ["urchin"], at_most=1),
        ],
    )
    estimator = LabeledDBNEstimator(survey_of(chain_web(), sites=12, steps=40))
    result = placebo_test(estimator, repeats=1, expert_knowledge=known, **QUIET)
    assert (result.edges, result.required, result.shuffled, result.shifted) == (3, 2, 0, 0)
    assert "3, besides 2 required" in str(result)


def test_the_published_method_and_its_hard_zeros():
    web = LabeledDBN(chain_web().labeled_edges())
    web.set_parameters(epsilon=0.5, rho_plus=0.8, rho_minus=0.6)
    options = {"method": "published", "start": web, "repeats": 2, **QUIET}
    result = placebo_test(LabeledDBNEstimator(survey_of(web)), **options)
    assert (result.edges, result.unfitted) == (4, 4)
    assert np.isnan([result.shuffled, result.shifted]).all()
    assert "Left out: 4 of the 4" in str(result)
    assert "says nothing" in result.verdict
    assert "nan" not in str(result)

    # With a covariate that is always 0 anything may vanish, so every placebo has a graph.
    estimator = LabeledDBNEstimator(survey_of(web).assign(safe=0), covariates=["safe"])
    result = placebo_test(estimator, method="published", repeats=2, **QUIET)
    assert result.unfitted == 0
    assert result.shuffled == result.false_edges.query("placebo == 'shuffled'")["count"].sum() / 2


def test_the_verdict_goes_by_the_worse_placebo():
    result = PlaceboTest(10, 1.0, 1.5, 3.0, 2, 0, 0, pd.DataFrame())
    assert "about 3.0 of the survey's 10 (30%)" in result.verdict
    assert "about 1.0 of" in replace(result, shifted=np.nan).verdict
    assert "all of them may be accidents" in replace(result, shuffled=12.0).verdict
    assert "The survey gave no edge" in replace(result, edges=0).verdict


def test_what_cannot_be_tested_is_refused(survey, learned):
    states = np.random.default_rng(0).integers(0, 2, (20, 4, 2))
    estimator = LabeledDBNEstimator(survey, covariates=["protected"])
    for given, options, message in [
        (MITEstimator(frame_of(states[..., :1])), {}, "at least two variables"),
        (MITEstimator(frame_of(states[:, :3])), {}, "too short to shift.* 0 of 40"),
        (MITEstimator(frame_of(states)), {"model": learned}, "other variables"),
        (estimator, {"model": learned, "method": "published"}, "by the method 'bayesian'"),
        (estimator, {"model": chain_web()}, "not learned"),
        (estimator, {"model": learned, "labels": "x"}, "shuffled placebo: labels must"),
        (estimator, {"repeats": 0}, "repeats must"),
        (estimator, {"seed": -1}, "seed must"),
    ]:
        with pytest.raises(ValueError, match=message):
            placebo_test(given, **options, **QUIET)
    with pytest.raises(TypeError, match="takes an estimator"):
        placebo_test(learned)
