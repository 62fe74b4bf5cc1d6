"""Labeled Dynamic Bayesian Networks for pgmpy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pgmpy_ldbn.core.gate import Response as Response
    from pgmpy_ldbn.data.files import read_table as read_table
    from pgmpy_ldbn.data.reshaping.joins import join_covariates as join_covariates
    from pgmpy_ldbn.data.reshaping.records import from_long as from_long
    from pgmpy_ldbn.data.reshaping.records import from_samples as from_samples
    from pgmpy_ldbn.evaluate.comparison import precision_recall as precision_recall
    from pgmpy_ldbn.evaluate.comparison import precision_recall_curve as precision_recall_curve
    from pgmpy_ldbn.evaluate.consensus import Consensus as Consensus
    from pgmpy_ldbn.evaluate.false_discoveries import expected_false_edges as expected_false_edges
    from pgmpy_ldbn.evaluate.false_discoveries import select_edges as select_edges
    from pgmpy_ldbn.evaluate.generators import block_web as block_web
    from pgmpy_ldbn.evaluate.generators import k_graph as k_graph
    from pgmpy_ldbn.evaluate.generators import with_random_strengths as with_random_strengths
    from pgmpy_ldbn.evaluate.power import power_analysis as power_analysis
    from pgmpy_ldbn.evaluate.skill import ForecastSkill as ForecastSkill
    from pgmpy_ldbn.evaluate.skill import forecast_skill as forecast_skill
    from pgmpy_ldbn.inference.queries.interface import LabeledDBNInference as LabeledDBNInference
    from pgmpy_ldbn.inference.queries.solver import ApproximationWarning as ApproximationWarning
    from pgmpy_ldbn.learn.discovery import LabeledDBNDiscovery as LabeledDBNDiscovery
    from pgmpy_ldbn.learn.estimator import LabeledDBNEstimator as LabeledDBNEstimator
    from pgmpy_ldbn.learn.fitting.estimator import (
        LabeledParameterEstimator as LabeledParameterEstimator,
    )
    from pgmpy_ldbn.learn.knowledge import EdgeConstraint as EdgeConstraint
    from pgmpy_ldbn.learn.knowledge import Knowledge as Knowledge
    from pgmpy_ldbn.learn.mit.estimator import MITEstimator as MITEstimator
    from pgmpy_ldbn.learn.mit.score import MITScore as MITScore
    from pgmpy_ldbn.learn.priors import BlockPrior as BlockPrior
    from pgmpy_ldbn.learn.priors import TrophicPrior as TrophicPrior
    from pgmpy_ldbn.model.cpd import LabeledCPD as LabeledCPD
    from pgmpy_ldbn.model.network import LabeledDBN as LabeledDBN
    from pgmpy_ldbn.report.export import to_dot as to_dot
    from pgmpy_ldbn.report.export import to_graphml as to_graphml
    from pgmpy_ldbn.report.export import to_networkx as to_networkx
    from pgmpy_ldbn.report.page import render_report as render_report
    from pgmpy_ldbn.report.page import write_report as write_report
    from pgmpy_ldbn.report.plots.convergence import plot_convergence as plot_convergence
    from pgmpy_ldbn.report.plots.forecast import plot_forecast as plot_forecast
    from pgmpy_ldbn.report.plots.matrix import plot_edge_probabilities as plot_edge_probabilities
    from pgmpy_ldbn.report.plots.network import plot_network as plot_network
    from pgmpy_ldbn.report.plots.recovery import plot_precision_recall as plot_precision_recall
    from pgmpy_ldbn.report.plots.survey import plot_survey as plot_survey

# pgmpy takes seconds to import, so each name is loaded on first use.
_HOMES = {
    "ApproximationWarning": "inference.queries.solver",
    "BlockPrior": "learn.priors",
    "Consensus": "evaluate.consensus",
    "EdgeConstraint": "learn.knowledge",
    "ForecastSkill": "evaluate.skill",
    "Knowledge": "learn.knowledge",
    "LabeledCPD": "model.cpd",
    "LabeledDBN": "model.network",
    "LabeledDBNDiscovery": "learn.discovery",
    "LabeledDBNEstimator": "learn.estimator",
    "LabeledDBNInference": "inference.queries.interface",
    "LabeledParameterEstimator": "learn.fitting.estimator",
    "MITEstimator": "learn.mit.estimator",
    "MITScore": "learn.mit.score",
    "Response": "core.gate",
    "TrophicPrior": "learn.priors",
    "block_web": "evaluate.generators",
    "expected_false_edges": "evaluate.false_discoveries",
    "forecast_skill": "evaluate.skill",
    "from_long": "data.reshaping.records",
    "from_samples": "data.reshaping.records",
    "join_covariates": "data.reshaping.joins",
    "k_graph": "evaluate.generators",
    "plot_convergence": "report.plots.convergence",
    "plot_edge_probabilities": "report.plots.matrix",
    "plot_forecast": "report.plots.forecast",
    "plot_network": "report.plots.network",
    "plot_precision_recall": "report.plots.recovery",
    "plot_survey": "report.plots.survey",
    "power_analysis": "evaluate.power",
    "precision_recall": "evaluate.comparison",
    "precision_recall_curve": "evaluate.comparison",
    "read_table": "data.files",
    "render_report": "report.page",
    "select_edges": "evaluate.false_discoveries",
    "to_dot": "report.export",
    "to_graphml": "report.export",
    "to_networkx": "report.export",
    "with_random_strengths": "evaluate.generators",
    "write_report": "report.page",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
