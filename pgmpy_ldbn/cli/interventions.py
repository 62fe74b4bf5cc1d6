"""`--set`: what is imposed on a model, and when."""

from __future__ import annotations

import argparse
import re
from typing import TYPE_CHECKING, Any, NamedTuple

from pgmpy_ldbn.cli.values import number_or_text
from pgmpy_ldbn.data.hints import name_hint

if TYPE_CHECKING:
    from pgmpy_ldbn.model.network import LabeledDBN

_SCHEDULE = re.compile(r"(.+)=\s*([^@]+?)\s*(?:@\s*(\d+))?")


class Schedule(NamedTuple):
    name: str
    values: str  # one a step, between commas, and the last stays; "free" leaves it to the model
    first_step: int


def _schedule(text: str) -> Schedule:
    if not (match := _SCHEDULE.fullmatch(text)):
        raise argparse.ArgumentTypeError(
            f"expected NAME=0, NAME=1@STEP or a schedule such as NAME=0,0,1,free; got {text!r}"
        )
    return Schedule(match[1].strip(), match[2], int(match[3] or 0))


def add_option(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument(
        "--set",
        type=_schedule,
        action="append",
        default=[],
        metavar="NAME=VALUES[@STEP]",
        help=f"hold {what}, from step 0 or STEP on; a list such as 0,0,1,free is a schedule "
        "whose last entry stays; may be repeated",
    )


def check_name(names: list[str], name: str, option: str, covariate: str) -> None:
    if name not in names:
        hint = name_hint(name, names)
        raise ValueError(
            f"{option} takes a variable or {covariate}, and {name!r} is neither. {hint}"
        )


def imposed(
    model: LabeledDBN, schedules: list[Schedule], last_step: int, measured: bool
) -> dict[tuple[str, int], Any]:
    """By (name, step). A schedule that begins later takes over from an earlier one."""
    scales, plan = {scale.name: scale for scale in model.layout.scales if measured}, {}
    names = [*model.variables, *model.covariates, *scales]
    for name, text, first in sorted(schedules, key=lambda schedule: schedule.first_step):
        check_name(names, name, "--set", "a covariate" if measured else "a binary covariate")
        if first > last_step:
            raise ValueError(
                f"--set begins {name!r} at step {first}, but the steps run from 0 to {last_step}. "
                "Raise --steps, or give a step and not a time."
            )
        categories = scales[name].categories if name in scales else ()
        words = [text] if text in categories else [word.strip() for word in text.split(",")]
        if name not in scales and not set(words) <= {"0", "1", "free"}:
            raise ValueError(f"--set holds {name!r} at 0 or 1, or leaves it free; got {text!r}.")
        for step in range(first, last_step + 1):
            word = words[min(step - first, len(words) - 1)]
            free = word == "free" and word not in categories
            plan[name, step] = None if free else word if categories else number_or_text(word)
    return plan
