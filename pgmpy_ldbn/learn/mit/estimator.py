"""MIT behind pgmpy's interface."""

from __future__ import annotations

from functools import partial

import numpy as np

from pgmpy_ldbn._arrays import Bools, Ints
from pgmpy_ldbn.data.survey import BLANK, share_present
from pgmpy_ldbn.learn.intake import SurveyEstimator
from pgmpy_ldbn.learn.jobs import run_jobs
from pgmpy_ldbn.learn.mit.influence import count_table, qualitative_influence
from pgmpy_ldbn.learn.mit.network import MITNetwork
from pgmpy_ldbn.learn.mit.score import ALPHA, check_alpha
from pgmpy_ldbn.learn.mit.search import as_bitsets, best_parents
from pgmpy_ldbn.model.parameters import check_count
from pgmpy_ldbn.model.record import Intake


class MITEstimator(SurveyEstimator):
    __doc__ = f"""The baseline: a DBN of full tables, whose parents have the best MIT score.

    {SurveyEstimator.__doc__}"""

    def estimate(
        self,
        *,
        max_indegree: int = 4,
        alpha: float = ALPHA,
        n_jobs: int = -1,
        show_progress: bool = True,
    ) -> MITNetwork:
        """Find each variable's best parents, count its table, and label its edges.

        A set of parents is scored on the transitions in which it and its child were observed.

        Parameters
        ----------
        max_indegree : int
            The search is exact up to this many parents. A variable's own past and the covariates
            are ordinary candidates here, and count.
        alpha : float
            The confidence of each test. The nearer to 1, the fewer edges.
        n_jobs : int
            Threads; -1 uses all cores. It does not change the answer.
        show_progress : bool
        """
        cap, alpha = check_count(max_indegree, "max_indegree"), check_alpha(alpha)
        survey = self.survey
        if survey.measures:
            raise ValueError(
                f"MIT counts states, so {survey.measures[0]!r} cannot be its covariate. Make it "
                "binary, leave it out, or use LabeledDBNEstimator."
            )
        if survey.layout.effort is not None:
            raise ValueError(
                f"MIT counts states, so it cannot use the effort in {survey.layout.effort!r}. Drop "
                "effort= and leave the column out with exclude=, or use LabeledDBNEstimator."
            )
        if survey.layout.period:
            raise ValueError("MIT has no seasons: drop period=, or use LabeledDBNEstimator.")
        states = np.hstack([survey.states, survey.conditions])
        starts = survey.starts[survey.surveyed[survey.starts]]
        before, after = states[starts], survey.states[starts + 1]
        candidates = as_bitsets(before)
        searches = [
            partial(_choose, target, child, candidates, cap, alpha)
            for target, child in enumerate(after.T)
        ]
        families = run_jobs(searches, "MIT", n_jobs, show_progress, prefer="threads")

        model = MITNetwork(self.variables, survey.covariates)
        used = np.zeros(len(after), bool)
        for target, parents in enumerate(families):
            family = np.column_stack([after[:, target], before[:, parents]])
            used |= self._add_table(model, target, parents, family)
        names = survey.variables + survey.covariates
        for name, share in zip(names, share_present(states), strict=True):
            model.add_family((name, 0), {}, share)
        for name, chances in zip(survey.covariates, survey.covariate_switches, strict=True):
            model.add_family((name, 1), {name: None}, chances)
        model.intake_ = Intake.of(survey, used=int(used.sum()))
        return model

    def _add_table(self, model: MITNetwork, target: int, parents: Ints, family: Ints) -> Bools:
        """Count one variable's table from `family[transition, member]`. Returns the rows used."""
        known = (family != BLANK).all(axis=1)
        counts, names = count_table(family[known]), self.survey.variables + self.survey.covariates
        labels: dict[str, str | None] = {}
        for k, parent in enumerate(parents):
            signed = parent != target and parent < len(self.variables)
            labels[names[parent]] = qualitative_influence(counts, k) if signed else None
        totals = counts.sum(axis=0)
        chances = np.where(totals > 0, counts[1] / np.maximum(totals, 1), 0.5)
        model.add_family((names[target], 1), labels, chances)
        model.transitions_[names[target]] = int(known.sum())
        return known


def _choose(target: int, child: Ints, candidates: Ints, cap: int, alpha: float) -> Ints:
    """The target's own past goes first, so that a twin of it never wins the tie."""
    order = np.argsort(np.arange(len(candidates)) != target, kind="stable")
    return order[best_parents(child, candidates[order], cap, alpha)]
