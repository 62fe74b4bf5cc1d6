"""The gate: how a variable's parents set its chance of being present at the next step."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from pgmpy_ldbn._compile import compilable

PHASES = ("appearance", "survival")  # indexed by the variable's own state
LABELS = ("+", "-")
JOINS = ("and", "or", "logistic")
AND, OR, LOGISTIC = range(3)
_TINY = 1e-100


@compilable
def gate(join: int, leak: Any, no_help: Any, no_harm: Any, multiplier: Any) -> Any:
    """P(present at the next step), for numbers or arrays.

    `no_help` and `no_harm` are the chances that the `+` parents, and the `-` parents, fail. With
    N+ and N- of them present, these are (1 - rho+)^N+ and (1 - rho-)^N-.
    """
    unhelped = (1 - leak) * no_help
    if join == AND:
        return multiplier * (1 - unhelped) * no_harm
    if join == OR:
        return multiplier * (1 - unhelped * (1 - no_harm))
    return multiplier * leak * no_harm / (leak * no_harm + unhelped + 1e-300)


def leak_for(join: int, chance: Any, no_help: Any, no_harm: Any, multiplier: Any) -> Any:
    """The leak that gives this chance under the AND or logistic join, or else the nearest one."""
    share = np.clip(chance / np.maximum(multiplier, _TINY), _TINY, 1)
    if join == LOGISTIC:
        return share * no_help / (share * no_help + (1 - share) * no_harm + _TINY)
    return np.clip(1 - (1 - share / (no_harm + _TINY)) / (no_help + _TINY), 0, 1)


@compilable
def all_fail(rho: Any, count: Any) -> Any:
    """The chance that so many present parents of one strength all fail."""
    return (1 - rho) ** count


@compilable
def add_parent(failure: Any, success: Any, needs_all: bool) -> Any:
    """The chance that a group of parents fails, once a parent with this success has joined it.

    A group's first parent always joins with `needs_all=False`, from a failure of 1.
    """
    return 1 - (1 - failure) * success if needs_all else failure * (1 - success)


@compilable
def shift_leak(leak: Any, odds_ratio: Any) -> Any:
    """Multiply the odds of the leak. A leak of 0 or 1 stays as it is."""
    return leak * odds_ratio / (leak * odds_ratio + (1 - leak))


@dataclass(frozen=True)
class Response:
    """How the successes of the parents combine. The default is Noisy-OR help with Noisy-AND harm.

    Parameters
    ----------
    helps : "any" or "all"
        The variable is helped if any `+` parent succeeds, or only if all are present and succeed.
    harms : "any" or "all"
        The same, for harm by its `-` parents.
    join : "and", "or" or "logistic"
        It is present if helped and unharmed; if helped or unharmed; or each parent adds
        -log(1 - rho) to the log odds, or takes that away.
    """

    helps: str = "any"
    harms: str = "any"
    join: str = "and"

    def __post_init__(self) -> None:
        groups = ("any",) if self.join == "logistic" else ("any", "all")
        for name, choices in (("helps", groups), ("harms", groups), ("join", JOINS)):
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {choices}; got {getattr(self, name)!r}.")

    @property
    def code(self) -> tuple[int, bool, bool]:
        """For kernels: the join, and whether help and harm need all of their parents."""
        return JOINS.index(self.join), self.helps == "all", self.harms == "all"


class CovariateEffect(NamedTuple):
    """What a binary covariate does to one gate."""

    multiplier_0: float
    multiplier_1: float
    slope: float  # on the log odds of the leak, when the covariate is 1


@dataclass(frozen=True)
class Gate:
    """One variable in one phase, with its parents by name."""

    leak: float
    helps: Mapping[Hashable, float] = field(default_factory=dict)  # the rho of each `+` parent
    harms: Mapping[Hashable, float] = field(default_factory=dict)
    covariates: Mapping[Hashable, CovariateEffect] = field(default_factory=dict)
    ceiling: float = 1.0

    @property
    def parents(self) -> list[Hashable]:
        return [*self.helps, *self.harms, *self.covariates]

    def renamed(self, names: Mapping[Any, Hashable]) -> Gate:
        def rename(group: Mapping[Hashable, Any]) -> dict[Hashable, Any]:
            return {names[parent]: value for parent, value in group.items()}

        groups = rename(self.helps), rename(self.harms), rename(self.covariates)
        return Gate(self.leak, *groups, self.ceiling)
