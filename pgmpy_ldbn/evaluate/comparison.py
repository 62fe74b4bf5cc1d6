"""Precision and recall of learned edges, against a known network."""

from collections.abc import Iterable
from typing import Protocol, runtime_checkable

import numpy as np
import pandas as pd

from pgmpy_ldbn.core.gate import LABELS
from pgmpy_ldbn.data.parsing.names import as_names
from pgmpy_ldbn.learn.mit.influence import UNSIGNED

PAIR = ["source", "target"]
EDGE = [*PAIR, "label"]


@runtime_checkable
class Network(Protocol):
    """A `LabeledDBN`, or the network that `MITEstimator` returns."""

    @property
    def variables(self) -> list[str]: ...

    def labeled_edges(self) -> pd.DataFrame: ...


def edge_table(network: Network | pd.DataFrame, role: str) -> pd.DataFrame:
    """A model's edges or a checked table, in order, without self-loops or repeats across phases."""
    table = network.labeled_edges() if isinstance(network, Network) else network
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"{role} must be a model or a DataFrame; got {type(network).__name__}.")
    if missing := [column for column in EDGE if column not in table]:
        raise ValueError(f"{role} has no column {missing[0]!r}. It needs {', '.join(EDGE)}.")
    table = table.assign(**{c: table[c].astype("string").fillna("").str.strip() for c in EDGE})
    bad = (table[PAIR] == "").any(axis=1) | ~table["label"].isin([*LABELS, UNSIGNED])
    if bad.any():
        row = table[bad].iloc[0]
        raise ValueError(
            f"{role}, {table.index.name or 'row'} {row.name}: an edge needs a source, a target, "
            f"and the label '+', '-' or '?'; got {tuple(row[EDGE])}."
        )
    table = table[table["source"] != table["target"]].astype(dict.fromkeys(EDGE, str))
    return table.drop_duplicates(EDGE, ignore_index=True)


def precision_recall_curve(
    learned: Network | pd.DataFrame,
    known: Network | pd.DataFrame,
    *,
    variables: Iterable[str] | None = None,
    ignore: Iterable[tuple[str, str]] = (),
) -> pd.DataFrame:
    """`precision_recall` for the first 0, 1, 2, ... edges of `learned`, indexed by (label, size).

    `edge_probabilities()` and `Consensus.edge_frequencies()` are such rankings, best first.
    """
    found = edge_table(learned, "The learned network")
    truth = edge_table(known, "The known network")
    if isinstance(learned, Network):
        known_names = [*truth["source"], *truth["target"]]
        check_shared_names("The model", learned.variables, "the known network", known_names)
    names, ignored = None if variables is None else as_names(variables), list(map(tuple, ignore))
    found, truth = (_scored(table, names, ignored) for table in (found, truth))

    signed = truth[truth["label"] != UNSIGNED]
    right = _among(found, signed, EDGE)
    tallies = {
        label: _tally(found["label"] == label, right, (truth["label"] == label).sum())
        for label in LABELS
    }
    tallies["all"] = _tally(np.ones(len(found), bool), right, len(signed))
    pairs = truth.drop_duplicates(PAIR)
    tallies["unsigned"] = _tally(~found.duplicated(PAIR), _among(found, pairs, PAIR), len(pairs))
    return pd.concat(tallies, names=["label", "size"])


def precision_recall(
    learned: Network | pd.DataFrame,
    known: Network | pd.DataFrame,
    *,
    variables: Iterable[str] | None = None,
    ignore: Iterable[tuple[str, str]] = (),
) -> pd.DataFrame:
    """How much of what was learned is known, and how much of what is known was learned.

    Phases are pooled and self-loops left out. A pair known with both signs is two edges.

    Parameters
    ----------
    learned, known : model, or DataFrame with the columns source, target and label
    variables : list of str, optional
        Score only the edges among these, such as the species that were surveyed.
    ignore : (source, target) pairs, optional
        Pairs to leave out, such as those that the learner was told about.

    Returns
    -------
    DataFrame
        The rows "+", "-", "all" (any edge, which must have the right sign) and "unsigned" (pairs,
        whatever the sign). The columns are learned, known, correct, precision and recall.

    Examples
    --------
    >>> known = pd.DataFrame({"source": ["a", "b"], "target": ["b", "a"], "label": ["+", "-"]})
    >>> precision_recall(known.assign(label="+"), known).precision.to_dict()
    {'+': 0.5, '-': nan, 'all': 0.5, 'unsigned': 1.0}
    """
    curve = precision_recall_curve(learned, known, variables=variables, ignore=ignore)
    return curve.groupby("label", sort=False).tail(1).droplevel("size")


def check_shared_names(role: str, names: list[str], known_role: str, known: list[str]) -> None:
    """Without a name in common, every score would be 0."""
    if known and set(names).isdisjoint(known):
        raise ValueError(
            f"{role} and {known_role} share no variable: one has {names[:3]}, and the other "
            f"{known[0]!r}. Spell them alike."
        )


def _scored(
    edges: pd.DataFrame, variables: tuple[str, ...] | None, ignored: list[tuple[str, ...]]
) -> pd.DataFrame:
    if variables is not None:
        edges = edges[edges[PAIR].isin(variables).all(axis=1)]
    return edges[~_among(edges, pd.DataFrame(ignored, columns=PAIR), PAIR)]


def _among(edges: pd.DataFrame, others: pd.DataFrame, columns: list[str]) -> np.ndarray:
    keys = set(others[columns].itertuples(index=False))
    return np.array([key in keys for key in edges[columns].itertuples(index=False)], bool)


def _tally(counted: pd.Series | np.ndarray, right: np.ndarray, known: int) -> pd.DataFrame:
    learned, correct = (pd.Series(np.r_[0, np.cumsum(x)]) for x in (counted, counted & right))
    table = pd.DataFrame({"learned": learned, "known": known, "correct": correct})
    return table.assign(precision=correct / learned, recall=correct / table["known"])
