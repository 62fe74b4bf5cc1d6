import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pgmpy_ldbn import LabeledDBN
from pgmpy_ldbn.cli.models import load_model

GATES = "--parameter rho_plus=0.5 --parameter appearance=0.1 --parameter survival=0.6"


def chances(name, column="probability"):
    return pd.read_csv("f.csv").query("variable == @name")[column].tolist()


@pytest.fixture
def pair(ldbn):
    """a keeps to itself, and helps b to survive."""
    Path("pair.csv").write_text("source,target,label\na,b,+\n")
    return f"pair.csv {GATES}"


def test_simulate_draws_what_python_does(ldbn):
    drawn = pd.read_csv(io.StringIO(ldbn("simulate web.json --sites 3 --steps 7 --seed 5")))
    expected = LabeledDBN.load("web.json").simulate(3, 7, seed=5, return_format="tidy")
    pd.testing.assert_frame_equal(drawn, expected)


def test_simulate_follows_schedules_parameters_and_detection(ldbn, pair):
    ldbn(
        f"simulate {pair} --covariate z --set z=1@3 --set z=0 --set a=1,1,0,free --sites 4000 "
        "--steps 5 --parameter appearance:a=0.3 --parameter detection:a=0.5 --out s.csv"
    )
    means = pd.read_csv("s.csv").groupby("time").mean()
    assert means.z.tolist() == [0, 0, 0, 1, 1]
    assert means.a.tolist()[:4] == pytest.approx([0.5, 0.5, 0, 0.15], abs=0.025)


def test_forecast_is_the_gate_worked_by_hand(ldbn, pair):
    printed = ldbn(f"forecast {pair} --given a=1 --given b=1 --set a=0 --steps 2 --out f.csv")
    assert chances("a", "baseline") == [1, 0.6, 0.4]
    assert chances("a") == [0, 0, 0]
    assert chances("b") == [1, 0.6, 0.4]
    assert chances("b", "baseline")[:2] == [1, 0.8]
    assert "-0.20" in printed


def test_a_what_if_prints_the_largest_change_first_and_folds_the_rest(ldbn):
    Path("e.csv").write_text("source,target,label\nz,b,+\nc,d,+\n")
    forecast = f"forecast e.csv {GATES} --given z=1 --given b=1 --steps 1"
    change, chance, rest = ldbn(f"{forecast} --set z=0 --out f.csv").split("\n\n")
    assert change.split()[-6:] == ["z", "-1.00", "-0.60", "b", "0", "-0.20"]
    assert chance.split()[-6:] == ["z", "0.00", "0.00", "b", "1.00", "0.60"]
    assert rest.endswith("not shown: 2 of 4.\n")
    assert chances("d") == chances("d", "baseline") != []
    assert ldbn(f"{forecast} --set z=1,free").startswith("--set changes no chance")


def test_a_covariate_acts_on_the_step_after(ldbn, pair):
    ldbn(
        f"forecast {pair} --covariate z --parameter multiplier_0=0.5 --given a=1 --set z=1,0 "
        "--steps 2 --out f.csv"
    )
    assert chances("a") == [1, 0.6, 0.2]


@pytest.mark.parametrize(
    ("table", "form"),
    [
        ("site,time,a,b\ny,1,0,0\nx,8,,1\nx,7,1,0\nx,9,,\n", ""),
        (
            "site,time,sp,n\nx,7,a,1\nx,7,b,0\nx,8,b,1\ny,1,a,0\ny,1,b,0\n",
            "--long sp --value n --unlisted blank",
        ),
    ],
)
def test_forecast_starts_from_each_sites_last_rows(ldbn, pair, table, form):
    Path("t.csv").write_text(table)
    command = f"forecast {pair} --from t.csv {form} --steps 1 --out f.csv --overwrite"
    assert "mean of 2 sites" in ldbn(command)
    assert chances("a") == [0.6, 0.4, 0, 0.1]  # the blank is judged from the row before
    ldbn(f"{command} --at-site x --rows 1")
    assert chances("a") == [0.5, 0.35]


def test_a_named_site_has_its_own_context(ldbn, learned):
    learned.save("learned.json")
    now = pd.DataFrame({name: [1] for name in [*learned.variables, "protected"]})
    now.to_csv("now.csv", index=False)
    ldbn("forecast learned.json --from now.csv --at-site 3 --steps 1 --out f.csv")
    there, new = (learned.predict_proba(table).crab[0] for table in (now, now.assign(site=99)))
    assert chances("crab")[1] == round(learned.at_site(3).predict_proba(now).crab[0], 4)
    assert chances("crab")[1] != round(there, 4) == round(new, 4)


def test_a_learned_model_forecasts_from_its_own_survey(ldbn, learned):
    learned.save("learned.json")
    assert "95% at step 2" in ldbn("forecast learned.json --steps 2 --set otter=0 --out f.csv")
    expected = learned.forecast(steps=2, do={"otter": 0}, pooled=True).drop(columns="site")
    pd.testing.assert_frame_equal(pd.read_csv("f.csv").drop(columns="site"), expected, atol=1e-4)
    assert "at time 39." in ldbn("forecast learned.json --steps 1 --covariate protected")


def test_set_takes_every_kind_of_covariate(ldbn, warming):
    data, model = warming
    model.save("warm.json")
    data.to_csv("warm.csv")
    command = "forecast warm.json --from warm.csv --steps 3 --out f.csv --overwrite"
    ldbn(f"{command} --set heat=18,12,free --set soil=Sand --at-site 1")
    assert chances("a")[1:] == pytest.approx([0.73, 0.27, 0.5], abs=0.08)
    assert chances("d", "change")[1:] == pytest.approx([0.38] * 3, abs=0.1)
    assert "no category 'peat'" in ldbn(f"{command} --set soil=peat", 1)
    assert "takes a number" in ldbn(f"{command} --set heat=hot", 1)


def test_compare_counts_by_sign(ldbn):
    Path("l.csv").write_text("source,target,label\na,b,+\nb,a,+\nb,c,-\n")
    Path("k.csv").write_text("source;target;sign\na;b;1\nb;a;-1\nc;d;-1\nb;c;\n")
    Path("i.csv").write_text("source,target\nb,a\n")

    def scores(options):
        ldbn(f"compare l.csv k.csv --out s.csv --overwrite {options}")
        return pd.read_csv("s.csv")[["learned", "known", "correct"]].to_numpy()

    assert scores("").tolist() == [[2, 1, 1], [1, 2, 0], [3, 3, 1], [3, 4, 3]]
    assert scores("--shared --ignore i.csv")[2].tolist() == [2, 1, 1]
    assert np.array_equal(scores("--curve")[-4:, 2], [0, 1, 2, 3])


@pytest.mark.parametrize("rows", ["Kelp,urchin", "Kelp,urchin\nurchin,kelp"])
def test_compare_refuses_two_spellings_of_a_name(ldbn, rows):
    Path("k.csv").write_text(f"source,target\n{rows}\n")
    assert "'kelp', and k.csv has 'Kelp'" in ldbn("compare web.json k.csv --shared", 1)


def test_names_that_look_the_same_match_across_files(ldbn):
    LabeledDBN([("sea\xa0otter", "étoile", "+")]).save("l.json")
    Path("k.csv").write_text("source,target,label\nsea  otter,e\u0301toile,+\n", encoding="utf-8")
    ldbn("compare l.json k.csv --out s.csv")
    assert pd.read_csv("s.csv")["correct"].tolist() == [1, 0, 1, 1]


def test_a_strength_is_a_number_a_word_or_blank(ldbn):
    Path("e.csv").write_text("source;target;label;strength\na;b;+;0,25\nb;c;+;weak\nc;a;+;\n")
    edges = load_model(Path("e.csv"), "utf-8").labeled_edges()
    assert edges["strength"].tolist() == [0.25, "weak", "strong"]


def test_a_shared_parameter_may_stand_beside_a_narrower_one(ldbn, pair):
    ldbn(f"forecast {pair} --parameter survival:a=0.9 --given a=1 --given b=1 --out f.csv")
    assert (chances("a")[1], chances("b")[1]) == (0.9, 0.8)


@pytest.mark.parametrize(
    ("command", "code", "message"),
    [
        ("simulate pair.csv", 1, "Give --parameter appearance=VALUE"),
        ("simulate survey.csv", 1, "survey.csv: The table has no column 'source'"),
        ("simulate web.json --set kelp=2", 1, "at 0 or 1"),
        ("simulate web.json --set kelp", 2, "--set"),
        ("simulate web.json --set kelp=0@30", 1, "Raise --steps"),
        ("simulate web.json --sites 999999999", 1, "rows"),
        ("forecast web.json --set kelb=0", 1, "'kelb' is neither. Did you mean 'kelp'"),
        ("forecast web.json --given kelp=yes", 2, "--given"),
        ("forecast web.json --at-site x", 1, "default method"),
        ("forecast web.json --from survey.csv --at-site x", 1, "survey.csv has no site 'x'"),
        ("forecast web.json --from survey.csv --out survey.csv --overwrite", 1, "is an input"),
        ("forecast web.json --from pair.csv", 1, "as learning did"),
        ("compare web.json pair.csv", 1, "share no variable"),
        ("compare none.json pair.csv", 1, "none.json: No such file"),
    ],
)
def test_refusals(ldbn, pair, command, code, message):
    assert message in ldbn(command, code)
