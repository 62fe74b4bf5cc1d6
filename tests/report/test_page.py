import base64
import re
from dataclasses import replace
from html import unescape
from importlib.metadata import version
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from webs import chain_web

from pgmpy_ldbn import (
    LabeledDBN,
    MITEstimator,
    PlaceboTest,
    explained_variation,
    render_report,
    write_report,
)
from pgmpy_ldbn.cli import wording
from pgmpy_ldbn.core.posterior import LEAST_SIZE, MAX_R_HAT, Convergence

SKILL = {"log_loss": 0.412, "no_edges_log_loss": 0.5, "skill": 0.176, "held_out": "3 sites"}


def words(page):
    return " ".join(unescape(re.sub("<[^>]*>", " ", page)).split())


def rows(page, name):
    body = re.search(f'<table class="{name}">.*?<tbody>(.*?)</tbody>', page, re.S)[1]
    return [list(map(words, re.findall("<td.*?</td>", row))) for row in body.split("<tr>")[1:]]


def with_record(model, **changes):
    model = model.copy()
    model.learning_ = replace(model.learning_, **changes)
    return model


@pytest.fixture(scope="module")
def page(learned, survey):
    return render_report(learned, survey, command="ldbn learn a.csv", skill=SKILL)


def test_the_page_says_what_was_read_and_learned(page, learned):
    text = words(page)
    assert text.count("predictive association") == 1
    assert "sites 12 steps 40 transitions used 468" in text
    assert "Log loss is 0.412, against 0.500" in text
    assert f"pgmpy-ldbn {version('pgmpy-ldbn')}, with the command: ldbn learn a.csv" in text
    edges = [
        [e.source, e.target, f"{e.probability:.2f}"] for e in learned.labeled_edges().itertuples()
    ]
    assert [row[:5:2] for row in rows(page, "edges")] == edges
    effects = [f"{effect:.2f}" for effect in learned.labeled_edges().effect]
    assert [row[5] for row in rows(page, "edges")] == effects
    rho = next(learned.parameter_table().query("parameter == 'rho_plus'").itertuples())
    shown = next(row for row in rows(page, "shared") if row[0] == "rho_plus")
    assert shown[-2:] == [f"{rho.estimate:.2f}", f"{rho.low:.2f} to {rho.high:.2f}"]
    assert len(rows(page, "effects")) == len(learned.covariate_effects())


def test_the_page_holds_all_that_it_needs(page):
    addresses = re.findall('(?:src|href)="([^"]*)"', page)
    assert all(address.startswith("data:") for address in addresses)
    images = [base64.b64decode(address.split(",")[1]) for address in addresses if "svg" in address]
    assert len(images) >= 2
    for image in images:
        ids = {element.get("id") for element in ElementTree.fromstring(image).iter()}
        assert set(re.findall(r'(?:url\(|href=")#([^")]+)', image.decode())) <= ids


def test_a_loaded_model_writes_the_same_page(page, learned, survey, tmp_path):
    learned.save(tmp_path / "model.json")
    loaded, path = LabeledDBN.load(tmp_path / "model.json"), tmp_path / "report.html"
    write_report(loaded, path, data=survey, command="ldbn learn a.csv", skill=SKILL)
    assert path.read_text(encoding="utf-8") == page


def test_doubts_are_counted_and_told(learned):
    stages = Convergence(60, 0.2, 0.9, False), Convergence(140, 0.1, 0.6, False)
    chances = np.full_like(learned.learning_.probability, 0.6)
    model = with_record(learned, probability=chances, convergence=stages)
    text, count = (
        words(render_report(model, skill=SKILL | {"skill": -0.1})),
        len(model.labeled_edges()),
    )
    assert f"Expect {0.4 * count:.1f} of the {count} edges" in text
    for told in text, model.summary():
        assert "did not converge" in told
        assert told.count("Take the probabilities as rough, or run longer: max_sweeps=1000") == 1
        assert f"R-hat of at most {MAX_R_HAT} and {LEAST_SIZE} effective draws" in told
    assert "do not improve" in text
    assert text.index("did not settle") < text.index("Click a heading")


def test_other_methods_claim_no_probabilities(published, mit, survey):
    for model, origin in (
        (published, "published method"),
        (mit, "MIT"),
        (chain_web(), "not learned"),
    ):
        page = render_report(model, survey)
        assert origin in page
        assert "cannot be estimated" in page
        edges = model.labeled_edges()
    assert [len(row) for row in rows(page, "edges")] == [4 + ("effect" in edges)] * len(edges)


def test_an_estimators_survey_needs_no_reading(survey):
    estimator = MITEstimator(survey.rename(columns={"site": "reef"}), site="reef")
    page = render_report(estimator.estimate(n_jobs=1, show_progress=False), estimator.survey)
    assert "Presences, absences and gaps" in page


def test_models_without_edges_or_parameters(learned):
    bare = learned.copy()
    bare.remove_edges_from(list(bare.labeled_edges()[["source", "target"]].itertuples(False)))
    assert "No edge is reported" in render_report(bare)
    for model in LabeledDBN(), LabeledDBN(variables=["a"]):
        assert "No edges." in render_report(model)
        assert "No parameters yet" in render_report(model)


@pytest.mark.parametrize(
    ("effect", "told"),
    [
        (None, "only if its source comes and goes"),
        (
            0.18,
            "even odds of showing an effect that changes the target's chance of presence by 0.18",
        ),
        (1.0, "could not have shown any effect"),
    ],
)
def test_no_edges_are_told_with_what_could_have_shown(learned, effect, told):
    bare = with_record(learned, visible_effect=effect)
    bare.remove_edges_from(list(bare.labeled_edges()[["source", "target"]].itertuples(False)))
    page = render_report(bare)
    printed = wording.learned(bare, learned.posterior_.survey, bare.labeled_edges(), None, False)
    for text in words(page), words(bare._repr_html_()), words(bare.summary()), words(printed):
        assert "No edges were found." in text
        assert text.count(told) == 1
    assert not re.search('<h2>Network|<h2>Edges|class="edges"|The signed network', page)


def test_the_page_says_what_explains_each_variable(page, learned, published, mit):
    shares = explained_variation(learned)
    assert rows(page, "shares") == [
        [name, *(f"{share:.0%}" for share in own)] for name, own in shares.iterrows()
    ]
    assert f"edges {shares.edges.mean():.0%}" in words(page)
    for model in published, mit, chain_web():
        assert "What explains" not in render_report(model)


def test_the_page_shows_the_placebos(page, awkward):
    assert "Not tested on placebos" in page
    false = awkward.labeled_edges().assign(placebo="shifted", count=2, in_survey=True)
    result = PlaceboTest(5, 0.5, 2.0, 4.0, 3, 0, 0, false)
    page = render_report(awkward, placebo=result)
    assert "shuffled: 0.5." in words(page)
    assert "2.0 across the halves, so about 4.0 in a whole graph" in words(page)
    assert words(page).count("about 4.0 of the survey's 5 (80%)") == 2  # at the top too
    assert [row[1] for row in rows(page, "placebo")] == list(false.source)
    assert rows(page, "placebo")[0][-2:] == ["2", "yes"]
    assert "<img src=x" not in page
    with pytest.raises(TypeError, match="what placebo_test returns"):
        render_report(awkward, placebo={})


def test_strengths_are_listed():
    model = LabeledDBN(
        [("a", "b", "+", "survival", "weak"), ("b", "c", "-", "survival", 0.25), ("c", "a", "+")]
    )
    assert [row[4] for row in rows(render_report(model), "edges")] == ["weak", "0.25", "strong"]


def test_a_thousand_variables_make_a_small_page_that_says_what_it_left_out():
    names = [f"v{i:03}" for i in range(1000)]
    edges = [(names[i - k], names[i], "+-"[k - 1]) for i in range(1000) for k in (1, 2)]
    model = LabeledDBN(edges, parameters={"survival": dict.fromkeys(names, 0.5)})
    data = pd.DataFrame(np.eye(120, 1000), columns=names).assign(site=np.arange(120) // 2)
    page = render_report(model, data)
    assert len(page) < 1_000_000
    for cut in "50 of 1,000 variables", "40 of 60 sites", "500 of 2,000 rows", "500 of 1,000 rows":
        assert cut in words(page)


@pytest.mark.filterwarnings("error::UserWarning")
def test_names_outside_the_font_are_whole_in_the_table():
    assert rows(render_report(LabeledDBN([("昆布", "海胆", "+")])), "edges")[0][0] == "昆布"


def test_bad_input_keeps_the_old_file(tmp_path):
    path = tmp_path / "report.html"
    path.write_text("old")
    with pytest.raises(ValueError, match="skill has no 'log_loss'"):
        write_report(chain_web(), path, skill={})
    with pytest.raises(TypeError, match="got a DataFrame"):
        write_report(chain_web().labeled_edges(), path)
    assert path.read_text() == "old"


def test_the_notebook_display_leaves_the_notebook_alone(awkward):
    display = awkward._repr_html_()
    assert {row[0] for row in rows(display, "edges")} == set(awkward.variables[:-1])
    assert not re.search("<script|<style|<img src=x", display)


def test_variables_without_an_edge_do_not_make_the_network_partial():
    text = words(render_report(LabeledDBN([("0", "1", "+")], variables=map(str, range(60)))))
    assert "Only part is drawn" not in text
    assert "no edge: 58 variables." in text


def test_a_dense_network_is_a_matrix_and_links_are_counted():
    pairs = [(f"s{i}", f"s{j}", "+") for i in range(12) for j in range(12) if i != j]
    text = words(render_report(LabeledDBN([*pairs, ("s0", "s1", "+", "appearance")])))
    assert "too many links for arrows" in text
    assert "The 133 edges are 132 links" in text
