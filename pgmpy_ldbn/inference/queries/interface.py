"""The inference object that users hold."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Unpack

import numpy as np
import pandas as pd
from pgmpy.factors.discrete import DiscreteFactor

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn._pgmpy import DBNInference
from pgmpy_ldbn.inference.queries.information import information
from pgmpy_ldbn.inference.queries.long_run import long_run_occupancy
from pgmpy_ldbn.inference.queries.reading import Evidence, Given, as_nodes, detection, read_scenario
from pgmpy_ldbn.inference.queries.scenario import UNKNOWN, Scenario
from pgmpy_ldbn.inference.queries.solver import ENGINES, Accuracy, Solver
from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.model.parameters import check_count

Node = tuple[str, int]


class LabeledDBNInference(DBNInference):
    """pgmpy's `DBNInference` for a `LabeledDBN`: exact where it can be, and sampled beyond.

    Every question takes what is known in the same four ways:

    evidence : {(name, slice): 0 or 1}
        True states.
    surveys : {(name, slice): 0, 1, or a list with one for each visit}
        What visits found. Each finds a present variable with the model's `detection` chance.
    virtual_evidence : list of TabularCPD
        The likelihood of each state of a (name, slice) node, as a table without parents.
    do : {(name, slice) or name: 0, 1, None, or a list of those}
        Holds a variable or covariate from that slice on (from 0, for a name). None lets it go
        again, and a list is a schedule with one entry for each slice, whose last entry stays.

    Parameters
    ----------
    model : LabeledDBN
    site : str or tuple, optional
        A surveyed site, whose own CPDs replace those of all sites together.
    engine : {"auto", "exact", "sampling"}
        "auto" warns when it has to sample. "exact" refuses a question that is too large.
    tolerance : float
        The standard error that sampling aims at, for each probability.
    seed : int, optional
        Each question starts from it, so a repeated question gets the same answer.

    Attributes
    ----------
    accuracy_ : Accuracy or None
        The `engine` behind the last answer, and that answer's largest standard `error`.

    Examples
    --------
    >>> model = LabeledDBN(variables=["kelp"], parameters={"appearance": 0.1, "survival": 0.9})
    >>> answer = LabeledDBNInference(model).query([("kelp", 2)], {("kelp", 0): 1})
    >>> answer["kelp", 2].values.round(2).tolist()
    [0.18, 0.82]
    """

    def __init__(
        self,
        model: LabeledDBN,
        site: str | tuple[object, ...] | None = None,
        *,
        engine: str = "auto",
        tolerance: float = 0.005,
        seed: int | None = 0,
    ) -> None:
        # DBNInference's constructor is passed by: it builds junction trees of 4^n entries.
        if not isinstance(model, LabeledDBN):
            raise TypeError(f"The model must be a LabeledDBN; got a {type(model).__name__}.")
        if not isinstance(tolerance, float) or not 0 < tolerance < 1:
            raise ValueError(f"tolerance must be a number between 0 and 1; got {tolerance!r}.")
        model.check_model()
        self.model: LabeledDBN = model if site is None else model.at_site(site)
        self.variables = self.model.nodes()
        self.engine: str = _check_engine(engine)
        self.tolerance: float = tolerance
        self.seed: int | None = seed
        self.accuracy_: Accuracy | None = None

    def query(
        self,
        variables: Iterable[Node],
        evidence: Evidence = None,
        args: str | None = None,
        **given: Unpack[Given],
    ) -> dict[Node, DiscreteFactor]:
        """The distribution of each (name, slice) node, given all the evidence, early or late.

        `args` names an engine for this question alone.
        """
        nodes, scenario = self._ask(variables, evidence, given)
        with self._solver(args) as solver:
            return _factors(nodes, solver.marginals(scenario, scenario.cells(nodes)))

    def backward_inference(
        self, variables: Iterable[Node], evidence: Evidence = None, **given: Unpack[Given]
    ) -> dict[Node, DiscreteFactor]:
        """Smoothing: the same as `query`."""
        return self.query(variables, evidence, **given)

    def forward_inference(
        self,
        variables: Iterable[Node],
        evidence: Evidence = None,
        args: str | None = None,
        **given: Unpack[Given],
    ) -> dict[Node, DiscreteFactor]:
        """Filtering: the distribution of each node, given the evidence up to its own slice."""
        nodes, scenario = self._ask(variables, evidence, given)
        with self._solver(args) as solver:
            return _factors(nodes, solver.filtered(scenario, scenario.cells(nodes)))

    def joint_query(
        self, variables: Iterable[Node], evidence: Evidence = None, **given: Unpack[Given]
    ) -> DiscreteFactor:
        """The joint distribution of nodes from any slices."""
        nodes, scenario = self._ask(variables, evidence, given)
        with self._solver() as solver:
            table = solver.joint(scenario, scenario.cells(nodes))
        return DiscreteFactor(nodes, table.shape, table)

    def map_query(
        self, variables: Iterable[Node], evidence: Evidence = None, **given: Unpack[Given]
    ) -> dict[Node, int]:
        """The most probable joint state of these nodes, whatever the others are."""
        joint = self.joint_query(variables, evidence, **given)
        states = np.unravel_index(joint.values.argmax(), joint.values.shape)
        return dict(zip(joint.variables, map(int, states), strict=True))

    def log_probability(self, evidence: Evidence = None, **given: Unpack[Given]) -> float:
        """The natural log of the probability of the evidence."""
        with self._solver() as solver:
            return solver.log_evidence(read_scenario(self.model, 1, evidence, given))

    def most_probable_trajectory(
        self, n_time_slices: int = 1, evidence: Evidence = None, **given: Unpack[Given]
    ) -> pd.DataFrame:
        """The most probable states of all nodes, by slice, at least up to the last evidence."""
        slices = check_count(n_time_slices, "n_time_slices", 1)
        with self._solver() as solver:
            scenario = read_scenario(self.model, slices, evidence, given)
            return _by_slice(solver.most_probable(scenario).astype(np.int64), scenario)

    def forecast(
        self, horizon: int, evidence: Evidence = None, **given: Unpack[Given]
    ) -> pd.DataFrame:
        """P(present) for each node, from slice 0 to `horizon` slices after the last evidence."""
        scenario, _ = self._ahead(check_count(horizon, "horizon", 0), evidence, given)
        with self._solver() as solver:
            chances = solver.marginals(scenario, np.arange(scenario.forced.size))
        return _by_slice(chances.reshape(scenario.forced.shape), scenario)

    def extinction_risk(
        self, variable: str, horizon: int, evidence: Evidence = None, **given: Unpack[Given]
    ) -> float:
        """P(absent at least once in the `horizon` slices that follow the last evidence).

        Risk compounds, so that of the mean site is not the sites' mean. Of a learned model with
        no site named, this is the latter, over the sites that fit the variable's state in slice 0.
        """
        scenario, now = self._ahead(check_count(horizon, "horizon", 1), evidence, given)
        with self._solver() as solver:
            cells = scenario.cells((variable, now + 1 + k) for k in range(horizon))
            by_site = scenario.by_site(self.model, variable)
            return sum(share * solver.any_absent(own, cells) for share, own in by_site)

    def long_run_occupancy(
        self, evidence: Evidence = None, *, horizon: int = 1000, **given: Unpack[Given]
    ) -> pd.Series:
        """The share of steps that each node is expected to be present for, in the long run.

        Only sampling reads `horizon`: it averages the later half of that many steps.
        """
        scenario = read_scenario(self.model, 1, evidence, given, settle=True)
        with self._solver() as solver:
            shares = long_run_occupancy(solver, scenario, check_count(horizon, "horizon", 4))
        return pd.Series(shares, scenario.names, name="occupancy")

    def rank_observations(
        self,
        target: Node,
        evidence: Evidence = None,
        *,
        candidates: Iterable[Node] | None = None,
        **given: Unpack[Given],
    ) -> pd.DataFrame:
        """What one visit to each candidate would tell about the target, in bits, best first.

        By default the candidates are the other unknown nodes, from the slice of the last evidence
        to that of the target.
        """
        offered = [] if candidates is None else as_nodes(candidates)
        (target, *_), scenario = self._ask([target, *offered], evidence, given)
        if candidates is None:
            last_evidence = np.nonzero(scenario.observed)[0].max(initial=0)
            first, last = sorted((last_evidence, target[1]))
            unknown = scenario.nodes(np.flatnonzero(scenario.known == UNKNOWN))
            offered = [node for node in unknown if first <= node[1] <= last and node != target]
        ranking = pd.DataFrame(offered, columns=["variable", "slice"])
        found = ranking["variable"].map(detection(self.model)).to_numpy(float)
        with self._solver() as solver:
            ranking["bits"] = information(solver, scenario, target, scenario.cells(offered), found)
        return ranking.sort_values("bits", ascending=False, kind="stable", ignore_index=True)

    @contextmanager
    def _solver(self, engine: str | None = None) -> Iterator[Solver]:
        """A solver for one question, whose accuracy is kept once it has answered."""
        self.accuracy_ = None
        rng = np.random.default_rng(self.seed)
        solver = Solver(rng, _check_engine(engine or self.engine), self.tolerance)
        yield solver
        self.accuracy_ = solver.report(stacklevel=5)  # past this generator and contextlib

    def _ask(
        self, variables: Iterable[Node], evidence: Evidence, given: Given
    ) -> tuple[list[Node], Scenario]:
        nodes = as_nodes(variables)
        return nodes, read_scenario(self.model, max(t for _, t in nodes) + 1, evidence, given)

    def _ahead(self, horizon: int, evidence: Evidence, given: Given) -> tuple[Scenario, int]:
        """A scenario that runs `horizon` slices past the last evidence, and the slice of that."""
        now = len(read_scenario(self.model, 1, evidence, given).forced) - 1
        return read_scenario(self.model, now + horizon + 1, evidence, given), now


def _check_engine(engine: str) -> str:
    if engine not in ENGINES:
        raise ValueError(f"The engine must be one of {ENGINES}; got {engine!r}.")
    return engine


def _factors(nodes: list[Node], chances: Floats) -> dict[Node, DiscreteFactor]:
    pairs = zip(nodes, chances, strict=True)
    return {node: DiscreteFactor([node], [2], [1 - chance, chance]) for node, chance in pairs}


def _by_slice(values: Floats | Ints, scenario: Scenario) -> pd.DataFrame:
    return pd.DataFrame(values, columns=scenario.names).rename_axis("slice")
