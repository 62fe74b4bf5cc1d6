from pathlib import Path

import pandas as pd
import pytest

from pgmpy_ldbn import LabeledDBNEstimator, MITEstimator, placebo_test

LEARN = "learn survey.csv --covariate protected"


@pytest.mark.parametrize("method", ["bayesian", "published", "mit"])
def test_the_command_prints_what_python_finds(ldbn, method):
    if method == "published":  # its hard zeros need a reason for every loss
        pd.read_csv("survey.csv").assign(protected=0).to_csv("survey.csv", index=False)
    printed = ldbn(f"{LEARN} --method {method} --placebo --placebo-repeats 1 --seed 3 --out out")
    kind, options = (
        (MITEstimator, {}) if method == "mit" else (LabeledDBNEstimator, {"method": method})
    )
    estimator = kind("survey.csv", covariates=["protected"])
    result = placebo_test(estimator, repeats=1, seed=3, n_jobs=1, show_progress=False, **options)
    assert str(result) in printed
    assert result.findings[0] in Path("out/report.html").read_text(encoding="utf-8")


def test_no_edges_are_told_plainly(ldbn):
    assert "No edges were found." in ldbn(f"{LEARN} --max-indegree 0")
    printed = ldbn(f"{LEARN} --method mit --max-indegree 0 --placebo")
    assert "No edges." in printed
    assert "survey itself: 0." in printed


def test_refusals(ldbn):
    assert "--per-site" in ldbn(f"{LEARN} --placebo --per-site", 1)
    assert "needs --placebo" in ldbn(f"{LEARN} --placebo-repeats 2", 1)
    pd.read_csv("survey.csv").groupby("site").head(3).to_csv("survey.csv", index=False)
    assert "too short to shift" in ldbn(f"{LEARN} --placebo", 1)
