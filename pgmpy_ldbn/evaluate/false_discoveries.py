"""How many of the edges shown are expected to be false, by their posterior probabilities."""

import numpy as np
import pandas as pd

from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.model.parameters import check_probability


def expected_false_edges(shown: LabeledDBN | pd.DataFrame) -> float:
    """The sum of 1 - probability, over a learned model's graph or the rows of an edge table.

    An edge with the wrong sign, or in the wrong phase, counts as false.

    Examples
    --------
    >>> expected_false_edges(pd.DataFrame({"probability": [1.0, 0.75, 0.5]}))
    0.75
    """
    edges = shown if isinstance(shown, pd.DataFrame) else _sampled(shown).labeled_edges()
    if "probability" not in edges or not edges["probability"].between(0, 1).all():
        raise ValueError(
            "Every edge needs a probability from 0 to 1, as in the labeled_edges() of a model "
            "that the default method learned."
        )
    return float((1 - edges["probability"]).sum())


def select_edges(model: LabeledDBN, fdr: float = 0.1) -> pd.DataFrame:
    """The longest list of edges whose expected share of false ones is at most `fdr`.

    It has the columns of `labeled_edges()`, the most probable edge first, and one sign at most for
    each source, target and phase. The model's own graph is not changed, and only its edges have a
    strength.
    """
    check_probability(fdr, "The false discovery rate")
    ranked = _sampled(model).edge_probabilities().query("probability > 0")
    ranked = ranked.drop_duplicates(["source", "target", "phase"], ignore_index=True)
    false_share = (1 - ranked["probability"]).cumsum() / np.arange(1, len(ranked) + 1)
    strengths = model.labeled_edges().drop(columns="probability")
    return ranked[false_share <= fdr].merge(strengths, how="left")


def _sampled(model: LabeledDBN) -> LabeledDBN:
    """Other models give every edge the probability 1, which would promise no false edges."""
    if not (isinstance(model, LabeledDBN) and model.learning_ and model.learning_.convergence):
        raise ValueError(
            "Only a model learned by the default method has edge probabilities. For any other, "
            "power_analysis() estimates the false edges by simulation."
        )
    return model
