"""Labeled Dynamic Bayesian Networks for pgmpy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pgmpy_ldbn.data.files import read_table as read_table
    from pgmpy_ldbn.data.joins import join_covariates as join_covariates
    from pgmpy_ldbn.data.reshape import from_long as from_long
    from pgmpy_ldbn.data.reshape import from_samples as from_samples
    from pgmpy_ldbn.inference.interface import LabeledDBNInference as LabeledDBNInference
    from pgmpy_ldbn.learn.estimator import LabeledDBNEstimator as LabeledDBNEstimator
    from pgmpy_ldbn.learn.knowledge import EdgeConstraint as EdgeConstraint
    from pgmpy_ldbn.learn.knowledge import Knowledge as Knowledge
    from pgmpy_ldbn.learn.parameters import LabeledParameterEstimator as LabeledParameterEstimator
    from pgmpy_ldbn.learn.priors import BlockPrior as BlockPrior
    from pgmpy_ldbn.learn.priors import TrophicPrior as TrophicPrior
    from pgmpy_ldbn.model.cpd import LabeledCPD as LabeledCPD
    from pgmpy_ldbn.model.gate import Response as Response
    from pgmpy_ldbn.model.network import LabeledDBN as LabeledDBN

# pgmpy takes seconds to import, so each name is loaded on first use.
_HOMES = {
    "BlockPrior": "learn.priors",
    "EdgeConstraint": "learn.knowledge",
    "Knowledge": "learn.knowledge",
    "LabeledCPD": "model.cpd",
    "LabeledDBN": "model.network",
    "LabeledDBNEstimator": "learn.estimator",
    "LabeledDBNInference": "inference.interface",
    "LabeledParameterEstimator": "learn.parameters",
    "Response": "model.gate",
    "TrophicPrior": "learn.priors",
    "from_long": "data.reshape",
    "from_samples": "data.reshape",
    "join_covariates": "data.joins",
    "read_table": "data.files",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
