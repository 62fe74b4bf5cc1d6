"""A survey, arranged for the sampler. Every chain starts from the same problem."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints, float32
from pgmpy_ldbn.core.context.history import AT_THE_SITE, recall
from pgmpy_ldbn.core.gate import PHASES
from pgmpy_ldbn.data.survey import BLANK, Survey
from pgmpy_ldbn.learn.bayesian import prior
from pgmpy_ldbn.learn.bayesian.design import Design
from pgmpy_ldbn.learn.bayesian.dyads import Dyads, classify_dyads
from pgmpy_ldbn.learn.bayesian.moves.detection import Detection
from pgmpy_ldbn.learn.bayesian.moves.points import INFORMATION
from pgmpy_ldbn.learn.bayesian.state import (
    CEILING,
    NOT_ACTING,
    PLUS,
    POINTS_PER_LOGIT,
    GraphRules,
    History,
    nearest_point,
)
from pgmpy_ldbn.learn.priors import GraphPrior
from pgmpy_ldbn.learn.rules import Rules
from pgmpy_ldbn.model.gated import GatedStructure
from pgmpy_ldbn.model.parameters import MULTIPLIER_NAMES, Key

MAX_PATTERNS = 64
_LOWEST_LOG_ODDS = -40.0  # the kernels' weights have the range of float32


@dataclass(frozen=True, eq=False)
class Problem:
    survey: Survey
    acts: Bools  # [variable, covariate]
    patterns: Ints  # [pattern, covariate]
    pattern: Ints  # [variable, transition]
    shared: Floats  # [phase, shared parameter]: NaN where it is learned
    rules: Rules
    graph_rules: GraphRules
    first_graph: Ints  # [phase, target, source]
    detection: Detection
    dyads: Dyads
    history: History
    unseen: Bools  # [row, variable]: the states that are redrawn
    design: Design

    @classmethod
    def of(
        cls, survey: Survey, model: GatedStructure, rules: Rules, classes: GraphPrior | None = None
    ) -> Problem:
        """`model` says which covariates act where, and holds the parameters that are fixed."""
        names, starts = survey.variables, survey.starts
        acts = np.array([np.isin(survey.covariates, model.covariates_of(name)) for name in names])
        patterns, pattern = _patterns(survey.conditions[starts], acts)
        dyads = classify_dyads(
            classes.pair_classes(names) if classes else np.zeros((len(names),) * 2, np.int8)
        )

        def fixed(places: list[Key]) -> Floats:
            sources = map(model.parameters.source, places)
            return np.array(
                [model.parameters.values[s] if isinstance(s, Key) else np.nan for s in sources]
            )

        shared = np.array([fixed(shared_places(phase, survey.covariates)) for phase in PHASES])
        if survey.covariates:  # their multipliers take the ceiling's place
            shared[:, CEILING] = np.nan_to_num(shared[:, CEILING], nan=1)
        leaks = np.array([fixed([Key("leak", phase, name) for name in names]) for phase in PHASES])
        detection = Detection.of(survey, fixed([Key("detection", variable=name) for name in names]))
        fixed_leak = np.where(np.isnan(leaks), -1, nearest_point(leaks))
        unseen = _unseen(survey, detection)
        return cls(
            survey=survey,
            acts=acts,
            patterns=patterns,
            pattern=pattern,
            shared=shared,
            rules=rules,
            graph_rules=_graph_rules(rules, dyads, fixed_leak, survey, unseen),
            first_graph=rules.smallest_graph(),
            detection=detection,
            dyads=dyads,
            history=_history(survey),
            unseen=unseen,
            design=Design.of(survey),
        )

    @property
    def size(self) -> int:
        """In proportion to the time of one sweep."""
        variables, transitions = self.pattern.shape
        return variables * (transitions + 3 * variables + 200)

    @cached_property
    def searching(self) -> bool:
        """Whether any edge is in doubt. If none is, no limit has to keep out useless ones."""
        rules = self.rules
        room = rules.required.sum(axis=2) < rules.cap
        return bool((rules.allowed.any(axis=3) & ~rules.required)[room].any())

    def discounted(self, log_odds: Floats) -> Problem:
        """With `log_odds[phase, target, source]` added to each edge's prior."""
        allowed = self.graph_rules.allowed.copy()
        allowed[:, :, PLUS:] *= np.exp(log_odds.clip(min=_LOWEST_LOG_ODDS))[:, :, None]
        return replace(self, graph_rules=self.graph_rules._replace(allowed=allowed))


def shared_places(phase: str, covariates: tuple[str, ...]) -> list[Key]:
    own = [Key(name, phase) for name in ("rho_plus", "rho_minus", "ceiling")]
    return own + [Key(m, phase, "", name) for name in covariates for m in MULTIPLIER_NAMES]


def _graph_rules(
    rules: Rules, dyads: Dyads, fixed_leak: Ints, survey: Survey, unseen: Bools
) -> GraphRules:
    variables = len(rules.variables)
    allowed = np.concatenate([~rules.required[..., None], rules.allowed], axis=3)
    nodes = [rules.constraints.get(node, ()) for node in np.ndindex(2, variables)]
    constraints = [constraint for node in nodes for constraint in node]
    weights = np.zeros((len(constraints), 3, variables))
    for row, constraint in zip(weights, constraints, strict=True):
        row[1:] = constraint.weights.T
    unbound = np.reshape([not node for node in nodes], (2, -1))
    free = (fixed_leak < 0) & unbound
    possible = rules.allowed & (~rules.required & free[..., None])[..., None]
    # Half of the variables, if all were unseen: about as much work as the rest of a sweep.
    toggles = int(unseen.mean() * variables / 2)
    suspects = np.argwhere(possible & _suspected(survey) if toggles else possible[:0])
    suspects[:, 3] += PLUS
    return GraphRules(
        dyad_kind=dyads.kind,
        dyad_share=dyads.share,
        dyad_counts=dyads.prior_counts,
        levels=prior.LEVELS,
        allowed=float32(allowed.transpose(0, 1, 3, 2).copy()),
        cap=rules.cap,
        fixed_leak=fixed_leak,
        tradable=unbound[0] & unbound[1],
        first_limit=np.cumsum([0, *map(len, nodes)]),
        limit_weights=weights,
        limits=np.array([constraint[1:] for constraint in constraints], float).reshape(-1, 2),
        suspects=np.ascontiguousarray(suspects),
        toggles=min(toggles, len(suspects)),
        # Few unseen states sway little, but redrawing them costs as much as the rest of a sweep.
        hidden_pace=float(np.clip(4 * unseen.mean(), 0.2, 1)),
    )


def _suspected(survey: Survey) -> Bools:
    """[phase, target, source, label]: where the records alone differ by two standard errors."""
    before, after = survey.states[survey.starts].T, survey.states[survey.starts + 1].T
    cases = float32([(before == phase) & (after != BLANK) for phase in range(2)])
    (n0, n1), (y0, y1) = (
        [each @ float32(np.equal(before.T, s)) for s in (0, 1)] for each in (cases, cases * after)
    )
    rate = (y0 + y1 + 0.5) / (n0 + n1 + 1)
    score = (y1 * n0 - y0 * n1) / np.sqrt(rate * (1 - rate) * n0 * n1 * (n0 + n1) + 1e-9)
    return np.stack([score > 2, score < -2], axis=3)


def _patterns(conditions: Ints, acts: Bools) -> tuple[Ints, Ints]:
    """The distinct covariate states that cells meet, and which of them each cell meets."""
    seen, by_transition = np.unique(conditions, axis=0, return_inverse=True)
    scopes, by_variable = np.unique(acts, axis=0, return_inverse=True)
    met = np.where(scopes[:, None], seen, NOT_ACTING).reshape(len(scopes) * len(seen), -1)
    patterns, number = np.unique(met, axis=0, return_inverse=True)
    if len(patterns) > MAX_PATTERNS:
        raise ValueError(
            f"The binary covariates occur in {len(patterns)} combinations, and the limit is "
            f"{MAX_PATTERNS}. Use fewer covariates."
        )
    number = number.reshape(len(scopes), len(seen)).astype(np.int8)
    return patterns.astype(np.int64), number[by_variable.ravel()][:, by_transition.ravel()]


def _history(survey: Survey) -> History:
    """At the site only: what a variable does elsewhere is its trend's to say."""
    features = recall(survey, survey.occupancy).features[:AT_THE_SITE].take(survey.starts, axis=2)
    features *= POINTS_PER_LOGIT
    before = survey.states[survey.starts].T
    centre = np.zeros((*features.shape[:2], 2), np.float32)
    information = np.zeros((len(features), 2))
    for phase in range(2):
        inside = before == phase
        for k, feature in enumerate(features):
            centre[k, :, phase] = (feature * inside).sum(axis=1) / np.maximum(inside.sum(axis=1), 1)
            deviation = (feature - centre[k, :, phase, None]) * inside
            information[k, phase] = INFORMATION * np.square(deviation).sum()
    return History(features, centre, information, np.zeros_like(information))


def _unseen(survey: Survey, detection: Detection) -> Bools:
    return (survey.states == BLANK) | ((survey.states == 0) & (detection.known != 1))
