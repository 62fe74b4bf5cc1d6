import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from pgmpy_ldbn import LabeledDBN, block_web, k_graph, with_random_strengths


def edges_with_rise(web):
    """`rise` is the number of levels from source up to target."""
    edges = web.model.labeled_edges()
    return edges.assign(rise=edges.target.map(web.levels) - edges.source.map(web.levels))


def test_block_web_has_the_papers_probabilities():
    web = block_web(150, levels=3, alpha=0.9, beta1=0.3, beta2=0.1, seed=0)
    counts = edges_with_rise(web).groupby(["label", "rise"]).size()
    for rise in range(-2, 3):
        pairs = 50 * 50 * (3 - abs(rise)) - 150 * (rise == 0)
        helps = expit(-0.9 * rise) if rise > 0 else 0
        harms = 0.3 if rise < 0 else 0.1 * (1 - helps)
        for label, chance in (("+", helps), ("-", harms)):
            spread = 4 * np.sqrt(pairs * chance * (1 - chance))
            assert abs(counts.get((label, rise), 0) - pairs * chance) <= spread


def test_block_web_is_thinned_to_the_cap():
    whole, thin = (block_web(30, max_indegree=cap, seed=1).model for cap in (None, 3))
    degrees = [model.labeled_edges().groupby("target").size() for model in (whole, thin)]
    assert degrees[1].equals(degrees[0].clip(upper=3))
    assert set(thin.edges()) < set(whole.edges())


@pytest.mark.parametrize(
    ("size", "k", "positive", "negative"), [(45, 4, 53, 52), (18, 2, 16, 16), (13, 4, 21, 0)]
)
def test_k_graph_has_the_size_asked_for(size, k, positive, negative):
    web = k_graph(size, k, positive, negative, seed=0)
    edges = edges_with_rise(web)
    assert web.model.variables == list(web.levels)
    assert len(web.levels) == size
    assert edges.groupby("target").size().max() <= k
    assert ((edges.rise > 0) == (edges.label == "+")).all()
    plus, minus = (edges[edges.label == label] for label in "+-")
    assert (len(plus), len(minus)) == (positive, negative)
    meals = set(zip(plus.source, plus.target, strict=True))
    assert set(zip(minus.target, minus.source, strict=True)) <= meals


@pytest.mark.parametrize(
    "draw", [lambda s: block_web(12, seed=s), lambda s: k_graph(12, 3, 9, seed=s)]
)
def test_the_seed_decides(draw):
    assert draw(1) == draw(1) != draw(2)


def test_each_edge_acts_with_its_own_strength():
    shared = LabeledDBN([("a", "c", "+"), ("b", "c", "-")], parameters={"epsilon": 0.5})
    model = with_random_strengths(shared, 0.2, 0.9, seed=0)
    assert "strength" not in shared.labeled_edges()
    plus, minus = model.labeled_edges().strength
    assert plus != minus
    assert 0.2 <= min(plus, minus) <= max(plus, minus) <= 0.9
    chance = model.predict_proba(pd.DataFrame({"a": [1], "b": [1], "c": [1]})).c.item()
    assert chance == pytest.approx(plus * (1 - minus))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: block_web(3), "levels must be from 1"),
        (lambda: block_web(9.5), "size"),
        (lambda: block_web(9, alpha=-1), "alpha"),
        (lambda: block_web(9, beta2=2), "beta2"),
        (lambda: block_web(9, max_indegree=-1), "max_indegree"),
        (lambda: k_graph(8, 1, 5), "no room"),
        (lambda: k_graph(8, 2, -1), "positive"),
        (lambda: with_random_strengths(LabeledDBN(), 0.9, 0.1), "above high"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()
