import runpy
from pathlib import Path

import pandas as pd
import pytest
from webs import chain_web, survey_of

from pgmpy_ldbn import (
    BlockPrior,
    Consensus,
    EdgeConstraint,
    Knowledge,
    LabeledDBN,
    LabeledDBNEstimator,
    MITEstimator,
    Response,
    TrophicPrior,
)
from pgmpy_ldbn.cli import wording
from pgmpy_ldbn.evaluate.false_discoveries import select_edges

EXAMPLES = Path(__file__).parents[2] / "examples"
LEARN = "learn survey.csv --covariate protected"
QUIET = {"n_jobs": 1, "show_progress": False}
LEVELS = {"kelp": 0, "crab": 0, "urchin": 1, "otter": 2.5}


def estimator(kind=LabeledDBNEstimator):
    return kind("survey.csv", covariates=["protected"])


def assert_written(edges):
    written = pd.read_csv("out/edges.csv")
    pd.testing.assert_frame_equal(written, edges, atol=1e-4, check_dtype=False)


def files_in(folder):
    return {path.name for path in Path(folder).iterdir()}


@pytest.fixture
def arguments(ldbn, monkeypatch):
    """What a command passes to `estimate`, which then runs as usual."""
    passed, estimate = {}, LabeledDBNEstimator.estimate

    def spy(self, **options):
        passed.update(options)
        return estimate(self, **options)

    monkeypatch.setattr(LabeledDBNEstimator, "estimate", spy)
    Path("levels.csv").write_text("Level;Name\n0;kelp\n0;crab\n1;urchin\n;\n2,5;otter\n")
    return passed


def test_the_examples_are_what_their_script_makes():
    for name, table in runpy.run_path(str(EXAMPLES / "make_kelp_forest.py"))["tables"]().items():
        assert table.to_csv(index=False, lineterminator="\n") == (EXAMPLES / name).read_text()


def test_learn_finds_the_example_web_as_python_does(ldbn):
    Path("survey.csv").write_bytes((EXAMPLES / "kelp_forest.csv").read_bytes())
    assert "sea otter harms purple urchin" in " ".join(ldbn(f"{LEARN} --out out").split())
    edges, truth = pd.read_csv("out/edges.csv"), pd.read_csv(EXAMPLES / "kelp_forest_edges.csv")
    assert len(edges) == len(edges.merge(truth)) >= len(truth) - 1
    expected = estimator().estimate(**QUIET)
    assert_written(expected.labeled_edges())
    assert LabeledDBN.load("out/model.json") == expected
    assert f"ldbn {LEARN} --out out" in Path("out/report.html").read_text(encoding="utf-8")


def test_trust_is_printed_and_reported(ldbn):
    printed = ldbn(f"{LEARN} --fdr 0.3 --hold-out steps --out out")
    edges = select_edges(LabeledDBN.load("out/model.json"), 0.3)
    assert_written(edges)
    assert f"{len(edges) - edges.probability.sum():.1f} of {len(edges)}" in printed
    assert "Forecast skill on the last 7 of 30 steps: +" in printed
    assert "the last 7 of 30 steps" in Path("out/report.html").read_text(encoding="utf-8")


@pytest.fixture
def papers_survey(ldbn):
    """The published method refuses what its own model could not have made."""
    theta = {"epsilon": 0.6, "rho_plus": 0.8, "rho_minus": 0.6, "mu": 0.7, "switch_on": 0.1}
    web = LabeledDBN(
        chain_web().labeled_edges(), variables=["crab"], covariates=["protected"], parameters=theta
    )
    survey_of(web, sites=3).to_csv("survey.csv", index=False)


def test_other_methods_match_python_and_leave_no_stale_file(ldbn, papers_survey):
    Path("out").mkdir()
    for name in ("model.json", "notes.txt"):
        Path("out", name).write_text("earlier")
    ldbn(f"{LEARN} --method mit --confidence 0.9 --max-indegree 2 --out out --overwrite")
    mit = estimator(MITEstimator).estimate(alpha=0.9, max_indegree=2, **QUIET)
    assert_written(mit.labeled_edges())
    assert files_in("out") == {"edges.csv", "report.html", "notes.txt"}
    Path("out/edges.csv").rename("mit.csv")
    assert "No edges" in ldbn(f"{LEARN} --allow mit.csv --forbid mit.csv --max-indegree 0")

    ldbn(f"{LEARN} --method published --per-site --min-frequency 0.6 --out out --overwrite")
    assert_written(Consensus.by_site(estimator(), method="published", **QUIET).above(0.6))
    assert files_in("out") == {"edges.csv", "notes.txt"}


@pytest.mark.parametrize("method", ["published", "mit"])
def test_other_methods_print_no_probabilities(ldbn, papers_survey, method):
    assert "1.00" not in ldbn(f"{LEARN} --method {method} --out out")
    assert "probability" in pd.read_csv("out/edges.csv")
    if method == "published":
        assert "phase     effect\n" in LabeledDBN.load("out/model.json").summary()


def test_the_variables_and_row_order_are_told(ldbn):
    printed = ldbn(LEARN)
    assert printed.startswith("Read 4 variables at 6 sites over 30 steps")
    assert "row order" not in printed
    for method in "bayesian", "mit":
        pd.read_csv("survey.csv").filter(regex="^(?!time)").to_csv("rows.csv", index=False)
        assert "row order was taken as time" in ldbn(f"learn rows.csv --method {method}")


def test_a_list_of_edges_is_cut_only_when_it_is_written(ldbn, monkeypatch):
    monkeypatch.setattr(wording, "_MOST_EDGES", 1)
    printed = ldbn(f"{LEARN} --out out")
    assert f"and {len(pd.read_csv('out/edges.csv')) - 1} more in edges.csv" in printed
    assert printed.count(" helps ") + printed.count(" harms ") == 1
    assert "edges.csv" not in ldbn(LEARN)


def test_an_unsigned_edge_is_explained(ldbn):
    learner = estimator(MITEstimator)
    model = learner.estimate(**QUIET)
    model.add_family(("crab", 1), {"kelp": "?"}, [0.5, 0.5])
    assert "? has no one sign" in wording.mit(model, learner.survey)


def test_knowledge_is_read_from_files(ldbn, arguments):
    Path("yes.csv").write_text("Source,Target,Sign,Phase\ncrab,otter,Harms,Appearance\n")
    Path("no.csv").write_text("source\ttarget\nkelp\turchin\n")
    Path("sums.csv").write_text(
        "source,target,label,weight,At least,at_most\n"
        "crab,kelp,+,2,2,\notter,kelp,,,2,\nkelp,crab,,,,0\n"
    )
    printed = ldbn(
        f"{LEARN} --require yes.csv --forbid no.csv --constraints sums.csv --levels levels.csv "
        "--max-indegree 3 --max-indegree crab=1 --acts-on protected=kelp --acts-on protected=crab "
        "--parameter rho_plus=0.7 --parameter rho_minus:survival=0.6 --seed 4 --time-limit 9"
    )
    assert arguments["expert_knowledge"] == Knowledge(
        required=[("crab", "otter", "-", "appearance")],
        forbidden=[("kelp", "urchin")],
        max_indegree={"crab": 1},
        constraints=[
            EdgeConstraint("crab", {("kelp", None): 1}, at_most=0),
            EdgeConstraint("kelp", {("crab", "+"): 2, ("otter", None): 1}, at_least=2),
        ],
    )
    assert isinstance(arguments["prior"], TrophicPrior)
    assert arguments["prior"].groups == LEVELS
    assert arguments["parameters"] == {"rho_plus": 0.7, "rho_minus": {"survival": 0.6}}
    assert arguments["acts_on"] == {"protected": ["kelp", "crab"]}
    assert [arguments[name] for name in ("max_indegree", "seed", "time_limit")] == [3, 4, 9]
    assert "crab harms otter appearance 1.00" in " ".join(printed.split())


def test_allowed_pairs_tiers_and_groups(ldbn, arguments):
    Path("pairs.csv").write_text("source,target\nkelp,urchin\nurchin,kelp\n")
    Path("tiers.csv").write_text("name,tier\nurchin,10\nkelp,9\n")
    Path("guilds.csv").write_text("name,guild\nkelp,alga\ncrab,NA\nurchin,NA\notter,mammal\n")
    printed = ldbn(f"{LEARN} --allow pairs.csv --order tiers.csv --groups guilds.csv")
    found = {tuple(line.split()[:3]) for line in printed.splitlines() if "survival" in line}
    assert found == {("kelp", "helps", "urchin")}
    assert isinstance(arguments["prior"], BlockPrior)
    assert arguments["prior"].groups["crab"] == "NA"


def test_variants_of_the_published_method(ldbn, arguments, papers_survey):
    published = f"{LEARN} --method published"
    ldbn(f"{published} --levels levels.csv --parameter alpha=0.2 --start-parameter mu=0.5")
    assert (arguments["prior"].fixed, arguments["start"]) == ({"alpha": 0.2}, {"mu": 0.5})
    ldbn(f"{published} --label plus --label minus --label minus-weak --response any-and-all")
    assert arguments["labels"] == ["+", "-", "-weak"]
    assert arguments["response"] == Response(harms="all")
    ldbn(f"{published} --phase survival --out out")
    ldbn(f"{published} --start out/edges.csv --solver mip")
    assert len(arguments["start"].labeled_edges()) == len(pd.read_csv("out/edges.csv"))


def test_names_that_look_like_formulas_are_escaped_and_read_back(ldbn):
    names = {"kelp": "=kelp()", "urchin": "-urchin", "otter": "@otter", "crab": "NA"}
    pd.read_csv("survey.csv").rename(columns=names).to_csv("survey.csv", index=False)
    ldbn(f"{LEARN} --out out")
    assert "'=kelp(),'-urchin,+," in Path("out/edges.csv").read_text()
    ldbn("compare out/edges.csv out/model.json --out scores.csv")
    assert (pd.read_csv("scores.csv")[["precision", "recall"]] == 1).all(axis=None)
    assert "=kelp()" in ldbn(f"{LEARN} --require out/edges.csv")

    ldbn("simulate out/model.json --out again.csv")
    assert Path("again.csv").read_text().startswith("site,time,NA,'=kelp(),'-urchin,")
    assert "\n=kelp() " in ldbn("forecast out/model.json --from again.csv --at-site 0")


@pytest.mark.parametrize(
    ("options", "table", "message"),
    [
        ("--method mit --require t.csv", "", "--require is for --method bayesian or published"),
        ("--max-sweeps 5", "", "at least 60"),
        ("--method published --fdr 0.1", "", "--fdr is for --method bayesian"),
        ("--method mit --max-indegree kelp=1", "", "one --max-indegree"),
        ("--per-site --hold-out sites", "", "single model"),
        ("--min-frequency 0.2", "", "needs --per-site"),
        ("--label plus-weak", "", "--method 'published'"),
        ("--parameter alpha=1", "", "--levels and --method published"),
        ("--parameter rho=1", "", "Choose from rho_plus"),
        ("--acts-on rain=kelp", "", "--acts-on names 'rain'"),
        ("--require t.csv", "from,to\na,b\n", "t.csv: The table has no column 'source'"),
        ("--require t.csv", "source,target\nkelp,\n", "t.csv: Column 'target' has the value ''"),
        ("--forbid t.csv", "source,target,label\nkelp,crab,x\n", "'x' in line 2"),
        ("--forbid t.csv", "source,target\nkelp,crob\n", "Did you mean 'crab'"),
        ("--allow t.csv", "source,target\n", "allows no edge"),
        ("--constraints t.csv", "source,target\nkelp,crab\n", "at_least or at_most"),
        ("--levels t.csv", "name,level\nkelp,0\n", "--levels file has no entry for 'crab'"),
        ("--levels t.csv", "name,level\nkelp,0\nkelp,1\n", "'kelp' in line 3"),
        ("--levels t.csv", "name,level\nkelp,top\n", "'top' in line 2"),
        ("--levels t.csv", "name,a,b\nkelp,0,1\n", "a column 'level'"),
        ("--order t.csv", "kelp,1\nurchin,2\n", "It needs a header"),
    ],
)
def test_bad_input_is_refused_in_one_line(ldbn, options, table, message):
    Path("t.csv").write_text(table)
    assert message in ldbn(f"{LEARN} {options} --out out", code=1)
    assert not Path("out").exists()


@pytest.mark.parametrize("options", ["--fdr 5", "--jobs 0", "--parameter mu", "--method x", "--no"])
def test_bad_usage_names_the_option(ldbn, options):
    assert options.split()[0] in ldbn(f"{LEARN} {options}", code=2)
