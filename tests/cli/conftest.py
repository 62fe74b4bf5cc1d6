import shlex

import pytest
from webs import chain_web, survey_of

from pgmpy_ldbn.cli import main


@pytest.fixture
def ldbn(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder with survey.csv and web.json, and returns what it printed.

    A command that is expected to fail must say why in one line, which is returned.
    """
    monkeypatch.chdir(tmp_path)
    web = chain_web(["protected"])
    web.save("web.json")
    survey_of(web, sites=6, steps=30).to_csv("survey.csv", index=False)

    def run(command, code=0):
        one_core = ["--jobs", "1"] if command.startswith("learn") else []
        try:
            returned = main(shlex.split(command) + one_core)
        except SystemExit as stop:
            returned = stop.code
        out, err = capsys.readouterr()
        assert returned == code, err
        assert not code or (len(err.splitlines()) == 1 and not out)
        return err if code else out

    return run
