import subprocess
import sys
from inspect import signature

import numpy as np
import pytest
from pgmpy.factors.discrete import DiscreteFactor
from pgmpy.inference import DBNInference
from pgmpy.models import DynamicBayesianNetwork
from webs import chain_web

from pgmpy_ldbn import LabeledDBN, LabeledDBNInference


@pytest.mark.parametrize("method", ["query", "forward_inference", "backward_inference"])
def test_it_stands_in_for_pgmpy(method):
    inference = LabeledDBNInference(chain_web())
    assert isinstance(inference, DBNInference)
    stock = list(signature(getattr(DBNInference, method)).parameters)
    assert list(signature(getattr(LabeledDBNInference, method)).parameters)[: len(stock)] == stock
    answer = getattr(inference, method)([("crab", 1), ("crab", 0)], {("crab", 0): True})
    assert answer["crab", 1] == DiscreteFactor([("crab", 1)], [2], [0.3, 0.7])
    assert answer["crab", 0].values.tolist() == [0, 1]


def test_stock_inference_is_wrong_where_the_manual_says():
    model = LabeledDBN(variables=["A"], parameters={"appearance": 0.1, "survival": 0.9})
    stock, ours = (
        engine(model).query([("A", 1)], {("A", 0): 1})["A", 1].values[1]
        for engine in (DBNInference, LabeledDBNInference)
    )
    assert (stock, ours) == pytest.approx((0.5, 0.9))


def test_a_named_site_uses_its_own_context(learned):
    found = LabeledDBNInference(learned, site="3").forecast(2)
    assert found.equals(LabeledDBNInference(learned.at_site("3")).forecast(2))
    assert not found.equals(LabeledDBNInference(learned).forecast(2))
    with pytest.raises(ValueError, match="atlantis"):
        LabeledDBNInference(learned, site="atlantis")


def test_a_learned_model_forecasts_what_it_simulates(learned):
    paths = learned.simulate(20_000, 4, {("kelp", 0): 1}, seed=0, return_format="tidy")
    found = LabeledDBNInference(learned).forecast(3, {("kelp", 0): 1})
    expected = paths.groupby("time")[list(found)].mean()
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), abs=0.015)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variables": [("kelpp", 1)]}, "no variable 'kelpp'. Did you mean 'kelp'"),
        ({"variables": ["kelp"]}, r"\(variable, slice\) pair.*'kelp'"),
        ({"variables": [("kelp", -1)]}, "slices from 0"),
        ({"variables": [("kelp", 1.5)]}, r"\(variable, slice\) pair"),
        ({"variables": []}, "at least one"),
        ({"evidence": {("whale", 0): 1}}, "whale"),
        ({"evidence": {("kelp", 0): "yes"}}, r"\('kelp', 0\) must be 0 or 1; got 'yes'"),
        ({"evidence": {("kelp", 0): np.nan}}, "0 or 1"),
        ({"evidence": [("kelp", 0)]}, "evidence must be a dict"),
        ({"surveys": {("whale", 0): 1}}, "whale"),
        ({"surveys": {("kelp", 0): [0, 2]}}, "0 or 1; got 2"),
        ({"surveys": {("kelp", 0): [0, 1]}}, r"visits to \('kelp', 0\).*detection"),
        ({"surveys": {("kelp", 0): 1}, "evidence": {("kelp", 0): 0}}, r"kelp', 0\) is impossible"),
        ({"virtual_evidence": [0.3]}, "TabularCPD"),
        ({"do": {("whale", 7): 1}}, "whale"),
        ({"do": {"kelp": [0, 3]}}, r"\('kelp', 1\) must be 0 or 1"),
        ({"do": {"kelp": 0}, "evidence": {("kelp", 2): 1}}, r"kelp', 2\) is impossible"),
        ({"args": "potential"}, "engine must be one of"),
        ({"survey": {}}, "Unknown keyword 'survey'"),
    ],
)
def test_bad_questions(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        LabeledDBNInference(chain_web()).query(**{"variables": [("otter", 1)], **options})


def test_bad_settings():
    with pytest.raises(TypeError, match="must be a LabeledDBN"):
        LabeledDBNInference(DynamicBayesianNetwork())
    with pytest.raises(ValueError, match="no value for"):
        LabeledDBNInference(LabeledDBN(variables=["a"]))
    with pytest.raises(ValueError, match="tolerance"):
        LabeledDBNInference(chain_web(), tolerance=0)
    with pytest.raises(ValueError, match="horizon must be a whole number"):
        LabeledDBNInference(chain_web()).extinction_risk("kelp", 0)


@pytest.mark.parametrize("engine", ["exact", "sampling"])
@pytest.mark.parametrize("asked", ["crab", "kelp"])
@pytest.mark.parametrize("back", [1, 3])
def test_impossible_evidence_is_named_even_where_it_is_irrelevant(engine, asked, back):
    inference = LabeledDBNInference(chain_web().set_parameters(appearance=0.0), engine=engine)
    with pytest.raises(ValueError, match=rf"\('crab', {back}\) is impossible"):
        inference.query([(asked, 2)], {("crab", 0): 0, ("crab", back): 1})


def test_importing_is_silent_and_leaves_the_learner_alone():
    module = "pgmpy_ldbn.inference.queries.interface"
    code = f"import sys, {module}; assert 'pgmpy_ldbn.learn' not in sys.modules"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stderr == b""
    )
