from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from webs import chain_web, frame_of

from pgmpy_ldbn import LabeledDBNEstimator, explained_variation, plot_explained_variation
from pgmpy_ldbn.core.context.term import ContextTerm, as_context
from pgmpy_ldbn.core.dynamics import next_chances
from pgmpy_ldbn.evaluate import variation
from pgmpy_ldbn.report.pictures import variation_picture

SITES, STEPS, VARIABLES, SIZE = 30, 30, 6, 1.5
TRUE_SHARE = SIZE**2 / (SIZE**2 + np.pi**2 / 3)


def simulated(source):
    """One source moves the log odds up or down by SIZE. For edges, v0 acts on all the others."""
    rng = np.random.default_rng(0)
    wet, heat = rng.integers(0, 2, (2, SITES, STEPS))
    years, states = rng.permutation(STEPS) % 2, [rng.integers(0, 2, (SITES, VARIABLES))]
    for t in range(STEPS - 1):
        good = {
            "own past": states[-1],
            "site": np.arange(SITES)[:, None] % 2,
            "year": years[t],
            "binary": wet[:, t, None],
            "continuous": heat[:, t, None],
            "edges": np.where(np.arange(VARIABLES), states[-1][:, :1], 0.5),
        }[source]
        states.append(1 * (rng.random(states[0].shape) < expit(SIZE * (2 * good - 1))))
    return frame_of(np.stack(states, 1)).assign(wet=wet.ravel(), heat=10 + 2.5 * heat.ravel())


@pytest.mark.parametrize("source", ["own past", "site", "year", "binary", "continuous", "edges"])
def test_one_known_source_gets_its_true_share(source):
    estimator = LabeledDBNEstimator(simulated(source), covariates=["wet", "heat"])
    shares = explained_variation(estimator.estimate(n_jobs=1, show_progress=False))
    assert list(shares.index) == estimator.variables
    assert np.allclose(shares.sum(axis=1), 1)
    assert (shares >= 0).all(axis=None)
    column, mean = source if source in shares else "covariates", shares.drop("v0").mean()
    assert mean[column] == pytest.approx(TRUE_SHARE, abs=0.07)
    assert mean.drop([column, "unexplained"]).max() < 0.04


def test_the_log_odds_are_those_that_the_model_forecasts_with(learned):
    posterior = learned.posterior_
    rows, draw = posterior.own_rows(), posterior.draws[0]
    states, shift = rows.survey.states, draw.shift(rows, 0, posterior.initial)
    now = np.hstack([states, rows.survey.conditions]).astype(float)
    whole, _ = variation._parts(draw, now, {"site": shift}, states.shape[1])
    chances = next_chances(draw.dynamics, now, as_context(shift))[:, : states.shape[1]]
    expected = logit(chances.clip(0.001, 0.999)).T
    np.testing.assert_allclose(np.where(states.T, whole[1], whole[0]), expected, atol=1e-4)


def test_only_the_sources_that_a_model_has_are_listed(learned, survey):
    shares = explained_variation(learned)
    assert list(shares) == [
        "own past",
        "site",
        "year",
        "survey",
        "covariates",
        "edges",
        "unexplained",
    ]
    assert shares.edges["crab"] < 0.01 < 0.1 < shares.edges["urchin"]
    assert shares.equals(explained_variation(learned))
    one_site = survey[survey.site == survey.site.iloc[0]].drop(columns="protected")
    one_site = one_site.assign(kelp=one_site.kelp.mask(np.arange(len(one_site)) % 3 == 0))
    bare = LabeledDBNEstimator(one_site).estimate(max_indegree=0, n_jobs=1, show_progress=False)
    shares = explained_variation(bare)
    assert not {"site", "covariates", "edges"} & set(shares)
    assert shares.notna().all(axis=None)


@pytest.mark.parametrize(("kind", "column"), [("Seasons", "season"), ("Tides", "odd steps")])
def test_terms_are_grouped_by_the_name_of_their_class(learned, kind, column, ax):
    def features(self, rows, luck, clues=None):
        return (2.0 * (rows.survey.step % 2) - 1)[None, None]

    body = {"name": "odd steps", "features": features}
    term = dataclass(frozen=True)(type(kind, (ContextTerm,), body))(np.full((1, 4, 2), 2.0))
    model, draw = learned.copy(), learned.posterior_.draws[0]
    chains = ((replace(draw, terms=(*draw.terms, term)),),)
    model.posterior_ = replace(learned.posterior_, chains=chains)
    assert explained_variation(model).drop(columns="unexplained").loc["crab"].idxmax() == column
    plot_explained_variation(model, ax=ax)


def test_models_without_a_sampled_posterior_are_refused(learned, published, mit, ax):
    for model in published, mit, chain_web(), learned.copy().set_parameters(rho_plus=0.5):
        with pytest.raises(ValueError, match="sampled posterior"):
            plot_explained_variation(model, ax=ax)
    with pytest.raises(ValueError, match="the table that explained_variation"):
        plot_explained_variation(learned.labeled_edges(), ax=ax)


def test_the_bars_are_the_shares_and_names_stay_text(ax):
    names = [r"$\frac{a$ costs $5", "kelp"]
    shares = pd.DataFrame({"site": [0.1, 0.3], "edges": 0.2, "unexplained": [0.7, 0.5]}, names)
    plot_explained_variation(shares, ax=ax).figure.draw_without_rendering()
    assert [label.get_text() for label in ax.get_yticklabels()] == names[::-1]
    bars = [(bar.get_x(), bar.get_width()) for bar in ax.patches[::2]]
    np.testing.assert_allclose(bars, [(0, 0.3), (0.3, 0.2), (0.5, 0.5)])
    assert [text.get_text() for text in ax.get_legend().get_texts()] == list(shares)


def test_a_page_draws_the_best_explained_of_many():
    site = np.linspace(0, 1, 120)
    shares = pd.DataFrame({"site": site, "unexplained": 1 - site}).add_prefix("v", axis=0)
    assert variation_picture(shares).cut == {"variables": (50, 120)}
