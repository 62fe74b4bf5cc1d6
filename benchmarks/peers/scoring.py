"""How near an answer comes to the true network. An edge is right only with the right sign."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, f1_score

from benchmarks.peers.association import associations
from pgmpy_ldbn import LabeledDBN
from pgmpy_ldbn._arrays import Bools, Floats, Ints


class Answer(NamedTuple):
    """Two arrays over the candidates: every ordered pair with `+`, and then every one with `-`."""

    rank: Floats  # higher is surer
    chosen: Bools

    @classmethod
    def of_model(cls, model: LabeledDBN) -> Self:
        """Of an edge's two phases, the more probable counts."""
        size = len(model.variables)
        chosen = _probabilities(model.labeled_edges().assign(probability=1), size) > 0
        return cls(_probabilities(model.edge_probabilities(), size), chosen)

    @classmethod
    def of_graph(cls, states: Ints, graph: Bools) -> Self:
        """The graph's edges come first, and then every other pair, each by its association."""
        z = associations(states, graph)
        signs = np.where(z < 0, -1, 1)
        rank = _by_label(signs * (abs(z) + graph * abs(z).max()))
        return cls(rank, _by_label(signs * graph) > 0)

    @classmethod
    def of_array(cls, saved: Floats | None) -> Self | None:
        """The inverse of `np.array(answer)`. None stays None."""
        return None if saved is None else cls(saved[0], saved[1] > 0)

    @staticmethod
    def among(pairs: Bools) -> Bools:
        """The candidates that join these [source, target]."""
        return _candidates(np.array([pairs, pairs]))

    @staticmethod
    def true(signs: Ints) -> Bools:
        return _by_label(signs) > 0

    def average_precision(self, signs: Ints, pairs: Bools | None = None) -> float:
        judged = slice(None) if pairs is None else self.among(pairs)
        return float(average_precision_score(self.true(signs)[judged], self.rank[judged]))

    def f1(self, signs: Ints, pairs: Bools | None = None) -> float:
        judged = slice(None) if pairs is None else self.among(pairs)
        return float(f1_score(self.true(signs)[judged], self.chosen[judged]))


def _candidates(values: Floats) -> Floats:
    """[label, source, target], flat and without a variable's own past."""
    return values[:, ~np.eye(values.shape[1], dtype=bool)].ravel()


def _by_label(signed: Floats) -> Floats:
    return _candidates(np.array([signed, -signed]).clip(min=0))


def _probabilities(edges: pd.DataFrame, size: int) -> Floats:
    values = np.zeros((2, size, size))
    columns = edges.label == "-", edges.source, edges.target
    np.maximum.at(values, tuple(c.to_numpy(int) for c in columns), edges.probability.to_numpy())
    return _candidates(values)
