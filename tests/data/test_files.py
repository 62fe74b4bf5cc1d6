import pandas as pd
import pytest

from pgmpy_ldbn import read_table
from pgmpy_ldbn.data.files import write_table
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


def test_written_names_are_no_formulas(tmp_path):
    write_table(pd.DataFrame({"source": ["=1+1", "-x", "a-b"], "label": "-"}), tmp_path / "e.csv")
    assert (tmp_path / "e.csv").read_text() == "source,label\n'=1+1,-\n'-x,-\na-b,-\n"
    assert [path.name for path in tmp_path.iterdir()] == ["e.csv"]
