"""The user's choices for one run, checked."""

from dataclasses import dataclass
from numbers import Integral

from pgmpy_ldbn.learn.restoration.solve import SOLVERS


@dataclass(frozen=True)
class Settings:
    max_indegree: int | None
    solver: str
    seed: int | None

    def __post_init__(self) -> None:
        if self.solver not in SOLVERS:
            raise ValueError(f"solver must be one of {SOLVERS}; got {self.solver!r}.")
        for name in ("max_indegree", "seed"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and int(value) >= 0):
                raise ValueError(f"{name} must be a whole number, 0 or more; got {value!r}.")
