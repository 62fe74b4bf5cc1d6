"""The MIT score: a G statistic, less the chi-squared quantile of one test for each parent."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from numbers import Real
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pgmpy.structure_score import BaseStructureScore
from scipy.special import xlogy
from scipy.stats import chi2

from pgmpy_ldbn._arrays import Floats, Ints, distinct_rows

ALPHA = 0.999


def check_alpha(alpha: Any) -> float:
    if not isinstance(alpha, Real) or not 0 < float(alpha) < 1:
        raise ValueError(
            f"alpha is the confidence of each test, between 0 and 1, such as {ALPHA}; "
            f"got {alpha!r}."
        )
    return float(alpha)


def penalties(child_states: int, parent_states: Sequence[int], alpha: float) -> Floats:
    """[k]: the penalty for the first k parents, each tested given those before it."""
    states = np.array(parent_states, float)
    freedom = (child_states - 1) * (states - 1) * np.cumprod(states) / states
    quantiles = np.where(freedom > 0, chi2.ppf(alpha, freedom), 0)
    return np.concatenate([[0], quantiles.cumsum()])


def information(states: Ints) -> float:
    """2 N H: twice the entropy of the rows of `states[row, column]`, times their number."""
    counts = np.bincount(distinct_rows(states)[1])
    return float(2 * (xlogy(len(states), len(states)) - xlogy(counts, counts).sum()))


class MITScore(BaseStructureScore):
    """The MIT structure score, for the searches in `pgmpy.causal_discovery`.

    A family scores 2 N I(child; parents), less a chi-squared quantile for each parent, over the
    N rows in which all its members are known. Every column is taken as discrete.

    Parameters
    ----------
    data : DataFrame
        A column per variable, with any number of states.
    state_names : dict, optional
        Each variable's states. By default, those that occur.
    alpha : float
        The confidence of each test. The nearer to 1, the fewer edges.

    Examples
    --------
    >>> score = MITScore(pd.DataFrame({"a": [0, 1] * 10, "b": [0, 1] * 10}))
    >>> round(score.local_score("b", ("a",)), 1)  # 40 log 2 - 10.83
    16.9
    """

    _tags: ClassVar[dict[str, Any]] = {"name": "mit", "supported_datatype": "discrete"}

    def __init__(
        self,
        data: pd.DataFrame,
        state_names: Mapping[Hashable, Sequence[Any]] | None = None,
        alpha: float = ALPHA,
    ) -> None:
        self.alpha = check_alpha(alpha)
        super().__init__(data, state_names)
        self._codes = {name: pd.factorize(column)[0] for name, column in self.data.items()}

    def local_score(self, variable: Hashable, parents: Sequence[Hashable]) -> float:
        """The score of one variable with these parents. Without parents it is 0."""
        for name in (variable, *parents):
            if name not in self._codes:
                raise ValueError(f"The data of this MITScore have no column {name!r}.")
        return super().local_score(variable, tuple(parents))

    def _local_score(self, variable: Hashable, parents: tuple[Hashable, ...]) -> float:
        family = np.column_stack([self._codes[name] for name in (variable, *parents)])
        family = family[(family >= 0).all(axis=1)]
        statistic = information(family[:, :1]) + information(family[:, 1:]) - information(family)
        # The order of the tests matters where the numbers of states differ: take the strictest.
        states = sorted((len(self.state_names[name]) for name in parents), reverse=True)
        return statistic - float(penalties(len(self.state_names[variable]), states, self.alpha)[-1])
