"""The named parameters of a network, and which of them feeds each place in a gate."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, NamedTuple

import pandas as pd

from pgmpy_ldbn.core.gate import PHASES

RHO_NAMES = ("rho_plus", "rho_minus", "rho_plus_weak", "rho_minus_weak")
MULTIPLIER_NAMES = ("multiplier_0", "multiplier_1")

# What a user's nested dictionary is keyed by, outermost first. A number stands for all the rest.
_AXES = {
    **dict.fromkeys((*RHO_NAMES, "ceiling", "epsilon"), ("phase",)),
    **dict.fromkeys(MULTIPLIER_NAMES, ("covariate", "phase")),
    **dict.fromkeys((*PHASES, "initial", "held", "detection"), ("variable",)),
    **dict.fromkeys(("mu", "switch_on", "switch_off"), ("covariate",)),
    "slope": ("covariate", "variable"),
}
_NEUTRAL = {
    **dict.fromkeys(("ceiling", "detection", *MULTIPLIER_NAMES), 1.0),
    **dict.fromkeys(("slope", "switch_on", "switch_off"), 0.0),
    **dict.fromkeys(("initial", "held"), 0.5),
}


class Key(NamedTuple):
    """Names one parameter. An empty field means that it is shared across that field."""

    parameter: str
    phase: str = ""
    variable: str = ""
    covariate: str = ""

    def __str__(self) -> str:
        scope = ", ".join(part for part in self[1:] if part)
        return f"{self.parameter} ({scope})" if scope else self.parameter

    def widenings(self) -> Iterator[Key]:
        """This key, then the more widely shared ones that may stand in for it."""
        for covariate in dict.fromkeys((self.covariate, "")):
            for variable in dict.fromkeys((self.variable, "")):
                for phase in dict.fromkeys((self.phase, "")):
                    yield Key(self.parameter, phase, variable, covariate)


@dataclass(frozen=True)
class Parameters:
    """Values by key, with 95% intervals for those that were estimated."""

    values: Mapping[Key, float] = field(default_factory=dict)
    intervals: Mapping[Key, tuple[float, float]] = field(default_factory=dict)

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Parameters:
        """Read a user's dictionary, as `LabeledDBN.set_parameters` describes it."""
        values: dict[Key, float] = {}

        def read(key: Key, axes: tuple[str, ...], value: Any) -> None:
            if axes and isinstance(value, Mapping | pd.Series):
                for name, inner in value.items():
                    read(key._replace(**{axes[0]: str(name)}), axes[1:], inner)
            elif key.phase not in ("", *PHASES):
                raise ValueError(f"{key}: the phase must be one of {PHASES}.")
            elif key.parameter != "slope":
                values[key] = check_probability(value, str(key))
            elif isinstance(value, Real) and math.isfinite(value):
                values[key] = float(value)
            else:
                raise ValueError(f"{key} must be a finite number; got {value!r}.")

        for name, value in given.items():
            if name not in _AXES:
                raise ValueError(f"Unknown parameter {name!r}. Choose from {', '.join(_AXES)}.")
            if name == "epsilon" and not isinstance(value, Mapping):
                value = {"appearance": value}
            read(Key("leak", name) if name in PHASES else Key(name), _AXES[name], value)
        return cls(values)

    def updated(self, new: Parameters) -> Parameters:
        """With new values. A shared value replaces the narrower ones that it stands in for."""
        kept = self.only(
            [key for key in self.values if new.values.keys().isdisjoint(key.widenings())]
        )
        return Parameters({**kept.values, **new.values}, {**kept.intervals, **new.intervals})

    def only(self, keys: Collection[Key]) -> Parameters:
        return Parameters(
            {key: self.values[key] for key in keys},
            {key: self.intervals[key] for key in keys if key in self.intervals},
        )

    def source(self, place: Key, has_helper: bool = False) -> Key | float | None:
        """The parameter or the constant that fills a place in a gate, if there is one.

        With an `epsilon` the leaks follow the papers: it is the leak of its own phase. In the other
        the leak is 0, except that a variable without a `+` parent survives.
        """
        places = list(place.widenings())
        if place.parameter == "multiplier_0":
            places += [Key("mu", covariate=place.covariate), Key("mu")]
        if place.parameter == "leak":
            places.append(Key("epsilon", place.phase))
        for key in places:
            if key in self.values:
                return key
        if place.parameter == "leak" and self.spontaneous_phase:
            return float(not has_helper and place.phase == "survival")
        return _NEUTRAL.get(place.parameter)

    def value(self, place: Key, has_helper: bool = False) -> float:
        source = self.source(place, has_helper)
        if source is None:
            name = place.phase if place.parameter == "leak" else place.parameter
            raise ValueError(
                f"The model has no value for {place}. "
                f"Call fit(data), or set_parameters({name}=...)."
            )
        return self.values[source] if isinstance(source, Key) else source

    def detection(self, variable: str) -> float:
        """The chance that one visit finds the variable, if it is present."""
        return self.value(Key("detection", variable=variable))

    @property
    def imperfect_detection(self) -> bool:
        """Whether a visit may miss some variable that is present."""
        return any(key.parameter == "detection" and p < 1 for key, p in self.values.items())

    @property
    def spontaneous_phase(self) -> str | None:
        """In the papers' model, the phase in which `epsilon` acts and no parent does."""
        return next((phase for phase in PHASES if Key("epsilon", phase) in self.values), None)

    @property
    def follow_papers(self) -> bool:
        """Whether these are the papers' few shared parameters, with no leak per variable."""
        own_leaks = any(key.parameter == "leak" and key.variable for key in self.values)
        return self.spontaneous_phase is not None and not own_leaks

    def with_epsilon_in(self, phase: str) -> Parameters:
        moved = {
            key: key._replace(phase=phase) for key in self.values if key.parameter == "epsilon"
        }
        return Parameters({moved.get(key, key): value for key, value in self.values.items()})

    def by_variable(self) -> Parameters:
        """The papers' epsilon and mu, restated for the model with a leak per variable."""
        values = dict(self.values)
        for key in self.values:
            if key.parameter == "epsilon":
                values[key._replace(parameter="leak")] = values.pop(key)
            elif key.parameter == "mu":
                values[key._replace(parameter="multiplier_0")] = values.pop(key)
                values.setdefault(key._replace(parameter="multiplier_1"), 1.0)
        return Parameters(values)

    def table(self) -> pd.DataFrame:
        unknown = (math.nan, math.nan)
        rows = [(*key, x, *self.intervals.get(key, unknown)) for key, x in self.values.items()]
        return pd.DataFrame(rows, columns=[*Key._fields, "estimate", "low", "high"])


def check_probability(value: Any, name: str) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise ValueError(f"{name} must be a number from 0 to 1; got {value!r}.")
    return float(value)


def check_count(value: object, name: str, least: int = 0) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, at least {least}; got {value!r}.")
    return int(value)
