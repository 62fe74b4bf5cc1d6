"""The pgmpy classes whose import warns of deprecations that do not concern our users."""

import warnings

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", category=FutureWarning, module="pgmpy")
    from pgmpy.estimators import StructureEstimator
    from pgmpy.inference import DBNInference

__all__ = ["DBNInference", "StructureEstimator"]
