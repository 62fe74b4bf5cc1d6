import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from scipy.special import expit
from webs import chain_web, survey_of

from pgmpy_ldbn import LabeledDBNEstimator

# No deadline: the first example may have to compile a kernel.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def survey():
    return survey_of(chain_web(["protected"]), sites=12, steps=40)


@pytest.fixture(scope="session")
def learned(survey):
    return LabeledDBNEstimator(survey, covariates=["protected"]).estimate(show_progress=False)


@pytest.fixture(scope="session")
def warming():
    """Heat suits a and b and harms c; d does well on sand. None of them acts on another."""
    rng, (sites, steps) = np.random.default_rng(0), (20, 30)
    heat, sand = rng.normal(size=(sites, steps)), np.arange(sites) % 3 == 0
    lift = heat[..., None] * [1, 1, -1, 0] + sand[:, None, None] * [0, 0, 0, 2]
    states = np.roll(rng.random(lift.shape) < expit(lift), 1, axis=1)
    index = pd.MultiIndex.from_product([range(sites), range(steps)], names=["site", "time"])
    soil = np.array(["sand", "rock", "mud"])[np.arange(sites) % 3].repeat(steps)
    data = pd.DataFrame(states.reshape(-1, 4), index, list("abcd"))
    data = data.assign(heat=15 + 3 * heat.ravel(), soil=soil)
    return data, LabeledDBNEstimator(data, covariates=["heat", "soil"]).estimate(
        show_progress=False
    )
