import runpy
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from pgmpy_ldbn import LabeledDBNEstimator
from pgmpy_ldbn.cli import main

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


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)


def test_the_command_starts_without_heavy_imports():
    code = "import sys, pgmpy_ldbn.cli; print({'numpy', 'pandas', 'pgmpy'} & set(sys.modules))"
    assert run_python(code).stdout.strip() == "set()"


def test_importing_everything_is_silent():
    assert run_python("from pgmpy_ldbn import *").stderr == ""
