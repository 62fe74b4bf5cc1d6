from inspect import signature

import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score

from pgmpy_ldbn import Knowledge, LabeledDBNEstimator, TrophicPrior
from pgmpy_ldbn.learn.discovery import LabeledDBNDiscovery

SETTINGS = {"covariates": ["protected"], "n_jobs": 1, "show_progress": False}


def test_it_has_every_setting_of_the_estimator_with_the_same_default():
    defaults = {
        name: parameter.default
        for function in (LabeledDBNEstimator.__init__, LabeledDBNEstimator.estimate)
        for name, parameter in signature(function).parameters.items()
        if name not in ("self", "data")
    }
    assert LabeledDBNDiscovery().get_params() == defaults


def test_fit_gives_the_estimators_model_and_its_graph(survey, learned):
    fitted = LabeledDBNDiscovery(**SETTINGS).fit(survey)
    assert fitted.model_ == learned
    assert fitted.causal_graph_.edges["otter", "urchin"] == {"survival": "-"}
    assert fitted.adjacency_matrix_.index.tolist() == ["crab", "kelp", "urchin", "otter"]
    chain = [[0, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 0]]
    assert fitted.adjacency_matrix_.to_numpy().tolist() == chain

    later = survey.time > 0
    forecast, seen = fitted.predict_proba(survey).shift()[later], survey[learned.variables][later]
    assert fitted.score(survey) == pytest.approx(-log_loss(seen.stack(), forecast.stack()))
    with pytest.raises(ValueError, match="GroupKFold"):
        fitted.score(survey[~later])


def test_a_clone_keeps_the_settings_and_forgets_the_fit(survey):
    levels, known = {"crab": 0, "kelp": 0, "urchin": 1, "otter": 2}, Knowledge([("crab", "kelp")])
    first = LabeledDBNDiscovery(prior=TrophicPrior(levels), expert_knowledge=known, **SETTINGS)
    second = clone(first.fit(survey))
    with pytest.raises(NotFittedError):
        second.score(survey)
    assert second.fit(survey).model_ == first.model_
    assert second.adjacency_matrix_.loc["crab", "kelp"] == 1


def test_cross_validation_by_site_prefers_edges(survey):
    folds, learner = GroupKFold(2), LabeledDBNDiscovery(**SETTINGS)
    scores = cross_val_score(learner, survey, groups=survey.site, cv=folds)
    search = GridSearchCV(learner, {"max_indegree": [0]}, cv=folds, refit=False)
    assert search.fit(survey, groups=survey.site).best_score_ < scores.min()
