import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pgmpy_ldbn import LabeledDBNEstimator
from pgmpy_ldbn.cli import main, reading

FILES = {
    "wide.csv": "Title\nplot;day;pass;a;b;rock\nx;01/02/20;1;5;?;1\nx;01/02/20;2;0;0;1\n"
    "x;01/03/20;1;1;9;1\n",
    "long.csv": "site,time,sp,n\nx,1,a,5\nx,2,a,1\nx,2,b,9\n",
    "records.csv": "time,sp\n1,a\n2,b\n",
    "counts.tsv": "#OTU ID\ts1\ts2\ttaxonomy\na\t5\t1\tk\nb\t0\t9\tk\nrock\t99\t99\tk\n",
    "samples.csv": "mouse,id,time\nx,s2,2\nx,s1,1\n",
    "yearly.csv": "Plot,Year,a\n7,2001,4\n7,2002,0\n",
    "ticks.csv": "time,a,b\n1,1,\n2,,1\n3,1,1\n",
    "plots.csv": 'station,"plot,no",time,n,a\nx,1,1,2,1\nx,1,2,8,0\ny,1,1,4,1\n',
    "catches.csv": 'station,"plot,no",time,n,sp\nx,1,1,2,a\nx,1,1,2,b\nx,1,2,8,a\ny,1,1,4,a\n',
    "seen.csv": 'station,"plot,no",time,a\nx,1,1,1\nx,1,2,0\ny,1,1,1\n',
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
    "form",
    [
        "plots.csv",
        "catches.csv --long sp --presence-only --unlisted absent",
        "seen.csv --covariate-file plots.csv",
    ],
)
def test_stations_effort_and_period(files, form):
    survey = estimator_for(f"{form} --site station --site plot,no --effort n --period 12").survey
    assert (survey.sites, survey.stations, survey.period) == (("x/1", "y/1"), ("x", "y"), 12)
    assert survey.effort == pytest.approx(np.log([0.5, 2, 1]), abs=1e-6)


def test_a_forecast_reads_stations_and_needs_no_effort(ldbn):
    data = pd.read_csv("survey.csv").drop(columns="protected")
    data = data.assign(station=data.site // 3, site=data.site % 3)
    data.assign(hours=1 + data.time % 3).to_csv("effort.csv", index=False)
    data.melt(["station", "site", "time"]).to_csv("later.csv", index=False)
    ldbn("learn effort.csv --site station --site site --effort hours --max-sweeps 60 --out out")
    for table in "effort.csv", "later.csv --long variable --value value --unlisted blank":
        assert "at 1/2" in ldbn(f"forecast out/model.json --from {table} --at-site 1/2 --steps 1")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("wide.csv", "--skip-rows"),
        ("seen.csv --period 1", "as in --period 12"),
        ("plots.csv --site station --site plot,no --effort n --method mit", "Drop --effort and"),
        ("long.csv --long sp --value n", "--unlisted 'absent'"),
        ("counts.tsv --exclude taxonomy --threshold 1", "times with --metadata."),
        ("yearly.csv --threshold 1", "--site 'Plot' and --time 'Year'"),
        ("ticks.csv", "Blanks count as not observed: write 0 for absent."),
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
