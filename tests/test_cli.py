import argparse
import runpy
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from pgmpy_ldbn import LabeledDBNEstimator
from pgmpy_ldbn.cli import main, reading

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_the_example_is_what_its_script_makes():
    script = runpy.run_path(str(EXAMPLES / "make_kelp_forest.py"))
    made = script["survey"](script["kelp_forest"]()).to_csv(index=False, lineterminator="\n")
    assert made == (EXAMPLES / "kelp_forest.csv").read_text()


def test_learn_finds_the_example_web_as_python_does(tmp_path, capsys):
    survey = EXAMPLES / "kelp_forest.csv"
    assert main(["learn", str(survey), "--covariate", "protected", "--out", str(tmp_path)]) == 0
    edges, truth = (
        pd.read_csv(tmp_path / "edges.csv"),
        pd.read_csv(EXAMPLES / "kelp_forest_edges.csv"),
    )
    assert len(edges) == len(edges.merge(truth)) >= len(truth) - 1
    assert "sea otter      harms  purple urchin" in capsys.readouterr().out
    estimator = LabeledDBNEstimator(pd.read_csv(survey), covariates=["protected"])
    expected = estimator.estimate(show_progress=False).labeled_edges()
    pd.testing.assert_frame_equal(edges, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("content", "message"),
    [("plot,kelp\nnorth,1\n", "'north' in line 2.*--site or --time"), (None, "No such file")],
)
def test_bad_input_is_one_line(tmp_path, capsys, content, message):
    if content:
        (tmp_path / "survey.csv").write_text(content)
    assert main(["learn", str(tmp_path / "survey.csv"), "--out", str(tmp_path / "out")]) == 1
    assert pd.Series(capsys.readouterr().err.splitlines()).str.contains(message).tolist() == [True]
    assert not (tmp_path / "out").exists()


def test_nothing_is_overwritten_unasked(tmp_path):
    earlier, survey = tmp_path / "edges.csv", tmp_path / "survey.csv"
    earlier.write_text("mine")
    survey.write_text("a,b\n0,1\n1,1\n")
    assert main(["learn", str(survey), "--out", str(tmp_path)]) == 1
    assert main(["learn", str(earlier), "--out", str(tmp_path), "--overwrite"]) == 1
    assert earlier.read_text() == "mine"
    assert main(["learn", str(survey), "--out", str(tmp_path), "--overwrite"]) == 0
    assert earlier.read_text() == "source,target,label,phase,probability\n"


FILES = {
    "wide.csv": "Title\nplot;day;pass;a;b;rock\nx;01/02/20;1;5;?;1\nx;01/02/20;2;0;0;1\n"
    "x;01/03/20;1;1;9;1\n",
    "long.csv": "site,time,sp,n\nx,1,a,5\nx,2,a,1\nx,2,b,9\n",
    "records.csv": "time,sp\n1,a\n2,b\n",
    "counts.tsv": "#OTU ID\ts1\ts2\ttaxonomy\na\t5\t1\tk\nb\t0\t9\tk\nrock\t99\t99\tk\n",
    "samples.csv": "mouse,id,time\nx,s2,2\nx,s1,1\n",
    "years.csv": "time,soil,notes\n1,4,wet\n2,7,dry\n",
}


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in FILES.items():
        Path(name).write_text(content)


def estimator_for(command):
    parser = argparse.ArgumentParser()
    reading.add_options(parser)
    data, options = reading.read(parser.parse_args(command.split()))
    return LabeledDBNEstimator(data, **options)


@pytest.mark.parametrize(
    "command",
    [
        "wide.csv --skip-rows 1 --site plot --time day --date-format %d/%m/%y --visit pass "
        "--threshold 2 --na-value ? --exclude rock",
        "long.csv --long sp --value n --unlisted absent --threshold 2",
        "records.csv --long sp --presence-only --unlisted absent",
        "counts.tsv --sep tab --metadata samples.csv --sample id --site mouse --threshold 20% "
        "--exclude taxonomy --exclude rock",
    ],
)
def test_each_form_is_read_through_options(files, command):
    assert estimator_for(command).survey.states.tolist() == [[1, 0], [0, 1]]


def test_covariates_from_a_file_and_known_detection(files):
    estimator = estimator_for(
        "records.csv --long sp --presence-only --unlisted absent --covariate-file years.csv "
        "--categorical soil --detection a=0.7"
    )
    assert estimator.survey.measures == ("soil=4", "soil=7")
    assert estimator.detection == {"a": 0.7}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("wide.csv", "--skip-rows"),
        ("long.csv --long sp --value n", "--unlisted 'absent'"),
        ("long.csv --long sp", "--value or --presence-only"),
        ("long.csv --long sp --value n --unlisted absent", "pass --threshold."),
        ("long.csv --covariate-file years.csv", "with --covariate"),
        ("long.csv --detection 0.5 --detection a=0.5", "not both"),
        ("counts.tsv --metadata samples.csv", "--sample, or leave it out with --exclude."),
    ],
)
def test_errors_name_options(files, capsys, command, message):
    assert main(["learn", *command.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert "=" not in line.replace("NAME=P", "")


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)


def test_the_command_starts_without_heavy_imports():
    code = "import sys, pgmpy_ldbn.cli; print({'numpy', 'pandas', 'pgmpy'} & set(sys.modules))"
    assert run_python(code).stdout.strip() == "set()"


def test_importing_everything_is_silent():
    assert run_python("from pgmpy_ldbn import *").stderr == ""
