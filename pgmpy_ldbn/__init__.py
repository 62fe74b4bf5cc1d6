"""Labeled Dynamic Bayesian Networks for pgmpy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pgmpy_ldbn.data.files import read_table as read_table
    from pgmpy_ldbn.data.joins import join_covariates as join_covariates
    from pgmpy_ldbn.data.reshape import from_long as from_long
    from pgmpy_ldbn.data.reshape import from_samples as from_samples
    from pgmpy_ldbn.inference.interface import LabeledDBNInference as LabeledDBNInference
    from pgmpy_ldbn.inference.solver import ApproximationWarning as ApproximationWarning
    from pgmpy_ldbn.learn.comparison import precision_recall as precision_recall
    from pgmpy_ldbn.learn.comparison import precision_recall_curve as precision_recall_curve
    from pgmpy_ldbn.learn.consensus import Consensus as Consensus
    from pgmpy_ldbn.learn.discovery import LabeledDBNDiscovery as LabeledDBNDiscovery
    from pgmpy_ldbn.learn.estimator import LabeledDBNEstimator as LabeledDBNEstimator
    from pgmpy_ldbn.learn.false_discoveries import expected_false_edges as expected_false_edges
    from pgmpy_ldbn.learn.false_discoveries import select_edges as select_edges
    from pgmpy_ldbn.learn.knowledge import EdgeConstraint as EdgeConstraint
    from pgmpy_ldbn.learn.knowledge import Knowledge as Knowledge
    from pgmpy_ldbn.learn.mit.estimator import MITEstimator as MITEstimator
    from pgmpy_ldbn.learn.mit.score import MITScore as MITScore
    from pgmpy_ldbn.learn.parameters import LabeledParameterEstimator as LabeledParameterEstimator
    from pgmpy_ldbn.learn.power import power_analysis as power_analysis
    from pgmpy_ldbn.learn.priors import BlockPrior as BlockPrior
    from pgmpy_ldbn.learn.priors import TrophicPrior as TrophicPrior
    from pgmpy_ldbn.learn.skill import ForecastSkill as ForecastSkill
    from pgmpy_ldbn.learn.skill import forecast_skill as forecast_skill
    from pgmpy_ldbn.model.cpd import LabeledCPD as LabeledCPD
    from pgmpy_ldbn.model.gate import Response as Response
    from pgmpy_ldbn.model.generators import block_web as block_web
    from pgmpy_ldbn.model.generators import k_graph as k_graph
    from pgmpy_ldbn.model.generators import with_random_strengths as with_random_strengths
    from pgmpy_ldbn.model.network import LabeledDBN as LabeledDBN
    from pgmpy_ldbn.report.convergence import plot_convergence as plot_convergence
    from pgmpy_ldbn.report.export import to_dot as to_dot
    from pgmpy_ldbn.report.export import to_graphml as to_graphml
    from pgmpy_ldbn.report.export import to_networkx as to_networkx
    from pgmpy_ldbn.report.forecast import plot_forecast as plot_forecast
    from pgmpy_ldbn.report.matrix import plot_edge_probabilities as plot_edge_probabilities
    from pgmpy_ldbn.report.network import plot_network as plot_network
    from pgmpy_ldbn.report.page import render_report as render_report
    from pgmpy_ldbn.report.page import write_report as write_report
    from pgmpy_ldbn.report.recovery import plot_precision_recall as plot_precision_recall
    from pgmpy_ldbn.report.survey import plot_survey as plot_survey

# pgmpy takes seconds to import, so each name is loaded on first use.
_HOMES = {
    "ApproximationWarning": "inference.solver",
    "BlockPrior": "learn.priors",
    "Consensus": "learn.consensus",
    "EdgeConstraint": "learn.knowledge",
    "ForecastSkill": "learn.skill",
    "Knowledge": "learn.knowledge",
    "LabeledCPD": "model.cpd",
    "LabeledDBN": "model.network",
    "LabeledDBNDiscovery": "learn.discovery",
    "LabeledDBNEstimator": "learn.estimator",
    "LabeledDBNInference": "inference.interface",
    "LabeledParameterEstimator": "learn.parameters",
    "MITEstimator": "learn.mit.estimator",
    "MITScore": "learn.mit.score",
    "Response": "model.gate",
    "TrophicPrior": "learn.priors",
    "block_web": "model.generators",
    "expected_false_edges": "learn.false_discoveries",
    "forecast_skill": "learn.skill",
    "from_long": "data.reshape",
    "from_samples": "data.reshape",
    "join_covariates": "data.joins",
    "k_graph": "model.generators",
    "plot_convergence": "report.convergence",
    "plot_edge_probabilities": "report.matrix",
    "plot_forecast": "report.forecast",
    "plot_network": "report.network",
    "plot_precision_recall": "report.recovery",
    "plot_survey": "report.survey",
    "power_analysis": "learn.power",
    "precision_recall": "learn.comparison",
    "precision_recall_curve": "learn.comparison",
    "read_table": "data.files",
    "render_report": "report.page",
    "select_edges": "learn.false_discoveries",
    "to_dot": "report.export",
    "to_graphml": "report.export",
    "to_networkx": "report.export",
    "with_random_strengths": "model.generators",
    "write_report": "report.page",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
