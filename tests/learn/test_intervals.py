"""Intervals of parameters, effects and what-ifs, over repeated surveys of one known web."""

import numpy as np
import pytest
from webs import bare, formula, random_model, survey_of

from pgmpy_ldbn import Knowledge, LabeledDBN, LabeledDBNEstimator, LabeledParameterEstimator
from pgmpy_ldbn.model.parameters import Key

EDGES = [("a", "b", "+"), ("c", "d", "-")]
SURVIVAL = {"a": 0.75, "b": 0.3, "c": 0.6, "d": 0.85}
PARAMETERS = {"rho_plus": 0.7, "rho_minus": 0.6, "appearance": 0.35, "survival": SURVIVAL}
EFFECTS = {"a": 0.7 * (1 - 0.3), "c": -0.6 * 0.85}


def covers(table, truth, prefix=""):
    return list((table[f"{prefix}low"] <= truth) & (truth <= table[f"{prefix}high"]))


@pytest.mark.parametrize(("blank", "detection"), [(0, 1), (0.5, 1), (0, 0.6)])
def test_95_percent_intervals_cover_90_percent(blank, detection):
    truth = LabeledDBN(EDGES, parameters=PARAMETERS | {"detection": detection})
    known = Knowledge(required=EDGES, max_indegree={"a": 0, "b": 1, "c": 0, "d": 1})
    parameters, effects, changes, widths = [], [], [], []
    for seed in range(25):
        data, names = survey_of(truth, 12, 30, seed), truth.variables
        luck = np.random.default_rng([seed, 1]).random(data[names].shape)
        data[names] = (data[names] * (luck < detection)).mask(luck < blank)
        model = LabeledDBNEstimator(data, detection=detection).estimate(
            expert_knowledge=known, phases="survival", response="gate", show_progress=False
        )
        table = model.parameter_table().dropna()
        parameters += covers(table, [truth.parameters.value(Key(*row[:4])) for row in table.values])
        edges = model.labeled_edges()
        effects += covers(edges, edges.source.map(EFFECTS), "effect_")
        ours, true = (
            each.forecast(data, 3, do={"a": 0, "c": 0}, sites=[0]).query("step == 3")[1::2]
            for each in (model, truth)
        )
        changes += covers(ours, true.change, "change_")
        widths += list(edges.effect_high - edges.effect_low)
    assert min(map(np.mean, (parameters, effects, changes))) >= 0.9
    # Some 170 transitions in survival give an effect a standard error of about 0.07.
    assert np.median(widths) < (0.3 if (blank, detection) == (0, 1) else 0.6)


def test_a_long_survey_gives_leaks_finer_than_the_samplers_grid():
    truth = LabeledDBN(variables=["a"], parameters={"appearance": 0.5, "survival": 0.583})
    fitted = bare(truth).fit(survey_of(truth, 200, 100), LabeledParameterEstimator(context=True))
    assert fitted.get_cpds(("a", 1)).get_values()[1] == pytest.approx([0.5, 0.583], abs=0.012)


def test_a_given_graph_may_have_an_edge_too_faint_to_search_for():
    parameters = {"rho_minus": 0.07, "appearance": 0.5, "survival": 0.9}
    truth = LabeledDBN([("a", "b", "-")], parameters=parameters)
    fitted = bare(truth).fit(survey_of(truth, 100, 100), LabeledParameterEstimator(context=True))
    assert fitted.parameters.value(Key("rho_minus", "survival")) == pytest.approx(0.07, abs=0.02)


def test_a_hand_built_effect_is_the_mean_change_over_slice_0():
    model = random_model(0, covariate=False)
    initial = [model.parameters.value(Key("initial", variable=n)) for n in model.variables]
    for edge in model.labeled_edges().itertuples():
        change = 0
        for states in np.ndindex(2, 2, 2):
            state = dict(zip(model.variables, states, strict=True))
            state[edge.target] = int(edge.phase == "survival")
            on, off = (formula(model, edge.target, state | {edge.source: s}) for s in (1, 0))
            change += np.where(states, initial, 1 - np.array(initial)).prod() * (on - off)
        assert edge.effect == pytest.approx(change)
    assert bare(model).labeled_edges().effect.isna().all()
