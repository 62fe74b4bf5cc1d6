"""How many edges does the same method find where none can be real?"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pgmpy_ldbn.data.survey import Survey
from pgmpy_ldbn.evaluate.alterations import shifted, shuffled
from pgmpy_ldbn.evaluate.comparison import EDGE, PAIR, Network
from pgmpy_ldbn.learn.cases import require_transitions
from pgmpy_ldbn.learn.estimator import LabeledDBNEstimator
from pgmpy_ldbn.learn.jobs import run_jobs
from pgmpy_ldbn.learn.knowledge import Knowledge
from pgmpy_ldbn.learn.mit.estimator import MITEstimator
from pgmpy_ldbn.learn.mit.network import MITNetwork
from pgmpy_ldbn.learn.published.parameters import HARD_ZEROS
from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.model.parameters import check_count

Estimator = LabeledDBNEstimator | MITEstimator

PLACEBOS = ("shuffled", "shifted")
REPEATS = 3
# Surveys of one site. With fewer, the shift leaves a source within two steps before its target.
SHORTEST_SERIES = 4
_MOST_NAMED = 3
_COLUMNS = [*EDGE, "phase"]


@dataclass(frozen=True, eq=False)
class PlaceboTest:
    """What `placebo_test` found. Print it for the same in words.

    Attributes
    ----------
    edges : int
        Found in the survey itself.
    shuffled : float
        The mean number found with each site's surveys in random order. All are false.
    shifted_across : float
        The mean number found between the shifted variables and the others. All are false.
    shifted : float
        What that implies for the whole graph, since only about half of the pairs lie across.
    repeats : int
        Of each placebo.
    required : int
        Edges of the survey's model that knowledge asks for. No other count includes their pairs.
    unfitted : int
        Placebos that the published model, with its hard zeros, has no graph for. The means leave
        them out, and are NaN if none is left.
    false_edges : DataFrame
        `placebo`, `source`, `target`, `label` and `phase`; the `count` of repeats that found the
        edge; and `in_survey`, whether the survey itself gave that source, target and label.
    """

    edges: int
    shuffled: float
    shifted_across: float
    shifted: float
    repeats: int
    required: int
    unfitted: int
    false_edges: pd.DataFrame = field(repr=False)

    @property
    def verdict(self) -> str:
        """In a sentence, going by the placebo that gave more."""
        false = np.fmax(self.shuffled, self.shifted)
        if np.isnan(false):
            return "No placebo could be fitted, so the test says nothing."
        if not false:
            return f"The placebos{' that were fitted' * bool(self.unfitted)} gave no false edge."
        if not self.edges:
            return "The survey gave no edge, though its placebos gave some by accident."
        if false >= self.edges:
            return "A placebo gives as many edges as the survey: all of them may be accidents."
        return (
            f"Going by the worse placebo, accident accounts for about {false:,.1f} of the "
            f"survey's {self.edges:,} ({false / self.edges:.0%})."
        )

    @property
    def findings(self) -> list[str]:
        """The counts, a sentence each."""
        besides = f", besides {self.required:,} required" if self.required else ""
        shuffle = "not known" if np.isnan(self.shuffled) else f"{self.shuffled:,.1f}"
        shift = f"{self.shifted_across:,.1f} across the halves"
        if self.shifted:
            shift += f", so about {self.shifted:,.1f} in a whole graph"
        lines = [
            f"Edges in the survey itself: {self.edges:,}{besides}.",
            f"False edges with each site's surveys shuffled: {shuffle}.",
            "False edges with half of the variables shifted in time: "
            f"{'not known' if np.isnan(self.shifted) else shift}.",
        ]
        if self.unfitted:
            lines.append(
                f"Left out: {self.unfitted} of the {len(PLACEBOS) * self.repeats} placebos, which "
                "no graph of the published model explains. A higher cap on parents may help."
            )
        return lines

    def __str__(self) -> str:
        runs = f"means of {self.repeats} repeats" if self.repeats > 1 else "1 repeat"
        lines = [f"Placebo test ({runs})", *(f"  {line}" for line in self.findings), self.verdict]
        again = self.false_edges[self.false_edges["in_survey"]].drop_duplicates(EDGE)
        if len(again):
            named = [f"{e.source} -> {e.target} ({e.label})" for e in again.itertuples()]
            rest = f" and {len(named) - _MOST_NAMED:,} more" * (len(named) > _MOST_NAMED)
            lines.append(f"Found in a placebo too: {', '.join(named[:_MOST_NAMED])}{rest}.")
        return "\n".join(lines)


def placebo_test(
    estimator: Estimator,
    model: Network | None = None,
    *,
    repeats: int = REPEATS,
    seed: int | None = 0,
    n_jobs: int = -1,
    show_progress: bool = True,
    **options: Any,
) -> PlaceboTest:
    """Learn from altered copies of a survey, and count the edges that cannot be real.

    The *shuffle* puts each site's surveys in random order, so no edge can be real. The *shift*
    moves a random half of the variables round by half of each site's series, so no edge between
    the halves can be real, while each variable keeps its own memory and slow changes.

    Parameters
    ----------
    estimator : LabeledDBNEstimator or MITEstimator
        It holds the real survey.
    model : optional
        What `estimator.estimate(**options)` returned, to save learning it again.
    repeats : int
        Of each placebo. The test takes twice as many fits.
    seed : int or None
        For the placebos and the fits. The answer does not depend on `n_jobs`.
    n_jobs : int
        Placebos learned at once, through joblib; -1 uses all cores.
    show_progress : bool
    **options
        Passed to `estimator.estimate`. Knowledge holds in the placebos too, so the pairs in which
        it requires an edge are not counted. A starting graph is for the real survey alone.

    Returns
    -------
    PlaceboTest

    Examples
    --------
    >>> states = np.random.default_rng(0).integers(0, 2, (200, 2))
    >>> states[1:, 1] = states[:-1, 0]  # b follows a
    >>> estimator = MITEstimator(pd.DataFrame(states, columns=["a", "b"]))
    >>> result = placebo_test(estimator, n_jobs=1, show_progress=False)
    >>> result.edges, result.shuffled, result.shifted
    (1, 0.0, 0.0)
    """
    if not isinstance(estimator, Estimator):
        raise TypeError(
            "placebo_test takes an estimator, such as LabeledDBNEstimator(data); "
            f"got {type(estimator).__name__}."
        )
    repeats = check_count(repeats, "repeats", 1)
    entropy = np.random.SeedSequence(None if seed is None else check_count(seed, "seed")).entropy
    require_testable(estimator.survey)
    if isinstance(estimator, LabeledDBNEstimator):  # MIT draws nothing at random
        options["seed"] = seed
    if model is None:
        model = estimator.estimate(n_jobs=n_jobs, show_progress=show_progress, **options)
    else:
        _check_model(model, estimator, options)
    if not isinstance(options.get("start"), Mapping):
        options.pop("start", None)  # a graph that explains the survey need not explain a placebo

    runs = [(k, repeat) for repeat in range(repeats) for k in range(len(PLACEBOS))]
    seeds = {run: np.random.SeedSequence(entropy, spawn_key=run) for run in runs}
    fits = [partial(_false_edges, estimator, PLACEBOS[run[0]], seeds[run], options) for run in runs]
    results = zip(runs, run_jobs(fits, "Placebos", n_jobs, show_progress), strict=True)
    fitted = [(PLACEBOS[k], edges) for (k, _), edges in results if edges is not None]
    knowledge = Knowledge.of(options.get("expert_knowledge"), estimator.variables)
    return _tally(model, fitted, _required_pairs(knowledge), repeats)


def require_testable(survey: Survey) -> None:
    """Refuse a survey that has no placebo."""
    if len(survey.variables) < 2:
        raise ValueError("A placebo test needs at least two variables: one alone has no edges.")
    seen = survey.take(survey.surveyed)
    lengths = np.bincount(seen.site)[seen.site[seen.starts]]
    if np.mean(lengths >= SHORTEST_SERIES) < 0.5:
        raise ValueError(
            "The series are too short to shift: a placebo test needs half of the transitions to "
            f"be at sites with at least {SHORTEST_SERIES} surveys, and "
            f"{np.sum(lengths >= SHORTEST_SERIES):,} of {len(lengths):,} are."
        )


def _check_model(model: Network, estimator: Estimator, options: dict[str, Any]) -> None:
    if not isinstance(model, LabeledDBN | MITNetwork):
        raise TypeError(f"model must be what estimate() returned; got {type(model).__name__}.")
    if set(model.variables) != set(estimator.variables):
        raise ValueError("The model has other variables than the survey: learn it from this one.")
    learned = "mit" if isinstance(model, MITNetwork) else model.learning_ and model.learning_.method
    wanted = "mit" if isinstance(estimator, MITEstimator) else options.get("method", "bayesian")
    if learned != wanted:
        origin = f"learned by the method {learned!r}" if learned else "not learned"
        raise ValueError(
            f"The model was {origin}, and the placebos would be learned by {wanted!r}. Give the "
            "estimator and the options that made the model."
        )


def _false_edges(
    estimator: Estimator, placebo: str, seed: np.random.SeedSequence, options: dict[str, Any]
) -> pd.DataFrame | None:
    """Learn from one placebo. None if the published model gives it no chance under any graph."""
    rng, survey = np.random.default_rng(seed), estimator.survey
    half = rng.permutation(survey.variables)[: len(survey.variables) // 2].tolist()
    altered = shuffled(survey, rng) if placebo == "shuffled" else shifted(survey, half)
    try:
        require_transitions(altered)
        model = estimator.narrowed(altered).estimate(n_jobs=1, show_progress=False, **options)
    except ValueError as error:
        if HARD_ZEROS in str(error):
            return None
        raise ValueError(f"While learning from the {placebo} placebo: {error}") from error
    edges = model.labeled_edges()[_COLUMNS]
    across = edges["source"].isin(half) != edges["target"].isin(half)
    return edges if placebo == "shuffled" else edges[across]


def _required_pairs(knowledge: Knowledge) -> list[tuple[str, str]]:
    """Those in which knowledge can put an edge, whatever the data say."""
    edges = list(knowledge.required)
    for rule in knowledge.constraints:
        # Only a bound that the empty graph breaks asks for edges.
        wanted = ((rule.at_least or 0) > 0) - ((rule.at_most or 0) < 0)
        edges += [edge for edge, weight in rule.weights() if weight * wanted > 0]
    return [(edge.source, edge.target) for edge in edges]


def _tally(
    model: Network,
    fitted: list[tuple[str, pd.DataFrame]],
    required: list[tuple[str, str]],
    repeats: int,
) -> PlaceboTest:
    learned = model.labeled_edges()
    tables = [edges.assign(placebo=name) for name, edges in fitted if len(edges)]
    false = pd.concat(tables) if tables else learned[_COLUMNS].head(0).assign(placebo="")
    real, false = (edges[~_keys(edges, PAIR).isin(required)] for edges in (learned, false))
    fits = Counter(name for name, _ in fitted)
    means = {
        name: float((false["placebo"] == name).sum() / (fits[name] or np.nan)) for name in PLACEBOS
    }
    count = len(model.variables)
    share_across = 2 * (count // 2) * (count - count // 2) / (count * (count - 1))
    table = false.groupby(["placebo", *_COLUMNS]).size().reset_index(name="count")
    table["in_survey"] = _keys(table, EDGE).isin(list(_keys(real, EDGE)))
    return PlaceboTest(
        edges=len(real),
        shuffled=means["shuffled"],
        shifted_across=means["shifted"],
        shifted=means["shifted"] / share_across,
        repeats=repeats,
        required=len(learned) - len(real),
        unfitted=len(PLACEBOS) * repeats - len(fitted),
        false_edges=table.sort_values(
            ["in_survey", "count"], ascending=False, kind="stable", ignore_index=True
        ),
    )


def _keys(edges: pd.DataFrame, columns: list[str]) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(edges[columns])
