import numpy as np
import pytest
from webs import chain_web, survey_of

from pgmpy_ldbn import LabeledDBNEstimator, to_arviz

arviz = pytest.importorskip("arviz")


@pytest.mark.parametrize(("chains", "each"), [(2, 40), (3, 40), (None, 20), (5, 20)])
def test_arviz_reads_as_many_chains_as_were_asked_for(chains, each):
    estimator = LabeledDBNEstimator(survey_of(chain_web()))
    model = estimator.estimate(chains=chains, show_progress=False)
    draws = to_arviz(model)
    assert (draws.sizes["chain"], draws.sizes["draw"]) == (chains or 4, each)
    assert len(np.unique(draws.leak[:, 0, 0, 0])) == (chains or 4)
    assert arviz.rhat(draws, var_names="leak").leak.max() < 1.3
    for edge in model.labeled_edges().itertuples():
        own = draws.sel(edge=f"{edge.source} {edge.label} {edge.target} ({edge.phase})")
        assert float(own.present.mean()) == pytest.approx(edge.probability, abs=0.1)
        assert float(own.effect.mean()) == pytest.approx(edge.effect, abs=0.02)


def test_a_model_without_draws_is_refused():
    with pytest.raises(ValueError, match="sampled posterior"):
        to_arviz(chain_web())
