import pytest
from hypothesis import settings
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
