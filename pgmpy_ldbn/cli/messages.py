"""Errors and warnings: one line each, in the words of the command line."""

import re
import sys
from typing import Any

from pgmpy_ldbn.cli.output import show
from pgmpy_ldbn.cli.reading import FILE_ARGUMENTS, SURVEY_ARGUMENTS

_OTHER_ARGUMENTS = ("unlisted", "sample", "method", "solver", "hold_out")
_OPTION_OF = {
    name: "--" + name.replace("_", "-")
    for name in (*FILE_ARGUMENTS, *SURVEY_ARGUMENTS, *_OTHER_ARGUMENTS)
} | {"variables": "--variable", "covariates": "--covariate", "na_values": "--na-value"}
_REWORDED: dict[str, Any] = {
    r"Call fit\(data\), or set_parameters\((\w+)=\.\.\.\)": r"Give --parameter \1=VALUE",
    r"model\.set_parameters\((\w+)=\.\.\.\)": r"--parameter \1=VALUE",
    r"(?<![\w'-])(max_indegree|acts_on|time_limit)\b": lambda m: "--" + m[1].replace("_", "-"),
    r"\bTrophicPrior\b": "--levels file",
    r"\bBlockPrior\b": "--groups file",
    r"\bdo=": "--set",
    r"from_samples\(table, metadata\)": "--metadata",
}


def complain(message: object) -> None:
    """The library's messages name Python's arguments; here the remedy is an option."""
    keywords = rf"(?<![\w'-])({'|'.join(_OPTION_OF)})=(\w|')?"
    text = re.sub(keywords, lambda m: f"{_OPTION_OF[m[1]]} {m[2] or ''}".strip(), str(message))
    for python, words in _REWORDED.items():
        text = re.sub(python, words, text)
    show(" ".join(["ldbn:", *text.splitlines()]), sys.stderr)
