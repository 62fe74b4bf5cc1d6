"""Parameter estimation behind pgmpy's interface."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar, Self

from pgmpy.parameter_estimator import DiscreteParameterEstimator

from pgmpy_ldbn.data.reshaping.containers import Data
from pgmpy_ldbn.learn.bayesian.method import can_sample, refit_bayesian
from pgmpy_ldbn.learn.cases import require_transitions
from pgmpy_ldbn.learn.fitting.estimates import estimate_gates, estimate_roots
from pgmpy_ldbn.learn.published.parameters import fit_published
from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.model.record import Intake


class LabeledParameterEstimator(DiscreteParameterEstimator):
    """Estimates the parameters of a `LabeledDBN` for its present graph, with 95% intervals.

    Parameters
    ----------
    parameters : dict, optional
        Values to hold fixed, as for `LabeledDBN.set_parameters`.
    method : "bayesian" or "published", optional
        A leak per variable under weak priors, or the papers' epsilon, rho and mu by maximum
        likelihood. By default, whichever kind the model already has.
    context : bool, optional
        Whether to sample the posterior with site, year and history effects, as learning does. By
        default, if the model has them. Missed detections, measured covariates and effort always
        need it.

    Attributes
    ----------
    parameters_ : list of TabularCPD
        The fitted CPDs, which `model.add_cpds` takes.
    model_ : LabeledDBN
        A fitted copy of the model.
    estimates_ : Parameters
        The values and intervals that they are computed from; `estimates_.table()` shows them.

    Examples
    --------
    >>> truth = LabeledDBN([("kelp", "urchin", "+")])
    >>> _ = truth.set_parameters(rho_plus=0.7, appearance=0.4, survival=0.2)
    >>> data = truth.simulate(200, 30, seed=0, return_format="tidy")
    >>> model = LabeledDBN([("kelp", "urchin", "+")]).fit(data)
    >>> model.parameter_table().query("parameter == 'rho_plus'").estimate.round(1).item()
    0.7
    """

    _tags: ClassVar[dict[str, Any]] = {"supported_model_types": (LabeledDBN,)}

    def __init__(
        self,
        parameters: Mapping[str, Any] | None = None,
        method: str | None = None,
        context: bool | None = None,
    ) -> None:
        self.parameters = parameters
        self.method = method
        self.context = context
        super().__init__()

    def fit(self, model: LabeledDBN, data: Data, sample_weight: Any = None) -> Self:
        """Estimate from a tidy frame, or one with (name, slice) columns. `model` is unchanged."""
        if not isinstance(model, LabeledDBN):
            raise TypeError(f"The model must be a LabeledDBN; got {type(model).__name__}.")
        if sample_weight is not None:
            raise ValueError("LabeledParameterEstimator takes no sample_weight.")
        survey = model.read(data).without_blank_rows()
        require_transitions(survey)
        fitted = model.copy()
        # What do() has imposed, and how well a survey detects, are not estimated here.
        kept = [key for key in model.parameters.values if key.parameter in ("held", "detection")]
        fitted.parameters = model.parameters.only(kept)
        fixed = fitted.set_parameters(**(self.parameters or {})).parameters

        method = self.method or ("published" if model.parameters.follow_papers else "bayesian")
        if method not in ("bayesian", "published"):
            raise ValueError(f"method must be 'bayesian' or 'published'; got {method!r}.")
        learned = model.sites_ is not None or model.site_ is not None
        context = learned and can_sample(model) if self.context is None else self.context
        fitted.posterior_ = fitted.sites_ = fitted.slopes_ = fitted.site_ = None
        if fitted.learning_ is not None:  # the edges keep their probabilities
            fitted.learning_ = replace(fitted.learning_, intake=Intake.of(survey), context={})

        if method == "published":
            if fixed.imperfect_detection or self.context:
                raise ValueError("The published model assumes perfect detection, and no context.")
            if survey.effort.any():
                raise ValueError(
                    f"The published model cannot use the effort in {survey.layout.effort!r}. "
                    "Remove that column, or use method='bayesian'."
                )
            fitted.parameters = estimate_roots(survey).updated(fit_published(fitted, survey, fixed))
        elif context or fixed.imperfect_detection or survey.measures or survey.effort.any():
            fitted.parameters = fixed.by_variable()
            refit_bayesian(fitted, survey)
        else:
            gates = estimate_gates(fitted, survey, fixed.by_variable())
            fitted.parameters = estimate_roots(survey).updated(gates)
        self.model_, self.estimates_ = fitted, fitted.parameters
        self.parameters_, self.state_names_ = fitted.get_cpds(), fitted.states
        return self
