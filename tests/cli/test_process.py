"""The command as a citizen of a shell: files, pipes, signals and start-up."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from pgmpy_ldbn import LabeledDBNEstimator
from pgmpy_ldbn.cli import output

LEARN = "learn survey.csv --covariate protected"
MAIN = "import sys; from pgmpy_ldbn.cli import main; sys.exit(main())"
posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals, links and pipes")


def python(code, *arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", code, *arguments], text=True, **pipes)


def contents(folder):
    return {path.name: path.read_text() for path in Path(folder).iterdir()}


@posix
def test_a_bad_destination_is_refused_before_learning(ldbn, monkeypatch):
    monkeypatch.delattr(LabeledDBNEstimator, "estimate")
    Path("old").mkdir()
    Path("old/edges.csv").write_text("source,target\n")
    Path("link.csv").symlink_to("old/edges.csv")
    Path("odd/report.html").mkdir(parents=True)
    assert "Pass --overwrite" in ldbn(f"{LEARN} --out old", 1)
    assert "is an input" in ldbn(f"{LEARN} --forbid link.csv --out old --overwrite", 1)
    assert "not an ordinary file" in ldbn(f"{LEARN} --out odd --overwrite", 1)
    assert "Cannot write in" in ldbn(f"{LEARN} --out web.json/below", 1)
    assert contents("old") == {"edges.csv": "source,target\n"}


@pytest.mark.parametrize("failing_move", range(4))
def test_a_failed_swap_leaves_the_old_results(tmp_path, monkeypatch, failing_move):
    for name in "ab":
        (tmp_path / name).write_text("old")
    replace, moves = Path.replace, iter(range(99))

    def fail_once(source, target):
        if next(moves) == failing_move:
            raise PermissionError
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", fail_once)
    files = {tmp_path / "a": "new", tmp_path / "b": None, tmp_path / "c": "new"}
    with pytest.raises(PermissionError):
        output.write(files)
    assert contents(tmp_path) == {"a": "old", "b": "old"}
    output.write(files)
    assert contents(tmp_path) == {"a": "new", "c": "new"}


@posix
def test_ctrl_c_stops_work_that_would_never_end(tmp_path):
    stuck = (
        "import signal, threading; from pgmpy_ldbn.cli import reading;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "reading.read = lambda _: (print('busy', flush=True), threading.Event().wait());"
    )
    with python(stuck + MAIN, "learn", "survey.csv", "--out", str(tmp_path / "out")) as process:
        assert process.stdout.readline() == "busy\n"
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == "ldbn: interrupted; nothing was written\n"
    assert process.returncode == 130
    assert not (tmp_path / "out").exists()


@posix
def test_a_closed_pipe_costs_no_result(tmp_path):
    wordy = (
        "from pgmpy_ldbn.cli import output, simulate;"
        "simulate.run = lambda args: output.Outcome('row\\n' * 10**6, {args.out: 'kept'});"
    )
    with python(wordy + MAIN, "simulate", "web.json", "--out", str(tmp_path / "a")) as process:
        process.stdout.close()
        assert process.stderr.read() == ""
    assert process.returncode == 0
    assert contents(tmp_path) == {"a": "kept"}


@pytest.mark.parametrize("command", ["learn", "simulate", "forecast", "compare"])
def test_help_has_examples_and_imports_nothing_heavy(command):
    heavy = "{'numpy', 'pandas', 'pgmpy', 'matplotlib'} & set(sys.modules)"
    code = f"import atexit; atexit.register(lambda: print({heavy}));" + MAIN
    printed, _ = python(code, command, "--help").communicate()
    assert f"examples:\n  ldbn {command} " in printed
    assert printed.endswith("\nset()\n")


def test_importing_everything_is_silent():
    assert python("from pgmpy_ldbn import *").communicate() == ("", "")
