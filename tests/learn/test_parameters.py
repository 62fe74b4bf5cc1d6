import numpy as np
import pandas as pd
import pytest
from pgmpy.parameter_estimator import DiscreteMLE, DiscreteParameterEstimator
from scipy.optimize import approx_fprime
from scipy.special import expit
from webs import bare, chain_web, random_model, survey_of

from pgmpy_ldbn import LabeledDBN, LabeledParameterEstimator, Response
from pgmpy_ldbn.learn.cases import Cases
from pgmpy_ldbn.learn.fitting.design import Design
from pgmpy_ldbn.model.parameters import Key, Parameters

RESPONSES = [
    Response(),
    Response("all", "any", "or"),
    Response("any", "all"),
    Response(join="logistic"),
]


@pytest.mark.parametrize("response", RESPONSES)
def test_the_likelihood_is_the_models_score_and_its_gradient_is_right(response):
    model = random_model(1, response=response)
    data = survey_of(model, 5, 20)
    cases = Cases.observed(model.read(data))
    design = Design(model, model.variables, cases, lambda place, has_helper: place)
    x = np.random.default_rng(0).normal(size=len(design.numbers))
    values = {}
    for key, number in design.numbers.items():
        if isinstance(key, Key):
            values[key] = x[number] if key.parameter == "slope" else expit(x[number])
        else:
            x[number] = -800
    model.parameters = Parameters(values)
    likelihood = design.likelihood()
    value, gradient = likelihood.evaluate(x)
    assert value == pytest.approx(model.score(data))
    numeric = approx_fprime(x, lambda x: likelihood.evaluate(x)[0], 1e-6)
    assert gradient == pytest.approx(numeric, abs=1e-3)


def test_a_lone_variable_gets_its_transition_frequencies():
    data = pd.DataFrame({"a": [0, 0, 0, 1, 1, 1, 1, 0, 1, 1] * 50})
    table = LabeledDBN(variables=["a"]).fit(data).get_cpds(("a", 1)).get_values()[1]
    assert table == pytest.approx([2 / 4, 4 / 6], abs=0.01)


def test_intervals_cover_the_truth():
    truth, covered = chain_web(), []
    for seed in range(40):
        fitted = bare(truth).fit(survey_of(truth, 10, 40, seed)).parameters
        for name in ("rho_plus", "rho_minus"):
            low, high = fitted.intervals[Key(name, "survival")]
            covered.append(low < truth.parameters.value(Key(name)) < high)
            assert high - low < 0.4
    assert np.mean(covered) >= 0.85


def test_blanks_do_not_bias_the_estimates():
    truth = chain_web(["protected"])
    data = survey_of(truth, 300, 40).astype(float)
    data.iloc[:, 2:] = data.iloc[:, 2:].mask(np.random.default_rng(1).random((len(data), 5)) < 0.2)
    fitted = bare(truth).fit(data)
    for ours, true in zip(fitted.get_cpds(time_slice=1), truth.get_cpds(time_slice=1), strict=True):
        assert ours.values == pytest.approx(true.values, abs=0.05)


def test_pgmpy_conventions(survey):
    model, estimator = chain_web(["protected"]), LabeledParameterEstimator({"rho_minus": 0.25})
    assert isinstance(estimator, DiscreteParameterEstimator)
    assert (
        estimator.clone().fit(model, survey).estimates_.value(Key("rho_minus", "survival")) == 0.25
    )
    assert model == chain_web(["protected"])
    model.add_cpds(*estimator.fit(model, survey).parameters_)
    assert model == chain_web(["protected"]).fit(survey, estimator)
    with pytest.raises(TypeError, match="LabeledParameterEstimator"):
        model.fit(survey, DiscreteMLE())


def test_a_second_fit_replaces_the_first():
    model, wide = chain_web(), chain_web().set_parameters(rho_minus=0.2).simulate(300, 20, seed=0)
    model.fit(survey_of(model)).fit(wide)
    assert model.parameters.value(Key("rho_minus", "survival")) == pytest.approx(0.2, abs=0.04)
