import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pgmpy_ldbn import read_table
from pgmpy_ldbn.data import limits
from pgmpy_ldbn.data.frames import read_survey
from pgmpy_ldbn.data.survey import Layout

CLEAN = "site,time,sea otter,NA\nNA,1,1,0\nNA,2,,1\n1.10,1,0,0\n1.1,1,1,1\n"


def load(tmp_path, content, **options):
    path = tmp_path / "survey.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    survey = read_survey(read_table(path, **options), Layout())
    return survey.variables, survey.sites, survey.step.tolist(), survey.states.tolist()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("site,time", "Site,TIME"),
        "\ufeff" + CLEAN,
        "\n" + CLEAN,
        CLEAN + ",,,\n",
    ],
)
def test_a_file_as_people_save_it(tmp_path, content):
    states = [[1, 1], [0, 0], [1, 0], [-1, 1]]
    expected = ("sea otter", "NA"), ("1.1", "1.10", "NA"), [0, 0, 0, 1], states
    assert load(tmp_path, content) == expected


@pytest.mark.parametrize(
    ("content", "option", "value"),
    [
        ("Kelp survey\n" + CLEAN, "skip_rows", 1),
        ("Kelp survey,,,\n" + CLEAN, "skip_rows", 1),
        (CLEAN.encode("utf-16"), "encoding", "utf-16"),
    ],
)
def test_the_message_names_the_option_that_reads_the_file(tmp_path, content, option, value):
    with pytest.raises(ValueError, match=f"{option}="):
        load(tmp_path, content)
    assert load(tmp_path, content, **{option: value}) == load(tmp_path, CLEAN)


def test_errors_quote_the_line_of_the_file(tmp_path):
    with pytest.raises(ValueError, match="'7' in line 4"):
        load(tmp_path, "time,kelp\n1,0\n\n2,7\n")


def test_line_numbers_are_not_offered_as_a_column(tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n1,0\n")
    with pytest.raises(ValueError, match=r"The choices are 'a', 'b'\."):
        read_survey(tmp_path / "a.csv", Layout(site="plot"))


NAMES = st.sampled_from(["kelp", "sea otter", "NA", "None", "Éperlan", "a-b", "7"])


@st.composite
def surveys(draw):
    names = draw(st.lists(NAMES, min_size=1, unique=True))
    places = draw(st.lists(st.tuples(NAMES, st.integers(1990, 1999)), min_size=1, unique=True))
    cells = st.lists(st.sampled_from([0, 1, None]), min_size=len(names), max_size=len(names))
    rows = [[*place, *draw(cells)] for place in places]
    return pd.DataFrame(rows, columns=["site", "time", *names], dtype=object)


def digest(table):
    survey = read_survey(table, Layout(step=1))
    places = [survey.sites[i] for i in survey.site]
    return survey.variables, places, survey.step.tolist(), survey.states.tolist()


@given(surveys(), st.sampled_from(",;\t| "), st.sampled_from(["\n", "\r\n", "\r"]), st.booleans())
def test_a_saved_survey_reads_as_the_frame_does(tmp_path_factory, frame, sep, ending, marked):
    path = tmp_path_factory.mktemp("text") / "survey.txt"
    frame.sample(frac=1, random_state=0).to_csv(
        path,
        sep=sep,
        index=False,
        na_rep="NA" if sep == " " else "",
        lineterminator=ending,
        encoding="utf-8-sig" if marked else "utf-8",
    )
    assert digest(path) == digest(frame)


@settings(max_examples=8)
@given(surveys(), st.sampled_from([("xlsx", "to_excel"), ("parquet", "to_parquet")]))
def test_so_do_workbooks_and_parquet(tmp_path_factory, frame, kind):
    path = tmp_path_factory.mktemp("binary") / f"survey.{kind[0]}"
    getattr(frame, kind[1])(path, index=False)
    assert digest(path) == digest(frame)


def test_a_workbook_of_several_sheets_needs_one_named(tmp_path):
    path = tmp_path / "survey.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"notes": ["windy"]}).to_excel(book, sheet_name="About", index=False)
        pd.DataFrame({"kelp": [1, 7]}).to_excel(book, sheet_name="Data", index=False, startrow=2)
    with pytest.raises(ValueError, match=r"'About', 'Data'.*sheet="):
        read_table(path)
    with pytest.raises(ValueError, match="7 in line 5"):
        digest(read_table(path, sheet="Data"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "time,a,b\n1,0,1\n2,1\n", "line 3 has 2 cells, but line 1 has 3"),
        ("a.txt", "time a b\n1  1\n", "line 2 has 2 cells"),
        ("a.csv", ",time,a\n1,1,0\n2,2,1\n", "'Unnamed: 0' has the value '2'.*exclude="),
        ("a.csv", "a,a\n0,1\n", "Two columns are named 'a'"),
        ("a.csv", "a,b\n", "no observations"),
        ("a.csv", "\n\n", "is empty"),
        ("a.xlsx", "a,b\n", "not a workbook"),
        ("a.parquet", "a,b\n", "not a Parquet file"),
    ],
)
def test_bad_files_are_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(ValueError, match=message):
        digest(tmp_path / name)


def test_an_empty_line_in_a_single_column_is_a_blank(tmp_path):
    assert load(tmp_path, "kelp\n1\n\n0\n")[3] == [[1], [-1], [0]]


def test_rows_of_na_between_sites_and_no_time(tmp_path):
    (tmp_path / "a.txt").write_text("a Rock site\n1 1 x\n0 1 x\nNA NA NA\nNA NA y\n1 0 z\n1 0 z\n")
    survey = read_survey(tmp_path / "a.txt", Layout(exclude=("rock",))).without_blank_rows()
    assert (survey.variables, survey.sites, survey.starts.tolist()) == (("a",), ("x", "z"), [0, 2])


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_CELLS"])
def test_a_large_file_is_refused_before_it_is_parsed(tmp_path, monkeypatch, limit):
    frame = pd.DataFrame({"a": [1] * 9, "b": 0})
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.to_parquet(tmp_path / "a.parquet")
    monkeypatch.setattr(limits, limit, 8)
    monkeypatch.delattr(pd, "read_csv")
    monkeypatch.delattr(pd, "read_parquet")
    for path in tmp_path.iterdir():
        with pytest.raises(ValueError, match="limit of 8"):
            read_table(path)


def test_a_title_in_a_workbook_is_not_blamed_on_a_separator(tmp_path):
    cells = pd.DataFrame([["Title", None], ["time", "a"], [1, 0]])
    cells.to_excel(tmp_path / "a.xlsx", header=False, index=False)
    with pytest.raises(ValueError, match=r"pass skip_rows=\.$"):
        read_table(tmp_path / "a.xlsx")
