"""`--set`: what is imposed on a model, and when."""

from __future__ import annotations

import argparse
import re
from typing import TYPE_CHECKING, NamedTuple

from pgmpy_ldbn.data.hints import name_hint

if TYPE_CHECKING:
    from pgmpy_ldbn.model.network import LabeledDBN

_SCHEDULE = re.compile(r"(.+)=\s*((?:0|1|free)(?:\s*,\s*(?:0|1|free))*)\s*(?:@\s*(\d+))?")


class Schedule(NamedTuple):
    name: str
    states: list[int | None]  # one a step, and the last stays; None leaves it to the model
    first_step: int


def _schedule(text: str) -> Schedule:
    if not (match := _SCHEDULE.fullmatch(text)):
        raise argparse.ArgumentTypeError(
            f"expected NAME=0, NAME=1@STEP or a schedule such as NAME=0,0,1,free; got {text!r}"
        )
    states = [None if "free" in word else int(word) for word in match[2].split(",")]
    return Schedule(match[1].strip(), states, int(match[3] or 0))


def add_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        type=_schedule,
        action="append",
        default=[],
        metavar="NAME=STATES[@STEP]",
        help="hold a variable or covariate at 0 or 1, from step 0 or STEP on; a list such as "
        "0,0,1,free is a schedule whose last entry stays; may be repeated",
    )


def check_name(model: LabeledDBN, name: str, option: str) -> None:
    names = model.variables + model.covariates
    if name not in names:
        raise ValueError(
            f"{option} takes a variable or a binary covariate, and {name!r} is neither. "
            + name_hint(name, names)
        )


def imposed_states(
    model: LabeledDBN, schedules: list[Schedule], last_step: int
) -> dict[tuple[str, int], int | None]:
    """By (name, step). A schedule that begins later takes over from an earlier one."""
    states = {}
    for name, planned, first in sorted(schedules, key=lambda schedule: schedule.first_step):
        check_name(model, name, "--set")
        if first > last_step:
            raise ValueError(
                f"--set begins {name!r} at step {first}, but the steps run from 0 to {last_step}. "
                "Raise --steps."
            )
        for step in range(first, last_step + 1):
            states[name, step] = planned[min(step - first, len(planned) - 1)]
    return states
