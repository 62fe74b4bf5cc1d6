import io
from itertools import pairwise

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from matplotlib.text import Text
from webs import chain_web, survey_of

from pgmpy_ldbn import (
    LabeledDBN,
    TrophicPrior,
    k_graph,
    plot_convergence,
    plot_edge_probabilities,
    plot_forecast,
    plot_network,
    plot_precision_recall,
    plot_survey,
)
from pgmpy_ldbn.report.plots.names import shortened
from pgmpy_ldbn.report.plots.routing import route

LEVELS = {"kelp": 0, "urchin": 1, "crab": 1, "otter": 2}
FORECAST = pd.DataFrame({"a": [0.0, 0.5, 1.0]})


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def table(*rows):
    return pd.DataFrame(rows, columns=["source", "target", "label", "probability"])


def places(ax):
    return {text.get_text(): np.array(text.get_position()) for text in ax.texts}


def assert_legible(ax, texts):
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent().padded(-1) for text in texts]
    assert min(text.get_fontsize() for text in texts) >= 6
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert all(ax.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


@pytest.mark.parametrize("levels", [LEVELS, pd.Series(LEVELS), TrophicPrior(LEVELS)])
def test_levels_rise(learned, levels, ax):
    assert plot_network(learned, levels, ax=ax) is ax
    height = {name: place[1] for name, place in places(ax).items()}
    assert height["kelp"] < height["urchin"] == height["crab"] < height["otter"]


def test_an_arrow_shows_direction_sign_and_probability_without_colour(ax):
    plot_network(table(("a", "b", "+", 0.9), ("b", "a", "-", 0.5)), ax=ax)
    (shafts, heads), at = ax.collections, places(ax)
    for head, (source, target) in zip(heads.get_paths(), ["ab", "ba"], strict=False):
        tip = head.vertices[0]
        assert np.hypot(*tip - at[target]) < np.hypot(*tip - at[source])
    assert len(heads.get_paths()[0]) != len(heads.get_paths()[1])
    assert [dashes is None for _, dashes in shafts.get_linestyles()[:2]] == [True, False]
    assert shafts.get_linewidths()[0] > 1.5 * shafts.get_linewidths()[1]


def test_edges_go_round_boxes_and_each_other():
    column, box = np.array([[0.0, 0], [0, 70], [0, 140]]), np.array([40, 20])
    [around] = route(column, box, [0], [2])
    assert (abs(around - column[1]) > box / 2).any(axis=1).all()
    first, second = route(column, box, [0, 0], [1, 1])
    assert not np.allclose(first[-1], second[-1])


@pytest.mark.parametrize("names", [["a"], ["a", "b"], list("abcde")])
@pytest.mark.parametrize("levelled", [False, True])
def test_a_network_without_edges(names, levelled, ax):
    plot_network(LabeledDBN(variables=names), dict.fromkeys(names, 0) if levelled else None, ax=ax)
    assert len({tuple(places(ax)[name]) for name in names}) == len(names)


def test_a_hundred_long_names_are_legible():
    web, levels = k_graph(100, k=4, positive=80, seed=0)
    long = {name: f"Strongylocentrotus purpuratus {name}" for name in web.variables}
    edges = web.labeled_edges().replace(long).drop(columns="probability")
    model = LabeledDBN(edges, variables=long.values())
    frame = pd.DataFrame(np.eye(5, 100), columns=model.variables)
    for ax in plot_network(model), plot_network(model, {long[n]: x for n, x in levels.items()}):
        assert_legible(ax, ax.texts)
    for ax in plot_edge_probabilities(model), plot_survey(frame), plot_forecast(frame):
        assert len(ax.get_yticklabels()) == 100
        assert_legible(ax, ax.get_yticklabels())


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("size", [3, 30])
def test_long_names_neither_squeeze_a_plot_nor_leave_its_figure(size):
    names = [f"Strongylocentrotus purpuratus var. {i}" for i in range(size)]
    edges = table(*((a, b, "+", 0.9) for a, b in pairwise(names)))
    frame = pd.DataFrame(np.eye(size), columns=names)
    for ax in (
        plot_edge_probabilities(edges),
        plot_survey(frame.assign(site=names)),
        plot_forecast(dict.fromkeys(names[:3], frame), n_sites=9),
        plot_precision_recall(dict.fromkeys(names[:3], edges), edges),
    ):
        ax.figure.draw_without_rendering()
        page = ax.figure.bbox_inches.padded(0.01)
        assert all(page.contains(*corner) for corner in ax.figure.get_tightbbox().corners())
        width, height = ax.bbox.size / ax.figure.dpi
        assert width > 2.4
        assert height > min(0.15 * size, 2.4)


def test_shortened_names_stay_distinct():
    names = [f"{'a' * 30}{middle}{'z' * 30}" for middle in "12"] + ["two\nlines"]
    short = shortened(names)
    assert len(set(short)) == 3
    assert max(map(len, short)) < 50
    assert short[2] == "two lines"


def test_dollars_stay_text_and_settings_stay_the_users(awkward):
    before, name = matplotlib.rcParams.copy(), awkward.variables[3]
    data = survey_of(awkward, 2, 4).assign(site=[name] * 4 + ["b"] * 4)
    forecast = pd.DataFrame(0.5, range(3), awkward.variables)
    for plot, *args in [
        (plot_network, awkward),
        (plot_edge_probabilities, awkward),
        (plot_survey, data),
        (plot_forecast, {name: forecast}),
        (plot_precision_recall, {name: awkward}, awkward),
    ]:
        figure = Figure()
        plot(*args, ax=figure.add_subplot())
        figure.savefig(io.BytesIO(), format="svg")
        texts = [text for text in figure.findobj(Text) if "frac" in text.get_text()]
        assert texts
        assert not any(text.get_parse_math() for text in texts)
        assert figure.get_size_inches().tolist() == before["figure.figsize"]
    assert dict.__eq__(matplotlib.rcParams, before)
    assert not pyplot.get_fignums()


def test_the_matrix_has_each_pairs_likeliest_edge(learned, ax):
    grid = plot_edge_probabilities(learned, ax=ax).images[0].get_array()
    best = learned.edge_probabilities().drop_duplicates(["source", "target"])
    for edge in best.itertuples():
        cell = grid[learned.variables.index(edge.source), learned.variables.index(edge.target)]
        assert cell == pytest.approx(edge.probability * (1 if edge.label == "+" else -1))


def test_the_survey_shows_blanks_and_skipped_steps(ax):
    data = pd.DataFrame({"site": list("xxxy"), "time": [1, 2, 4, 2], "a": [1, None, 0, 1], "b": 0})
    grid = plot_survey(data, sites=["y", "x"], variables=["a"], ax=ax).images[0].get_array()
    assert grid.compressed().tolist() == [-1, 1, -1, -1, 1, -1, -1, 0]
    assert [text.get_text() for text in ax.get_xticklabels()] == ["y", "x"]


def lane(ax, heights):
    """Heights in the first lane, as probabilities."""
    box = ax.patches[0].get_bbox()
    return (box.y1 - np.asarray(heights)) / box.height


def band(ax, step):
    x, y = ax.collections[0].get_paths()[0].vertices.T
    return sorted(set(lane(ax, y[x == step])))


def test_a_forecasts_band_for_sites_is_binomial(ax):
    forecast = FORECAST.assign(otter=[0.5, 0.2, 0.9])
    plot_forecast(forecast, variables=["otter"], n_sites=100, ax=ax)
    assert lane(ax, ax.lines[0].get_ydata()) == pytest.approx(forecast["otter"].to_numpy())
    assert band(ax, 0) == pytest.approx([0.42, 0.58])


def test_a_forecast_follows_the_series_that_was_observed(ax, learned, survey):
    forecast = learned.forecast(survey[survey.time < 38], 3, do={"otter": 0}, sites=[0, 1])
    plot_forecast(forecast, survey, learned, variables=["urchin"], past=5, ax=ax)
    found, what_if, baseline = (
        next(line for line in ax.lines if line.get_label() == label)
        for label in ("found", "what if", "baseline")
    )
    shares = survey.query("site < 2").groupby("time").urchin.mean()[-8:]
    assert list(found.get_xdata()) == list(range(-5, 3))
    assert lane(ax, found.get_ydata()) == pytest.approx(shares.to_numpy())
    means = forecast.query("variable == 'urchin'").groupby("step").mean(numeric_only=True)
    assert lane(ax, what_if.get_ydata()) == pytest.approx(means.probability.to_numpy())
    assert lane(ax, baseline.get_ydata()) == pytest.approx(means.baseline.to_numpy())


def test_a_list_of_forecasts_gives_its_middle_nine_tenths(ax):
    plot_forecast([FORECAST * share for share in np.linspace(0, 1, 21)], ax=ax)
    assert band(ax, 2) == pytest.approx([0.05, 0.95])


def test_a_ranking_is_a_curve_and_a_graph_is_a_point(ax):
    ranking = table(("a", "c", "+", 0.5), ("a", "b", "+", 0.9), ("b", "a", "-", 0.2))
    known = ranking.iloc[1:]
    plot_precision_recall({"ranked": ranking, "flat": ranking.assign(probability=1)}, known, ax=ax)
    curve, _, flat, _ = (line.get_xydata() for line in ax.lines)
    assert curve[1:] == pytest.approx(np.array([[0.5, 1], [0.5, 0.5], [1, 2 / 3]]))
    assert flat == pytest.approx(np.array([[1, 2 / 3]]))


def test_convergence_of_both_methods(learned, published):
    sizes = [stage.effective_size for stage in learned.learning_.convergence]
    assert list(plot_convergence(learned).lines[0].get_ydata()) == sizes
    assert tuple(plot_convergence(published).lines[0].get_ydata()) == published.learning_.trace


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda web: plot_network(web, {"kelp": 0}), "no entry for 'crab'"),
        (lambda web: plot_network(web, LEVELS | {"kelp": "low"}), "must be a number"),
        (lambda web: plot_network(web, [0, 1]), "must map each variable"),
        (lambda web: plot_network(web, variables=["kelpp"]), "no variable 'kelpp'.*'kelp'"),
        (lambda web: plot_network(LabeledDBN()), "nothing to draw"),
        (lambda web: plot_network("edges.csv"), "a model or a DataFrame"),
        (lambda web: plot_network(table(("a", "b", "+", 80))), "from 0 to 1"),
        (lambda web: plot_survey(survey_of(web), sites=["reef"]), "no site 'reef'"),
        (lambda web: plot_convergence(web), "no record of convergence"),
        (lambda web: plot_forecast(web), "LabeledDBNInference.forecast"),
        (lambda web: plot_forecast(FORECAST * 2), "'a' must hold numbers from 0 to 1"),
        (lambda web: plot_forecast([FORECAST, FORECAST[1:]]), "same slices"),
        (lambda web: plot_forecast([FORECAST] * 2, n_sites=5), "leave out n_sites"),
        (lambda web: plot_forecast(FORECAST, n_sites=0), "at least 1"),
        (lambda web: plot_precision_recall(web, web, label="any"), "label must be"),
        (lambda web: plot_precision_recall(web, LabeledDBN()), "no edge to recall"),
    ],
)
def test_bad_input_is_explained_and_leaves_no_figure(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(chain_web())
    assert not pyplot.get_fignums()
